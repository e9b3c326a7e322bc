"""The steps of a trace, in English."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from larc.language.program.predicate import read_predicate
from larc.scene.objects import ObjectId

_RELATIONS = {
    "left": "to the left of",
    "right": "to the right of",
    "front": "in front of",
    "back": "at the back of",
    "ahead": "ahead of",
    "closest": "closest to",
    "farthest": "farthest from",
    "far": "far from",
    "middle": "in the middle of",
    "end": "at the end of",
    "foot": "at the foot of",
    "head": "at the head of",
    "bottom": "at the bottom of",
}
# The qualities that follow their noun
_PLACES = {
    "left": "on the left",
    "right": "on the right",
    "front": "at the front",
    "back": "at the back",
    "corner": "in the corner",
    "edge": "at the edge",
    "side": "at the side",
    "room middle": "in the middle of the room",
    "alone": "by itself",
}
# {0}, {1} and so on are the step's inputs.
_WORDINGS = {
    "scene": "everything",
    "speaker": "the speaker",
    "addressee": "the listener",
    "objects": "{concept}",
    "corrected": "{concept} (as corrected)",
    "region": "the {concept}",
    "either": "{0} or {1}",
    "both": "{0} and {1}",
    "exclude": "{0}, other than {1}",
    "seen_from": "from {0}",
    "distance": "{0} {concept} m from {1}",
    "in_region": "{0} {no}in the {name}",
    "named": "{0} {no}called {name}",
    "owned_by": "{0} {no}owned by {name}",
    "used_to": "{0} {no}used to {name}",
    "count": "the number of {0}",
    "exists": "whether the room has any {0}",
    "query": "the {concept} of {0}",
    "uniform": "whether {0} have one {concept}",
    "gap": "the distance from {0} to {1}",
    "verify": "whether {0} is {1}",
    "number": "{concept}",
    "compare": "whether {0} is {comparison} {1}",
    "not": "the opposite of {0}",
    "option": "“{concept}”, depending on {0}",
    "choose": "{0}; or {1}",
}
_COMPARISONS = {"more": "more than", "less": "less than", "same": "the same as", "multiple": "a multiple of"}
_LEVELS = {"-1": "the top level", "0": "the middle level", "1": "the lowest level"}
_MOST_NAMED = 2
_UNITS = {"area": "m²", "volume": "m³"}


def step_phrases(trace: Sequence[Mapping[str, Any]], name_of: Callable[[ObjectId], str]) -> list[str]:
    """For each step, all that has been said up to it: "the chair", "the door", "the chair near the door"."""
    phrases: list[str] = []
    for step in trace:
        concept = step["concept"] or ""
        if step["op"] in ("objects", "corrected"):
            concept = _listing([name_of(its["id"]) for its in step["scores"] if its["truth"]])
        phrases.append(_phrase(step["op"], concept, [phrases[source] for source in step["inputs"]]))
    return phrases


def _listing(names: list[str]) -> str:
    if len(names) > _MOST_NAMED:
        return f"the {len(names)} that were spoken of"
    return " or ".join(names) or "what was spoken of"


def _phrase(op: str, concept: str, inputs: list[str]) -> str:
    match op, inputs:
        case "filter", []:
            return f"the {concept}"
        case "filter" | "filter_anchor", [source, *view]:
            return _with_quality(source, concept) + _seen(view)
        case "relate" | "relate_anchor", [source, anchor, *view]:
            return f"{source} {_relation(concept)} {anchor}{_seen(view)}"
        case "second_opinion", [source]:
            return f"{source}, on a second opinion"
        case "relate_multi", [source, first, second]:
            return f"{source} {concept} {first} and {second}"
        case "quantify", [source]:
            quantifier, _, count = concept.partition(" ")
            if concept == "all" and source.split()[:2] == ["the", "object"]:
                return source.replace("the object", "everything", 1)
            opening = " ".join(filter(None, ("the" if count and quantifier == "all" else quantifier, count)))
            return f"{opening} {source.removeprefix('the ')}"
        case "measure", [source]:
            dimension, _, amount = concept.partition(" ")
            return f"{source} whose {dimension} is {amount} {_UNITS.get(dimension, 'm')}"
        case "level", [source, anchor]:
            counted = f"level {concept.removeprefix('-')}{' from the top' * concept.startswith('-')}"
            return f"{source} on {_LEVELS.get(concept, counted)} of {anchor}"
        case "count" | "exists", [source]:
            inputs = [source.removeprefix("all ").removeprefix("any ").removeprefix("the ")]
    if op not in _WORDINGS:
        return " ".join([op.replace("_", " "), concept, " and ".join(inputs)])
    name = concept.removeprefix("not ")
    no = "not " * (name != concept)
    return _WORDINGS[op].format(*inputs, concept=concept, name=name, no=no, comparison=_COMPARISONS.get(concept))


def _with_quality(source: str, concept: str) -> str:
    said = read_predicate(concept)
    if said.word in _PLACES:
        place = _PLACES[said.word].replace("on the", "from the") if said.rank > 1 else _PLACES[said.word]
        place = place.replace("the", said.owner) if said.owner in ("my", "your") else place
        return f"{source} {said._replace(word=place, owner='')}"
    if said.negated or not source.startswith("the "):
        return f"{source} that is {concept}"
    return f"the {concept} {source.removeprefix('the ')}"


def _relation(concept: str) -> str:
    said = read_predicate(concept)
    words = _RELATIONS.get(said.word, said.word)
    if said.owner in ("my", "your"):
        words = words.replace("the", said.owner)
    return f"{said._replace(word=words, owner='', count=0)}" + f" {said.count} of" * bool(said.count)


def _seen(view: list[str]) -> str:
    return "".join(f", seen {its}" if its.startswith("from ") else f", facing {its}" for its in view)
