"""`larc.reproduce`: train what the tables need, score it, and write the results and their page."""

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import torch

from larc.errors import LarcError
from larc.files import PathLike, at, parse_json, read_text, write_whole
from larc.learning.settings import PRESETS
from larc.paper.data import PUBLISHED, Data
from larc.paper.matrices import heat_maps
from larc.paper.page import page
from larc.paper.runs import Run, Test, scores_of
from larc.paper.tables import LAYOUT_TABLES, PRESET_ORDER, TABLES, Cell

RESULTS, PAGE, FIGURE = "results.json", "tables.md", "figure3.png"
_RECIPE = {"epochs": 10, "validation_share": 0.03}
_QUICK_RECIPE = {"epochs": 1, "validation_share": 0, "shape": {"width": 16}}

Scores = dict[Run, dict[Test, dict[str, Any]]]


def reproduce(
    out: PathLike = "runs/paper",
    *,
    data: PathLike | None = None,
    tables: Iterable[str | int] | None = None,
    seeds: int = 1,
    quick: bool = False,
    rules: PathLike | None = None,
    settings: dict[str, Any] | None = None,
    workers: int = 1,
    quiet: bool = False,
) -> dict[str, Any]:
    """Make the paper's tables. Finished runs are not repeated.

    Args:
        out: the folder for the runs, `results.json` and `tables.md`.
        data: the benchmark folder; LARC_DATA if None.
        tables: which to make; those on layouts if None.
        seeds: runs of each setting.
        quick: train briefly, on generated rooms.
        rules: a rules file for every preset.
        settings: changes to every preset's recipe.
        workers: runs to train at once.
        quiet: print nothing.
    """
    folder, names = Path(out), [str(name).lower() for name in tables or LAYOUT_TABLES]
    if unknown := [name for name in names if name not in TABLES or (quick and name == "scans")]:
        raise LarcError(f"there is no table {unknown[0]!r}{' with --quick' * quick}; choose from {', '.join(TABLES)}")
    if seeds < 1 or workers < 1:
        raise LarcError("seeds and workers must be at least 1")
    source = None if quick else _source(data)
    identity = _identity(source)
    with at(folder):
        results: dict[str, Any] = _earlier(folder, identity) | {"quick": quick}
        files, recipe = Data(source, folder / "data"), _QUICK_RECIPE if quick else _RECIPE

    def plain(preset: str, seed: int, table: str) -> Run:
        chosen = PRESETS[preset].changed(recipe | {"seed": seed}).changed(TABLES[table].recipe(preset))
        chosen = chosen.changed(settings or {})
        return Run(chosen, rules=Path(rules) if rules else None)

    runs = [(preset, seed) for seed in range(seeds) for preset in PRESET_ORDER]
    cells = {
        name: [(preset, cell) for preset, seed in runs for cell in TABLES[name].cells(plain(preset, seed, name))]
        for name in names
    }
    with at(folder):
        folder.mkdir(parents=True, exist_ok=True)
        _write(folder, results)
        scores = _run([cell for table in cells.values() for _, cell in table], files, folder / "runs", workers, quiet)
    changes = (settings or {}) | ({"rules": Path(rules).name} if rules else {})
    for name, table in cells.items():
        about = {"seeds": seeds, "epochs": table[0][1].run.settings.epochs, "changes": changes}
        results["tables"][name] = about | _tabulated(table, scores)
    if "figure3" in cells:
        results["matrices"] = {
            preset: scores[plain(preset, 0, "figure3")][Test("")]["matrices"] for preset in PRESET_ORDER
        }
    _write(folder, results)
    return results


def _source(data: PathLike | None) -> Path:
    if not (named := data or os.environ.get("LARC_DATA")):
        raise LarcError("name the benchmark folder with --data or LARC_DATA, or pass --quick")
    return Path(named).resolve()


def _identity(source: Path | None) -> str:
    digest = hashlib.sha256()
    for path in [source / name for name in PUBLISHED.values()] if source else []:
        with at(path):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _earlier(folder: Path, identity: str) -> dict[str, Any]:
    if not (folder / RESULTS).exists():
        if taken := [name for name in (PAGE, FIGURE, "data") if (folder / name).exists()]:
            raise LarcError(f"{taken[0]} is already there; choose another --out")
        return {"data": identity, "tables": {}}
    results = parse_json(read_text(folder / RESULTS))
    if not isinstance(results, dict) or results.get("data") != identity or "tables" not in results:
        raise LarcError(f"{RESULTS} is from other data; choose another --out")
    return results


def _run(cells: list[Cell], data: Data, folder: Path, workers: int, quiet: bool) -> Scores:
    tests: dict[Run, dict[Test, None]] = {}
    for cell in cells:
        tests.setdefault(cell.run, {})[cell.test] = None
        cell.run.files(data)  # before the workers start, so that no two make one file
        for name in filter(None, cell.test):
            data.file(name)
    job = partial(scores_of, data=Data(data.source, data.folder), within=folder)

    def finished() -> Iterator[dict[Test, dict[str, Any]]]:
        if workers == 1:
            yield from map(job, tests, map(list, tests.values()), strict=True)
            return
        with ProcessPoolExecutor(workers, get_context("spawn"), torch.set_num_threads, (1,)) as pool:
            yield from pool.map(job, tests, map(list, tests.values()))

    scores: Scores = {}
    for run, scores[run] in zip(tests, finished(), strict=True):
        if not quiet:
            print(f"run {len(scores)}/{len(tests)} is done: {run.folder(folder)}", file=sys.stderr)
    return scores


def _tabulated(table: list[tuple[str, Cell]], scores: Scores) -> dict[str, Any]:
    rows: dict[str, dict[str, list[float]]] = {}
    test_rows = {}
    for preset, cell in table:
        figures = scores[cell.run][cell.test]
        rows.setdefault(preset, {}).setdefault(cell.column, []).append(float(f"{figures[cell.figure]:.4g}"))
        if "rows" in figures:
            test_rows[cell.test.rows] = figures["rows"]
    return {"test_rows": test_rows, "rows": rows}


def _write(folder: Path, results: dict[str, Any]) -> None:
    write_whole(folder / RESULTS, json.dumps(results, ensure_ascii=False).encode() + b"\n")
    write_whole(folder / PAGE, page(results).encode())
    if "matrices" in results:
        write_whole(folder / FIGURE, heat_maps(results["matrices"]))
