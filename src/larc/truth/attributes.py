"""What the scene's own words say of its objects: attributes, owners, names and ids."""

import re
from collections import defaultdict
from functools import cached_property

import numpy as np

from larc.concepts.labels import Labels
from larc.language import lexicon, wordnet
from larc.language.words import singular
from larc.scene.geometry import Array
from larc.scene.objects import AttributeValue
from larc.truth.degrees import DOUBTFUL

OWNER_KEYS = ("owner", "owners", "owned by", "belongs to", "user", "assignee", "assigned to")
MATERIAL_KEYS = ("material", "materials", "made of", "fabric", "finish")
_NEVER_A_KIND = (*OWNER_KEYS, *MATERIAL_KEYS, "state", "status", "condition", "location")
MAKER_KEYS = ("brand", "make", "maker", "manufacturer")
_SPEAKER = {"me", "my", "mine", "self", "speaker", "user"}
_RARE, _UNCOMMON = 1, 3  # uses in WordNet's tagged text
_ENDINGS = ("ed", "ing", "ish", "ful", "less", "ous")
_WORD = re.compile(r"[^\W\d_]+|\d+")


def words_of(text: object) -> tuple[str, ...]:
    """Lower-case words, with digits apart from letters, and numbers as digits: "Dock_Door02" is dock door 2."""
    words = _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", str(text)).lower())
    return tuple(word.lstrip("0") or "0" if word.isdigit() else str(lexicon.NUMBERS.get(word, word)) for word in words)


def _is_a_common_thing(noun: str) -> bool:
    return wordnet.is_physical_thing(noun) and wordnet.frequency(singular(noun), "noun") > _UNCOMMON


def _is_ordinary(word: str) -> bool:
    is_used = any(wordnet.frequency(word, part) > _RARE for part in ("noun", "verb"))
    return is_used or "adjective" in wordnet.parts_of_speech(word) or word in lexicon.ROLES or word.endswith(_ENDINGS)


class Attributes:
    def __init__(self, labels: Labels) -> None:
        self._labels, self._taxonomy, self._count = labels, labels.vocabulary.taxonomy, len(labels.room)
        self._objects = list(zip(labels.room.slots.tolist(), labels.room.scene.objects, strict=True))
        self._slots: dict[tuple[str, AttributeValue, type], list[int]] = defaultdict(list)  # by key and value
        for slot, item in self._objects:
            for key, value in item.attributes.items():
                self._slots[" ".join(words_of(key)).removeprefix("is "), value, type(value)].append(slot)

    def quality(self, word: str) -> Array | None:
        """For a word such as "dirty" or "leather". None if nothing in the scene bears on it."""
        holds, fails, keys = self._labelled_with(word), np.zeros(self._count, bool), set()
        for (key, value, _), slots in self._slots.items():
            if (verdict := self._says(key, value, word)) is not None:
                (holds if verdict else fails)[slots] = True
                keys.add(key)
        if not (keys or holds.any()):
            # A word that is no ordinary one, before a thing whose maker is known, is another maker's name.
            keys = {key for key, _, _ in self._slots if key in MAKER_KEYS}
            if not keys or _is_ordinary(word):
                return None
        for (key, _, _), slots in self._slots.items():
            fails[slots] |= key in keys and key not in ("state", "status")  # a thing may be in many states at once
        return np.where(holds, 1, np.where(fails, 0, DOUBTFUL)).astype(np.float32)

    def kind(self, noun: str) -> Array:
        """For a noun that is no label, but an attribute: "the coke", "the shampoo"."""
        truth = np.zeros(self._count, np.float32)
        for (key, value, _), slots in self._slots.items():
            if key not in _NEVER_A_KIND and isinstance(value, str) and self._says(key, value, noun):
                # An Apple is no apple.
                is_pun = key in MAKER_KEYS and singular(noun) in words_of(value) and _is_a_common_thing(noun)
                truth[slots] = np.maximum(truth[slots], DOUBTFUL if is_pun else 1)
        return truth

    def owned_by(self, name: str) -> Array | None:
        """None if the scene does not say who owns anything or, for "my", who is speaking."""
        truth, said = np.zeros(self._count, np.float32), set(words_of(name))
        owners = [(set(words_of(value)), slots) for (key, value, _), slots in self._slots.items() if key in OWNER_KEYS]
        for owner, slots in owners:
            if said <= owner or (said <= _SPEAKER and owner <= _SPEAKER):
                truth[slots] = 1
        if not said <= _SPEAKER:  # "Tom's mug" may be its label or its name
            truth[[slot for slot, names in self._names if any({*said, "s"} <= set(its) for its in names)]] = 1
        return truth if truth.any() or (owners and not said <= _SPEAKER) else None

    def has_owner(self, slot: int) -> bool:
        return any(key in OWNER_KEYS and slot in slots for (key, _, _), slots in self._slots.items())

    def numbered(self, field: str) -> Array:
        """Each slot's value of a field such as "material", as a number; NaN where it has none."""
        keys = next((its for its in (OWNER_KEYS, MATERIAL_KEYS, MAKER_KEYS) if field in its), (field,))
        numbers, known = np.full(self._count, np.nan), dict[tuple[str, ...], int]()
        for (key, value, _), slots in self._slots.items():
            if key in keys:
                numbers[slots] = known.setdefault(words_of(value), len(known))
        return numbers

    def named(self, name: str, candidates: Array) -> Array:
        """For "rack C" or "chair 13": a name, a label or an attribute that ends so; or else such an id."""
        said, truth = words_of(name), np.zeros(self._count, np.float32)
        ids = [(slot, [words_of(item.id)]) for slot, item in self._objects]
        # An id is often just a count, so names come first, unless the kind has none.
        for spellings, is_whole in ((self._names, False), (ids, True), (ids, False)):
            for slot, names in spellings:
                if any("".join(its) == "".join(said) or (not is_whole and its[-len(said) :] == said) for its in names):
                    truth[slot] = 1
            if (truth * candidates).any():
                break
        return truth

    def _says(self, key: str, value: AttributeValue, word: str) -> bool | None:
        """Whether an attribute makes a word true, or false; None if it does neither."""
        taxonomy = self._taxonomy
        if isinstance(value, bool):
            return value if taxonomy.same_quality(word, key) else not value if taxonomy.opposed(word, key) else None
        said, given = [singular(its) for its in words_of(word)], words_of(value)
        if key in OWNER_KEYS or not given:
            return None
        if given[0] in ("not", "non", "no") and taxonomy.same_quality(word, " ".join(given[1:])):
            return False
        if set(said) <= {*map(singular, given), "".join(given), *str(value).lower().split()} or set(said) == {
            *key.split(),
            *given,
        }:
            return True
        if any(taxonomy.same_quality(word, its) for its in (" ".join(given), *given)):
            return True
        is_other_material = key in MATERIAL_KEYS and taxonomy.is_material(word)
        return False if is_other_material or taxonomy.opposed(word, " ".join(given)) else None

    def _labelled_with(self, word: str) -> Array:
        """The slots whose label has the word before its last: "leather armchair"."""
        labels, found = self._labels, np.zeros(self._count, bool)
        has_it = [any(self._taxonomy.same_quality(word, its) for its in name.split()[:-1]) for name in labels.names]
        found[labels.slots[np.array(has_it, bool)[labels.name_of]]] = True
        return found

    @cached_property
    def _names(self) -> list[tuple[int, list[tuple[str, ...]]]]:
        def names(label: str | None, attributes: dict[str, AttributeValue]) -> list[tuple[str, ...]]:
            values = (value for value in attributes.values() if not isinstance(value, bool | float))
            return [words_of(name) for name in (label or "", *values)]

        return [(slot, names(item.label, dict(item.attributes))) for slot, item in self._objects]
