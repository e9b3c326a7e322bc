"""Visually grounded grammar induction (VG-NSL, Shi et al. 2019): spans that match what is seen become constituents."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import msgspec
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from larc.joint.captions import checked_texts
from larc.joint.pairs import CaptionPairs
from larc.joint.space_network import Width
from larc.joint.standardisation import StandardisationModule
from larc.joint.thing_encoder import Thing, ThingEncoder, ThingEncoderConfig
from larc.joint.words import PADDING, RESERVED_IDS, WordIds, split_words
from larc.networks.folders import CARD, read_folder, write_folder
from larc.networks.trainable import fill
from larc.scene.geometry import Array

SAMPLE_THINGS = 256
_BEST_OF_SAMPLE = 5
_HIDDEN = 64
_AT_ONCE = 256


class GrammarConfig(msgspec.Struct, frozen=True):
    encoder: ThingEncoderConfig = msgspec.field(name="sight")
    thing_width: Width
    width: Width
    words: list[str]


class Merges(NamedTuple):
    """The L - 1 merges of each of B sentences, in order."""

    places: Tensor  # [L - 1, B], of the left child among the spans of the moment
    log_chances: Tensor  # [L - 1, B]
    spans: Tensor  # [L - 1, B, width]
    right_children: Tensor  # [L - 1, B, width]
    is_real: Tensor  # [L - 1, B], false once a sentence is whole


class GrammarNetwork(nn.Module):
    def __init__(self, config: GrammarConfig) -> None:
        super().__init__()
        self.words = nn.Embedding(len(config.words) + RESERVED_IDS, config.width)
        self.words.weight.data *= config.width**-0.5
        self.standardised, self.things = (
            StandardisationModule(config.thing_width),
            nn.Linear(config.thing_width, config.width),
        )
        self.as_child, self.score = nn.Linear(config.width, 2 * _HIDDEN), nn.Linear(_HIDDEN, 1)
        self.sample = nn.Buffer(torch.zeros(SAMPLE_THINGS, config.thing_width))  # of the things trained on

    def embed_things(self, features: Array | Tensor) -> Tensor:
        return normalize(self.things(self.standardised(features)), dim=-1)

    def leaves(self, numbers: Tensor) -> Tensor:
        return normalize(self.words(numbers), dim=-1)

    def merges(self, numbers: Tensor) -> Merges:
        """Sampled in training, and otherwise the likeliest. A sentence is [B, L] word numbers, with L of 2 or more."""
        spans, lengths, rows = self.leaves(numbers), (numbers != PADDING).sum(1), torch.arange(len(numbers))
        steps = []
        for left in range(numbers.shape[1] - 1, 0, -1):
            # The parser learns from its reward alone, and the words from the matching loss alone.
            as_left, as_right = self.as_child(spans.detach() * spans.shape[-1] ** 0.5).chunk(2, -1)
            places, pairs = torch.arange(left), lengths - (numbers.shape[1] - left)
            scores = self.score((as_left[:, :-1] + as_right[:, 1:]).relu())[..., 0]
            log_chances = scores.masked_fill(places >= pairs[:, None].clamp_min(1), -torch.inf).log_softmax(1)
            chosen = log_chances.exp().multinomial(1)[:, 0] if self.training else log_chances.argmax(1)
            merged = normalize(spans[rows, chosen] + spans[rows, chosen + 1])
            steps.append((chosen, log_chances[rows, chosen], merged, spans[rows, chosen + 1], pairs > 0))
            kept = torch.where((places < chosen[:, None])[..., None], spans[:, :-1], spans[:, 1:])
            spans = kept.index_put((rows, chosen), merged)
        return Merges(*map(torch.stack, zip(*steps, strict=True)))


@dataclass(frozen=True)
class Tree:
    words: list[str]
    spans: list[tuple[int, int]]  # start and end: each word, then each constituent in the order of its making
    concreteness: list[float]  # of each span: its cosine with the thing, less that with things at large

    def __str__(self) -> str:
        tokens = [{"(": "-LRB-", ")": "-RRB-"}.get(word, word) for word in self.words]
        for start, end in self.spans[len(self.words) :]:
            tokens[start], tokens[end - 1] = f"({tokens[start]}", f"{tokens[end - 1]})"
        return " ".join(tokens)

    def to_dict(self) -> dict[str, Any]:
        spans = [
            {"text": " ".join(self.words[start:end]), "span": [start, end], "concreteness": round(value, 4)}
            for (start, end), value in zip(self.spans, self.concreteness, strict=True)
        ]
        return {"tree": str(self), "words": self.words, "spans": spans}


class Grammar:
    """Get one from `train_grammar` or `load`."""

    def __init__(self, encoder: ThingEncoder, config: GrammarConfig, network: GrammarNetwork) -> None:
        self.encoder, self.config, self.network = encoder, config, network.eval().requires_grad_(False)
        self._word_ids, self._sample = WordIds(config.words), network.embed_things(network.sample)

    @classmethod
    def load(cls, folder: Path, device: str | None) -> Grammar:
        config, weights = read_folder(folder, "grammar", GrammarConfig)
        with torch.random.fork_rng([]):
            fill(network := GrammarNetwork(config), weights, folder)
        return cls(ThingEncoder.load(config.encoder, folder, device), config, network)

    def save(self, folder: Path, card: str) -> None:
        self.encoder.save(folder)
        write_folder(folder, "grammar", self.config, self.network.state_dict(), {CARD: card})

    def parse(self, text: str, thing: Thing | None = None) -> Tree:
        """The tree needs no thing. Without one, a span's concreteness is for the training things that suit it best."""
        seen = None if thing is None else self.encoder.encode(thing).features[None]
        return self.parse_words([split_words(*checked_texts([text]))], seen)[0]

    def word_concreteness(self, pairs: CaptionPairs) -> dict[str, float]:
        """Each word's mean over its captions, the most concrete first."""
        found = defaultdict(list)
        for tree in self.parse_words([*map(split_words, pairs.captions)], pairs.features[pairs.owners]):
            for word, value in zip(tree.words, tree.concreteness, strict=False):
                found[word].append(value)
        means = {word: round(fmean(values), 4) for word, values in found.items()}
        return dict(sorted(means.items(), key=lambda item: -item[1]))

    def parse_words(self, sentences: Sequence[list[str]], features: Array | None = None) -> list[Tree]:
        trees = []
        for first in range(0, len(sentences), _AT_ONCE):
            part = sentences[first : first + _AT_ONCE]
            numbers = nn.functional.pad(torch.from_numpy(self._word_ids(part)), (0, 1), value=PADDING)
            merges = self.network.merges(numbers)
            vectors = torch.cat([self.network.leaves(numbers), merges.spans.transpose(0, 1)], 1)
            at_large = vectors @ self._sample.T
            if features is None:
                own = at_large.topk(_BEST_OF_SAMPLE).values.mean(-1)
            else:
                own = (vectors * self.network.embed_things(features[first : first + _AT_ONCE])[:, None]).sum(-1)
            for words, places, values in zip(
                part, merges.places.T.tolist(), (own - at_large.mean(-1)).tolist(), strict=True
            ):
                made = values[numbers.shape[1] :][: len(words) - 1]
                trees.append(Tree(list(words), merged_spans(len(words), places), values[: len(words)] + made))
        return trees


def merged_spans(count: int, places: Sequence[int]) -> list[tuple[int, int]]:
    """The words' spans, then those made by merging the span at each of `places` with the next."""
    spans = [(start, start + 1) for start in range(count)]
    open_spans = spans.copy()
    for place in places[: count - 1]:
        spans.append((open_spans[place][0], open_spans.pop(place + 1)[1]))
        open_spans[place] = spans[-1]
    return spans
