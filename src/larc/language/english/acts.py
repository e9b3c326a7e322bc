"""What an utterance comes to: the things to do, each with the readings among which the room will choose."""

from typing import NamedTuple

from larc.language.english.discourse import PENDING, Span
from larc.language.english.parser import Reading
from larc.language.program.nodes import Noun, Program
from larc.language.program.questions import Question
from larc.language.taxonomy import ANY_OBJECT

ANYTHING = Reading(Noun(ANY_OBJECT))


class Option(NamedTuple):
    """One way to read a step."""

    thing: Reading
    relation: str = ""  # to the destination, if there is one
    destination: Reading | None = None  # None, beside a relation, if it points back at nothing
    unread: tuple[Span, ...] = ()
    is_implied: bool = False  # the destination was not said, and counts only if the room has it


class Act(NamedTuple):
    """One thing to do, or with no action, one thing described."""

    action: str | None
    options: list[Option]  # the first that is true of the room is meant
    likeliest: int = 0  # if none is
    same_as: int | None = None  # an earlier act, whose object this one shares
    refusal: str = ""  # why there is no object, whatever the room holds
    is_motion: bool = False  # the object is where the listener goes

    @property
    def usual(self) -> Option:
        return self.options[self.likeliest]


class Asked(NamedTuple):
    """A question. It may ask about `PENDING`, which stands for whatever the whole utterance describes."""

    programs: list[Question]  # the first that the room can answer is meant
    readings: dict[Program, Reading]  # of their descriptions

    @property
    def is_description(self) -> bool:
        return not self.programs or (PENDING in self.programs[0].descriptions() and PENDING not in self.readings)


class Utterance(NamedTuple):
    acts: list[Act]  # as they were said
    main: int = 0  # the act that the answer is about
    order: tuple[int, ...] = (0,)  # as they are to be done
    unread: tuple[Span, ...] = ()  # talk that had no effect
    follows_up: bool = False  # it changes the last request, and is no new one
    asked: Asked | None = None

    @property
    def likeliest(self) -> Reading:
        """The object's description, as far as can be told without a room."""
        return self.acts[self.main].usual.thing

    def readings(self) -> list[Reading]:
        options = (option for act in self.acts for option in act.options)
        readings = [reading for option in options for reading in (option.thing, option.destination) if reading]
        return [*readings, *self.asked.readings.values()] if self.asked else readings


class Topic(NamedTuple):
    """What was last spoken of, in this utterance or before it."""

    noun: str  # what "one" stands for
    meant: Reading | None  # what "it" stands for; None if nothing was found
    described: Program | None = None  # how it was picked out
    among: Program | None = None  # the several things of which "the red one" is one
    choices: tuple[tuple[str, str], ...] = ()  # the ids and the words that a question offered, in order
    rejected: Program | None = None  # what the speaker has turned down already
    best: Program | None = None  # the best guess, where "it" is one of several


class Context(NamedTuple):
    """What a conversation has come to."""

    thing: Topic
    action: str | None = None
    relation: str = ""
    destination: Topic | None = None
    is_visited: bool = False  # the listener was sent to the thing
    question: Question | None = None  # what was asked of the thing, with `PENDING` in its place
