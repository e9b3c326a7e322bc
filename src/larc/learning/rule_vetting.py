"""Which of an LLM's answers become rules.

Geometry, the bundled rules and the thesaurus confirm or refute many answers. The rest are taken on trust only from a
model that got those right. Nothing that it says takes a bundled rule away.
"""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

import msgspec

from larc.language import lexicon
from larc.language.rules import Rules, RulesFile, parse_rules, read_rules
from larc.language.taxonomy import Match, Taxonomy
from larc.learning.rule_checks import contradictions
from larc.learning.rule_geometry import RoomGeometry

_FEWEST_CONFIRMED = 3
_RELATIONS_RIGHT = 0.9  # the share of the checked answers that earns trust
_PAIRS_CONFIRMED = 0.5  # likewise of all the look-alikes, as the thesaurus can refute none


class Kind(StrEnum):
    SYMMETRIC = "symmetric"
    EXCLUSIVE = "exclusive"
    ANTONYMS = "antonyms"
    LOOK_ALIKES = "look-alikes"
    DEFINITION = "definition"


class Verdict(StrEnum):
    CONFIRMED = "confirmed"
    TRUSTED = "taken on trust"
    UNCHECKED = "left out as unchecked"
    REFUTED = "left out as wrong"


class Proposal(NamedTuple):
    kind: Kind
    words: tuple[str, ...]  # one relation, a pair of words, or a name and its definition


class Vetted(NamedTuple):
    rules: RulesFile
    verdicts: dict[Proposal, Verdict]

    def summary(self) -> Iterator[str]:
        verdicts = list(self.verdicts.values())
        yield f"Of {len(verdicts)} rules: {', '.join(f'{verdicts.count(its)} {its}' for its in Verdict)}."
        if Verdict.UNCHECKED in verdicts:
            yield "Too few of this model's answers were confirmed to trust all the rest. The file's head lists them."

    def details(self) -> Iterator[str]:
        """One line for each answer."""
        for verdict in Verdict:
            for kind, words in (proposal for proposal, its in self.verdicts.items() if its is verdict):
                yield f"{verdict.capitalize()}: {kind}: {', '.join(map(repr, words))}"


def vet(proposals: Iterable[Proposal]) -> Vetted:
    """The bundled rules, with those of the proposals that are confirmed or can be trusted."""
    known = read_rules()
    judge, rules = _Judge(known), parse_rules(known.text)
    verdicts = {proposal: judge.verdict(proposal) for proposal in proposals}
    trusted = _trusted_kinds(verdicts)
    for proposal, verdict in verdicts.items():
        if verdict is Verdict.UNCHECKED and proposal.kind in trusted:
            verdicts[proposal] = verdict = Verdict.TRUSTED
        if verdict in (Verdict.CONFIRMED, Verdict.TRUSTED):
            extended = _with(proposal, rules)
            if proposal.kind is not Kind.LOOK_ALIKES and contradictions(Rules.of(extended, "")):
                verdicts[proposal] = Verdict.REFUTED
            else:
                rules = extended
    return Vetted(rules, verdicts)


class _Judge:
    def __init__(self, known: Rules) -> None:
        self._known, self._geometry, self._taxonomy = known, RoomGeometry(), Taxonomy(known)

    def verdict(self, proposal: Proposal) -> Verdict:
        match proposal.kind:
            case Kind.SYMMETRIC | Kind.EXCLUSIVE:
                is_symmetric = self._is_symmetric(*proposal.words)
                is_right = None if is_symmetric is None else is_symmetric == (proposal.kind is Kind.SYMMETRIC)
                if is_right and proposal.words[0] in lexicon.DIRECTIONS:
                    is_right = None  # exclusive to one viewer, but not by each object's own front
            case Kind.ANTONYMS:
                is_right = self._are_antonyms(*proposal.words)
            case Kind.LOOK_ALIKES:
                is_right = self._look_alike(*proposal.words)
            case Kind.DEFINITION:
                is_right = None
        return {True: Verdict.CONFIRMED, False: Verdict.REFUTED, None: Verdict.UNCHECKED}[is_right]

    def _is_symmetric(self, name: str) -> bool | None:
        if found := self._geometry.reciprocity(name, {}):
            return found.is_symmetric
        return name in self._known.symmetric if name in (*self._known.symmetric, *self._known.exclusive) else None

    def _are_antonyms(self, one: str, other: str) -> bool | None:
        listed = [set(map(self._usual_name, pair)) for pair in self._known.antonyms]
        pair = {self._usual_name(one), self._usual_name(other)}
        return pair in listed if any(pair & its for its in listed) else None

    def _look_alike(self, one: str, other: str) -> bool | None:
        match = max(self._taxonomy.match(one, other), self._taxonomy.match(other, one))
        is_listed = self._taxonomy.concept(other) in self._taxonomy.look_alikes.get(self._taxonomy.concept(one), ())
        # A chair is a kind of furniture, and yet looks like little of it. An office chair does look like a chair.
        is_named_alike = match > Match.LOOK_ALIKE and (one.endswith(other) or other.endswith(one))
        return is_listed or is_named_alike or match in (Match.LOOK_ALIKE, Match.SAME) or None

    def _usual_name(self, relation: str) -> str:
        return next((group[0] for group in self._known.relation_synonyms if relation in group), relation)


def _trusted_kinds(verdicts: dict[Proposal, Verdict]) -> set[Kind]:
    # "Closest" is a distance to larc, but it is no mistake to say that it need not hold both ways.
    graded = {its: verdict for its, verdict in verdicts.items() if not lexicon.SUPERLATIVES.issuperset(its.words)}
    of_relations = [verdict for its, verdict in graded.items() if its.kind is not Kind.LOOK_ALIKES]
    of_nouns = [verdict for its, verdict in graded.items() if its.kind is Kind.LOOK_ALIKES]
    right, wrong = of_relations.count(Verdict.CONFIRMED), of_relations.count(Verdict.REFUTED)
    if right < max(_FEWEST_CONFIRMED, _RELATIONS_RIGHT * (right + wrong)):
        return set()
    knows_nouns = of_nouns.count(Verdict.CONFIRMED) >= max(_FEWEST_CONFIRMED, _PAIRS_CONFIRMED * len(of_nouns))
    return set(Kind) if knows_nouns else set(Kind) - {Kind.LOOK_ALIKES}


def _with(proposal: Proposal, rules: RulesFile) -> RulesFile:
    """A copy of the rules that holds the proposal."""
    first, last = proposal.words[0], proposal.words[-1]
    rules = msgspec.convert(msgspec.to_builtins(rules), RulesFile)
    relations = rules.relations
    match proposal.kind:
        case Kind.SYMMETRIC if first not in relations.symmetric:
            relations.symmetric.append(first)
        case Kind.EXCLUSIVE if first not in relations.exclusive:
            relations.exclusive.append(first)
        case Kind.ANTONYMS if {first, last} not in map(set, relations.antonyms):
            relations.antonyms.append((first, last))
        case Kind.LOOK_ALIKES if not any({first, last} <= set(group) for group in rules.nouns.synonyms):
            rules.nouns.synonyms.append([first, last])
        case Kind.DEFINITION:
            relations.definitions[first] = last
    return rules
