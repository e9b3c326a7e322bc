"""What larc knows about words."""

import pytest

from larc.language import wordnet


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("sofas", {"noun"}),
        ("microwave", {"noun", "verb"}),
        ("brought", {"verb"}),
        ("biggest", {"adjective"}),
        ("quickly", {"adverb"}),
        ("zyzzq", set()),
        ("café ☕", set()),
        ("", set()),
    ],
)
def test_parts_of_speech(word, parts):
    assert wordnet.parts_of_speech(word) == parts


def test_usage_favours_the_common_part_of_speech():
    assert wordnet.usage("table")["noun"] > 0.9
    assert wordnet.usage("put")["verb"] > 0.9


def test_verbs():
    forms = ["took", "wiping", "putting", "carries", "saw", "sofa"]
    assert [wordnet.verb_base(form) for form in forms] == ["take", "wipe", "put", "carry", "saw", None]
    assert wordnet.is_phrasal("picked", "up")
    assert not wordnet.is_phrasal("fetch", "under")


def test_physical_things():
    assert all(map(wordnet.is_physical_thing, ["mug", "power strip", "knives", "glasses", "person"]))
    assert not any(map(wordnet.is_physical_thing, ["idea", "kindness", "minute", "zyzzq"]))
