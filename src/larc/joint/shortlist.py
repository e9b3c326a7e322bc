"""A first guess at how well every indexed object suits a sentence, from the rooms' summaries alone."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Literal, NamedTuple

import numpy as np

from larc.concepts.vocabulary import Vocabulary
from larc.concepts.word_vectors import word_vectors
from larc.errors import LarcError
from larc.joint.matcher import Candidates, Matcher
from larc.joint.stored_rooms import RoomSummary, Sightings, tag_of
from larc.joint.surroundings import Surroundings
from larc.joint.wanted import Nouns, Wanted
from larc.language import lexicon
from larc.language.english import grammar
from larc.language.english.utterance import interpret
from larc.language.taxonomy import ANY_OBJECT, Match
from larc.language.words import SceneWords, Speller
from larc.networks.arrays import sigmoid
from larc.scene.geometry import Array, Pairs
from larc.scene.relations import DEGREES

# The fits and the weights were chosen on ScanRefer's sentences about training rooms that were held out.
_FITS = np.array([0, 0.015, 0.03, 0.12, 0.25, 0.5, 1], np.float32)  # by `Match`: how readily a noun is said of a name
_UNNAMED = 0.005  # the same, of anything else
_UNBOXED = 0.03  # the chance that an anchor is spoken of where there is none
_LEAST_CROWD = 0.1
_REACH = 0.7  # metres over which closeness fades
_NEW_NOUN_ODDS = -4.0  # the log-odds of a noun whose picture suits an object as well as its best learned one's does
_SEEN = 0.02  # the fit from which pictures make a room worth trying
_UNLIKELY = 2.0  # what an object loses in a literal query, if that seems false of it
_BY_GEOMETRY = ("on", "supporting", "above", "below", "against", "beside")  # relations that the boxes alone decide
_MOST_PAIRS = 200_000
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
_WORDS_KEPT = 256


class Cues(NamedTuple):
    """For each object; or how much each counts."""

    noun: Array | float  # the log of how well the target's noun fits it
    close_anchors: Array | float  # the log of how close it is to each thing that it is said to be by, summed
    crowd: Array | float  # the log of how much stands by it, once for each of those
    other_anchors: Array | float  # as `close_anchors`, for the other things that are named
    anchors_in_room: Array | float  # the log of how surely its room has each of them, summed
    tags: Array | float  # how many of the words its attributes bear out

    def weighed(self, weights: Cues) -> Array:
        return np.asarray(sum(weight * cue for weight, cue in zip(weights, self, strict=True)))


_ALONE = Cues(noun=1.1, close_anchors=0.8, crowd=-0.4, other_anchors=0.45, anchors_in_room=0.3, tags=2.0)
_BESIDE_MATCHER = Cues(noun=0.4, close_anchors=0.35, crowd=-0.48, other_anchors=0.18, anchors_in_room=0.15, tags=2.0)
_SPACE_WEIGHT, _MATCHER_WEIGHT = 0.35, 0.5
_LEAST_LOOSENESS = 0.1  # so that the space breaks ties
_MATCHED = 160  # objects


class Guess(NamedTuple):
    merits: Array  # for each object, as logits
    may_hold: Array  # for each room, whether the sentence may be true of something in it
    has_own_name: Array  # and whether that goes by the noun, and not only by a broader word


class _Named(NamedTuple):
    fits: Array  # for each object
    may_be: Array  # whether the noun may be true of each
    has_own_name: Array  # and not only because its name is a broader word


class _Seen(NamedTuple):
    """The objects whose pictures went through one model."""

    objects: Array
    vectors: Array
    rivals: Array
    weights: Array

    @classmethod
    def of(cls, rooms: list[tuple[Array, Sightings]]) -> _Seen:
        each = (
            (
                objects,
                np.frombuffer(its.vectors, np.float16).reshape(len(objects), -1).astype(np.float32),
                np.frombuffer(its.rivals, np.float32),
                np.full(len(objects), its.weight, np.float32),
            )
            for objects, its in rooms
        )
        return cls(*map(np.concatenate, zip(*each, strict=True)))


class Shortlist:
    """Objects are numbered through all the rooms. Those of room r begin at `starts[r]`."""

    def __init__(self, rooms: Sequence[RoomSummary], vocabulary: Vocabulary, matcher: Matcher | None) -> None:
        self._vocabulary, self._matcher = vocabulary, matcher
        self._sizes = np.array([len(room.likeliest) for room in rooms])
        self.starts, self._count = self._sizes.cumsum() - self._sizes, int(self._sizes.sum())
        self._room_of = np.arange(len(rooms)).repeat(self._sizes)
        self._around = around = Surroundings.joined([room.surroundings for room in rooms])
        # Neighbours come first, since numpy is slow along a short last axis.
        self._neighbours = np.ascontiguousarray(around.company[:, 1:].T)
        self._closeness = np.exp(-around.distances[:, 1:].T.astype(np.float32, order="C") / _REACH)
        self._traits, self._is_present = around.traits.astype(np.float32), around.is_present
        self._crowd = np.log(self._closeness.sum(0) + _LEAST_CROWD)

        numbers: dict[str, int] = {}
        named, self._tagged, seen = [], defaultdict[str, list[int]](list), defaultdict(list)
        for start, size, room in zip(self.starts.tolist(), self._sizes.tolist(), rooms, strict=True):
            named += [(start + at, numbers.setdefault(name, len(numbers)), belief) for at, name, belief in room.names]
            for position, tag in room.tags:
                self._tagged[tag].append(start + position)
            if room.sightings:
                seen[room.sightings.model].append((np.arange(start, start + size), room.sightings))
        table = np.array(named).reshape(-1, 3)
        self._names, self._beliefs = list(numbers), table[:, 2].astype(np.float32)
        self._named_objects, self._name_numbers = table[:, :2].astype(int).T
        likeliest = [numbers.get(name, -1) for room in rooms for name in room.likeliest]
        self._name_ids = matcher.name_ids([*self._names, ""])[likeliest] if matcher else np.zeros(0, int)
        self._seen = {model: _Seen.of(its) for model, its in seen.items()}

        self._tag_words = [tag for tag in self._tagged if tag.isalpha()]
        regions = frozenset(region for room in rooms for region in room.regions)
        words = SceneWords(regions=regions, values=frozenset(self._tag_words))
        self._speller = Speller(self._names, vocabulary.relation_words, words)
        self._nouns = grammar.Nouns(self._names, self._speller.regions)
        self._named = lru_cache(_WORDS_KEPT)(self._named_by)
        self._tag = lru_cache(_WORDS_KEPT)(self._with_tag)
        self._anchor = lru_cache(_WORDS_KEPT)(self._as_anchor)

    def guess(self, text: str, logits: Array, looseness: float) -> Guess:
        """How well each object suits a text.

        Args:
            text: The sentence.
            logits: The joint space's, for each object.
            looseness: From 0 for a literal query, which the names decide, to 1 for a description of one thing.
        """
        try:
            wanted = Wanted.of(interpret(text, self._speller, self._nouns))
            may_be = self._may_be(wanted, is_literal=looseness < 1)
        except LarcError:  # a room's own words may yet make sense of it
            wanted, may_be = Wanted(), np.zeros(self._count, bool)
        cues = self._cues(wanted)
        by_space, merits = _SPACE_WEIGHT * max(looseness, _LEAST_LOOSENESS) * logits, cues.weighed(_ALONE)
        if looseness and self._matcher:
            matched = cues.weighed(_BESIDE_MATCHER) + _MATCHER_WEIGHT * self._matches(
                self._matcher, text, merits + by_space
            )
            merits += looseness * (matched - merits)
        merits += by_space - (looseness < 1) * _UNLIKELY * ~may_be
        return Guess(merits, self.by_room(may_be), self.by_room(may_be & self._any_of(wanted.nouns).has_own_name))

    def by_room(self, values: Array) -> Array:
        """The greatest of each room's objects' values."""
        return np.maximum.reduceat(values, self.starts)

    def _may_be(self, wanted: Wanted, is_literal: bool) -> Array:
        """Whether the noun may name each object, in a room with the anchors; if literal, placed as was said."""
        may_be = self._any_of(wanted.nouns).may_be
        for nouns, _, relation in wanted.anchors:
            anchors = self._any_of(nouns).may_be
            may_be = may_be & self.by_room(anchors)[self._room_of]
            if is_literal and relation in _BY_GEOMETRY and lexicon.BACKDROPS.isdisjoint(nouns):
                may_be = self._related(may_be, relation, np.flatnonzero(anchors))
        return may_be

    def _related(self, candidates: Array, relation: str, anchors: Array) -> Array:
        """The candidates that stand in the relation, to any degree, to an anchor in their own room."""
        objects = np.flatnonzero(candidates)
        firsts, ends = (self._room_of[anchors].searchsorted(self._room_of[objects], side) for side in _SIDES)
        if not 0 < (counts := ends - firsts).sum() <= _MOST_PAIRS:
            return candidates
        objects, others = (
            objects.repeat(counts),
            anchors[np.arange(counts.sum()) + (ends - counts.cumsum()).repeat(counts)],
        )
        degrees = DEGREES[relation](Pairs.of(self._around.boxes_of(others), self._around.boxes_of(objects)))
        return np.bincount(objects[(degrees > 0) & (objects != others)], minlength=self._count) > 0

    def _cues(self, wanted: Wanted) -> Cues:
        fits = self._any_of(wanted.nouns).fits
        for purpose in wanted.purposes:
            serves = [self._vocabulary.taxonomy.serves(purpose, name) for name in self._names]
            fits = fits * self._by_name(np.array(serves, np.float32))
        close, other, presence = np.zeros((3, self._count), np.float32)
        for nouns, is_close, _ in wanted.anchors:
            near, in_room = self._anchor(nouns)
            closeness = close if is_close else other
            closeness += near
            presence += in_room
        crowd = self._crowd * sum(anchor.is_close for anchor in wanted.anchors)
        return Cues(np.log(fits + _UNNAMED), close, crowd, other, presence, sum(map(self._tag, wanted.tags)))

    def _matches(self, matcher: Matcher, text: str, merits: Array) -> Array:
        """The matcher's logit for each object, less the best one's. An object of little merit gets the worst."""
        likely = np.argpartition(-merits, min(_MATCHED, self._count - 1))[None, :_MATCHED]
        company = self._around.company[likely]
        names, bearings = self._name_ids[company], self._around.bearings[likely]
        candidates = Candidates(names, self._traits[company], bearings, self._is_present[likely])
        [[logits]] = matcher(matcher.text_ids([text])[None], candidates)
        matches = np.full(self._count, logits.min())
        matches[likely[0]] = logits
        return matches - logits.max()

    def _any_of(self, nouns: Nouns) -> _Named:
        return _Named(*(reduce(np.maximum, its) for its in zip(*map(self._named, nouns), strict=True)))

    def _as_anchor(self, nouns: Nouns) -> tuple[Array, Array]:
        fits = np.sqrt(self._any_of(nouns).fits)  # people take less care over an anchor's name
        near = (fits[self._neighbours] * self._closeness).max(0)
        in_room = np.log(self.by_room(fits) + _UNBOXED).repeat(self._sizes)
        return np.log(near + _UNBOXED), in_room

    def _named_by(self, noun: str) -> _Named:
        if noun == ANY_OBJECT:
            is_backdrop = np.array([name in lexicon.BACKDROPS for name in self._names], np.float32)
            return _Named(1 - self._by_name(is_backdrop), *np.ones((2, self._count), bool))
        matches = np.array([self._vocabulary.taxonomy.match(noun, name) for name in self._names], int)
        told, seen = self._tag(noun) * _FITS[Match.NARROWER], self._in_pictures(noun)
        first, _, rest = noun.partition(" ")
        if rest and (has_first := self._tag(first)).any():  # "the shampoo bottle", "the bedroom lamp"
            told = np.maximum(told, has_first * self._named(rest).fits)
        has_own_name = self._by_name(matches > Match.BROADER) + told + (seen >= _SEEN) > 0
        may_be = has_own_name | (self._by_name(matches == Match.BROADER) > 0)
        return _Named(np.maximum.reduce([self._by_name(_FITS[matches]), told, seen]), may_be, has_own_name)

    def _by_name(self, values: Array) -> Array:
        """For each object, the best of its names' values, as far as it is believed to have that name."""
        best = np.zeros(self._count, np.float32)
        np.maximum.at(best, self._named_objects, values[self._name_numbers] * self._beliefs)
        return best

    def _with_tag(self, said: str) -> Array:
        has_it, tag = np.zeros(self._count, np.float32), tag_of(said)
        alike = (word for word in self._tag_words if self._vocabulary.taxonomy.same_quality(said, word))
        for its in (tag, *alike):
            has_it[self._tagged.get(its, [])] = 1
        return has_it

    def _in_pictures(self, noun: str) -> Array:
        """A learned noun's pictures have had their say in the guesses."""
        fits = np.zeros(self._count, np.float32)
        for model, seen in () if self._vocabulary.has_concept(noun) else self._seen.items():
            cosines = seen.vectors @ word_vectors(model).of("noun", [noun])[0]
            fits[seen.objects] = sigmoid(seen.weights * (cosines - seen.rivals) + _NEW_NOUN_ODDS)
        return fits
