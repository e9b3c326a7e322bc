"""Turns of phrase, reworded as the plainer ones that they come to. Model-labelled."""

import re
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from larc.language import lexicon
from larc.language.english import grammar, verbs
from larc.language.english.grammar import Nouns, listed
from larc.language.english.questions.patterns import match
from larc.language.english.tokens import Tokens, word_at, words_of

_LONGEST = 30  # words
_SHORTHAND = {
    "END": "[.|?]",
    "IT_IS": "(its|it BE|theyre|they BE)",
    "GET": "verb=(bring|get|take|fetch|grab|use|pick|give|pass|hand)",
}
# In each: the words of which one must be said; a pattern that covers the utterance; and its plainer form.
_TABLE = """
chance : [is there] any chance of <thing> END => bring <thing>
trouble bother : MODAL i (trouble|bother) you for <thing> END => bring <thing>
suppose : i dont suppose you (could|can|would) <rest> => could you <rest>
if : it would be {good} if <thing> BE place=(PREP ...) END => put <thing> <place>
something anything : [HAVE (you|I)|do (you|I) have|is there] [got] thing=((something|anything) (to|for|I|that) ...)
    (?|,|.) [if so|then] [,] GET [ME] (it|one|that) ... => <verb> <thing>
nip dash scoot whizz hop : {verb} (over|across|along|round|back) rest=((to|into) ...) => go <rest>
head make : (head|make) for rest=(the ...) => go to <rest>
load : load <place> with <thing> END => put <thing> in <place>
along together : <first> (along|together) with second=(DET ...) => <first> and <second>

rather prefer : (id|i would|i) (rather have|prefer) <thing> (than|to|over) other=(the ...) END
    => i want <thing> , not <other>
instead rather : (instead of|rather than) <other> [,] GET <thing> END => <verb> <thing> , not <other>
no none forget : (none of|forget|no !(DET|,|wait|not)) <other> , [just|only] thing=(the ...) END
    => <thing> , not <other>
didnt not : i (didnt|did not) (ask for|say|want|mean) <other> [,|.] i (asked for|said|want|wanted|meant) <thing> END
    => <thing> , not <other>
provided providing long sure only : <thing> [,|but|and] [just] (only if|provided|providing|(as|so) long as|make sure)
    [that] IT_IS <rest> => <thing> that is <rest>
if : <thing> [,] if IT_IS !(possible|ok|okay|alright|fine|convenient|easier|there|here|around) {state} END
    => <thing> that is <state>
unless : <thing> [,] unless IT_IS <rest> => <thing> that is not <rest>
must has have needs need : <thing> (,|.|but|and) [but] (it|they) ((has|have|needs|need) to|must) be <rest>
    => <thing> that is <rest>
whichever : before=(...) whichever [one] rest=((is|has|was) ...) => <before> the one that <rest>
whatever : before=(...) whatever !(I|you|it|is|was|has) {noun} rest=((is|has|was) ...)
    => <before> whichever <noun> <rest>
copy : before=(...) DET copy of <title> END => <before> the book called <title>

stay keep steer : (stay|keep|steer) [well] (away from|off|out of|clear of) place=(DET ...) => dont go to <place>
longer : i no longer <rest> => i dont <rest>
need : [theres|there is] no need for <thing> => i dont need <thing>
no neither none : GET [ME] (no !(wait|,|sorry|DET)|neither [of]|none of) thing=(!DET {noun}|DET {kind}) END
    => dont <verb> <thing>

where somewhere : before=(... (to|me|us)) (where|somewhere|the place where) use=(I (can|could) ...)
    => <before> somewhere <use>
whatever what : before=(GET [ME]) (whatever|what) (I|you) [would] (need|use) use=((to|for) ...)
    => <before> something <use>
this these : (if|when) you (want|wanted|need|needed) to <use> [,] you [would|can|could|will] use (this|these)
    [{noun}] END => the thing used to <use>
this these : to <use> , (use|put (it|them) (in|on)) (this|these) [{noun}] END => the thing used to <use>
this these : [if <case> ,] you (could|can|would) <use> with (this|these) END => the thing used to <use> with
where : this is where you [would|can|could] <use> END => the thing used to <use>
let lets allow allows : (this|these) {noun} ((let|lets) you|(allow|allows) you to) <use> END
    => the <noun> used to <use>

somebody someone : before=(... the) <thing> [that] (somebody|someone) [has|had] (left|put|dropped)
    rest=((on|in|under|by|near) [DET ...]) END => <before> <thing> that is <rest>
where : before=(... (to|by|near|beside|behind)) where (im|I BE|I) [standing|sitting|stood|sat|stand|sit] END
    => <before> me
imagine suppose pretend assume : (imagine|suppose|pretend|assume) [that] (I BE|im|you BE|youre) <rest>
    => if you are <rest>
written printed : <before> with ("|') <text> ("|') (written|printed) on it END => <before> called <text>
radius : <before> (in|inside|within) a <amount> radius (of|around|from) <rest> => <before> within <amount> of <rest>
no : before=(... !(,|.|DET|NUMBER) {noun}) no [.] number=(NUMBER) END => <before> number <number>

whered : whered <rest> => where did <rest>
anything : thing=(anything PREP ...) ? => is there <thing> ?
same ditto likewise : [now|and] ([do] [the] same [again|thing] [,] (but [with|for]|with|for|to)
    |(ditto|likewise) [,] [for|with]) <rest> => and <rest>
"""


class _Form(NamedTuple):
    cues: frozenset[str]
    pattern: str
    plain: list[str]

    @classmethod
    def of(cls, row: str) -> _Form:
        cues, pattern, plain = re.split(" : | => ", row)
        for short, full in _SHORTHAND.items():
            pattern = pattern.replace(short, full)
        return cls(listed(cues), pattern, plain.split())


_FORMS = [_Form.of(row) for row in _TABLE.replace("\n    ", " ").splitlines() if row]
_ANY_CUE = frozenset[str]().union(*(cues for cues, _, _ in _FORMS))
# Those that a plain description may hold
CUES = listed("provided providing unless somebody someone whichever ain't that'll radius written printed")
_CONTRACTED = {"aint": "is not", "thatll": "that will"}
_WH = listed("what which how whose")
_DISLOCATED = listed("in on onto into under")
_POSSESSIVES = listed("his her")


def paraphrased(tokens: Tokens, nouns: Nouns, owners: Collection[str]) -> Tokens:
    """The same list if there is nothing to reword. `owners` are the names of the scene's people."""
    if not 0 < len(tokens) <= _LONGEST:
        return tokens
    plain, said = tokens, set(words_of(tokens))
    if "!" in said:
        plain = [replace(token, word=".") if token.word == "!" else token for token in tokens]
    spoken = plain
    if "'" in "".join(said) or not said.isdisjoint(_CONTRACTED):
        plain = _uncontracted(plain, nouns)
    plain = _with_one(_with_owners(plain, owners) if owners else plain, nouns)
    for cues, pattern, template in () if said.isdisjoint(_ANY_CUE) else _FORMS:
        if not cues.isdisjoint(said) and (parts := match(pattern, plain)):
            plain = _with_one(_filled(template, parts), nouns)
    plain = _with_place_last(plain)
    return tokens if plain == spoken else plain


def _filled(template: list[str], parts: dict[str, Tokens]) -> Tokens:
    """A new word stands where the next of the speaker's own begins."""
    filled: Tokens = []
    following = parts["whole"][-1]
    for piece in reversed(template):
        filled[:0] = parts[piece[1:-1]] if piece[0] == "<" else following.saying(piece)
        following = filled[0] if filled else following
    return filled


def _uncontracted(tokens: Tokens, nouns: Nouns) -> Tokens:
    """With "is" or "has" for each 's that owns nothing: "what colour's the bag", "whichever towel's wet"."""
    plain: Tokens = []
    for index, token in enumerate(tokens):
        after, later = word_at(tokens, index + 1), word_at(tokens, index + 2)
        if token.word in _CONTRACTED:
            plain += token.saying(_CONTRACTED[token.word])
        elif token.word.endswith("'s") and after:
            word = token.word.removesuffix("'s")
            is_asked = not _WH.isdisjoint(words_of(tokens[max(index - 2, 0) : index]))
            is_stated = after in grammar.ARTICLES and (is_asked or nouns.is_present(word))
            is_stated |= is_asked and (after in grammar.PRONOUNS | grammar.POINTERS or after.endswith("'s"))
            is_last = later in grammar.PAUSES or not later
            is_quality = grammar.is_modifier(after) and not nouns.is_thing(after) and after not in lexicon.ALSO_NOUNS
            is_stated |= nouns.is_present(word) and (after in grammar.LOCATIVES or (is_quality and is_last))
            has_done = after in ("got", "lost", "left", "dropped") and grammar.opens_phrase(later)
            verb = "has" if has_done else "is" if is_stated else ""
            plain += token.saying(f"{token.written[: len(word)]} {verb}") if verb else [token]
        else:
            plain.append(token)
    return plain


def _with_owners(tokens: Tokens, owners: Collection[str]) -> Tokens:
    """With the last person named in the place of "his" and "her". "Tom wants his mug" asks for it."""
    plain, owner = Tokens(), ""
    for index, token in enumerate(tokens):
        if (name := token.word.removesuffix("'s")) in owners:
            owner = token.written[: len(name)]
        is_owning = token.word in _POSSESSIVES and word_at(tokens, index + 1) not in grammar.NO_CONTENT
        plain += token.saying(f"{owner}'s") if owner and is_owning else [token]
    if owner and plain[0].word in owners and (parts := match("{name} [has] rest=((lost|left|dropped) ...)", plain)):
        return _filled(["ive", "<rest>"], parts)
    if owner and plain[0].word in owners and (parts := match("{name} (wants|needs) !to <thing> [.|?]", plain)):
        is_all = grammar.PAUSES.isdisjoint(words_of(parts["thing"])) and grammar.PRONOUNS.isdisjoint(words_of(plain))
        return _filled(["i", "want", "<thing>"], parts) if is_all else plain
    return plain


def _with_one(tokens: Tokens, nouns: Nouns) -> Tokens:
    """With "one" after a final "the blue" or "the dry"."""
    last = len(tokens) - 1 - (tokens[-1].word in grammar.STOPS)
    if last < 2 or tokens[last - 1].word != "the":
        return tokens
    word, before = tokens[last].word, tokens[last - 2].word
    is_quality = grammar.is_colour(word) or (word not in lexicon.ROLES and grammar.is_modifier(word))
    is_wanted = before in (",", "and", "not", "than", "me", "just") or verbs.is_common(before)
    if not (is_quality and is_wanted) or nouns.is_present(word) or word in lexicon.ALSO_NOUNS:
        return tokens
    return [*tokens[: last + 1], *tokens[last].saying("one"), *tokens[last + 1 :]]


def _with_place_last(tokens: Tokens) -> Tokens:
    """ "In the sink, put the mug"."""
    if word_at(tokens, 0) not in _DISLOCATED:
        return tokens
    parts = match("<place> [,] verb=(put|place) <thing> [.|?]", tokens)
    if not parts or grammar.prepositions(parts["thing"]):
        return tokens
    return [*parts["verb"], *parts["thing"], *parts["place"]]
