"""A researcher's own code in a model. A folder holds only its names, so whoever loads the model passes it again."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from msgspec import UNSET
from msgspec.structs import replace

from larc.concepts.config import Extensions, ModelConfig
from larc.errors import LarcError

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True)
class Parts:
    encoder: nn.Module | None = None
    operators: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # by kind of step

    def named_in(self, config: ModelConfig, features: int) -> ModelConfig:
        """The config of a model with these parts, whose objects have so many `features`."""
        encoder = "" if self.encoder is None else name_of(self.encoder)
        added = Extensions(features, encoder, {kind: name_of(its) for kind, its in self.operators.items()})
        return replace(config, extensions=UNSET if added == Extensions() else added)

    def require(self, config: ModelConfig) -> None:
        """Every part that a model was trained with must be here. Further operators may take the place of larc's."""
        named, wanted = config.added, []
        if named.encoder and self.encoder is None:
            wanted.append(f"encoder={named.encoder}(...)")
        if missing := [f'"{kind}": {name}' for kind, name in named.operators.items() if kind not in self.operators]:
            wanted.append(f"operators={{{', '.join(missing)}}}")
        if wanted:
            raise LarcError(
                f"the model needs its trainer's own code, which is never stored; pass {', '.join(wanted):.400} "
                "to larc.load, in Python"
            )
        if self.encoder is not None and not named.encoder:
            raise LarcError("the model was trained with larc's encoder, so it cannot take another")


NO_PARTS = Parts()


def name_of(part: object) -> str:
    return getattr(part, "__name__", type(part).__name__)
