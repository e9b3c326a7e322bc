"""The rules file: what is known about words before any room is seen."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from larc.errors import LarcError
from larc.files import PathLike, at, read_text
from larc.language.senses import relation_name
from larc.language.words import plain_name

DEFAULT_RULES = Path(__file__).parents[1] / "bundled" / "rules.toml"


class _Relations(msgspec.Struct, forbid_unknown_fields=True):
    symmetric: list[str] = []
    exclusive: list[str] = []
    distances: list[str] = []
    synonyms: list[list[str]] = []


class _Nouns(msgspec.Struct, forbid_unknown_fields=True):
    synonyms: list[list[str]] = []
    aliases: dict[str, list[str]] = {}
    kinds: dict[str, list[str]] = {}


class _File(msgspec.Struct, forbid_unknown_fields=True):
    relations: _Relations = msgspec.field(default_factory=_Relations)
    nouns: _Nouns = msgspec.field(default_factory=_Nouns)


@dataclass(frozen=True)
class Rules:
    text: str  # the file as written, comments and all
    symmetric: list[str]
    exclusive: list[str]
    distances: list[str]
    relation_synonyms: list[list[str]]
    noun_synonyms: list[list[str]]
    aliases: dict[str, list[str]]
    kinds: dict[str, list[str]]


def read_rules(path: PathLike | None = None) -> Rules:
    file = Path(path or DEFAULT_RULES)
    with at(file):
        text = read_text(file)
        try:
            written = msgspec.convert(tomllib.loads(text), _File)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
            raise LarcError(f"not a valid rules file: {error}") from None
        relations, nouns = written.relations, written.nouns
        rules = Rules(
            text,
            _relations(relations.symmetric),
            _relations(relations.exclusive),
            _relations(relations.distances),
            [_relations(group) for group in relations.synonyms],
            [_nouns(group) for group in nouns.synonyms],
            _noun_table(nouns.aliases),
            _noun_table(nouns.kinds),
        )
        if both := sorted(set(rules.symmetric) & set(rules.exclusive)):
            raise LarcError(f"{both[0]!r} is listed as both symmetric and exclusive")
    return rules


def _relations(words: list[str]) -> list[str]:
    return [relation_name(word) for word in _nouns(words)]


def _nouns(words: list[str]) -> list[str]:
    return [name for word in words if (name := plain_name(word))]


def _noun_table(table: dict[str, list[str]]) -> dict[str, list[str]]:
    return {plain_name(noun): _nouns(others) for noun, others in table.items()}
