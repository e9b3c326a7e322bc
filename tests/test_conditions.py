"""Descriptions with measures, sets, rooms, names, people and purposes, from the words to the program."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import box, room

import larc
from larc.language.english.parser import read
from larc.language.lexicon import CARDINALS


def brief(program):
    """As it prints, with a bare word for each noun."""
    return re.sub(r"filter\(scene\(\), (\w+)\)", r"\1", str(program))


def cases(table):
    return [
        pytest.param(*line.strip().split(" => "), id=line.strip().split(" => ")[0])
        for line in table.strip().splitlines()
    ]


MEASURES = """
    the mug half a metre from the sink => distance(mug, sink, about_0.5)
    the box two and a half feet from the door => distance(box, door, about_0.762)
    the chair a couple of meters away => distance(chair, speaker(), about_2.0)
    the mug within arm's reach => distance(mug, speaker(), under_0.9)
    the box 1-2 m from the door => distance(box, door, between_1.0_2.0)
    the chair not within 2 m of the door => distance(chair, door, over_2.0)
    the chair no more than 10 ft. from the door => distance(chair, door, under_3.048)
    the chair a meter and a half behind the sofa => relate(distance(chair, sofa, about_1.5), sofa, behind)
    the shelf 50cm wide => measure(shelf, width, about_0.5)
    the 1.5 m tall lamp => measure(lamp, height, about_1.5)
    the person who is 5'6" tall => measure(person, height, about_1.6764)
    the chair that isn't taller than a meter => measure(chair, height, under_1.0)
    the picture 1,3 m above the floor => measure(picture, elevation, about_1.3)
    Which rug covers an area of nearly 2 square metres? => measure(rug, area, about_2.0)
    Identify the object with a height just shy of 1 m. => measure(object, height, about_1.0)
    Sitting on the couch, which lamp is 2 m away from me? => distance(lamp, couch, about_2.0)
    the book on the top shelf => level(book, shelf, -1)
    the box on the second level of the rack => level(box, rack, 2)
    the box on rack A, on the second shelf from the top => level(box, named(rack, a), -2)
"""
SETS = """
    the books on the shelf => quantify(relate(books, shelf, on), all)
    every mug => quantify(mug, all)
    both of the lamps => quantify(lamps, all_2)
    three of the boxes => quantify(boxes, any_3)
    one of the chairs => quantify(chairs, any)
    a mug, it doesn't matter which => quantify(mug, any)
    this is a mug. it is red. => filter(mug, red)
    of the two chairs, the left one => filter(chairs, left)
    the taller of the two lamps => filter(lamps, taller)
    the mug, the book and the lamp => both(both(mug, book), lamp)
    the apple and banana on the table => both(relate(apple, table, on), relate(banana, table, on))
    the red mug or the blue one => either(filter(mug, red), filter(mug, blue))
    everything but the laptop and the mug => quantify(exclude(exclude(object, laptop), mug), all)
    the chair closest to the door, other than the red one => relate(exclude(chair, filter(chair, red)), door, closest)
    not the couch => exclude(object, couch)
    not the red mug, the white one => exclude(filter(mug, white), filter(mug, red))
    the pillow that isn't white or yellow => filter(filter(pillow, not_white), not_yellow)
    the chair not at the table or in the living room => in_region(relate(chair, table, not_at), not_living_room)
    the pallet with nothing on it => relate(pallet, object, not_supporting)
"""
ROOMS_AND_NAMES = """
    the mug from the living room => in_region(mug, living_room)
    the bathroom bin => in_region(bin, bathroom)
    the bedroom's lamp => in_region(lamp, bedroom)
    the mug outside the pantry => in_region(mug, not_pantry)
    the box in aisle 3 => in_region(box, aisle_3)
    the kitchen cabinet => kitchen_cabinet
    the chair in this room => chair
    the bedroom => region(bedroom)
    Tom's red mug => owned_by(filter(mug, red), tom)
    the mug that belongs to Mary Jane => owned_by(mug, mary_jane)
    the mug that isn't mine => owned_by(mug, not_me)
    dock door three => named(dock_door, 3)
    door number 2 => named(door, 2)
    racks A and B => both(named(rack, a), named(rack, b))
    the one called Bob => named(object, bob)
    pal3 => named(object, pal3)
    the dirty old mug => filter(filter(mug, dirty), old)
    the used towel => filter(towel, used)
    the lamp that is switched off => filter(lamp, off)
    the lamp that's on => filter(lamp, on)
    the desk that the lamp is on => relate(desk, lamp, supporting)
    the bottle full of shampoo => filter(bottle, shampoo)
    the table made out of bamboo => filter(table, bamboo)
    the box whose status is damaged => filter(box, damaged)
    the printer that is out of paper => filter(printer, out_of_paper)
    the bed that isn't made => filter(bed, not_made)
    the slice of lettuce => lettuce
"""
PEOPLE_AND_PURPOSES = """
    the mug closest to me => relate(mug, speaker(), closest)
    the chair next to you => relate(chair, addressee(), beside)
    the lamp on my left => relate(lamp, speaker(), left)
    the one I'm looking at => relate(object, speaker(), ahead)
    the box at my feet => relate(box, speaker(), beside)
    facing the window, the lamp on my left => filter_anchor(lamp, window, my_left)
    the third pallet from the jack => relate(pallet, jack, third_closest)
    somewhere to sit => quantify(used_to(object, sit), any)
    the thing you boil water in => quantify(used_to(object, boil_water_in), any)
    something for cutting bread => quantify(used_to(object, cut_bread), any)
    something to write with on the desk => quantify(relate(used_to(object, write_with), desk, on), any)
    what do I use to change the channel => quantify(used_to(object, change_the_channel), any)
"""


@pytest.mark.parametrize(
    ("text", "program"), cases(MEASURES) + cases(SETS) + cases(ROOMS_AND_NAMES) + cases(PEOPLE_AND_PURPOSES)
)
def test_description_gives_its_program_with_nothing_left_over(text, program):
    reading = read(text)
    assert (brief(reading.program), reading.unused) == (program, ())
    assert larc.parse(str(reading.program)) == reading.program


NAMES = """power strip, remote control, tape gun, light switch, stand, can, set square, lid, orange juice, wine glass,
    first aid kit, walking stick, key ring, mp3 player, watering can"""


@pytest.mark.parametrize("name", re.split(r",\s+", NAMES))
def test_any_noun_phrase_names_an_object(name):
    assert larc.parse(f"the {name}").concept == name
    assert larc.parse(f"the mug next to the {name}").anchor.concept == name


UNITS = {"m": 1, "metres": 1, "meters": 1, "cm": 0.01, "mm": 0.001, "feet": 0.3048, "inches": 0.0254, "yards": 0.9144}
COMPARISONS = {"": "about", "roughly": "about", "less than": "under", "at most": "under", "over": "over"}
NUMBERS = st.sampled_from(sorted(CARDINALS.items())) | st.integers(1, 999).map(
    lambda tenths: (str(tenths / 10), tenths / 10)
)


@given(NUMBERS, st.sampled_from(sorted(UNITS)), st.sampled_from(sorted(COMPARISONS)), st.booleans(), st.booleans())
def test_an_amount_keeps_its_value(number, unit, comparison, is_distance, shouted):
    text = f"the lamp that is {comparison} {number[0]} {unit} {'from the bed' if is_distance else 'tall'}"
    program = larc.parse(text.upper() if shouted else text)
    assert program.op == ("distance" if is_distance else "measure")
    assert program.amount[:2] == (COMPARISONS[comparison], pytest.approx(number[1] * UNITS[unit]))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("the purple couch", "purple"),
        ("the mug less than 1 meter from the laptop", "less than 1 meter from"),
        ("the laptop in the kitchen", "in the kitchen"),
        ("Tom's mug", "Tom's"),
        ("the lamp that is not on the cabinet", "not on"),
    ],
)
def test_a_step_knows_its_words(text, words):
    reading = read(text)
    assert text[slice(*dict(reading.sources)[reading.program])] == words


@pytest.mark.parametrize(
    ("text", "unused"),
    [
        ("the table with at least thirty chairs", ["at least thirty"]),
        ("the table with a 2:1 aspect ratio", ["a 2:1 aspect ratio"]),
        ("his mug", ["his"]),
        ("the chair opposite the kitchen", ["opposite the kitchen"]),
    ],
)
def test_what_no_step_can_say_is_unused(text, unused):
    assert [text[start:end] for start, end in read(text).unused] == unused


# Each phrase has a word in capitals, which must show in the program or among the unused words.
BEFORE = ["RED", "DIRTY", "WIDEST", "BROKEN", "USED", "ANNA's", "PANTRY", "LEFT", "ZORK", "STAINED", "MY"]
AFTER = [
    "on the SOFA", "next to the VASE", "in the GARAGE", "that is WOBBLY", "made of BAMBOO", "with a LID",
    "that is not GREEN", "for WRITING", "called BOB", "that belongs to IVAN", "except the PINK one",
    "2 m from the STOVE", "that is taller than the FRIDGE", "and the KETTLE", "or the TOASTER", "that SQUEAKS",
    "between the BED and the DOOR", "in the CORNER", "in the second ROW", "without a PILLOW", "full of SAND",
]  # fmt: skip
SHOWN_AS = {"my": "me", "writing": "write"}


@given(
    st.lists(st.sampled_from(BEFORE), max_size=2, unique=True),
    st.lists(st.tuples(st.sampled_from([" ", ", ", " and ", ". it is "]), st.sampled_from(AFTER)), max_size=3),
)
@settings(max_examples=500)
def test_no_meaningful_word_vanishes(before, after):
    text = " ".join(["the", *before, "MUG"]) + "".join(joint + phrase for joint, phrase in after)
    reading = read(text.lower())
    shown = " ".join([str(reading.program), *(text[start:end].lower() for start, end in reading.unused)])
    for word in map(str.lower, re.findall(r"[A-Z]{2,}", text)):
        assert word in shown or SHOWN_AS.get(word, word) in shown


def test_a_scenes_own_words_come_first(bundled):
    scene = room(
        box("mug_k", 0, 0, label="mug", region="Deck 2", owner="Widnow", brand="Tabel"),
        box("mug_b", 3, 0, label="mug", region="Green Room", owner="Will"),
    )
    programs = {
        "mug_k": "named(object, mug_k)",
        "the mug on deck 2": "in_region(mug, deck_2)",
        "the mug in the green room": "in_region(mug, green_room)",
        "widnows mug": "owned_by(mug, widnow)",
        "will's mug": "owned_by(mug, will)",
        "the tabel mug": "tabel_mug",
    }
    assert {text: brief(bundled.ground(scene, text).program) for text in programs} == programs
