"""`larc rules distill`: from the words of some utterances, through an LLM, to a rules file."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import msgspec

from larc.errors import LarcError
from larc.files import PathLike, write_whole
from larc.formats.datasets import Paths, listed
from larc.formats.utterances import read_sentences
from larc.language.english.parser import parse
from larc.language.formulas import defined_name
from larc.language.llm import LLM, EndpointError
from larc.language.names import relation_name, ternary_name
from larc.language.program.nodes import Noun, Relate
from larc.language.rule_questions import ask_antonyms, ask_compositions, ask_symmetry, ask_synonyms
from larc.language.rules import Rules, read_rules
from larc.language.taxonomy import ANY_OBJECT
from larc.language.thesaurus.spelling import listed_name
from larc.language.thesaurus.tables import things
from larc.language.words import plain_name, singular
from larc.learning.rule_vetting import Kind, Proposal, Vetted, vet

_MOST_NOUNS, _NOUNS_AT_ONCE = 300, 15
_MOST_RELATIONS, _RELATIONS_AT_ONCE = 30, 8
_DEFINITIONS_AT_ONCE = 4
# Always asked about, since their right answers are known, and so show whether the model can be trusted.
_CONTROLS = ("near", "above", "far", "below", "beside", "on")


class _Question(NamedTuple):
    ask: Callable[[list[str]], Iterable[Proposal]]
    topic: str
    words: list[str]


def distill_rules(
    utterances: Paths,
    out: PathLike,
    llm: LLM,
    *,
    compose: Iterable[str] = (),
    overwrite: bool = False,
    quiet: bool = False,
) -> Rules:
    """Ask an LLM about the utterances' nouns and relations, and add the answers that pass to the bundled rules.

    Only those words are sent. The head of the file says what became of each answer.

    Args:
        utterances: one or more utterance files.
        out: the rules file to write, which `train` takes as `rules`.
        llm: the model to ask.
        compose: phrases that get definitions where the LLM has one.
        overwrite: replace `out` if it is there.
        quiet: print no progress and no summary.
    """
    path = Path(out)
    if path.exists() and not overwrite:
        raise LarcError(f"{out}: the file is already there; choose another --out, or pass --overwrite")
    if not path.parent.is_dir():
        raise LarcError(f"{path.parent}: no such folder")
    nouns, relations, ternary = _concepts(read_sentences(listed(utterances)))
    if not nouns:
        raise LarcError("no row of the utterances parses, so there is nothing to ask about")

    def report(line: str) -> None:
        if not quiet:
            print(line, file=sys.stderr, flush=True)

    defined = read_rules().definitions
    phrases = dict.fromkeys([*ternary, *filter(None, map(plain_name, compose))])
    wanted = [phrase for phrase in phrases if defined_name(phrase) not in defined]
    questions = list(_questions(llm, nouns, list(dict.fromkeys([*_CONTROLS, *relations])), wanted))
    proposals, unanswered = _ask_all(questions, report)
    vetted = vet(proposals)

    summary = [f"{len(questions) - len(unanswered)} of {len(questions)} questions got an answer.", *vetted.summary()]
    text = _heading(llm, summary, vetted, unanswered) + msgspec.toml.encode(vetted.rules).decode()
    write_whole(path, text.encode())
    report("\n".join(summary))
    return Rules.of(vetted.rules, text)


def _questions(llm: LLM, nouns: list[str], relations: list[str], wanted: list[str]) -> Iterator[_Question]:
    def symmetry(batch: list[str]) -> Iterator[Proposal]:
        for name, is_symmetric in ask_symmetry(llm, batch).items():
            yield Proposal(Kind.SYMMETRIC if is_symmetric else Kind.EXCLUSIVE, (name,))

    def antonyms(batch: list[str]) -> Iterator[Proposal]:
        return (Proposal(Kind.ANTONYMS, pair) for pair in ask_antonyms(llm, batch))

    def look_alikes(batch: list[str]) -> Iterator[Proposal]:
        groups = ask_synonyms(llm, batch)
        return (Proposal(Kind.LOOK_ALIKES, pair) for group in groups for pair in combinations(sorted(group), 2))

    def definitions(batch: list[str]) -> Iterator[Proposal]:
        parts = [name for name in relations if name not in wanted]
        return (Proposal(Kind.DEFINITION, pair) for pair in ask_compositions(llm, parts, batch).items())

    for batch in _batches(relations, _RELATIONS_AT_ONCE):
        yield _Question(symmetry, "symmetry", batch)
    yield _Question(antonyms, "antonyms", relations)
    for batch in _batches(sorted(nouns, key=_family), _NOUNS_AT_ONCE) if nouns[1:] else ():
        yield _Question(look_alikes, "look-alikes", batch)
    for batch in _batches(wanted, _DEFINITIONS_AT_ONCE):
        yield _Question(definitions, "definitions", batch)


def _ask_all(questions: list[_Question], report: Callable[[str], None]) -> tuple[list[Proposal], list[_Question]]:
    """The answers, and the questions that got none. Only a server that cannot be used stops the run."""
    proposals, unanswered = list[Proposal](), []
    for number, question in enumerate(questions, 1):
        report(f"question {number}/{len(questions)}: {question.topic}: {', '.join(question.words)}")
        try:
            proposals += question.ask(question.words)
        except EndpointError:
            raise
        except LarcError as error:
            report(f"  no answer: {error}")
            unanswered.append(question)
    if not proposals:
        raise LarcError("the LLM gave no rule at all, so no file was written; try a larger model")
    return proposals, unanswered


def _heading(llm: LLM, summary: list[str], vetted: Vetted, unanswered: list[_Question]) -> str:
    lines = [
        f"larc's own rules, with answers that were model-labelled by {llm.model!a}.",
        "Edit freely, then run `larc rules check`.",
        *summary,
        *vetted.details(),
        *(f"No answer: {question.topic}: {', '.join(question.words)}" for question in unanswered),
    ]
    return "".join(f"# {line}\n" for line in lines) + "\n"


def _batches(words: list[str], most: int) -> list[list[str]]:
    """Of nearly equal length, so that no word is left alone."""
    count = -(-len(words) // most)
    return [words[index * len(words) // count : (index + 1) * len(words) // count] for index in range(count)]


def _family(noun: str) -> list[str]:
    """Sorting by this puts kindred nouns into one batch, where the model can pair them."""
    groups = things(listed_name(noun) or listed_name(noun.rpartition(" ")[2]) or "")
    return [*(group.id for group in reversed(groups[0].lineage())), noun] if groups else ["", noun]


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
        [name for name, _ in nouns.most_common(_MOST_NOUNS)],
        [name for name, _ in relations.most_common(_MOST_RELATIONS)],
        [*ternary],
    )
