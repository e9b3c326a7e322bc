"""The card that says what a model was trained on."""

import re
from pathlib import Path

import msgspec

from larc.concepts.config import Concepts
from larc.files import at, read_text
from larc.formats.datasets import Inputs
from larc.learning.checkpoints import kept_file
from larc.learning.dataset import RoomExamples, is_scannet
from larc.learning.run_state import RunState
from larc.model import Model
from larc.networks.folders import CARD
from larc.storage import model_folder

_SUPERVISION = {
    "answers": "Sentences and their answers only. No label, `front` or annotation column reached the learner.",
    "labels": "Sentences and their answers, and the objects' labels and `front`s.",
}
_CHANGED_BY_RESUMING = (r'"epochs": \d+', r"[\d.]+% right with labels hidden")
SCANNET_TERMS = """
## Terms

The rooms are from ScanNet (Dai et al. 2017), which is for non-commercial research. So are these weights.
"""


def write_card(
    name: str,
    inputs: Inputs,
    training: list[RoomExamples],
    validation: list[RoomExamples],
    concepts: Concepts,
    state: RunState,
    base: Model | None,
) -> str:
    def size(rooms: list[RoomExamples]) -> str:
        return f"{sum(len(its.examples) for its in rooms):,} sentences in {len(rooms):,} rooms"

    files = [
        f"- {option.capitalize()}: {', '.join(f'`{name}`' for name in names)}"
        for option, names in inputs.file_names.items()
        if names
    ]
    if length := max(its.room.scene.feature_length for its in training):
        files.append(f"- Features: {length} numbers an object. Whatever they were made from reached the learner too.")
    if state.own_code:
        files.append(f"- Own code, which is not stored: {', '.join(f'`{name}`' for name in state.own_code)}")
    accuracy = state.history[-1].validation
    held_out = f"{size(validation)}; {accuracy:.1%} right with labels hidden" if accuracy is not None else "nothing"
    lines = "\n".join(files)
    both = " (a room counts again with its detected boxes)" if state.settings.true_boxes_too else ""
    return f"""# larc model: {name}

## Training

- Preset: `{state.settings.preset}`
- Supervision: {_SUPERVISION[state.settings.supervision]}
{lines}
- Rows read: {len(inputs.triples):,}. Those that do not parse, or whose target no detection overlaps, are left out.
- Trained on: {size(training)}{both}
- Held out: {held_out}
- Learned: {len(concepts.nouns) + len(concepts.taught_nouns)} nouns, {len(concepts.qualities)} qualities and \
{len(concepts.relations) + len(concepts.ternary_relations)} relations, listed in `config.json`

```json
{msgspec.json.format(msgspec.json.encode(state.settings).decode(), indent=1)}
```
{SCANNET_TERMS if any(map(is_scannet, inputs.scenes)) else ""}{_inherited(base) if base else ""}"""


def keeping_edits(folder: Path, card: str) -> str:
    """`card`; or, if the run wrote one before, that one as the user left it, with its figures brought up to date."""
    path = kept_file(folder, CARD)
    if not (path and path.stat().st_size):
        return card
    with at(path):
        kept = read_text(path)
    for figure in _CHANGED_BY_RESUMING:
        if current := re.search(figure, card):
            kept = re.sub(figure, current[0], kept, count=1)
    return kept


def _inherited(base: Model) -> str:
    """A taught model keeps its starting point's supervision and terms."""
    card = model_folder(base.name) / CARD
    lines = card.read_text(encoding="utf-8").splitlines() if card.is_file() else ["Its card was not found."]
    quoted = "".join(f"> {line}".rstrip() + "\n" for line in lines)
    return f"\n## Starting point\n\nThe above taught an earlier model, whose training and terms also hold:\n\n{quoted}"
