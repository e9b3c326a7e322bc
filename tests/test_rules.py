"""Relations that a rules file defines, and checks on the rules."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rooms import box, read_lines, walled, write_lines

import larc
from larc.language.formulas import read_formula

DESK = (1.4, 0.7, 0.1)
OFFICE = walled(
    box("desk", 2, 2, DESK, 0.7), box("door", 7.9, 2, (0.1, 0.9, 2)), box("lamp", 5, 5),
    box("box under", 2, 2, (0.4, 0.4, 0.4)), box("box beside", 0.9, 2, (0.4, 0.4, 0.9)),
    box("box on", 2, 2, (0.3, 0.3, 0.3), 0.8), box("box between", 5.2, 2, (0.4, 0.4, 0.9)),
    box("box far", 7.5, 5.5, (0.4, 0.4, 0.4)),
)  # fmt: skip


@pytest.fixture
def defining(tmp_path):
    def defining(text):
        (tmp_path / "rules.toml").write_text(f"[relations.definitions]\n{text}\n")
        return tmp_path / "rules.toml"

    return defining


@pytest.mark.parametrize(
    ("rules", "text", "meant"),
    [
        ('"tucked under" = "under and near"', "the box tucked under the desk", "box under"),
        ('"Tucked Under" = "Under AND Near"', "the box that is TUCKED under the desk", "box under"),
        ('crowning = "on or above"', "the box crowning the desk", "box on"),
        ('stacked = "on or under"\nhugging = "near and not stacked"', "the box hugging the desk", "box beside"),
        ('"midway of" = "between(A, B)"', "the box midway of the desk and the door", "box between"),
        ('torn = "far(A) and far from B"', "the box torn the desk and the lamp", "box far"),
    ],
)
def test_a_defined_relation_needs_no_training(defining, rules, text, meant):
    model = larc.load(rules=defining(rules))
    answer = model.ground(OFFICE, text)
    assert (answer.best, answer.ignored) == (meant, [])
    assert model.ground(OFFICE, answer.program).best == meant


@pytest.mark.parametrize(
    ("text", "meant"), [("the picture hovering over the couch", 8), ("the chair flanked by the desk and the table", 4)]
)
def test_the_definitions_in_the_docs_are_used(defining, text, meant):
    page = (Path(__file__).parents[1] / "docs/rules.md").read_text("utf-8")
    rules = defining(page.partition("[relations.definitions]")[2].partition("```")[0])
    answer = larc.load(rules=rules).ground(larc.generate_room(2), text)
    assert (answer.best, answer.ignored) == (meant, [])


def test_a_defined_relation_can_be_negated_and_follows_the_viewer(defining):
    model = larc.load(rules=defining('port = "left"\nstowed = "under"'))
    scene = walled(box("desk", 4, 3, DESK, 0.7), box("box west", 2.8, 3), box("box east", 5.2, 3))
    seen = [model.ground(scene, "the box port of the desk", viewer=[4, y]).best for y in (0, 6)]
    assert seen == ["box west", "box east"]
    scene = walled(box("desk", 4, 3, DESK, 0.7), box("box under", 4, 3, (0.4, 0.4, 0.4)), box("box out", 6, 3))
    assert model.ground(scene, "the box not stowed the desk").best == "box out"


def test_between_is_composed_when_it_was_never_heard(tmp_path):
    rooms = [larc.generate_room(seed) for seed in range(40)]
    scenes = write_lines(tmp_path / "rooms.jsonl", [room.to_dict() for room in rooms])
    files = [
        write_lines(
            tmp_path / f"{index}.jsonl",
            [row for room in rooms for row in larc.generate_sentences(room, 12, relations=kinds)],
        )
        for index, kinds in enumerate((["left", "right"], ["between"]))
    ]
    settings = {"shape": {"width": 16, "layers": 0}, "labelled_share": 1}
    model = larc.train(
        scenes, files[0], tmp_path / "run", supervision="labels", epochs=12, quiet=True, settings=settings
    )
    assert model.vocabulary.concepts.ternary_relations == []
    assert larc.evaluate(scenes, files[1], model=model, labels="given").accuracy > 0.8


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ('a1 = "near and b1"\nb1 = "not c1"\nc1 = "a1"', "cycle: a1 > b1 > c1 > a1"),
        ('snug = "snug"', "cycle: snug > snug"),
        ('snug = "near and"', "the definition of 'snug': expected a relation, found the end"),
        ('snug = "near(C)"', "expected A or B"),
        ('snug = "wedged"\nwedged = "near(A) and near(B)"', "must give 'wedged' two anchors"),
        (f'snug = "{"(" * 5000}near"', "limit of 32 levels"),
        ("\n".join(f'{"w" * n} = "{"w" * (n + 1)} and {"w" * (n + 1)}"' for n in range(1, 30)), "limit of 64 terms"),
    ],
    ids=range(7),
)
def test_a_bad_definition_is_refused(refused, room_file, defining, rules, cause):
    assert cause in refused("ground", room_file, "the chair", "--rules", defining(rules))


@given(st.lists(st.sampled_from(["and", "or", "not", "(", ")", ",", "A", "b", "near", "left of", "é", "-", "!"])))
def test_any_definition_is_read_or_refused(tokens):
    try:
        terms = read_formula(" ".join(tokens)).terms()
    except larc.LarcError as error:
        assert "expected" in str(error) or "limit" in str(error)
    else:
        assert terms
        assert all(term.name and set(term.anchors) <= {0, 1} for term in terms)


def test_the_bundled_rules_agree_with_themselves_and_the_data(run, data_set):
    files = ("--scenes", data_set / "scenes.jsonl", "--utterances", data_set / "utterances.jsonl")
    assert run("rules", "check", *files)[:2] == (0, "no contradiction was found\n")


def test_every_contradiction_is_reported(run, tmp_path):
    (tmp_path / "rules.toml").write_text("""
        [relations]
        symmetric = ["near", "left"]
        exclusive = ["near", "right"]
        synonyms = [["left", "right"]]
        antonyms = [["left", "right"]]
        definitions = {snug = "cosy", cosy = "snug and zorp"}
        [nouns.kinds]
        chair = ["seat"]
        seat = ["chair"]
    """)
    code, out, _ = run("rules", "check", tmp_path / "rules.toml")
    assert code == 1
    for found in ("both symmetric and exclusive", "cycle", "both synonyms and antonyms", "'zorp'", "kind of 'chair'"):
        assert found in out


def test_rules_are_held_against_the_data(tmp_path, data_set):
    rooms = larc.read_scenes(data_set / "scenes.jsonl").values()
    rows = [row for room in rooms for row in larc.generate_sentences(room, relations=["supported-by", "above"])]
    for room in rooms:
        labels = [item.label for item in room.objects]
        one, other = [item for item in room.objects if labels.count(item.label) == 1 and item.label != "floor"][:2]
        for target, anchor in ((one, other), (other, one)):
            rows.append(
                {
                    "scan_id": room.id,
                    "utterance": f"the {target.label} beside the {anchor.label}",
                    "target_id": target.id,
                }
            )
    (tmp_path / "rules.toml").write_text('[relations]\nsymmetric = ["on"]\nexclusive = ["beside", "above"]')
    utterances = write_lines(tmp_path / "rows.jsonl", rows + read_lines(data_set / "utterances.jsonl"))
    both_ways, one_way = larc.check_rules(
        tmp_path / "rules.toml", scenes=data_set / "scenes.jsonl", utterances=utterances
    )
    assert both_ways.startswith("'beside' is listed as exclusive, but the data says it both ways")
    assert one_way.startswith("'on' is listed as symmetric, but the target is the higher object")


@pytest.mark.parametrize("has_rooms", [False, True])
def test_rules_are_held_against_geometry(tmp_path, data_set, has_rooms):
    def check(symmetric, exclusive):
        (tmp_path / "rules.toml").write_text(
            f"[relations]\nsymmetric = {symmetric}\nexclusive = {exclusive}\n"
            'definitions = {hovering = "above and not on", level = "near and not (above or below)"}'
        )
        return larc.check_rules(tmp_path / "rules.toml", scenes=data_set / "scenes.jsonl" if has_rooms else None)

    both_ways = ["near", "far", "closest", "beside", "against", "level"]
    one_way = ["left", "right", "front", "behind", "above", "below", "on", "supporting", "in", "hovering"]
    assert check(both_ways, [*one_way, "around"]) == []
    assert [line.partition(", but by the rooms' geometry")[0] for line in check(one_way, both_ways)] == [
        *(f"{name!r} is listed as symmetric" for name in one_way),
        *(f"{name!r} is listed as exclusive" for name in both_ways),
    ]
