"""Where the heavy networks run."""

import os

import torch

from larc.errors import LarcError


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
