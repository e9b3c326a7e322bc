"""Which runs and scores make each table, and the paper's own figures."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from larc.learning.settings import WITH_POINTS
from larc.paper.runs import SCAN_ROWS, Run, Test

PRESET_ORDER = ("ns3d", "larc", "probabilistic")
ROW_COUNTS = (1_423, 2_846, 4_268, 5_691, 7_113)
SCAN_RECIPE = {"epochs": 8, "true_boxes_too": True}
NOISE_RATIOS = (0.1, 0.2, 0.3, 0.4, 0.5)
CONSTRAINTS: dict[str, dict[str, Any]] = {
    "symmetry": {"weights": {"symmetry": 0}},
    "exclusivity": {"weights": {"exclusivity": 0}},
    "sparsity": {"weights": {"sparsity": 0}},
    "synonyms": {"synonym_rate": 0},
}


def _trial(symmetry: float, exclusivity: float, sparsity: float, synonyms: float, decay: float = 0.3) -> dict[str, Any]:
    weights = {"symmetry": symmetry, "exclusivity": exclusivity, "sparsity": sparsity}
    return {"weights": weights, "synonym_rate": synonyms, "weight_decay": decay}


# Each preset has the same number of trials.
TRIALS: dict[str, list[dict[str, Any]]] = {
    "ns3d": [{"learning_rate": rate, "weight_decay": decay} for rate in (0.001, 0.003, 0.01) for decay in (0.01, 0.3)],
    "larc": [
        _trial(0.1, 0.1, 0.01, 1, 0.01), _trial(0.1, 0.1, 0.01, 0, 0.01), _trial(1, 1, 0.01, 0.3, 0.01),
        _trial(0.1, 0.1, 0.01, 0.3, 0.3), _trial(0.1, 0.1, 0.1, 0.3, 0.3), _trial(0.02, 0.02, 0.01, 1, 0.3),
    ],
    "probabilistic": [
        _trial(0.5, 0.5, 0.2, 0.1), _trial(0.5, 0.5, 0.2, 0.3), _trial(1.5, 1.5, 0.6, 0.1),
        _trial(0.5, 0.5, 0, 0.1), _trial(0, 0, 0, 0.1), _trial(0, 0, 0, 0),
    ],
}  # fmt: skip


class Cell(NamedTuple):
    column: str
    run: Run
    test: Test = Test()
    figure: str = "accuracy"


class Table(NamedTuple):
    title: str
    note: str
    cells: Callable[[Run], Iterator[Cell]]  # one preset's row, from its plain run
    paper: dict[str, tuple[float, ...]]
    recipe: Callable[[str], dict[str, Any]] = lambda preset: {}  # what changes in a preset's plain run


def _changed(run: Run, changes: dict[str, Any]) -> Run:
    return run._replace(settings=run.settings.changed(changes))


def _accuracy(run: Run) -> Iterator[Cell]:
    yield Cell("Test", run)
    yield from (Cell(subset.capitalize(), run, figure=subset) for subset in ("symmetric", "exclusive"))


def _on_scans(run: Run) -> Iterator[Cell]:
    if run.settings.preset != "probabilistic":
        run, test = run._replace(rows=SCAN_ROWS), Test("scanned@test")
        yield Cell("The paper's measure", run, test, "paper")
        yield Cell("Acc@0.25", run, test)
        yield Cell("Acc@0.5", run, test, "acc@0.5")


def _held_out_concepts(run: Run) -> Iterator[Cell]:
    run = run._replace(rows="binary")
    yield Cell("Ternary", run, Test("between"))
    yield from (Cell(kind.capitalize(), run, Test(f"negated@{kind}")) for kind in ("antonym", "complement"))


def _data_efficiency(run: Run) -> Iterator[Cell]:
    return (Cell(f"{count:,}" + "†" * (count > 3_292), run._replace(rows=f"mix@{count}")) for count in ROW_COUNTS)


def _transfer(run: Run) -> Iterator[Cell]:
    yield Cell("Familiar words", run, Test("familiar"))
    yield Cell("All rows", run, Test("scanrefer"))


def _constraints(run: Run) -> Iterator[Cell]:
    yield Cell("As it is", run)
    for name, removal in CONSTRAINTS.items():
        if (without := _changed(run, removal)) != run:
            yield Cell(f"No {name}", without)


def _classification(run: Run) -> Iterator[Cell]:
    yield Cell("With", _changed(run, {"supervision": "labels", "labelled_share": 0, "weights": {"front": 0}}))
    yield Cell("Without", run)


def _noise(run: Run) -> Iterator[Cell]:
    yield Cell("0", run)
    yield from (Cell(str(ratio), run, Test(rooms=f"noisy@{ratio}")) for ratio in NOISE_RATIOS)


def _matrices(run: Run) -> Iterator[Cell]:
    for name in ("symmetry", "exclusivity"):
        yield Cell(f"{name.capitalize()} error", run, Test(""), name)
        yield Cell(f"{name.capitalize()} share", run, Test(""), f"{name} share")


def _tuning(run: Run) -> Iterator[Cell]:
    for trial in TRIALS[run.settings.preset]:
        values = {**trial.get("weights", {}), **{name: value for name, value in trial.items() if name != "weights"}}
        column = ", ".join(f"{name} {value:g}" for name, value in values.items())
        yield Cell(column, _changed(run, trial)._replace(rows="tuning@train"), Test("tuning@test", "train-rooms"))


TABLES = {
    "1": Table(
        "Table 1: accuracy",
        "The symmetric rows are closest and farthest. The exclusive ones are the other binary relations.",
        _accuracy,
        {"NS3D": (27.6, 24.9, 31.2), "LARC": (36.6, 34.5, 38.4)},
    ),
    "scans": Table(
        "Table 1 on scans",
        "Trained on every training room, with a real or a filled scan. Scored on the bundled detector's boxes with an "
        "objectness of 0.2 or more, in the test rooms that have a scan. [Running the paper](../paper.md#on-scans) "
        "lists the departures from the paper.",
        _on_scans,
        {"NS3D": (27.6,), "LARC": (36.6,)},
        lambda preset: WITH_POINTS[preset] | SCAN_RECIPE,
    ),
    "2": Table(
        "Table 2: relations held out of training",
        "No ternary or negated sentence is trained on. The negated sentences are generated from the left, right, front "
        'and back test rows. From "the chair behind the desk", the antonym is "the chair not in front of the desk"; '
        'the complement is "the chair not behind the desk", which means the other of two chairs.',
        _held_out_concepts,
        {"NS3D": (19.1, 16.0), "LARC": (37.4, 32.6)},
    ),
    "3": Table(
        "Table 3: data efficiency",
        "By the number of training rows, in the benchmark's mix of relations. † With closest and farthest rows "
        "regenerated from labels, so not naturally supervised.",
        _data_efficiency,
        {"NS3D": (15.7, 21.6, 22.2, 22.7, 23.1), "LARC": (24.9, 29.1, 32.4, 33.9, 34.8)},
    ),
    "4": Table(
        "Table 4: transfer to ScanRefer",
        "With no training on it. A familiar row has a relation, and only nouns and relations from the training rows.",
        _transfer,
        {"NS3D": (22.4,), "LARC": (32.9,)},
    ),
    "5": Table(
        "Table 5: each constraint removed",
        "A cell is empty where the preset does not use the constraint.",
        _constraints,
        {"LARC": (36.6, 34.9, 35.1, 35.8, 33.4)},
    ),
    "6": Table(
        "Table 6: with and without classification",
        "The classification loss uses every object's label. Labels are still hidden at test time.",
        _classification,
        {"NS3D": (31.6, 27.6), "LARC": (38.2, 36.6)},
    ),
    "7": Table(
        "Table 7: box noise",
        "At test time, each centre and size moves by a uniform ±r times the size. The centroid goes with the centre.",
        _noise,
        {"NS3D": (27.6, 22.9, 20.7, 19.6, 13.8, 10.7), "LARC": (36.6, 35.6, 33.5, 30.2, 24.7, 20.1)},
    ),
    "figure3": Table(
        "Figure 3: the learned matrices",
        "An error is the paper's loss for one entry of a matrix, in 60 test rooms. A share divides that by the loss of "
        "the same entries shuffled, so that merely smaller scores gain nothing. `probabilistic` has probabilities "
        "where the others have scores, so only its shares compare.",
        _matrices,
        {},
    ),
    "tuning": Table(
        "Tuning",
        "Trained on 88% of the training places, and scored on rows about the rest, in the benchmark's mix of "
        "relations, with regenerated closest and farthest rows.",
        _tuning,
        {},
    ),
}
LAYOUT_TABLES = [name for name in TABLES if name not in ("scans", "tuning")]
