"""What a noun or a label means. The user's rules speak first, then the table of things, then WordNet."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise

from larc.language import wordnet
from larc.language.thesaurus import senses
from larc.language.thesaurus.spelling import CACHED_NAMES, listed_name, singulars
from larc.language.thesaurus.tables import Group, loose_words, things
from larc.language.wordnet import Thing

Names = frozenset[str]

_LONGEST_NAME = 12  # words; only the last ones of a longer name are read
_ARTICLES = ("a", "an", "the", "some")
_AMOUNTS = frozenset(
    {"pair", "set", "stack", "pile", "bunch", "roll", "piece", "bar", "loaf", "sheet", "row", "bundle"}
)
_CUTS = frozenset({"slice", "sliced", "wedge", "chunk", "piece", "cut", "chopped"})
_PACKAGES = frozenset(
    {"bottle", "can", "jar", "box", "packet", "package", "tube", "bag", "canister", "bathtub"}
)  # "tub"
_IMITATIONS = {"toy": "toy", "model": "toy", "miniature": "toy", "stuffed": "stuffed animal", "plush": "stuffed animal"}


@dataclass(frozen=True)
class Meaning:
    """Things are known by their first names in the table, and otherwise by their own."""

    name: str  # in the singular, as the table spells it
    own: Names  # the things that it names
    above: Names = frozenset()  # all that they are kinds of
    stands_for: Names = frozenset()  # those of them whose names will do for it: "can" for "soda can"
    called: Names = frozenset()  # words that are said of it, but mostly of something else: "bear" for "teddy bear"
    filed_under: Names = frozenset()  # labels that it may go under: "sink" for "tap"
    parts: Names = frozenset()
    modifier: str = ""  # of a compound: "phone" of "phone charger"
    head: Meaning | None = None  # of a compound that is a kind of its last words
    contents: Meaning | None = None  # of a package: "shampoo" of "shampoo bottle"
    sense: Thing | None = None  # of a word that only WordNet knows
    is_listed: bool = False

    def is_kind_of(self, kinds: Iterable[str]) -> bool:
        """Whether it is one of these things, or a kind of one."""
        return any(kind in self.own or kind in self.above for kind in kinds)

    def kind(self, name: str) -> Meaning:
        """A kind of this that goes by another name."""
        above = self.own | self.above
        return Meaning(name, frozenset({name}), above, called=self.called, parts=self.parts, contents=self.contents)


class Thesaurus:
    def __init__(self, aliases: Mapping[str, list[str]], kinds: Mapping[str, list[str]]) -> None:
        """`aliases` and `kinds` are a user's, as in a rules file."""
        self._aliases = {_letters(name): (noun, *names) for noun, names in aliases.items() for name in (noun, *names)}
        self._unplaced = lru_cache(maxsize=CACHED_NAMES)(self._by_aliases)
        self.meaning = lru_cache(maxsize=CACHED_NAMES)(self._meaning)
        self._placed = {_letters(kind) for names in kinds.values() for kind in names}
        self._parents: dict[str, list[str]] = {}
        for noun, names in kinds.items():
            for thing in (thing for kind in names for thing in self._unplaced(kind).own):
                self._parents.setdefault(thing, []).append(noun)

    def things_named(self, noun: str) -> Names:
        """`meaning(noun).own`, without working out the rest."""
        listed = () if self._aliases else things(noun)
        return frozenset(group.id for group in listed) or self.meaning(noun).own

    def _meaning(self, noun: str) -> Meaning:
        meaning = self._unplaced(" ".join(noun.split()[-_LONGEST_NAME:]))
        found = [*meaning.own, *meaning.above]
        for thing in found:  # grows as it goes
            for parent in map(self._unplaced, self._parents.get(thing, ())):
                found.extend((parent.own | parent.above).difference(found))
        return replace(meaning, above=frozenset(found) - meaning.own) if self._parents else meaning

    def _by_aliases(self, noun: str) -> Meaning:
        names = self._aliases.get(_letters(noun)) if self._aliases else None
        if not names:
            return self._read(noun)
        listed = next(filter(None, map(listed_name, names)), None)
        return _listed(listed) if listed else replace(_unlisted(names[0]), is_listed=True)

    def _read(self, noun: str) -> Meaning:
        if name := listed_name(noun):
            return _listed(name)
        words = noun.split()
        # The rules speak for a compound that they place: it need be no kind of its last word.
        if len(words) < 2 or _letters(noun) in self._placed:
            return _unlisted(noun)
        if words[0] in _ARTICLES:
            return self._unplaced(" ".join(words[1:]))
        if len(words[-1]) == 1:  # "rack c"
            return self._unplaced(" ".join(words[:-1])).kind(noun)
        if "of" in words[1:-1]:
            front, _, back = noun.partition(" of ")
            return self._amount(_singular(front), back)
        return self._cut(words) or self._compound(words)

    def _amount(self, holder: str, held: str) -> Meaning:
        """A stack of chairs, a slice of bread or a cup of tea."""
        inner = self._unplaced(held)
        if holder in _CUTS and inner.is_kind_of(["food"]):
            return _sliced(inner)
        if holder in _AMOUNTS or holder in _CUTS or (holder == "head" and inner.is_kind_of(["food"])):
            return inner
        compound = self._unplaced(f"{inner.name} {holder}")
        return replace(compound, contents=inner) if compound.is_kind_of(["container", "tableware"]) else compound

    def _cut(self, words: list[str]) -> Meaning | None:
        """Sliced lettuce, a lettuce slice, or AI2-THOR's `LettuceSliced` and `EggCracked`."""
        for cut, rest in ((words[0], words[1:]), (_singular(words[-1]), words[:-1])):
            if cut in _CUTS and (food := self._unplaced(" ".join(rest))).is_kind_of(["food"]):
                return _sliced(food)
        last = words[-1]
        if last.endswith("ed") and wordnet.verb_base(last) and wordnet.NOUN not in wordnet.parts_of_speech(last):
            return self._compound([last, *words[:-1]])
        return None

    def _compound(self, words: list[str]) -> Meaning:
        name = _singular(" ".join(words))
        endings = {cut: " ".join(words[cut:]) for cut in range(1, len(words))}
        cut = next((cut for cut, ending in endings.items() if self._is_named(ending)), len(words) - 1)
        modifier, head = " ".join(words[:cut]), self._unplaced(endings[cut])
        if words[cut - 1] in _IMITATIONS and not head.is_kind_of(["container", "storage"]):
            return replace(_listed(_IMITATIONS[words[cut - 1]]).kind(name), called=frozenset({head.name}))
        known = _unlisted(name)
        if known.sense and not known.is_kind_of(head.own) and head.name not in senses.names_above(known.sense):
            # A sea horse is no horse. But a phone cord is a cord, wherever WordNet files it.
            if any(thing.category != "artifact" for thing in (known.sense, *senses.senses(head.name)[:1])):
                return known
            if known.above:
                return replace(known, called=frozenset({head.name}))
        if picked := other_sense(head.name, modifier):
            head = replace(picked, called=picked.called | {head.name})
        kind = head.kind(name)
        return replace(
            kind,
            own=known.own,
            above=(kind.above | known.above) - known.own,
            modifier=modifier,
            head=head,
            contents=_contents(modifier, head) or head.contents,
            sense=known.sense,
        )

    def _is_named(self, noun: str) -> bool:
        return bool(listed_name(noun)) or _letters(noun) in self._aliases or _letters(noun) in self._placed


@cache
def general_thesaurus() -> Thesaurus:
    """The thesaurus without any user's rules, which all models share."""
    return Thesaurus({}, {})


def other_sense(noun: str, gloss: str) -> Meaning | None:
    """The meaning that a gloss picks, if it is not the noun's usual one: "animal" for "bat"."""
    words = gloss.split()
    clues = {*words, *map(" ".join, pairwise(words))} - {noun}
    groups = things(listed_name(noun) or "")
    fitting = [group for group in groups if clues & senses.group_names([group])]
    if fitting:
        return _of_groups(noun, fitting) if len(fitting) < len(groups) else None
    usual = senses.sense_of_listed(noun) if groups else _unlisted(noun).sense
    picked = [thing for thing in senses.senses(noun) if clues & senses.names_above(thing)]
    if not picked or usual in picked:
        return None
    # WordNet splits finely what the table keeps whole: its gym mat is no other sense of "mat".
    return None if groups and (not usual or picked[0].category == usual.category) else _of_sense(noun, picked[0])


@lru_cache(maxsize=CACHED_NAMES)
def _listed(name: str) -> Meaning:
    return _of_groups(name, things(name))


def _of_groups(name: str, groups: list[Group]) -> Meaning:
    lineage = [above for group in groups for above in group.lineage()]
    others = [_listed(parent) for group in lineage for parent in group.marked.get("<", ())]
    own = frozenset(group.id for group in groups)
    usual = [above for group in groups for above in group.stands_for()]
    above = frozenset(group.id for group in lineage).union(*(other.own | other.above for other in others)) - own
    modifier, _, last = name.rpartition(" ")
    head = _listed(last) if modifier and things(last) else None
    called = _marked(lineage, "~")
    is_furniture = head and "furniture" in above & head.above
    if is_furniture or (modifier and not head and " of " not in name):
        called |= {last}  # "table" for "computer table", and "detector" for "smoke detector"
    first_modifier, _, first_last = groups[0].id.rpartition(" ")
    is_package = first_last in above and first_last in ("bottle", "can")
    return Meaning(
        name,
        own,
        above,
        stands_for=frozenset(group.id for group in usual),
        called=called,
        filed_under=_marked([*groups, *usual], "?"),
        parts=_marked(lineage, "+").union(*(other.parts for other in others)),
        modifier=modifier,
        head=head if head and head.own & (own | above) else None,
        contents=_contents(first_modifier, _listed(first_last)) if is_package else None,
        is_listed=True,
    )


def _marked(groups: list[Group], mark: str) -> Names:
    return frozenset(word for group in groups for word in group.marked.get(mark, ()))


def _unlisted(noun: str) -> Meaning:
    name = _singular(noun)
    found = senses.senses(noun) or senses.senses(noun.replace(" ", ""))
    if " " not in noun and (name in loose_words() or not wordnet.is_physical_thing(noun)):
        found = []  # a "file" need be no filing cabinet, and an "end" is no football player
    return _of_sense(name, found[0]) if found else Meaning(name, frozenset({name}))


def _of_sense(name: str, sense: Thing) -> Meaning:
    own = frozenset(senses.listed_as(sense)) or frozenset({f"{sense.id}:{sense.names[0]}"})
    listed = [_listed(other) for thing in senses.ancestry(sense) for other in senses.listed_as(thing)]
    above = frozenset[str]().union(*(other.own | other.above for other in listed))
    return Meaning(name, own, above - own, sense=sense)


def _sliced(food: Meaning) -> Meaning:
    return replace(food.kind(f"sliced {min(food.own)}"), stands_for=food.own | food.stands_for)


def _contents(modifier: str, package: Meaning) -> Meaning | None:
    name = listed_name(modifier) or listed_name(modifier.rpartition(" ")[2])
    is_package = (package.own | package.stands_for) & _PACKAGES
    return _listed(name) if name and is_package and _listed(name).is_kind_of(["consumable"]) else None


def _singular(noun: str) -> str:
    return next(iter(singulars(noun)), noun)


def _letters(noun: str) -> str:
    return (listed_name(noun) or _singular(noun)).replace(" ", "")
