"""Captions, and the tables that say what each is of."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from larc.errors import LarcError
from larc.files import at, read_records, read_text

MAX_TEXT_LENGTH = 1_000
_COLUMNS = {
    "caption": ("caption", "answer", "utterance", "description", "text"),
    "question": ("question", "instruction"),
    "image": ("image", "photo", "file", "filename", "path"),
    "scan_id": ("scanid", "sceneid"),
    "target_id": ("targetid", "objectid"),
    "row": ("row",),
}
_NAMES = {name: key for key, names in _COLUMNS.items() for name in names}

Rows = list[tuple[str, dict[str, str]]]


def checked_texts(texts: Iterable[Any]) -> list[str]:
    checked = [texts] if isinstance(texts, str) else list(texts)
    for text in checked:
        if not isinstance(text, str) or not text.strip():
            raise LarcError(f"expected some text, not {text!r:.40}")
        if len(text) > MAX_TEXT_LENGTH:
            raise LarcError(f"the text is over the limit of {MAX_TEXT_LENGTH:,} characters")
    return checked


def read_captions(path: Path) -> list[str]:
    """A table's captions, or a text file's lines."""
    if path.suffix.lower() != ".txt":
        return captions_and_questions(read_rows(path, ["caption"]))[0]
    with at(path):
        return checked_texts(filter(None, map(str.strip, read_text(path).splitlines())))


def read_rows(path: Path, needed: list[str]) -> Rows:
    def missing(keys: Collection[str]) -> list[str]:
        return [key for key in needed if key not in keys]

    rows = []
    with at(path):
        for place, row in read_records(path, _NAMES, missing):
            with at(place):
                if lacking := missing(row):
                    raise LarcError(f"{lacking[0]} is missing or empty")
                checked_texts(row[key] for key in ("caption", "question") if key in row)
            if "image" in row:  # beside the table, and perhaps written on Windows
                row["image"] = str(path.parent / row["image"].replace("\\", "/"))
            rows.append((f"{path}: {place}", row))
        if not rows:
            raise LarcError("the file has no rows")
    return rows


def captions_and_questions(rows: Rows) -> tuple[list[str], list[str]]:
    return [row["caption"] for _, row in rows], [row.get("question", "") for _, row in rows]
