"""The shortest sentence that singles an object out. Geometry proposes it, and grounding it again confirms it."""

from collections.abc import Callable, Iterator
from itertools import chain, islice

import numpy as np

from larc.answers.answer import Answer
from larc.answers.distinctions import Distinction, relations, superlatives
from larc.concepts.labels import Labels
from larc.errors import LarcError
from larc.language.english.wording import word_briefly
from larc.language.lexicon import BACKDROPS
from larc.language.taxonomy import ANY_OBJECT, Match
from larc.language.words import plain_name
from larc.scene.geometry import Array
from larc.scene.objects import ObjectId, SceneObject

_NEAREST = 48  # objects, which may serve as anchors
_DESCRIBED_ANCHORS = 10
_TRIED_AT_ONCE, _MOST_TRIED = 6, 120
_LIKELY = 0.5
# A sentence opens by the least sure name in it. The parser reads both hedges, and neither changes the answer.
_HEDGES = {1.0: "", _LIKELY: "what looks like ", 0.0: "what may be "}
_MOST_SURE_GUESS = 0.99
_ANCHORS_OF_THE_UNNAMED = 3


def describe(
    object_id: ObjectId, labels: Labels, beliefs: Array, ground: Callable[[list[str]], list[Answer | LarcError]]
) -> str:
    """`beliefs` [slots, classes] name the objects that have no label, and `ground` answers sentences in the room."""
    scene = labels.room.scene
    describer, target = _Describer(labels, beliefs), scene.position(object_id)
    slots = describer.room.slots
    sentences = describer.hedged_sentences(describer.room.members[slots[target]][0])
    while texts := list(islice(sentences, _TRIED_AT_ONCE)):
        for text, answer in zip(texts, ground(texts), strict=True):
            if isinstance(answer, LarcError) or answer.status != "found" or answer.ignores_words:
                continue
            if slots[scene.position(answer.best)] == slots[target]:
                return text
    raise LarcError(f"no sentence singles out object {object_id!r}: nothing that larc can say tells it from the others")


def _sureness(twins: list[SceneObject], belief: float) -> float:
    """1 for a label, unless its own score says that it is more likely wrong."""
    scores = [1.0 if item.score is None or item.score >= _LIKELY else item.score for item in twins if item.label]
    return max(scores, default=min(belief, _MOST_SURE_GUESS))


class _Describer:
    def __init__(self, labels: Labels, beliefs: Array) -> None:
        scene = labels.room.scene
        self.scene, self.room, self.taxonomy = scene, labels.room, labels.vocabulary.taxonomy
        nouns = [*labels.vocabulary.concepts.nouns, ANY_OBJECT]
        guesses = [nouns[index] for index in beliefs.argmax(1).tolist()]
        # One position for each set of twins, with its label or else the model's guess.
        self.names = {
            members[0]: next((name for at in members if (name := plain_name(scene.objects[at].label or ""))), guess)
            for members, guess in zip(self.room.members, guesses, strict=True)
        }
        self.sureness = {
            members[0]: _sureness([scene.objects[at] for at in members], belief)
            for members, belief in zip(self.room.members, beliefs.max(1).tolist(), strict=True)
        }
        self.least_sure = 1.0  # of the objects that may be anchors
        self.by_name: dict[str, list[int]] = {}
        for position, name in self.names.items():
            self.by_name.setdefault(name, []).append(position)

    def hedged_sentences(self, target: int) -> Iterator[str]:
        """Those with the surest names first; and last, those that leave the target unnamed."""
        said: set[str] = set()
        is_named = self.names[target] != ANY_OBJECT
        levels = [least for least in _HEDGES if least == 1 or min(self.sureness.values()) < 1]
        for propose, own in ((self.sentences, self.sureness[target] if is_named else 1), (self._unnamed, 1)):
            for self.least_sure in levels:
                hedge = next(words for least, words in _HEDGES.items() if min(own, self.least_sure) >= least)
                for text in islice(propose(target), _MOST_TRIED):
                    if text not in said:
                        said.add(text)
                        yield hedge + text

    def _unnamed(self, target: int) -> Iterator[str]:
        """For an object whose guessed name is too doubtful to find it by."""
        if self.sureness[target] == 1:
            return
        things = [at for at, name in self.names.items() if at != target and name.split()[-1] not in BACKDROPS]
        for anchor, phrase in islice(self._anchors(target, Match.NARROWER).items(), _ANCHORS_OF_THE_UNNAMED):
            if rivals := [at for at in things if at != anchor]:
                for word, _, rank, _ in relations(self.scene, target, np.array(rivals), np.array([anchor])):
                    yield word_briefly(ANY_OBJECT, word, [phrase], rank)

    def sentences(self, target: int) -> Iterator[str]:
        """The clearly true ones first, and of those the shortest."""
        said: set[str] = set()
        # An office chair is a chair too; but where that leaves nothing to say, the plain word means the plain kind.
        for least in (Match.NARROWER, Match.SAME):
            plain = self._phrases(target, least, self._anchors(target, least))
            clear = [text for text, is_clear in plain if is_clear]
            for text in chain(clear, self._nested(target, least), (text for text, _ in plain)):
                if text not in said:
                    said.add(text)
                    yield text

    def _phrases(self, target: int, least: Match, anchors: dict[int, str]) -> list[tuple[str, bool]]:
        name, rivals = self.names[target], self._rivals(target, least)
        if not rivals.size:
            found = [Distinction("closest", (anchor,), is_clear=False) for anchor in islice(anchors, 3)]
        else:
            found = [
                *superlatives(self.scene, target, rivals),
                *relations(self.scene, target, rivals, np.array([*anchors], int)),
            ]
        phrases = [(f"the {name}", True)] * (not rivals.size)
        phrases += [
            (word_briefly(name, word, [anchors[at] for at in its], rank), is_clear)
            for word, its, rank, is_clear in found
        ]
        return sorted(phrases, key=lambda phrase: (phrase[0].count(" "), "farthest" in phrase[0]))

    def _nested(self, target: int, least: Match) -> Iterator[str]:
        """With an anchor that must itself be told from its rivals."""
        rivals, anchors = {target, *self._rivals(target, least).tolist()}, {}
        for anchor in islice((at for at in self._near(target) if at not in rivals), _DESCRIBED_ANCHORS):
            others = {at: phrase for at, phrase in self._anchors(anchor, least).items() if at not in rivals}
            if clear := [text for text, is_clear in self._phrases(anchor, least, others) if is_clear]:
                anchors[anchor] = clear[0]
        return (
            text for text, is_clear in self._phrases(target, least, anchors) if is_clear and " between " not in text
        )

    def _anchors(self, target: int, least: Match) -> dict[int, str]:
        rivals = self._rivals(target, least)
        return {
            at: f"the {self.names[at]}"
            for at in self._near(target)
            if at not in rivals and not self._rivals(at, least).size
        }

    def _near(self, target: int) -> list[int]:
        unfit = (*BACKDROPS, ANY_OBJECT)
        sure = (at for at, sureness in self.sureness.items() if sureness >= self.least_sure)
        others = np.array([at for at in sure if at != target and self.names[at].split()[-1] not in unfit], int)
        centers = self.scene.boxes.center
        return others[
            np.linalg.norm(centers[others] - centers[target], axis=1).argsort(kind="stable")[:_NEAREST]
        ].tolist()

    def _rivals(self, position: int, least: Match) -> Array:
        noun = self.names[position]
        kinds = (name for name in self.by_name if noun == ANY_OBJECT or self.taxonomy.match(noun, name) >= least)
        return np.array([at for name in kinds for at in self.by_name[name] if at != position], int)
