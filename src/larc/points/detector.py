"""Detector files: safetensors weights that say which design they are for."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import safetensors.torch
import torch

from larc.devices import choose_device
from larc.errors import LarcError
from larc.files import PathLike, at, write_whole
from larc.points.merging import PatchMerger
from larc.points.votenet import VoteNet, load_published

Detector = PatchMerger | VoteNet

FORMAT_VERSION = "1"
BUNDLED_DETECTOR = Path(__file__).parents[1] / "bundled" / "detector" / "weights.safetensors"


def load_detector(path: PathLike | None = None, device: str | None = None) -> Detector:
    """The bundled detector, one from `train_detector`, or a published VoteNet, with `mean_sizes.npz` beside it."""
    return _bundled(device) if path is None else _read(Path(path)).to(choose_device(device))


def save_detector(detector: Detector, path: Path) -> None:
    write_whole(path, safetensors.torch.save(detector.state_dict(), {"larc_detector": FORMAT_VERSION}))


@cache
def _bundled(device: str | None) -> Detector:
    return load_detector(BUNDLED_DETECTOR, device)


def _read(path: Path) -> Detector:
    with torch.random.fork_rng([]):
        if path.suffix.lower() in (".pth", ".pt", ".tar"):
            return load_published(path, path.with_name("mean_sizes.npz"))
        with at(path):
            try:
                weights = safetensors.torch.load(path.read_bytes())
                with safetensors.safe_open(path, "pt") as file:
                    if (file.metadata() or {}).get("larc_detector") != FORMAT_VERSION:
                        raise LarcError("this is not a detector in a format that this larc reads")
                detector = VoteNet(weights["mean_sizes"]) if "mean_sizes" in weights else PatchMerger()
                detector.load_state_dict(weights)
            except (safetensors.SafetensorError, RuntimeError):
                raise LarcError("the detector file is damaged") from None
    return detector.eval()
