"""`larc rules check`: rules that contradict each other, the geometry of rooms, or the training data."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from larc.errors import LarcError
from larc.files import PathLike, at, read_text
from larc.formats.box_files import read_scenes
from larc.formats.datasets import Inputs, Paths, listed
from larc.language import lexicon
from larc.language.english.parser import parse
from larc.language.names import relation_name
from larc.language.program.nodes import Relate
from larc.language.rules import DEFAULT_RULES, MAX_RULES_LENGTH, Rules, parse_rules
from larc.language.taxonomy import Match, Taxonomy
from larc.language.words import plain_name
from larc.learning.rule_geometry import RoomGeometry
from larc.scene.geometry import Pairs
from larc.scene.scene import Scene

_FEWEST = 5  # rows, below which the data is not held against a rule
_ONE_WAY = 0.95
_BOTH_WAYS = 0.25


class _Fact(NamedTuple):
    room: str
    target: int
    anchor: int


def check_rules(
    rules: PathLike | None = None, *, scenes: Paths | None = None, utterances: Paths | None = None
) -> list[str]:
    """One line for each contradiction.

    Args:
        rules: a rules file; the bundled one if None.
        scenes: rooms whose geometry judges the symmetric and exclusive relations; generated ones if None.
        utterances: rows about those rooms. A row counts if its anchor is one labelled object.
    """
    if utterances and not scenes:
        raise LarcError("to check the rules against --utterances, give their rooms with --scenes")
    with at(file := Path(rules or DEFAULT_RULES)):
        text = read_text(file, MAX_RULES_LENGTH)
        known = Rules.of(parse_rules(text), text)
    found = contradictions(known)
    if scenes and utterances:
        inputs = Inputs.read(scenes, utterances, None, None)
        rooms = inputs.scenes
        found += _against_data(known, _facts(inputs, Taxonomy(known)), rooms)
    else:
        rooms = read_scenes(*listed(scenes)) if scenes else {}
    faulted = {_rule_in(line) for line in found}
    found += (line for line in RoomGeometry(rooms.values()).contradictions(known) if _rule_in(line) not in faulted)
    return list(dict.fromkeys(found))


def contradictions(rules: Rules) -> list[str]:
    """Where the rules contradict each other."""
    return [*rules.faults(), *_among_relations(rules), *_among_nouns(rules)]


def _rule_in(contradiction: str) -> str:
    return contradiction.partition(", but ")[0]


def _among_relations(rules: Rules) -> Iterator[str]:
    alike = {frozenset(pair) for group in rules.relation_synonyms for pair in combinations(group, 2)}
    for one, other in rules.antonyms:
        if one == other:
            yield f"{one!r} is listed as its own antonym"
        elif {one, other} in alike:
            yield f"{one!r} and {other!r} are listed as both synonyms and antonyms"
    for kind, pairs in (("synonyms", sorted(map(sorted, alike))), ("antonyms", rules.antonyms)):
        for pair in pairs:
            if len(set(pair)) == 2 and set(pair) & set(rules.symmetric) and set(pair) & set(rules.exclusive):
                yield f"{pair[0]!r} and {pair[1]!r} are {kind}, but one is symmetric and the other exclusive"
    for name in sorted(set(rules.distances) & set(rules.exclusive)):
        yield f"{name!r} is listed as exclusive, but a distance is the same both ways"
    known = {*lexicon.RELATIONS, *lexicon.PLACES, *lexicon.PREPOSITIONS.values(), *rules.definitions}
    known |= {*rules.symmetric, *rules.exclusive}
    for name, formula in rules.definitions.items():
        for term in formula.terms():
            if known.isdisjoint([term.name, relation_name(term.name)]):
                yield f"the definition of {name!r} uses {term.name!r}, which is no known relation"


def _among_nouns(rules: Rules) -> Iterator[str]:
    taxonomy = Taxonomy(rules)
    for alias, count in Counter(alias for names in rules.aliases.values() for alias in set(names)).items():
        if count > 1:
            yield f"{alias!r} is listed as an alias of {count} nouns"
    for noun, kinds in rules.kinds.items():
        for kind in kinds:
            if taxonomy.concept(kind) in taxonomy.lineage(noun):
                yield f"{kind!r} is listed as a kind of {noun!r}, but is the same or broader"


def _facts(inputs: Inputs, taxonomy: Taxonomy) -> dict[str, set[_Fact]]:
    facts = defaultdict(set)
    for scan_id, text, target in inputs.triples:
        with suppress(LarcError):
            program = parse(text)
            if isinstance(program, Relate) and not (program.second_anchor or program.predicate.negated):
                noun, objects = program.anchor.head.concept, inputs.scenes[scan_id].objects
                anchors = [
                    position
                    for position, item in enumerate(objects)
                    if item.label and position != target and taxonomy.match(noun, plain_name(item.label)) >= Match.SAME
                ]
                if len(anchors) == 1:
                    facts[relation_name(program.predicate.phrase)].add(_Fact(scan_id, target, anchors[0]))
    return facts


def _against_data(rules: Rules, facts: dict[str, set[_Fact]], scenes: dict[str, Scene]) -> Iterator[str]:
    def turned(name: str) -> set[_Fact]:
        return {_Fact(room, anchor, target) for room, target, anchor in facts[name]}

    def share(text: str, count: int, total: int) -> str:
        return f"{text} in {count:,} of {total:,} cases"

    for name in rules.exclusive:
        if both := len(facts[name] & turned(name)):
            # Only a pair that is described from both of its ends can show it.
            described = len(facts[name] & set().union(*map(turned, list(facts))))
            if both >= _BOTH_WAYS * described and both >= min(_FEWEST, len(facts[name])):
                yield share(f"{name!r} is listed as exclusive, but the data says it both ways", both, described)
    for name in (name for name in rules.symmetric if len(facts[name]) >= _FEWEST):
        rise, gap = np.array([_lie(scenes[room], target, anchor) for room, target, anchor in facts[name]]).T
        one_way = max(int((rise > 0).sum()), int((rise < 0).sum()))
        is_stacked = np.median(gap) == 0 and np.median(np.abs(rise)) > 0.2
        if one_way >= _ONE_WAY * len(rise) and is_stacked:
            side = "higher" if np.median(rise) > 0 else "lower"
            yield share(f"{name!r} is listed as symmetric, but the target is the {side} object", one_way, len(rise))
    for one, other in rules.antonyms:
        both, fewer = len(facts[one] & facts[other]), min(len(facts[one]), len(facts[other]))
        if one != other and both and both >= _BOTH_WAYS * fewer:
            yield share(f"{one!r} and {other!r} are listed as antonyms, but are said of the same pair", both, fewer)


def _lie(scene: Scene, target: int, anchor: int) -> tuple[float, float]:
    """How much higher the target is, and the gap between the two footprints."""
    pairs = Pairs.of(scene.boxes[anchor], scene.boxes[target])
    return float(pairs.offset[2]), float(pairs.floor_gap())
