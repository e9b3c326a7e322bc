"""An answer as the viewer shows it."""

from collections.abc import Iterable, Mapping
from typing import Any

from larc.pages.document import document
from larc.pages.rooms import room_data
from larc.pages.steps import step_phrases
from larc.scene.names import Guesses, caption
from larc.scene.scene import ObjectId, Scene

_FAINTEST = 0.005
_PLAIN_FIELDS = ("status", "reason", "probability", "ignored", "unmet", "frame", "program", "question", "action")


def answer_page(scene: Scene, text: str, answer: Mapping[str, Any], guesses: Guesses) -> str:
    return document("viewer", {"room": room_data(scene, guesses), "answer": answer_data(scene, text, answer, guesses)})


def answer_data(scene: Scene, text: str, answer: Mapping[str, Any], guesses: Guesses) -> dict[str, Any]:
    """`answer` is from `Answer.to_dict`."""
    ranked = {entry["id"]: entry["probability"] for entry in answer["ranking"]}
    trace = answer["trace"]
    phrases = step_phrases(trace, lambda its: caption(scene.objects[scene.position(its)], guesses))
    is_near_miss = answer["status"] == "not_found" and "nearest miss" in (answer["reason"] or "")
    return {
        **{name: answer[name] for name in _PLAIN_FIELDS},
        "text": text,
        "pieces": _pieces(text, answer["phrases"]),
        "value": value_text(answer["value"]),
        "members": _texts(answer["ids"]),
        "miss": str(answer["ranking"][0]["id"]) if is_near_miss else None,
        "anchors": _texts(answer["anchors"]),
        "contenders": [[str(other), ranked.get(other)] for other in answer["contenders"]],
        "destination": _destination_data(answer["destination"]),
        "commands": [
            {**step, "ids": _texts(step["ids"]), "destination": _destination_data(step["destination"])}
            for step in answer["steps"]
        ],
        "isCorrected": any(step["op"] == "corrected" for step in trace),
        "trace": [_step_data(step, phrase) for step, phrase in zip(trace, phrases, strict=True)],
    }


def _texts(ids: Iterable[ObjectId]) -> list[str]:
    return list(map(str, ids))


def _pieces(text: str, phrases: Iterable[Mapping[str, Any]]) -> list[tuple[str, str | None]]:
    """The sentence in parts, each with the id of the object that it names, if it names one."""
    pieces: list[tuple[str, str | None]] = []
    done = 0
    for phrase in phrases:
        start, end = phrase["span"]
        if start >= done and phrase["id"] is not None:
            pieces += [(text[done:start], None), (phrase["text"], str(phrase["id"]))]
            done = end
    return [*pieces, (text[done:], None)]


def value_text(value: object) -> str | None:
    """A question's value. One that is not whole is in metres."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return None if value is None else f"{value:g} m" if isinstance(value, float) else str(value)


def _destination_data(destination: Mapping[str, Any] | None) -> dict[str, Any] | None:
    if destination is None:
        return None
    ids = [] if destination["status"] == "not_found" else destination.get("ids", [destination["id"]])
    return {"relation": destination["relation"], "status": destination["status"], "ids": _texts(ids)}


def _step_data(step: Mapping[str, Any], phrase: str) -> dict[str, Any]:
    shown = ((str(its["id"]), min(its["score"], its["truth"])) for its in step["scores"])  # what is false stays dark
    scores = sorted((entry for entry in shown if entry[1] >= _FAINTEST), key=lambda entry: -entry[1])
    value = value_text(step["value"]) or "unknown" if "value" in step else None
    return {"phrase": phrase, "scores": scores, "value": value}
