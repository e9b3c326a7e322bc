"""What larc knows about words."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from larc.language import wordnet
from larc.language.rules import read_rules
from larc.language.taxonomy import Match, Taxonomy
from larc.language.thesaurus import tables
from larc.language.words import plain_name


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
    assert all(
        map(wordnet.is_physical_thing, ["mug", "power strip", "knives", "glasses", "person", "letters", "roomba"])
    )
    assert not any(map(wordnet.is_physical_thing, ["idea", "kindness", "minute", "zyzzq"]))


@pytest.fixture(scope="module")
def taxonomy():
    return Taxonomy(read_rules())


def pairs(text):
    return [tuple(side.strip() for side in pair.split(">")) for pair in re.split(r"[;\n]", text) if pair.strip()]


TRUE = """
    telly > tv; clicker > remote; barrel > drum; worker > person; glasses > spectacles; fruit > apple; cup > mug
    stuffed animal > teddy bear; bin > trash can; soda can > can; a slice of lettuce > Lettuce; mug > cup
    slippers > slipper_(footwear); washing machine > washerDryer; dryer > washerDryer; mobile > cell phone
    plant > HousePlant; worktop > CounterTop; rubbish bin > GarbageCan; lettuce > LettuceSliced; egg > EggCracked
    door > DOOR_FRAME; painting > WALL_ART; wall > INVISIBLE_WALL_FACE; loo roll > toilet_tissue; keys > KeyChain
    spanner > wrench; pallet truck > pallet jack; gurney > stretcher; zimmer frame > walker; tool > power drill
    shampoo > shampoo bottle; bottle of wine > WineBottle; carton of milk > milk; fridge door > refrigerator
    charger > phone charger; mobile cable > phone cord; leather chair > leather armchair; chairs > stack of chairs
    lounge > LivingRoom; screws > box of screws; toilet paper > toilet paper package
    weapon > bow_(weapon); tool > file_(tool); file > file_(tool)
    book shelves > bookcase; knives > ButterKnife; glasses > glass; animal > bat_(animal); rack > rack C
    bed > four poster; boob tube > television; citrus > kumquat; person > plumber; fruit > kumquat; frdige > fridge
    instrument > drum_(musical_instrument); mug > mug (red); toy > toy truck; dumbbell > dumbell; children > child
"""
MAY_BE_TRUE = """
    pill bottle > bottle; tv stand > storage; armchair > chair; nurse > person; tap > sink; desk > TABLE
    tv > SCREEN; glass table > coffee table; camera bag > bag; wardrobe > storage; bowl of rice > bowl
"""
FALSE = """
    phone charger > cell phone; laptop bag > laptop; laptop bag > backpack; camera bag > backpack
    toilet brush > toilet; toilet brush > toothbrush; wine glass > glasses; wine glass > spectacles; wine glass > mug
    pallet jack > pallet; pallet > pallet jack; dishwasher > washer; dishwasher > washerDryer; forklift key > forklift
    pallet wrapper > pallet; paper > toilet paper; dog > hot dog; horse > sea horse; pill bottle > wine bottle
    animal > mouse; baseball bat > bat_(animal); barrel > drum_(musical_instrument); cart > chart; bead > bread
    fridge door > door; vehicle > toy truck; coffee > coffee table; pizza > pizza box; can > watering can
    person > printer; food > dog food; toilet > toilet paper; tv > tv stand
    piece > towel; room > toilet; lounge > sofa; person > book end
    file > filing cabinet; electronics > water faucet; drinkware > ShowerGlass; drinkware > hand_glass
    pass > ticket; piano > object
"""
CONFUSED = "stool > chair; poster > painting; can > trash can; end table > coffee table; woman > man"


@pytest.mark.parametrize(
    ("rows", "least", "most"),
    [
        (TRUE, Match.NARROWER, Match.EXACT),
        (MAY_BE_TRUE, Match.BROADER, Match.BROADER),
        (CONFUSED, Match.LOOK_ALIKE, Match.LOOK_ALIKE),
        (FALSE, Match.NONE, Match.SHARED_WORD),
    ],
    ids=["true", "may be true", "confused", "false"],
)
def test_a_noun_against_a_label(taxonomy, rows, least, most):
    found = {(noun, label): taxonomy.match(noun, plain_name(label)) for noun, label in pairs(rows)}
    assert {pair: match for pair, match in found.items() if not least <= match <= most} == {}


def test_a_slice_prefers_the_sliced_one(taxonomy):
    assert taxonomy.match("slice of lettuce", "lettuce sliced") > taxonomy.match("slice of lettuce", "lettuce")


def test_a_bracket_stays_only_if_it_tells_something():
    labels = ["slipper_(footwear)", "mouse_(computer_equipment)", "bat_(animal)", "Chair (1)", "mug (red)"]
    assert list(map(plain_name, labels)) == ["slipper", "mouse", "animal bat", "chair", "red mug"]


def test_a_users_rules_come_first(tmp_path):
    (tmp_path / "rules.toml").write_text("""
        [nouns.aliases]
        mouse = ["clicker"]
        gizmo = ["barcode scanner"]
        [nouns.kinds]
        hazard = ["ladder", "blue widget"]
    """)
    taxonomy = Taxonomy(read_rules(tmp_path / "rules.toml", added_to=read_rules()))
    assert taxonomy.match("clicker", "computer mouse") == Match.SAME
    assert taxonomy.match("clicker", "remote") == Match.NONE
    assert taxonomy.match("gizmos", "scan gun") == Match.SAME
    assert taxonomy.match("hazard", "stepladder") == taxonomy.match("hazards", "blue widgets") == Match.NARROWER
    assert taxonomy.serves("scan a barcode", "gizmo") == 1


def test_an_older_model_knows_the_words_too():
    taxonomy = Taxonomy(read_rules(Path(__file__).parent / "released/model-1/rules.toml"))
    assert taxonomy.match("spanner", "wrench") == Match.SAME


def test_a_synonym_reaches_a_learned_class(taxonomy):
    known = {"couch", "toilet", "tv", "appliance", "box"}
    nouns = ["davenport", "loo", "old loo", "flat screen", "goggle box", "kettle"]
    assert [taxonomy.nearest(noun, known) for noun in nouns] == ["couch", "toilet", "toilet", "tv", "box", None]


SERVES = """
    drink from > mug; drink out of > water bottle; drink > can of soda; sit > sofa; sit down on > office chair
    eat > banana; eat > kumquat; eat soup with > spoon; boil water in > kettle; dry my hands with > HandTowel
    change the tv channel > remote; put out a fire > fire extinguisher; write with > biro; write on > notepad
    keep food cold > Fridge; tell the time > AlarmClock; cutting the bread > knife; open a can > tin opener
    move a pallet > pallet jack; reach the top shelf > ladder; take her temperature > thermometer
    my headache > aspirin; help with a headache > aspirin; laminate > laminator; cut keys > key cutter
    cut the sponge > scissors; pour my tea into > mug
    bore holes > screw auger; charge my phone with > phone charger; throw this away > GarbageCan
"""
DOES_NOT_SERVE = """
    drink from > bleach bottle; drink from > spray bottle; drink from > trash can; drink > mug; eat > plate
    eat > dog food; eat with > apple; sit > table; boil water in > watering can; dry my hands with > hair dryer
    change the tv channel > tv; put out a fire > fireplace; write with > notepad; write on > pen
    pour my tea into > wine glass; get some fresh air > fridge
    cut the grass > knife; open a can > bottle opener; keep food cold > stove; cut bread > toy knife; > mug
"""


def test_purposes(taxonomy):
    assert [pair for pair in pairs(SERVES) if taxonomy.serves(*pair) < 0.5] == []
    assert [pair for pair in pairs(DOES_NOT_SERVE) if taxonomy.serves(*pair) >= 0.5] == []


AGREE = """
    wooden > wood; metallic > steel; wood > Solid Oak; shut > closed; broken > damaged; coke > Coca-Cola; on > ON
    soda > Coca-Cola; macbook > Apple MacBook; rusty > rusted; broken > not working; not open > closed
"""
CONTRADICT = """
    open > closed; on > off; dirty > clean; full > empty; wooden > glass; steel > aluminium; full > half full
    clean > not clean; leather > faux leather; signed > unsigned; working > out_of_order
"""
SAY_NOTHING = "open > dirty; oak > wood; pepsi > Coca-Cola; tom > Anna; cracked > dented; wood > not metal; on >"


def test_qualities(taxonomy):
    for rows, expected in ((AGREE, (True, False)), (CONTRADICT, (False, True)), (SAY_NOTHING, (False, False))):
        assert [row for row in pairs(rows) if (taxonomy.same_quality(*row), taxonomy.opposed(*row)) != expected] == []
    assert all(map(taxonomy.is_material, ["wooden", "Stainless Steel", "glass"]))
    assert not any(map(taxonomy.is_material, ["open", "coffee", "material"]))


def test_the_tables_refer_only_to_listed_things():
    groups = {group.id: group for found in tables.groups_by_name("things").values() for group in found}
    named = {name for group in groups.values() for mark in "<?" for name in group.marked.get(mark, ())}
    named |= {name for row in tables.rows("look_alikes") for name in row.split(", ")}
    named |= {name.strip("=?-") for row in tables.rows("purposes") for name in row.split(" = ")[1].split(", ")}
    assert named - groups.keys() == set()


WORDS = st.sampled_from(["a", "of", "slice", "toy", "glasses", "door", "fridge", "milk", "can", "s", "(", ")", "é", ""])
NAMES = st.lists(WORDS, max_size=5).map(" ".join)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(NAMES, NAMES)
def test_any_words_get_an_answer(taxonomy, said, label):
    assert taxonomy.match(plain_name(said), plain_name(label)) in Match
    assert 0 <= taxonomy.serves(said, label) <= 1
    assert not (taxonomy.same_quality(said, label) and taxonomy.opposed(said, label))
