"""Why each wrong answer was wrong, as in the paper's Figure 6, and the page that lists them."""

from dataclasses import replace
from typing import Any

import msgspec

from larc.answers.answer import Answer
from larc.errors import LarcError
from larc.language.taxonomy import ANY_OBJECT, Match, Taxonomy
from larc.language.words import plain_name
from larc.pages.document import document
from larc.pages.rooms import room_data, room_middle
from larc.scene.geometry import Pairs
from larc.scene.scene import Scene

_CAUSES = ("wrong parse", "wrong noun", "wrong anchor", "wrong relation", "not detected", "no labels")
_SAME_OBJECT = 0.25  # IoU


class Failures:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy, self.rooms, self.found = taxonomy, list[dict[str, Any]](), list[dict[str, Any]]()

    def add(self, true: Scene, detected: Scene | None, rows: list[tuple[str, str, int, Answer | LarcError]]) -> None:
        """One room's wrong rows: the sentence, its relation's type, the target's position, and the answer."""
        if not rows:
            return
        shown, labels, found = true, [item.label for item in true.objects], [True] * len(true)
        if detected:  # each box takes the label of the true one that it overlaps; the targets are drawn after them
            overlaps = Pairs.of(detected.boxes[:, None], true.boxes).iou()
            labels = [labels[its.argmax()] if its.max() >= _SAME_OBJECT else None for its in overlaps]
            found = (overlaps.max(0) >= _SAME_OBJECT).tolist()
            named = (
                msgspec.structs.replace(item, label=label) for item, label in zip(detected.objects, labels, strict=True)
            )
            shown = replace(detected, objects=tuple(named))
        room, meant = room_data(shown, with_points=False), {target: target for _, _, target, _ in rows}
        if detected:
            beside = room_data(true, with_points=False, middle=room_middle(shown))["objects"]
            for target in meant:
                meant[target] = len(room["objects"])
                room["objects"].append(beside[target] | {"name": f"{beside[target]['name']} (true box)"})
        for position, item in enumerate(room["objects"]):  # a true box may have a detected one's id
            item["id"] = position
        for text, relation, target, answer in rows:
            nouns = [] if isinstance(answer, LarcError) else [(noun, shown.position(its)) for noun, its in answer.nouns]
            failure = {"room": len(self.rooms), "text": text, "relation": relation, "meant": meant[target]}
            cause = self._cause(true, target, nouns, labels) if found[target] else "not detected"
            self.found.append(failure | _outcome(answer, [position for _, position in nouns]) | {"cause": cause})
        self.rooms.append(room)

    def page(self, title: str, protocol: str) -> str:
        causes = [
            cause for cause in _CAUSES if cause in _CAUSES[:4] or any(its["cause"] == cause for its in self.found)
        ]
        data = {"title": title, "protocol": protocol, "causes": causes, "rooms": self.rooms, "failures": self.found}
        return document("report", data)

    def _cause(self, true: Scene, target: int, nouns: list[tuple[str, int]], labels: list[str | None]) -> str:
        """The first thing that went wrong."""
        meant = true.objects[target].label

        def names(noun: str, label: str | None, least: Match) -> bool:
            return noun in ("", ANY_OBJECT) or self.taxonomy.match(noun, plain_name(label or "")) >= least

        if not nouns or (meant and not names(nouns[0][0], meant, Match.SHARED_WORD)):
            return "wrong parse"
        if not meant:
            return "no labels"
        (noun, chosen), *anchors = nouns
        if labels[chosen] != meant and not names(noun, labels[chosen], Match.NARROWER):
            return "wrong noun"
        for noun, anchor in anchors:
            if not names(noun, labels[anchor], Match.BROADER) and any(
                names(noun, item.label, Match.BROADER) for item in true.objects
            ):
                return "wrong anchor"
        return "wrong relation"


def _outcome(answer: Answer | LarcError, named: list[int]) -> dict[str, Any]:
    """`named` are the positions of the best object and of its anchors. A refusal chose none of them."""
    if isinstance(answer, LarcError):
        return {"status": "unread", "reason": str(answer), "program": "", "chosen": None, "anchors": []}
    chosen, *anchors = named if named and answer.status != "not_found" else [None]
    said = {"status": answer.status, "reason": answer.reason, "program": answer.program}
    return said | {"chosen": chosen, "anchors": anchors}
