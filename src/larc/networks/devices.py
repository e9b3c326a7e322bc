"""Where the heavy networks run."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from larc.errors import LarcError

_BORROWING = threading.Lock()


def choose_device(name: str | None) -> torch.device:
    """The device named; or else a CUDA one if there is one. Under torchrun, each process has its own."""
    name = name or ("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, number = str(name).partition(":")
    counts = {"cpu": lambda: 1, "cuda": torch.cuda.device_count, "mps": lambda: int(torch.backends.mps.is_available())}
    if kind not in counts or (number and not number.isdecimal()):
        raise LarcError(f"device must be one of {', '.join(counts)}, not {name!r}")
    index = int(number or os.environ.get("LOCAL_RANK", "0") * (kind == "cuda") or 0)
    if index >= counts[kind]():
        raise LarcError(f"device {name} is not available: this machine, or this build of torch, has none")
    return torch.device(kind, index) if kind == "cuda" else torch.device(kind)


def quickest_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. That pays for wide layers whose shapes recur."""
    if device.type == "cpu":
        is_native = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    else:
        is_native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if is_native else torch.float32


def map_leaves(function: Callable[[Any], Any], value: Any) -> Any:
    """The same nest of tuples, with `function` applied to everything in it but None."""
    if not isinstance(value, tuple):
        return None if value is None else function(value)
    parts = [map_leaves(function, part) for part in value]
    return value._make(parts) if hasattr(value, "_make") else tuple(parts)


def run_on(device: torch.device | None, module: nn.Module, *inputs: Any) -> Tensor:
    """Run a module whose weights and inputs stay on the CPU, with the executor, whose work is too fine for a GPU."""
    if device is None:
        return module(*inputs)
    with _BORROWING:
        weights = {name: weight.to(device) for name, weight in module.named_parameters()}
        return torch.func.functional_call(module, weights, map_leaves(lambda part: part.to(device), inputs)).cpu()
