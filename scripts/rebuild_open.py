"""Rebuild the `open` model. It reads no data and no other weights. An interrupted run goes on where it stopped."""

import argparse
from pathlib import Path

from msgspec.structs import replace

import larc
from larc import storage
from larc.concepts.designs import frozen_network
from larc.files import write_json_lines
from larc.language.rules import DEFAULT_RULES
from larc.networks.folders import CARD
from larc.synthetic.varied.data_set import described_room

ROOMS, SENTENCES_PER_ROOM, EPOCHS = 1_500, 48, 12
RECIPE = {
    "shape": {"width": 32, "layers": 1},  # labels bypass the encoder, which is left to guess at fronts
    "validation_share": 0.01,
    "labelled_share": 1,
    "sentences_per_room": 24,
    "rough_share": 0.1,
    "dropout": 0.1,
    "learning_rate": 0.008,
    "synonym_rate": 0,
}
NOUN_TEMPERATURE = 3  # real things are far less regular than generated ones
# People are less predictable than the generated speaker, and a detector misses some of what they mean.
CALIBRATION = {"other: labels": (0.5, 0.0), "plain: scores, detected": (1.0, 0.15)}
SURE_CHOICE = 0.75
SOURCES = """
## Terms

These weights are under the MIT licence, as larc's code is. They started from random numbers, and owe nothing to any
other model or to any data set.

| Source | What it gave | Licence |
|---|---|---|
| `larc.synthetic.varied` and `bundled/furnishings.toml` | Every room, and the sentences about seven in eight | MIT |
| `larc.generate_sentences` | The rest, by rules like those published for Sr3D (Achlioptas et al. 2020) | MIT |
| `rules.toml` | The bundled rules for relations. Those for nouns follow ScanNet's labels, and are left out | MIT |
| larc's parser and thesaurus | The sentences' programs, and which label answers to which noun | MIT |
| WordNet 3.0 (Princeton University) | The same, for words that the thesaurus lacks | Its own, which allows any use |

The generator's sizes, colours, word meanings and wordings are model-labelled, from general knowledge. None was fitted
to or copied from ScanNet, ReferIt3D or ScanRefer.

Research data had two lesser parts. Progress was checked on the Nr3D and Sr3D rows of 81 ScanNet training rooms, by
accuracy alone, overall and by kind of sentence; and one round number, the power 0.5 on its probabilities for all but
plain sentences, was chosen on the sentences of some 60 such rooms. And the code that all of larc's models share
(the parser and its word lists, the limits by which a word is checked, the network's design and the default recipe) was
developed against those benchmarks' training rooms.

## Use

It is for scenes that have labels. It has seen only generated shapes, so it never takes a box with no label for a noun
with certainty: `trusts_shapes` is false in `config.json`, and its nouns' logits were divided by {temperature} after
training. `docs/open.md` says which jobs need other weights, and `docs/results.md` has its scores.

## Rebuilding

    python scripts/rebuild_open.py
"""


def write_data(runs: Path, rooms: int) -> tuple[Path, Path, Path]:
    """The files of rooms, of sentences and of rules."""
    scenes, utterances, rules = runs / "scenes.jsonl", runs / "utterances.jsonl", runs / storage.RULES
    runs.mkdir(parents=True, exist_ok=True)
    rules.write_text(DEFAULT_RULES.read_text("utf-8").partition("\n[nouns]")[0], "utf-8")
    if not utterances.exists():
        described = [described_room(seed, SENTENCES_PER_ROOM) for seed in range(rooms)]
        write_json_lines(scenes, (scene.to_dict() for scene, _ in described))
        write_json_lines(utterances, (row for _, rows in described for row in rows))
    return scenes, utterances, rules


def wary_of_shapes(model: larc.Model) -> larc.Model:
    constants = model.config.constants
    # However unlike its label a thing looks, the label keeps its score.
    constants = replace(constants, trusts_shapes=False, least_belief=constants.neutral_belief, sure_choice=SURE_CHOICE)
    config = replace(model.config, constants=constants, calibration=CALIBRATION, is_open=True)
    arrays = model.network.arrays
    softened = {name: array / NOUN_TEMPERATURE for name, array in arrays.items() if name.startswith("nouns.")}
    return larc.Model(model.name, frozen_network(config, arrays | softened, None), model.vocabulary)


def rebuild(runs: Path, out: Path, rooms: int = ROOMS, epochs: int = EPOCHS) -> None:
    scenes, utterances, rules = write_data(runs, rooms)
    run = runs / "open"
    model = larc.train(
        scenes, utterances, run, rules=rules, supervision="labels", epochs=epochs, resume=True, settings=RECIPE
    )
    card = (run / CARD).read_text("utf-8") + SOURCES.format(temperature=NOUN_TEMPERATURE)
    out.mkdir(parents=True, exist_ok=True)
    storage.save(wary_of_shapes(model), out, card)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, default=Path("runs/open"), help="where to keep the data and checkpoints")
    rebuild(parser.parse_args().runs, storage.BUNDLED["open"])
