"""Posed RGB-D frames, from folders and from arrays."""

import json
import tracemalloc

import numpy as np
import pytest
from PIL import Image
from recording import BOXES, FRAMES, OPENGL, ROOM_ENDS, TRUE, write_flat, write_nerfstudio, write_scannet, write_tum

import larc
from larc.formats.frames import captures
from larc.formats.frames.camera import Camera, rays
from larc.scene.geometry import Pairs


def assert_is_the_room(scene):
    xyz = scene.points.xyz
    assert np.allclose([xyz.min(0)[:2], xyz.max(0)[:2]], ROOM_ENDS[:, :2], atol=0.04)
    for box in BOXES:
        top = np.add(box["center"], [0, 0, box["size"][2] / 2])
        gaps = np.linalg.norm(xyz - top, axis=1)
        assert gaps.min() < 0.08
        assert np.allclose(scene.points.rgb[gaps.argmin()], box["color"], atol=40)


def with_poses(change):
    return [its | {"pose": change(its["pose"])} for its in FRAMES]


def scaled(factor):
    return with_poses(lambda pose: np.c_[pose[:, :3], [*pose[:3, 3] * factor, 1]])


@pytest.fixture
def under_boxes(tmp_path):
    """Read frames as the points under the true boxes, which takes no detection."""
    (tmp_path / "boxes.json").write_text(json.dumps(TRUE.to_dict()))
    return lambda folder, **options: larc.read_scene(tmp_path / "boxes.json", points=folder, **options)


@pytest.mark.parametrize("write", [write_flat, write_scannet, write_tum, write_nerfstudio])
def test_each_layout_gives_the_room(write, tmp_path, under_boxes):
    scene = under_boxes(write(tmp_path / "capture"))
    assert_is_the_room(scene)
    assert scene.notes == ("14 frames fused",)


def test_a_folder_is_answered_and_fused_once_until_it_changes(tmp_path, run, monkeypatch):
    fusions, fuse = [], captures.fuse
    monkeypatch.setattr(captures, "fuse", lambda *given: fusions.append(1) or fuse(*given))
    folder = write_flat(tmp_path / "capture")
    np.savetxt(folder / "00003.txt", np.full((4, 4), -np.inf))
    _, out, err = run("ground", folder, "the red object", "--json")
    scene = larc.read_scene(folder)
    best = scene.boxes[scene.position(json.loads(out)["ranking"][0]["id"])]
    assert Pairs.of(best, TRUE.boxes[0]).iou() > 0.25
    assert "13 frames fused, and 1 skipped for a lost pose" in err
    assert (scene.id, len(fusions)) == ("capture", 1)
    Image.new("RGB", (256, 192)).save(folder / "00005.jpg")
    larc.read_scene(folder)
    assert len(fusions) == 2


def test_frames_come_as_mappings_or_tuples_from_a_stream():
    def stream():
        for number, its in enumerate(FRAMES):
            yield its if number % 2 else (its["color"] / 255, its["depth"], its["pose"], its["intrinsics"])
        yield FRAMES[0] | {"pose": None}

    scene = larc.Scene.from_frames(stream())
    assert_is_the_room(scene)
    assert scene.notes == ("14 frames fused, and 1 skipped for a lost pose",)
    with pytest.raises(larc.LarcError, match=r"frames\[1\]: the frame has no depth"):
        larc.Scene.from_frames([FRAMES[0], {"color": FRAMES[0]["color"]}])


@pytest.mark.parametrize(
    ("frames", "per_metre", "note"),
    [
        (FRAMES, 5000, "depth was read in fifths of a mm"),
        (FRAMES, 100, "depth was read in cm"),
        (with_poses(np.linalg.inv), 1000, "world-to-camera"),
        (with_poses(lambda pose: pose @ OPENGL), 1000, "OpenGL"),
        (with_poses(lambda pose: np.linalg.inv(pose @ OPENGL)), 5000, "world-to-camera"),
        (with_poses(np.transpose), 1000, "fused"),
    ],
)
def test_other_conventions_give_the_same_room(frames, per_metre, note, tmp_path, under_boxes):
    scene = under_boxes(write_flat(tmp_path / "capture", frames, per_metre))
    assert_is_the_room(scene)
    assert note in "; ".join(scene.notes)


def test_poses_in_another_unit_keep_it_or_are_refused_with_their_scale(tmp_path):
    scene = larc.read_scene(write_flat(tmp_path / "mm", scaled(1000)))
    assert scene.axes.units == "mm"
    assert_is_the_room(scene)
    with pytest.raises(larc.LarcError, match=r"differ in scale.*--scale 0\.(39|40?)"):
        larc.read_scene(folder := write_flat(tmp_path / "unscaled", scaled(2.5)))
    assert_is_the_room(larc.read_scene(folder, scale=0.4))


def test_poses_of_other_frames_are_refused(tmp_path):
    order = np.random.default_rng(0).permutation(len(FRAMES))
    frames = [its | {"pose": FRAMES[other]["pose"]} for its, other in zip(FRAMES, order, strict=True)]
    with pytest.raises(larc.LarcError, match="do not see the same room"):
        larc.read_scene(write_flat(tmp_path, frames))
    with pytest.raises(larc.LarcError, match="do not see the same room"):
        larc.Scene.from_frames(with_poses(lambda pose: np.eye(4)))


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])


@pytest.mark.parametrize(
    ("write", "name", "damage", "cause"),
    [
        (write_flat, "00004.png", lambda path: path.unlink(), "missing"),
        (write_flat, "00004.txt", lambda path: path.unlink(), "missing"),
        (write_flat, "intrinsic.txt", lambda path: path.unlink(), "missing"),
        (write_flat, "00004.jpg", cut, "damaged"),
        (write_flat, "00009.png", cut, "damaged"),
        (write_flat, "00004.txt", lambda path: path.write_text("1 0 0"), "4x4"),
        (write_flat, "00004.txt", lambda path: np.savetxt(path, np.diag([1, 1, -1, 1])), "mirror"),
        (write_flat, "00000.png", lambda path: Image.new("I;16", (50, 50), 900).save(path), "50 x 50"),
        (write_flat, "00004.png", lambda path: Image.new("RGB", (128, 96)).save(path), "not depth"),
        (write_scannet, "color/12.jpg", lambda path: path.unlink(), "missing"),
        (write_tum, "depth/1305031104.16.png", lambda path: path.unlink(), "No such file"),
        (write_tum, "groundtruth.txt", lambda path: path.write_text("1 0 0 0 0 0 0 1"), "none of its times"),
        (write_nerfstudio, "depths/7.png", lambda path: path.unlink(), "No such file"),
        (write_nerfstudio, "transforms.json", lambda path: path.write_text('{"frames": [{}]}'), "file_path"),
    ],
)
def test_a_bad_frame_is_named(write, name, damage, cause, tmp_path, refused):
    damage(write(tmp_path / "capture") / name)
    message = refused("ground", tmp_path / "capture", "the box")
    assert f"{name}: " in message
    assert cause in message


def test_memory_does_not_follow_the_recording(tmp_path, under_boxes):
    peaks = []
    for repeats in (2, 12):
        folder = write_flat(tmp_path / str(repeats), FRAMES * repeats)
        tracemalloc.start()
        under_boxes(folder)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_a_distorted_pixel_looks_where_it_is_seen():
    camera = Camera(100, 100, 63.5, 47.5, (128, 96), (0.12, -0.05, 0.002, -0.001, 0))
    columns, rows, _ = camera.pixels(rays(camera) * 2)
    assert np.array_equal([columns, rows], np.meshgrid(np.arange(128), np.arange(96)))
    assert rays(camera)[0, 0, 0] > rays(camera._replace(distortion=()))[0, 0, 0] + 0.02
