"""A run's figures, a row for each epoch."""

from pathlib import Path
from typing import Any

from larc.files import as_csv, write_whole
from larc.learning.run_state import EpochFigures

LOG = "log.csv"


def log_rows(history: list[EpochFigures]) -> list[dict[str, Any]]:
    return [
        {"epoch": epoch, "loss": its.loss}
        | {f"loss_{name}": term for name, term in its.terms.items()}
        | {"validation_accuracy": its.validation, "validation_loss": its.validation_loss}
        for epoch, its in enumerate(history, 1)
    ]


def write_log(folder: Path, history: list[EpochFigures]) -> None:
    """Whole, from the checkpoint's own history, so that no break can lose an epoch or repeat one."""
    write_whole(folder / LOG, as_csv(log_rows(history)))
