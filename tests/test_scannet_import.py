"""ScanNet's scans: importing them, and laying their boxes over them."""

import json
from dataclasses import replace

import numpy as np
import pytest
from rooms import read_lines
from scanning import COUCH, IDS, RGB, ROOM, XYZ, write_ply

import larc
from larc.scene.cloud import Cloud

SHIFT = np.array([4, 3, 0])


def write_release(folder, name, listed=1):
    """A scan whose objects are listed so many times; with none, it is one of the test split."""
    (folder / name).mkdir()
    write_ply(folder / name / f"{name}_vh_clean_2.ply", XYZ[::5])
    (folder / name / f"{name}.txt").write_text("sceneType = Office\n")
    if listed:
        groups = [
            {"objectId": index, "label": item.label, "segments": [item.id]}
            for index, item in enumerate(ROOM.objects * listed)
        ]
        (folder / name / f"{name}.aggregation.json").write_text(json.dumps({"segGroups": groups}))
        segments = json.dumps({"segIndices": IDS[::5].tolist()})
        (folder / name / f"{name}_vh_clean_2.0.010000.segs.json").write_text(segments)


def test_import_of_exported_pairs(run, refused, tmp_path):
    np.save(tmp_path / "den_vert.npy", np.column_stack([XYZ, RGB]))
    np.save(tmp_path / "den_ins_label.npy", (IDS + 1) * (IDS != 3))
    assert run("import", tmp_path, "--out", tmp_path / "out")[0] == 0
    for path in ("scenes.jsonl", "points/den.ply"):
        scene = larc.read_scene(tmp_path / "out" / path)
        assert [item.id for item in scene.objects] == [item.id for item in ROOM.objects if item.id != 3]
        assert scene.objects[scene.position(COUCH.id)].color == COUCH.color
    assert "already there" in refused("import", tmp_path, "--out", tmp_path / "out")


def test_import_of_a_scannet_release_matches_its_layout(run, data, tmp_path):
    assert run("import", data / "scannet/raw", "--out", tmp_path / "a.jsonl")[0] == 0
    [imported], layout = (
        read_lines(tmp_path / "a.jsonl"),
        larc.read_scene(data / "scannet/layouts_train.jsonl", room="scene0000_00"),
    )
    for ours, theirs in zip(imported["objects"], layout.objects, strict=True):
        assert (ours["id"], ours["label"]) == (theirs.id, theirs.label)
        assert ours["center"] + ours["size"] + ours["centroid"] == pytest.approx(
            theirs.center + theirs.size + theirs.centroid, abs=0.002
        )
        assert ours["color"] == pytest.approx(theirs.color, abs=1)


@pytest.mark.parametrize("exporter", ["ScanRefer", "MMDetection3D"])
def test_exported_vertices_are_aligned(run, tmp_path, exporter):
    np.save(tmp_path / "den_vert.npy", XYZ + SHIFT)
    np.save(tmp_path / "den_ins_label.npy", IDS + 1)
    if exporter == "ScanRefer":
        np.save(tmp_path / "den_aligned_vert.npy", XYZ)
    else:
        np.save(tmp_path / "den_axis_align_matrix.npy", np.column_stack([np.eye(4, 3), [*-SHIFT, 1]]))
    assert run("import", tmp_path, "--out", tmp_path / "a.jsonl")[0] == 0
    scene = larc.read_scene(tmp_path / "a.jsonl", room="den")
    assert scene.objects[scene.position(COUCH.id)].center == pytest.approx(COUCH.center, abs=0.02)


def test_unannotated_scans_are_left_out_and_counted(run, refused, tmp_path):
    write_release(tmp_path, "attic", listed=0)
    np.save(tmp_path / "barn_vert.npy", XYZ)
    np.save(tmp_path / "barn_ins_label.npy", IDS * 0)
    assert "no scan has annotations" in refused("import", tmp_path, "--out", tmp_path / "a.jsonl")
    write_release(tmp_path, "den")
    assert "left out 2 with no annotations" in run("import", tmp_path, "--out", tmp_path / "a.jsonl")[1]
    assert [room["id"] for room in read_lines(tmp_path / "a.jsonl")] == ["den"]


def test_objects_listed_twice_keep_their_first_ids(run, tmp_path):
    write_release(tmp_path, "den", listed=2)
    run("import", tmp_path, "--out", tmp_path / "a.jsonl")
    objects = larc.read_scene(tmp_path / "a.jsonl").objects
    assert [(item.id, item.label) for item in objects] == list(enumerate(item.label for item in ROOM.objects))


def test_a_failed_import_does_not_block_the_next(run, refused, tmp_path):
    for name in ("attic", "den"):
        write_release(tmp_path, name)
    (tmp_path / "den/den.txt").write_text("axisAlignment = 1 2 3")
    assert "16 numbers" in refused("import", tmp_path, "--out", tmp_path / "out")
    (tmp_path / "den/den.txt").write_text("sceneType = Office")
    assert run("import", tmp_path, "--out", tmp_path / "out")[0] == 0


def test_two_scans_of_one_name_are_refused(refused, tmp_path):
    for folder in (tmp_path / "a", tmp_path / "b"):
        folder.mkdir()
        write_release(folder, "den")
    assert "two scans are named den" in refused("import", tmp_path, "--out", tmp_path / "out")


def over_scan(folder, xyz, scene=ROOM):
    (folder / "boxes.json").write_text(json.dumps(scene.to_dict()))
    return larc.read_scene(folder / "boxes.json", points=write_ply(folder / "scan.ply", xyz), up="z", units="m")


@pytest.mark.parametrize(("angle", "shift"), [(0, (1, 0.8, 0)), (0.6, 0), (np.pi / 2, 0), (-0.3, (2, 2, 0))])
def test_boxes_over_a_moved_scan_are_refused(tmp_path, angle, shift):
    with pytest.raises(larc.LarcError, match="same coordinates"):
        over_scan(tmp_path, Cloud(XYZ).turned(angle).xyz + shift)


@pytest.mark.parametrize(("share", "boxes"), [(0.1, slice(None)), (1, slice(-3, None)), (0.5, slice(None, None, 2))])
def test_the_scan_or_the_boxes_may_be_partial(tmp_path, share, boxes):
    part = XYZ[XYZ[:, 0] <= np.quantile(XYZ[:, 0], share)]
    assert over_scan(tmp_path, part, replace(ROOM, objects=ROOM.objects[boxes])).points is not None


def test_aligned_boxes_over_the_released_mesh_are_refused(data):
    mesh = data / "scannet/raw/scene0000_00/scene0000_00_vh_clean_2.ply"
    with pytest.raises(larc.LarcError, match="axisAlignment"):
        larc.read_scene(data / "scannet/layouts_train.jsonl", room="scene0000_00", points=mesh)
