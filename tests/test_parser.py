import contextlib
import random
import subprocess
import sys
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import larc
from larc.language import lexicon
from larc.language.english.wording import RELATION_TYPES, word_reference
from larc.language.program.conditions import Amount, Dimension
from larc.language.program.nodes import Everything
from larc.language.program.syntax import DESCRIPTIONS


def noun(name):
    return f"filter(scene(), {name})"


CHAIR, DESK, DOOR = noun("chair"), noun("desk"), noun("door")


@pytest.mark.parametrize(
    ("text", "program"),
    [
        ("the chair closest to the door", f"relate({CHAIR}, {DOOR}, closest)"),
        ("the closest chair to the door", f"relate({CHAIR}, {DOOR}, closest)"),
        ("select the chair that is far away from the door", f"relate({CHAIR}, {DOOR}, far)"),
        ("the chair right next to the desk", f"relate({CHAIR}, {DESK}, beside)"),
        ("the desk with a tv stand on its top", f"relate({DESK}, {noun('tv_stand')}, supporting)"),
        ("the end table that is lying on the desk", f"relate({noun('end_table')}, {DESK}, on)"),
        ("the chair in the center of the desk and the door", f"relate_multi({CHAIR}, {DESK}, {DOOR}, between)"),
        ("facing the front of the desk, pick the chair left of it", f"relate_anchor({CHAIR}, {DESK}, {DESK}, left)"),
        (
            "looking the desk from the side you sit on it choose the chair that is on the back of this desk",
            f"relate_anchor({CHAIR}, {DESK}, {DESK}, behind)",
        ),
        ("from the door, the chair left of the desk", f"relate_anchor({CHAIR}, {DESK}, seen_from({DOOR}), left)"),
        ("the chair at the desk near the door", f"relate({CHAIR}, relate({DESK}, {DOOR}, near), at)"),
        ("the chair at the desk and near the door", f"relate(relate({CHAIR}, {DESK}, at), {DOOR}, near)"),
        ("this is a chair. to its left is a desk.", f"relate({CHAIR}, {DESK}, right)"),
        ("there is a desk in front of this chair", f"relate({CHAIR}, {DESK}, behind)"),
        ("the chair that isn't under the desk", f"relate({CHAIR}, {DESK}, not_below)"),
        ("the chair on the desk's left", f"relate({CHAIR}, {DESK}, own_left)"),
        ("the second chair from the left", f"filter({CHAIR}, second_left)"),
        ("the chair or the desk", f"either({CHAIR}, {DESK})"),
    ],
)
def test_sentence_gives_its_program(text, program):
    assert str(larc.parse(text)) == program


@pytest.mark.parametrize(
    ("text", "head"),
    [
        ("it is a wooden computer desk. the desk is in the sleeping area.", "computer desk"),
        ("The object you are looking for is a lamp", "lamp"),
        ("When facing the two beds, pick the one on the right.", "beds"),
        ("a stack of books sits on the shelf", "books"),
        ("To the left of the door stands a tall, very thin plant", "plant"),
        ("the light on the ceiling", "light"),
        ("the light brown trash can", "trash can"),
    ],
)
def test_head_noun_of_a_human_sentence(text, head):
    assert larc.parse(text).head.concept == head


NOUNS = st.sampled_from(
    ["chair", "office chair", "kitchen cabinets", "trash can", "light", "pallet jack", "tv stand", "shoes"]
)
RELATIONS = {
    "closest": {"closest", "near"},
    "farthest": {"farthest", "far"},
    "supported-by": {"on"},
    "back": {"behind"},
}


@given(
    st.lists(NOUNS, min_size=3, max_size=3, unique=True),
    st.sampled_from(RELATION_TYPES),
    st.integers(0, 99),
    st.booleans(),
)
@settings(max_examples=400)
def test_generated_sentences_parse_back(nouns, relation, seed, shouted):
    target, *anchors = nouns[: 3 if relation == "between" else 2]
    text = word_reference(target, relation, anchors, random.Random(seed))
    program = larc.parse(text.upper().replace(",", "") if shouted else text)
    program = program.source if program.op == "quantify" else program
    assert program.concept in RELATIONS.get(relation, {relation})
    assert [source.concept for source in program.inputs][: 1 + len(anchors)] == [target, *anchors]


CONCEPTS = st.from_regex(r"(not )?(second )?[a-z]{1,6}( [a-z0-9]{1,6}| two| or red)?", fullmatch=True)
METRES = st.floats(0, 1e6).map(lambda value: round(value, 9))
AMOUNTS = st.builds(Amount, st.sampled_from(["about", "under", "over"]), METRES, st.just(0))
AMOUNTS |= st.builds(Amount, st.just("between"), METRES, METRES)
ARGUMENTS = {
    "measure": [st.sampled_from(get_args(Dimension)), AMOUNTS],
    "distance": [AMOUNTS],
    "level": [st.integers(-9, 9)],
    "quantify": [st.sampled_from(["all", "any", "all 2", "any 12"])],
    "objects": [st.lists(st.text(min_size=1, max_size=5), min_size=1, max_size=3).map(tuple)],
}


def programs_over(inputs):
    def build(op):
        arity, arguments, node = DESCRIPTIONS[op]
        return st.builds(node, *[inputs] * arity, *ARGUMENTS.get(op, [CONCEPTS] * len(arguments)))

    return st.sampled_from([op for op in DESCRIPTIONS if op != "scene"]).flatmap(build)


@given(st.recursive(st.just(Everything()), programs_over, max_leaves=12))
def test_a_printed_program_parses_back(program):
    assert larc.parse(str(program)) == program


def test_programs_may_be_spaced_quoted_and_deep():
    assert larc.parse(" Filter ( scene( ), 'Trash Can' ) ") == larc.parse("the trash can")
    deep = "filter(" * 150 + "scene()" + ", small)" * 150
    assert str(larc.parse(deep)) == deep


WORDS = st.sampled_from([*sorted(lexicon.ROLES), *["the", "of", "chair", "it", "is", ",", "one", "zork", "'s"] * 60])
CUES = """2 1.5 m feet tall a half within of away to for something use Tom called number A shelf top made off size ml
    except any nobody me my belongs drink x1 - " ' and between than"""
WORDS |= st.sampled_from(CUES.split())


@given(st.one_of(st.text(max_size=200), st.lists(WORDS, max_size=40).map(" ".join)))
@settings(max_examples=1500)
def test_any_text_gives_a_program_that_parses_back_or_a_clear_error(text):
    with contextlib.suppress(larc.LarcError):
        program = larc.parse(text)
        assert_parses_back(program)


def assert_parses_back(program):
    try:
        assert larc.parse(str(program)) == program
    except larc.LarcError as error:
        pytest.fail(f"{program}: {error}")


@pytest.mark.parametrize(
    "unit",
    ["a tv on ", "tv's ", "one of ", "between the beds ", "not the bed ", "tv or ", "facing a tv left of ", "red "],
)
def test_the_longest_sentences_are_read_or_refused(unit):
    try:
        program = larc.parse((unit * 1000)[:995] + " bed")
    except larc.LarcError as error:
        assert "more than" in str(error)
    else:
        assert_parses_back(program)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("  ", "the sentence is empty"),
        ("?!", "names no object"),
        ("chair " * 200, "limit of 1,000 characters"),
        ("relate(filter(scene(), chair), near)", "character 32: expected an operation"),
        ("filter(scene(), chair", "expected ')', found the end"),
        ("filter(scene(), chair))", "expected the end"),
        ("eval(open(x))", "expected an operation"),
        ("filter(" * 300 + "scene()" + ", a)" * 300, "limit of 200 levels"),
    ],
)
def test_bad_text_is_refused(refused, text, cause):
    assert cause in refused("parse", text)


def test_parsing_does_not_import_torch():
    code = "import sys; from larc.app.cli import main; main(['parse', 'the chair']); sys.exit('torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, CHAIR + "\n")
