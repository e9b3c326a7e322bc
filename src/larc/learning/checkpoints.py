"""A run's folder, and its state after each epoch, for `--resume`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import safetensors.torch
from torch import Tensor

from larc.errors import LarcError
from larc.files import at, write_whole
from larc.networks.folders import CARD, CONFIG, WEIGHTS

CHECKPOINT = "checkpoint.safetensors"
_OVERWRITING = ".overwriting"  # while it is there, the rules and the card are those of a model that was given up


def check_folder(folder: Path, resume: bool, overwrite: bool, extras: Mapping[str, bytes | None]) -> None:
    """Refuse to replace anything unasked. `extras` are the run's further files, with their content if it is known."""
    if resume and overwrite:
        raise LarcError("--resume goes on with a run and --overwrite starts again; pass only one")
    if folder.exists() and not folder.is_dir():
        raise LarcError("this is a file, not a folder")
    if overwrite or (resume and (folder / CHECKPOINT).exists()):
        return
    if (folder / CONFIG).exists():
        raise LarcError("the folder holds a finished run; choose another --out, or pass --overwrite")
    if (folder / CHECKPOINT).exists():
        raise LarcError("the folder holds an unfinished run; pass --resume to go on, or --overwrite to start again")
    for name, harmless in {WEIGHTS: None, CARD: None, **extras}.items():
        if (folder / name).exists() and (folder / name).read_bytes() != harmless:
            raise LarcError(f"training would replace {name}; choose another --out, or pass --overwrite")


def begin_run(folder: Path, overwrite: bool) -> None:
    with at(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if overwrite:
            (folder / _OVERWRITING).touch()


def kept_file(folder: Path, name: str) -> Path | None:
    """The run's own file of that name, which the user may have edited since it was written."""
    return folder / name if (folder / name).is_file() and not (folder / _OVERWRITING).exists() else None


def end_run(folder: Path) -> None:
    """Call this once the model is saved."""
    with at(folder):
        (folder / _OVERWRITING).unlink(missing_ok=True)


def check_resumable(earlier: Any, settings: Any, finished_epochs: int) -> None:
    for name, was in msgspec.structs.asdict(earlier).items():
        if name != "epochs" and getattr(settings, name) != was:
            raise LarcError(f"--resume: the run began with {name} {was}, not {getattr(settings, name)}")
    if settings.epochs < finished_epochs:
        raise LarcError(f"--resume: the run is already past epoch {settings.epochs}")


def write_checkpoint(folder: Path, progress: msgspec.Struct, tensors: dict[str, Tensor]) -> None:
    write_whole(
        folder / CHECKPOINT, safetensors.torch.save(tensors, {"progress": msgspec.json.encode(progress).decode()})
    )


def read_checkpoint[Record](folder: Path, kind: type[Record]) -> tuple[Record | None, dict[str, Tensor]]:
    with at(folder / CHECKPOINT):
        if not (folder / CHECKPOINT).exists():
            return None, {}
        try:
            with safetensors.safe_open(folder / CHECKPOINT, "pt") as file:
                progress = msgspec.json.decode((file.metadata() or {}).get("progress", ""), type=kind)
            return progress, safetensors.torch.load((folder / CHECKPOINT).read_bytes())
        except (safetensors.SafetensorError, msgspec.DecodeError) as error:
            raise LarcError(f"the checkpoint is damaged ({error}); pass --overwrite to start again") from None
