"""Corrections hold at once, in the room that they were made in."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from rooms import box, read_lines, walled, write_lines

import larc
from larc.app.corrected import CorrectedModel
from larc.app.corrections import Corrections
from larc.app.dialogue import MOST_TURNS, Dialogue, Turn

ROOM = larc.read_scene(Path(__file__).parents[1] / "examples/room.json")
NEAR_DOOR = "the chair near the door"
SOUTH, NORTH = (3, -50, 0), (3, 50, 0)


@pytest.fixture
def start(model, tmp_path):
    return lambda: CorrectedModel(model, Corrections(tmp_path / "taught.jsonl", model.name))


def outcome(model, text, scene=ROOM, **options):
    answer = model.ground(scene, text, **options)
    return answer.status, answer.ids


def test_any_object_can_be_meant_at_once_and_after_a_restart(start):
    corrected = start()
    for item in ROOM.objects:
        corrected.correct(ROOM, NEAR_DOOR, str(item.id))
        assert outcome(corrected, NEAR_DOOR) == ("found", [item.id])
    assert outcome(start(), "Bring me the chair near the door.") == ("found", [ROOM.objects[-1].id])


def test_a_corrected_name_serves_in_other_sentences_and_no_further(start, model):
    corrected = start()
    corrected.correct(ROOM, "the television", "10")
    corrected.correct(ROOM, "the chair", "13")
    assert outcome(corrected, "turn on the television") == ("found", [10])
    assert outcome(corrected, "the chair closest to the television") == ("found", [4])
    assert corrected.ground(ROOM, "put the lamp on the chair").destination["id"] == 13
    assert corrected.ground(ROOM, "what colour is the television?").value == "black"
    assert corrected.ground(ROOM, "is the television black?").value is True
    for text in ("the blue chair", "all the chairs", "how many chairs are there?", "the chair next to the chair"):
        assert outcome(corrected, text) == outcome(model, text)


def test_the_later_of_two_wins_until_it_is_undone(start, model):
    corrected = start()
    corrected.correct(ROOM, NEAR_DOOR, "13")
    corrected.correct(ROOM, "The chair near the door!", "4")
    later, earlier = corrected.standings(ROOM)
    assert (later.lapse, earlier.lapse) == (None, "a later one replaces it")
    start().corrections.remove(later.correction.key)  # in another viewer
    assert outcome(corrected, NEAR_DOOR) == ("found", [13])
    corrected.corrections.remove(earlier.correction.key)
    assert outcome(corrected, NEAR_DOOR) == outcome(model, NEAR_DOOR)
    with pytest.raises(larc.LarcError, match="undone already"):
        corrected.corrections.remove(earlier.correction.key)


def test_a_correction_keeps_its_viewpoint(start, model, tmp_path):
    text = "the chair to the left of the table"
    start().correct(ROOM, text, "4", SOUTH)
    start().correct(ROOM, NEAR_DOOR, "13", SOUTH)
    assert ["viewer" in row for row in read_lines(tmp_path / "taught.jsonl")] == [True, False]
    corrected = start()
    assert outcome(corrected, text, viewer=(9, -40)) == ("found", [4])
    assert outcome(corrected, NEAR_DOOR, viewer=NORTH) == ("found", [13])
    for viewer in (NORTH, None):
        assert outcome(corrected, text, viewer=viewer) == outcome(model, text, viewer=viewer)
    corrected.correct(ROOM, text, "24", NORTH)
    assert [corrected.ground(ROOM, text, viewer=its).ids for its in (SOUTH, NORTH)] == [[4], [24]]


def test_a_name_follows_its_object_but_a_place_does_not(start, model):
    corrected = start()
    corrected.correct(ROOM, NEAR_DOOR, "13")
    corrected.correct(ROOM, "the television", "10")
    for moved in (13, 26):
        scene = ROOM.updated([{"id": moved, "center": [5, 5, 0.5]}, {"id": 10, "center": [1, 1, 1]}])
        assert outcome(corrected, NEAR_DOOR, scene) == outcome(model, NEAR_DOOR, scene)
        assert outcome(corrected, "the television", scene) == ("found", [10])
    assert outcome(corrected, "the television", ROOM.updated(removed=[10])) == ("not_found", [])


def test_another_room_of_the_same_name_keeps_its_own_corrections(start, tmp_path):
    rooms = [larc.Scene.from_dict(larc.generate_room(seed).to_dict() | {"id": "scan"}) for seed in (1, 2, 3)]
    corrected = start()
    for room, target in zip(rooms, "01", strict=False):
        corrected.correct(room, "the blicket", target)
    assert [corrected.ground(room, "the blicket").ids for room in rooms] == [[0], [1], []]
    assert larc.evaluate(tmp_path / "taught.rooms.jsonl", tmp_path / "taught.jsonl").rows == 2


def test_files_from_the_last_release_hold(start, tmp_path):
    room = walled(box("chair west", 2, 3), box("chair east", 5, 3))
    write_lines(tmp_path / "taught.rooms.jsonl", [room.to_dict()])
    said = [("the chair", "chair west"), ("the chair", "chair east"), ("all the chairs", "chair west")]
    rows = [{"scan_id": "scene", "utterance": text, "target_id": target} for text, target in said]
    write_lines(tmp_path / "taught.jsonl", rows)
    assert outcome(start(), "the chair", room) == ("found", ["chair east"])
    assert len(start().standings(room)) == 3


@pytest.mark.parametrize("text", ["how many chairs are there?", "all the chairs", "put the book on the desk"])
def test_only_a_description_of_one_object_can_be_corrected(start, tmp_path, text):
    with pytest.raises(larc.LarcError, match="ask for that object by itself"):
        start().correct(ROOM, text, "13")
    assert not (tmp_path / "taught.jsonl").exists()


def test_the_printed_command_works_round_after_round(run, tmp_path):
    name = "default"
    for text in ("the fern", "the shrub"):
        corrected = CorrectedModel(larc.load(name), Corrections(tmp_path / "taught.jsonl", name))
        corrected.correct(ROOM, text, "12")
        code, out, _ = run(*shlex.split(corrected.corrections.command)[1:], "--epochs", 1)
        name = out.strip()
        assert code == 0
    assert Path(name).name == "taught-2"


@pytest.mark.parametrize(
    ("reply", "meant", "follows_up"),
    [
        ("the chair closest to the window", "4", False),
        ("the one closest to the window", "13", True),
        ("the black chair", "17", True),
    ],
)
def test_the_viewer_tells_a_new_description_from_a_reply(start, reply, meant, follows_up):
    shown = Dialogue(start(), ROOM, np.zeros(3)).replies([Turn(NEAR_DOOR), Turn(reply)])
    assert (shown["answer"]["members"], shown["answer"]["followsUp"]) == ([meant], follows_up)
    assert shown["request"] == (0 if follows_up else 1)


def test_the_viewer_answers_alike_whatever_it_was_asked_before(start):
    texts = ["the desk", "the chair next to it", "the book", "the red one", "put it on the couch"] * 5
    turns, dialogue = list(map(Turn, texts)), Dialogue(start(), ROOM, np.zeros(3))
    for end in range(1, len(turns) + 1):
        last = dialogue.replies(turns[:end][-MOST_TURNS:])
        assert last["answer"]["text"] == texts[end - 1]
    assert last == Dialogue(start(), ROOM, np.zeros(3)).replies(turns[-MOST_TURNS:])
    with pytest.raises(larc.LarcError):
        dialogue.replies([*turns[1 - MOST_TURNS :], Turn("где стул")], is_new=True)
    assert dialogue.replies(turns[-MOST_TURNS:]) == last
    assert dialogue.replies([]) == {"answer": None, "earlier": [], "request": None}
