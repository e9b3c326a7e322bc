"""The answer in a scene that has no objects."""

from dataclasses import replace
from typing import Any

import numpy as np

from larc.answers.answer import Answer, StepRecord
from larc.answers.settling import settle
from larc.language.english.acts import Context, Utterance
from larc.language.english.grammar import Nouns
from larc.language.english.parser import Reading
from larc.language.english.utterance import interpret
from larc.language.program import questions
from larc.language.words import speller_for
from larc.scene.scene import Scene

_REASON = "the scene has no objects"
_NOTHING: Any = None  # no object is best, and none has an appearance


def answer_in_empty(scene: Scene, text: str, context: Context | None = None) -> tuple[Answer, Utterance]:
    """The sentence is still read, so that a command keeps its action and a conversation its topic."""

    def answer_to(reading: Reading) -> Answer:
        scores = np.empty(0)
        return Answer(
            text=text,
            status="not_found",
            best=_NOTHING,
            probability=0.0,
            ids=[],
            unmet=[],
            reason=_REASON,
            contenders=[],
            anchors=[],
            phrases=[],
            ignored=[],
            frame=None,
            nouns=[],
            region=None,
            scene=scene,
            guesses={},
            _steps=[StepRecord(reading.program, [], [], scores, scores)],
            _probabilities=scores,
            _twins=[],
        )

    utterance = interpret(text, speller_for(), Nouns(), context)
    answer = settle(text, utterance, answer_to, _NOTHING)
    if utterance.asked and utterance.asked.programs:
        question, scores = utterance.asked.programs[0], np.empty(0)
        value = _value(question)
        answer = replace(answer, value=value, _asked=[StepRecord(question, [], [], scores, scores, value)])
    return answer, utterance


def _value(question: questions.Question) -> int | bool | None:
    """Only a count, and whether a thing is there, can be told of nothing."""
    if isinstance(question, questions.Not):
        inner = _value(question.question)
        return None if inner is None else not inner
    if isinstance(question, questions.Count):
        return 0
    return False if isinstance(question, questions.Exists) else None
