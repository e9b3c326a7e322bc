import re
import runpy
from pathlib import Path

import pytest

PRINTED = {
    "arrays": r"'couch': 'couch'(?s:.*)above the couch is the picture",
    "log_and_callback": r"epoch 2: naming loss \d(?s:.*)epoch,loss,loss_prediction,.*\n1,.*\n2,",
    "own_features": "the candle is candle",
    "own_parts": r"Answer\(",
    "predictions": r"Overall,Easy,Hard(?s:.*)'object_id': '41', 'ann_id': '0', 'bbox': \[\[",
}
EXAMPLES = sorted((Path(__file__).parents[1] / "examples/research").glob("*.py"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_runs(tmp_path, monkeypatch, capsys, example):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(example))
    assert re.search(PRINTED[example.stem], capsys.readouterr().out)
    assert all(path.is_relative_to("runs/examples") for path in Path().rglob("*") if path.is_file())
