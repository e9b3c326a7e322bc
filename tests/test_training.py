import json
import shutil

import pytest
import torch
from rooms import SMALL, read_lines, write_lines

import larc
from larc.learning import training


@pytest.fixture
def arguments(data_set, tmp_path):
    files = ("--scenes", data_set / "scenes.jsonl", "--utterances", data_set / "utterances.jsonl")
    return "train", *files, "--out", tmp_path / "run", "--epochs", 1


def test_concepts_are_learned_from_answers_alone(run, tmp_path):
    for name, seed in (("train", 1), ("test", 2)):
        assert run("generate", "--out", tmp_path / name, "--rooms", 60, "--seed", seed)[0] == 0
    files = {
        name: (tmp_path / name / "scenes.jsonl", tmp_path / name / "utterances.jsonl") for name in ("train", "test")
    }
    larc.train(*files["train"], tmp_path / "run", epochs=14, quiet=True, settings=SMALL)
    assert larc.evaluate(*files["test"], model=tmp_path / "run", labels="hidden").accuracy > 0.6


def test_no_label_front_or_annotation_reaches_the_learner(train, data_set, tmp_path):
    scenes = read_lines(data_set / "scenes.jsonl")
    for item in (item for scene in scenes for item in scene["objects"]):
        del item["label"]
        item.pop("front", None)
    rows = [
        {key: row[key] for key in ("scan_id", "utterance", "target_id")}
        for row in read_lines(data_set / "utterances.jsonl")
    ]
    stripped = train("stripped", write_lines(tmp_path / "s.jsonl", scenes), write_lines(tmp_path / "u.jsonl", rows))
    assert stripped == train("whole") != train("labels", supervision="labels")


def test_the_order_of_objects_does_not_reach_the_learner(train, data_set, tmp_path):
    scenes = [scene | {"objects": scene["objects"][::-1]} for scene in read_lines(data_set / "scenes.jsonl")]
    assert train("reversed", write_lines(tmp_path / "s.jsonl", scenes)) == train("plain")


def test_a_seed_repeats_and_leaves_the_callers_random_numbers_alone(train):
    state = torch.get_rng_state()
    assert train("a", seed=5) == train("b", seed=5) != train("c", seed=6)
    assert torch.equal(state, torch.get_rng_state())


def test_a_resumed_run_ends_as_an_unbroken_one(train, monkeypatch):
    unbroken = train("unbroken", epochs=3, seed=4)
    write = training.write_checkpoint

    def stop_in_the_second_epoch(folder, progress, tensors):
        if len(progress.history) == 2:
            raise KeyboardInterrupt
        write(folder, progress, tensors)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "write_checkpoint", stop_in_the_second_epoch)
        train("broken", epochs=3, seed=4)
    with pytest.raises(larc.LarcError, match="unfinished run; pass --resume"):
        train("broken")
    with pytest.raises(larc.LarcError, match="began with seed 4"):
        train("broken", epochs=3, seed=1, resume=True)
    assert train("broken", epochs=None, resume=True) == unbroken


def test_resume_refuses_other_data(train, data_set, tmp_path):
    train("run")
    fewer = write_lines(tmp_path / "u.jsonl", read_lines(data_set / "utterances.jsonl")[1:])
    with pytest.raises(larc.LarcError, match="began with other data"):
        train("run", utterances=fewer, epochs=3, resume=True)


@pytest.mark.parametrize("rule", ["symmetric", "exclusive", "synonyms"])
def test_each_rule_drives_training(train, tmp_path, rule):
    (tmp_path / "none.toml").write_text("[relations]\n")
    words = '[["closest", "on"]]' if rule == "synonyms" else '["Above"]'
    (tmp_path / "one.toml").write_text(f"[relations]\n{rule} = {words}\n")
    assert train("none", rules=tmp_path / "none.toml") != train("one", rules=tmp_path / "one.toml")
    assert (tmp_path / "one/rules.toml").read_text() == (tmp_path / "one.toml").read_text()


def test_detections_stand_in_for_the_true_boxes(train, data_set, tmp_path):
    scenes = read_lines(data_set / "scenes.jsonl")
    for scene in scenes:
        scene["objects"] = [item | {"id": f"d{index}"} for index, item in enumerate(scene["objects"][::-1])]
    assert train("same boxes", detections=write_lines(tmp_path / "same.jsonl", scenes)) == train("true")
    for item in (item for scene in scenes for item in scene["objects"]):
        item["size"][2] *= 1.2
    assert train("other boxes", detections=write_lines(tmp_path / "other.jsonl", scenes)) != train("true again")


def test_the_command_reports_each_epoch_and_keeps_a_finished_run(run, refused, arguments, tmp_path):
    code, out, err = run(*arguments)
    assert (code, out.strip()) == (0, str(tmp_path / "run"))
    assert "epoch 1/1" in err
    assert "validation accuracy" in err
    assert "No label" in (tmp_path / "run/card.md").read_text()
    weights = (tmp_path / "run/weights.safetensors").read_bytes()
    assert "finished run" in refused(*arguments, "--seed", 1)
    assert (tmp_path / "run/weights.safetensors").read_bytes() == weights
    assert run(*arguments, "--seed", 1, "--overwrite")[0] == 0
    assert (tmp_path / "run/weights.safetensors").read_bytes() != weights


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[relations\n", "line 1"),
        ("[relations]\nsymetric = []", "unknown field `symetric`"),
        ('[relations]\nsymmetric = ["near"]\nexclusive = ["near"]', "both symmetric and exclusive"),
    ],
)
def test_bad_rules_are_refused(refused, arguments, tmp_path, text, cause):
    (tmp_path / "rules.toml").write_text(text)
    assert cause in refused(*arguments, "--rules", tmp_path / "rules.toml")
    assert not (tmp_path / "run").exists()


def edit_config(**changes):
    return lambda path: path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("weights.safetensors", lambda path: path.write_bytes(path.read_bytes()[:-4] + b"oops"), "damaged"),
        ("weights.safetensors", lambda path: path.unlink(), "No such file"),
        ("rules.toml", lambda path: path.unlink(), "No such file"),
        ("config.json", lambda path: path.write_text("{"), "not valid JSON"),
        ("config.json", lambda path: path.write_text("[]"), "damaged"),
        ("config.json", edit_config(format_version=99), "format version 99"),
        ("config.json", edit_config(shape={"width": 8, "layers": 1}), "do not fit"),
    ],
)
def test_a_damaged_model_is_refused(refused, room_file, tmp_path, file, damage, cause):
    shutil.copytree(larc.storage.BUNDLED["natural"], tmp_path / "model")
    damage(tmp_path / "model" / file)
    message = refused("ground", room_file, "the chair", "--model", tmp_path / "model")
    assert file in message
    assert cause in message
