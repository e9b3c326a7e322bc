"""SigLIP 2's text encoder, over its file of weights as that lies on disk.

A new word then takes a fraction of a second, where importing transformers and loading the model take several.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from larc.errors import optional
from larc.networks.arrays import linear, sigmoid, softmax
from larc.scene.geometry import Array

_FILES = ("model.safetensors", "tokenizer.model", "config.json", "tokenizer_config.json")
_USUAL = {"num_attention_heads": 12, "layer_norm_eps": 1e-6, "hidden_act": "gelu_pytorch_tanh"}
_HEADER_START = 8  # bytes


class SiglipText:
    def __init__(self, folder: Path, config: dict) -> None:
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self._tokenizer = optional("sentencepiece", "look").SentencePieceProcessor(str(folder / "tokenizer.model"))
        # safetensors would copy the table of tokens, which is most of a gigabyte.
        self._file = np.asarray(np.memmap(folder / "model.safetensors", mode="r"))
        self._start = _HEADER_START + int.from_bytes(self._file[:_HEADER_START].tobytes(), "little")
        self._places = json.loads(self._file[_HEADER_START : self._start].tobytes())

    @classmethod
    def on_disk(cls, name: str) -> SiglipText | None:
        """None for another kind of model, or one that is yet to be downloaded."""
        folder = Path(name) if Path(name).is_dir() else _downloaded(name)
        if not (folder and all((folder / file).is_file() for file in _FILES)):
            return None
        config, tokenizer = (json.loads((folder / file).read_bytes()) for file in _FILES[2:])
        text = _USUAL | config.get("text_config", {})
        is_known = config.get("model_type") in ("siglip", "siglip2") and text["hidden_act"] == _USUAL["hidden_act"]
        if not (is_known and tokenizer.get("tokenizer_class") == "GemmaTokenizer"):
            return None
        encoder = cls(folder, text)
        return encoder if encoder._places.get("text_model.head.weight", {}).get("dtype") == "F32" else None

    def texts(self, texts: Sequence[str]) -> Array:
        positions = self._array("embeddings.position_embedding.weight")
        tokens = np.full((len(texts), len(positions)), self._tokenizer.pad_id())
        for row, text in zip(tokens, texts, strict=True):
            ids = [*self._tokenizer.encode(text.lower())[: len(row) - 1], self._tokenizer.eos_id()]
            row[: len(ids)] = ids
        x, number = self._array("embeddings.token_embedding.weight")[tokens] + positions, 0
        while f"text_model.{(layer := f'encoder.layers.{number}')}.mlp.fc1.bias" in self._places:
            x = x + self._attention(self._norm(x, f"{layer}.layer_norm1"), f"{layer}.self_attn")
            hidden = self._linear(self._norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp.fc1")
            x, number = x + self._linear(_gelu(hidden), f"{layer}.mlp.fc2"), number + 1
        return self._linear(self._norm(x[:, -1], "final_layer_norm"), "head")

    def _attention(self, x: Array, name: str) -> Array:
        query, key, value = (
            self._linear(x, f"{name}.{part}_proj").reshape(*x.shape[:2], self._heads, -1).swapaxes(1, 2)
            for part in "qkv"
        )
        mixed = softmax(query @ key.mT * query.shape[-1] ** -0.5) @ value
        return self._linear(mixed.swapaxes(1, 2).reshape(x.shape), f"{name}.out_proj")

    def _linear(self, x: Array, name: str) -> Array:
        return linear(x, self._array(f"{name}.weight"), self._array(f"{name}.bias"))

    def _norm(self, x: Array, name: str) -> Array:
        standard = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + self._epsilon)
        return standard * self._array(f"{name}.weight") + self._array(f"{name}.bias")

    def _array(self, name: str) -> Array:
        place = self._places[f"text_model.{name}"]
        start, end = (self._start + offset for offset in place["data_offsets"])
        return self._file[start:end].view(np.float32).reshape(place["shape"])


def _gelu(x: Array) -> Array:
    """The approximation by tanh, written with a sigmoid."""
    return x * sigmoid((8 / np.pi) ** 0.5 * x * (1 + 0.044715 * x * x))


def _downloaded(name: str) -> Path | None:
    try:
        path = optional("huggingface_hub", "look").try_to_load_from_cache(name, _FILES[0])
    except ValueError:  # no name that the hub allows
        return None
    return Path(path).parent if isinstance(path, str) else None
