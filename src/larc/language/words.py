"""From text to words with roles and character spans: letter case, plurals, compounds and typos."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

from msgspec import Struct

from larc.language import lexicon, wordnet
from larc.language.lexicon import Role
from larc.language.program.nodes import Program
from larc.language.thesaurus.meanings import other_sense

_TOKEN = re.compile(
    r"[^\W_]++(?![.'\u2019])"  # most words, which need none of the slower tests
    r"|\d+\.\d[^\W_]*|[^\W_]+?(?=n['\u2019]t\b)|n['\u2019]t\b|['\u2019](?:s|re|m|ll|d|ve)\b|[^\W_]+|[.,;:!?()&]",
    re.I,
)
_BARE_WORD = re.compile(r"[^\W_]+")
_RARE_VERB = 6  # as WordNet weighs "din", so that "dinning" is a slip
_BRACKETED = re.compile(r"(?P<name>[^()]+)\((?P<gloss>[^()]+)\)")
_CONTRACTIONS = {"n't": "not", "'re": "are", "'m": "am", "'ll": "will", "'d": "would", "'ve": "have", "ca": "could"}
_CONTRACTIONS |= {"isnt": "not", "arent": "not", "doesnt": "not", "dont": "not", "thats": "that", "theres": "there"}
_IRREGULAR = {
    "shelves": "shelf",
    "knives": "knife",
    "leaves": "leaf",
    "mice": "mouse",
    "people": "person",
    "men": "man",
}
_UNCOUNTED = ("ss", "us", "is", "clothes", "blinds", "canvas", "drapes", "headphones", "series", "thermos", "lens")


class Word(Struct, frozen=True, gc=False):
    text: str
    role: Role
    start: int
    end: int
    step: Program | None = None  # of a phrase that was read as a whole, such as "over 1 m tall"


class SceneWords(NamedTuple):
    """A scene's own words, besides its labels, in lower case."""

    regions: frozenset[str] = frozenset()
    ids: frozenset[str] = frozenset()
    values: frozenset[str] = frozenset()  # the words of its objects' names and other attributes
    owners: frozenset[str] = frozenset()  # those of them that name an owner
    fields: frozenset[str] = frozenset()  # the names of the attributes that hold text


class RelationWords(NamedTuple):
    """The relations that a model was taught, or that its rules define."""

    names: frozenset[str] = frozenset()
    ternary: frozenset[str] = frozenset()  # those of them that take two anchors

    @classmethod
    def beyond_lexicon(cls, names: Iterable[str], ternary: Iterable[str]) -> RelationWords:
        listed = {*lexicon.RELATIONS, *lexicon.PLACES, *lexicon.PREPOSITIONS}
        return cls(frozenset(names) - listed, frozenset(ternary).difference(lexicon.PLACES))


NO_RELATION_WORDS = RelationWords()
NO_SCENE_WORDS = SceneWords()


def bare_words(text: str) -> str:
    """Lower-case words and single spaces, as a program holds a name: `Mug_K` is "mug k"."""
    return " ".join(_BARE_WORD.findall(text.lower()))


@lru_cache(maxsize=1 << 14)
def singular(noun: str) -> str:
    for plural, one in _IRREGULAR.items():
        if noun.endswith(plural) and (one == "shelf" or noun.rpartition(" ")[2] == plural):
            return noun.removesuffix(plural) + one
    if not noun.endswith("s") or len(noun) < 3 or noun.endswith(_UNCOUNTED):
        return noun
    if noun.endswith("ies") and len(noun) > 4:
        return noun[:-3] + "y"
    return noun[:-2] if noun.endswith(("ches", "shes", "sses", "xes")) else noun[:-1]


@lru_cache(maxsize=1 << 12)
def plain_name(label: str) -> str:
    """A label as it would be said: `Sofa_02` is "sofa", and `OfficeChair.001` is "office chair".

    A bracket goes in front: `mug (red)` is "red mug". LVIS's goes only if it picks an unusual sense, so
    `slipper_(footwear)` is "slipper", and `bat_(animal)` is "animal bat".
    """
    if bracketed := _BRACKETED.match(label):
        name, gloss = plain_name(bracketed["name"]), plain_name(bracketed["gloss"])
        is_idle = gloss.isdigit() or (bracketed["name"].endswith("_") and not other_sense(name, gloss))
        return name if is_idle else f"{gloss} {name}".strip()
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", normalize("NFKC", label)).lower()
    words = re.findall(r"[^\W_]+", spaced)
    named = [re.sub(r"(?<=[^\W\d]{2})\d+$", "", word) for word in words if not word.isdigit()]
    return " ".join(named or words)


def slips(word: str) -> Iterator[str]:
    """The likely mistypings of a word. Short words allow fewer, since they are one slip from other words."""
    for index in range(1, min(len(word), 30)):
        before, letter, after = word[:index], word[index], word[index + 1 :]
        yield before + letter + letter + after
        if len(word) >= 4:
            yield before + after[:1] + letter + after[1:]
        if len(word) >= 5:
            yield before + after
        if len(word) >= 6:
            for other in "aeiou" if len(word) < 8 else "abcdefghijklmnopqrstuvwxyz":
                if len(word) >= 8 or letter in "aeiou":
                    yield before + other + after
                yield before + other + letter + after


@lru_cache(maxsize=1)
def _corrections() -> dict[str, str]:
    # Words that carry the meaning come last, and so win a clash.
    telling = (Role.NOUN, Role.QUALITY, Role.RELATION, Role.PLACE)
    words = sorted((role in telling, word) for word, role in lexicon.ROLES.items() if word.isalpha() and len(word) > 2)
    return {slip: word for _, word in words for slip in slips(word)}


_Phrases = dict[tuple[str, str], list[tuple[list[str], str]]]  # by their first two words: the rest, and what is meant
_JOINED = {phrase.replace(" ", ""): phrase for phrase in lexicon.COMPOUNDS if " " in phrase}


@lru_cache(maxsize=1)
def _lexicon_phrases() -> _Phrases:
    return _with_phrases({}, {word: word for word in lexicon.ROLES if " " in word} | lexicon.ONE_WORD, lexicon.ROLES)


def _with_phrases(known: _Phrases, added: dict[str, str], roles: dict[str, Role]) -> _Phrases:
    """A copy with further phrases and their plurals. The longest match wins, and then the latest."""
    phrases = dict(known)
    for phrase, meant in added.items():
        first, *rest = phrase.split() or [""]
        forms = [(rest, meant)] if rest else []
        if rest and roles.get(meant, Role.NOUN) is Role.NOUN and not meant.endswith("s"):
            forms.append(([*rest[:-1], rest[-1] + "s"], meant + "s"))
        for form in forms:
            key = first, form[0][0]
            phrases[key] = sorted([form, *phrases.get(key, ())], key=lambda its: -len(its[0]))
    return phrases


class Speller:
    """Splits text into words. `names` are a room's labels. They and its other words are never corrected."""

    def __init__(self, names: Iterable[str], relations: RelationWords, scene: SceneWords = NO_SCENE_WORDS) -> None:
        self.scene = scene
        self.regions = frozenset(map(bare_words, scene.regions))
        self.names, self.ternary = frozenset(names), relations.ternary | {"between", "middle"}
        self._name_words = {word for name in (*self.names, *self.regions) for word in name.split()}
        self._name_words |= scene.values
        taught = dict.fromkeys(relations.names - self.names, Role.RELATION)
        self._roles = lexicon.ROLES | taught if taught else lexicon.ROLES
        own = {name: name for name in (*self.names, *taught) if " " in name}
        self._joined = _JOINED | {name.replace(" ", ""): name for name in self.names if " " in name}
        own |= {" ".join(_TOKEN.findall(region)): bare_words(region) for region in scene.regions}
        self._phrases = _with_phrases(_lexicon_phrases(), own, self._roles)
        self._spell = lru_cache(maxsize=1 << 14)(self._spell_word)

    def words(self, text: str) -> list[Word]:
        matches = list(_TOKEN.finditer(text))
        tokens = [match[0].lower() for match in matches]
        words, phrases, spell = [], self._phrases, self._spell
        joined_until = 0
        for index, (token, following) in enumerate(pairwise([*tokens, ""])):
            if index < joined_until:
                continue
            start, end = matches[index].span()
            for rest, meant in phrases.get((token, following), ()):
                if tokens[index + 1 : index + 1 + len(rest)] == rest:
                    token, end, joined_until = meant, matches[index + len(rest)].end(), index + 1 + len(rest)
                    break
            spelt, role = spell(token)
            words.append(Word(spelt, role, start, end))
        return words

    def is_scene_word(self, word: str) -> bool:
        """Whether a word is part of a label, a region's name or an attribute."""
        return word in self._name_words

    def is_ordinary(self, typed: str) -> bool:
        """Whether something typed is a word or a number, and so may be meant as more than an id."""
        is_known = typed in self._roles or typed in self._joined or self.is_scene_word(typed)
        return typed.isdigit() or (typed.isalpha() and (is_known or len(typed) == 1 or _is_english(typed)))

    def _spell_word(self, token: str) -> tuple[str, Role]:
        token = _plain_token(token)
        one = singular(token)
        role = self._roles.get(token)
        if role is not None and not (role in (Role.VERB, Role.FILLER) and token in self.names):
            return token, role
        if self._roles.get(one) is Role.NOUN or one in lexicon.ALSO_NOUNS or {token, one} & self.names:
            return token, Role.NOUN
        if token in self.regions:
            return token, Role.NOUN
        if one in self._joined:
            return self._joined[one] + token[len(one) :], Role.NOUN
        is_slip = token in _corrections() or one in _corrections()
        if is_slip and not {token, one} & self._name_words and token not in self.scene.ids and not _is_english(token):
            if meant := _corrections().get(token):
                return meant, self._roles[meant]
            if self._roles.get(meant := _corrections().get(one, "")) is Role.NOUN:
                return meant + "s", Role.NOUN
        return token, Role.UNKNOWN


@lru_cache(maxsize=1 << 14)
def _plain_token(token: str) -> str:
    # A program can hold no decimal point, nor the loose dot of a lower-cased "İ".
    token = bare_words(token) if token[0].isalnum() and not token.startswith(("n'", "n\u2019")) else token
    token = token.replace("\u2019", "'")
    return _CONTRACTIONS.get(token) or lexicon.ONE_WORD.get(token, token)


def _is_english(word: str) -> bool:
    return bool(wordnet.parts_of_speech(word) - {wordnet.VERB}) or wordnet.frequency(word, wordnet.VERB) > _RARE_VERB


@lru_cache(maxsize=16)
def speller_for(
    names: frozenset[str] = frozenset(),
    relations: RelationWords = NO_RELATION_WORDS,
    scene: SceneWords = NO_SCENE_WORDS,
) -> Speller:
    """Rooms with the same names, such as all unlabelled ones, share a speller and what it has spelt."""
    return Speller(names, relations, scene)
