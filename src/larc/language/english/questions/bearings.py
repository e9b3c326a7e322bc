"""Where a thing is from the speaker: "on my back left", "at my 3 o'clock", "that I am sitting on"."""

from typing import NamedTuple

from msgspec.structs import replace

from larc.language import lexicon
from larc.language.english.questions.patterns import Parts, said, search
from larc.language.english.tokens import Tokens

_DEGREE = "(directly|direct|immediately|straight|just|right|slightly|far|a bit|a little|off|somewhere)"
_HOUR = "hour=(NUMBER) (oclock|[o] ['|/|\u2019] clock)"
_TAIL = "[hand|-hand] [side] [direction|position]"
_TO = "(on|to|at|in|toward|towards|from)"
_BEARING = f"""
    [degree=({_DEGREE})] (
        {_TO} owner=(my|our|your) [inner=(direct|immediate|far|very|near)]
            (sides=((SIDE|front-left|front-right|back-left|back-right|left-hand|right-hand) [SIDE]) | {_HOUR}) {_TAIL}
      | {_TO} [the] {_HOUR.replace("hour=", "bare_hour=")} {_TAIL} !(of|from|the|direction|position)
      | [{_TO} the] of_me=(SIDE) {_TAIL} of ME
      | facing=(in [the] front of|ahead of|before|across from|opposite [to]|behind|in back of) ME
      | [THAT|where] (I BE|im) [currently] (looking=(facing|looking at)
            | (sitting|standing|seated|lying|working) [on|at|in])
    )"""
_ALONE = f"""
    [degree=({_DEGREE})] (facing=(in [the] front|ahead|behind) $ | {_TO} the bare=(left|right) {_TAIL} $)"""
_WORDS = {"left": "on my left", "right": "on my right", "front": "in front of me", "behind": "behind me"}
_WORDS |= {"ahead": "in front of me", "at": "next to me"}
_SIDES_BY_HOUR = {12: "front", 1: "front", 11: "front", 5: "behind", 6: "behind", 7: "behind"}
_EXACT = ("directly", "direct", "straight", "immediate", "immediately")
HOURS = 12


class Bearing(NamedTuple):
    start: int
    end: int
    relations: tuple[str, ...]  # to the person, all of which hold
    is_listeners: bool = False

    @property
    def is_finer(self) -> bool:
        """Whether it is narrower than the plain words say."""
        return self.relations[0] == "ahead" or self.relations[0][0].isdigit()

    def plainly(self, tokens: Tokens) -> Tokens:
        """In words that any description may hold. An hour becomes the side that it is on."""
        words = " ".join(_WORDS[side_of(its)] for its in self.relations)
        words = words.replace(" my ", " your ").replace(" me", " you") if self.is_listeners else words
        return replace(tokens[self.start], end=tokens[self.end - 1].end).saying(words)


def bearings(tokens: Tokens, is_predicate: bool = False) -> list[Bearing]:
    """In a predicate, as in "how many are on the left", a side with no anchor is the speaker's."""
    found = [_bearing(*its) for its in search(_BEARING, tokens)]
    for start, end, parts in search(_ALONE, tokens):
        follows_another = bool(found) and found[-1].end == start
        if follows_another or ((is_predicate or parts["facing"]) and not (found and found[-1].end > start)):
            found.append(_bearing(start, end, parts))
    return found


def side_of(relation: str) -> str:
    if not relation[0].isdigit():
        return relation
    hour = int(relation.split()[0])
    return _SIDES_BY_HOUR.get(hour, "right" if hour < HOURS / 2 else "left")


def hour_relation(number: str) -> str:
    return f"{(int(lexicon.CARDINALS.get(number, number)) - 1) % HOURS + 1} oclock"


def _bearing(start: int, end: int, parts: Parts) -> Bearing:
    def part(*names: str) -> str:
        return " ".join(filter(None, (said(parts.get(name, [])) for name in names)))

    relations: tuple[str, ...]
    if hour := part("hour", "bare_hour"):
        relations = (hour_relation(hour),)
    elif sides := part("sides", "of_me", "bare").replace("-hand", "").replace("-", " "):
        relations = tuple({"back": "behind", "rear": "behind"}.get(side, side) for side in sides.split())
    elif facing := part("facing"):
        relations = ("behind" if "behind" in facing or "back" in facing else "front" if "front" in facing else "ahead",)
    else:
        relations = ("ahead" if part("looking") else "at",)
    if len(relations) == 1 and any(word in _EXACT for word in part("degree", "inner").split()):
        exact = {"front": "ahead", "right": "3 oclock", "behind": "6 oclock", "left": "9 oclock"}
        relations = (exact.get(relations[0], relations[0]),)
    return Bearing(start, end, relations, part("owner") == "your")
