"""Ranking shortlisted objects from many rooms, by running the sentence's program in each room."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from larc.model import Model
from larc.scene.scene import Scene

SHORTLIST = 60
# Against the joint space's logit; chosen on training rooms that were held out.
_PROBABILITY_WEIGHT, _TRUTH_WEIGHT = 0.5, 1.0
_LEAST_PROBABILITY = 0.03


class Reranker:
    def __init__(self, model: Model, scale: float, rooms_kept: int) -> None:
        self.model, self.scale = Model(model.name, model.network, model.vocabulary, rooms_kept), scale

    def __call__(
        self, texts: Sequence[str], hits: list[list[dict[str, Any]]], rooms: list[list[Scene]]
    ) -> list[list[dict[str, Any]]]:
        """Each text has its hits, and each hit its room. A text that does not parse keeps its order."""
        by_room: dict[str, tuple[Scene, defaultdict[str, list[dict[str, Any]]]]] = {}
        for text, its_hits, its_rooms in zip(texts, hits, rooms, strict=True):
            for hit, room in zip(its_hits, its_rooms, strict=True):
                by_room.setdefault(room.id, (room, defaultdict(list)))[1][text].append(hit)
        for room, by_text in by_room.values():
            for text, (probabilities, truths) in self.model.evidence(room, by_text).items():
                for hit in by_text[text]:
                    position = room.position(hit["object_id"])
                    probability, truth = float(probabilities[position]), float(truths[position])
                    evidence = _PROBABILITY_WEIGHT * math.log(probability + _LEAST_PROBABILITY) + _TRUTH_WEIGHT * truth
                    hit |= {"score": hit["score"] + evidence / self.scale, "probability": probability}
        return [sorted(its_hits, key=lambda hit: -hit["score"]) for its_hits in hits]
