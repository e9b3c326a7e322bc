"""A trained detector of any design, and its file: safetensors weights whose names say which design it is."""

from functools import cache, partial
from pathlib import Path

import numpy as np
import safetensors.numpy

from larc.errors import LarcError
from larc.files import PathLike, at, write_whole
from larc.networks.placement import accelerator, on_device
from larc.networks.weights import WeightsMismatchError, build_from
from larc.points.proposals import Proposals
from larc.points.published_votenet import NOT_VOTENET, read_published
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array

FORMAT_VERSION = "2"
_READABLE_VERSIONS = "1", FORMAT_VERSION  # a patch merger of format 1 has no selector
BUNDLED_DETECTOR = Path(__file__).parents[1] / "bundled" / "detector" / "weights.safetensors"
_DAMAGED = "the detector file is damaged"


class Detector:
    def __init__(self, arrays: dict[str, Array], device: str | None = None) -> None:
        """`arrays` are a patch merger's or a VoteNet's weights. They run on numpy, unless `device` names a GPU."""
        # They import scipy, which a remembered scan does not wait for.
        from larc.points.merging import PatchMerger
        from larc.points.selection import SelectingMerger
        from larc.points.votenet import VoteNet

        self.arrays, gpu = arrays, accelerator(device)
        placed = {name: on_device(array, gpu) for name, array in arrays.items()} if gpu else arrays
        self.is_bundled = False
        self.network: PatchMerger | VoteNet
        if "mean_sizes" in arrays:
            self.network = build_from(partial(VoteNet, mean_sizes=arrays["mean_sizes"]), placed)
        else:
            selects = any(name.startswith("selector.") for name in arrays)
            self.network = build_from(SelectingMerger if selects else PatchMerger, placed)

    def detect(self, cloud: Cloud, most: int) -> Proposals:
        """At most `most` boxes, in a cloud that is upright, in metres, lined up, and thinned to the network's voxel."""
        return self.network.detect(cloud, most)


def load_detector(path: PathLike | None = None, device: str | None = None) -> Detector:
    """Read a detector.

    Args:
        path: A file from `train_detector`, or a published VoteNet with `mean_sizes.npz` beside it. None is the
            bundled detector.
        device: "cuda" or "mps" runs it there, through torch. Otherwise it runs on the CPU, with no torch.
    """
    if path is None:
        return _bundled(device)
    path, *sizes = detector_files(path)
    arrays = read_published(path, *sizes) if sizes else _read(path)
    try:
        detector = Detector(arrays, device)
    except WeightsMismatchError:
        raise LarcError(f"{path}: {NOT_VOTENET if sizes else _DAMAGED}") from None
    detector.is_bundled = is_bundled(path)
    return detector


def is_bundled(detector: Detector | PathLike | None) -> bool:
    if isinstance(detector, Detector):
        return detector.is_bundled
    return detector is None or Path(detector).resolve() == BUNDLED_DETECTOR.resolve()


def detector_files(path: PathLike | None) -> list[Path]:
    """All that `load_detector` reads."""
    path = Path(path or BUNDLED_DETECTOR)
    is_published = path.suffix.lower() in (".pth", ".pt", ".tar")
    return [path, path.with_name("mean_sizes.npz")] if is_published else [path]


def save_detector(detector: Detector, path: Path) -> None:
    arrays = {name: np.ascontiguousarray(array) for name, array in detector.arrays.items()}
    write_whole(path, safetensors.numpy.save(arrays, {"larc_detector": FORMAT_VERSION}))


@cache
def _bundled(device: str | None) -> Detector:
    return load_detector(BUNDLED_DETECTOR, device)


def _read(path: Path) -> dict[str, Array]:
    with at(path):
        try:
            arrays = safetensors.numpy.load(path.read_bytes())
            with safetensors.safe_open(path, "np") as file:
                if (file.metadata() or {}).get("larc_detector") not in _READABLE_VERSIONS:
                    raise LarcError("this is not a detector in a format that this larc reads")
        except safetensors.SafetensorError, KeyError:
            raise LarcError(_DAMAGED) from None
    # A stored VoteNet may count its training steps, which nothing reads.
    return {name: array.astype(np.float32) for name, array in arrays.items() if "num_batches_tracked" not in name}
