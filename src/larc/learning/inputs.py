"""The files that `train` and `evaluate` both take."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from larc.errors import LarcError
from larc.files import PathLike
from larc.learning.utterances import Notes, Triple, read_utterances
from larc.scene.readers import read_scenes
from larc.scene.scene import Scene

Paths = PathLike | Iterable[PathLike]


@dataclass(frozen=True)
class Inputs:
    scenes: dict[str, Scene]
    detections: dict[str, Scene] | None
    triples: list[Triple]
    notes: list[Notes]
    file_names: dict[str, list[str]]  # by option, without their folders

    @classmethod
    def read(cls, scenes: Paths, utterances: Paths, detections: PathLike | None) -> Inputs:
        files = {"scenes": _listed(scenes), "utterances": _listed(utterances), "detections": _listed(detections or ())}
        for option in ("scenes", "utterances"):
            if not files[option]:
                raise LarcError(f"{option}: no file was given")
        rooms = read_scenes(*files["scenes"])
        triples, notes = read_utterances(files["utterances"], rooms)
        detected = read_scenes(detections) if detections else None
        if detected and (missing := sorted({triple.scan_id for triple in triples} - set(detected))):
            raise LarcError(f"{detections}: room {missing[0]!r} is missing, and the utterances name it")
        return cls(rooms, detected, triples, notes, {option: [path.name for path in paths] for option, paths in files.items()})


def _listed(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
