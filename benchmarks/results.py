"""Make docs/results.md's tables from docs/results.json, after measuring again those that are named."""

import argparse
import json
import os
import re
from collections.abc import Callable
from pathlib import Path

import larc

DOCS = Path(__file__).parents[1] / "docs"
Table = list[list[str]]  # the headings, and then the rows
_MARKED = re.compile(r"(?m)^(<!-- table: ([\w-]+) -->\n)(?:\|.*\n)*")


def page(text: str, tables: dict[str, Table]) -> str:
    """The text, with each table beneath its mark."""

    def written(mark: re.Match[str]) -> str:
        headings, *rows = (f"| {' | '.join(row)} |".replace("  |", " |") for row in tables[mark[2]])
        return mark[1] + "\n".join([headings, "|---" * len(tables[mark[2]][0]) + "|", *rows]) + "\n"

    return _MARKED.sub(written, text)


def accuracy(data: Path) -> dict[str, Table]:
    import accuracy

    return {"accuracy": accuracy.table(data), "found": accuracy.found_table(data)}


def aliases(data: Path) -> dict[str, Table]:
    import aliases

    return {"aliases": aliases.table(data)}


def truth(data: Path) -> dict[str, Table]:
    import truth

    clauses, wider, scans = (part(data, larc.load(), "val") for part in (truth.clauses, truth.wider, truth.scans))

    def shares(figures: dict[str, float]) -> list[str]:
        return [f"{figures['found']:.1f}", f"{figures['not_found']:.1f}"]

    titles = {"true": "True"} | {kind: f"With a false {kind}" for kind in ("colour", "relation", "distance")}
    nouns = {"absent": "A common noun that the room lacks", "present": "A noun that is there, and was detected"}
    return {
        "false-clauses": [
            ["Sentence", "Cases", "`found`", "`not_found`", "Scored 0.8: `found`", "`not_found`"],
            *(
                [title, f"{its['cases']:,}", *shares(its), *shares(clauses["scored"][kind])]
                for kind, title in titles.items()
                for its in [clauses["certain"][kind]]
            ),
        ],
        "absent-nouns": [
            ['"The X"', "Cases", "`found`", "`not_found`"],
            *([title, str(scans[kind]["cases"]), *shares(scans[kind])] for kind, title in nouns.items()),
        ],
        "wider": [
            ["Set", "Rows", "Accuracy of `ranking[0]`", "Mean F1 of `ids`"],
            *(
                [title, str(its["rows"]), f"{its['accuracy']:.1f}", f"{its['f1']:.1f}"]
                for title in ("Anywhere3D", "Beacon3D")
                for its in [wider[title.lower()]]
            ),
        ],
    }


def release(data: Path) -> dict[str, Table]:
    import against_release
    from timing import duration

    rows = [
        [
            title,
            *(f"{its:.2f}" if title.endswith("GB") else duration(its) for its in (before, now)),
            f"{before / now:.1f}",
        ]
        for title, figures in against_release.figures().items()
        for before, now in [(figures["before"], figures["now"])]
    ]
    return {"release": [["Job", "0.2.0", "Now", "Times better"], *rows]}


def speed(data: Path) -> dict[str, Table]:
    import speed

    return speed.tables()


def search(data: Path) -> dict[str, Table]:
    import search

    return search.tables(data)


MEASURES: dict[str, Callable[[Path], dict[str, Table]]] = {
    measure.__name__: measure for measure in (accuracy, aliases, truth, release, speed, search)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", help=f"any of {', '.join(MEASURES)}")
    measured = {}
    for name in parser.parse_args().measures:
        measured |= MEASURES[name](Path(os.environ["LARC_DATA"]))
    tables = json.loads((DOCS / "results.json").read_bytes()) | measured
    lines = (
        f"{json.dumps(name)}: [\n" + ",\n".join(f" {json.dumps(row)}" for row in rows) for name, rows in tables.items()
    )
    (DOCS / "results.json").write_text("{\n" + "\n],\n".join(lines) + "\n]\n}\n", encoding="utf-8")
    (DOCS / "results.md").write_text(page((DOCS / "results.md").read_text("utf-8"), tables), encoding="utf-8")
