"""Scan files of every format, pose and state of repair."""

import json

import DracoPy
import laspy
import numpy as np
import pye57
import pytest
import trimesh
from PIL import Image
from pypcd4 import Encoding, PointCloud
from scanning import COUCH, IDS, RGB, ROOM, XYZ, best_match, mesh, write_ply

import larc

COLORS = dict(zip(("red", "green", "blue"), RGB.T, strict=True))
Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def write_pcd(path, encoding):
    PointCloud.from_xyzrgb_points(np.column_stack([XYZ.astype("f4"), PointCloud.encode_rgb(RGB)])).save(path, encoding)


def write_las(path):
    file = laspy.create(point_format=2)
    file.header.scales = [0.001] * 3
    file.x, file.y, file.z = XYZ.T
    file.red, file.green, file.blue = RGB.T.astype("u2") * 257
    file.write(path)


def write_e57(path):
    names = [f"cartesian{axis}" for axis in "XYZ"] + [f"color{channel}" for channel in ("Red", "Green", "Blue")]
    with pye57.E57(str(path), "w") as file:
        file.write_scan_raw(dict(zip(names, (*XYZ.T.copy(), *RGB.T.copy()), strict=True)))


def write_text(path, separator=" ", header="", decimal=".", intensity=()):
    rows = (
        separator.join(map(str, (*xyz, *intensity, *rgb)))
        for xyz, rgb in zip(XYZ.round(3).tolist(), RGB.tolist(), strict=True)
    )
    path.write_text(header + "\n".join(rows).replace(".", decimal) + "\n\n", encoding="utf-8")


def write_textured(path):
    shape = mesh().apply_transform(Y_UP)
    palette = Image.fromarray(np.array([[item.color for item in ROOM.objects]], np.uint8).repeat(16, 1).repeat(4, 0))
    across = (np.arange(len(shape.vertices)) // 8 + 0.5) / len(ROOM)
    shape.visual = trimesh.visual.TextureVisuals(np.column_stack([across, across * 0 + 0.5]), image=palette)
    shape.export(path)


def write_draco(path):
    shape = mesh().apply_transform(Y_UP)
    packed = DracoPy.encode(shape.vertices, shape.faces)
    compression = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    path.with_suffix(".bin").write_bytes(packed)
    path.write_text(json.dumps({
        "asset": {"version": "2.0"}, "extensionsUsed": list(compression), "extensionsRequired": list(compression),
        "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "extensions": compression}]}],
        "accessors": [
            {"componentType": 5126, "count": len(shape.vertices), "type": "VEC3"},
            {"componentType": 5125, "count": shape.faces.size, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(packed)}],
        "buffers": [{"byteLength": len(packed), "uri": path.with_suffix(".bin").name}],
    }))  # fmt: skip


WRITERS = {
    "binary.ply": lambda path: write_ply(path, **COLORS, confidence=XYZ[:, 0]),
    "text.PLY": lambda path: write_ply(path, text=True, **COLORS),
    "holes.ply": lambda path: write_ply(path, np.where(np.arange(len(XYZ))[:, None] % 9, XYZ, np.nan), **COLORS),
    "mesh.ply": lambda path: mesh().export(path),
    "mesh.obj": lambda path: mesh().export(path),
    "y_up.glb": lambda path: mesh().apply_transform(Y_UP).export(path),
    "z_up_against_the_format.glb": lambda path: mesh().export(path),
    "textured.glb": write_textured,
    "draco.gltf": write_draco,
    "binary.pcd": lambda path: write_pcd(path, Encoding.BINARY),
    "packed.pcd": lambda path: write_pcd(path, Encoding.BINARY_COMPRESSED),
    "plain.xyz": write_text,
    "commas.xyz": lambda path: write_text(path, ",", "\ufeff//X,Y,Z,R,G,B\n"),
    "semicolons.xyz": lambda path: write_text(path, ";", decimal=","),
    "leica.pts": lambda path: write_text(path, header=f"{len(XYZ)}\n", intensity=(-900,)),
    "array.npy": lambda path: np.save(path, np.column_stack([XYZ, RGB / 255])),
    "arrays.npz": lambda path: np.savez(path, points=XYZ, colors=RGB),
    "survey.las": write_las,
    "survey.laz": write_las,
    "survey.e57": write_e57,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_shows_the_couch(tmp_path, name):
    WRITERS[name](tmp_path / name)
    found, overlap = best_match(larc.read_scene(tmp_path / name), COUCH)
    assert overlap > 0.7
    assert found.color == pytest.approx(COUCH.color, abs=15) or "draco" in name


@pytest.mark.parametrize(
    ("up", "units", "degrees", "shift"),
    [
        ("z", "m", 0, 0),
        ("y", "cm", 0, 0),
        ("z", "mm", 31, 0),
        ("y", "m", -112, 0),
        ("z", "m", 200, 4e6),
        ("-y", "m", 0, 0),
    ],
)
def test_the_pose_is_worked_out_and_answers_come_back_in_it(run, tmp_path, up, units, degrees, shift):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))

    def posed(points):
        x, y, z = np.transpose(points)
        x, y = cos * x - sin * y, sin * x + cos * y
        return np.transpose({"z": (x, y, z), "y": (x, z, -y), "-y": (x, -z, y)}[up]) * scale + shift

    scale = {"m": 1, "cm": 100, "mm": 1000}[units]
    scan = write_ply(tmp_path / "a.ply", posed(XYZ))
    assert f"{up} up, units {units} (worked out from the room)" in run("detect", scan, "--out", tmp_path / "a.json")[2]
    objects = json.loads((tmp_path / "a.json").read_text())["objects"]
    answer = json.loads(run("ground", scan, "the couch", "--json")[1])["object"]
    assert answer == objects[answer["id"]] | {"label": None}
    found = min(objects, key=lambda item: np.linalg.norm(item["center"] - posed(COUCH.center)))
    assert found["center"] == pytest.approx(posed(COUCH.center), abs=0.15 * scale)
    assert sorted(found["size"]) == pytest.approx(np.sort(COUCH.size) * scale, abs=0.2 * scale)


def test_flags_give_the_axes_of_a_file_of_boxes(run, tmp_path):
    def y_up(vector):
        return [vector[0] * 100, vector[2] * 100, -vector[1] * 100]

    objects = [
        {"id": item.id, "label": item.label, "center": y_up(item.center), "size": np.abs(y_up(item.size)).tolist()}
        for item in ROOM.objects
    ]
    (tmp_path / "a.json").write_text(json.dumps(objects))
    for text, viewer in (
        ("the picture above the couch", (0, 0, 0)),
        ("the plant to the left of the table", (3, -9, 1.5)),
    ):
        out = run(
            "ground", tmp_path / "a.json", text, "--up", "y", "--units", "cm", "--viewer", str(y_up(viewer)), "--json"
        )[1]
        plain = larc.load().ground(ROOM, text, viewer=viewer)
        assert json.loads(out)["ranking"][0]["id"] == plain.best


def test_instance_ids_skip_detection(tmp_path):
    ids = np.where(IDS == 3, -1, IDS + 100)
    from_file = larc.read_scene(write_ply(tmp_path / "a.ply", object_id=ids))
    assert from_file.objects == larc.Scene.from_points(XYZ, None, ids).objects
    assert {item.id for item in from_file.objects} == set(ids) - {-1}
    assert from_file.objects[from_file.position(COUCH.id + 100)].size == pytest.approx(COUCH.size, abs=0.02)


def test_both_flags_take_any_cloud_as_a_room():
    corners = np.array([[0, 0, 0], [1, 1, 1], [3, 0, 0], [4, 2, 1]])
    scene = larc.Scene.from_points(corners, object_ids=[5, 5, 9, 9], up="z", units="m")
    assert [(item.id, item.size) for item in scene.objects] == [(5, (1, 1, 1)), (9, (1, 2, 1))]
    with pytest.raises(larc.LarcError, match="too few to detect"):
        larc.Scene.from_points(corners, up="z", units="m")


def test_own_boxes_take_their_colour_and_units_from_the_scan(model, tmp_path):
    boxes = [
        {
            "id": item.id,
            "label": item.label,
            "center": np.multiply(item.center, 100).tolist(),
            "size": np.multiply(item.size, 100).tolist(),
        }
        for item in ROOM.objects
    ]
    (tmp_path / "a.json").write_text(json.dumps(boxes))
    chairs = [item.id for item in ROOM.objects if item.label == "chair"]
    for red in chairs[:2]:
        colors = np.where((red == IDS)[:, None], [170, 40, 40], 120).astype("u1")
        scan = write_ply(tmp_path / "a.ply", XYZ * 100, **dict(zip(COLORS, colors.T, strict=True)))
        assert model.ground(larc.read_scene(tmp_path / "a.json", points=scan), "the red chair").object["id"] == red
    with pytest.raises(larc.LarcError, match="same coordinates"):
        larc.read_scene(tmp_path / "a.json", points=write_ply(tmp_path / "far.ply", XYZ * 100 + 5000))


@pytest.mark.parametrize("name", [name for name in WRITERS if not name.endswith(("xyz", "obj"))])
def test_a_file_cut_short_is_refused(refused, tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    content = path.read_bytes()
    path.write_bytes(content[: content.rfind(b"\n", 0, len(content) // 2) + 1 or len(content) // 2])
    assert name in refused("ground", path, "the chair")


HILLS = np.random.default_rng(0).uniform(0, 400, (50_000, 2))


@pytest.mark.parametrize(
    ("xyz", "cause"),
    [
        (XYZ[:0], "no points"),
        (XYZ[:50] * np.nan, "no points that are finite"),
        (XYZ[:50], "not a room: it has only 50 points"),
        (XYZ[COUCH.id == IDS], "not a room"),
        (np.column_stack([HILLS, 30 * np.sin(HILLS / 50).sum(1)]), "not a room"),
        (XYZ / 0.3048, "pass --units"),
    ],
)
def test_what_is_not_a_room_is_refused(refused, tmp_path, xyz, cause):
    assert cause in refused("ground", write_ply(tmp_path / "a.ply", xyz), "the chair")


@pytest.mark.parametrize("text", [False, True])
def test_a_header_that_claims_too_much_is_refused(refused, tmp_path, text):
    path = write_ply(tmp_path / "a.ply", XYZ[:1000], text)
    path.write_bytes(path.read_bytes().replace(b"vertex 1000", b"vertex 4000000000"))
    assert "a.ply" in refused("ground", path, "the chair")


def test_an_array_of_pickled_objects_is_refused(refused, tmp_path):
    np.save(tmp_path / "a.npy", np.array([{"x": 1}]), allow_pickle=True)
    assert "a.npy" in refused("ground", tmp_path / "a.npy", "the chair")


def test_the_public_samples_are_read_or_refused(data):
    rooms = {}
    for path in (data / "formats").iterdir():
        try:
            rooms[path.name] = larc.read_scene(path).axes.up
        except larc.LarcError as error:
            assert "not a room" in str(error) or "empty" in str(error)
    assert rooms == {"room_draco.glb": "y", "room_scan1.pcd": "z"}
