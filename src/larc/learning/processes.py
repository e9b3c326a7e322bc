"""Several processes that train one network, as `torchrun` starts them."""

import atexit
import os
from typing import NamedTuple

from torch import distributed


class Team(NamedTuple):
    rank: int = 0
    size: int = 1

    @classmethod
    def joined(cls) -> Team:
        if int(os.environ.get("WORLD_SIZE", 1)) == 1 or "MASTER_ADDR" not in os.environ:
            return cls()
        if not distributed.is_initialized():
            distributed.init_process_group("gloo")  # it carries both CPU and CUDA tensors
            atexit.register(distributed.destroy_process_group)
        return cls(distributed.get_rank(), distributed.get_world_size())

    @property
    def leads(self) -> bool:
        """Whether this is the process that prints and writes."""
        return self.rank == 0

    def wait(self) -> None:
        if self.size > 1:
            distributed.barrier()
