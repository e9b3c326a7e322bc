"""SQA3D's questions, by exact match: true labelled boxes, the speaker's pose, and the question alone as text.

The even rows were read while the question reader was written, and the odd rows were not. No value counts as wrong.
"""

import argparse
import json
import os
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import larc
from larc.language.lexicon import CARDINALS

NUMBER_WORDS = {value: name for name, value in CARDINALS.items()}
FIRST_WORDS = ("what", "is", "how", "can", "which")  # SQA3D's own breakdown


class Outcome(NamedTuple):
    index: int  # type: ignore[assignment]
    row: dict[str, Any]
    answer: larc.Answer | larc.LarcError

    @property
    def reply(self) -> str | None:
        value = self.answer.value if isinstance(self.answer, larc.Answer) else None
        if isinstance(value, bool):
            return "yes" if value else "no"
        return None if value is None else number_in_words(value) if isinstance(value, int) else str(value)

    @property
    def is_right(self) -> bool:
        return self.reply == self.row["answer"]


def number_in_words(number: int) -> str:
    tens, units = number - number % 10, number % 10
    return NUMBER_WORDS.get(number) or f"{NUMBER_WORDS.get(tens, tens)} {NUMBER_WORDS[units]}"


def score(model: larc.Model, data: Path, rows: slice = slice(None)) -> list[Outcome]:
    scenes = larc.read_scenes(data / "scannet/layouts_val.jsonl")
    lines = (data / "wider/sqa3d.jsonl").read_text(encoding="utf-8").splitlines()
    outcomes = []
    for index, row in sorted(list(enumerate(map(json.loads, lines)))[rows], key=lambda its: its[1]["scan_id"]):
        answer: larc.Answer | larc.LarcError
        try:
            answer = model.ground(scenes[row["scan_id"]], row["question"], viewer=row["viewer"], heading=row["heading"])
        except larc.LarcError as error:
            answer = error
        outcomes.append(Outcome(index, row, answer))
    return outcomes


def print_table(outcomes: list[Outcome]) -> None:
    groups = defaultdict(list)
    for outcome in outcomes:
        first = outcome.row["question"].split()[0].lower()
        for group in (first if first in FIRST_WORDS else "other", ("even rows", "odd rows")[outcome.index % 2], "all"):
            groups[group].append(outcome)
    print(f"{'':<12}{'rows':>6}{'exact match':>13}{'answered':>10}{'right of those':>16}")
    for group in (*FIRST_WORDS, "other", "even rows", "odd rows", "all"):
        if its := groups[group]:
            right, answered = sum(one.is_right for one in its), sum(one.reply is not None for one in its)
            shares = f"{right / len(its):>13.1%}{answered / len(its):>10.1%}{right / max(answered, 1):>16.1%}"
            print(f"{group:<12}{len(its):>6}{shares}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--failures", action="store_true", help="score the even rows alone, and list the wrong ones")
    arguments = parser.parse_args()
    rows = slice(None, None, 2 if arguments.failures else 1)
    outcomes = score(larc.load(arguments.model), Path(os.environ["LARC_DATA"]), rows)
    for outcome in outcomes if arguments.failures else ():
        if not outcome.is_right:
            answer = outcome.answer
            why = answer if isinstance(answer, larc.LarcError) else f"{answer.reason or ''} {answer.program}"
            print(f"{outcome.row['question']} | {outcome.row['answer']} | {outcome.reply} | {why}")
    print_table(outcomes)


if __name__ == "__main__":
    main()
