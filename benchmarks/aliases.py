"""How much natural supervision owes to the aliases in the bundled rules, for `results.py aliases`."""

import re
import tempfile
from pathlib import Path

from accuracy import NR3D, SR3D, TRUE

import larc
from larc.language.rules import read_rules

SENTENCES = ("referit3d/sr3d_train.csv", "referit3d/nr3d_train_more.csv", "scanrefer/train.json")
RECIPE = {"epochs": 6, "optimizer": "muon", "shape": {"width": 64, "layers": 2}}


def table(data: Path) -> list[list[str]]:
    whole = read_rules(None).text
    rules = {"With the aliases": whole, "Without": re.sub(r"(?ms)^\[nouns\.aliases\].*?(?=^\[)", "", whole)}
    rows = [["Rules", "Nouns learned", "Sr3D test", "Nr3D dev"]]
    for title, text in rules.items():
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "changed.toml")).write_text(text, "utf-8")
            files = data / "scannet/layouts_train.jsonl", [data / file for file in SENTENCES]
            model = larc.train(*files, Path(folder, "run"), rules=path, settings=RECIPE, quiet=True)
        reports = (larc.evaluate(data / TRUE, data / sentences, model=model) for sentences in (SR3D, NR3D))
        rows.append([title, str(len(model.nouns)), *(f"{100 * report.accuracy:.1f}" for report in reports)])
    return rows
