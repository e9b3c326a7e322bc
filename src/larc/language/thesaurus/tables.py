"""The bundled, model-labelled tables of words. The head of each file explains its form."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parents[2] / "bundled" / "thesaurus"
_MARK = re.compile(r" ([<~?+]) ")
_INDENT = 2


class Group(NamedTuple):
    """The names of one thing. Other groups are referred to by their first names."""

    names: tuple[str, ...]
    parent: Group | None
    is_usual: bool  # so usual a kind that its parent's name will do
    marked: dict[str, tuple[str, ...]]  # the words after each mark

    @property
    def id(self) -> str:
        return self.names[0]

    def lineage(self) -> list[Group]:
        """The group, then each one that it is indented under."""
        return [self, *self.parent.lineage()] if self.parent else [self]

    def stands_for(self) -> list[Group]:
        """The broader groups whose names will do for this one."""
        return [self.parent, *self.parent.stands_for()] if self.parent and self.is_usual else []


def rows(table: str) -> list[str]:
    """A table's lines, without comments and blank ones."""
    lines = (_FOLDER / f"{table}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@cache
def groups_by_name(table: str) -> dict[str, list[Group]]:
    """The groups of an indented table that have each name."""
    named: dict[str, list[Group]] = {}
    path: list[Group] = []
    for line in rows(table):
        text = line.lstrip()
        del path[(len(line) - len(text)) // _INDENT :]
        for written in text.split(" | "):
            names, *rest = _MARK.split(written.removeprefix("*"))
            marked = {rest[at]: tuple(rest[at + 1].split(", ")) for at in range(0, len(rest), 2)}
            group = Group(tuple(names.split(", ")), path[-1] if path else None, written.startswith("*"), marked)
            for name in group.names:
                named.setdefault(name, []).append(group)
        path.append(group)
    return named


@cache
def loose_words() -> frozenset[str]:
    """The words that are said of several unlike things: "file", "pad"."""
    groups = (group for named in groups_by_name("things").values() for group in named)
    return frozenset(word for group in groups for word in group.marked.get("~", ()))


def things(name: str) -> list[Group]:
    """The everyday things that have this name, spelt just so."""
    return groups_by_name("things").get(name, [])
