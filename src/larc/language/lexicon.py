"""The parser's words, by the part that they play in a sentence. Model-labelled.

This says how words combine, not what they mean in a room: that is learned.
"""

from enum import IntEnum, auto


class Role(IntEnum):
    UNKNOWN = auto()
    NOUN = auto()
    QUALITY = auto()
    PLACE = auto()  # "left": a relation before "of", a quality alone
    RELATION = auto()
    PREPOSITION = auto()  # a relation only when nothing more telling is said
    DETERMINER = auto()
    PRONOUN = auto()
    NUMBER = auto()
    ORDINAL = auto()
    NOT = auto()
    COPULA = auto()
    HAS = auto()
    RELATIVE = auto()
    THERE = auto()
    COMMAND = auto()
    FACING = auto()
    STANDING = auto()
    ENTERING = auto()
    PERSON = auto()  # "you", "when": the clause is about the viewer
    POSSESSIVE = auto()
    AND = auto()
    OR = auto()
    COMMA = auto()
    STOP = auto()
    VERB = auto()
    FILLER = auto()
    THING = auto()  # a whole noun phrase
    CONDITION = auto()  # a phrase that was read as one step: "over 1 m tall", "that belongs to Tom"
    NAME = auto()  # likewise, and part of the noun phrase before it: the "2" of "dock door 2"
    DISTANCE = auto()  # "2 m", whose anchor comes with the next relation
    ANY = auto()  # "any will do"
    UNREAD = auto()  # a phrase that no step can say
    BOUND = auto()  # "at least two"


def _groups(table: str) -> dict[str, str]:
    """'a b | c d' maps a and b to a, and c and d to c."""
    groups = [[word.replace("_", " ") for word in group.split()] for group in table.split("|")]
    return {word: group[0] for group in groups for word in group}


def _words(listed: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in listed.split())


RELATIONS = _groups("""
    closest closer nearest nearer nearmost closet_to closes_to closets_to | near close nearby toward towards
    | beside besides next parallel perpendicular adjacent alongside neighboring neighbouring
    | farthest furthest farther further furtherest farthermost furthermost | far away distant apart
    | above over overhead | below under underneath beneath | on atop onto upon | supporting supports holding holds
    | behind beyond past | front infront ahead before | between inbetween amid among amongst
    | against touching touches touch attached affixed connected | in inside within
    | opposite across catty_corner kitty_corner
    | around surrounding surrounds | with surrounded flanked containing contains | facing faces pointing
    | covering covers
""")
PREPOSITIONS = {"on": "on", "in": "in", "into": "in", "at": "at", "by": "beside", "along": "against", "with": "with"}
PREPOSITIONS |= {"of": "at", "to": "near", "from": "near", "off": "near", "for": "at", "than": "than"}
PLACES = _groups("""
    left lefthand | right righthand | front | back rear backside | top | bottom base | middle center centre mid
    | corner corners | end ends | side sides | edge | head | foot
    | north south east west northeast northwest southeast southwest
""")
PLACE_RELATIONS = {"back": "behind", "top": "on", "corner": "end", "edge": "end", "side": "beside", "north": "near"}
PLACE_TAILS = _words("side hand most part portion area section half")
CONVERSES = {"left": "right", "front": "behind", "above": "below", "on": "supporting", "in": "with"}
CONVERSES |= {second: first for first, second in CONVERSES.items()}
CONVERSES |= dict.fromkeys(_words("closest at end middle head foot bottom facing around covering between"), "near")
CONVERSES |= {"farthest": "far"}
DIRECTIONS = _words("left right front behind back")
RELATIONS_BEFORE_NOUN = _words("""
    far near nearby closest nearest closer farthest furthest farther further distant opposite
""")
SUPERLATIVES = _words("closest farthest")

QUALITIES = _groups("""
    black blackish | white whitish offwhite ivory | gray grey grayish greyish charcoal
    | brown brownish caramel chocolate
    | red reddish maroon burgundy | blue bluish navy teal turquoise | green greenish olive lime
    | yellow yellowish gold golden | orange | pink pinkish peach | purple violet mauve | tan beige cream
    | silver stainless chrome steel metal metallic | wooden wood mahogany oak
    | dark darker darkest | light lighter lightest pale bright brighter brightest
    | colorful colourful multicolored patterned striped floral checkered plaid
    | large larger largest big bigger biggest huge giant massive | small smaller smallest little tiny tiniest compact
    | tall taller tallest | short shorter shortest | long longer longest lengthy
    | wide wider widest broad broader broadest | narrow narrower narrowest skinny skinnier skinniest slim slender
    | thin thinner thinnest flat flatter flattest | thick thicker thickest deep deeper deepest
    | high higher highest upper uppermost topmost elevated raised | low lower lowest bottommost
    | square squarish boxy cubic | rectangular oblong | round rounded circular cylindrical oval | curved wavy
    | leftmost | rightmost | frontmost | backmost rearmost | central centered centred middlemost inner innermost
    | last final outer outermost | alone lone single isolated separate solitary by_itself on_its_own by_themselves
    | open opened ajar | closed shut | double | empty | full | folded | upright vertical | horizontal
    | leather | plastic | glass | fabric cotton upholstered padded cushioned | cardboard | porcelain marble
    | rolling wheeled swivel | framed | potted | medium | plain | soft | hard | mini | same identical similar matching
    | other another different remaining | northern southern eastern western
""")
# These say the same as a place word, so they share its concept.
SAME_QUALITY = {"leftmost": "left", "rightmost": "right", "frontmost": "front", "backmost": "back", "central": "middle"}
SAME_QUALITY |= {"closest": "near", "farthest": "far"}
COLORS = _words("black white gray brown red blue green yellow orange pink purple tan silver dark light colorful")
SEEN_FROM_A_SIDE = _words("left right front back near far")
AMONG_PEERS = SEEN_FROM_A_SIDE | _words("middle end last alone side edge")
_UP_TO_TWENTY = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
CARDINALS = {name: value for value, name in enumerate(_UP_TO_TWENTY.split())}
CARDINALS |= {name: 10 * tens for tens, name in enumerate(_TENS.split(), 2)}
NUMBERS = {word: value for name, value in CARDINALS.items() if value > 1 for word in (name, str(value))}
NUMBERS |= {"1": 1, "both": 2}
QUANTIFIERS = _groups("""
    all every each both everything | any either whichever whatever anything | a an some something
""")  # "a" means any only in a request
ORDINAL_NAMES = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
ORDINALS = {name: rank for rank, name in enumerate(ORDINAL_NAMES, 1)}
ORDINALS |= {"1st": 1, "2nd": 2, "3rd": 3, "forth": 4} | {f"{rank}th": rank for rank in range(4, 11)}

# Nouns that stand for some other noun, for the room itself, for a group, or for a part of an object.
STAND_INS = _words("""
    one ones object item thing target answer option choice something anything everything stuff other whatever
""")
NAMED_ROOMS = _words("""
    kitchen bathroom bedroom restroom washroom office classroom hall hallway library lounge garage basement attic
    balcony porch patio garden workshop ward living_room living_area dining_room
""")
ROOMS = NAMED_ROOMS | _words("room area space scene apartment house")
SPACES = ROOMS | _words(
    "view viewer camera direction way position point perspective spot nook alcove aisle forward inward outward"
)
GROUPS = _words(
    "set group row pair stack pile bunch cluster line series array grouping couple piece roll kind type sort lot rest "
    "assortment collection total"
)
PORTIONS = _words("slice chunk bit loaf bar head sheet wedge clove lump scrap pad")  # "a slice of lettuce" is lettuce
PARTS = _words("""
    leg arm armrest backrest wheel caster handle knob doorknob lid surface shape color colour size pattern design
    stripe border trim finish material rectangle circle cylinder cube prism triangle feet pane level tier section
    style edge dot label writing word text sticker cover liner height length width body hole angle front part portion
""")
BACKDROPS = _words("wall floor ground ceiling")

NOUNS = _words("""
    alarm appliance armchair art artwork backpack bag ball banister bar barrel barstool basin basket bath bathrobe
    bathtub bed bedspread bench bicycle bike bin binder blackboard blanket blender blinds board boiler book bookcase
    bookshelf boot bottle bowl box briefcase broom bucket cabinet cable calendar can candle carpet cart carton case
    chair chalkboard chandelier chest clock closet cloth clothes clothing coat column comforter computer conditioner
    cone container cooler copier couch counter countertop cover crate cubby cubicle cup cupboard curtain cushion
    cutter decoration desk desktop detergent dish dishwasher dispenser display divider doll door doorframe doorway
    drapes drawer dresser dryer dumbbell easel entrance entry eraser exit extinguisher fan faucet fireplace fixture
    flower flowerpot folder footrest footstool fountain frame freezer fridge furniture futon globe guitar hamper
    hanger hat headboard headphones heater holder hood hook island jacket jar jug kettle keyboard ladder lamp laptop
    ledge locker loveseat luggage machine magazine mailbox maker man map mat mattress microwave mirror monitor mop
    mouse mug nightstand organizer ottoman outlet oven painting pan panel paper partition pc person phone photo
    photocopier piano picture pillar pillow pipe pitcher plant plate platform plunger podium pole poster pot printer
    projector purse rack radiator rail railing recliner refrigerator remote rod rug scale scanner screen seat
    sectional sheet shelf shelving shirt shoe shower shredder sign sill sink soap sofa speaker stair staircase stall
    stand statue step stool stove suitcase switch table telephone television thermostat toaster toilet towel tower
    toy trash tray treadmill tree tripod trolley trunk tub tube tv umbrella unit urinal vacuum vanity vase vent
    wardrobe washer wastebasket whiteboard window windowsill woman workstation
""")
NOUNS |= BACKDROPS
# Compounds that hold a word with another role, or that are also written as one word.
COMPOUNDS = _words("""
    end_table side_table mini_fridge light_switch light_fixture ceiling_light wall_light night_light range_hood
    washing_machine vending_machine sewing_machine filing_cabinet recycling_bin recycling_can dining_table
    dining_chair ironing_board cutting_board writing_board changing_table stuffed_animal wall_hanging high_chair
    counter_top table_top stove_top shower_head head_board foot_stool foot_rest hand_rail hand_towel hand_dryer
    paper_towel_roll toilet_paper_roll chest_of_drawers media_center entertainment_center power_outlet exit_sign
    bunk_bed air_conditioner trash_can garbage_can trash_bin coffee_table coffee_maker file_cabinet
    office_chair computer_tower toilet_paper
    paper_towel shower_curtain tv_stand soap_dish mouse_pad water_cooler bean_bag
""")
# Kinds of furniture that are named after a room, wherever they stand.
ROOM_FURNITURE = _words("""
    kitchen_cabinet kitchen_counter kitchen_island bathroom_stall bathroom_vanity bathroom_cabinet bathroom_counter
""")
ONE_WORD = _groups("""
    whiteboard white_board | blackboard black_board | chalkboard chalk_board | nightstand night_stand
    | bookshelf book_shelf | bookshelves book_shelves | bookcase book_case | armchair arm_chair | backpack back_pack
    | bathtub bath_tub | laptop lap_top | suitcase suit_case | doorway door_way | doorframe door_frame
    | keyboard key_board | dishwasher dish_washer | fireplace fire_place | loveseat love_seat | barstool bar_stool
    | wastebasket waste_basket | windowsill window_sill | flowerpot flower_pot | armrest arm_rest | backrest back_rest
    | leftmost left_most | rightmost right_most | topmost top_most | bottommost bottom_most | tv t_v
    | side one_side | end one_end | corner one_corner
    | stacked on_each_other on_top_of_each_other on_top_of_one_another one_above_the_other
    | tall floor_to_ceiling | long wall_to_wall
    | upturned upside_down | nobody no_one | every every_single | offwhite off_white | the teh hte
    | except except_for other_than apart_from aside_from excluding instead_of rather_than with_the_exception_of
    save_for barring not_counting ignore ignoring disregard
    | bathroom bath_room | bedroom bed_room
    | near in_the_vicinity_of within_the_vicinity_of in_proximity_to in_close_proximity_to
    | nearby over_here close_by near_by
    | with_your_back_to with_your_back_against with_your_back_towards with_your_back_toward your_back_is_to
    your_back_is_against your_back_is_towards your_back_is_facing with_your_back_facing your_back_should_be_to
    have_your_back_to put_your_back_to
    | you orient_yourself position_yourself align_yourself place_yourself
    | look focus_your_attention orient_your_view align_your_view
    | opposite diagonal_from diagonal_to diagonally_from diagonally_across diagonally_opposite
""")

_FUNCTION_WORDS = {
    Role.DETERMINER: "the a an this these those some any each every all several many multiple few its their his her "
    "my your our either whichever",
    Role.PRONOUN: "it they them itself themselves he she him",
    Role.NOT: "not no non least less without nothing neither nor never except",
    Role.COPULA: "is are am was were be sits stands lies lays hangs rests appears seems looks "
    "serves_as functions_as acts_as",
    Role.HAS: "has have had having got features",
    Role.RELATIVE: "that which whose who where",
    Role.THERE: "there here",
    Role.COMMAND: "find choose chose select pick locate bring get grab fetch show give want need take identify click "
    "wheres point_out navigate looking_for look_for searching_for point_to point_at go_to move_to navigate_to hand_me",
    Role.FACING: "facing face looking look staring stare viewing focus_on",
    Role.STANDING: "standing seen viewed with_your_back_to with_my_back_to",
    Role.ENTERING: "enter entering entered walk walking coming come",
    Role.PERSON: "you i we me us myself yourself because when while if as once imagine",
    Role.POSSESSIVE: "'s",
    Role.AND: "and but also plus &",
    Role.OR: "or",
    Role.COMMA: ", ( ) :",
    Role.STOP: ". ; ! ?",
    Role.VERB: "sit sitting sat located placed positioned situated set lying laying resting hanging hung hanged "
    "installed kept found present made put pushed pulled tucked leaning stacked built turned being been see used "
    "shaped colored coloured sized spaced seated sandwiched go goes appear like lie hang "
    "mounted meet meets turn laid tuck start stood includes parked stored stowed dropped placing "
    "draped suspended taped pinned propped pressed shoved perched nestled wedged aligned arranged displayed "
    "leans resides stays extends spans stretches",
    Role.FILLER: "very just directly immediately immediate slightly almost really quite exactly only more most up down "
    "out so then too please will would should could may must do does did can't correct desired what how "
    "somewhat mostly partially about straight together else extreme kindly thanks thank hey hi ok okay "
    "robot now s direct sole basically actually approximately roughly nearly currently "
    "fully completely totally entirely significantly already still much neatly snugly squarely",
}

ROLES = dict.fromkeys(NOUNS | COMPOUNDS | STAND_INS | SPACES | GROUPS | PARTS, Role.NOUN)
for _table, _role in (
    (QUALITIES, Role.QUALITY), (RELATIONS, Role.RELATION), (PLACES, Role.PLACE), (PREPOSITIONS, Role.PREPOSITION),
    (NUMBERS, Role.NUMBER), (ORDINALS, Role.ORDINAL),
):  # fmt: skip
    ROLES |= dict.fromkeys(_table, _role)
ROLES |= {word: role for role, listed in _FUNCTION_WORDS.items() for word in _words(listed)}
ROLES |= {"set": Role.NOUN, "others": Role.NOUN}

# Before a noun, these only say that it is the one meant.
SOUGHT = _words("correct desired intended")
ROLES |= dict.fromkeys(SOUGHT, Role.FILLER)

# Linking verbs and particles that are qualities at the end of a clause.
ALSO_STATES = _words("used made stacked dropped installed hanging lying leaning seated tucked up down out")
# Qualities that name an object when no noun follows them.
ALSO_NOUNS = _words("light glass orange")
# Only where a noun is due.
ALSO_THINGS = _words("chocolate caramel charcoal cream lime olive peach marble")

FOREIGN_WORDS = _words("""
    le la les un une des du de est et sur sous dans pres près qui au aux el los las una del que cerca junto está esta
    al lado y en der die das dem den ein eine einem ist und neben auf unter vor von zum zur il lo della di che vicino
    accanto sul alla o os um uma da perto ao na het een naast bij op van och på vid är w z przy obok jest yang di
""")
