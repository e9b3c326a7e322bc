"""What only tells the listener which way to stand: "with the door on your left, choose the far table"."""

from larc.language.english.chunks import Chunk
from larc.language.english.discourse import same_kind
from larc.language.lexicon import Role

BEARING_CUES = frozenset({"with", "so", "if", "looking", "facing"})
_SIDES = ("left", "right", "back")
BEARING_SIDES = frozenset({*_SIDES, "behind"})
_LINKING = (Role.COPULA, Role.FILLER, Role.VERB, Role.PREPOSITION)
_BEFORE_A_CLAUSE = (Role.STOP, Role.COMMA)
_AFTER_A_CLAUSE = (Role.STOP, Role.COMMA, Role.AND, Role.COMMAND, Role.PRONOUN, Role.PERSON, Role.FACING, Role.THING)


def without_bearings(chunks: list[Chunk]) -> list[Chunk]:
    """The chunks, with each bearing as one that is unread. Its landmark is neither the target nor next to it."""
    kept: list[Chunk] = []
    index = 0
    while index < len(chunks):
        chunk = chunks[index]
        end = _bearing_end(chunks, index) if chunk.role is Role.THING and kept else 0
        is_bearing = end and (_opens_bearing(kept) or _is_aside(kept, chunk, chunks[end : end + 2]))
        if is_bearing and any(later.role is Role.THING for later in chunks[end:]):
            start = kept.pop().start if kept[-1].text == "with" else chunk.start
            chunk, index = Chunk(Role.UNREAD, "bearing", start, chunks[end - 1].end), end - 1
        kept.append(chunk)
        index += 1
    return kept


def _opens_bearing(before: list[Chunk]) -> bool:
    said = [chunk.text for chunk in before[-3:]]
    if said[-1:] == ["with"]:
        things = (chunk for chunk in before if chunk.role is Role.THING and chunk.text != "room")
        is_viewed = any(chunk.role in (Role.FACING, Role.STANDING, Role.ENTERING) for chunk in before)
        starts_clause = len(before) == 1 or before[-2].role in _BEFORE_A_CLAUSE
        return sum(1 for _ in things) <= (is_viewed and starts_clause)
    is_further = said[-2:] == ["bearing", "and"] or said == ["bearing", ",", "and"]
    return is_further or said[-1:] in (["so"], ["if"]) or said[-2:] == ["so", "that"]


def _is_aside(before: list[Chunk], landmark: Chunk, after: list[Chunk]) -> bool:
    """As in "looking into the room, windows on the left, the far table"."""
    if before[-1].role is not Role.COMMA or [chunk.role for chunk in after] != [Role.COMMA, Role.THING]:
        return False
    is_other = bool(after[1].text) and not same_kind(after[1].text, landmark.text)
    return is_other and any(chunk.role is Role.FACING for chunk in before)


def _bearing_end(chunks: list[Chunk], thing: int) -> int:
    """Just past "is on your left" or "behind you", if that is all that is said of the thing; or else 0."""
    index = thing + 1
    while index < len(chunks) and chunks[index].role in _LINKING:
        index += 1
    side, *rest = chunks[index : index + 2] or [chunks[thing]]
    if not (rest and chunks[thing].text):
        return 0
    if side.role is Role.PLACE and side.text in _SIDES and not side.takes_anchor:
        return index + 1 if rest[0].role in _AFTER_A_CLAUSE else 0
    return index + 2 if side.text == "behind" and rest[0].text in ("you", "me") else 0
