"""The speaker and the listener as anchors: "closest to me", "the one I'm facing"."""

from itertools import pairwise

from msgspec.structs import replace

from larc.language.english.chunks import Chunk
from larc.language.english.clause import ADDRESSEE, GAZE, SPEAKER, Clause
from larc.language.english.discourse import Mention
from larc.language.english.splicing import word_at
from larc.language.english.word_classes import is_body_part
from larc.language.lexicon import Role
from larc.language.words import Word

_PEOPLE = dict.fromkeys(("i", "me", "we", "us", "myself"), SPEAKER) | dict.fromkeys(("you", "yourself"), ADDRESSEE)
_BETWEEN_WORDS = (Role.COPULA, Role.RELATIVE, Role.FILLER, Role.STOP)
_LOCATING = (Role.PREPOSITION, Role.RELATION, Role.PLACE)
_POSTURES = ("standing", "stand", "sitting", "sit", "seated", "lying", "leaning", "holding")
SOMEONE = frozenset({"someone", "somebody", "nobody"})


def with_someone(words: list[Word]) -> list[Word]:
    """The words, with "a person" for "someone", and "without a person" for "that nobody" and "with no one"."""
    read: list[Word] = []
    for index, word in enumerate(words):
        if word.text not in SOMEONE:
            read.append(word)
            continue
        if word.text == "nobody":
            start = (
                read.pop().start if word_at(words, index - 1).text in ("with", "that", "which", "where") else word.start
            )
            read.append(Word("without", Role.NOT, start, word.end))
        read += [replace(word, text="a", role=Role.DETERMINER), replace(word, text="person", role=Role.NOUN)]
    return read


def on_body_part(clause: Clause, chunk: Chunk, relation: Chunk) -> bool:
    """Read "at my feet" and "in your hand" as beside the person. Return whether the phrase was such."""
    if chunk.determiner not in ("my", "your") or chunk.modifiers or not (clause.host and is_body_part(chunk.text)):
        return False
    name = relation.text if relation.role is Role.RELATION else "beside"
    person = SPEAKER if chunk.determiner == "my" else ADDRESSEE
    clause.add_link(clause.host, Chunk(Role.RELATION, name, relation.start, chunk.end, step=relation.step), person)
    return True


def on_person(clause: Clause, chunk: Chunk) -> None:
    """After a relation, a person is its anchor. Elsewhere, one begins a clause about the viewer."""
    if chunk.text == "i" and clause.after.text == "am":
        return
    relation, held = clause.relation, clause.last_link
    person = _as_anchor(clause, chunk)
    if person and relation and clause.host and _relates_to_people(clause, relation):
        clause.relation = None
        clause.add_link(clause.host, relation, person)
        clause.host = clause.subject
    elif person and clause.before.role is Role.AND and held and clause.lacks_second_anchor(held):
        held.anchors.append(person)
        clause.cue = None
    else:
        clause.drop_relation()
        if clause.cue is not Role.COMMAND:
            clause.cue = Role.PERSON


def _as_anchor(clause: Clause, chunk: Chunk) -> Mention | None:
    is_subject = chunk.text in ("i", "we") or clause.after.role in (Role.FACING, Role.ENTERING)
    return None if is_subject and chunk.text != "me" else _PEOPLE.get(chunk.text)


def _relates_to_people(clause: Clause, relation: Chunk) -> bool:
    """Whether a relation says where a thing is, as "by me" and "second from me" do, and "for me" does not."""
    return (
        relation.role is not Role.PREPOSITION or relation.text == "by" or bool(relation.text == "from" and clause.rank)
    )


def with_people_as_anchors(chunks: list[Chunk]) -> list[Chunk]:
    """Turn "the one that I am looking at" into "the one ahead of me", and "that I am sitting on" into "beside me"."""
    if Role.PERSON not in [chunk.role for chunk in chunks]:
        return chunks
    telling = [chunk for chunk in chunks if chunk.role not in _BETWEEN_WORDS]
    for index, (person, verb) in enumerate(pairwise(telling[1:]), 1):
        if person.text not in ("i", "we", "you") or telling[index - 1].role is not Role.THING:
            continue
        said = telling[index + 1 :]
        length = next((count for count, chunk in enumerate(said[1:], 1) if chunk.role not in _LOCATING), len(said))
        if length < len(said) and said[length].role in (Role.THING, Role.PRONOUN):
            continue  # "the lamp I am looking at the window from"
        if verb.role is Role.FACING or verb.text == "pointing":
            name, length = GAZE, min(length, 1 + (length > 1 and said[1].text in ("at", "to", "toward", "towards")))
        elif verb.text in _POSTURES or verb.role in _LOCATING:
            name = GAZE if any(chunk.text == "front" for chunk in said[:length]) else "beside"
        else:
            continue
        end = said[length - 1].end
        anchor = Chunk(Role.PERSON, "you" if person.text == "you" else "me", person.start, person.end)
        before = [chunk for chunk in chunks if chunk.start < person.start]
        after = [chunk for chunk in chunks if chunk.start >= end]
        return [*before, Chunk(Role.RELATION, name, person.start, end), anchor, *after]
    return chunks
