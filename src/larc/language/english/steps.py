"""A command's clauses, in turn. Each may lean on those before it: "go to the desk, get the mug, and wash it"."""

from contextlib import nullcontext, suppress
from functools import partial
from itertools import pairwise

from larc.errors import LarcError
from larc.language.english import grammar, remarks, verbs
from larc.language.english.acts import ANYTHING, Act, Context, Option, Topic, Utterance
from larc.language.english.commands import Command, adverbs, commands
from larc.language.english.discourse import Span
from larc.language.english.divisions import ORIGIN, Division, whereabouts
from larc.language.english.imperatives import Mood
from larc.language.english.parser import Reading
from larc.language.english.references import Resolver, is_pronoun, is_repeated, points_back
from larc.language.english.rewriting import noun_of, unquantified, with_head, without
from larc.language.english.segments import Segment
from larc.language.english.speech import trimmed
from larc.language.english.tokens import Tokens, span_of, word_at, words_of
from larc.language.program.conditions import InRegion, Region
from larc.language.program.nodes import Exclude, Noun, Program, Relate
from larc.language.program.predicate import Predicate
from larc.language.taxonomy import ANY_OBJECT

MAX_STEPS = 20
_MOST_OPTIONS = 12
_UNSAID = verbs.WANTING | {"forget"}  # "I need the mug" and "don't forget the mug" name no action
_REFUSALS = {Mood.FORBIDDEN: "the sentence says only what is not wanted", Mood.WITHDRAWN: "the request was taken back"}


class Steps:
    def __init__(self, resolver: Resolver, context: Context | None) -> None:
        self._resolver, self._nouns = resolver, resolver.nouns
        self._acts: list[Act] = []
        self._orders: list[str] = []  # for each act: "before", "after" or nothing
        self._topic = context.thing if context else None  # "it"
        self._topic_act: int | None = None  # the act that the topic is the object of
        self._place = context and (context.thing if context.is_visited else context.destination)  # "there"
        self._visited = context.thing.meant if context and context.is_visited else None  # where the listener is
        self._unwanted: list[Program] = []
        self._unread: list[Span] = []
        self._refusal = ""

    def describe(self, words: Tokens, action: str | None = None) -> None:
        self._add(Command(action or "", [Division(thing) for thing in whereabouts(trimmed(words))]))

    def follow(self, parts: list[Segment]) -> None:
        waiting: list[str] = []  # "wash", of "wash and dry the mug"
        for index, part in enumerate(parts):
            has_later = index + 1 < len(parts)
            if part.mood is Mood.REMARK:
                self._remark(part.words, parts[index + 1 :])
            elif part.mood is Mood.STATEMENT:
                with suppress(LarcError) if self._refusal else nullcontext():
                    self.describe(part.words)
            elif part.mood in _REFUSALS:
                self._forbid(part)
            elif not part.words and self._topic_act is None and has_later and part.action not in verbs.TURNING:
                waiting.append(part.action)
            else:
                self._unread += [span_of([token]) for token in adverbs(part.words)]
                for command in self._commands(part):
                    while waiting:
                        self._add(Command(waiting.pop(0), [Division(command.divisions[command.likeliest].thing)]))
                    self._add(
                        command._replace(action="") if part.mood is Mood.WISH and part.action in _UNSAID else command,
                        part.order,
                    )

    def utterance(self, text: str) -> Utterance:
        if self._acts:
            return Utterance(self._acts, self._main(), self._order(), tuple(self._unread))
        if not self._refusal:
            raise LarcError(f"the sentence names no object: {text[:80]!r}")
        unwanted = self._topic and self._topic.meant
        others = Reading(_all_but(unquantified(unwanted.program))) if unwanted else ANYTHING
        return Utterance([Act(None, [Option(others)], refusal=self._refusal)])

    def _commands(self, part: Segment) -> list[Command]:
        return list(commands(part, self._nouns, has_antecedent=self._topic_act is not None))

    def _remark(self, words: Tokens, later: list[Segment]) -> None:
        """Talk round a command may bring up the thing that the command calls "it"."""
        following = next((part for part in later if part.mood is not Mood.REMARK), None)
        is_needed = following is not None and remarks.leans_on_earlier(following.words)
        subject = remarks.subject_matter(words, self._nouns) if is_needed else []
        with suppress(LarcError):
            if subject and (readings := self._resolver.readings(subject, self._topic)):
                program = readings[0].program
                self._turn_to(Topic(noun_of(program) or ANY_OBJECT, readings[0], among=unquantified(program)))
                rest = [token for token in words if token.start >= span_of(subject)[1]]
                self._unread += [span_of(rest)] if rest else []
                return
        self._unread.append(span_of(words))

    def _forbid(self, part: Segment) -> None:
        self._refusal = _REFUSALS[part.mood]
        command = self._commands(part)[0]
        words, relation, *_ = command.divisions[command.likeliest]
        cuts = [index for index, token in enumerate(words[:-1]) if token.word in ("or", "nor")]
        cuts = [-1, *(index for index in cuts if grammar.opens_phrase(words[index + 1].word)), len(words)]
        for start, end in pairwise(cuts):
            self._set_aside(words[start + 1 : end], is_unwanted=part.mood is Mood.FORBIDDEN and not relation)

    def _set_aside(self, words: Tokens, is_unwanted: bool) -> None:
        readings = []
        with suppress(LarcError):
            readings = self._resolver.readings(words, self._topic) if words else []
        if not readings:
            return
        program = readings[0].program
        if not is_pronoun(words) and self._topic_act is None:
            among = self._topic.among if self._topic and points_back(words, self._nouns) else None
            self._turn_to(Topic(noun_of(readings[-1].program) or ANY_OBJECT, readings[0], among=among))
        # "Don't put it there" and "don't drop it" do not say that the thing itself is unwanted.
        is_particular = (not isinstance(program, Noun) or self._is_attribute(program)) and word_at(
            words, 0
        ) not in grammar.PRONOUNS
        if is_unwanted and is_particular:
            self._unwanted.append(unquantified(program))
            self._acts = [self._restricted(act) for act in self._acts]

    def _is_attribute(self, program: Program) -> bool:
        """Whether a thing goes by its title or its brand, which says nothing of its kind."""
        name = program.head.concept
        return name in self._resolver.speller.scene.values and not self._nouns.is_present(name)

    def _turn_to(self, topic: Topic, act: int | None = None) -> None:
        self._topic, self._topic_act = topic, act

    def _restricted(self, act: Act) -> Act:
        return act._replace(options=[option._replace(thing=self._wanted(option.thing)) for option in act.options])

    def _wanted(self, reading: Reading) -> Reading:
        """Without what the speaker has said not to take."""
        noun, said = noun_of(reading.program), unquantified(reading.program)
        alike = (
            its
            for its in self._unwanted
            if not noun or self._is_attribute(its) or self._nouns.are_same_kind(noun_of(its) or noun, noun)
        )
        return without(reading, *(its for its in alike if its != said))

    def _add(self, command: Command, order: str = "") -> None:
        first = command.divisions[0]
        if not first.thing and (command.is_motion or not (self._topic or first.relation)):  # "turn left"
            self._unread += [span_of(first.unread)] if first.unread else []
            return
        is_same = not first.thing or is_pronoun(first.thing)
        if self._topic and self._topic_act is not None and not command.is_motion:
            is_same |= is_repeated(command.divisions[-1].thing, self._topic.noun, self._nouns)
        options: list[Option] = []
        likeliest, refusal, error = 0, "", None
        for index, division in enumerate(command.divisions):
            start = len(options)
            try:
                things = self._meant(division.thing) if is_same else self._things(division.thing, command.is_motion)
                options += self._options(division, things or [ANYTHING])
            except LarcError as unreadable:
                error = error or unreadable
                continue
            likeliest = start if index == command.likeliest else likeliest
            if not things:
                refusal = f"nothing has been found that {' '.join(words_of(division.thing)) or 'it'!r} could mean"
        if error and not options:
            raise error
        options, same_as = options[: max(_MOST_OPTIONS, likeliest + 1)], self._topic_act if is_same else None
        self._append(Act(command.action or None, options, likeliest, same_as, refusal, command.is_motion), order)

    def _options(self, division: Division, things: list[Reading]) -> list[Option]:
        unread = (span_of(division.unread),) if division.unread else ()
        places: list[Reading] = []
        with suppress(LarcError) if division.is_implied else nullcontext():
            places = self._destinations(division.destination, things[0]) if division.destination else []
        if not places:
            return [Option(thing, "" if division.is_implied else division.relation, None, unread) for thing in things]
        return [
            Option(thing, division.relation, place, unread, division.is_implied) for thing in things for place in places
        ]

    def _meant(self, words: Tokens) -> list[Reading]:
        topic = self._place if word_at(words, 0) == "there" and self._place else self._topic
        return [topic.meant] if topic and topic.meant else []

    def _things(self, words: Tokens, is_motion: bool) -> list[Reading]:
        if words[0].word in grammar.PRONOUNS and word_at(words, 1) in grammar.PREPOSITIONS:
            if self._topic is None:
                return []
            words = [*words[0].saying("the one"), *words[1:]]  # "get it from the desk"
        there = self._visited
        if words[-1].word == "there" and self._place:
            words, there = words[: -2 if words[-2].word in grammar.PREPOSITIONS else -1], self._place.meant
        readings = [self._wanted(reading) for reading in self._resolver.readings(words, self._topic)]
        if there is None or is_motion or not readings:
            return readings
        # "Go to the desk and get the mug" means a mug there.
        place = unquantified(there.program)
        if isinstance(place, Region):
            inside = [with_head(reading, partial(InRegion, name=place.name)) for reading in readings]
            is_elsewhere = any(isinstance(step, InRegion) for step in readings[0].program.steps())
            return readings if is_elsewhere else inside if self._acts else [*inside, *readings]
        clauses = (partial(Relate, predicate=Predicate(word), anchor=place) for word in ("on", "in", "near"))
        return [*(with_head(readings[0], clause) for clause in clauses), *readings]

    def _destinations(self, words: Tokens, thing: Reading) -> list[Reading]:
        topic = self._topic
        if words[0].word == ORIGIN:
            return [Reading(its.step) for its in thing.referents[1:2] if _is_held_by(thing.program, its.step)]
        if words[-1].word.endswith("'s"):  # "next to Tom's"
            words = [*words, *words[-1].saying("one")]
        if words[0].word == "there":
            topic = self._place or topic
        elif points_back(words, self._nouns) and not is_pronoun(words):  # "from one table to another one"
            last = thing.referents[-1].step if thing.referents else thing.program
            named = Topic(noun_of(last) or (topic.noun if topic else ANY_OBJECT), Reading(last))
            topic = named if len(thing.referents) > 1 else self._place or named
        return self._resolver.readings(words, topic)

    def _append(self, act: Act, order: str) -> None:
        if len(self._acts) >= MAX_STEPS:
            raise LarcError(f"the command has more than {MAX_STEPS} steps")
        thing, destination = act.usual.thing, act.usual.destination
        is_carrying = self._topic_act is not None and not self._acts[self._topic_act].is_motion
        if act.same_as is None and not act.refusal and not (act.is_motion and is_carrying):
            noun = noun_of(thing.program) or (self._topic.noun if self._topic else ANY_OBJECT)
            self._turn_to(Topic(noun, thing), len(self._acts))
        self._visited = thing if act.is_motion and not act.refusal else None
        if there := thing if act.is_motion else destination:
            self._place = Topic(noun_of(there.program) or ANY_OBJECT, there)
        self._acts.append(act)
        self._orders.append(order)

    def _order(self) -> tuple[int, ...]:
        """ "Put it away after you wash it" and "before you go, close it" are done the other way round."""
        order = list(range(len(self._acts)))
        for index in order[1:]:
            if self._orders[index] == "after" or (self._orders[index - 1] == "before" and index == 1):
                order[index - 1], order[index] = order[index], order[index - 1]
        return tuple(order)

    def _main(self) -> int:
        """The first object that is sent somewhere, at its last place; or else the first that is handled."""
        acts = self._acts
        owners = [index if act.same_as is None else act.same_as for index, act in enumerate(acts)]
        if sent := [index for index, act in enumerate(acts) if act.usual.relation]:
            return [index for index in sent if owners[index] == owners[sent[0]]][-1]
        handled = [index for index in self._order() if not acts[index].is_motion]
        is_preparing = len(handled) > 1 and acts[handled[0]].action == "open" and acts[handled[1]].action != "close"
        return handled[is_preparing] if handled else len(acts) - 1


def _all_but(unwanted: Program) -> Program:
    """The rest of its kind: "not the door in the corner" leaves the other doors."""
    is_particular = isinstance(unwanted.head, Noun) and unwanted != unwanted.head
    return Exclude(unwanted.head if is_particular else ANYTHING.program, unwanted)


def _is_held_by(thing: Program, place: Program) -> bool:
    return any(
        isinstance(its, Relate) and its.anchor == place and its.predicate.word in ("on", "in") for its in thing.steps()
    )
