"""The words that a photo's boxes are weighed against. Model-labelled."""

from collections.abc import Iterable

from larc.language import lexicon
from larc.language.words import singular


def _listed(words: str) -> list[str]:
    return [word.replace("_", " ") for word in words.split()]


# Things that nobody boxes, because they are all around or have no edge. One that is missing may still be there.
SURROUNDINGS = _listed("""
    wall floor ceiling ground sky cloud grass lawn field meadow park garden yard forest woods bush foliage mountain hill
    cliff water sea ocean lake river stream pond pool wave beach shore sand snow ice mud dirt gravel road street
    sidewalk pavement path trail track court playground stage city crowd air sun shade shadow room
""")
DEPTHS = _listed("foreground background distance camera")
WORN = _listed("""
    shirt t-shirt tshirt top blouse sweater sweatshirt hoodie jacket coat vest suit dress gown skirt pants trousers
    jeans shorts leggings uniform jersey costume outfit clothes clothing swimsuit bikini trunks wetsuit apron robe
    hat cap helmet hood scarf glove boot shoe sneaker sandal sock glasses sunglasses goggles mask tie collar harness
    hair beard mustache ponytail
""")
# A cosine means nothing alone, so a noun competes with all of these.
EVERYDAY = _listed("""
    person dog cat bird duck chicken horse cow sheep goat pig deer bear elephant zebra giraffe lion monkey rabbit fish
    insect reptile car truck bus van motorcycle bicycle scooter train airplane boat tractor stroller wheelchair cart
    tree plant flower rock log stick building house tower bridge tent fence gate pole street_lamp traffic_light sign
    flag statue fountain fire_hydrant bench swing slide stairs railing ball frisbee kite skateboard surfboard snowboard
    skis racket baseball_bat rope toy stuffed_animal balloon guitar piano drum microphone camera backpack bag suitcase
    umbrella hat helmet shoe jacket clothes glasses watch chair armchair stool couch bed table desk coffee_table
    nightstand dresser cabinet wardrobe shelf bookshelf counter door window curtain blinds mirror picture whiteboard
    clock lamp rug pillow blanket towel radiator fan fireplace sink toilet bathtub shower toilet_paper soap toothbrush
    refrigerator stove microwave toaster dishwasher washing_machine kettle coffee_maker trash_can basket box bucket
    bottle can jar cup wine_glass bowl plate pan knife fork spoon vase candle tv monitor laptop computer keyboard
    computer_mouse printer phone remote speaker cable book paper pen scissors tool ladder machine pipe pallet
    apple banana orange vegetable bread sandwich pizza cake food
    wall floor ceiling sky grass water sand snow road mountain
""")
COLORS = _listed("black white gray brown tan red orange yellow green blue purple pink")
POSES = _listed("standing sitting lying walking running jumping swimming flying")
KINDS_OF_PEOPLE = _listed("man woman boy girl")
# The kinds that each word for a person covers
PEOPLE = {kind: [kind] for kind in KINDS_OF_PEOPLE} | {"adult": ["man", "woman"], "lady": ["woman"]}
PEOPLE |= {word: ["man"] for word in _listed("guy gentleman")}
PEOPLE |= {word: ["boy", "girl"] for word in _listed("child kid toddler baby")}
OF_ANY_CHILD = _listed("little young small")


def is_unboxed(noun: str) -> bool:
    return is_worn(noun) or _is_among(noun, (*SURROUNDINGS, *DEPTHS, *lexicon.PARTS))


def is_worn(noun: str) -> bool:
    return _is_among(noun, WORN)


def _is_among(noun: str, listed: Iterable[str]) -> bool:
    return singular(noun.rpartition(" ")[2]) in map(singular, listed)
