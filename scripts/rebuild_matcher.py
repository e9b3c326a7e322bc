"""Rebuild the matcher that `larc search` ranks descriptions with, from the data in LARC_DATA."""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch

import larc
from larc.formats.utterances import Triple, read_utterances
from larc.joint.matcher import BUNDLED, KIND, Candidates, Matcher, MatcherConfig, words_of
from larc.joint.surroundings import Surroundings
from larc.joint.words import PADDING, UNKNOWN, trimmed
from larc.language.words import plain_name
from larc.learning.card import SCANNET_TERMS
from larc.learning.dataset import held_out, place_of
from larc.learning.loop import Schedule, Trainer
from larc.networks.folders import CARD, write_folder
from larc.networks.trainable import Trainable

SCENES = "scannet/layouts_train.jsonl"
SENTENCES = ("scanrefer/train.json", "referit3d/nr3d_train.csv", "referit3d/nr3d_train_more.csv")
HELD_OUT = 0.05  # the same rooms as the `objects` space leaves out; the search's weights are fitted on them
GROUPS, TEXTS, RIVALS = 4, 16, 8  # a batch's groups; and a group's texts, and objects besides their targets
FEWEST_USES = 4
EPOCHS, LEARNING_RATE, WEIGHT_DECAY = 32, 6e-3, 0.1
DROPOUT, WORD_DROPOUT, TRAIT_NOISE = 0.1, 0.05, 0.1
MIXED_SHARE = 0.15  # of the texts, which go into groups of any kind of thing
LONG = 18  # words; texts of about one length are grouped, to save on padding

CARD_TEXT = f"""# larc matcher

It scores a description against objects and their neighbours, for `larc search`. It was trained on the labelled boxes of
ScanNet's training rooms, with the sentences of ScanRefer (Chen et al. 2020) and Nr3D (Achlioptas et al. 2020).
Rebuild it with `python scripts/rebuild_matcher.py`. Its scores are in `docs/results.md`.
{SCANNET_TERMS}"""


class Task:
    """Each text must pick its target from those of the other texts in its group, which are of its kind."""

    def __init__(self, rooms: dict[str, larc.Scene], triples: list[Triple]) -> None:
        names = [[plain_name(item.label or "") for item in room.objects] for room in rooms.values()]
        sizes = np.array([len(its) for its in names])
        starts = dict(zip(rooms, sizes.cumsum() - sizes, strict=True))
        each = [Surroundings.of(room, its) for room, its in zip(rooms.values(), names, strict=True)]
        around = Surroundings(*map(np.concatenate, zip(*each, strict=True)))
        self.around = around._replace(company=around.company + np.repeat([*starts.values()], sizes)[:, None])
        self.is_present = around.is_present
        every_name = [name for its in names for name in its]
        uses = Counter(word for text in (*(its.text for its in triples), *every_name) for word in words_of(text))
        self.config = MatcherConfig(["", *(word for word, count in uses.most_common() if count >= FEWEST_USES)])
        matcher = self.new_network().network
        self.names, self.texts = matcher.name_ids(every_name), matcher.text_ids(its.text for its in triples)
        self.targets = np.array([starts[its.scan_id] + its.target for its in triples])
        kinds = np.arange(len(rooms)).repeat(sizes) * len(self.config.words) * 2 + self.names[:, 0]
        self.alike = {kind: np.flatnonzero(kinds == kind) for kind in np.unique(kinds[self.targets])}
        self.kinds, self.batches_per_epoch = kinds, len(triples) // (GROUPS * TEXTS)

    def new_network(self) -> Trainable[Matcher]:
        return Trainable(partial(Matcher, config=self.config, dropout=DROPOUT))

    def batches(self, random: np.random.Generator) -> Iterator[np.ndarray]:
        rows = random.permutation(len(self.targets))[: self.batches_per_epoch * GROUPS * TEXTS]
        kinds = self.names[self.targets[rows], 0] * (random.random(len(rows)) > MIXED_SHARE)
        lengths = (self.texts != PADDING).sum(1)
        groups = rows[np.lexsort((kinds, lengths[rows] > LONG))].reshape(-1, TEXTS)
        groups = groups[np.argsort(lengths[groups].max(1) + random.random(len(groups)))]
        return iter(random.permutation(groups.reshape(-1, GROUPS, TEXTS)))

    def loss(self, trainable: Trainable[Matcher], rows: np.ndarray, random: np.random.Generator) -> torch.Tensor:
        targets, around = self.targets[rows], self.around
        rivals = [[random.choice(self.alike[kind]) for kind in its] for its in self.kinds[targets[:, :RIVALS]]]
        objects = np.hstack([targets, rivals])
        company = around.company[objects]
        traits = around.traits[company] + TRAIT_NOISE * random.standard_normal(around.traits[company].shape, "f")
        candidates = Candidates(self.names[company], traits, around.bearings[objects], self.is_present[objects])
        words = trimmed(self.texts[rows.ravel()]).reshape(*rows.shape, -1)
        words = np.where((words != PADDING) & (random.random(words.shape) < WORD_DROPOUT), UNKNOWN, words)
        logits = trainable.network(words, candidates)
        is_repeat = (targets[..., None] == objects[:, None]) & ~np.eye(TEXTS, objects.shape[1], dtype=bool)
        logits = logits.masked_fill(torch.from_numpy(is_repeat), -torch.inf)
        return -logits.log_softmax(-1).diagonal(dim1=1, dim2=2).mean()


def rebuild(data: Path, epochs: int) -> None:
    rooms = larc.read_scenes(data / SCENES)
    described = read_utterances([data / SENTENCES[0]], rooms)[0]
    apart = {place_of(scan_id) for scan_id in held_out((its.scan_id for its in described), HELD_OUT)}
    triples = [*described, *read_utterances([data / file for file in SENTENCES[1:]], rooms)[0]]
    triples = [its for its in triples if place_of(its.scan_id) not in apart]
    task = Task({scan_id: rooms[scan_id] for scan_id in sorted({its.scan_id for its in triples})}, triples)
    trainer = Trainer(task, Schedule(epochs, 0, LEARNING_RATE, WEIGHT_DECAY))
    trainer.run(lambda loss: "")
    BUNDLED.mkdir(exist_ok=True)
    write_folder(BUNDLED, KIND, task.config, trainer.average.arrays(), {CARD: CARD_TEXT})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    rebuild(Path(os.environ["LARC_DATA"]), parser.parse_args().epochs)
