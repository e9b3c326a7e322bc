"""Generated data: Sr3D-style rows for any labelled room, and the files that hold them."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from larc.errors import LarcError
from larc.files import as_json_lines, at, write_together
from larc.language.english.wording import RELATION_TYPES, word_reference
from larc.language.words import plain_name
from larc.scene.scene import Scene
from larc.synthetic.references import references


def generate_sentences(
    scene: Scene, count: int | None = None, *, seed: int = 0, relations: Sequence[str] = RELATION_TYPES
) -> list[dict[str, Any]]:
    """Rows of an utterance file, made by Sr3D's rules.

    Args:
        scene: a labelled room.
        count: how many rows at most; all if None.
        seed: decides which, and their wording.
        relations: the kinds of reference to make, by Sr3D's names.
    """
    if unknown := sorted(set(relations) - set(RELATION_TYPES)):
        raise LarcError(f"{unknown[0]!r} is not a relation to generate; choose from {', '.join(RELATION_TYPES)}")
    chance = random.Random(f"{seed} {scene.id}")
    names = [plain_name(item.label or "") for item in scene.objects]
    found = list(references(scene, names, relations))
    return [
        {
            "scan_id": scene.id,
            "utterance": word_reference(names[target], relation, [names[anchor] for anchor in anchors], chance),
            "target_id": scene.objects[target].id,
            "reference_type": relation,
            "anchor_ids": [scene.objects[anchor].id for anchor in anchors],
        }
        for target, relation, anchors in chance.sample(found, len(found))[:count]
    ]


def write_data_set(folder: Path, scenes: list[Scene], sentences_per_room: int, seed: int) -> int:
    """Write the rooms and sentences about them, and return the number of sentences."""
    paths = folder / "scenes.jsonl", folder / "utterances.jsonl"
    with at(folder):
        if taken := [path.name for path in paths if path.exists()]:
            raise LarcError(f"{taken[0]} is already there; choose another --out")
    rows = [row for scene in scenes for row in generate_sentences(scene, sentences_per_room, seed=seed)]
    if not rows:
        raise LarcError("no sentence can be made: a room needs 2 to 6 objects with one label, and 1 with another")
    with at(folder):
        folder.mkdir(parents=True, exist_ok=True)
    write_together({paths[0]: as_json_lines(scene.to_dict() for scene in scenes), paths[1]: as_json_lines(rows)})
    return len(rows)
