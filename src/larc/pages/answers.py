"""An answer as the viewer shows it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from larc.pages.document import document, room_data
from larc.scene.scene import Scene

if TYPE_CHECKING:
    from larc.reasoning.answer import Answer

_FAINTEST = 0.005


def answer_page(scene: Scene, answer: Answer) -> str:
    return document("viewer", {"room": room_data(scene), "answer": answer_data(scene, answer)})


def answer_data(scene: Scene, answer: Answer) -> dict[str, Any]:
    pieces, done = [], 0
    for phrase in answer.phrases:
        start, end = phrase["span"]
        if start >= done and phrase["id"] is not None:
            pieces += [[answer.text[done:start], None], [phrase["text"], scene.position(phrase["id"])]]
            done = end
    ranked = {entry["id"]: entry["probability"] for entry in answer.ranking}
    return {
        **{
            name: getattr(answer, name)
            for name in ("text", "status", "reason", "probability", "ignored", "frame", "program")
        },
        "pieces": [*pieces, [answer.text[done:], None]],
        "target": scene.position(answer.best) if answer.object else None,
        "anchors": [scene.position(anchor) for anchor in answer.anchors],
        "contenders": [[scene.position(other), ranked[other]] for other in answer.contenders],
        "trace": [
            {name: step[name] for name in ("op", "concept", "inputs")}
            | {
                "scores": [
                    [scene.position(its["id"]), its["score"]] for its in step["scores"] if its["score"] >= _FAINTEST
                ]
            }
            for step in answer.trace
        ],
    }
