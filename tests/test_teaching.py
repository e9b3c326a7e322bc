import re

import pytest
from rooms import box, write_lines

import larc

ROOMS = [larc.generate_room(seed) for seed in range(100, 160)]
TAUGHT, OTHERS = ROOMS[:30], ROOMS[30:]


@pytest.fixture
def teach(tmp_path):
    def teach(rows, init="default", name="taught", **options):
        scenes = write_lines(tmp_path / "rooms.jsonl", [room.to_dict() for room in TAUGHT])
        larc.train(
            scenes, write_lines(tmp_path / "rows.jsonl", rows), tmp_path / name, init=init, quiet=True, **options
        )
        return larc.load(tmp_path / name)

    return teach


def renamed(rooms, pattern, word, relations):
    rows = (row for room in rooms for row in larc.generate_sentences(room, 200, relations=relations))
    found = [
        row | {"utterance": new} for row in rows if (new := re.sub(pattern, word, row["utterance"])) != row["utterance"]
    ]
    return found[:: len(found) // 40]


def accuracy(model, rows, labels=True):
    rooms = {room.id: room if labels else room.without_labels() for room in ROOMS}
    answers = [model.ground(rooms[row["scan_id"]], row["utterance"]) for row in rows]
    right = [its.status != "not_found" and its.best == row["target_id"] for its, row in zip(answers, rows, strict=True)]
    return sum(right) / len(rows)


def rankings(model):
    texts = [row["utterance"] for row in larc.generate_sentences(OTHERS[0], 30)]
    answers = model.ground_many(OTHERS[0].without_labels(), texts)
    return [entry["probability"] for answer in answers for entry in answer.ranking]


def test_a_noun_and_then_a_relation_are_learned_and_nothing_is_forgotten(teach, model, tmp_path):
    nouns = [
        renamed(rooms, "the monitor that", "the blicket that", ["closest", "farthest"]) for rooms in (TAUGHT, OTHERS)
    ]
    first = teach(nouns[0][::4][:10])
    assert accuracy(model, nouns[1]) == 0
    assert accuracy(first, nouns[1]) > 0.85
    assert accuracy(first, nouns[1], labels=False) > 0.5

    relations = [
        renamed(rooms, "(far|farthest|furthest)( away)? from", "zorp to", ["farthest"]) for rooms in (TAUGHT, OTHERS)
    ]
    second = teach(relations[0][::2][:20], init=tmp_path / "taught", name="again")
    assert accuracy(second, relations[1]) > 0.9
    assert accuracy(second, nouns[1]) == accuracy(first, nouns[1])
    assert rankings(second) == pytest.approx(rankings(model), abs=1e-4)
    assert "non-commercial" in (tmp_path / "again/card.md").read_text()


def test_a_wrong_answer_is_corrected(teach, model):
    rows = [row for row in larc.generate_sentences(TAUGHT[0], 60) if accuracy(model, [row], labels=False) == 0][:2]
    assert len(rows) == 2
    first = teach(rows[:1])
    both = teach(rows[1:], init=first, name="again")
    assert accuracy(both, rows, labels=False) == 1
    # Generated rooms have near copies of the corrected objects, whose names move too.
    assert sum(abs(new - old) > 0.1 for new, old in zip(rankings(both), rankings(model), strict=True)) <= 15  # of 780


def test_teaching_says_which_triple_did_not_take(run, room_file, tmp_path):
    scene = larc.read_scene(room_file)
    plant = next(item.id for item in scene.objects if item.label == "plant")
    rows = [{"scan_id": scene.id, "utterance": text, "target_id": plant} for text in ("the fern", "the couch")]
    files = "--scenes", room_file, "--utterances", write_lines(tmp_path / "rows.jsonl", rows)
    code, _, err = run("train", "--init", "default", *files, "--out", tmp_path / "taught")
    assert code == 0
    assert "1 of 2 triples are now answered rightly; the first that is not is 'the couch' (another object)" in err


def test_the_model_being_taught_is_never_replaced(teach, tmp_path):
    rows = larc.generate_sentences(TAUGHT[0], 3)
    teach(rows, epochs=1)
    with pytest.raises(larc.LarcError, match="this is the model to be taught"):
        teach(rows, init=tmp_path / "taught", overwrite=True)
    with pytest.raises(larc.LarcError, match="keeps the model's own preset"):
        teach(rows, name="other", preset="ns3d")


def test_only_a_sure_answer_counts_as_taught(run, tmp_path):
    twins = {"id": "twins", "objects": [box("a", 1, 1, label="chair"), box("b", 3, 1, label="chair")]}
    rows = [{"scan_id": "twins", "utterance": "the chair", "target_id": target} for target in "ba"]
    rows.append({"scan_id": "twins", "utterance": "the left chair", "target_id": "b", "viewer": "2,9"})
    scenes, utterances = write_lines(tmp_path / "twins.jsonl", [twins]), write_lines(tmp_path / "rows.jsonl", rows)
    files = "--scenes", scenes, "--utterances", utterances, "--out", tmp_path / "taught"
    code, _, err = run("train", "--init", "default", *files, "--epochs", 1)
    assert code == 0
    assert "0 of 1 triples are now answered rightly; the first that is not is 'the chair' (ambiguous)" in err
