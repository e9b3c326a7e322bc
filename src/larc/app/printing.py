"""Answers and reports as plain text."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from larc.answers.answer import Answer
    from larc.evaluation.accuracy import Report
    from larc.scene.scene import ObjectId, Scene

_SHOWN = 3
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


def answer_text(scene: Scene, answer: Answer) -> str:
    def name(object_id: ObjectId) -> str:
        return f"{scene.objects[scene.position(object_id)].label or 'object'} {object_id}"

    if answer.object:
        center = ", ".join(f"{value:.2f}" for value in answer.object["center"])
        lines = [f"{answer.status}: {name(answer.best)} at ({center}), probability {answer.probability:.2f}"]
    else:
        lines = [f"not_found: {answer.reason}"]
    extras = {
        "contenders": ", ".join(map(name, answer.contenders[:10])) + ", ..." * (len(answer.contenders) > 10),
        "anchors": ", ".join(map(name, answer.anchors)),
        "frame": answer.frame,
        "ignored": ", ".join(answer.ignored),
        "program": answer.program,
    }
    lines += [f"{heading}: {text}" for heading, text in extras.items() if text]
    titles = [
        " ".join(filter(None, (step["op"], step["concept"], *(f"#{source + 1}" for source in step["inputs"]))))
        for step in answer.trace
    ]
    for number, (title, step) in enumerate(zip(titles, answer.trace, strict=True), 1):
        best = [
            f"{name(entry['id'])} ({entry['score']:.2f})"
            for entry in step["scores"][:_SHOWN]
            if entry["score"] >= 0.005
        ]
        lines.append(f"  #{number} {title:<{max(map(len, titles))}}  {', '.join(best) or 'nothing'}")
    return "\n".join(map(printable, lines))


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
    else:
        found = hit.get("image") or hit.get("caption") or f"{hit['source']}: row {hit['row']}"
    return printable(f"{hit['score']:6.3f}  {found}")
