"""The page of tables, made from the results alone."""

from collections.abc import Sequence
from statistics import mean, stdev
from typing import Any

from larc.paper.tables import TABLES

_INTRODUCTION = """# The paper's tables

`larc reproduce` makes this page from [results.json](results.json). Accuracies are in %, with labels hidden. Where there
are several seeds, a cell is their mean ± their standard deviation.

**The paper's rows are for orientation, and are not like for like.** The paper trains and scores on VoteNet's boxes with
coloured points, with 28,460 training rows, and GPT as its parser. Unless a table says otherwise, the presets here:

- get the true boxes, with mean colour and centroid and no points, and see the whole room;
- train on the 14,992 published Sr3D rows at hand, of which 18% are closest or farthest, against 81% at test;
- share larc's parser, its noun aliases and its model-labelled rules, where left, right, front and behind are not
  exclusive;
- get the same supervision (answers alone), the same epochs and the same number of tuning trials. The design of
  `probabilistic` had more trials before these.
"""
_QUICK = "\n**These are `--quick` figures, from a few generated rooms. They only show that every table runs.**\n"


def page(results: dict[str, Any]) -> str:
    parts = [_INTRODUCTION + _QUICK * results["quick"]]
    for name, table in TABLES.items():
        if found := results["tables"].get(name):
            changes = "".join(f" `{key}` is {value}." for key, value in found["changes"].items())
            counts = "; ".join(f"{rows:,}" for rows in dict.fromkeys(found["test_rows"].values()))
            protocol = f"Seeds: {found['seeds']}. Epochs: {found['epochs']}." + f" Test rows: {counts}." * bool(counts)
            parts.append(f"## {table.title}\n\n{table.note} {protocol}{changes}\n\n{_table(name, found['rows'])}")
            if name == "figure3":
                parts.append("![Heat maps of four relations' matrices in one room, for each preset](figure3.png)\n")
    return "\n".join(parts)


def _table(name: str, rows: dict[str, dict[str, list[float]]]) -> str:
    style = ".3g" if name == "figure3" else ".1f"

    def cell(values: Sequence[float]) -> str:
        return f"{mean(values):{style}}" + (f" ± {stdev(values):{style}}" if values[1:] else "") if values else ""

    if name == "tuning":
        lines = [["Preset", "Trial", "Accuracy"]]
        lines += [[f"`{preset}`", trial, cell(row[trial])] for preset, row in rows.items() for trial in row]
    else:
        columns = list(dict.fromkeys(column for row in rows.values() for column in row))
        lines = [["", *columns]]
        lines += [[f"`{preset}`", *(cell(row.get(column, [])) for column in columns)] for preset, row in rows.items()]
        for model, figures in TABLES[name].paper.items():
            lines.append([f"*The paper's {model}*", *(f"*{figure}*" for figure in figures), *[""] * len(columns)])
    width = len(lines[0])
    return "".join(f"| {' | '.join(line[:width])} |\n" for line in [lines[0], ["---"] * width, *lines[1:]])
