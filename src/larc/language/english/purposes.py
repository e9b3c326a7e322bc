"""What a thing is for: "something to drink from", "the thing you boil water in", "for cutting bread"."""

from itertools import count

from larc.language import lexicon, wordnet
from larc.language.english.discourse import PENDING
from larc.language.english.splicing import condition, word_at
from larc.language.lexicon import Role
from larc.language.program.conditions import Serving
from larc.language.words import Word, bare_words

_VAGUE = frozenset({"something", "anything", "somewhere", "anywhere", "thing", "things", "stuff", "what", "where"})
_VAGUE |= {"place", "spot", "object", "item", "device", "tool", "gadget", "furniture", "everything"}
_VAGUE |= {"machine", "appliance", "container", "utensil"}
_USING = frozenset({"use", "used", "uses", "need", "meant", "made", "designed", "good", "suitable", "useful"})
_LEADING_IN = frozenset({"that", "which", "where", "do", "does", "can", "could", "would", "should", "will", "is", "be"})
_USERS = frozenset({"i", "you", "we", "people", "one"})
_ENDING = (Role.STOP, Role.COMMA, Role.COPULA, Role.RELATIVE, Role.AND, Role.NOT, Role.CONDITION, Role.DISTANCE)
_NO_ACTIONS = (*_ENDING, Role.HAS, Role.PLACE, Role.DETERMINER, Role.PREPOSITION, Role.ENTERING)
_LOCATING = (Role.PREPOSITION, Role.RELATION)
_OBJECTS = (Role.DETERMINER, Role.PERSON, Role.PRONOUN)
_LONGEST_USE = 6  # words
PURPOSE_CUES = _VAGUE | _USING | {"for"}


def with_purposes(words: list[Word], text: str) -> list[Word]:
    """The words, with each purpose as one word that holds its step."""
    index = 0
    while index < len(words):
        verb = _verb_after(words, index) if words[index].text in PURPOSE_CUES else _wanted_for(words, index)
        if (
            0 < verb < len(words)
            and words[verb].text[:1].isalpha()
            and words[verb].role not in _ENDING
            and not words[verb].step
        ):
            head, end = words[index], _end_of_use(words, verb)
            action, *rest = bare_words(text[words[verb].start : words[end - 1].end]).split() or [""]
            use = " ".join([_base(action), *rest])
            is_head = head.text in _VAGUE
            step = condition(Serving(PENDING, use), words[index + is_head].start, words[end - 1].end)
            noun = head.text if head.text in lexicon.NOUNS or head.text == "everything" else "something"
            kept = [Word(noun, Role.NOUN, head.start, head.end)] * is_head
            words = [*words[:index], *kept, step, *words[end:]]
        index += 1
    return words


def _wanted_for(words: list[Word], index: int) -> int:
    """Where the verb stands in "a cup to drink from" or "something cold to drink", if `index` is at "to"; or else 0."""
    if words[index].text != "to" or words[0].text not in ("a", "an", "some", "something", "anything") or index < 2:
        return 0
    verb = word_at(words, index + 1)
    is_phrase = all(word.role in (Role.NOUN, Role.UNKNOWN, Role.QUALITY) for word in words[1:index])
    is_infinitive = _is_action(verb) and verb.role is not Role.NOUN and wordnet.verb_base(verb.text) == verb.text
    return index + 1 if is_phrase and is_infinitive else 0


def _base(verb: str) -> str:
    bases = list(wordnet.base_forms(verb, wordnet.VERB))
    return max(
        bases,
        key=lambda base: (base != verb or not verb.endswith("ing"), wordnet.frequency(base, wordnet.VERB)),
        default=verb,
    )


def _verb_after(words: list[Word], index: int) -> int:
    """Where the verb of a purpose stands, if one begins at `index`; or else 0."""
    head = words[index]
    if head.text in ("what", "where") and word_at(words, index - 1).role not in (Role.STOP, Role.COMMA):
        return 0
    if head.text == "need":
        return 0
    at, has_user, is_used = index + (head.text != "for"), False, head.text in _USING
    while (text := word_at(words, at).text) in _LEADING_IN or text in _USERS or text in _USING:
        has_user, is_used, at = has_user or text in _USERS, is_used or text in _USING, at + 1
    word, after = word_at(words, at), word_at(words, at + 1)
    if word.text == "for":
        is_need = head.text in ("something", "anything") and after.role in (Role.DETERMINER, Role.NOUN, Role.UNKNOWN)
        if after.text.endswith("ing") and _is_action(after):
            return at + 1
        return at + 1 + (after.role is Role.DETERMINER) if is_need else 0  # "something for my headache"
    if word.text == "to":
        is_wanted = (head.text in _VAGUE and head.text not in lexicon.NOUNS) or is_used or words[0].text in ("a", "an")
        return at + 1 if is_wanted and _is_action(after) and wordnet.verb_base(after.text) == after.text else 0
    is_its_habit = word.role is Role.UNKNOWN and word.text.endswith("s") and _is_action(word)
    is_its_habit &= after.role in (Role.NOUN, Role.UNKNOWN)
    if head.text in _VAGUE and word_at(words, index - 1).text == "this" and is_its_habit:
        return at  # "this appliance keeps food cold"
    if head.text not in _VAGUE or at == index + 1 or not _is_action(word) or word.role in (Role.COMMAND, Role.FACING):
        return 0
    if has_user:  # "the thing you boil water in", but not "the thing I left on the desk"
        is_possible = any(word.text in ("can", "could") for word in words[index:at])
        is_stranded = is_possible or words[_end_of_use(words, at) - 1].role in _LOCATING
        return at if wordnet.verb_base(word.text) == word.text and (is_stranded or word.role is Role.UNKNOWN) else 0
    is_habit = word.text.endswith("s") or words[at - 1].text in ("can", "could", "will")
    return at if is_habit and word.role in (Role.UNKNOWN, Role.NOUN) and words[at - 1].text != "is" else 0


def _is_action(word: Word) -> bool:
    return (
        word.role not in _NO_ACTIONS
        and word.text not in ("be", "see", "belongs", "belong")
        and wordnet.verb_base(word.text) is not None
    )


def _end_of_use(words: list[Word], verb: int) -> int:
    """A use runs on until the clause ends, or until something says where the thing is."""
    end = next(index for index in count(verb + 1) if word_at(words, index).role in _ENDING or words[index].step)
    if word_at(words, end - 1).role is Role.PREPOSITION and not word_at(words, end).step and end - verb <= _LONGEST_USE:
        return end  # "to look at myself in"
    end = verb + 1
    while (word := word_at(words, end)).role not in _ENDING and word.role is not Role.HAS and not word.step:
        after = word_at(words, end + 1)
        if word.text in ("please", "thanks") or (word.role is Role.VERB and after.role in _LOCATING and end > verb + 1):
            break
        if word.role in _LOCATING and word.text not in ("of", "away", "apart"):
            is_stranded = after.role not in (*_OBJECTS, Role.PLACE, Role.NOUN) and after.text not in ("to", "from")
            is_stranded = is_stranded and not (word.text == "with" and after.step)  # "with a height of"
            is_particle = end == verb + 1 and (after.text in ("to", "from") or word.text == "off")
            if is_stranded and word.text in (*lexicon.PREPOSITIONS, "onto", "under", "through", "inside"):
                return end + 1
            if not is_particle or word.role is Role.RELATION:
                break
        end += 1
    return end
