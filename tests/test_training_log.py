import csv

import pytest

import larc


def read_log(folder):
    with (folder / "log.csv").open(newline="") as file:
        return [{name: float(cell) for name, cell in row.items()} for row in csv.DictReader(file)]


def test_the_log_and_the_callback_get_every_term_across_a_break(train, tmp_path):
    told = []

    def note(row, model):
        assert model.ground(larc.generate_room(0), "the chair").ranking
        told.append(row)

    def stop(row, model):
        raise KeyboardInterrupt

    train("unbroken", callback=note)
    rows = read_log(tmp_path / "unbroken")
    assert rows == told
    assert [row["epoch"] for row in rows] == [1, 2]
    for row in rows:
        terms = {name: term for name, term in row.items() if name.startswith("loss_")}
        assert sum(terms.values()) == pytest.approx(row["loss"])
        assert min(terms[f"loss_{name}"] for name in ("prediction", "naming", "sparsity")) > 0
        assert 0 <= row["validation_accuracy"] <= 1
        assert row["validation_loss"] > 0

    with pytest.raises(KeyboardInterrupt):
        train("broken", callback=stop)
    (tmp_path / "broken/log.csv").unlink()
    train("broken", resume=True)
    assert read_log(tmp_path / "broken") == rows


def test_someone_elses_log_is_not_replaced(train, tmp_path):
    (tmp_path / "log.csv").write_text("mine")
    with pytest.raises(larc.LarcError, match=r"would replace log\.csv"):
        train(".")
