"""`larc rules distill`: from the words of some utterances, through an LLM, to a rules file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from larc.errors import LarcError
from larc.files import PathLike, write_whole
from larc.formats.datasets import Paths, listed
from larc.formats.utterances import read_sentences
from larc.language.english.parser import parse
from larc.language.llm import LLM
from larc.language.names import relation_name, ternary_name
from larc.language.program.nodes import Noun, Relate
from larc.language.rule_questions import ask_antonyms, ask_compositions, ask_symmetry, ask_synonyms
from larc.language.rules import Rules, parse_rules, read_rules
from larc.language.taxonomy import ANY_OBJECT
from larc.language.words import plain_name, singular

_MOST_RELATIONS = 60


def distill_rules(
    utterances: Paths, out: PathLike, llm: LLM, *, compose: Iterable[str] = (), overwrite: bool = False
) -> Rules:
    """Ask an LLM about the utterances' nouns and relations. Only those words are sent.

    Args:
        utterances: one or more utterance files.
        out: the rules file to write, which `train` takes as `rules`.
        llm: the model to ask.
        compose: phrases that get definitions where the LLM has one, as ternary relations do.
        overwrite: replace `out` if it is there.
    """
    path = Path(out)
    if path.exists() and not overwrite:
        raise LarcError(f"{out}: the file is already there; choose another --out, or pass --overwrite")
    if not path.parent.is_dir():
        raise LarcError(f"{path.parent}: no such folder")
    nouns, relations, ternary = _concepts(read_sentences(listed(utterances)))
    if not nouns:
        raise LarcError("no row of the utterances parses, so there is nothing to ask about")
    rules = parse_rules(read_rules().text)
    rules.nouns.synonyms = ask_synonyms(llm, nouns)
    asked = rules.relations
    asked.symmetric, asked.exclusive = ask_symmetry(llm, relations) if relations else ([], [])
    asked.antonyms = ask_antonyms(llm, relations) if relations[1:] else []
    wanted = list(dict.fromkeys([*ternary, *filter(None, map(plain_name, compose))]))
    asked.definitions = ask_compositions(llm, relations, wanted) if relations and wanted else {}
    heading = (
        f"# Model-labelled by {llm.model!a}. Edit freely, then run `larc rules check`.\n"
        "# The distances, relation synonyms, aliases and kinds are larc's own.\n\n"
    )
    text = heading + msgspec.toml.encode(rules).decode()
    if faults := (distilled := Rules.of(rules, text)).faults():
        raise LarcError(f"the LLM's rules cannot be used: {faults[0]}")
    write_whole(path, text.encode())
    return distilled


def _concepts(texts: Iterable[str]) -> tuple[list[str], list[str], list[str]]:
    """Nouns, binary relations and ternary relations, the commonest first."""
    nouns, relations, ternary = Counter[str](), Counter[str](), Counter[str]()
    for text in dict.fromkeys(texts):
        with suppress(LarcError):
            for step in parse(text).steps():
                if isinstance(step, Noun) and step.concept != ANY_OBJECT:
                    nouns[singular(step.concept)] += 1
                elif isinstance(step, Relate) and step.second_anchor:
                    ternary[ternary_name(step.predicate.phrase)] += 1
                elif isinstance(step, Relate):
                    relations[relation_name(step.predicate.phrase)] += 1
    return (
        [name for name, _ in nouns.most_common()],
        [name for name, _ in relations.most_common(_MOST_RELATIONS)],
        [*ternary],
    )
