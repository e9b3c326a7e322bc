"""The object encoder: attention over a room's objects, guided by how each pair lies."""

from __future__ import annotations

from larc.concepts.features import CONTEXT_FEATURES, OBJECT_FEATURES
from larc.networks.arrays import Tensor, masked, namespace, silu, softmax
from larc.networks.layers import MLP, Dropout, LayerNorm, Linear
from larc.networks.weights import Weights, normal

_HEADS = 4
_PAIR_WIDTH = 24
_WAVES = 4
_BIAS_GAIN = 3
_UNSEEN = -1e4  # the attention logit of padding


class ObjectEncoder:
    def __init__(self, weights: Weights, width: int, layers: int, dropout: float, points_alone: bool) -> None:
        self.points_alone = points_alone  # an object's box counts only if it has no points
        # Waves of each feature let the network tell a 0.75 m desk from a 0.9 m counter early on.
        self.frequencies = weights.take("frequencies", (OBJECT_FEATURES, _WAVES), normal(0.5))
        self.embed = MLP(weights / "embed", OBJECT_FEATURES * (1 + 2 * _WAVES), 2 * width, width)
        if layers:
            self.embed_pairs = MLP(weights / "embed_pairs" / 0, CONTEXT_FEATURES, 2 * _PAIR_WIDTH, _PAIR_WIDTH)
            self.attention_bias = Linear(weights / "attention_bias", _PAIR_WIDTH, layers * _HEADS)
        self.layers = [_ContextLayer(weights / "layers" / depth, width, dropout) for depth in range(layers)]
        self.norm = LayerNorm(weights / "norm", width)

    def __call__(self, objects: Tensor, context: Tensor, present: Tensor, from_points: Tensor | None) -> Tensor:
        """Embeddings [R, N, width] for R rooms of N slots.

        Args:
            objects: each box's own features [R, N, OBJECT_FEATURES].
            context: each box's view of each other [R, N, N, CONTEXT_FEATURES].
            present: [R, N], false in the padding.
            from_points: what each object's points add [R, N, width]; zeros for an object that has none.
        """
        xp = namespace(objects)
        phases = (objects[..., None] * self.frequencies).reshape(*objects.shape[:2], -1)
        state = self.embed(xp.concat([objects, xp.sin(phases), xp.cos(phases)], axis=-1))
        if from_points is not None:
            if self.points_alone:
                state = masked(state, xp.any(from_points != 0, axis=-1, keepdims=True), 0)
            state = state + from_points
        if not self.layers:
            return self.norm(state)
        pairs = silu(self.embed_pairs(context))
        biases = xp.permute_dims(_BIAS_GAIN * self.attention_bias(pairs), (0, 3, 1, 2))
        biases = masked(biases, ~present[:, None, None], _UNSEEN)
        for depth, layer in enumerate(self.layers):
            state = layer(state, pairs, biases[:, depth * _HEADS : (depth + 1) * _HEADS])
        return self.norm(state)


class _ContextLayer:
    def __init__(self, weights: Weights, width: int, dropout: float) -> None:
        self.attention_norm = LayerNorm(weights / "attention_norm", width)
        self.query_key_value = Linear(weights / "query_key_value", width, 3 * width)
        self.merge = Linear(weights / "merge", width + _HEADS * _PAIR_WIDTH, width)
        self.feed_forward_norm = LayerNorm(weights / "think" / 0, width)
        self.feed_forward = MLP(weights / "think" / 1, width, 2 * width, width)
        self.dropout = Dropout(weights, dropout)

    def __call__(self, state: Tensor, pairs: Tensor, bias: Tensor) -> Tensor:
        xp, rooms_and_slots = namespace(state), state.shape[:2]
        projected = self.query_key_value(self.attention_norm(state)).reshape(*rooms_and_slots, 3, _HEADS, -1)
        query, key, value = xp.permute_dims(projected, (2, 0, 3, 1, 4))
        attention = softmax(query @ key.mT * key.shape[-1] ** -0.5 + bias)
        what = (attention @ value).swapaxes(1, 2).reshape(*rooms_and_slots, -1)
        where = (attention.swapaxes(1, 2) @ pairs).reshape(*rooms_and_slots, -1)
        state = state + self.dropout(self.merge(xp.concat([what, where], axis=-1)))
        return state + self.dropout(self.feed_forward(self.feed_forward_norm(state)))
