"""Varied rooms as a sensor gives them, each with sentences about the room as it really is."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from larc.scene.scene import Scene
from larc.synthetic.sentences import generate_sentences
from larc.synthetic.varied.rooms import varied_room
from larc.synthetic.varied.sensing import sensed
from larc.synthetic.varied.speaker import varied_sentences

_EXACT_EVERY = 8  # rooms; one is described by exact rules, so that a small lead still counts


def described_room(seed: int, sentences: int) -> tuple[Scene, list[dict[str, Any]]]:
    """A room, and at most that many rows of an utterance file. A seed always gives the same."""
    room, random = varied_room(seed), np.random.default_rng(seed)
    rows = varied_sentences(room, sentences, random) if seed % _EXACT_EVERY else _exact_sentences(room, sentences)
    return sensed(room, {row["target_id"] for row in rows}, random), rows


def _exact_sentences(room: Scene, count: int) -> list[dict[str, Any]]:
    """Each relation in turn, as "closest" and "farthest" would crowd the others out."""
    turns: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)
    rows = sorted(generate_sentences(room), key=lambda row: next(turns[row["reference_type"]]))
    return [{field: row[field] for field in ("scan_id", "utterance", "target_id")} for row in rows[:count]]
