"""Answers and reports as plain text."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from larc.errors import LarcError

if TYPE_CHECKING:
    from larc.answers.answer import Answer, CommandStep, Destination, Phrase
    from larc.evaluation.accuracy import Report
    from larc.scene.photo import Box
    from larc.scene.scene import ObjectId, Scene

_SHOWN, _LISTED = 3, 10  # objects in a step of the trace, and in a list
_UNLIKELY = 0.005
_MEASURES = {"acc@0.25": "Acc@0.25", "acc@0.5": "Acc@0.5", "paper": "paper's measure"}


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def scene_text(scene: Scene) -> str:
    """What was decided about a scan."""
    angle = math.degrees(scene.objects[0].yaw)
    turned = f", walls turned {angle:.0f} degrees" if angle and len({item.yaw for item in scene.objects}) == 1 else ""
    axes = scene.axes
    units = axes.units if axes.scale == 1 else f"of {axes.metres:g} m"
    levelled = f", levelled by {math.degrees(axes.tilt):.0f} degrees" if axes.tilt else ""
    return f"{axes.up} up, units {units} ({axes.basis}){levelled}{turned}, {len(scene)} objects"


def answer_text(answer: Answer, with_reasoning: bool = True) -> str:
    from larc.answers.reasons import NEEDS_LABELS

    if item := answer.object:
        center = ", ".join(f"{value:.2f}" for value in item["center"])
        place = _box_text(item["box"]) if answer.scene.photo else f"({center})"
        lines = [f"{answer.status}: {_name(answer, item['id'])} at {place}, probability {answer.probability:.2f}"]
    else:
        lines = [f"not_found: {answer.reason}"]
    has_steps, boxes = len(answer.steps) > 1, {item["id"]: _box_text(item["box"]) for item in answer.boxes}
    extras = {
        "value": None if answer.value is None else value_text(answer.value),
        "doubt" if answer.reason == NEEDS_LABELS else "no value": answer.reason if answer.object else None,
        "ids": names_text(answer, answer.ids) if len(answer.ids) > 1 else None,
        "boxes": ", ".join(boxes[its] for its in answer.ids[:_LISTED]) if boxes and len(answer.ids) > 1 else None,
        "action": answer.action,
        "destination": _destination_text(answer, answer.destination),
        "steps": "; ".join(_step_text(answer, step) for step in answer.steps) if has_steps else None,
        "contenders": names_text(answer, answer.contenders),
        "question": answer.question,
        "unmet": ", ".join(answer.unmet),
        "anchors": names_text(answer, answer.anchors) if with_reasoning else None,
        "phrases": "; ".join(_phrase_text(answer, its) for its in answer.phrases) if answer.scene.photo else None,
        "frame": answer.frame,
        "ignored": ", ".join(answer.ignored),
    }
    lines += [f"{heading}: {text}" for heading, text in extras.items() if text]
    return "\n".join([*map(printable, lines), *([reasoning_text(answer)] if with_reasoning else [])])


def _box_text(box: Box) -> str:
    return "({xmin:.0f}, {ymin:.0f})-({xmax:.0f}, {ymax:.0f})".format_map(box)


def _phrase_text(answer: Answer, phrase: Phrase) -> str:
    box, object_id = phrase.get("box"), phrase["id"]
    linked = f"{_name(answer, object_id)} at {_box_text(box)}" if box and object_id is not None else "no box"
    return f"{phrase['text']} = {linked}"


def value_text(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def reasoning_text(answer: Answer) -> str:
    """The program, and the best few objects at each of its steps."""
    from larc.truth.degrees import FALSE  # here, so that `--help` does not wait for numpy

    lines = [f"program: {answer.program}"]
    titles = [
        " ".join(filter(None, (step["op"], step["concept"], *(f"#{source + 1}" for source in step["inputs"]))))
        for step in answer.trace
    ]
    for number, (title, step) in enumerate(zip(titles, answer.trace, strict=True), 1):
        likely = (entry for entry in step["scores"][:_SHOWN] if entry["score"] >= _UNLIKELY)
        named = ((_name(answer, its["id"], with_chance=False), its) for its in likely)
        best = [f"{name} ({its['score']:.2f}{', false' * (its['truth'] < FALSE)})" for name, its in named]
        if step["op"] in ("speaker", "addressee"):
            best = ["a position"]  # and no object, so its scores say nothing
        if "value" in step:
            best = ["= " + ("unknown" if step["value"] is None else value_text(step["value"]))]
        lines.append(f"  #{number} {title:<{max(map(len, titles))}}  {', '.join(best) or 'nothing'}")
    return "\n".join(map(printable, lines))


def _name(answer: Answer, object_id: ObjectId, with_chance: bool = True) -> str:
    from larc.scene.names import object_name

    try:
        return object_name(answer.scene.objects[answer.scene.position(object_id)], answer.guesses, with_chance)
    except LarcError:  # a room
        return str(object_id)


def names_text(answer: Answer, ids: list[ObjectId]) -> str:
    return ", ".join(_name(answer, its) for its in ids[:_LISTED]) + ", ..." * (len(ids) > _LISTED)


def _destination_text(answer: Answer, destination: Destination | None) -> str:
    if destination is None:
        return ""
    relation, object_id, status = destination["relation"], destination["id"], destination["status"]
    if object_id is None or status == "not_found":
        return f"{relation} (not_found)"
    return f"{relation} {names_text(answer, destination.get('ids', [object_id]))}" + f" ({status})" * (
        status != "found"
    )


def _step_text(answer: Answer, step: CommandStep) -> str:
    doubt = f"({step['status']})" * (step["status"] != "found")
    parts = (step["action"], names_text(answer, step["ids"]), doubt, _destination_text(answer, step["destination"]))
    return " ".join(filter(None, parts))


def report_text(report: Report) -> str:
    def row(title: str, figures: dict[str, Any]) -> str:
        low, high = figures["interval"]
        return f"{title:<26}{figures['rows']:>8,}{figures['accuracy']:>10.1%}   {low:.1%} to {high:.1%}"

    lines = report.protocol_lines()
    lines += ["", f"{'':<26}{'rows':>8}{'accuracy':>10}   95% interval"]
    lines += [row(_MEASURES[name], figures) for name, figures in report.measures.items()] or [
        row("overall", report.to_dict())
    ]
    lines += [
        row(f"{breakdown}: {group}", figures)
        for breakdown, groups in report.by.items()
        for group, figures in groups.items()
    ]
    lines += [
        "",
        f"refused: {report.refused:,}   unparsed: {report.unparsed:,}",
        f"calibration error: {report.calibration_error:.3f}",
    ]
    return "\n".join(map(printable, lines))


def hit_text(hit: dict[str, Any]) -> str:
    if "object_id" in hit:
        center = ", ".join(f"{value:.2f}" for value in hit["center"])
        found = f"{hit['scan_id']}: {hit['label'] or 'object'} {hit['object_id']} at ({center})"
        found += f", {hit['status']}" if "status" in hit else ""
    else:
        found = hit.get("image") or hit.get("caption") or f"{hit['source']}: row {hit['row']}"
    return printable(f"{hit['score']:6.3f}  {found}")
