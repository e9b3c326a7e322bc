"""Whether an utterance asks a question, and its programs if it does."""

from collections.abc import Iterator
from contextlib import suppress

from larc.language import lexicon
from larc.language.english import grammar, verbs
from larc.language.english.acts import Asked, Topic
from larc.language.english.discourse import PENDING
from larc.language.english.grammar import Nouns, listed
from larc.language.english.parser import Reading
from larc.language.english.questions.patterns import first_match, match, without
from larc.language.english.questions.phrases import Phrases, Unreadable
from larc.language.english.questions.polar import polar_questions
from larc.language.english.questions.wh import wh_questions
from larc.language.english.references import Resolver
from larc.language.english.speech import trimmed
from larc.language.english.tokens import Tokens, word_at
from larc.language.program.nodes import Program
from larc.language.program.questions import Query, Question

_LONGEST = 60  # words
_WH = listed("what which where who whom whose how why")
_CONTRACTIONS = {"whats": "what is", "wheres": "where is", "whos": "who is", "how's": "how is", "theres": "there is"}
_CONTRACTIONS |= {"whereabouts": "where"}
_AUXILIARIES = grammar.COPULAS | grammar.MODALS | listed("do does did dont doesnt have has")
_ONLY_ASKING = listed("how why what which who whose is are does did has")
_POSTURES = listed("facing standing sitting seated looking entering lying watching")
_LEADING = listed("tell know check see say wonder wondering ask out count me us idea confirm")
# A question holds one of these, or else opens with a question word or an auxiliary.
_CUES = listed("? isnt arent what whats wheres whos how whereabouts whether see tell count check know wonder wondering")
_OPENERS = _WH | _AUXILIARIES | listed("in on to at if number distance got")
_FROM_HERE = """from here | (from|at) where I (BE [standing|sitting|now]|stand|sit) !(in|on|at|facing|standing|sitting)
    | (from|at|in) my [current] (position|location|spot|place|seat|angle of view|point of view|viewpoint)"""
_UNIT = "(meters|metres|centimeters|centimetres|cm|feet|inches)"
_IDLE = f"""[,] (
    {_FROM_HERE} | in total | in all !DET | altogether | currently | still | at the moment | in {_UNIT}
    | (again|now|located|situated|exactly|roughly|approximately) $
) [,]"""
_EMBEDDING = """
    [MODAL|DO] [you|I|id] [(want|need|like|would like) to] [go [and]] [BE]
    ((tell|show) ME|let ME know|know|check|see|say|confirm|wonder|wondering|find out|work out|any idea)"""
_TAG = "((,|;|.|:) (true or false|yes or no|right|correct|is it) | [,] (isnt|arent) (it|they|there)) [?]"
_POLITE = "BE (it (possible|ok|okay) [for you] to | you able to | there any (chance|way) you) ..."
_REQUEST = "(MODAL|DO) (you|I (have|get|borrow)) ..."
_WISH = "[if] [I|id] (want|wanted|need|needed|would like|like|have|were) to <goal>"


def asked_by(program: Question) -> Asked:
    """For a question that was written as a program."""
    return _asked([program], {})


def asked_again(question: Question) -> Asked:
    """For an earlier question, whose subject, `PENDING`, the reply to it now describes."""
    return Asked([question], {its: Reading(its) for its in question.descriptions() if its != PENDING})


def read_question(tokens: Tokens, resolver: Resolver, topic: Topic | None) -> Asked | None:
    """None if the tokens ask nothing, as a description or a request does not."""
    if not tokens or len(tokens) > _LONGEST:
        return None
    if tokens[0].word not in _OPENERS and _CUES.isdisjoint([token.word for token in tokens]):
        return None
    tokens = _fronted([its for index in range(len(tokens)) for its in _in_full(tokens, index, resolver.nouns)])
    is_unread = False
    for before, words in _clauses(tokens, resolver.nouns):
        if _is_followed_by_command(words) or match(_POLITE, words):
            return None
        phrases = Phrases(resolver, topic)
        if not (programs := _programs(words, before, phrases)):
            is_marked = tokens[-1].word == "?" and not match(_REQUEST, words)
            is_unread |= not before and (is_marked or words[0].word in _ONLY_ASKING)
            continue
        first = programs[0]
        # "Facing the door, which chair is on my left?" is one description.
        is_placed = any(token.word in _POSTURES for token in before) and _names_a_thing(before, resolver.nouns)
        is_placed &= isinstance(first, Query) and first.attribute in ("name", "place")
        if isinstance(first, Query) and (first.thing == PENDING or is_placed):
            if word_at(before, len(before) - 1) not in ("", *grammar.PAUSES, *_LEADING):
                continue
            return Asked([Query(PENDING, first.attribute)], {})
        return _asked(programs, phrases.readings)
    return Asked([], {}) if is_unread else None


def _in_full(tokens: Tokens, index: int, nouns: Nouns) -> Tokens:
    token, before, after = tokens[index], word_at(tokens, index - 1), word_at(tokens, index + 1)
    if token.word == "whos" and nouns.is_thing(after):
        return token.saying("whose")
    if token.word.endswith("'s") and before in ("what", "which", "how") and after in grammar.DETERMINERS:
        return token.saying(f"{token.word[:-2]} is")  # "what colour's the mug"
    return token.saying(_CONTRACTIONS.get(token.word, "")) or [token]


def _fronted(tokens: Tokens) -> Tokens:
    """With the question word first, in "the mug is what colour"."""
    if parts := match("thing=(the ...) verb=(BE) how=([made] [PREP]) asked=((WHICH|how) ...) [?]", tokens):
        asked = trimmed(parts["asked"])
        return [*asked, *parts["verb"], *parts["thing"], *parts["how"]]
    return tokens


def _asked(programs: list[Question], known: dict[Program, Reading]) -> Asked:
    described = (its for program in programs for its in program.descriptions())
    return Asked(programs, {its: known.get(its) or Reading(its) for its in described})


def _programs(words: Tokens, before: Tokens, phrases: Phrases) -> list[Question]:
    programs: list[Question] = []
    wish = match(f"... {_WISH} [(,|.|and|but|so) ...]", before)
    with suppress(Unreadable):
        if words[0].word in _AUXILIARIES:
            programs.extend(polar_questions(words, phrases))
        else:
            programs.extend(wh_questions(words, phrases, wish["goal"] if wish else []))
    return programs


def _clauses(tokens: Tokens, nouns: Nouns) -> Iterator[tuple[Tokens, Tokens]]:
    """Each stretch that may be a question, in the order of a direct one, with the words before it."""
    if tagged := first_match((f"<claim> {_TAG}", "true or false (,|:|;) <claim> [?|.]"), tokens):
        yield [], _inverted(without(_IDLE, tagged["claim"])) or tokens
        return
    for index, token in enumerate(tokens):
        if not _opens_question(tokens, index, nouns):
            continue
        words = _sentence(tokens[index:])
        if token.word in ("if", "whether"):
            words = _inverted(without("or not", words[1:]))
        turn = match("... turn=(if I (turn|turned|look|looked) ...)", trimmed(tokens[:index]))
        if len(words) > 1:
            yield tokens[:index], words + (turn["turn"] if turn else [])
    if parts := first_match(("[got] things=(any ...) ?", "got things=(any ...)"), tokens):
        yield [], [*tokens[0].saying("is there"), *parts["things"]]


def _opens_question(tokens: Tokens, index: int, nouns: Nouns) -> bool:
    word, before, after = tokens[index].word, word_at(tokens, index - 1), word_at(tokens, index + 1)
    is_first = not index or before in grammar.PAUSES
    is_embedded = word in (*_WH, "if", "whether") or (word == "the" and before in ("me", "us", "know"))
    if is_embedded and before in _LEADING and match(f"... {_EMBEDDING}", tokens[:index]):
        return True
    if word in ("count", "number", "distance"):
        return is_first or before in ("you", "and") or bool(match("(give|get) ME (a|the)", tokens[:index]))
    if word in grammar.PREPOSITIONS:
        return is_first and after in ("what", "which", "whom")
    if word in _WH and (is_first or after in ("way", "direction", "many", "far")):
        return True
    # A description may say "by the desk, is a chair" and "the box what is open".
    if word in _AUXILIARIES and match("if I (turn|turned|look|looked) [to my] {way}", tokens[:index]):
        return True
    is_possible = word in ("what", "how") or (is_first and word in _AUXILIARIES and after != "to")
    is_marked = tokens[-1].word == "?" or after in ("there", "i")
    return is_possible and (is_marked or not _names_a_thing(tokens[:index], nouns))


def _names_a_thing(words: Tokens, nouns: Nouns) -> bool:
    return any(nouns.is_thing(token.word) or token.word in lexicon.PLACES for token in words)


def _sentence(tokens: Tokens) -> Tokens:
    """Up to the end of the question. Its choices may follow a stop: "Which is taller? The lamp or the shelf?"."""
    end = next((index for index, token in enumerate(tokens) if token.word in ("?", ".", "!")), len(tokens))
    has_choices = match("{stop} DET ... or ...", tokens[end:])
    words = tokens if has_choices or _is_followed_by_command(tokens) else tokens[:end]
    if parts := match(f"how many {_UNIT} rest=(...)", words):
        words = [words[0], *words[1].saying("far" * (word_at(words, 3) not in lexicon.QUALITIES)), *parts["rest"]]
    if match(f"where BE ... ({_FROM_HERE})", words):
        words = words[0].saying("which way") + words[1:]
    if match(f"MODAL I ... ({_FROM_HERE}|where I BE [standing|sitting] $) ...", words):
        words = [
            *without("where I BE [standing|sitting] $", without(_FROM_HERE, words)),
            *words[-1].saying("without moving"),
        ]
    return trimmed(without(_IDLE, words))


def _inverted(claim: Tokens) -> Tokens:
    """A statement in the order of a question: "is the lamp on" for "the lamp is on"."""
    for index, token in enumerate(claim):
        if index and claim[index - 1].word not in grammar.RELATIVES:
            if token.word in grammar.COPULAS or (
                token.word in grammar.MODALS and claim[index - 1].word in ("i", "you")
            ):
                return [token, *claim[:index], *claim[index + 1 :]]
            if token.word in ("has", "have", "belongs", "contains"):
                return [
                    *token.saying("does"),
                    *claim[:index],
                    *token.saying(verbs.base(token.word)),
                    *claim[index + 1 :],
                ]
    return claim


def _is_followed_by_command(words: Tokens) -> bool:
    """As in "where is the remote? Bring it here"."""
    return any(
        verbs.is_common(token.word)
        and words[index - 1].word in (*grammar.PAUSES, "and", "then", "you", "so")
        and (word_at(words, index + 1) in grammar.PRONOUNS or word_at(words, index + 1) in ("me", "the", "one"))
        and word_at(words, index - 2) not in ("where", "did", "do", "have")
        for index, token in enumerate(words[3:], 3)
    )
