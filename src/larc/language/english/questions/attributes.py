"""Questions about what a thing is like: "what colour", "how tall", "whose", "the brand of"."""

from collections.abc import Iterator

from larc.language import lexicon, wordnet
from larc.language.english import grammar
from larc.language.english.questions import comparisons
from larc.language.english.questions.patterns import Parts, first_match, match, said, without
from larc.language.english.questions.phrases import Phrases, as_word
from larc.language.english.tokens import Tokens, word_at
from larc.language.program.questions import Query, Question
from larc.language.words import singular

KIND = "(kind|kinds|type|types|sort|sorts)"
_MATERIAL = f"WHICH [[{KIND} of] material]"
_MADE = "[mainly|mostly|primarily] (made|composed|built) [out] (of|off|from)"
_OF_MATERIAL = (
    f"{_MATERIAL} BE <thing> {_MADE} [<rest>]",
    f"{_MATERIAL} <thing> BE {_MADE}",
    f"WHICH {KIND} of material BE <thing>",
)
_LIFTED = "up $ | [up] (off|above|from) the (floor|ground)"
_OF_DEGREE = (f"how {{word}} [lifted=(up|{_LIFTED})] BE <thing>", "how {word} <thing> BE")
_DEGREES = {"much": "price", "big": "size", "large": "size"}
_AMOUNTS = {"weigh": "weight", "cost": "price"}
_ALWAYS_ATTRIBUTES = grammar.listed("color colour material shape size height width length area id label number")


def attributes(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    if parts := first_match(_OF_MATERIAL, words):
        yield Query(phrases.thing(parts["thing"] + parts.get("rest", [])), "material")
    elif parts := first_match(_OF_DEGREE, words):
        word, thing = said(parts["word"]), without(_LIFTED, parts["thing"])
        scale, is_lifted = comparisons.scale_of(word), parts.get("lifted") or thing != parts["thing"]
        attribute = "elevation" if is_lifted else _DEGREES.get(word) or (scale[0] if scale else as_word(word))
        yield Query(phrases.thing(thing), attribute)
    elif parts := match("(how much|what) [DO] <thing> verb=(weigh|weighs|cost|costs)", words):
        yield Query(phrases.thing(parts["thing"]), _AMOUNTS[said(parts["verb"]).removesuffix("s")])
    elif parts := match(f"WHICH attribute=({KIND}|brand|make|model|color|colour) of <kind> BE [<rest>]", words):
        yield from _of_a_kind(parts, phrases)
    else:
        yield from _named_attributes(words, phrases)


def _of_a_kind(parts: Parts, phrases: Phrases) -> Iterator[Question]:
    """For "what brand of drill is on the bench"."""
    rest, is_kind = parts["rest"], match(KIND, parts["attribute"])
    is_named = said(rest) == "it" or (grammar.opens_phrase(word_at(rest, 0)) and phrases.names(rest))
    thing = rest if is_named else [*parts["attribute"][0].saying("the"), *parts["kind"], *rest]
    yield Query(phrases.thing(thing), "kind" if is_kind else comparisons.attribute_name(parts["attribute"]))
    if is_kind and (inside := match("(in|inside) <holder>", rest)):
        yield Query(phrases.thing(inside["holder"]), "contents")


def _named_attributes(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    frames = (
        "WHICH BE the attribute=({first} [{second}] [{third}]) (of|on|for) <thing>",
        "the attribute=({first} [{second}]) of <thing>",
        "WHICH attribute=({first} [{second}]) BE !(PREP|there) <thing> [in]",
        "WHICH attribute=({first} [{second}]) DO <thing> HAVE",
        "WHICH attribute=({first} [{second}]) thing=(DET ...) BE [in]",
    )
    for frame in frames:
        parts = match(frame, words)
        if parts and _is_attribute(parts["attribute"], phrases) and _is_subject(parts["thing"], phrases):
            yield Query(phrases.thing(parts["thing"]), comparisons.attribute_name(parts["attribute"]))
            return
    owned = [index for index, token in enumerate(words) if token.word.endswith("'s") or token.word == "its"]
    if owned and match("WHICH BE ...", words) and _is_attribute(attribute := words[owned[-1] + 1 :], phrases):
        owner = words[owned[-1]]
        thing = [*words[2 : owned[-1]], *owner.saying("it" if owner.word == "its" else owner.written[:-2])]
        yield Query(phrases.thing(thing), comparisons.attribute_name(attribute))


def _is_attribute(words: Tokens, phrases: Phrases) -> bool:
    """Whether a noun names something that a thing has, and not a thing."""
    last = word_at(words, len(words) - 1)
    if not last or any(token.word in grammar.FUNCTION_WORDS - {"id"} for token in words):
        return False
    if singular(last) in _ALWAYS_ATTRIBUTES:
        return not phrases.nouns.is_label(last)
    is_other_role = singular(last) in lexicon.ROLES and last not in lexicon.PARTS
    is_noun = wordnet.NOUN in wordnet.usage(last) or not wordnet.usage(last)
    return is_noun and not is_other_role and not phrases.nouns.is_present(last)


def _is_subject(words: Tokens, phrases: Phrases) -> bool:
    is_pronoun = said(words) in ("it", "they", "that", "this", "that one", "this one")
    is_placed = words[0].word in lexicon.RELATIONS or words[0].word.endswith(("ed", "ing", "ly"))
    return is_pronoun or grammar.opens_phrase(words[0].word) or (phrases.names(words) and not is_placed)


def owners(words: Tokens, phrases: Phrases) -> Iterator[Question]:
    frames = (
        "whose BE <thing>",
        "(who owns|who BE the owner of) <thing>",
        "[to] (who|whom) [DO] <thing> (belong|belongs) [to]",
        "who BE <thing> (assigned to|owned by)",
    )
    if parts := first_match(frames, words):
        yield Query(phrases.thing(parts["thing"]), "owner")
    elif parts := match("whose <kind> BE [it|this|that|these|those] [<rest>]", words):
        is_pointed = not parts["rest"] and phrases.topic
        thing = words[-1:] if is_pointed else [*words[0].saying("the"), *parts["kind"], *parts["rest"]]
        yield Query(phrases.thing(thing), "owner")
    elif parts := match("who (made|makes|manufactured) <thing>", words):
        yield Query(phrases.thing(parts["thing"]), "brand")
    elif parts := match("who BE <rest>", words):
        yield Query(phrases.every([*words[0].saying("the people"), *parts["rest"]]), "name")
