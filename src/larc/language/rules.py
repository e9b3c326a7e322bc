"""The rules file: what is known about words before any room is seen."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from larc.errors import LarcError
from larc.files import PathLike, at, read_text
from larc.language.formulas import Formula, defined_name, expand, read_formula
from larc.language.names import relation_name
from larc.language.words import RelationWords, plain_name

DEFAULT_RULES = Path(__file__).parents[1] / "bundled" / "rules.toml"
MAX_RULES_LENGTH = 1_000_000


class RelationRules(msgspec.Struct, forbid_unknown_fields=True):
    symmetric: list[str] = []
    exclusive: list[str] = []
    distances: list[str] = []
    synonyms: list[list[str]] = []
    antonyms: list[tuple[str, str]] = []
    definitions: dict[str, str] = {}


class NounRules(msgspec.Struct, forbid_unknown_fields=True):
    synonyms: list[list[str]] = []
    aliases: dict[str, list[str]] = {}
    kinds: dict[str, list[str]] = {}


class RulesFile(msgspec.Struct, forbid_unknown_fields=True):
    relations: RelationRules = msgspec.field(default_factory=RelationRules)
    nouns: NounRules = msgspec.field(default_factory=NounRules)


@dataclass(frozen=True)
class Rules:
    text: str  # the file as written, comments and all
    symmetric: list[str]
    exclusive: list[str]
    distances: list[str]
    relation_synonyms: list[list[str]]
    antonyms: list[tuple[str, str]]
    definitions: dict[str, Formula]
    noun_synonyms: list[list[str]]
    aliases: dict[str, list[str]]
    kinds: dict[str, list[str]]

    @classmethod
    def of(cls, written: RulesFile, text: str) -> Rules:
        """The file's words in their plain spellings. The rules may still contradict each other."""
        relations, nouns = written.relations, written.nouns
        definitions = {}
        for name, definition in relations.definitions.items():
            with at(f"the definition of {name!r}"):
                if not plain_name(name):
                    raise LarcError("the name has no word in it")
                definitions[defined_name(plain_name(name))] = read_formula(definition)
        return cls(
            text,
            _relations(relations.symmetric),
            _relations(relations.exclusive),
            _relations(relations.distances),
            [_relations(group) for group in relations.synonyms],
            [(pair[0], pair[-1]) for words in relations.antonyms if (pair := _relations([*words]))],
            definitions,
            [_nouns(group) for group in nouns.synonyms],
            _noun_table(nouns.aliases),
            _noun_table(nouns.kinds),
        )

    @property
    def relation_words(self) -> RelationWords:
        ternary = (name for name in self.definitions if expand(name, self.definitions).is_ternary)
        return RelationWords.beyond_lexicon(self.definitions, ternary)

    def faults(self) -> list[str]:
        """The contradictions that make the rules unusable."""
        both = sorted(set(self.symmetric) & set(self.exclusive))
        faults = [f"{name!r} is listed as both symmetric and exclusive" for name in both]
        for name in self.definitions:
            try:
                expand(name, self.definitions)
            except LarcError as error:
                return [*faults, str(error)]
        return faults


def read_rules(path: PathLike | None = None, added_to: Rules | None = None) -> Rules:
    """The bundled rules, or a file's. Those `added_to` other rules join them, and win where they differ."""
    file = Path(path or DEFAULT_RULES)
    with at(file):
        text = read_text(file, MAX_RULES_LENGTH)
        written = parse_rules(text)
        if added_to:
            both = _merged(*map(msgspec.to_builtins, (parse_rules(added_to.text), written)))
            written = msgspec.convert(both, RulesFile)
            text = msgspec.toml.encode(written).decode()
        rules = Rules.of(written, text)
        if faults := rules.faults():
            raise LarcError(faults[0])
    return rules


def parse_rules(text: str) -> RulesFile:
    try:
        return msgspec.convert(_lower_keys(tomllib.loads(text)), RulesFile)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise LarcError(f"not a valid rules file: {error}") from None


def _lower_keys(table: Mapping[str, Any], levels: int = 2) -> dict[str, Any]:
    """Headings in any letter case. The words beneath them keep theirs, which `plain_name` reads."""
    return {
        key.lower(): _lower_keys(value, levels - 1) if levels > 1 and isinstance(value, dict) else value
        for key, value in table.items()
    }


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict):
        return old | {key: _merged(old[key], value) if key in old else value for key, value in new.items()}
    return [*(item for item in new if item not in old), *old] if isinstance(old, list) else new


def _relations(words: list[str]) -> list[str]:
    return [relation_name(word) for word in _nouns(words)]


def _nouns(words: list[str]) -> list[str]:
    return [name for word in words if (name := plain_name(word))]


def _noun_table(table: dict[str, list[str]]) -> dict[str, list[str]]:
    return {plain_name(noun): _nouns(others) for noun, others in table.items()}
