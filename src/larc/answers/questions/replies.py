"""From a question's value to its Answer, whose status and ranking are those of the objects asked about."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from larc.answers.answer import Answer, StepRecord
from larc.answers.appearance import Appearance
from larc.answers.clarification import Clarification
from larc.answers.questions.subjects import Unanswerable, is_person
from larc.answers.questions.values import Evaluation, Outcome
from larc.answers.results import Results
from larc.language.english.acts import Asked
from larc.language.english.discourse import PENDING
from larc.language.english.parser import Reading
from larc.language.english.rewriting import with_head
from larc.language.program import questions
from larc.language.program.conditions import Quantified
from larc.language.program.nodes import Noun, Program
from larc.language.program.questions import Question
from larc.language.taxonomy import ANY_OBJECT


def answered(
    asked: Asked,
    described: Answer,
    results: Results,
    answer_to: Callable[[Reading], Answer],
    appearance: Callable[[], Appearance],
) -> Answer:
    """The answer to the first of a question's programs that the room can answer.

    Args:
        asked: the question.
        described: the answer to the utterance's main description.
        results: a run that took in all the question's descriptions.
        answer_to: grounds any of them.
        appearance: the names of the room's objects.
    """
    if not asked.programs:
        reason = "larc does not read this kind of question"
        return described if described.action else replace(described, reason=reason)
    answers = []
    for program in asked.programs:
        answers.append(answer := _reply(program, Evaluation(asked, described, results, answer_to, appearance)))
        if answer.value is not None and answer.status != "not_found":
            return answer
    return min(answers, key=lambda its: (its.value is None, its.status == "not_found"))


def _reply(program: Question, run: Evaluation) -> Answer:
    reason = None
    try:
        outcome = run.outcome(program)
    except Unanswerable as error:
        outcome, reason = Outcome(None), str(error)
    if run.asked.is_description:
        described, is_named = run.described, isinstance(program, questions.Query) and program.attribute == "name"
        return replace(
            described, value=outcome.value, reason=described.reason or reason, _question=None if is_named else program
        )
    main = outcome.about or _main(program, run, is_answered=reason is None)
    answer = _likeliest_first(program, run, run.subject(main).answer)
    said = (its for its in program.descriptions() if its in run.subjects and not is_person(its))
    others = [run.subjects[its].answer for its in said]
    phrases = {tuple(phrase["span"]): phrase for its in (*others, answer) for phrase in its.phrases}
    anchors = (its for other in others if other.status == "found" for its in (*other.anchors, *other.ids))
    is_unsure = answer.status == "ambiguous" and outcome.value is None
    return replace(
        answer,
        value=outcome.value,
        reason=reason or answer.reason,
        phrases=[phrases[span] for span in sorted(phrases)],
        anchors=[its for its in dict.fromkeys([*answer.anchors, *anchors]) if its not in answer.ids],
        ignored=list(dict.fromkeys(word for its in others for word in its.ignored)),
        _clarification=Clarification(run.appearance(), answer.contenders or answer.ids, False) if is_unsure else None,
        _asked=_trace(program, run),
        _question=_of_another(program, main),
    )


def _main(program: Question, run: Evaluation, is_answered: bool) -> Program:
    """The description that the question is about, or the one that left it without a value."""
    claims = {step.claim: step.thing for step in program.steps() if isinstance(step, questions.Verify)}
    said = [its for its in program.descriptions() if its not in claims or its in claims.values()]
    things = [its for its in said if not is_person(its)] or said
    troubled = (its for its in things if its in run.subjects and run.subjects[its].answer.status != "found")
    return things[0] if is_answered else next(troubled, things[0])


def _likeliest_first(program: Question, run: Evaluation, answer: Answer) -> Answer:
    """Of several mugs, "is the mug on the desk" is likeliest about one that is."""
    if not isinstance(program, questions.Verify) or answer.status != "ambiguous":
        return answer
    claimed = run.subject(program.claim).answer
    if claimed.best not in answer.contenders:
        return answer
    order = sorted(answer.contenders, key=lambda its: its != claimed.best)
    return replace(answer, best=order[0], ids=order[:1], contenders=order, _probabilities=claimed._probabilities)


def _of_another(program: Question, main: Program) -> Question | None:
    """The question with `PENDING` for its subject. One about a described set is not carried over."""
    if (isinstance(main, Quantified) and not isinstance(main.source, Noun)) or is_person(main):
        return None
    for step in program.steps():
        if isinstance(step, questions.Verify) and step.thing == main and step.claim.head == main.head != step.claim:
            program = program.about(step.claim, with_head(Reading(step.claim), lambda _: Noun(ANY_OBJECT)).program)
    return program.about(main, PENDING)


def _trace(program: Question, run: Evaluation) -> list[StepRecord]:
    """Every step after its inputs. One that gives a value shows the objects of its first input."""
    results, records = run.results, list[StepRecord]()
    places: dict[Program, int] = {}

    def visit(step: Program) -> int:
        if step not in places:
            inputs = [visit(source) for source in step.inputs]
            if isinstance(step, Question):
                shown = records[inputs[0]] if inputs else StepRecord(step, [], [], np.zeros(0), np.zeros(0))
                records.append(shown._replace(program=step, inputs=inputs, value=run.values.get(step)))
            else:
                number = results.plan.add(0, step)
                values, truth = results.values[number].copy(), results.truth[number]
                records.append(StepRecord(step, inputs, results.ids(number), values, truth))
            places[step] = len(records) - 1
        return places[step]

    visit(program)
    return records
