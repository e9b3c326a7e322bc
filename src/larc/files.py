"""Reading the text, JSON and tables that users write, and writing files whole or not at all."""

import csv
import io
import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from larc.errors import LarcError

PathLike = str | os.PathLike[str]
MAX_FILE_BYTES = 1_000_000_000
OTHER_COLUMN = "+"
_HEADER_SEARCH_ROWS = 30


@contextmanager
def at(place: object) -> Iterator[None]:
    """Put the place before any complaint about the input or the file system."""
    try:
        yield
    except LarcError as error:
        raise LarcError(f"{place}: {error}") from None
    except OSError as error:
        raise LarcError(f"{place}: {error.strerror or error}") from None


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES) -> str:
    if path.stat().st_size > most_bytes:
        raise LarcError(f"the file is over the limit of {most_bytes // 1_000_000:,} MB")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise LarcError(f"byte {error.start}: the text is not UTF-8; save the file as UTF-8") from None
    if not text.strip():
        raise LarcError("the file is empty")
    return text


def parse_json(text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise LarcError(f"line {line}, column {error.colno}: not valid JSON ({error.msg})") from None
    except RecursionError, ValueError:
        raise LarcError(f"line {first_line}: the JSON is nested too deeply, or a number is too long") from None


def _lines(text: str) -> Iterator[str]:
    """One at a time, so that a file which is refused early is never split."""
    return (line[0] for line in re.finditer(r".*\n|.+", text))


def json_lines(text: str) -> Iterator[tuple[str, Any]]:
    """Each record, with its place."""
    for number, line in enumerate(_lines(text), 1):
        if line.strip():
            yield f"line {number}", parse_json(line.removesuffix("\n"), number)


def field_name(heading: str) -> str:
    """One spelling for `Scan ID`, `scan-id` and `scanId`."""
    return re.sub(r"[\W_]+", "", heading.lower().replace("\N{DEGREE SIGN}", "deg"))


def typed_id(cell: str) -> int | str:
    """An id from a table, where a whole number may have been written as `7.0`."""
    whole = re.fullmatch(r"(0|-?[1-9][0-9]{0,18})([.,]0+)?", cell)
    return int(whole[1]) if whole else cell


def written_numbers(cell: str) -> tuple[float, ...] | None:
    """From "1,2.5", "[1, 2.5]", "1 2.5" or, with decimal commas, "1; 2,5". None if the cell holds anything else."""
    text = cell.strip(" []()").replace("\N{MINUS SIGN}", "-")
    spaced = re.split(r"\s*,\s+|\s*;\s*|\s+", text)
    parts = [part.replace(",", ".") for part in spaced] if len(spaced) > 1 else text.split(",")
    try:
        return tuple(map(float, parts))
    except ValueError:
        return None


def table_rows(
    text: str, names: Mapping[str, str], missing: Callable[[Collection[str]], list[str]], keep_others: bool = False
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place and filled cells. `names` maps `field_name`s to keys; `missing` lists what a header lacks.

    With `keep_others`, any other column's key is `OTHER_COLUMN` and its heading.
    """

    def rows(separator: str) -> Any:
        return csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=separator == chosen)

    def keys(row: list[str]) -> dict[int, str]:
        return {column: names[name] for column, cell in enumerate(row) if (name := field_name(cell)) in names}

    chosen, reader = "", None
    try:
        # The header is the first row, under any separator, that lacks the fewest columns.
        lacking, above, chosen = min(
            (
                (missing(keys(row).values()), number, separator)
                for separator in ",;\t|"
                for number, row in enumerate(islice(rows(separator), _HEADER_SEARCH_ROWS))
            ),
            key=lambda found: (len(found[0]), found[1]),
        )
        if lacking:
            raise LarcError(f"the header has no column for {', '.join(lacking)}")
        reader = rows(chosen)
        header = next(islice(reader, above, None))
        columns = keys(header)
        if twice := [key for key in columns.values() if list(columns.values()).count(key) > 1]:
            raise LarcError(f"line {reader.line_num}: two columns give {twice[0]}")
        others = _other_columns(header, columns) if keep_others else {}
        for row in reader:
            if any(cell.strip() for cell in row[len(header) :]):
                raise LarcError(
                    f"line {reader.line_num}: {len(row)} cells under {len(header)} headings; "
                    f"put quotes round text that holds {chosen!r}"
                )
            if (cells := _filled_cells(row, columns)) and row != header:
                yield f"line {reader.line_num}", cells | _filled_cells(row, others)
    except csv.Error as error:
        raise LarcError(f"line {reader.line_num if reader else 1}: not valid CSV ({error})") from None


def _other_columns(header: list[str], known: Collection[int]) -> dict[int, str]:
    """A heading that comes again is numbered, as in `note 2`."""
    keys, seen = {}, Counter[str]()
    for column, cell in enumerate(header):
        if (heading := cell.strip().lower()) and column not in known:
            seen[heading] += 1
            keys[column] = OTHER_COLUMN + (heading if seen[heading] == 1 else f"{heading} {seen[heading]}")
    return keys


def _filled_cells(row: list[str], keys: Mapping[int, str]) -> dict[str, str]:
    return {key: cell for column, key in keys.items() if column < len(row) and (cell := row[column].strip())}


def read_records(
    path: Path, names: Mapping[str, str], missing: Callable[[Collection[str]], list[str]]
) -> Iterator[tuple[str, dict[str, str]]]:
    """As `table_rows`, from a CSV, JSON or JSON Lines file."""
    key_of = cache(lambda heading: names.get(field_name(heading)))

    def cells(record: Any) -> dict[str, str]:
        fields = record.items() if isinstance(record, dict) else ()
        return {key: cell for name, value in fields if (key := key_of(name)) and (cell := _as_cell(value))}

    if is_table(path):
        return table_rows(read_text(path), names, missing)
    return ((place, cells(record)) for place, record in json_records(path))


def _as_cell(value: Any) -> str:
    """A vector is written out. Anything else that is nested is left empty."""
    if isinstance(value, dict):
        value = [value[axis] for axis in "xyz" if axis in value]
    if isinstance(value, list):
        return str(value) if len(value) > 1 and all(isinstance(part, int | float) for part in value) else ""
    return "" if value is None else str(value).strip()


def is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv")


def json_records(path: Path) -> Iterator[tuple[str, Any]]:
    """Each record of a JSON or JSON Lines file, with its place."""
    match path.suffix.lower():
        case ".jsonl" | ".ndjson":
            return json_lines(read_text(path))
        case ".json":
            records = parse_json(read_text(path))
            listed = records if isinstance(records, list) else [records]
            return ((f"item {index}", record) for index, record in enumerate(listed))
    raise LarcError("the file must be .csv, .json or .jsonl")


def write_whole(path: Path, content: bytes) -> None:
    write_together({path: content})


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Nothing is replaced until all is on the disk; then the files take their names in order."""
    partials = {path: path.with_name(f".{path.name[:200]}.{os.urandom(4).hex()}.partial") for path in contents}
    try:
        for path, partial in partials.items():
            with at(path), partial.open("xb") as file:
                if path.exists():  # a private file stays private
                    shutil.copymode(path, partial)
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, partial in partials.items():
            with at(path):
                partial.replace(path)
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink()


def as_json_lines(records: Iterable[Any]) -> bytes:
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def write_json_lines(path: Path, records: Iterable[Any]) -> None:
    write_whole(path, as_json_lines(records))


def as_csv(records: Sequence[Mapping[str, Any]]) -> bytes:
    """A column for each key. Text that a spreadsheet would run as a formula gets a quote before it."""

    def cell(value: Any) -> Any:
        is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_formula and not re.fullmatch(r"-[0-9.]+", value) else value

    keys = dict.fromkeys(key for record in records for key in record)
    text = io.StringIO()
    rows = ([record.get(key) for key in keys] for record in records)
    csv.writer(text).writerows(map(cell, row) for row in (keys, *rows))
    return text.getvalue().encode(errors="backslashreplace")


def cache_folder() -> Path:
    """Where results that can be made again are kept. It is private to the user."""
    import platformdirs

    folder = Path(os.environ.get("LARC_CACHE") or platformdirs.user_cache_dir("larc"))
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
