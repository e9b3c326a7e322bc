"""An answer as the viewer shows it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from larc.pages.document import document, room_data
from larc.scene.names import Guesses
from larc.scene.scene import Scene

_FAINTEST = 0.005


def answer_page(scene: Scene, text: str, answer: Mapping[str, Any], guesses: Guesses) -> str:
    return document("viewer", {"room": room_data(scene, guesses), "answer": answer_data(scene, text, answer)})


def answer_data(scene: Scene, text: str, answer: Mapping[str, Any]) -> dict[str, Any]:
    """`answer` is from `Answer.to_dict`."""
    pieces, done = [], 0
    for phrase in answer["phrases"]:
        start, end = phrase["span"]
        if start >= done and phrase["id"] is not None:
            pieces += [[text[done:start], None], [phrase["text"], scene.position(phrase["id"])]]
            done = end
    ranked = {entry["id"]: entry["probability"] for entry in answer["ranking"]}
    meant = [its for its in answer["ids"] if its in ranked]  # and not a region
    return {
        "value": answer.get("value"),
        **{name: answer[name] for name in ("status", "reason", "probability", "ignored", "unmet", "frame", "program")},
        "text": text,
        "pieces": [*pieces, [text[done:], None]],
        "target": scene.position(answer["ranking"][0]["id"]) if answer["object"] else None,
        "members": [scene.position(member) for member in meant],
        "anchors": [scene.position(anchor) for anchor in answer["anchors"]],
        "contenders": [[scene.position(other), ranked[other]] for other in answer["contenders"]],
        "trace": [_step_data(scene, step) for step in answer["trace"]],
    }


def _step_data(scene: Scene, step: Mapping[str, Any]) -> dict[str, Any]:
    shown = ((its["id"], min(its["score"], its["truth"])) for its in step["scores"])  # what is false stays dark
    scores = [[scene.position(object_id), score] for object_id, score in shown if score >= _FAINTEST]
    return {name: step[name] for name in ("op", "concept", "inputs")} | {"scores": scores}
