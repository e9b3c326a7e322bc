"""Commands, follow-ups and questions, by kind: how many are right, and how many are confidently wrong.

A folder holds `commands.jsonl` and a `NAME.json` for each scene that it names. docs/commands.md gives the format.
"""

import argparse
import json
import os
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import larc

Row = dict[str, Any]
OPTIONS = ("viewer", "addressee", "heading", "addressee_heading", "frame", "convention")


class Outcome(NamedTuple):
    row: Row
    answer: larc.Answer | larc.LarcError
    is_right: bool

    @property
    def is_confidently_wrong(self) -> bool:
        return not self.is_right and isinstance(self.answer, larc.Answer) and self.answer.status == "found"


def value_is_right(value: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(expected, list | str):
        words = [expected] if isinstance(expected, str) else expected
        return value is not None and any(str(word).lower() in str(value).lower() for word in words)
    if expected is None or isinstance(expected, bool):
        return value is expected
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value - expected) <= tolerance


def is_right(answer: larc.Answer, expect: Row) -> bool:
    if "value" in expect:
        return value_is_right(answer.value, expect["value"], expect.get("tolerance", 0))
    if "none" in expect:
        return answer.status == "not_found"
    if "ask" in expect:
        return answer.status == "ambiguous"
    if "all_of" in expect:
        return answer.status == "found" and set(answer.ids) == set(expect["all_of"])
    if "destination" in expect and (answer.destination or {}).get("id") not in expect["destination"]:
        return False
    meant = answer.contenders if answer.status == "ambiguous" else answer.ids
    return bool(meant) and set(meant) <= set(expect["any_of"])


def attempt(model: larc.Model, scene: larc.Scene, row: Row) -> Outcome:
    options = {name: row[name] for name in OPTIONS if name in row}
    try:
        if "before" in row:
            talk = model.conversation(scene)
            answer = [talk.ground(text, **options) for text in (*row["before"], row["text"])][-1]
        else:
            answer = model.ground(scene, row["text"], **options)
    except larc.LarcError as error:
        return Outcome(row, error, is_right=False)
    return Outcome(row, answer, is_right(answer, row["expect"]))


def score(model: larc.Model, folder: Path) -> list[Outcome]:
    lines = (folder / "commands.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines if line.strip()]
    scenes = {name: larc.read_scene(folder / f"{name}.json") for name in {row["scene"] for row in rows}}
    return [attempt(model, scenes[row["scene"]], row) for row in rows]


def print_failure(outcome: Outcome) -> None:
    row, answer = outcome.row, outcome.answer
    said = " / ".join([*row.get("before", []), row["text"]])
    print(f"{'WRONG' if outcome.is_confidently_wrong else 'miss '} [{row['kind']}, {row['scene']}] {said}")
    print(f"      expected {json.dumps(row['expect'])}")
    if isinstance(answer, larc.LarcError):
        print(f"      error: {answer}")
        return
    fields = ("ids", "contenders", "value", "destination", "unmet", "ignored", "reason")
    shown = [f"{name}={getattr(answer, name)}" for name in fields if getattr(answer, name) not in (None, [])]
    print(f"      {answer.status} {' '.join(shown)}\n      {answer.program}")


def print_table(outcomes: list[Outcome]) -> None:
    by_kind = defaultdict(list)
    for outcome in outcomes:
        by_kind[outcome.row["kind"]].append(outcome)
    print(f"{'kind':<14}{'rows':>6}{'right':>9}{'confidently wrong':>20}")
    for kind, its in [*sorted(by_kind.items()), ("all", outcomes)]:
        right = sum(outcome.is_right for outcome in its) / len(its)
        wrong = sum(outcome.is_confidently_wrong for outcome in its) / len(its)
        print(f"{kind:<14}{len(its):>6}{right:>9.1%}{wrong:>20.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="by default, commands/ in LARC_DATA")
    parser.add_argument("--model", default="default")
    parser.add_argument("--kinds", nargs="+", help="score these kinds alone")
    parser.add_argument("--failures", action="store_true", help="list the rows that are not right")
    arguments = parser.parse_args()
    outcomes = score(larc.load(arguments.model), arguments.folder or Path(os.environ["LARC_DATA"], "commands"))
    outcomes = [outcome for outcome in outcomes if not arguments.kinds or outcome.row["kind"] in arguments.kinds]
    for outcome in outcomes if arguments.failures else ():
        if not outcome.is_right:
            print_failure(outcome)
    print_table(outcomes)


if __name__ == "__main__":
    main()
