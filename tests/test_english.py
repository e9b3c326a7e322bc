"""Free English, from the sentence to the object."""

import pytest
from rooms import box, room, walled

import larc

DESK, MONITOR, BED, STAND = (1.4, 0.7, 0.75), (0.5, 0.15, 0.4), (1.0, 2.0, 0.6), (0.45, 0.45, 0.55)

BEDROOM = walled(
    box("bed 1", 2.5, 5.0, BED),
    box("bed 2", 5.5, 5.0, BED),
    box("nightstand west", 1.5, 5.75, STAND),
    box("nightstand middle", 4.0, 5.75, STAND),
    box("nightstand east", 6.5, 5.75, STAND),
    box("lamp 1", 6.5, 5.75, (0.25, 0.25, 0.5), 0.55),
    box("lamp 2", 7.7, 0.3, (0.35, 0.35, 1.6)),
    box("desk", 2.0, 0.35, DESK),
    box("mug 1", 2.2, 0.4, (0.1, 0.1, 0.12), 0.75),
    box("mug 2", 1.5, 5.7, (0.1, 0.1, 0.12), 0.55),
    box("door", 5.0, 0.02, (0.9, 0.1, 2.0)),
    box("window", 0.02, 3.0, (0.1, 1.4, 1.2), 0.9),
    box("bin big", 3.3, 0.3, (0.45, 0.45, 0.7), label="trash can", color=[125, 125, 125]),
    box("bin small", 0.9, 0.3, (0.25, 0.25, 0.3), label="trash can", color=[120, 122, 124]),
    box("bin blue", 6.3, 0.3, (0.5, 0.5, 0.8), label="trash can", color=[40, 70, 160]),
)
OFFICE = walled(
    box("whiteboard", 4.0, 5.98, (2.0, 0.05, 1.1), 0.9),
    box("chair red", 2.4, 5.2, color=[170, 40, 40]),
    box("chair black", 3.2, 5.2, color=[25, 25, 25]),
    box("chair green", 4.0, 5.2, color=[50, 130, 60]),
    box("chair white", 4.8, 5.2, color=[235, 235, 230]),
    box("chair blue", 5.6, 5.2, color=[40, 60, 170]),
    box("desk bare", 1.2, 0.35, DESK),
    box("desk one", 4.0, 0.35, DESK),
    box("desk two", 6.8, 0.35, DESK),
    box("monitor 1", 4.0, 0.2, MONITOR, 0.75),
    box("monitor 2", 6.5, 0.2, MONITOR, 0.75),
    box("monitor 3", 7.1, 0.2, MONITOR, 0.75),
    box("door", 0.02, 3.0, (0.1, 0.9, 2.0)),
)
KITCHEN = walled(
    box("counter", 3.0, 5.7, (3.0, 0.6, 0.9)),
    box("stool 1", 2.4, 5.1, (0.4, 0.4, 0.7)),
    box("stool 2", 3.2, 5.1, (0.4, 0.4, 0.7)),
    box("stool away", 6.0, 2.0, (0.4, 0.4, 0.7)),
    box("sink", 3.0, 5.7, (0.6, 0.45, 0.2), 0.75),
    box("cabinet over", 3.0, 5.8, (0.8, 0.35, 0.7), 1.5),
    box("cabinet aside", 6.0, 5.8, (0.8, 0.35, 0.7), 1.5),
    box("plant corner", 7.7, 0.3, (0.5, 0.5, 1.0)),
    box("plant centre", 4.0, 3.0, (0.5, 0.5, 1.0)),
    box("shelf tall", 0.2, 1.0, (0.35, 0.9, 2.0)),
    box("shelf short", 0.2, 4.0, (0.35, 0.9, 0.9)),
    box("picture high", 3.0, 0.02, (0.5, 0.04, 0.4), 1.8),
    box("picture low", 3.0, 0.02, (0.5, 0.04, 0.4), 1.0),
    box("table square", 2.0, 2.5, (0.9, 0.9, 0.75)),
    box("table long", 6.0, 3.6, (2.4, 0.7, 0.75)),
)


@pytest.mark.parametrize(
    ("scene", "text", "meant"),
    [
        (BEDROOM, "Facing the beds, it's the nightstand on the far left", "nightstand west"),
        (BEDROOM, "facing the beds, the rightmost night stand", "nightstand east"),
        (BEDROOM, "the nightstand between the beds", "nightstand middle"),
        (BEDROOM, "the middle nightstand", "nightstand middle"),
        (BEDROOM, "The nightstand with a lamp on it.", "nightstand east"),
        (BEDROOM, "There is a nightstand. A mug is sitting on it.", "nightstand west"),
        (BEDROOM, "the nightstand with nothing on it", "nightstand middle"),
        (BEDROOM, "bring me the mug on the desk", "mug 1"),
        (BEDROOM, "Where is the cup that is on a nightstand?", "mug 2"),
        (BEDROOM, "Could you please grab the mug closest to the door", "mug 1"),
        (BEDROOM, "THE BED CLOSEST TO THE WINDOW", "bed 1"),
        (BEDROOM, "teh nighstand closet to the widnow", "nightstand west"),
        (BEDROOM, "the bed next to the nightstand that has a lamp on it", "bed 2"),
        (BEDROOM, "the bigger of the two grey bins", "bin big"),
        (BEDROOM, "the smallest trashcan", "bin small"),
        (BEDROOM, "the blue garbage can", "bin blue"),
        (BEDROOM, "the taller lamp", "lamp 2"),
        (BEDROOM, "There are two beds. One is near the window. Pick the other one.", "bed 2"),
        (BEDROOM, "the bed, not the one closest to the window", "bed 2"),
        (BEDROOM, "the trash can near the desk and close to the door", "bin big"),
        (BEDROOM, "from the door, the bed on the right", "bed 2"),
        (BEDROOM, "the second closest nightstand to the window", "nightstand middle"),
        (BEDROOM, "the mug on the bed or on the desk", "mug 1"),
        (BEDROOM, "the nightstand that is neither near the window nor under a lamp", "nightstand middle"),
        (BEDROOM, "the bed closer to the door than to the window", "bed 2"),
        (BEDROOM, "with your back to the door, the bed on the left", "bed 1"),
        (BEDROOM, "the least tall lamp", "lamp 1"),
        (BEDROOM, "what's on the desk?", "mug 1"),
        (OFFICE, "the red chair", "chair red"),
        (OFFICE, "the green chair", "chair green"),
        (OFFICE, "a chair that is white", "chair white"),
        (OFFICE, "the darkest chair", "chair black"),
        (OFFICE, "facing the whiteboard, the second chair from the left", "chair black"),
        (OFFICE, "Facing the whiteboard, it is the chair 2nd from the right.", "chair white"),
        (OFFICE, "the fourth chair from the left", "chair white"),
        (OFFICE, "the leftmost chair", "chair red"),
        (OFFICE, "the chair in the middle", "chair green"),
        (OFFICE, "the chair between the red chair and the green chair", "chair black"),
        (OFFICE, "the desk with two monitors on it", "desk two"),
        (OFFICE, "the desk with one monitor", "desk one"),
        (OFFICE, "the desk without a monitor", "desk bare"),
        (OFFICE, "the desk with no monitors on it", "desk bare"),
        (OFFICE, "the red or blue or black chair farthest from the door", "chair blue"),
        (OFFICE, "the green or blue chair farthest from the door", "chair blue"),
        (KITCHEN, "stool which is NOT at the counter", "stool away"),
        (KITCHEN, "the stool by itself", "stool away"),
        (KITCHEN, "the cabinet that isn't above the sink", "cabinet aside"),
        (KITCHEN, "the plant in the corner", "plant corner"),
        (KITCHEN, "the plant in the middle of the room", "plant centre"),
        (KITCHEN, "the plant that is not in the corner", "plant centre"),
        (KITCHEN, "the short shelf", "shelf short"),
        (KITCHEN, "the tallest of the shelves", "shelf tall"),
        (KITCHEN, "the higher picture", "picture high"),
        (KITCHEN, "the bottom picture", "picture low"),
        (KITCHEN, "the square table", "table square"),
        (KITCHEN, "the longer table", "table long"),
        (KITCHEN, "the stool next to the table or the plant", "stool away"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_sentence_finds_its_object(model, scene, text, meant):
    answer = model.ground(scene, text)
    assert answer.object["id"] == meant, answer.program


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("Sofa_02", "the couch"),
        ("TV", "the television"),
        ("pallet jack", "the pallet jack by the door"),
        ("PalletJack.001", "where is the palletjack"),
        ("fire_extinguisher", "the extinguisher"),
        ("forklift", "the forklfit"),
        ("armchair", "the seat"),
        ("refrigerator", "the appliance"),
        ("can opener", "the can opener"),
        ("Stuhl", "the stuhl near the door"),
        ("robot", "the robot"),
        ("boxes", "the box"),
    ],
)
def test_any_label_answers_to_its_name_a_synonym_or_a_broader_word(bundled, label, text):
    scene = room(
        box("meant", 0, 0, label=label), box("door", 1, 0, (0.9, 0.1, 2)), box("pallet", 2, 1), box("desk", 3, 2)
    )
    answer = bundled.ground(scene, text)
    assert (answer.status, answer.object["id"]) == ("found", "meant")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("the piano", "the room has no piano"),
        ("the unicorn near the bed", "the room has no unicorn"),
        ("the bed closest to the piano", "the room has no piano"),
        ("the mug on the bed", "no mug is on the bed"),
        ("the small mug on the bed", "no mug is on the bed"),
        ("the trash can under the bed", "no trash can is below the bed"),
        ("the desk next to the bed", "no desk is beside the bed"),
        ("the desk between the beds", "no desk is between the beds"),
    ],
)
def test_what_is_not_there_is_not_found(model, text, reason):
    answer = model.ground(BEDROOM, text)
    assert (answer.status, answer.object, answer.reason.partition(";")[0]) == ("not_found", None, reason)
    assert len(answer.ranking) == len(BEDROOM)


def test_unboxed_walls_are_no_reason_to_refuse(model):
    answer = model.ground(
        room(box("picture", 0, 0, (0.5, 0.04, 0.4), 1.5), box("desk", 1, 1)), "the picture on the wall"
    )
    assert (answer.status, answer.ignored) == ("found", ["on", "the wall"])


@pytest.mark.parametrize(
    ("scene", "text", "contenders"),
    [
        (BEDROOM, "the bed", {"bed 1", "bed 2"}),
        (KITCHEN, "the stool at the counter", {"stool 1", "stool 2"}),
        (OFFICE, "the desk with a monitor on it", {"desk one", "desk two"}),
    ],
)
def test_a_sentence_that_fits_several_is_ambiguous(model, scene, text, contenders):
    answer = model.ground(scene, text)
    assert (answer.status, set(answer.contenders)) == ("ambiguous", contenders)


@pytest.mark.parametrize(
    ("scene", "text", "ignored"),
    [
        (BEDROOM, "the mug on the desk", []),
        (BEDROOM, "the Victorian desk", ["Victorian"]),
        (BEDROOM, "the wobbly small mug on the desk", ["wobbly"]),
        (KITCHEN, "the red stool by itself", ["red"]),
        (BEDROOM, "the bed near the window and beside the piano", ["beside", "the piano"]),
    ],
)
def test_words_without_effect_are_listed(model, scene, text, ignored):
    assert model.ground(scene, text).ignored == ignored


def test_phrases_link_nouns_and_pronouns_to_objects(model):
    text = "There is a lamp. It is on the nightstand next to a bed. The lamp is small."
    phrases = model.ground(BEDROOM, text).phrases
    assert [(phrase["text"], phrase["id"]) for phrase in phrases] == [
        ("a lamp", "lamp 1"),
        ("It", "lamp 1"),
        ("the nightstand", "nightstand east"),
        ("a bed", "bed 2"),
        ("The lamp", "lamp 1"),
    ]
    assert all(text[slice(*phrase["span"])] == phrase["text"] for phrase in phrases)


def test_two_anchors_of_one_kind_are_two_objects(model):
    phrases = model.ground(BEDROOM, "the nightstand between a bed and another bed").phrases
    assert {phrase["id"] for phrase in phrases} == {"nightstand middle", "bed 1", "bed 2"}


@pytest.mark.parametrize(
    "text",
    [
        "la chaise près de la table",
        "der Stuhl neben dem Fenster",
        "la silla al lado de la mesa",
        "窓のそばの椅子",
        "стул возле окна",
    ],
)
def test_other_languages_get_a_message(model, text):
    with pytest.raises(larc.LarcError, match="not look like English"):
        model.ground(BEDROOM, text)
