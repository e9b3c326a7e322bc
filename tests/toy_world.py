"""Tiny generated pairs, and tiny stand-ins for the pretrained models, made with no network."""

from itertools import product

import numpy as np
import torch
from PIL import Image, ImageDraw

from larc import joint

COLORS = {"red": (220, 30, 30), "green": (30, 200, 30), "blue": (30, 30, 220), "white": (240, 240, 240)}
SHAPES = ("ball", "cube", "cone", "ring")
KINDS = list(product(COLORS, SHAPES))
OPENINGS = ("look at it", "it is here", "here it is now", "now look")


def features(kinds, seed=0):
    table = np.eye(len(COLORS) + len(SHAPES))
    plain = [table[[*COLORS].index(color)] + table[len(COLORS) + SHAPES.index(shape)] for color, shape in kinds]
    return plain + np.random.default_rng(seed).normal(0, 0.05, np.shape(plain))


def pairs(repeats=8, seed=0):
    return joint.Pairs.from_arrays(features(KINDS * repeats, seed), [f"a {' '.join(kind)}" for kind in KINDS * repeats])


def write_photos(folder, repeats=1):
    """Patches of colour, and their table."""
    folder.mkdir(exist_ok=True)
    lines = ["image,caption"]
    for (name, color), number in product(COLORS.items(), range(repeats)):
        image = Image.new("RGB", (48, 32))
        ImageDraw.Draw(image).rectangle((number, 2, 40, 30), color)
        image.save(folder / f"{name}{number}.png")
        lines.append(f"{name}{number}.png,a {name} cube")
    (folder / "pairs.csv").write_text("\n".join(lines))
    return folder / "pairs.csv"


def write_models(folder):
    """A language model that has read the captions and seen nothing; a text encoder; and a joint photo model."""
    import tokenizers
    import transformers

    texts = [f"Caption: a {color} {shape} </s>" for color, shape in KINDS]
    texts += [
        f"Q: what {kind} A: {word} </s>" for kind, words in (("color", COLORS), ("shape", SHAPES)) for word in words
    ]
    words = dict.fromkeys(["<unk>", "</s>", *" ".join(texts).split(), "yes", "no"])
    core = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: at for at, word in enumerate(words)}, "<unk>"))
    core.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="</s>", pad_token="</s>")
    small = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    text, vision = small | {"vocab_size": len(words)}, small | {"image_size": 32, "patch_size": 8}

    torch.manual_seed(0)
    language = transformers.LlamaForCausalLM(transformers.LlamaConfig(**text))
    rows = tokenizer([f"</s> {text}" for text in texts], padding=True, return_tensors="pt").input_ids
    optimizer = torch.optim.Adam(language.parameters(), 0.01)
    for _ in range(40):
        optimizer.zero_grad()
        language(rows, labels=rows).loss.backward()
        optimizer.step()
    models = {
        "language": language,
        "text": transformers.BertModel(transformers.BertConfig(**text)),
        "joint": transformers.SiglipModel(transformers.SiglipConfig(text_config=text, vision_config=vision)),
        "vision": transformers.ViTModel(transformers.ViTConfig(**vision)),
    }
    for name, model in models.items():
        for part in (model, tokenizer, transformers.SiglipImageProcessorPil(size={"height": 32, "width": 32})):
            part.save_pretrained(folder / name)
    return folder
