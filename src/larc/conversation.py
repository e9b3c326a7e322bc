"""Several sentences about one room, each read in the light of those before it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from larc.answers.answer import Answer
from larc.language.program.nodes import Program
from larc.scene.scene import Scene


class Conversation:
    """Get one from `Model.conversation`. Assign `scene` as things move."""

    def __init__(self, scene: Scene, answer: Callable[..., Answer]) -> None:
        self.scene, self._answer = scene, answer

    def ground(self, text: str | Program, **options: Any) -> Answer:
        """As `Model.ground`, with the same options."""
        return self._answer(self.scene, text, **options)
