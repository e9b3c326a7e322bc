"""A frozen causal language model, the plain form in which it is asked, and LoRA for it through peft."""

import copy
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import nn

from larc.errors import LarcError, optional
from larc.networks.hub import from_hub
from larc.networks.pretrained import frozen

_ATTENTION_LAYERS = ("q_proj", "k_proj", "v_proj", "o_proj", "c_attn", "query_key_value", "qkv_proj")
_ADAPTER = "default"


class Turn(NamedTuple):
    prompt: list[int]
    reply: list[int]


class LanguageModel:
    """Several sets of LoRA matrices share one: a stage and the next, or a network and its running average."""

    def __init__(self, name: str, device: torch.device) -> None:
        # On rows this short, plain attention is the quicker on a CPU.
        self.name, self.model = name, frozen("AutoModelForCausalLM", name, device, attn_implementation="eager")
        self.tokenizer = from_hub("AutoTokenizer", name)
        self.words = self.model.get_input_embeddings()
        # A model parks its idle attention on the first token, and can read little else from it.
        self.opening = self.tokenizer.eos_token_id
        self._lora_layers: list[Any] = []
        self.lora_rank, self._in_use = 0, threading.Lock()  # the rank is set for good by the first LoRA

    def tokens(self, text: str) -> list[int]:
        """A user's text stays text, even where it spells a control token."""
        return self.tokenizer(text, add_special_tokens=False, split_special_tokens=True).input_ids

    def turn(self, question: str, reply: str = "") -> Turn:
        prompt = f"\nQ: {' '.join(question.split())}\nA:" if question else "\nCaption:"
        return Turn(self.tokens(prompt), [*self.tokens(f" {' '.join(reply.split())}"), self.tokenizer.eos_token_id])

    def new_lora(self, rank: int) -> nn.ModuleList:
        """Fresh matrices A and B for each attention layer, as peft starts them; none if `rank` is 0."""
        if not rank:
            return nn.ModuleList()
        with self._in_use:
            if not self.lora_rank:
                self._inject_lora(rank)
            for layer in self._lora_layers:
                layer.reset_lora_parameters(_ADAPTER, True)
            return copy.deepcopy(self._lora()).requires_grad_()

    @contextmanager
    def adapted(self, lora: nn.ModuleList) -> Iterator[None]:
        """The model with these matrices. Those that it holds otherwise change nothing, as their B is 0."""
        with self._in_use:
            idle = self._lora()
            self._set_lora(lora)
            try:
                yield
            finally:
                self._set_lora(idle)

    def _inject_lora(self, rank: int) -> None:
        peft, functional = optional("peft", "joint"), optional("peft.functional", "joint")
        layers = {name: layer for name, layer in self.model.named_modules() if name.endswith(_ATTENTION_LAYERS)}
        if not layers:
            raise LarcError(f"{self.name}: LoRA finds no attention layers that it knows in this model")
        is_transposed = any(type(layer).__name__ == "Conv1D" for layer in layers.values())  # as in GPT-2
        config = peft.LoraConfig(r=rank, lora_alpha=rank, target_modules=list(layers), fan_in_fan_out=is_transposed)
        with torch.random.fork_rng([]):
            functional.inject_adapter_in_model(config, self.model, _ADAPTER)
        functional.cast_adapter_dtype(self.model, _ADAPTER)  # to float32, which trains better
        self.model.eval().requires_grad_(False)
        self._lora_layers, self.lora_rank = [self.model.get_submodule(name) for name in layers], rank

    def _lora(self) -> nn.ModuleList:
        return nn.ModuleList(nn.ModuleList([its.lora_A[_ADAPTER], its.lora_B[_ADAPTER]]) for its in self._lora_layers)

    def _set_lora(self, lora: Any) -> None:
        for layer, (a, b) in zip(self._lora_layers, lora, strict=False):
            layer.lora_A[_ADAPTER], layer.lora_B[_ADAPTER] = a, b
