"""Making a rules file with an LLM, and checking one."""

from pathlib import Path
from typing import Annotated

import typer

import larc
from larc.app.options import LlmModel, LlmTimeout, LlmUrl, Overwrite, Utterances, command_group
from larc.app.printing import printable

rules_group = command_group("Make a rules file with an LLM, or check one.")


@rules_group.command()
def distill(
    utterances: Utterances,
    out: Annotated[Path, typer.Option(help="The rules file to write.")],
    compose: Annotated[list[str] | None, typer.Option(help="A further relation to define. May be repeated.")] = None,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    llm_timeout: LlmTimeout = 60,
    overwrite: Overwrite = False,
) -> None:
    """Ask an LLM about the utterances' words, and write the rules that pass the checks."""
    llm = larc.LLM(llm_url, llm_model, timeout=llm_timeout)
    larc.distill_rules(utterances, out, llm, compose=compose or (), overwrite=overwrite)
    print(out)


@rules_group.command()
def check(
    rules: Annotated[Path | None, typer.Argument(help="A rules file. [default: the bundled one]")] = None,
    scenes: Annotated[list[Path] | None, typer.Option(help="Rooms to check against. [default: generated ones]")] = None,
    utterances: Annotated[list[Path] | None, typer.Option(help="Their sentences; the rooms need labels.")] = None,
) -> None:
    """Report rules that contradict each other, geometry or the data. Exits with 1 if there are any."""
    found = larc.check_rules(rules, scenes=scenes, utterances=utterances)
    print("\n".join(map(printable, found)) or "no contradiction was found")
    raise typer.Exit(bool(found))
