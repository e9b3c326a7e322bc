"""The ordinary layers. Their arrays are named as torch's own modules name them, which is how they are stored."""

from collections.abc import Callable

from larc.networks.arrays import Tensor, dropout, layer_norm, linear, silu
from larc.networks.weights import Initialiser, Weights, constant, uniform


class Linear:
    def __init__(
        self, weights: Weights, inputs: int, outputs: int, has_bias: bool = True, initial: Initialiser | None = None
    ) -> None:
        usual = uniform(inputs**-0.5)
        self.weight = weights.take("weight", (outputs, inputs), initial or usual)
        self.bias = weights.take("bias", (outputs,), usual) if has_bias else None

    def __call__(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


class MLP:
    """Two linear layers with an activation between them. `initial` starts the second one's weight."""

    def __init__(
        self,
        weights: Weights,
        inputs: int,
        hidden: int,
        outputs: int,
        activation: Callable[[Tensor], Tensor] = silu,
        initial: Initialiser | None = None,
    ) -> None:
        self.first, self.activation = Linear(weights / 0, inputs, hidden), activation
        self.last = Linear(weights / 2, hidden, outputs, initial=initial)

    def __call__(self, x: Tensor) -> Tensor:
        return self.last(self.activation(self.first(x)))


class LayerNorm:
    def __init__(self, weights: Weights, width: int) -> None:
        self.weight = weights.take("weight", (width,), constant(1))
        self.bias = weights.take("bias", (width,), constant(0))

    def __call__(self, x: Tensor) -> Tensor:
        return layer_norm(x, self.weight, self.bias)


class Dropout:
    def __init__(self, weights: Weights, share: float) -> None:
        self.mode, self.share = weights.mode, share

    def __call__(self, x: Tensor) -> Tensor:
        return dropout(x, self.share * self.mode.is_training)
