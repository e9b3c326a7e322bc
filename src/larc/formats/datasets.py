"""The files that `train` and `evaluate` both take."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from larc.errors import LarcError
from larc.files import PathLike, at
from larc.formats.box_files import read_scenes
from larc.formats.readers import read_points
from larc.formats.utterances import Notes, Triple, read_utterances
from larc.language.llm import LLM
from larc.scene.axes import Units, Up
from larc.scene.scene import Scene

Paths = PathLike | Iterable[PathLike]


@dataclass(frozen=True)
class Inputs:
    scenes: dict[str, Scene]
    detections: dict[str, Scene] | None
    triples: list[Triple]
    notes: list[Notes]
    points: Path | None  # a folder of scans, named after their rooms
    file_names: dict[str, list[str]]  # by option, without their folders

    @classmethod
    def read(
        cls,
        scenes: Paths,
        utterances: Paths,
        detections: PathLike | None,
        points: PathLike | None,
        up: Up | None = None,
        units: Units | None = None,
        with_targets: bool = True,
    ) -> Inputs:
        files = {"scenes": listed(scenes), "utterances": listed(utterances), "detections": listed(detections or ())}
        for option in ("scenes", "utterances"):
            if not files[option]:
                raise LarcError(f"{option}: no file was given")
        rooms = read_scenes(*files["scenes"], up=up, units=units)
        triples, notes = read_utterances(files["utterances"], rooms, with_targets)
        detected = read_scenes(detections, up=up, units=units) if detections else None
        if points:
            with at(points):
                if not {path.stem for path in Path(points).iterdir()} & {triple.scan_id for triple in triples}:
                    raise LarcError(f"no scan in the folder is named after a room, such as {triples[0].scan_id}.ply")
            files["points"] = [Path(points).resolve()]
        names = {option: [path.name for path in paths] for option, paths in files.items()}
        return cls(rooms, detected, triples, notes, Path(points) if points else None, names)

    def require_detections(self) -> None:
        if self.detections and (missing := sorted({triple.scan_id for triple in self.triples} - set(self.detections))):
            raise LarcError(f"{self.file_names['detections'][0]}: room {missing[0]!r} is missing, and a row names it")

    def true_and_detected(self) -> list[Inputs]:
        """Every row on the true boxes, and again on the detected ones where its room has them."""
        covered = [triple for triple in self.triples if triple.scan_id in (self.detections or ())]
        return [replace(self, detections=None), replace(self, triples=covered)]

    def parsed_by(self, parser: LLM) -> Inputs:
        """With programs in place of the sentences; nothing for one that gets none."""
        programs = parser.parse_each(triple.text for triple in self.triples)
        texts = ("" if isinstance(program, LarcError) else str(program) for program in programs)
        return replace(self, triples=[its._replace(text=text) for its, text in zip(self.triples, texts, strict=True)])

    def shown(self, scan_id: str, with_labels: bool) -> Scene:
        """A room as the model gets it. Its scan is read only now, so that scans need not all be in memory."""
        scene = (self.detections or self.scenes)[scan_id]
        scene = scene if with_labels else scene.without_labels()
        return read_points(self.points, scene) if self.points else scene


def listed(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
