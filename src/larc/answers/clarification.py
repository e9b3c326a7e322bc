"""What to ask when several objects fit: a question that tells each of them from the rest."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from larc.answers.appearance import Appearance
from larc.language import lexicon
from larc.scene.geometry import Array, Pairs
from larc.scene.relations import stacked_share
from larc.scene.scene import ObjectId

MOST_CHOICES = 8
_MOST_COMPARED = 40
_NEAREST = 60  # objects, which may serve as landmarks
_NEXT_TO, _NEAR = 0.3, 1.5  # metres
_CLEAR_MARGIN, _NARROW_MARGIN = 0.2, 0.02
_RESTING = 0.15  # metres between a thing's bottom and its support's top
_LARGER = 1.25
_COLUMN = 2  # how much farther things in a photo must spread down than across, to be told apart by height
_NAMING_FIELDS = ("name", "number")


class Trait(NamedTuple):
    before: str = ""  # the noun: "red"
    after: str = ""  # "on the desk"
    noun: str = "one"

    def phrase(self) -> str:
        article = "" if self.before.endswith("'s") or self.after[:1].isdigit() else "the"
        return " ".join(filter(None, (article, self.before, self.noun, self.after)))

    def joined(self, other: Trait) -> Trait:
        noun = other.noun if self.noun == "one" else self.noun
        return Trait(f"{self.before} {other.before}".strip(), f"{self.after} {other.after}".strip(), noun)


Traits = list[Trait | None]  # one for each contender


class Clarification:
    """Nothing is worked out until it is asked for."""

    def __init__(self, appearance: Appearance, ids: list[ObjectId], is_destination: bool) -> None:
        self.appearance, self.ids, self.is_destination = appearance, ids, is_destination

    @cached_property
    def choices(self) -> list[tuple[ObjectId, str]]:
        """The likeliest contenders, in order, each with words that are true of it alone."""
        positions = [self.appearance.scene.position(its) for its in self.ids[:_MOST_COMPARED]]
        phrases = _Contrast(self.appearance, np.array(positions)).phrases()
        return list(zip(self.ids[:MOST_CHOICES], phrases, strict=False))

    @property
    def question(self) -> str:
        *others, last = [phrase for _, phrase in self.choices] + ["another one"] * (len(self.ids) > MOST_CHOICES)
        listing = f"{', '.join(others)}, or {last}" if others else f"do you mean {last}"
        return f"Where to: {listing}?" if self.is_destination else f"{listing[0].upper()}{listing[1:]}?"


class _Contrast:
    def __init__(self, appearance: Appearance, group: Array) -> None:
        self.scene, self.names, self.color = appearance.scene, appearance.names, appearance.color
        self.group, self.items = group, [self.scene.objects[position] for position in group]
        boxes = self.scene.boxes
        distances = np.linalg.norm(boxes.center[group][:, None] - boxes.center, axis=-1).min(0)
        unfit = {*group.tolist()}
        nearest = (at for at in distances.argsort(kind="stable").tolist() if at not in unfit and self._is_landmark(at))
        self.landmarks = np.array(list(nearest)[:_NEAREST], int)
        self.pairs = Pairs.of(boxes[self.landmarks][:, None], boxes[group])  # [landmarks, contenders]
        self.gaps = self.pairs.gap()

    def phrases(self) -> list[str]:
        if self.scene.photo:
            return self._in_a_photo()
        if len(self.group) == 1:
            name = Trait(self.color(self.group[0]) or "", noun=self.names[self.group[0]] or "one")
            return [name.joined(self._supports()[0] or Trait()).phrase()]
        plain = [*self._own_traits(), self._rooms(), self._supports()]
        kinds = [*plain, *self._combined(plain), self._neighbours(), *self._sizes()]
        # One kind of difference makes the clearest question.
        kinds.sort(key=lambda traits: not all(_unique(traits)))
        choices = zip(*map(_unique, kinds), strict=True)
        return [
            (next(filter(None, traits), None) or self._by_distance(index)).phrase()
            for index, traits in zip(range(MOST_CHOICES), choices, strict=False)
        ]

    def _in_a_photo(self) -> list[str]:
        """By what the file says of each, if that tells them all apart; or else by their order across the picture."""
        if len(self.group) == 1:
            return [Trait(noun=self.names[self.group[0]] or "one").phrase()]
        if traits := next((its for its in self._own_traits() if all(_unique(its))), None):
            return [trait.phrase() for trait in traits if trait]
        across, down = np.array([item.center[:2] for item in self.items]).T
        is_column = np.ptp(down) > _COLUMN * np.ptp(across)
        first, last = ("at the top", "at the bottom") if is_column else ("on the left", "on the right")
        places = [first, *(f"that is {its} from the {first.split()[-1]}" for its in lexicon.ORDINAL_NAMES[1:])]
        places = [first, "in the middle"] if len(across) == 3 else places[: len(across) - 1]
        named = dict(enumerate(places)) | {len(across) - 1: last}
        ranks = (down if is_column else across).argsort(kind="stable").argsort().tolist()
        return [
            f"the one {named.get(rank, f'with id {item.id}')}" for rank, item in zip(ranks, self.items, strict=True)
        ]

    def _is_landmark(self, position: int) -> bool:
        name = self.names[position]
        return bool(name) and name != "object" and name.rpartition(" ")[2] not in lexicon.BACKDROPS

    def _landmark(self, name: str) -> str:
        """A name that no label gives is only the model's guess."""
        is_labelled = any(self.scene.objects[at].label for at in self.landmarks.tolist() if self.names[at] == name)
        return f"the {name}" if is_labelled else f"what looks like the {name}"

    def _own_traits(self) -> Iterator[Traits]:
        names = [self.names[position] for position in self.group]
        if all(item.label for item in self.items) and len(set(names)) > 1:
            # A plain chair beside an office chair is not told apart by its name.
            yield [None if sum(other.endswith(name) for other in names) > 1 else Trait(noun=name) for name in names]
        fields = dict.fromkeys(name for item in self.items for name in item.attributes)
        values = {field: [item.attributes.get(field) for item in self.items] for field in fields}
        for field in _NAMING_FIELDS:
            if field in values:
                yield [None if its is None else Trait(after=f"called {its}") for its in values.pop(field)]
        yield [Trait(color) if (color := self.color(position)) else None for position in self.group]
        for field, its in values.items():
            ending = "'s" if field == "owner" else ""
            yield [Trait(value + ending) if isinstance(value, str) and value.isalpha() else None for value in its]

    def _rooms(self) -> Traits:
        regions = (self.scene.object_regions[position] for position in self.group)
        return [Trait(after=f"in the {region}") if region else None for region in regions]

    def _supports(self) -> Traits:
        support, thing = self.pairs.own, self.pairs.other
        is_larger = support.size[..., :2].prod(-1) > thing.size[..., :2].prod(-1)
        rests = (stacked_share(self.pairs) > 0.5) & (np.abs(thing.bottom - support.top) < _RESTING) & is_larger
        holders = (self.landmarks[column] for column in rests.T)
        return [Trait(after=f"on {self._landmark(self.names[its[0]])}") if its.size else None for its in holders]

    def _combined(self, kinds: list[Traits]) -> Iterator[Traits]:
        *own, rooms, supports = kinds
        for first in own:
            for second in (supports, rooms):
                yield [one.joined(other) if one and other else None for one, other in zip(first, second, strict=True)]

    def _neighbours(self) -> Traits:
        """The nearest kind of thing that is clearly nearer to this contender than to any other."""
        names = [self.names[position] for position in self.landmarks]
        kinds = list(dict.fromkeys(names))
        gaps = np.full((len(kinds), len(self.group)), np.inf)
        np.minimum.at(gaps, np.array([kinds.index(name) for name in names], int), self.gaps)
        leads = np.sort(gaps)[:, 1:2] - gaps  # only the nearest contender's is positive
        costs = np.where((leads > _CLEAR_MARGIN) & (gaps < _NEAR), gaps - np.minimum(leads, 1) / 2, np.inf)
        traits: Traits = [None] * len(self.group)
        for index in np.flatnonzero(np.isfinite(costs).any(0)):
            kind = costs[:, index].argmin()
            is_alone = gaps[kind, index] < _NEXT_TO and leads[kind, index] > _NEAR / 2
            traits[index] = Trait(after=f"{'next' if is_alone else 'closest'} to {self._landmark(kinds[kind])}")
        return traits

    def _sizes(self) -> Iterator[Traits]:
        boxes = self.scene.boxes[self.group]
        for least, most, values, margin in (
            ("smallest", "largest", np.log(boxes.size + 0.01).sum(1), 2 * np.log(_LARGER)),
            ("lowest", "highest", boxes.center[:, 2], _CLEAR_MARGIN),
        ):
            order = values.argsort()
            traits: Traits = [None] * len(values)
            for word, (first, second) in ((least, order[:2]), (most, order[::-1][:2])):
                if abs(values[first] - values[second]) > margin:
                    traits[first] = Trait(word)
            yield traits

    def _by_distance(self, index: int) -> Trait:
        """Its rank by distance from a landmark that has no namesake; failing that, its id."""
        counts = Counter(self.names)
        ranked = []
        for position, gaps in zip(self.landmarks.tolist(), self.gaps, strict=True):
            if counts[self.names[position]] > 1:
                continue
            leads = np.delete(gaps, index) - gaps[index]
            if (margin := np.abs(leads).min()) > _NARROW_MARGIN:
                for words, ahead in (("closest to", leads < 0), ("farthest from", leads > 0)):
                    ranked.append((margin < _CLEAR_MARGIN, int(ahead.sum()), words, self.names[position]))
        usable = [its for its in ranked if its[1] < len(lexicon.ORDINAL_NAMES)]
        if not usable:
            return Trait(after=f"with id {self.items[index].id}")
        _, rank, words, name = min(usable, key=lambda its: (its[0] + its[1], its[2]))
        return Trait(after=f"{lexicon.ORDINAL_NAMES[rank] if rank else ''} {words} {self._landmark(name)}".strip())


def _unique(traits: Traits) -> Traits:
    counts = Counter(traits)
    return [trait if counts[trait] == 1 else None for trait in traits]
