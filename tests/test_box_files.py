"""Boxes as other tools write them: labels, attributes, regions, rotations, and what a file leaves unsaid."""

import json
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import larc
from larc.scene.axes import TURNS

BOX = {"center": [1, 2, 0.5], "size": [0.4, 0.6, 1.0]}
ROOM = larc.generate_room(3)


def read(**fields):
    return larc.Scene.from_dict({"objects": [BOX | fields]}).objects[0]


@pytest.fixture
def table(tmp_path):
    def table(text, **options):
        (tmp_path / "boxes.csv").write_text(text, "utf-8")
        return larc.read_scene(tmp_path / "boxes.csv", **options)

    return table


@pytest.mark.parametrize(
    ("fields", "label", "attributes"),
    [
        ({"class": "chair"}, "chair", {}),
        ({"Category": " chair "}, "chair", {}),
        ({"className": "chair"}, "chair", {}),
        ({"class": 16, "name": "chair"}, "chair", {"class": 16}),
        ({"label": 16, "name": "chair"}, "chair", None),
        ({"class": 16}, None, {"class": 16}),
        ({"name": "Old Tom", "class": "chair"}, "chair", {"name": "Old Tom"}),
        ({"label": "mug", "Name": "Tom's", "Full": True, "kg": 0.3}, "mug", {"name": "Tom's", "full": True, "kg": 0.3}),
        ({"label": "mug", "color": "red", "serial": "007"}, "mug", {"color": "red", "serial": "007"}),
    ],
)
def test_labels_and_attributes_are_alike_in_json_and_csv(table, fields, label, attributes):
    cells = ",".join(map(str, fields.values()))
    for item in (read(**fields), *table(f"x,y,z,dx,dy,dz,{','.join(fields)}\n1,2,0.5,0.4,0.6,1,{cells}").objects):
        assert item.label == label
        assert item.attributes == attributes or (attributes is None and int(item.attributes["label_id"]) == 16)
        assert read(**json.loads(json.dumps(item.to_dict()))) == item


def test_attributes_reach_the_answer_and_leave_with_the_labels(model):
    extra = {"label": "mug", "owner": "Tom", "tags": ["a"], "weight": math.nan, "region": "den"}
    scene = larc.Scene.from_dict({"objects": [BOX | extra]})
    assert scene.objects[0].attributes == {"owner": "Tom"}
    assert model.ground(scene, "the mug").object["owner"] == "Tom"
    assert scene.without_labels().objects[0].to_dict() == BOX | {"id": 0, "region": "den"}
    with pytest.raises(TypeError):
        scene.objects[0].attributes["owner"] = "Ada"
    assert {scene: 1}[pickle.loads(pickle.dumps(scene))] == {scene: 1}[larc.Scene.from_dict(scene.to_dict())] == 1
    assert scene != larc.Scene.from_dict({"objects": [BOX | extra | {"owner": "Ada"}]})


@pytest.mark.parametrize("up", ["z", "y"])
def test_an_objects_region_is_its_own_or_the_smallest_that_holds_it(up):
    regions = [
        {"name": "nook", "polygon": [[0, 0], [1, 0], [1, 1], [0, 1]]},
        {"name": "hall", "polygon": [[0, 0], [4, 0], [4, 2], [2, 2], [2, 4], [0, 4]]},
    ]
    places = [(0.5, 0.5), (3, 1), (3, 3), (4, 1), (1, 2), (-1, 2)]
    objects = [BOX | {"center": [a, b, 0.5] if up == "z" else [a, 0.5, b]} for a, b in places]
    scene = larc.Scene.from_dict({"up": up, "regions": regions, "objects": [*objects, objects[0] | {"region": "den"}]})
    assert scene.object_regions == ("nook", "hall", None, "hall", "hall", None, "den")
    assert larc.Scene.from_dict(json.loads(json.dumps(scene.to_dict()))) == scene


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"regions": [{"name": "a", "polygon": [[0, 0], [1, 1]]}]}, r"regions\[0\]: \"polygon\" must be 3 to"),
        ({"regions": [{"polygon": [[0, 0], [1, 1], [1, 0]]}]}, 'needs a "name"'),
        ({"objects": [BOX | {"rotation": [0, 0, 0, 1]}]}, "ambiguous"),
        ({"objects": [BOX | {"quaternion": "0 0 0 1"}]}, "ambiguous"),
        ({"objects": [BOX | {"rotation": {"x": 10, "y": 0, "z": 5}}]}, "ambiguous"),
        ({"objects": [BOX | {"orientation": dict.fromkeys("xyzw", 0)}]}, "not all 0"),
        ({"objects": [BOX | {"yaw": 2, "rotation": {"x": 0, "y": 0, "z": 0, "w": 1}}]}, "give only one"),
        ({"objects": [BOX | {"yaw": 15}]}, "degrees or radians"),
    ],
)
def test_what_is_ambiguous_is_refused(fields, cause):
    with pytest.raises(larc.LarcError, match=cause):
        larc.Scene.from_dict({"objects": [BOX]} | fields)


@given(st.sampled_from(list(TURNS)), st.floats(-3, 3), st.integers(0, 23), st.sampled_from([0, 0.3]))
def test_a_rotated_box_is_enclosed_tightly(up, angle, quarter_turns, lean):
    upward = np.eye(3)["xyz".index(up[-1])]
    rotation = Rotation.from_rotvec(angle * upward) * Rotation.from_rotvec(lean * np.roll(upward, 1))
    rotation *= Rotation.create_group("O")[quarter_turns]
    record = BOX | {"orientation": dict(zip("xyzw", rotation.as_quat(), strict=True))}
    scene = larc.Scene.from_dict({"up": up, "objects": [record]})
    corners = scene.axes.upright(rotation.apply((np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * BOX["size"]))
    within = Rotation.from_euler("z", -scene.boxes.yaw[0]).apply(corners)
    assert np.ptp(within, axis=0) == pytest.approx(scene.boxes.size[0], abs=1e-3)
    assert lean or sorted(scene.objects[0].size) == BOX["size"]


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("yaw", "60"),
        ("Yaw (\N{DEGREE SIGN})", "60"),
        ("yaw_deg", "60"),
        ("rotation", "1.0472"),
        ("qw,qx,qy,qz", "0.866025,0,0,0.5"),
        ("orientation.x,orientation.y,orientation.z,orientation.w", "0,0,0.5,0.866025"),
    ],
)
def test_a_turn_under_each_of_its_names(table, headings, cells):
    fields = dict(zip(headings.split(","), map(float, cells.split(",")), strict=True))
    for item in (read(**fields), *table(f"x,y,z,dx,dy,dz,{headings}\n1,2,0.5,0.4,0.6,1,{cells}").objects):
        assert item.to_dict() == BOX | {"id": 0, "yaw": pytest.approx(math.pi / 3, abs=1e-4)}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("x (cm),y (cm),z (cm),size_x (cm),size_y (cm),size_z (cm)\n100,200,50,40,60,100", {}),
        ("x_m,y_m,z_m,Width [mm],Depth [mm],Height in mm\n1,2,0.5,400,600,1000", {}),
        ("x,y,z,dx,dy,dz,Unit\n100,200,50,40,60,100,centimetres", {}),
        ("x,y,z,dx (cm),dy (cm),dz (cm)\n1,2,0.5,40,60,100", {"units": "m"}),
        ("x,y,z,width,height,depth\n1,0.5,-2,0.4,1,0.6", {"up": "y"}),
        ("x,y,z,length,width,height,up\n1,0.5,-2,0.4,0.6,1,Y", {}),
    ],
)
def test_a_table_gives_its_units_and_its_axes(table, text, options):
    scene = table(text, **options)
    assert [*scene.boxes.center[0], *scene.boxes.size[0]] == pytest.approx(BOX["center"] + BOX["size"])
    assert not scene.objects[0].attributes


def test_a_unit_on_only_some_headings_is_refused(table):
    with pytest.raises(larc.LarcError, match="those of the center give no unit"):
        table("x,y,z,dx (cm),dy (cm),dz (cm)\n1,2,0.5,40,60,100")


def test_colours_from_0_to_1_and_in_hex():
    assert read(color=[0.2, 0.4, 1.0]).color == read(color="#3366FF").color == (51, 102, 255)


def y_up(vector):
    return [vector[0], vector[2], -vector[1]]


@pytest.mark.parametrize("scene", [ROOM, ROOM.without_labels()], ids=["labels", "none"])
@pytest.mark.parametrize(("change", "name", "value"), [(y_up, "up", "y"), (lambda its: its / 0.3048, "units", "ft")])
def test_undeclared_axes_are_refused_with_advice_that_works(run, refused, tmp_path, scene, change, name, value):
    objects = [
        {
            "label": item.label,
            "center": [*change(np.array(item.center))],
            "size": [*np.abs(change(np.array(item.size)))],
        }
        for item in scene.objects
    ]
    (file := tmp_path / "room.json").write_text(json.dumps({"objects": objects}))
    assert f"--{name} {value}" in refused("ground", file, "the chair")
    assert larc.read_scene(file, **{name: value}).boxes.center == pytest.approx(scene.boxes.center)
    insisted = larc.read_scene(file, up="z", units="m")
    assert larc.Scene.from_dict(insisted.to_dict()) == insisted
    file.write_text(json.dumps({"objects": objects, name: value}))
    assert larc.read_scene(file).boxes.size == pytest.approx(scene.boxes.size)


def test_a_tall_rack_against_a_wall_is_not_taken_for_a_room_on_its_side():
    sizes = np.random.default_rng(0).uniform(0.3, 1.0, (24, 3))
    objects = [
        {"center": [index % 4, size[1] / 2, index // 4 * 1.5 + size[2] / 2], "size": size}
        for index, size in enumerate(sizes)
    ]
    assert len(larc.Scene.from_dict({"objects": objects})) == 24


@pytest.mark.parametrize(
    ("name", "header", "row"), [("a.csv", "x,y,z,dx,dy,dz\n", "0,0,0,1,1,1\n"), ("a.jsonl", "", json.dumps(BOX) + "\n")]
)
def test_reading_stops_at_the_limit(refused, tmp_path, name, header, row):
    (tmp_path / name).write_text(header + row * 5_001 + '"{ never reached')
    assert "limit of 5,000 objects" in refused("ground", tmp_path / name, "the chair")


def test_no_real_layout_is_refused(data):
    files = [*data.glob("scannet/*.jsonl"), *data.glob("commands/*.json")]
    assert sum(len(larc.read_scenes(file)) for file in files) > 3_000


def test_ordinary_box_files_give_their_values(data, model):
    expected = json.loads((data / "ordinary_files/expected.json").read_text())
    for name in (name for name in expected if name.endswith((".json", ".csv"))):
        options = expected[name]["options"] | ({"up": "y"} if name.startswith("undeclared") else {})
        scene, ground = larc.read_scene(data / "ordinary_files" / name, **options), expected[name]["ground"]
        assert (len(scene), model.ground(scene, ground["text"]).best) == (expected[name]["objects"], ground["id"]), name
    with pytest.raises(larc.LarcError, match="--up y"):
        larc.read_scene(data / "ordinary_files/undeclared_y_up.json")
