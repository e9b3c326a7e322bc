"""Answering every row of a benchmark, a room at a time."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

from larc.answers.answer import Answer
from larc.errors import LarcError
from larc.execution.frames import Viewpoint
from larc.files import at
from larc.formats.datasets import Inputs
from larc.formats.utterances import Notes
from larc.language.llm import LLM
from larc.model import Model
from larc.scene.scene import Scene

LabelUse = Literal["hidden", "given"]

_ANYWHERE = Viewpoint()


class AnsweredRoom(NamedTuple):
    scan_id: str
    shown: Scene  # as the model got it
    rows: list[int]
    answers: list[Answer | LarcError]  # for each of those rows


def check_label_use(labels: LabelUse) -> None:
    if labels not in get_args(LabelUse):
        raise LarcError(f"labels must be hidden or given, not {labels!r}")


def answered_rooms(
    model: Model, inputs: Inputs, labels: LabelUse, parser: LLM | None, look: bool
) -> Iterator[AnsweredRoom]:
    """Each row is seen from its own `viewer` and `heading`, if it has them."""
    rows_by_room: defaultdict[str, defaultdict[Viewpoint, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, (triple, notes) in enumerate(zip(inputs.triples, inputs.notes, strict=True)):
        rows_by_room[triple.scan_id][_viewpoint(row, notes)].append(row)
    for scan_id, rows_by_viewpoint in rows_by_room.items():
        shown = inputs.shown(scan_id, labels == "given")
        room = AnsweredRoom(scan_id, _looking(shown) if look else shown, [], [])
        for viewpoint, rows in rows_by_viewpoint.items():
            room.rows.extend(rows)
            with at(f"room {scan_id!r}"):
                texts = [inputs.triples[row].text for row in rows]
                room.answers.extend(_answers(model, room.shown, texts, viewpoint, parser))
        yield room


def _viewpoint(row: int, notes: Notes) -> Viewpoint:
    if not (notes.viewer or notes.heading):
        return _ANYWHERE
    with at(f"row {row + 1:,} of the utterances"):
        return Viewpoint.checked(viewer=notes.viewer, heading=notes.heading)


def _looking(scene: Scene) -> Scene:
    if not scene.embeddings:
        raise LarcError(f"room {scene.id!r} has no embeddings; larc detect --look saves them with the boxes")
    return replace(scene, embeddings=replace(scene.embeddings, is_used=True))


def _answers(
    model: Model, scene: Scene, texts: list[str], viewpoint: Viewpoint, parser: LLM | None
) -> list[Answer | LarcError]:
    if parser is None:
        return model.attempt(scene, texts, viewpoint)
    programs = parser.parse_each(texts)
    return [its if isinstance(its, LarcError) else model.attempt(scene, [its], viewpoint)[0] for its in programs]
