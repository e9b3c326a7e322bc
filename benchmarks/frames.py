"""Sweep a target round an anchor in 10 degree steps, in each frame of reference and convention.

At each step the room holds the target and three like it, a quarter turn apart. The model is asked for the one to the
left, to the right, in front and behind. The right answers come from the definitions here, not from larc.
"""

import argparse
import math
from collections.abc import Iterator
from typing import Any

import larc

PHRASES = {"front": "in front of", "right": "to the right of", "behind": "behind", "left": "to the left of"}
OPPOSITES = {"front": "behind", "behind": "front", "left": "right", "right": "left"}
# The relation at 0, 90, 180 and 270 degrees anticlockwise from the person, or from the anchor's own front.
SIDES = {
    "reflected": ("front", "right", "behind", "left"),
    "translated": ("behind", "right", "front", "left"),
    "rotated": ("front", "left", "behind", "right"),
    "own": ("front", "left", "behind", "right"),
}
CASES = [
    (frame, convention) for frame in ("viewer", "addressee") for convention in ("reflected", "translated", "rotated")
]
CASES.append(("intrinsic", "own"))
# Anchor, its size, target, its size, and the distance between them.
SETTINGS = (
    ("armchair", (0.8, 0.8, 0.9), "box", (0.3, 0.3, 0.3), 1.2),
    ("couch", (0.9, 2.0, 0.8), "lamp", (0.3, 0.3, 1.5), 2.0),
    ("cart", (0.4, 0.4, 1.0), "ball", (0.2, 0.2, 0.2), 3.0),
)
HEADINGS = {"intrinsic": 20, "viewer": 143, "addressee": 260}  # degrees from the anchor; all differ


def _at(degrees: float, radius: float) -> list[float]:
    return [radius * math.cos(math.radians(degrees)), radius * math.sin(math.radians(degrees))]


def _answers(model: larc.Model, frame: str, convention: str, setting: Any, angle: int) -> dict[str, int]:
    """For each relation, the angle of the object that the model picks."""
    anchor, anchor_size, target, size, radius = setting
    heading = HEADINGS["intrinsic"]
    objects = [
        {"id": "anchor", "label": anchor, "center": [0, 0, anchor_size[2] / 2], "size": anchor_size}
        | {"yaw": math.radians(heading), "front": _at(heading, 1)}
    ]
    for place in range(angle, angle + 360, 90):
        center = [*_at(HEADINGS[frame] + place, radius), size[2] / 2]
        objects.append({"id": place % 360, "label": target, "center": center, "size": size})
    options: dict[str, Any] = {person: _at(HEADINGS[person], 5) for person in ("viewer", "addressee")}
    options |= {"frame": frame} | ({"convention": convention} if frame != "intrinsic" else {})
    texts = [f"the {target} {phrase} the {anchor}" for phrase in PHRASES.values()]
    answers = model.ground_many(larc.Scene.from_dict({"objects": objects}), texts, **options)
    return {relation: answer.best for relation, answer in zip(PHRASES, answers, strict=True)}  # type: ignore[misc]


def _checks(model: larc.Model, frame: str, convention: str) -> Iterator[tuple[bool, bool, bool]]:
    angles = [angle for angle in range(0, 360, 10) if abs(angle % 90 - 45) > 10]
    for setting in SETTINGS:
        picks = {angle: _answers(model, frame, convention, setting, angle) for angle in angles}
        for angle in angles:
            relation = SIDES[convention][round(angle / 90) % 4]
            mirrored = OPPOSITES[relation] if relation in ("left", "right") else relation
            picked = picks[angle][relation]
            yield (
                picked == angle,
                picks[-angle % 360][mirrored] == -picked % 360,
                picks[angle][OPPOSITES[relation]] == (picked + 180) % 360,
            )


def sweep(model: larc.Model) -> dict[str, dict[str, float]]:
    """Accuracy, and consistency between mirrored positions and between opposite relations."""
    results = {}
    for frame, convention in CASES:
        columns = zip(*_checks(model, frame, convention), strict=True)
        shares = [sum(column) / len(column) for column in columns]
        results[f"{frame}, {convention}"] = dict(zip(("accuracy", "mirrored", "opposite"), shares, strict=True))
    return results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    for case, figures in sweep(larc.load(parser.parse_args().model)).items():
        print(f"{case:<24}", "  ".join(f"{name} {share:.1%}" for name, share in figures.items()))
