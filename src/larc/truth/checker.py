"""Each step's truth, worked out beside the speaker's choice as the executor runs, and fed back into it."""

import numpy as np

from larc.execution.batch import Batch, Outcome, Step
from larc.execution.plan import Plan
from larc.language import lexicon
from larc.language.names import quality_name, relation_name
from larc.language.program import conditions, nodes
from larc.language.taxonomy import ANY_OBJECT
from larc.language.words import singular
from larc.scene.geometry import Array, ramp
from larc.truth.degrees import ACCEPTED, CLEAR, DOUBTFUL, FALSE, LESSER_KIND, UNCHECKED, Check, peers_of
from larc.truth.facts import Facts
from larc.truth.likeness import likeness_truth
from larc.truth.measures import distance_truth, level_truth, measure_truth
from larc.truth.naming import OUTNAMED
from larc.truth.people import between_truth, distances_from, in_room_of, lateral_rank, person_truth
from larc.truth.qualities import quality_check
from larc.truth.relations import Scope, region_truth, relation_truth

_FIRM_POWER, _FIRM_FLOOR = 3, 1e-4
_SHARP_POWER = 8  # for "about 2 m", where the closest fit is the one meant
_PARTS_OF_THINGS = frozenset(
    {"door", "drawer", "shelf", "frame", "screen", "panel", "pillow", "seat", "shade", "paper"}
)
_HOLDING = ("with", "at", "supporting")
_OPENINGS = ("door", "doorway", "window")
_PLAINLY_LESS = 0.9  # of the truest object's truth
_LEAST_DOUBT = 0.01
_UNSURE_ANCHOR = 0.15  # the least truth of a relation to something that has no label


class Checker:
    """For one plan on one room. `own` is the truth of each step's own words, and `whole` of its whole description."""

    def __init__(self, plan: Plan, facts: Facts) -> None:
        self.plan, self.facts = plan, facts
        self.own: dict[int, Check] = {}
        self.whole: dict[int, Array] = {}
        self._everything = np.ones(facts.count, np.float32)

    def __call__(self, numbers: list[int], batch: Batch, outcome: Outcome) -> Array:
        """Check a batch that has just run, and give its values in the light of that."""
        values: Array = outcome.values
        if batch.steps[0].kind == "noun":
            return self._nouns(numbers, batch, values)
        before: Array = batch.input(0) if batch.steps[0].inputs else values
        weights = np.ones(values.shape, np.float32)
        is_firm = np.zeros((len(numbers), 1), bool)
        for row, (number, step) in enumerate(zip(numbers, batch.steps, strict=True)):
            inputs = [self.whole[source] for source in step.inputs]
            if is_clause := isinstance(step.program, nodes.Clause):
                inputs[0] = self._candidates(step.inputs[0])
            learned = None if outcome.truths is None else outcome.truths[row]
            truth, force = self.own[number] = self._check(step, inputs, values[row] - before[row], learned)
            if not is_clause:
                self.whole[number] = self._everything if truth is None else truth
            else:
                so_far = self.whole[step.inputs[0]]
                self.whole[number] = so_far if truth is None else np.minimum(so_far, truth)
            if truth is not None and force != "none":
                weights[row], is_firm[row] = self._weights(step, truth, force == "firm"), force == "firm"
        return self.plan.operators.restrict(np.where(is_firm, before, values), np.log(weights))

    def _candidates(self, number: int) -> Array:
        """A description's truth, without any last clauses that leave nothing. What follows them is still checked."""
        while isinstance(self.plan.steps[number].program, nodes.Clause) and self.whole[number].max() < FALSE:
            number = self.plan.steps[number].inputs[0]
        return self.whole[number]

    def _nouns(self, numbers: list[int], batch: Batch, values: Array) -> Array:
        beliefs = np.exp(self.plan.operators.as_log_probabilities(values))
        for row, (number, step) in enumerate(zip(numbers, batch.steps, strict=True)):
            truth, is_told = self.facts.noun(step.program.concept, beliefs[row])
            self.whole[number], self.own[number] = truth, Check(truth)
            if is_told:  # the model knows only labels and shapes
                values[row] = np.log(np.minimum(truth**_FIRM_POWER + _FIRM_FLOOR * (beliefs[row] + _FIRM_FLOOR), 1))
            elif self.facts.labels.are_scored and truth.max() >= CLEAR:
                is_other = self.facts.naming.is_labelled & (truth < FALSE)
                values[row] += is_other * np.float32(np.log(max(self.facts.label_doubt, _LEAST_DOUBT)))
            if not (is_told or self.facts.naming.all_labelled):
                values[row] += self.facts.naming.outnamed(step.program.concept, beliefs[row]) * np.log(OUTNAMED)
        return values

    def _weights(self, step: Step, truth: Array, is_firm: bool) -> Array:
        """What a step's truth does to each slot's chance of being meant."""
        if not is_firm:
            return self._soft_weights(step, truth)
        candidates, power = self._candidates(step.inputs[0]) if step.inputs else self._everything, _FIRM_POWER
        if (
            isinstance(step.program, conditions.Measure | conditions.Distance)
            and step.program.amount.comparison == "about"
        ):
            truth, power = np.minimum(truth / max(truth[peers_of(candidates)].max(), _FIRM_FLOOR), 1), _SHARP_POWER
        # If it is false of every candidate, the nearest miss is still one of them.
        return (truth**power + _FIRM_FLOOR * (truth + 1)) * np.where(
            candidates < min(FALSE, candidates.max()), _FIRM_FLOOR, 1
        )

    def _soft_weights(self, step: Step, truth: Array) -> Array:
        facts = self.facts
        least = max(facts.label_doubt, self.plan.scores.constants.false_clause)
        candidates = self._candidates(step.inputs[0])
        if not isinstance(step.program, nodes.Clause) or not (best := np.minimum(candidates, truth).max()) < FALSE:
            power = 2 if step.predicate.count else 1  # boxes count far better than the model does
            return least + (1 - least) * np.minimum(truth / CLEAR, 1) ** power
        # It is false of every candidate. The nearest miss comes first, and that is no reason to doubt good labels.
        weights = least + (1 - least) * np.minimum(truth / max(best, _FIRM_FLOOR), 1) ** 2
        is_other = facts.naming.is_labelled & (candidates < min(FALSE, candidates.max())) & facts.labels.are_scored
        return np.where(is_other, weights * (facts.label_doubt**4 + _FIRM_FLOOR**2), weights)

    def _check(self, step: Step, inputs: list[Array], preference: Array, learned: Array | None) -> Check:
        facts, program = self.facts, step.program
        match program:
            case nodes.Relate() if step.kind in ("place", "skip") and len(inputs) == 1:  # "on my left", of no heading
                return quality_check(facts, step, inputs[0], preference if step.concepts else None)
            case nodes.Relate():
                return self._relation(step, program, inputs, learned)
            case nodes.Filter() if step.kind == "given":
                return Check(self._from_a_person(step, inputs[0]), "firm")
            case nodes.Filter():
                return quality_check(facts, step, inputs[0], preference if step.concepts else None)
            case nodes.Either() | conditions.Both():
                return Check(np.maximum(*inputs), "soft" if isinstance(program, nodes.Either) else "none")
            case nodes.Exclude():
                is_read = all(self.own[its].truth is not None for its in self.plan.spine(step.inputs[1]))
                return self._excluding(inputs[0], inputs[1], is_read)
            case conditions.Objects():
                return Check(facts.identified(program.ids), "firm")
            case conditions.Region():
                return Check(facts.region(program.name), "firm")
            case conditions.Measure():
                return Check(measure_truth(facts, program.dimension, program.amount), "firm")
            case conditions.Distance():
                return Check(self._distance(program, inputs), "firm")
            case conditions.Compared():
                return self._compared(program, inputs)
            case conditions.ByRegion():
                truth = region_truth(facts, program.name, program.predicate, inputs[0])
                return Check(truth, "firm" if facts.regions.listed else "soft")
            case conditions.Level():
                anchor = inputs[1] / max(inputs[1].max(), FALSE)  # any furniture with shelves will do for "shelf"
                return Check(
                    level_truth(facts, Scope.of(facts, inputs[0], anchor * (anchor > CLEAR)), program.level), "firm"
                )
            case conditions.Tagged():
                truth = self._tagged(program, inputs[0])
                return Check(1 - truth if truth is not None and program.negated else truth, "firm")
        return UNCHECKED

    def _relation(self, step: Step, program: nodes.Relate, inputs: list[Array], learned: Array | None) -> Check:
        facts, said = self.facts, step.predicate
        if program.second_anchor and said.word == "between" and step.kind == "given":
            return Check(self._between_a_person(program, inputs), "firm")
        if isinstance(program.anchor, conditions.Speaker | conditions.Addressee):
            return Check(self._from_a_person(step, inputs[0]), "firm")
        if isinstance(program.second_anchor, conditions.Speaker | conditions.Addressee):
            return UNCHECKED
        anchor = singular(program.anchor.head.concept)
        if (
            anchor in ("floor", "ground")
            and step.perspective.concept == "on"
            and isinstance(program.anchor, nodes.Noun)
        ):
            is_low = ramp(facts.boxes.bottom - facts.floor_level, 0.45, 0.15)  # which needs no box for the floor
            return Check(1 - is_low if said.negated else is_low)
        if said.negated and anchor == ANY_OBJECT and step.perspective.concept == "with":  # "with nothing in it"
            told, seen = facts.quality("empty"), relation_truth(facts, step, inputs, learned)
            if told is not None and seen is not None and isinstance(program.anchor, nodes.Noun):
                return Check(np.where(told == DOUBTFUL, seen, told), "firm")
        if step.perspective.concept in _HOLDING and isinstance(program.anchor, nodes.Noun):
            contains = facts.attributes.kind(program.anchor.name)  # "the box of fuses", by its `contents`
            if np.minimum(contains, inputs[0]).max() >= ACCEPTED:
                return Check(1 - contains if said.negated else contains, "firm")
        if inputs[1].max() < FALSE and self._may_be_unboxed(step, anchor):
            return UNCHECKED
        if not (step.concepts or self.plan.operators.can_count):
            return UNCHECKED
        truth, force = relation_truth(facts, step, inputs, learned), "soft" if step.concepts else "firm"
        is_part = step.perspective.concept == "with" and anchor in _PARTS_OF_THINGS and not said.negated
        if is_part and truth is not None and np.minimum(truth, inputs[0]).max() < FALSE:
            return Check(np.maximum(truth, DOUBTFUL))  # the boxes of that name may be other things' parts
        if truth is None or facts.naming.all_labelled:
            return Check(truth, force)  # type: ignore[arg-type]
        is_unsure = any(not facts.naming.is_labelled[its.argmax()] and its.max() >= FALSE for its in inputs[1:])
        return Check(np.maximum(truth, _UNSURE_ANCHOR), "none") if is_unsure else Check(truth)

    def _between_a_person(self, program: nodes.Relate, inputs: list[Array]) -> Array | None:
        people = [isinstance(its, conditions.Speaker | conditions.Addressee) for its in program.inputs[1:]]
        if people.count(True) != 1 or not (person := self.plan.viewpoint.person(program.inputs[1 + people[1]])):
            return None
        scope = Scope.of(self.facts, inputs[0], inputs[1 + people[0]])
        truth = between_truth(self.facts, person, scope) if scope.anchors.size else inputs[0] * 0
        return 1 - truth if program.predicate.negated else truth

    def _compared(self, program: conditions.Compared, inputs: list[Array]) -> Check:
        scope, noun = Scope.of(self.facts, inputs[0], inputs[1] * peers_of(inputs[1])), program.anchor.head.concept
        if isinstance(program.anchor, conditions.Speaker | conditions.Addressee):
            return UNCHECKED
        if not scope.anchors.size:
            return UNCHECKED if singular(noun) in lexicon.BACKDROPS else Check(inputs[1] * 0)
        truth = likeness_truth(self.facts, program.predicate, scope, of_all=singular(noun) != noun)
        return Check(truth, "firm" if self.facts.naming.all_labelled else "soft")

    def _may_be_unboxed(self, step: Step, anchor: str) -> bool:
        """Every room has walls, and few scenes box them. Nor do they box the doors of "the cabinet with two doors"."""
        if (
            self.plan.steps[step.inputs[1]].kind != "noun"
            and self.whole[self.plan.spine(step.inputs[1])[-1]].max() >= FALSE
        ):
            return False
        is_part = anchor in _PARTS_OF_THINGS or not self.plan.vocabulary.knows(anchor)
        is_in_a_wall = anchor in _OPENINGS and self.facts.is_scanned  # and so may have been taken for part of it
        return anchor in lexicon.BACKDROPS or is_in_a_wall or (step.perspective.concept == "with" and is_part)

    def _from_a_person(self, step: Step, candidates: Array) -> Array | None:
        said, program = step.predicate, step.program
        if isinstance(program, nodes.Relate):
            person, name = self.plan.viewpoint.person(program.anchor), relation_name(said.phrase)
        else:
            person, name = self.plan.viewpoint.beholder(said.owner), quality_name(said.phrase)
            if person and name in ("left", "right") and not (said.owner and person.heading):
                return lateral_rank(self.facts, name, said, person, candidates)
            name = {"near": "closest", "far": "farthest"}.get(name, name)
        return person and person_truth(self.facts, name, said, person, candidates)

    def _distance(self, program: conditions.Distance, inputs: list[Array]) -> Array | None:
        facts, amount = self.facts, program.amount
        if isinstance(program.anchor, conditions.Speaker | conditions.Addressee):
            person = self.plan.viewpoint.person(program.anchor)
            return person and distance_truth(*distances_from(facts, person), amount=amount)
        scope = Scope.of(facts, inputs[0], inputs[1] * peers_of(inputs[1]))
        if not scope.anchors.size:
            return None if singular(program.anchor.head.concept) in lexicon.BACKDROPS else inputs[1] * 0
        holds = distance_truth(
            facts.gaps(scope.anchors, scope.objects), facts.spans(scope.anchors, scope.objects), amount
        )
        # What is more than a metre from "a door" or "the doors" is so from all of them.
        if amount.comparison == "over":
            holds = np.where(scope.is_other, holds, 1).min(0, keepdims=True)
        return (
            scope.for_some_anchor(holds)
            if scope.weights.max() < ACCEPTED
            else scope.by_slot((holds * scope.is_other).max(0))
        )

    def _tagged(self, program: conditions.Tagged, candidates: Array) -> Array | None:
        facts = self.facts
        match program:
            case conditions.InRegion(name=conditions.HERE):
                return in_room_of(facts, self.plan.viewpoint.person(conditions.Speaker()))
            case conditions.InRegion():
                return facts.regions.truth(program.name)
            case conditions.Owned():
                return self._owned(program.name, candidates)
            case conditions.Named():
                return facts.attributes.named(program.name, candidates >= FALSE)
        return facts.serving(program.name)

    def _owned(self, name: str, candidates: Array) -> Array | None:
        """Where no candidate has an owner, "Sofia's monitor" is the one on her desk."""
        facts = self.facts
        truth = facts.attributes.owned_by(name)
        if (
            truth is None
            or not truth.any()
            or not np.isnan(facts.attributes.numbered("owner")[candidates >= FALSE]).all()
        ):
            return truth
        scope = Scope.of(facts, candidates, truth)
        return np.maximum(truth, scope.for_some_anchor(facts.degree("on", scope.anchors, scope.objects) >= CLEAR))

    def _excluding(self, candidates: Array, other: Array, is_read: bool) -> Check:
        """Where it is unsure what is ruled out, only the speaker's choice can tell."""
        kept = np.where(other >= min(LESSER_KIND, other.max()), 0, np.where(other > ACCEPTED, DOUBTFUL, 1))
        # "Not the light one" leaves those that are less plainly light, and "not the chipped one" may leave any.
        if not kept[candidates >= ACCEPTED].any():
            may_stay = (other < _PLAINLY_LESS * other.max()) | (not is_read)
            kept = np.where(may_stay, np.maximum(kept, DOUBTFUL), kept)
        is_decisive = other.max() >= ACCEPTED and (self.facts.naming.all_labelled or other.max() == 1)
        return Check(kept.astype(np.float32)) if is_decisive else UNCHECKED
