"""`larc.train_detector`: from scans with instance ids to a detector file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch

from larc.errors import LarcError
from larc.files import PathLike, at
from larc.formats.box_files import read_scenes
from larc.formats.scan_readers import read_cloud
from larc.learning.dataset import held_out, place_of
from larc.learning.detection.merger_task import MergerTask
from larc.learning.detection.scans import ScanSource, one_point_a_voxel
from larc.learning.detection.votenet_task import VoteNetTask
from larc.learning.loop import Schedule, Trainer
from larc.learning.muon import Muon
from larc.networks.devices import choose_device
from larc.points.detector import Detector, load_detector, save_detector
from larc.scene.cloud import Cloud
from larc.scene.geometry import Pairs
from larc.scene.instances import instance_boxes

_TASKS: dict[str, Any] = {"patches": MergerTask, "votenet": VoteNetTask}
_OPTIMIZERS = {"patches": Muon, "votenet": torch.optim.AdamW}
_LEARNING_RATE, _LATER_LEARNING_RATE = 2e-3, 1e-3
_VALIDATION_SHARE = 0.06


def read_source(scans: Iterable[PathLike], layouts: PathLike | None) -> tuple[ScanSource, list[Cloud]]:
    """The scans to train on, and those held out."""
    clouds = {}
    for path in map(Path, scans):
        with at(path):
            clouds[path.stem] = cloud = one_point_a_voxel(read_cloud(path))
            if cloud.owner is None or cloud.owner.max() < 0:
                raise LarcError("a scan to train on needs an object_id for its points")
    if not clouds:
        raise LarcError("no scan was given")
    apart = held_out(clouds, _VALIDATION_SHARE)
    rooms = read_scenes(layouts).values() if layouts else []
    boxes = [room.boxes for room in rooms if place_of(room.id) not in map(place_of, apart)]
    return ScanSource([cloud for name, cloud in clouds.items() if name not in apart], boxes), [
        clouds[name] for name in sorted(apart)
    ]


def train_detector(
    scans: Iterable[PathLike],
    out: PathLike,
    *,
    layouts: PathLike | None = None,
    design: Literal["patches", "votenet"] = "patches",
    init: Detector | PathLike | None = None,
    epochs: int = 20,
    steps_per_epoch: int = 500,
    seed: int = 0,
    device: str | None = None,
    quiet: bool = False,
) -> Detector:
    """Train a detector with no class labels, and write it to the file `out`.

    The scans need instance ids, and must be in metres with z up and their walls along the axes. The rooms in `layouts`
    are filled with the scans' objects to make more. `init` is a detector of the same design to go on from.
    """
    if design not in _TASKS:
        raise LarcError(f"design must be one of {', '.join(_TASKS)}, not {design!r}")
    if Path(out).exists() or not Path(out).parent.is_dir():
        raise LarcError(f"{out}: give a new file's name, in a folder that exists")
    place = choose_device(device)
    source, validation = read_source(scans, layouts)
    rate = _LEARNING_RATE if init is None else _LATER_LEARNING_RATE
    schedule = Schedule(epochs, seed, rate, weight_decay=0.05, optimizer=_OPTIMIZERS[design])
    trainer = Trainer(_TASKS[design](source, steps_per_epoch, place), schedule)
    if init is not None:
        _start_from(init if isinstance(init, Detector) else load_detector(init), trainer, design)
    trainer.run(lambda _: _recalls(Detector(trainer.average.arrays()), validation), quiet=quiet)
    detector = Detector(trainer.average.arrays(), device)
    save_detector(detector, Path(out))
    return detector


def _start_from(detector: Detector, trainer: Trainer[Any], design: str) -> None:
    """A part that `detector` lacks, such as a selector, starts afresh."""
    shapes = {name: tuple(weight.shape) for name, weight in trainer.network.state_dict().items()}
    if any(shapes.get(name) != array.shape for name, array in detector.arrays.items()):
        raise LarcError(f"init is not a detector of the design {design!r}")
    trainer.network.load_state_dict({name: torch.tensor(array) for name, array in detector.arrays.items()}, False)


def _recalls(detector: Detector, scans: list[Cloud]) -> str:
    if not scans:
        return "no scan held out"
    pairs = (
        Pairs.of(
            instance_boxes(scan.renumbered())[:, None], detector.detect(scan.thinned(detector.network.voxel), 64).boxes
        )
        for scan in scans
    )
    best = np.concatenate([pair.iou().max(1, initial=0) for pair in pairs])
    return f"validation recall {(best >= 0.25).mean():.1%} at IoU 0.25, {(best >= 0.5).mean():.1%} at 0.5"
