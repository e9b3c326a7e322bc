"""Files in the shapes that common tools write, against the values that come with them."""

import json

import numpy as np
import pytest

import larc


def faults(model, path, expected):
    try:
        scene = larc.read_scene(path, **expected["options"])
    except larc.LarcError as error:
        return [] if expected.get("or_refuse") else [str(error)]
    found = {"objects": len(scene)}
    if "ground" in expected:
        found["ground"] = expected["ground"] | {"id": model.ground(scene, expected["ground"]["text"]).best}
    if "height" in expected:
        height = np.subtract(*np.percentile(scene.points.xyz[:, 2], [99, 1]))
        found["height"] = pytest.approx(height, abs=0.15)
    if "mean_color" in expected:
        rgb = scene.points.rgb
        found["mean_color"] = None if rgb is None else pytest.approx(rgb.mean(0).tolist(), abs=12)
    return [
        f"{key} is {found[key]}, not {expected[key]}" for key in found if expected.get(key, found[key]) != found[key]
    ]


def test_every_file_gives_its_values(model, data):
    folder = data / "ordinary_files"
    files = json.loads((folder / "expected.json").read_text())
    found = {name: faults(model, folder / name, expected) for name, expected in files.items()}
    assert found
    assert {name: wrong for name, wrong in found.items() if wrong} == {}
