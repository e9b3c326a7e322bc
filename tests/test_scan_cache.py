"""A second question about a scan."""

import os
import stat

import numpy as np
import pytest
import trimesh
from scanning import IDS, RGB, XYZ, mesh, write_ply

import larc
from larc.formats import scan_scenes
from larc.formats.writers import write_scenes
from larc.points import cache
from larc.points.detector import Detector, save_detector


@pytest.fixture
def reads(monkeypatch):
    paths, read = [], scan_scenes.read_cloud
    monkeypatch.setattr(scan_scenes, "read_cloud", lambda path: paths.append(path) or read(path))
    return paths


@pytest.fixture
def scan(tmp_path):
    return write_ply(tmp_path / "a.ply", object_id=IDS, **dict(zip(("red", "green", "blue"), RGB.T, strict=True)))


def test_the_file_is_not_read_again(scan, reads, tmp_path):
    first, second = larc.read_scene(scan), larc.read_scene(scan)
    assert (first.objects, first.axes.basis, len(reads)) == (second.objects, second.axes.basis, 1)
    assert all(np.array_equal(array, vars(second.points)[name]) for name, array in vars(first.points).items())
    write_scenes(tmp_path / "a.json", [first])
    for _ in range(2):
        assert np.array_equal(larc.read_scene(tmp_path / "a.json", points=scan).points.xyz, first.points.xyz)
    assert len(reads) == 2


def test_a_change_that_keeps_the_size_and_the_time_is_seen(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_BLOCKS", 1)
    monkeypatch.setattr(cache, "_BLOCK_BYTES", 1)
    scan = write_ply(tmp_path / "a.ply", object_id=IDS)
    status, before = scan.stat(), larc.read_scene(scan)
    write_ply(scan, XYZ + 1, object_id=IDS)
    os.utime(scan, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert larc.read_scene(scan).boxes.center == pytest.approx(before.boxes.center + 1, abs=1e-3)


def test_other_flags_are_another_question(scan):
    plain, doubled = larc.read_scene(scan), larc.read_scene(scan, scale=2)
    assert doubled.boxes.size == pytest.approx(2 * plain.boxes.size, abs=1e-3)


def test_a_changed_detector_is_seen(scan, tmp_path):
    path, arrays = tmp_path / "mine.safetensors", larc.load_detector().arrays
    save_detector(Detector(arrays), path)
    before = larc.read_scene(scan, detector=path)
    save_detector(Detector(arrays | {"late.judge.1.2.bias": arrays["late.judge.1.2.bias"] + 0.5}), path)
    assert larc.read_scene(scan, detector=path).objects != before.objects


def test_a_changed_buffer_beside_the_file_is_seen(tmp_path, reads):
    for name, content in trimesh.exchange.gltf.export_gltf(trimesh.Scene(mesh())).items():
        (tmp_path / name).write_bytes(content)
    larc.read_scene(tmp_path / "model.gltf")
    for buffer in tmp_path.glob("*.bin"):
        buffer.unlink()
    with pytest.raises(larc.LarcError):
        larc.read_scene(tmp_path / "model.gltf")


def test_the_cache_is_private_and_bounded(scan, cache_folder, monkeypatch, reads):
    larc.read_scene(scan)
    [entry] = cache_folder.glob("*.detected")
    assert stat.S_IMODE(entry.stat().st_mode) == 0o600
    monkeypatch.setattr(cache, "MOST_BYTES", 2.5 * entry.stat().st_size)
    for scale in (1.001, 1.002, 1.003, 1.003):
        larc.read_scene(scan, scale=scale)
    assert (len(list(cache_folder.glob("*.detected"))), len(reads), entry.exists()) == (2, 4, False)
