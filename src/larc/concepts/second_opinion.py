"""A learned second opinion: a small transformer over a sentence's words and its likeliest objects.

It sees what the executor made of each phrase, and the words and the geometry that a program leaves out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from larc.concepts.config import OpinionShape
from larc.concepts.encoding import Encoding
from larc.concepts.features import OBJECT_FEATURES
from larc.concepts.opinion_features import PAIR_FEATURES, PLACE_FEATURES, Shortlist, measure_shortlist
from larc.networks.arrays import Tensor, like, masked, namespace, softmax, take, to_numpy
from larc.networks.layers import MLP, LayerNorm, Linear
from larc.networks.weights import Weights, constant, normal
from larc.scene.geometry import Array

MOST_WORDS, MOST_OBJECTS = 56, 16
ROLES, LINKS, STANDINGS = 5, 4, 5
UNKNOWN_WORD = 0
_HEADS, _LINK_WIDTH = 4, 16
_FARTHEST_WORD = 8  # words that are farther apart are all alike
_PRIOR = 0.8  # the weight of the executor's log-probability
_UNSEEN = -1e4


class Brief(NamedTuple):
    """What the executor made of one sentence of T words, for K of a room's slots."""

    words: Array  # [T], places in the vocabulary
    roles: Array  # [T], the part that each plays in the program
    phrases: Array  # [T], each word's row of `links`
    links: Array  # [phrases, K, LINKS], how each phrase bears on each object
    slots: Array  # [K]
    standings: Array  # [K, STANDINGS]; the first is the log-probability, and the second the belief in the noun
    is_open: Array  # [K], false where a condition rules the object out


def word_numbers(shape: OpinionShape) -> dict[str, int]:
    return {word: number for number, word in enumerate(shape.words, UNKNOWN_WORD + 1)}


def describe_slots(encoding: Encoding, beliefs: Array) -> Shortlist:
    """All of one room's slots [N], from which each sentence draws its own. `beliefs` are [N, classes]."""
    layout = encoding.layout
    traits = np.concatenate([to_numpy(encoding.appearance)[0, :, -OBJECT_FEATURES:], beliefs], -1)
    facing, middle = to_numpy(encoding.facing)[0], encoding.middles[0]
    return Shortlist(layout.center[0], layout.size[0], layout.yaw[0], facing, middle, traits)


class Briefs(NamedTuple):
    """B briefs, padded to T words and K objects."""

    words: Array  # [B, T]
    roles: Array  # [B, T]
    links: Array  # [B, T, K, LINKS]
    objects: Shortlist  # [B, K]
    standings: Array  # [B, K, STANDINGS]
    is_open: Array  # [B, K]
    is_padding: Array  # [B, T + K]

    @classmethod
    def stack(cls, briefs: Sequence[Brief], rooms: Sequence[Shortlist]) -> Briefs:
        """`rooms` has each brief's room. Padding repeats the first object, so that its geometry is finite."""
        count, length = len(briefs), max(len(its.words) for its in briefs)
        size = max(len(its.slots) for its in briefs)
        words, roles = np.zeros((2, count, length), int)
        links = np.zeros((count, length, size, LINKS), np.float32)
        standings = np.zeros((count, size, STANDINGS), np.float32)
        is_open, is_padding = np.zeros((count, size), bool), np.ones((count, length + size), bool)
        slots = np.zeros((count, size), int)
        for row, brief in enumerate(briefs):
            said, shown = len(brief.words), len(brief.slots)
            words[row, :said], roles[row, :said] = brief.words, brief.roles
            links[row, :said, :shown] = brief.links[brief.phrases]
            slots[row, :shown], standings[row, :shown], is_open[row, :shown] = brief[-3:]
            is_padding[row, :said] = is_padding[row, length : length + shown] = False
        by_field = zip(*rooms, strict=True)
        objects = (np.array([its[row] for its, row in zip(field, slots, strict=True)]) for field in by_field)
        return cls(words, roles, links, Shortlist(*objects), standings, is_open, is_padding)


class SecondOpinion:
    def __init__(self, weights: Weights, shape: OpinionShape, classes: int) -> None:
        width, self.say = shape.width, shape.say
        self.word_numbers = word_numbers(shape)
        self.words = weights.take("words", (len(shape.words) + 1, width), normal(0.3))
        self.roles = weights.take("roles", (ROLES, width), normal(0.3))
        self.word_order = weights.take("word_order", (2 * _FARTHEST_WORD + 1, _LINK_WIDTH), normal(1))
        traits = OBJECT_FEATURES + classes + STANDINGS + PLACE_FEATURES
        self.embed_objects = MLP(weights / "embed_objects", traits, width, width)
        self.embed_pairs = MLP(weights / "embed_pairs", PAIR_FEATURES, 3 * _LINK_WIDTH, _LINK_WIDTH)
        self.embed_links = Linear(weights / "embed_links", LINKS, 2 * _LINK_WIDTH)
        self.layers = [_Layer(weights / "layers" / depth, width) for depth in range(shape.layers)]
        self.norm = LayerNorm(weights / "norm", width)
        self.score = Linear(weights / "score", width, 1, has_bias=False, initial=constant(0))

    def __call__(self, briefs: Briefs) -> Tensor:
        """Logits [B, K] among the objects that are open."""
        model, (count, length) = self.words, briefs.words.shape
        xp = namespace(model)
        is_candidate = briefs.standings[..., 1] * briefs.is_open
        places, geometry = measure_shortlist(briefs.objects, is_candidate)
        traits = np.concatenate([briefs.objects.traits, briefs.standings, places], -1)
        words = take(self.words, briefs.words.ravel()) + take(self.roles, briefs.roles.ravel())
        state = xp.concat([words.reshape(count, length, -1), self.embed_objects(like(traits, model))], axis=1)
        pairs = self._pairs(like(briefs.links, model), like(geometry, model))
        unseen = like(briefs.is_padding[:, None, None] * np.float32(_UNSEEN), model)
        for layer in self.layers[:-1]:
            state = layer(state, pairs, unseen)
        objects = self.layers[-1](state, pairs, unseen, first=length)
        logits = self.score(self.norm(objects))[..., 0] + like(_PRIOR * briefs.standings[..., 0], model)
        return masked(logits, ~briefs.is_open, _UNSEEN)

    def _pairs(self, links: Tensor, geometry: Tensor) -> Tensor:
        """Each token's view of each other [B, S, S, width], words first."""
        xp, (count, length) = namespace(links), links.shape[:2]
        apart = np.arange(length) - np.arange(length)[:, None]
        order = take(self.word_order, apart.clip(-_FARTHEST_WORD, _FARTHEST_WORD).ravel() + _FARTHEST_WORD)
        linked, among = self.embed_links(links), self.embed_pairs(geometry)
        order = xp.astype(order.reshape(length, length, -1), among.dtype)
        of_words = xp.concat([xp.broadcast_to(order, (count, *order.shape)), linked[..., :_LINK_WIDTH]], axis=2)
        of_objects = xp.concat([linked[..., _LINK_WIDTH:].swapaxes(1, 2), among], axis=2)
        return xp.concat([of_words, of_objects], axis=1)


class _Layer:
    """Attention in which each token asks what the other is, and also how the two are related."""

    def __init__(self, weights: Weights, width: int) -> None:
        self.attention_norm = LayerNorm(weights / "attention_norm", width)
        self.query = Linear(weights / "query", width, width + _HEADS * _LINK_WIDTH)
        self.key_value = Linear(weights / "key_value", width, 2 * width)
        self.merge = Linear(weights / "merge", width + _HEADS * _LINK_WIDTH, width)
        self.feed_forward_norm = LayerNorm(weights / "feed_forward_norm", width)
        self.feed_forward = MLP(weights / "feed_forward", width, 2 * width, width)
        self._head_width = width // _HEADS

    def __call__(self, state: Tensor, pairs: Tensor, unseen: Tensor, first: int = 0) -> Tensor:
        """The new state [B, S - first, width] of the tokens from `first` on."""
        xp, normed, size = namespace(state), self.attention_norm(state), self._head_width
        key, value = xp.permute_dims(self.key_value(normed).reshape(*state.shape[:2], 2, _HEADS, -1), (2, 0, 3, 1, 4))
        state, pairs = state[:, first:], pairs[:, first:]
        query = self.query(normed[:, first:]).reshape(*state.shape[:2], _HEADS, -1) * size**-0.5
        by_content = (query[..., :size].swapaxes(1, 2) @ key.mT).swapaxes(1, 2)
        attention = softmax(query[..., size:] @ pairs.mT + by_content + unseen)  # [B, S, heads, S]
        what = (attention.swapaxes(1, 2) @ value).swapaxes(1, 2)
        gathered = xp.concat([what, attention @ pairs], axis=-1).reshape(*state.shape[:2], -1)
        state = state + self.merge(gathered)
        return state + self.feed_forward(self.feed_forward_norm(state))
