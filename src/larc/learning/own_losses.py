"""What a researcher's loss is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from larc.concepts.scores import ConceptScores
from larc.errors import LarcError
from larc.execution.executor import Execution
from larc.execution.plan import Plan
from larc.language.program.nodes import Program
from larc.learning.loop import Terms


@dataclass(frozen=True)
class TrainingBatch:
    """S sentences about R rooms, which are padded to N objects. The tensors carry gradients."""

    plan: Plan
    execution: Execution
    roots: list[int]  # each sentence's last step
    targets: Tensor  # [S], each sentence's answer

    @property
    def scores(self) -> ConceptScores:
        return self.plan.scores

    @cached_property
    def log_probabilities(self) -> Tensor:
        """[S, N], that each object is the answer."""
        return self.execution.values[self.roots].log_softmax(1)

    @property
    def programs(self) -> list[Program]:
        return [self.plan.steps[root].program for root in self.roots]

    @property
    def rooms(self) -> Tensor:
        """[S], each sentence's room."""
        return torch.tensor([self.plan.steps[root].room for root in self.roots])

    @property
    def present(self) -> Tensor:
        """[R, N], false in the padding."""
        return torch.from_numpy(self.scores.layout.present)

    @property
    def embeddings(self) -> Tensor:
        """[R, N, width], from the object encoder."""
        return self.scores.encoding.appearance[..., : self.scores.network.config.shape.width]

    @property
    def noun_logits(self) -> Tensor:
        """[R, N, classes]: the learned nouns, then one class that no noun names, then any that were taught."""
        return self.scores.nouns.logits

    def relation_logits(self, word: str) -> Tensor:
        """[R, N, N], that object i stands in a learned relation to anchor j."""
        vocabulary = self.scores.vocabulary
        if (concept := vocabulary.relation(word)) is None:
            raise LarcError(f"the sentences teach no {word!r}; they have {', '.join(vocabulary.concepts.relations)}")
        return self._pair_logits[..., concept].mT

    @cached_property
    def _pair_logits(self) -> Tensor:
        return self.scores.network.relate_all(self.scores.encoding)


OwnLosses = Mapping[str, Callable[[TrainingBatch], Tensor]]


def check_losses(losses: OwnLosses) -> None:
    if not isinstance(losses, Mapping) or not all(map(callable, losses.values())):
        raise LarcError('losses must map names to functions, as in {"margin": my_loss}')


def own_terms(losses: OwnLosses, batch: TrainingBatch) -> Terms:
    terms = {name: loss(batch) for name, loss in losses.items()}
    for name, term in terms.items():
        if not isinstance(term, Tensor) or term.ndim:
            raise LarcError(f"the loss {name!r} must return one number as a tensor, such as a mean over the batch")
    return terms
