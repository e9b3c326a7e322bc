"""Give the bundled models their namers of detected boxes. Run it after rebuilding the detector or a model."""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rebuild_models import PUBLISHED, SCANS, SCENES

import larc
from larc import storage
from larc.concepts.network import Network
from larc.concepts.room import Room
from larc.formats.datasets import Inputs
from larc.formats.scan_readers import read_cloud
from larc.learning.dataset import RoomExamples, examples_by_room, held_out, place_of
from larc.learning.detection.naming_task import NamedRoom, detected_room, true_room, with_detection_namer
from larc.learning.detection.scans import one_point_a_voxel, spoilt
from larc.learning.point_store import PointStore
from larc.networks.folders import CARD
from larc.scene.cloud import Cloud
from larc.scene.geometry import Boxes
from larc.scene.instances import instance_boxes

EPOCHS = 8
HELD_OUT = 0.06  # of the scans: those that the detector has not seen either
HEADING = "\n## Naming detected boxes\n"
CARD_TEXT = """
A copy of the object encoder names the boxes that have an `objectness`. It was trained on for {epochs} epochs, on the
bundled detector's boxes in {scans} spoilt training scans, and on the training rooms' true boxes made rough.
Each box learned whether it is an object's best box, and that object's class: {source}.

    LARC_DATA=path/to/data python scripts/rebuild_namers.py {name}
"""
SOURCES = {
    "default": "its label, softened by this model's beliefs",
    "natural": "the nouns of the sentences about it,\nand this model's own beliefs on its true box. No label was read",
}


class Detected(NamedTuple):
    scan_id: str
    scene: larc.Scene
    truth: Boxes
    positions: np.ndarray  # of those true boxes, among their room's objects


def detect(data: Path, rooms: dict[str, larc.Scene]) -> Iterator[Detected]:
    """The scans have no colour, so each object is painted in its mean one."""
    random = np.random.default_rng(0)
    for path in sorted((data / SCANS).iterdir()):
        if room := rooms.get(path.stem):
            scan = one_point_a_voxel(read_cloud(path))
            ids, owners = np.unique(np.asarray(scan.owner), return_inverse=True)
            positions = np.array([room.position(int(its)) for its in ids])
            colors = np.array([room.objects[position].color for position in positions], np.uint8)
            cloud = spoilt(Cloud(scan.xyz, None, owners), random)
            owner = np.asarray(cloud.owner)
            rgb = colors[np.where(owner < len(ids), owner, -1)]
            scene = larc.Scene.from_points(cloud.xyz, rgb, up=(0, 0, 1), units="m")
            annotated = cloud[(owner >= 0) & (owner < len(ids))]
            truth = instance_boxes(annotated.renumbered())
            yield Detected(room.id, scene, truth, positions[np.unique(np.asarray(annotated.owner))])


def named_rooms(name: str, model: larc.Model, data: Path, rooms: dict[str, larc.Scene]) -> dict[str, RoomExamples]:
    """`default` is told the labels. `natural` is told only the sentences."""
    shown = {key: room if name == "default" else room.without_labels() for key, room in rooms.items()}
    named = {key: RoomExamples(Room(room), False, lambda: None) for key, room in shown.items()}
    if name == "natural":
        inputs = Inputs.read(data / SCENES, [data / file for file in PUBLISHED], None, None)
        store, words = PointStore(model.config.shape, Path()), model.vocabulary.relation_words
        said = examples_by_room(inputs, False, store, words)
        named |= {its.room.scene.id: its for its in said if its.room.scene.id in rooms}
    return named


def examples(
    model: larc.Model, named: dict[str, RoomExamples], scans: list[Detected]
) -> tuple[list[NamedRoom], list[NamedRoom]]:
    true = {key: true_room(its, model.network, model.vocabulary) for key, its in named.items()}
    detected = [
        detected_room(scene, truth, true[key].classes[named[key].room.slots[positions]], model.network)
        for key, scene, truth, positions in scans
    ]
    return detected, list(true.values())


def save(name: str, model: larc.Model, network: Network, scans: int) -> None:
    folder = storage.BUNDLED[name]
    card = (folder / CARD).read_text(encoding="utf-8").partition(HEADING)[0] + HEADING
    card += CARD_TEXT.format(epochs=EPOCHS, scans=scans, source=SOURCES[name], name=name)
    storage.save(larc.Model(name, network, model.vocabulary), folder, card)


def training_rooms(data: Path) -> dict[str, larc.Scene]:
    rooms = larc.read_scenes(data / SCENES)
    apart = set(
        map(place_of, held_out((path.stem for path in (data / SCANS).iterdir() if path.stem in rooms), HELD_OUT))
    )
    return {key: room for key, room in rooms.items() if place_of(key) not in apart}


def rebuild(names: list[str], data: Path) -> None:
    rooms = training_rooms(data)
    scans = list(detect(data, rooms))
    for name in names:
        model = larc.load(name)
        detected, true = examples(model, named_rooms(name, model, data, rooms), scans)
        save(name, model, with_detection_namer(model.network, detected, true, EPOCHS), len(scans))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=["natural", "default"])
    rebuild(parser.parse_args().names, Path(os.environ["LARC_DATA"]))
