"""Scans that are tilted, have no scale, or hold a whole home."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scanning import COUCH, IDS, ROOM, XYZ, best_match, write_ply
from scipy.spatial.transform import Rotation

import larc
from larc.scene.axes import Axes
from larc.scene.geometry import Pairs

SENTENCES = ["the couch", "the chair closest to the couch", "the thing on the table", "the highest object"]
LEANING = Rotation.from_rotvec([16, 12, 0], degrees=True)
VECTORS = st.tuples(*[st.floats(-1, 1)] * 3)


@given(VECTORS.filter(lambda vector: np.linalg.norm(vector) > 0.1), st.floats(0.01, 100), VECTORS)
@settings(max_examples=40)
def test_levelling_is_a_rotation_that_can_be_undone(vertical, scale, point):
    axes = Axes.given(vertical, scale)
    assert axes.upright(np.array(vertical)) / scale == pytest.approx([0, 0, np.linalg.norm(vertical)], abs=1e-9)
    assert np.linalg.det(axes.upright(np.eye(3)) / scale) == pytest.approx(1)
    assert axes.in_file(axes.upright(np.array(point))) == pytest.approx(point, abs=1e-9)
    assert Axes.given(**json.loads(json.dumps(axes.to_dict()))) == axes


def test_two_numbers_in_a_tilted_file_are_a_place_at_the_height_meant():
    axes = Axes.given(LEANING.apply([0, 0, 1]), None)
    assert axes.level(tuple(axes.in_file(np.array([2, 3, 1.5]))[:2]), height=1.5) == pytest.approx((2, 3))


@pytest.mark.parametrize(
    "degrees", [(5, 0, 0), (0, 20, 0), (45, 0, 0), (0, -45, 0), (30, 30, 10), (-110, 0, 0), (40, 130, -60)]
)
def test_a_tilted_scan_is_levelled_and_answered_in_its_own_coordinates(degrees):
    rotation = Rotation.from_rotvec(degrees, degrees=True)
    scene = larc.Scene.from_points(100 * rotation.apply(XYZ), object_ids=IDS)
    couch = scene.position(COUCH.id)
    assert scene.axes.upright(rotation.apply([0, 0, 100])) == pytest.approx([0, 0, 1], abs=0.01)
    assert scene.objects[couch].center == pytest.approx(100 * rotation.apply(np.array(COUCH.center)), abs=5)
    assert scene.boxes.size[couch, 2] == pytest.approx(COUCH.size[2], abs=0.05)
    assert np.ptp(scene.points.xyz[:, 2]) == pytest.approx(np.ptp(XYZ[:, 2]), abs=0.1)


@pytest.mark.parametrize("degrees", [0, 2])
def test_an_upright_scan_stays_as_it_is(degrees):
    xyz = Rotation.from_rotvec([degrees, 0, 0], degrees=True).apply(XYZ)
    assert larc.Scene.from_points(xyz, object_ids=IDS).axes == Axes()


def test_an_axis_is_levelled_and_a_direction_is_obeyed():
    xyz = LEANING.apply(XYZ)
    by_axis, by_direction = (larc.Scene.from_points(xyz, None, IDS, up=up, units="m") for up in ("z", "0,0,1"))
    assert (np.degrees(by_axis.axes.tilt), by_direction.axes.tilt) == (pytest.approx(20, abs=0.5), 0)


def test_what_is_detected_in_a_tilted_scan_with_no_scale_reads_back(run, model, tmp_path):
    scan, out = write_ply(tmp_path / "a.ply", LEANING.apply(XYZ) / 7.3), tmp_path / "a.json"
    status, _, told = run("detect", scan, "--out", out, "--scale", "7.3")
    assert (status, "levelled by 20 degrees" in told) == (0, True)
    direct, alone, over = larc.read_scene(scan, scale=7.3), larc.read_scene(out), larc.read_scene(out, points=scan)
    assert (direct.axes, direct.objects) == (alone.axes, alone.objects) == (over.axes, over.objects)
    assert np.array_equal(over.points.xyz, direct.points.xyz)
    for one, other in zip(*(model.ground_many(scene, SENTENCES) for scene in (direct, over)), strict=True):
        assert one.to_dict() == other.to_dict()
    assert best_match(alone, COUCH)[0].center == pytest.approx(LEANING.apply(np.array(COUCH.center)) / 7.3, abs=0.02)


@pytest.mark.parametrize(
    ("flag", "value"), [("--scale", "0"), ("--scale", "-1"), ("--scale", "nan"), ("--up", "0,0,0"), ("--up", "1,2")]
)
def test_a_bad_scale_or_direction_is_refused(refused, tmp_path, flag, value):
    assert f"{flag[2:]} must be" in refused("ground", tmp_path / "a.ply", "the couch", flag, value)


@pytest.mark.parametrize(("columns", "second_row"), [(3, (0, 1, 0)), (1, (0, 0, 1))], ids=["beside", "upstairs"])
@pytest.mark.slow
def test_a_home_is_detected_as_well_as_its_rooms(columns, second_row):
    def recall(scene, offset):
        boxes = scene.boxes
        moved = type(boxes)(boxes.center - offset, boxes.size, boxes.yaw)
        return np.mean(Pairs.of(ROOM.boxes[:, None], moved).iou().max(1) >= 0.25)

    places = [np.add([column, 0, 0], row) for column in range(columns) for row in ((0, 0, 0), second_row)]
    offsets = places * (np.ptp(XYZ, axis=0) + 0.3)
    home = larc.Scene.from_points(np.concatenate([XYZ + offset for offset in offsets]))
    assert np.mean([recall(home, offset) for offset in offsets]) > recall(larc.Scene.from_points(XYZ), 0) - 0.03
