"""Sources of evidence about what objects are, beyond their shapes."""

from typing import NamedTuple, Protocol

from larc.scene.geometry import Array


class Support(NamedTuple):
    """For some nouns and a room's slots [nouns, slots]. A belief `p` becomes `given + undecided * p`."""

    given: Array
    undecided: Array


class Evidence(Protocol):
    """What one source says of one room's slots."""

    def likelihoods(self) -> Array | None:
        """How likely what it shows would be of each learned class [slots, classes], about 1; None if it cannot say."""

    def support(self, nouns: list[str]) -> Support:
        """What it says of any nouns, learned or not."""

    def revise(self, beliefs: Array) -> None:
        """Move beliefs in the learned classes [slots, classes] towards what it says."""
