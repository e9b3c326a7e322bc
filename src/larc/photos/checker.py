"""Each step's truth in a photo. What would need depth is left unchecked, and so goes to an answer's `ignored`."""

import numpy as np

from larc.execution.batch import Batch, Step
from larc.language import lexicon
from larc.language.names import quality_name
from larc.language.program import conditions, nodes
from larc.language.taxonomy import ANY_OBJECT
from larc.language.words import singular
from larc.photos import places, plane, words
from larc.photos.facts import PhotoFacts
from larc.photos.qualities import shown_clothing, shown_quality
from larc.scene.geometry import Array
from larc.truth import colors
from larc.truth.checker import Checker
from larc.truth.degrees import ACCEPTED, DOUBTFUL, FALSE, UNCHECKED, Check, peers_of
from larc.truth.relations import Scope, relation_truth

_IN_METRES = (conditions.Measure, conditions.Distance, conditions.Level, conditions.ByRegion)
_BY_DISTANCE = ("closest", "farthest", "far")
_WEARING = ("in", "with")
_MOST_ANCHORS_OF_A_PAIR = 40
# A step's weight on a box's chance: the least, and the share that is left to order the boxes that it is false of
_LEAST_WEIGHT, _NEAR_MISS = 0.02, 0.2
_POWER = 3
_PROMINENCE = 0.01  # the power of its area that a box's chance goes with


class PhotoChecker(Checker):
    facts: PhotoFacts

    def _check(self, step: Step, inputs: list[Array], preference: Array, learned: Array | None) -> Check:
        program = step.program
        is_in_no_room = isinstance(program, conditions.InRegion) and not self.facts.regions.listed
        if step.kind == "skip" or isinstance(program, _IN_METRES) or is_in_no_room:
            return UNCHECKED
        if isinstance(program, nodes.Filter) or (
            isinstance(program, nodes.Relate) and isinstance(program.anchor, conditions.Speaker)
        ):
            return self._quality(step, inputs[0])
        if isinstance(program, nodes.Relate):
            return Check(self._in_the_plane(step, program, inputs))
        return super()._check(step, inputs, preference, learned)

    def _nouns(self, numbers: list[int], batch: Batch, values: Array) -> Array:
        """Of boxes that the words fit equally well, people speak of the one that is plainest to see."""
        areas = np.log(self.facts.boxes.size[:, [plane.ACROSS, plane.UP]]).sum(1)
        return super()._nouns(numbers, batch, values) + _PROMINENCE * (areas - areas.max())

    def _soft_weights(self, step: Step, truth: Array) -> Array:
        return _LEAST_WEIGHT + _NEAR_MISS * truth + truth**_POWER

    def _quality(self, step: Step, candidates: Array) -> Check:
        if candidates.max() < FALSE:  # of a thing that is not there, or has no box
            return Check(np.ones_like(candidates), "none")
        checks = [self._word(step, word, candidates) for word in step.predicate.words]
        truths = [truth for truth, _ in checks if truth is not None]
        if len(truths) < len(checks):
            return UNCHECKED
        truth = np.max(truths, 0).astype(np.float32)
        return Check(1 - truth if step.predicate.negated else truth, checks[0].force)

    def _word(self, step: Step, word: str, candidates: Array) -> Check:
        """An attribute has the last word on the boxes that have one."""
        told, peers = self.facts.quality(word), peers_of(candidates)
        if (
            told is None and quality_name(word) in words.COLORS
        ):  # whatever the file calls another colour is not this one
            has_another = ~np.isnan(self.facts.attributes.numbered("color"))
            told = np.where(has_another, 0, DOUBTFUL) if has_another.any() else None
        if told is None or step.predicate.compares or quality_name(word) in places.EDGES:
            return Check(self._seen(step, word, peers))
        if (told[peers] == DOUBTFUL).any() and (seen := self._seen(step, word, peers)) is not None:
            return Check(np.where(told == DOUBTFUL, seen, told))
        return Check(told, "firm")

    def _seen(self, step: Step, word: str, peers: Array) -> Array | None:
        facts, name, said = self.facts, quality_name(word), step.predicate._replace(word=word)
        if name in places.SIZES:
            return places.size_truth(name, said, facts.boxes, peers)
        if name in places.EDGES:
            return places.edge_truth(name, said, facts.places, peers)
        if name == "middle":
            return places.middle_truth(facts.places, peers)
        if name == "corner" and self.plan.steps[step.inputs[0]].perspective.concept in places.EDGES:
            return np.ones(facts.count, np.float32)  # "the top left" has said it all
        if name in colors.NAMED and word not in colors.METALS:
            is_compared = said.compares and name in ("dark", "light")
            merits = facts.colors.lightness * (1 if name == "light" else -1)
            return places.ranked(merits, said, peers, places.SHADE_MARGIN) if is_compared else facts.color(name)
        if name in lexicon.AMONG_PEERS or name in lexicon.PLACES or name == "room middle":
            return None
        return shown_quality(facts.crops, word, _noun(step.program), peers)

    def _in_the_plane(self, step: Step, program: nodes.Relate, inputs: list[Array]) -> Array | None:
        facts, said, name = self.facts, step.predicate, step.perspective.concept
        anchors = program.inputs[1 : 2 + step.has_two_anchors]
        if any(isinstance(its, conditions.Speaker | conditions.Addressee) for its in anchors):
            return None
        if self.whole[self.plan.spine(step.inputs[0])[-1]].max() < FALSE and facts.nouns.may_be_missed(_noun(program)):
            return None  # it is said of something that has no box
        if (worn := self._worn(step, program, inputs)) is not None:
            return 1 - worn if said.negated else worn
        for anchor, number in zip(anchors, step.inputs[1:], strict=False):
            if self.whole[self.plan.spine(number)[-1]].max() < ACCEPTED and facts.nouns.may_be_missed(_noun(anchor)):
                return None
        is_sided = name in ("left", "right") and not step.has_two_anchors
        if is_sided or (name == "between" and step.has_two_anchors):
            if said.rank > 1 or said.count or said.bound:
                return None
            truth = self._on_side(name, inputs) if is_sided else self._between(inputs)
            return 1 - truth if said.negated else truth
        if step.has_two_anchors or not (name in plane.RELATIONS or name in _BY_DISTANCE):
            return None
        return relation_truth(facts, step, inputs, None)

    def _on_side(self, name: str, inputs: list[Array]) -> Array:
        scope = Scope.of(self.facts, inputs[0], inputs[1])
        if not scope.anchors.size:
            return np.zeros(self.facts.count, np.float32)
        return scope.for_some_anchor(self.facts.degree(name, scope.anchors, scope.objects))

    def _between(self, inputs: list[Array]) -> Array:
        return between_each_pair(self.facts, inputs[1], inputs[2], self.facts.slots)[-1].max((0, 1), initial=0)

    def _worn(self, step: Step, program: nodes.Relate, inputs: list[Array]) -> Array | None:
        """For "the man in a blue shirt", where shirts have no boxes."""
        *clauses, noun = (self.plan.steps[number].program for number in self.plan.spine(step.inputs[1]))
        is_worn = step.perspective.concept in _WEARING and words.is_worn(noun.concept)
        said = [its.predicate for its in clauses if isinstance(its, nodes.Filter)]
        has_boxes = self.whole[self.plan.spine(step.inputs[1])[-1]].max() >= ACCEPTED
        if not is_worn or has_boxes or any(its.negated for its in said) or inputs[0].max() < FALSE:
            return None
        qualities = [its.phrase for its in reversed(said)]
        return shown_clothing(self.facts.crops, _noun(program), qualities, noun.concept, peers_of(inputs[0]))


def between_each_pair(facts: PhotoFacts, first: Array, second: Array, things: Array) -> tuple[Array, Array, Array]:
    """The slots that each anchor may be, [A] and [B]; and how far each of the things [K] is between them [A, B, K]."""
    ones, others = (np.flatnonzero(truth >= FALSE)[-_MOST_ANCHORS_OF_A_PAIR:] for truth in (first, second))
    boxes, one, other = facts.boxes, ones[:, None, None], others[:, None]
    holds = plane.between_degree(boxes[one], boxes[other], boxes[things]) * np.minimum(first[one], second[other])
    return ones, others, (holds * ((one != other) & (one != things) & (other != things))).astype(np.float32)


def _noun(program: nodes.Program) -> str:
    return singular(program.head.concept) or ANY_OBJECT
