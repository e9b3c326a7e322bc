"""The files and messages that devices write. Each test writes one known room in a device's own terms."""

import json
import math
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import larc
from larc import LarcError, Scene

# East, north and up. Someone at the origin who faces north has the lamp on the left, and the plant on the right.
PLACES = {"lamp": (-1.5, 2.0, 0.5), "plant": (1.5, 2.0, 0.5), "table": (0.0, 2.0, 0.5)}
SIZE, TURN = (1.2, 0.4, 1.0), 30  # each box is turned anticlockwise, as seen from above


@pytest.fixture(scope="module")
def model():
    return larc.load()


def read(tmp_path, content, name="room.json", **options):
    (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return larc.read_scene(tmp_path / name, **options)


def assert_is_the_room(scene):
    """Up to a turn of the whole, and never a mirror image."""
    boxes = scene.boxes[[[item.label for item in scene.objects].index(label) for label in PLACES]]
    angle = np.arctan2(*(boxes.center[1] - boxes.center[0])[1::-1])
    back = np.exp(-1j * angle)
    assert (boxes.center[:, :2] @ [1, 1j]) * back == pytest.approx(
        [x + 1j * y for x, y, _ in PLACES.values()], abs=1e-4
    )
    assert boxes.center[:, 2] == pytest.approx(0.5, abs=1e-4)
    expected = Scene.from_dict({"objects": [{"center": [0, 0, 0], "size": SIZE, "yaw_deg": TURN}]}).boxes.corners()[0]
    for corners in (boxes.corners() - boxes.center[:, None, :2]) @ [1, 1j] * back:
        assert np.sort(corners) == pytest.approx(np.sort(expected @ [1, 1j]), abs=1e-4)


# ROS


def detection(label, place, **changes):
    half = math.radians(TURN) / 2
    turned = {"x": 0.0, "y": 0.0, "z": math.sin(half), "w": math.cos(half)}
    pose = {"position": dict(zip("xyz", place, strict=True)), "orientation": turned}
    results = [{"hypothesis": {"class_id": name, "score": score}} for name, score in (("box", 0.1), (label, 0.9))]
    box = {"center": pose, "size": dict(zip("xyz", SIZE, strict=True))}
    return {"header": {"frame_id": "map"}, "results": results, "bbox": box, "id": f"{label}-1"} | changes


def message(**changes):
    return {"header": {"frame_id": "map"}, "detections": [detection(*its, **changes) for its in PLACES.items()]}


def test_a_ros_message_is_a_scene_as_an_object_a_dict_or_a_file(tmp_path, model):
    as_object = json.loads(json.dumps(message()), object_hook=lambda fields: SimpleNamespace(**fields))
    recording = "\n".join(map(json.dumps, [message(id="old"), message(), {"detections": []}]))
    scenes = [Scene.from_dict(message()), Scene.from_dict(as_object), larc.read_scene(as_object)]
    for scene in [*scenes, read(tmp_path, message()), read(tmp_path, recording, "room.jsonl")]:
        assert_is_the_room(scene)
        assert model.ground(scene, "the lamp").object.items() >= {"id": "lamp-1", "score": 0.9}.items()


def test_older_and_half_filled_messages():
    [foxy, *_] = Scene.from_dict(message(results=[{"id": "cup", "score": 0.0}], id="")).objects
    assert (foxy.id, foxy.label, foxy.score) == (0, "cup", None)
    [numbered, *_] = Scene.from_dict(message(results=[{"id": 56, "score": 0.7}])).objects
    assert (numbered.label, numbered.attributes["class_id"]) == (None, 56)
    estimated = detection("cup", (0, 0, 0))
    estimated["results"][1]["pose"] = {"pose": {"position": {"x": 1, "y": 2, "z": 3}, "orientation": {"w": 0}}}
    assert Scene.from_dict({"detections": [estimated]}).objects[0].center == (1, 2, 3)


def test_a_cameras_frame_has_y_down_and_frames_may_not_be_mixed():
    seen = message(header={"frame_id": "camera_color_optical_frame"})
    assert Scene.from_dict(seen).axes.up == "-y"
    seen["detections"][0]["header"] = {"frame_id": "map"}
    with pytest.raises(LarcError, match="several frames"):
        Scene.from_dict(seen)


def write_bag(path, storage, topics, is_foxy=False):
    rosbag2 = pytest.importorskip("rosbags.rosbag2")
    from larc.formats.devices.bags import _typestores

    store = _typestores()[is_foxy]

    def built(kind, fields):
        values = {}
        for name, (node, detail) in store.fielddefs[kind][1]:
            given = fields.get(name)
            if node.name == "NAME":
                values[name] = built(detail, given or {})
            elif node.name == "BASE":
                values[name] = given or ("" if detail[0] == "string" else 0)
            elif detail[0][0].name == "NAME":
                values[name] = [built(detail[0][1], its) for its in given or ()]
            else:
                values[name] = np.zeros(detail[1], detail[0][1][0])
        return store.types[kind](**values)

    kind = "vision_msgs/msg/Detection3DArray"
    with rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage]) as writer:
        for topic, messages in topics.items():
            connection = writer.add_connection(topic, kind, typestore=store)
            for time, its in enumerate(messages):
                writer.write(connection, time, store.serialize_cdr(built(kind, its), kind))


@pytest.mark.parametrize(("storage", "suffix"), [("SQLITE3", "db3"), ("MCAP", "mcap")])
def test_a_bag_gives_each_topics_last_detections(tmp_path, storage, suffix):
    earlier = {"detections": [detection("cup", (0, 0, 1))]}
    write_bag(tmp_path / "bag", storage, {"/objects": [earlier, message(), {}], "/cups": [earlier]})
    [file] = (tmp_path / "bag").glob(f"*.{suffix}")
    for path in (tmp_path / "bag", file):
        assert_is_the_room(larc.read_scene(path, room="/objects"))
    with pytest.raises(LarcError, match="choose one with --room"):
        larc.read_scene(tmp_path / "bag")
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(LarcError, match="damaged"):
        larc.read_scene(file)


@pytest.mark.parametrize("is_foxy", [False, True])
def test_a_bag_that_holds_no_definitions(tmp_path, is_foxy):
    import sqlite3

    sent = message()
    for its in sent["detections"]:
        its["results"] = [result | {"id": result["hypothesis"]["class_id"]} for result in its["results"][1:]]
    write_bag(tmp_path / "bag", "SQLITE3", {"/objects": [sent]}, is_foxy)
    with sqlite3.connect(tmp_path / "bag" / "bag.db3") as database:
        database.execute("DELETE FROM message_definitions")
    database.close()
    assert_is_the_room(larc.read_scene(tmp_path / "bag"))


def test_what_ros2_topic_echo_prints(tmp_path):
    pytest.importorskip("rosbags")
    assert_is_the_room(read(tmp_path, f"detections: []\n---\n{json.dumps(message())}\n---\n", "echo.yaml"))


# Meta Quest


def mruk_anchor(system, label, place, name=None):
    """An anchor lies on its volume's top, with its own z (in Unreal, -x) pointing up."""
    (east, north, up), (long, short, tall) = place, SIZE
    low, high = [-long / 2, -short / 2, -tall], [long / 2, short / 2, 0]
    if system == "Unity":
        origin, rotation = [east, up + tall / 2, north], [270, -TURN, 0]
    elif system == "Unreal":
        origin, rotation = [100 * north, 100 * east, 100 * (up + tall / 2)], [270, 180 - TURN, 0]
        low, high = [0, -50 * long, -50 * short], [100 * tall, 50 * long, 50 * short]
    else:
        cos, sin = (part(math.radians(TURN) / 2) / math.sqrt(2) for part in (math.cos, math.sin))
        origin, rotation = [east, up + tall / 2, -north], [-cos, sin, sin, cos]
    return {
        "UUID": name or label,
        "SemanticClassifications": [label.upper()],
        "Transform": {"Translation": origin, "Rotation": rotation, "Scale": [1, 1, 1]},
        "VolumeBounds": {"Min": low, "Max": high},
    }


def mruk(system, anchors=None):
    anchors = anchors or [mruk_anchor(system, *its) for its in PLACES.items()]
    return {"CoordinateSystem": system, "Rooms": [{"UUID": "A", "Anchors": anchors}]}


@pytest.mark.parametrize(("system", "north"), [("Unity", (0, 0, 1)), ("Unreal", (1, 0, 0)), ("OpenXR", (0, 0, -1))])
def test_left_stays_left_on_a_quest(tmp_path, model, system, north):
    assert_is_the_room(read(tmp_path, mruk(system)))
    west, east = (mruk_anchor(system, "lamp", (x, 2, 0.5), name) for x, name in ((-1.5, "west"), (1.5, "east")))
    scene = read(tmp_path, mruk(system, [west, east, mruk_anchor(system, "table", PLACES["table"])]))
    south = tuple(-part for part in north)
    far_north = tuple(part * 5 / scene.axes.metres for part in north)
    saved = Scene.from_dict(json.loads(json.dumps(scene.to_dict())))
    for room in (scene, saved, scene.updated([{"id": "west", "state": "on"}])):
        for text in ("the lamp on my left", "the lamp to the left of the table"):
            assert model.ground(room, text, viewer=(0, 0, 0), heading=north).ids == ["west"]
            assert model.ground(room, text, viewer=far_north, heading=south).ids == ["east"]
        assert model.ground(room, "the lamp on my left", viewer=(0, 0, 0), heading=south).ids == ["east"]
    center = np.array(model.ground(scene, "the lamp on my left", viewer=(0, 0, 0), heading=north).object["center"])
    assert np.linalg.norm(center - west["Transform"]["Translation"]) * scene.axes.metres == pytest.approx(SIZE[2] / 2)


def test_a_quests_planes_face_into_the_room_and_its_rooms_are_regions(tmp_path):
    def plane(name, classes, rotation):
        pose = {"Translation": [0, 1, 3], "Rotation": rotation}
        bounds = {"Min": [-1, -0.5], "Max": [1, 0.5]}
        return {"UUID": name, "SemanticClassifications": classes, "Transform": pose, "PlaneBounds": bounds}

    data = mruk("Unity")
    planes = [plane("w", ["WINDOW_FRAME"], [0, 180, 0]), plane("i", ["INVISIBLE_WALL_FACE", "WALL_FACE"], [0, 0, 0])]
    data["Rooms"].append({"Anchors": [*planes, mruk_anchor("Unity", "other", (4, 4, 0.5))]})
    *_, window, other = read(tmp_path, data).objects
    assert (window.label, window.size, window.front, window.region) == ("window", (2, 1, 0), (0, 0, -1), "room 2")
    assert other.label is None
    del data["CoordinateSystem"]
    with pytest.raises(LarcError, match="CoordinateSystem"):
        read(tmp_path, data)


def test_a_scan_under_left_handed_boxes_is_left_handed_too(tmp_path):
    random = np.random.default_rng(0)
    spots = np.array([(east, up, north) for east, north, up in PLACES.values()])
    np.save(tmp_path / "scan.npy", (spots[:, None] + random.uniform(-0.15, 0.15, (3, 500, 3))).reshape(-1, 3))
    scene = read(tmp_path, mruk("Unity"), points=tmp_path / "scan.npy")
    assert_is_the_room(scene)
    assert scene.points.xyz.mean(0) == pytest.approx(scene.boxes.center.mean(0), abs=0.05)


# Apple RoomPlan


def element(category, place, size=SIZE, turn=TURN, **others):
    (east, north, up), (long, short, tall) = place, size
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    return {
        "identifier": f"{category}@{east}",
        "category": {category: {}},
        "confidence": {"low": {}},
        "dimensions": [long, tall, short],
        "transform": [cos, 0, -sin, 0, 0, 1, 0, 0, sin, 0, cos, 0, east, up, -north, 1],
    } | others


def home():
    """The wall is at 3 m. The table beside it is nearer to the bedroom's centre than to the kitchen's."""
    coffee = {"TableType": "coffee", "TableShapeType": "unidentified"}
    objects = [element("table", (2.6, 0, 0.5)), element("table", (5, 0, 0.5), attributes=coffee)]
    objects += [element("bed", (4, 2, 0.5), turn=0), element("bed", (0, 2, 3.5), story=1)]
    sections = [("kitchen", [0, 1.2, 0]), ("bedroom", [4, 1.2, 0]), ("bedroom", [0, 1.2 + 3, 0])]
    door = element("door", (3, 1, 1), (0.9, 0, 2), 90) | {"category": {"door": {"isOpen": True}}}
    return {
        "objects": objects,
        "doors": [door],
        "walls": [element("wall", (3, 0, 1.2), (6, 0, 2.4), 90)],
        "sections": [{"label": label, "center": center} for label, center in sections],
    }


def test_a_roomplan_room_in_each_shape_that_apps_write(tmp_path):
    objects = [element(*its) for its in PLACES.items()]
    by_column = [its | {"transform": np.reshape(its["transform"], (4, 4)).tolist()} for its in objects]
    by_row = [its | {"transform": np.transpose(its["transform"]).tolist()} for its in by_column]
    worded = [its | {"category": next(iter(its["category"])), "confidence": "high"} for its in objects]
    for listed in (objects, by_column, by_row, worded):
        assert_is_the_room(read(tmp_path, {"objects": listed, "walls": []}))
    assert_is_the_room(read(tmp_path, {"rooms": [{"objects": objects[:1]}, {"objects": objects[1:]}]}))
    assert len(read(tmp_path, {"rooms": [{"objects": objects}], "objects": objects})) == len(objects)


def test_roomplans_sections_attributes_and_fronts(tmp_path, model):
    scene = read(tmp_path, home())
    assert scene.object_regions[:4] == ("kitchen", "bedroom 1", "bedroom 1", "bedroom 2")
    assert scene.objects[2].front == (0, 0, 1) and scene.objects[0].front is None
    assert dict(scene.objects[1].attributes) == {"table_type": "coffee", "confidence_level": 1}
    meant = {"the table in the kitchen": "table@2.6", "the table in the bedroom": "table@5"}
    for text, its in (meant | {"the coffee table": "table@5", "the open door": "door@3"}).items():
        answer = model.ground(scene, text)
        assert (answer.status, answer.ids) == ("found", [its])


def test_roomplans_usdz_is_the_same_room_as_its_json(tmp_path):
    pxr = pytest.importorskip("pxr")
    pytest.importorskip("pxr.UsdUtils")

    def matrix(values):
        rows = ", ".join(str(tuple(row)) for row in np.reshape(values, (4, 4)).tolist())
        return f"matrix4d xformOp:transform = ({rows})\n"

    def prim(number, its):
        [(kind, details)] = its["category"].items()
        name, category = f"{kind.title()}{number}", kind.title() + "(Isopen: True)" * bool(details)
        return (
            f'def Xform "{name}" (customData = {{string Category = "{category}"\nstring UUID = "{its["identifier"]}"}})'
            f'{{\ndef Cube "{name}" {{\ndouble size = 1\ndouble3 xformOp:scale = {tuple(its["dimensions"])}\n'
            f'{matrix(its["transform"])}uniform token[] xformOpOrder = ["xformOp:transform", "xformOp:scale"]\n}}\n}}\n'
        )

    data = home()
    elements = "".join(prim(*its) for its in enumerate(data["objects"] + data["doors"] + data["walls"]))
    sections = "".join(
        f'def Xform "{its["label"]}{number}" {{\n{matrix([*np.eye(4).ravel()[:12], *its["center"], 1])}'
        'uniform token[] xformOpOrder = ["xformOp:transform"]\n}\n'
        for number, its in enumerate(data["sections"])
    )
    groups = {"Mesh_grp": elements, "Parametric_grp": elements, "Section_grp": sections}
    body = "".join(f'def Xform "{name}" {{\n{inner}}}\n' for name, inner in groups.items())
    (tmp_path / "room.usda").write_text(
        f'#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = "Y"\n)\ndef Xform "Room" {{\n{body}}}\n'
    )
    assert pxr.UsdUtils.CreateNewUsdzPackage(str(tmp_path / "room.usda"), str(tmp_path / "room.usdz"))
    scene, expected = larc.read_scene(tmp_path / "room.usdz"), read(tmp_path, data)
    for got, its in zip(scene.objects, expected.objects, strict=True):
        assert (got.id, got.label, got.region, got.front) == (its.id, its.label, its.region, its.front)
        assert (*got.center, *got.size, got.yaw) == pytest.approx((*its.center, *its.size, its.yaw), abs=1e-5)
    assert scene.objects[4].attributes["state"] == "open"
    with pytest.raises(LarcError, match="no RoomPlan export"):
        read(tmp_path, '#usda 1.0\ndef Cube "Teapot" {\n}\n', "teapot.usda")
    with pytest.raises(LarcError, match="damaged"):
        read(tmp_path, "PK", "cut.usdz")


# SpatialLM


def test_a_spatiallm_layout_is_told_from_a_list_of_points(tmp_path):
    lines = ["door_0=Door(wall_0,3,1,1,0.9,2)", "wall_0=Wall(3,0,0,3,4,0,2.5,0.0)", ""]
    lines += [
        f"bbox_{number}=Bbox({label},{','.join(map(str, (*place, math.radians(TURN), *SIZE)))})"
        for number, (label, place) in enumerate(PLACES.items())
    ]
    scene = read(tmp_path, "\ufeff" + "\r\n".join(lines), "layout.TXT")
    assert_is_the_room(scene)
    door, wall = scene.objects[:2]
    assert (door.id, door.center, door.size, door.yaw) == ("door_0", (3, 1, 1), (0.9, 0, 2), math.pi / 2)
    assert (wall.label, wall.center, wall.size) == ("wall", (3, 2, 1.25), (4, 0, 2.5))


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.txt", "wall_0=Wall(0,0,0,1,0,0,2,0)\nbbox_0=Bbox(bed,1,2", "line 2: this is no whole"),
        ("a.txt", "bbox_0=Bbox(bed,1,2,3)", "line 1: .* 7 finite numbers"),
        ("a.txt", "door_0=Door(wall_9,3,1,1,0.9,2)", "no wall 'wall_9'"),
        ("a.json", {"objects": [element("bed", (0, 0, 0), transform=[1])]}, r"objects\[0\]: transform must be 16"),
        ("a.json", mruk("Unity", [mruk_anchor("Unity", "bed", (0, 0, 0)) | {"VolumeBounds": {"Min": [0] * 3}}]), "Max"),
        ("a.json", message(bbox={"center": {"position": [1, 2, 3]}}), r"detections\[0\]: .* parts x, y, z"),
    ],
)
def test_a_broken_file_is_refused_by_its_place(tmp_path, name, content, complaint):
    with pytest.raises(LarcError, match=complaint):
        read(tmp_path, content, name)


@pytest.mark.parametrize(
    ("name", "text", "label"),
    [
        ("roomplan_1.json", "the table closest to the television", "table"),
        ("roomplan_2.json", "the fridge", "refrigerator"),
        ("roomplan_bare.json", "the door", "door"),
        ("quest_mruk.json", "the screen on the table", "screen"),
        ("spatiallm.txt", "the nightstand next to the bed", "nightstand"),
    ],
)
def test_real_files(model, name, text, label):
    if not (path := Path(os.environ.get("LARC_DATA", "")) / "devices" / name).exists():
        pytest.skip("needs LARC_DATA")
    answer = model.ground(larc.read_scene(path), text)
    assert (answer.status, answer.object["label"]) == ("found", label)
