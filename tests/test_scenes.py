import json

import numpy as np
import pytest

import larc

OBJECTS = [
    {"id": 7, "center": [1.5, -2.0, 0.45], "size": [0.5, 0.6, 0.9], "label": "chair"},
    {"id": "b-2", "center": [0.0, 1.0, 0.4], "size": [1.25, 0.7, 0.8], "label": "desk, old"},
]
ROOM = {"id": "room", "objects": OBJECTS}
CSV = 'id,label,x,y,z,size_x,size_y,size_z\n7,chair,1.5,-2,0.45,0.5,0.6,0.9\nb-2,"desk, old",0,1,0.4,1.25,0.7,0.8\n'
SEMICOLONS = "id;label;x;y;z;dx;dy;dz\n7;chair;1,5;-2;0,45;0,5;0,6;0,9\nb-2;desk, old;0;1;0,4;1,25;0,7;0,8\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("room.json", json.dumps(ROOM)),
        ("room.JSON", "\ufeff" + json.dumps(OBJECTS).replace("label", "Label")),
        ("room.jsonl", "\n" + json.dumps(ROOM) + "\r\n\r\n"),
        ("room.jsonl", "\n".join(map(json.dumps, OBJECTS))),
        ("room.csv", CSV),
        ("room.csv", "\ufeffMy boxes, March\n\n" + CSV.replace("\n", "\r\n,,,\r\n")),
        (
            "room.csv",
            CSV.replace("id,label,x,y,z,size_x,size_y,size_z", "ID, Class, X (m), Y (m), Z (m), Width, Depth, Height"),
        ),
        ("room.csv", SEMICOLONS),
        ("room.csv", CSV + "Total,,1.5,-1,0.85,1.75,1.3,1.7\n"),
        ("room.csv", CSV.replace("7,chair", "7.0,chair")),
        ("room.tsv", SEMICOLONS.replace(";", "\t")),
        (
            "room.csv",
            'id,label,center,size\n7,chair,"[1.5, -2, 0.45]",0.5 0.6 0.9\nb-2,"desk, old",0 1 0.4,1.25 0.7 0.8',
        ),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert larc.read_scene(tmp_path / name).to_dict() == ROOM


def test_every_field_comes_through_a_csv(tmp_path):
    (tmp_path / "a.csv").write_text(
        "scan_id,cx,cy,cz,sx,sy,sz,yaw_deg,label,score,r,g,b,centroid_x,centroid_y,centroid_z,front_x,front_y\n"
        "hall,0,0,0,1,1,1,90,box,0.5,1,2,3,0,0,0.1,0,-1\nden,0,0,0,1,1,1\n"
    )
    assert larc.read_scene(tmp_path / "a.csv", room="hall").objects[0].to_dict() == {
        "id": 0, "center": [0, 0, 0], "size": [1, 1, 1], "yaw": np.pi / 2, "label": "box", "score": 0.5,
        "color": [1, 2, 3], "centroid": [0, 0, 0.1], "front": [0, -1],
    }  # fmt: skip
    with pytest.raises(larc.LarcError, match="holds 2 rooms; choose one with --room"):
        larc.read_scene(tmp_path / "a.csv")


def test_from_dict_takes_numpy_and_numbers_objects_without_ids():
    scene = larc.Scene.from_dict({"objects": [{"center": np.zeros(3), "size": [np.float32(1), 1, 0]}] * 2})
    assert scene.to_dict()["objects"] == [{"id": index, "center": [0, 0, 0], "size": [1, 1, 0]} for index in (0, 1)]


def changed(**fields):
    return json.dumps({"objects": [OBJECTS[0], OBJECTS[1] | fields]})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", " \n", "the file is empty"),
        ("a.json", '{"objects": [\n{]}', "line 2, column 2: not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", "3", 'needs a list of "objects"'),
        ("a.json", '{"objects": []}', "no objects"),
        ("a.json", changed(center=[0, float("nan"), 0]), "objects[1]: center must be 3 finite numbers"),
        ("a.json", changed(center=[0, 1]), "objects[1]: center must be 3 finite numbers"),
        ("a.json", changed(size=[1, -1, 1]), "objects[1]: size must be 3 finite numbers, none negative"),
        ("a.json", changed(size=None), 'objects[1]: "size" is missing'),
        ("a.json", changed(id="7"), "objects[1]: duplicate id '7', already used at objects[0]"),
        ("a.json", changed(score=80), "score must be a number from 0 to 1"),
        ("a.json", changed(size=[1250, 700, 800]), "pass --units"),
        ("a.json", json.dumps([{"center": [0, 0, 0], "size": [1, 1, 1]}] * 5001), "limit of 5,000 objects"),
        ("a.jsonl", json.dumps(ROOM) + "\n{", "line 2, column 2"),
        ("a.jsonl", json.dumps(ROOM) + "\n" + changed(yaw=float("inf")), "line 2: objects[1]: yaw must be"),
        ("a.csv", CSV.replace("size_z", "tallness"), "no column for size_z"),
        ("a.csv", CSV.replace("0.45", "nan"), "line 2: center must be 3 finite numbers"),
        ("a.csv", CSV.replace("0.45", ""), "line 2: center_z must be a number"),
        ("a.csv", CSV.replace('"', ""), "line 3: 9 cells under 8 headings"),
        ("a.csv", SEMICOLONS.replace("1,5", "1.5"), "line 2: center_z must be a number, not '0,45'"),
        ("a.csv", CSV.splitlines()[0], "no rows"),
        ("a.csv", CSV.replace("chair", "chaîr").encode("latin-1"), "not UTF-8"),
        ("a.docx", "x", "must be .json"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_scenes_are_refused_with_place_and_cause(refused, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    message = refused("ground", tmp_path / name, "the chair")
    assert name in message
    assert cause in message


def test_a_missing_file_is_refused(refused, tmp_path):
    assert "gone.json: No such file" in refused("ground", tmp_path / "gone.json", "the chair")
