"""Each format of scan in the shapes that real tools write, read back to the values that went in."""

import base64
import io
import json

import laspy
import numpy as np
import pye57
import pyproj
import pytest
from PIL import Image
from pye57 import libe57
from scanning import XYZ as ROOM_XYZ
from scanning import write_ply

import larc
from larc.formats.scan_readers import declared_axes, read_cloud

RANDOM = np.random.default_rng(0)
COUNT = 300
XYZ = RANDOM.uniform(-2, 2, (COUNT, 3)).round(3)
RGB = (RANDOM.integers(20, 200, (COUNT, 1)) + RANDOM.integers(0, 55, (COUNT, 3))).astype("u1")
LABEL, INDEX = RANDOM.integers(0, 20, COUNT), np.arange(COUNT)
INTENSITY = RANDOM.integers(0, 255, COUNT)
NORMALS = XYZ / np.linalg.norm(XYZ, axis=1, keepdims=True)
PACKED = RGB.astype("u4") @ np.array([1 << 16, 1 << 8, 1], "u4")
RED, BLUE = [200, 30, 30], [30, 30, 200]


def assert_whole(path, rgb=RGB):
    cloud = read_cloud(path)
    np.testing.assert_allclose(cloud.xyz, XYZ, atol=1e-3)
    if rgb is None:
        assert cloud.rgb is None
    else:
        np.testing.assert_allclose(cloud.rgb.astype(int), rgb, atol=1)
    return cloud


def assert_red_then_blue(cloud, border=1):
    assert np.abs(cloud.rgb[cloud.xyz[:, 0] < border - 0.01].astype(int) - RED).max() <= 1
    assert np.abs(cloud.rgb[cloud.xyz[:, 0] > border + 0.01].astype(int) - BLUE).max() <= 1


def lines(*columns, separator=" "):
    rows = np.column_stack(columns).tolist()
    return "".join(separator.join(f"{value:.10g}" for value in row) + "\n" for row in rows)


BARE_COLUMNS = {
    "label": ((XYZ, RGB, LABEL), RGB),
    "wide label": ((XYZ, RGB, INTENSITY), RGB),
    "intensity": ((XYZ, INTENSITY, RGB), RGB),
    "brightness": ((XYZ, RGB.mean(1).round(), RGB), RGB),
    "brightness last": ((XYZ, RGB, RGB.mean(1).round()), RGB),
    "like brightness last": ((XYZ, RGB, (0.7 * RGB.mean(1) + INTENSITY / 3).round()), RGB),
    "intensity and label": ((XYZ, INTENSITY, RGB, LABEL), RGB),
    "two labels": ((XYZ, RGB, LABEL, LABEL * 3), RGB),
    "fractions and label": ((XYZ, RGB / 255, LABEL), RGB),
    "over one": ((XYZ, RGB / 240), (RGB / 240).clip(0, 1) * 255),
    "16 bits": ((XYZ, RGB * 257.0), RGB),
    "normals first": ((XYZ, NORMALS, RGB), RGB),
    "index": ((INDEX + 1, XYZ, RGB), RGB),
    "only normals": ((XYZ, NORMALS), None),
    "only index": ((INDEX, XYZ), None),
}


@pytest.mark.parametrize("case", BARE_COLUMNS)
def test_bare_columns(tmp_path, case):
    columns, rgb = BARE_COLUMNS[case]
    (tmp_path / "a.txt").write_text(lines(*columns))
    np.save(tmp_path / "a.npy", np.column_stack(columns))
    for name in ("a.txt", "a.npy"):
        assert_whole(tmp_path / name, rgb)


TEXTS = {
    "CloudCompare": f"//X Y Z Intensity R G B\n{COUNT}\n" + lines(XYZ, INTENSITY, RGB),
    "float colours": "//X,Y,Z,Rf,Gf,Bf,Scalar field\n" + lines(XYZ, RGB / 255, LABEL, separator=","),
    "pandas": ",x,y,z,r,g,b\n" + lines(INDEX, XYZ, RGB, separator=","),
    "R": '"x" "y" "z" "r" "g" "b"\n' + lines(INDEX, XYZ, RGB),
    "other order": "# columns: blue green red z y x\n" + lines(RGB[:, ::-1], XYZ[:, ::-1]),
    "title": "Scan of 2024 01 05\n\nX (m)\tY (m)\tZ (m)\tR\tG\tB\n\n" + lines(XYZ, RGB, separator="\t"),
    "words": lines(XYZ, RGB).replace("\n", " chair\r\n"),
    "empty cells": "x,y,z,i,r,g,b\n" + lines(XYZ, LABEL * np.nan, RGB, separator=",").replace("nan", "") + ",,,,,,\n",
    "decimal commas": lines(XYZ, RGB).replace(".", ","),
    "blocks": f"100\n{lines(XYZ[:100], LABEL[:100], RGB[:100])}\n200\n{lines(XYZ[100:], LABEL[100:], RGB[100:])}",
    "joined files": f"x y z r g b\n{lines(XYZ[:9], RGB[:9])}x y z r g b\n{lines(XYZ[9:], RGB[9:])}",
}


@pytest.mark.parametrize("case", TEXTS)
def test_text(tmp_path, case):
    (tmp_path / "a.asc").write_bytes(TEXTS[case].encode())
    assert_whole(tmp_path / "a.asc")


def test_a_header_gives_ids_and_units_and_can_deny_colour(tmp_path):
    (path := tmp_path / "a.xyz").write_text("x[ft] y[ft] z[ft] a b c instance\n" + lines(XYZ, RGB, LABEL))
    assert (assert_whole(path, None).owner == LABEL).all()
    assert declared_axes(path) == (None, "ft")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"5\n{lines(XYZ[:4])}2\n{lines(XYZ[:2])}", "claims 5 points"),
        (f"4\n{lines(XYZ[:4])}2\n", "claims 2 points"),
        (f"z y x\n{lines(XYZ, RGB)}", "names 3 columns"),
        ("Dear reader,\n", "no rows of x, y and z"),
    ],
)
def test_text_that_does_not_add_up_is_refused(tmp_path, text, cause):
    (tmp_path / "a.pts").write_text(text)
    with pytest.raises(larc.LarcError, match=cause):
        read_cloud(tmp_path / "a.pts")


@pytest.mark.parametrize(
    ("kind", "packed"),
    [
        ("U", PACKED | 255 << 24),
        ("F", PACKED | 255 << 24),
        ("F", PACKED),
        ("F", PACKED.view("f4")),
        ("F", (PACKED | 0x4B << 24).view("f4")),
    ],
)
def test_text_pcd_with_each_way_to_pack_a_colour(tmp_path, kind, packed):
    header = (
        f"VERSION .7\nFIELDS x y z rgb \nSIZE 4 4 4 4\nTYPE F F F {kind}\nCOUNT 1 1 1 1\n"
        f"WIDTH {COUNT}\nHEIGHT 1\nPOINTS {COUNT}\nDATA ascii\n"
    )
    (tmp_path / "a.pcd").write_text(header + lines(XYZ, packed, separator="  ").replace("\n", " \n"))
    assert_whole(tmp_path / "a.pcd")


def ply_bytes(form, header, rows):
    """`rows` holds pairs of a numpy type and values."""
    order = ">" if "big" in form else "<"
    if form == "ascii":
        body = "".join(" ".join(map(str, np.ravel(values))) + "\n" for _, values in rows).encode()
    else:
        body = b"".join(np.asarray(values, order + kind).tobytes() for kind, values in rows)
    return f"ply;format {form} 1.0;{header};end_header;".replace(";", "\r\n").encode() + body + b"\n"


FORMS = ["ascii", "binary_little_endian", "binary_big_endian"]
PLACE = "property float x;property float y;property float z"
# A square from x = 0 to 1, and beyond it a triangle of half its area.
CORNERS = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [2, 0, 0]]
POLYGONS = [[0, 1, 2, 3], [1, 4, 2]]


@pytest.mark.parametrize("form", FORMS)
def test_ply_from_pcl(tmp_path, form):
    header = f"element vertex {COUNT};{PLACE};property uint rgba;element face 0;element camera 1;property float focal"
    rows = [cell for xyz, rgb in zip(XYZ, PACKED, strict=True) for cell in (("f4", xyz), ("u4", rgb))]
    (tmp_path / "a.ply").write_bytes(ply_bytes(form, header, [*rows, ("f4", 1)]))
    assert_whole(tmp_path / "a.ply")


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("form", FORMS)
def test_mixed_polygons_with_their_own_colours_and_ids(tmp_path, form, step):
    header = (
        f"element vertex 5;{PLACE};element face 2;property short object_id;property list uint8 int32 vertex_index;"
        "property uchar red;property uchar green;property uchar blue"
    )
    faces = list(zip((7, 9), POLYGONS, (RED, BLUE), strict=True))[::step]
    rows = [cell for id_, face, rgb in faces for cell in (("i2", id_), ("u1", len(face)), ("i4", face), ("u1", rgb))]
    (path := tmp_path / "a.ply").write_bytes(content := ply_bytes(form, header, [("f4", CORNERS), *rows]))
    assert_red_then_blue(cloud := read_cloud(path))
    assert (cloud.owner == np.where(cloud.xyz[:, 0] < 1, 7, 9)).all()
    assert (cloud.owner == 7).mean() == pytest.approx(2 / 3, abs=0.02)
    path.write_bytes(content[:-8])
    with pytest.raises(larc.LarcError, match="claims 2 face rows"):
        read_cloud(path)


def test_a_textured_ply(tmp_path):
    Image.fromarray(np.array([[[0, 0, 0]] * 2, [RED, BLUE]], "u1")).save(tmp_path / "my paint.png")
    header = (
        f"comment TextureFile my paint.png;element vertex 5;{PLACE};element face 2;"
        "property list uchar int vertex_indices;property list uchar float texcoord"
    )
    rows = [("f4", CORNERS)]
    for face, u in zip(POLYGONS, (0.25, 0.75), strict=True):
        rows += [("u1", len(face)), ("i4", face), ("u1", 2 * len(face)), ("f4", [u, 0.25] * len(face))]
    (tmp_path / "a.ply").write_bytes(ply_bytes(FORMS[1], header, rows))
    assert_red_then_blue(read_cloud(tmp_path / "a.ply"))


def test_a_ply_with_undeclared_columns_is_refused(tmp_path):
    rows = [("f4", np.column_stack([XYZ, RGB]))]
    (tmp_path / "a.ply").write_bytes(ply_bytes("ascii", f"element vertex {COUNT};{PLACE}", rows))
    with pytest.raises(larc.LarcError, match="more than its header declares"):
        read_cloud(tmp_path / "a.ply")


def test_cloudcompare_fields(tmp_path):
    colors = dict(zip(("red", "green", "blue"), RGB.T / 255, strict=True))
    cloud = assert_whole(write_ply(tmp_path / "a.ply", XYZ, **colors, scalar_Instance_ID=LABEL.astype(float)))
    assert (cloud.owner == LABEL).all()


def test_splats_lose_their_floaters(tmp_path):
    walls = ROOM_XYZ[::20]
    haze, strays = RANDOM.uniform(-9, 9, (2000, 3)), RANDOM.uniform(20, 90, (30, 3))
    opacity = np.repeat([2.0, -3, 4], [len(walls), len(haze), len(strays)])
    rgb = np.resize(RGB, (len(opacity), 3))
    harmonics = {f"f_dc_{index}": (values / 255 - 0.5) / 0.2820948 for index, values in enumerate(rgb.T)}
    cloud = read_cloud(write_ply(tmp_path / "a.ply", np.vstack([walls, haze, strays]), **harmonics, opacity=opacity))
    assert np.array_equal(cloud.xyz, walls)
    assert np.array_equal(cloud.rgb, rgb[: len(walls)])


def write_gltf(path, attributes, mode=0, node=None, **tree):
    """One primitive. Integer attributes are normalized, and every row is padded."""
    kinds = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "float32": 5126}
    accessors, views, buffers = [], [], []
    for index, values in enumerate(attributes.values()):
        padded = np.pad(values, ((0, 0), (0, 8 - values.shape[1])))
        accessors.append(
            {
                "bufferView": index,
                "componentType": kinds[values.dtype.name],
                "normalized": values.dtype.kind != "f",
                "count": len(values),
                "type": f"VEC{values.shape[1]}",
            }
        )
        views.append({"buffer": index, "byteLength": padded.nbytes, "byteStride": padded.strides[0]})
        buffers.append({"byteLength": padded.nbytes, "uri": data_uri(padded.tobytes())})
    primitive = {"attributes": {name: index for index, name in enumerate(attributes)}, "mode": mode}
    tree |= {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"children": [1]} | (node or {}), {"mesh": 0}],
        "meshes": [{"primitives": [primitive | ({"material": 0} if "materials" in tree else {})]}],
    }
    path.write_text(json.dumps(tree | {"accessors": accessors, "bufferViews": views, "buffers": buffers}))
    return path


def data_uri(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


def linear(srgb):
    return ((np.divide(srgb, 255) + 0.055) / 1.055) ** 2.4


@pytest.mark.parametrize("colors", [linear(RGB).astype("f4"), (linear(RGB) * 65535).round().astype("u2")])
def test_gltf_with_linear_colours_and_quantised_positions(tmp_path, colors):
    x, y, z = (XYZ - [1, 0, 0]).T
    stored = (np.column_stack([y, -x, z]) / 4 * 32767).round().astype("i2")
    node = {"scale": [4] * 3, "rotation": [0, 0, 0.5**0.5, 0.5**0.5], "translation": [1, 0, 0]}
    assert_whole(write_gltf(tmp_path / "a.gltf", {"POSITION": stored, "COLOR_0": colors}, node=node))


@pytest.mark.parametrize(
    ("uv", "transform"),
    [
        ([[0, 0], [0, 0], [1, 0], [1, 0]], {}),
        ([[0, 0], [0, 0], [0.25, 0], [0.25, 0]], {"scale": [4, 1], "offset": [3, 0]}),
        ([[0, 0], [0, 0], [0, 1], [0, 1]], {"rotation": np.pi / 2}),
    ],
)
def test_gltf_texture_transforms(tmp_path, uv, transform):
    Image.fromarray(np.array([[RED, BLUE]], "u1")).save(image := io.BytesIO(), "png")
    texture = {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": transform}}
    strip = np.array([[0, 0, 0], [0, 1, 0], [2, 0, 0], [2, 1, 0]], "f4")
    path = write_gltf(
        tmp_path / "a.gltf",
        {"POSITION": strip, "TEXCOORD_1": (np.array(uv) * 65535).astype("u2")},
        mode=5,
        materials=[{"pbrMetallicRoughness": {"baseColorTexture": texture}}],
        textures=[{"source": 0}],
        images=[{"uri": data_uri(image.getvalue())}],
    )
    assert_red_then_blue(read_cloud(path))


def test_gltf_colours_are_multiplied_by_their_material(tmp_path):
    attributes = {"POSITION": XYZ.astype("f4"), "COLOR_0": linear(RGB).astype("f4")}
    materials = [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 1, 1]}}]
    assert_whole(write_gltf(tmp_path / "a.gltf", attributes, materials=materials), RGB * [1, 0, 1])


@pytest.mark.parametrize("extension", ["EXT_meshopt_compression", "KHR_meshopt_compression", "EXT_mesh_gpu_instancing"])
def test_a_gltf_extension_that_is_not_read_is_named(refused, tmp_path, extension):
    path = write_gltf(tmp_path / "a.gltf", {"POSITION": XYZ.astype("f4")}, extensionsRequired=[extension])
    assert extension in refused("ground", path, "the chair")


def write_e57(path, *scans):
    """Each scan is its points, its colours or None, and their limit. It is stored 1 m from where its pose puts it."""
    with pye57.E57(str(path), "w") as file:
        image = file.image_file
        for xyz, rgb, limit in scans:
            fields = dict(zip(("cartesianX", "cartesianY", "cartesianZ"), (xyz - 1).T.copy(), strict=True))
            scan, prototype, pose, shift, limits = (libe57.StructureNode(image) for _ in range(5))
            if rgb is not None:
                fields |= dict(zip(("colorRed", "colorGreen", "colorBlue"), (rgb / 255 * limit).T.copy(), strict=True))
                limits.set("colorRedMaximum", libe57.IntegerNode(image, limit))
                scan.set("colorLimits", limits)
            for axis in "xyz":
                shift.set(axis, libe57.FloatNode(image, 1.0))
            pose.set("translation", shift)
            scan.set("pose", pose)
            buffers = libe57.VectorSourceDestBuffer()
            for name, values in fields.items():
                is_whole = name.startswith("color") and limit > 1
                prototype.set(name, libe57.IntegerNode(image, 0, 0, limit) if is_whole else libe57.FloatNode(image))
                buffers.append(libe57.SourceDestBuffer(image, name, values, len(values), True, True))
            scan.set("points", points := libe57.CompressedVectorNode(image, prototype, libe57.VectorNode(image, True)))
            file.data3d.append(scan)
            writer = points.writer(buffers)
            writer.write(len(xyz))
            writer.close()
    return path


@pytest.mark.parametrize("limits", [(1, 1), (4095, 4095), (65535, 255)])
def test_e57_colour_ranges(tmp_path, limits):
    assert_whole(write_e57(tmp_path / "a.e57", (XYZ[:99], RGB[:99], limits[0]), (XYZ[99:], RGB[99:], limits[1])))


def test_an_e57_scan_without_colour_borrows_it(tmp_path):
    cloud = read_cloud(write_e57(tmp_path / "a.e57", (XYZ, None, 0), (XYZ, RGB, 255), (XYZ + 9, None, 0)))
    np.testing.assert_allclose(cloud.rgb, np.vstack([RGB, RGB, RGB * 0 + RGB.mean(0)]), atol=1)


def write_las(path, xyz, system=None, keys=None):
    file = laspy.create(point_format=2)
    file.header.scales = [1e-7 if system == "EPSG:4326" else 1e-4] * 3
    if system:
        file.vlrs.append(laspy.vlrs.known.WktCoordinateSystemVlr(pyproj.CRS(system).to_wkt("WKT1_GDAL")))
    if keys:
        directory = [[1, 1, 0, len(keys)], *([key, 0, 1, value] for key, value in keys.items())]
        file.vlrs.append(laspy.VLR("LASF_Projection", 34735, record_data=np.array(directory, "<u2").tobytes()))
    file.x, file.y, file.z = xyz.T
    file.write(path)
    return path


FOOT = 0.3048


@pytest.mark.parametrize(
    ("declaration", "lengths", "units"),
    [
        ({"system": "EPSG:2263"}, FOOT, "ft"),
        ({"system": "EPSG:2263+5703"}, (FOOT, FOOT, 1), "ft"),
        ({"system": "EPSG:26918+6360"}, (1, 1, FOOT), "m"),
        ({"keys": {3072: 2223}}, FOOT, "ft"),
        ({"keys": {3072: 32767, 3076: 9002}}, FOOT, "ft"),
        ({"keys": {3072: 26918, 4096: 5703, 4099: 9003}}, (1, 1, FOOT), "m"),
        ({}, 1, None),
    ],
)
def test_las_units(tmp_path, declaration, lengths, units):
    path = write_las(tmp_path / "a.las", XYZ / lengths, **declaration)
    assert declared_axes(path) == ("z", units)
    np.testing.assert_allclose(read_cloud(path).xyz * (FOOT if units == "ft" else 1), XYZ, atol=1e-3)


def test_a_low_scan_in_feet_is_not_taken_for_a_hall_in_metres(tmp_path):
    low = ROOM_XYZ[ROOM_XYZ[:, 2] < 1.6]
    assert larc.read_scene(write_las(tmp_path / "a.las", low / FOOT, "EPSG:2263")).axes.units == "ft"


def test_las_in_degrees_is_refused(tmp_path):
    with pytest.raises(larc.LarcError, match="degrees"):
        read_cloud(write_las(tmp_path / "a.las", XYZ * [1e-5, 1e-5, 1] + [8, 47, 0], "EPSG:4326"))
