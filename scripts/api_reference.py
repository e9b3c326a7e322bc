"""Write docs/api.md from the signatures and docstrings of what users call."""

import inspect
import re
from annotationlib import Format
from operator import attrgetter
from pathlib import Path

import larc

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
SECTIONS = {
    "Scenes": (
        "read_scene read_scenes read_photo "
        "Scene.from_dict Scene.from_points Scene.from_frames Scene.updated Scene.to_dict"
    ),
    "Answering": "load Model.ground Model.ground_many Model.conversation Model.describe Model.guesses parse",
    "Training and scoring": (
        "train evaluate predict train_detector load_detector generate_room generate_sentences reproduce"
    ),
    "Arrays": "Model.noun_scores Model.relation_matrix",
    "Rules and LLMs": "check_rules distill_rules LLM LLM.parse",
}
OPENING = """# API reference

`python scripts/api_reference.py` makes this page from the code. Every name is under `larc`, and bad input raises
`larc.LarcError`. For an `Answer`'s fields, see [grounding.md](grounding.md#the-answer); for `larc.joint`,
[joint.md](joint.md).
"""


def entry(name: str) -> str:
    function = attrgetter(name)(larc)
    signature = inspect.signature(function, annotation_format=Format.STRING)
    bare = [its.replace(annotation=its.empty) for its in signature.parameters.values() if its.name != "self"]
    call = signature.replace(parameters=bare, return_annotation=signature.empty)
    returns = f" → `{signature.return_annotation}`" * (not inspect.isclass(function))
    summary, _, arguments = (inspect.getdoc(function) or "").partition("\n\nArgs:\n")
    listed = re.sub(r"(?m)^    ([\w, ]+):", r"- `\1`:", arguments.replace("\n        ", " "))
    return f"### `{name}`\n\n`{name.rpartition('.')[2]}{call}`{returns}\n\n{summary}\n\n{listed}".rstrip() + "\n"


def page() -> str:
    sections = (f"## {title}\n\n" + "\n".join(map(entry, names.split())) for title, names in SECTIONS.items())
    return "\n".join([OPENING, *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
