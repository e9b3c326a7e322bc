"""The object encoder: attention over a room's objects, guided by how each pair lies."""

from collections.abc import Callable
from typing import NamedTuple

from larc.concepts.features import CONTEXT_FEATURES, OBJECT_FEATURES
from larc.networks.arrays import Tensor, masked, namespace, silu, softmax
from larc.networks.layers import MLP, Dropout, LayerNorm, Linear
from larc.networks.weights import Weights, normal

_HEADS = 4
_PAIR_WIDTH = 24
_WAVES = 4
_BIAS_GAIN = 3
_UNSEEN = -1e4  # the attention logit of padding

PairLayer = tuple[Linear, Callable[[Tensor], Tensor]]  # with its activation


class PairEmbeddings(NamedTuple):
    pairs: Tensor  # [R, N, N, width]
    biases: Tensor  # [R, layers * heads, N, N], on the attention's logits


class ObjectEncoder:
    def __init__(self, weights: Weights, width: int, layers: int, dropout: float, points_alone: bool) -> None:
        self.points_alone = points_alone  # an object's box counts only if it has no points
        # Waves of each feature let the network tell a 0.75 m desk from a 0.9 m counter early on.
        self.frequencies = weights.take("frequencies", (OBJECT_FEATURES, _WAVES), normal(0.5))
        self.embed = MLP(weights / "embed", OBJECT_FEATURES * (1 + 2 * _WAVES), 2 * width, width)
        if layers:
            embed = MLP(weights / "embed_pairs" / 0, CONTEXT_FEATURES, 2 * _PAIR_WIDTH, _PAIR_WIDTH)
            bias = Linear(weights / "attention_bias", _PAIR_WIDTH, layers * _HEADS)
            # Each sees one pair at a time. The last two give the `PairEmbeddings`.
            self.pair_layers: list[PairLayer] = [(embed.first, silu), (embed.last, silu), (bias, _amplified)]
        self.layers = [_ContextLayer(weights / "layers" / depth, width, dropout) for depth in range(layers)]
        self.norm = LayerNorm(weights / "norm", width)

    def __call__(
        self,
        objects: Tensor,
        context: Tensor | PairEmbeddings,
        present: Tensor,
        from_points: Tensor | None,
        from_features: Tensor | None = None,
    ) -> Tensor:
        """Embeddings [R, N, width] for R rooms of N slots.

        Args:
            objects: each box's own features [R, N, OBJECT_FEATURES].
            context: each box's view of each other [R, N, N, CONTEXT_FEATURES]; or, for rooms with no
                padding, what `pair_layers` made of that.
            present: [R, N], false in the padding.
            from_points: what each object's points add [R, N, width]; zeros for an object that has none.
            from_features: what its `features` add, likewise.
        """
        xp = namespace(objects)
        phases = (objects[..., None] * self.frequencies).reshape(*objects.shape[:2], -1)
        state = self.embed(xp.concat([objects, xp.sin(phases), xp.cos(phases)], axis=-1))
        if from_points is not None:
            if self.points_alone:
                state = masked(state, xp.any(from_points != 0, axis=-1, keepdims=True), 0)
            state = state + from_points
        if from_features is not None:
            state = state + from_features
        if not self.layers:
            return self.norm(state)
        if isinstance(context, PairEmbeddings):
            pairs, biases = context
        else:
            pairs = biases = context
            for linear, activation in self.pair_layers:
                pairs, biases = biases, activation(linear(biases))
            biases = masked(xp.permute_dims(biases, (0, 3, 1, 2)), ~present[:, None, None], _UNSEEN)
        for depth, layer in enumerate(self.layers):
            state = layer(state, pairs, biases[:, depth * _HEADS : (depth + 1) * _HEADS])
        return self.norm(state)


def _amplified(biases: Tensor) -> Tensor:
    return _BIAS_GAIN * biases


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
        logits = query @ key.mT
        logits *= key.shape[-1] ** -0.5
        logits += bias
        attention = softmax(logits)
        what = (attention @ value).swapaxes(1, 2).reshape(*rooms_and_slots, -1)
        where = (attention.swapaxes(1, 2) @ pairs).reshape(*rooms_and_slots, -1)
        state = state + self.dropout(self.merge(xp.concat([what, where], axis=-1)))
        return state + self.dropout(self.feed_forward(self.feed_forward_norm(state)))
