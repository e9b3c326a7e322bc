"""A language model that sees: a projector turns visual features into its tokens, and LoRA adapts it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from larc.joint.captions import checked_texts
from larc.joint.language_model import LanguageModel, Turn
from larc.joint.space import Space
from larc.joint.space_network import Width
from larc.joint.standardisation import StandardisationModule
from larc.joint.thing_encoder import Thing, ThingEncoder, ThingEncoderConfig
from larc.networks.devices import choose_device
from larc.networks.folders import CARD, read_folder, write_folder
from larc.networks.trainable import fill
from larc.scene.geometry import Array

SPACE = "space"
_LONGEST_REPLY = 32  # tokens
_LOUDNESS = 15  # against a word's embedding; a quieter token is lost in the first layers
_AT_ONCE = 32
_ROUND = 16  # lengths are rounded up to this, since each new shape costs the CPU a compilation


class CaptionerConfig(msgspec.Struct, frozen=True):
    encoder: ThingEncoderConfig = msgspec.field(name="sight")
    language_model: str
    token_width: Width
    through_space: bool  # one token from the joint space in `space/`, in place of patch or object tokens
    lora_rank: Annotated[int, msgspec.Meta(ge=0, le=512)]


class Adapters(nn.Module):
    """All that is trained."""

    def __init__(self, config: CaptionerConfig, language: LanguageModel) -> None:
        super().__init__()
        width = language.words.embedding_dim
        self.standardised = StandardisationModule(config.token_width)
        self.projector = nn.Sequential(nn.Linear(config.token_width, width), nn.GELU(), nn.Linear(width, width))
        self.spread = nn.Buffer(_LOUDNESS * language.words.weight[:2_000].float().std().cpu())
        self.as_words = nn.Buffer(torch.zeros(config.token_width, width))
        self.lora = language.new_lora(config.lora_rank)

    def forward(self, features: Array) -> Tensor:
        tokens = torch.tensor(features).to(self.as_words)
        return self.spread * self.projector(self.standardised(tokens)) + tokens @ self.as_words

    def name_columns(self, language: LanguageModel, columns: slice, names: list[str]) -> None:
        """Let a thing start out as the words for what it is, which the language model can already read."""
        words = [language.words.weight[language.tokens(f" {name}")].mean(0) for name in names]
        self.as_words[columns] = torch.stack(words)
        self.spread.div_(10 * _LOUDNESS)

    def reply_loss(self, language: LanguageModel, things: Sequence[Array], turns: Sequence[Sequence[Turn]]) -> Tensor:
        """A thing's turns share one pass. Each sees the visual tokens and itself, as if it were the only one."""
        device, rows = self.spread.device, []
        for tokens, its_turns in zip(things, turns, strict=True):
            start = 1 + len(tokens)
            row = [(language.opening, 0, at, -1) for at in range(start)]  # word, turn, place, and the word to predict
            for number, (prompt, reply) in enumerate(its_turns, 1):
                wanted = [-1] * (len(prompt) - 1) + reply
                row += [(word, number, start + at, wanted[at]) for at, word in enumerate(prompt + reply[:-1])]
            rows.append(row)
        length = -(-max(map(len, rows)) // _ROUND) * _ROUND
        table = torch.tensor([row + [(0, -1, 0, -1)] * (length - len(row)) for row in rows], device=device)
        words, turn, place, target = table.unbind(-1)
        inputs = language.words(words)
        inputs[(turn == 0) & (place > 0)] = self(np.concatenate(things)).to(inputs.dtype)
        sees = ((turn[:, :, None] == turn[:, None]) | (turn[:, None] == 0)).tril()[:, None]
        mask = torch.zeros_like(sees, dtype=inputs.dtype).masked_fill(~sees, torch.finfo(inputs.dtype).min)
        with language.adapted(self.lora):
            states = language.model.base_model(
                inputs_embeds=inputs, attention_mask=mask, position_ids=place, use_cache=False
            )
        logits = language.model.get_output_embeddings()(states.last_hidden_state[target >= 0])
        return nn.functional.cross_entropy(logits.float(), target[target >= 0])


class Captioner:
    """Get one from `train_captioner` or `load`."""

    def __init__(
        self, encoder: ThingEncoder, config: CaptionerConfig, language: LanguageModel, space: Space | None
    ) -> None:
        self.encoder, self.config, self.language, self.space = encoder, config, language, space
        with torch.random.fork_rng([]):
            self.adapters = Adapters(config, language).to(language.model.device).eval().requires_grad_(False)

    @classmethod
    def load(cls, folder: Path, device: str | None) -> Captioner:
        config, weights = read_folder(folder, "captioner", CaptionerConfig)
        space = Space.load(folder / SPACE, device) if config.through_space else None
        encoder = space.encoder if space else ThingEncoder.load(config.encoder, folder, device)
        captioner = cls(encoder, config, LanguageModel(config.language_model, choose_device(device)), space)
        fill(captioner.adapters, weights, folder)
        return captioner

    def save(self, folder: Path, card: str) -> None:
        if self.space:
            self.space.save(folder / SPACE)
        else:
            self.encoder.save(folder)
        write_folder(folder, "captioner", self.config, self.adapters.state_dict(), {CARD: card})

    def caption(self, thing: Thing) -> str:
        """Of a photo's path, a scene, a (scene, object id) or a row of features, as the model was trained."""
        return self._reply(thing, "")

    def ask(self, thing: Thing, question: str) -> str:
        return self._reply(thing, *checked_texts([question]))

    def visual_tokens(self, features: Array, tokens: Sequence[Array]) -> Sequence[Array]:
        return list(self.space.embed_features(features)[:, None]) if self.space else tokens

    @torch.no_grad()
    def replies(self, things: Sequence[Array], questions: Sequence[str]) -> list[str]:
        """The likeliest word at each step."""
        language, replies = self.language, dict[int, str]()
        order = sorted(range(len(things)), key=lambda row: len(things[row]))
        for rows in (order[start : start + _AT_ONCE] for start in range(0, len(order), _AT_ONCE)):
            prompts = (torch.tensor(language.turn(questions[row]).prompt, device=language.model.device) for row in rows)
            inputs = [
                torch.cat(
                    [
                        language.words.weight[language.opening, None],
                        self.adapters(things[row]).to(language.model.dtype),
                        language.words(prompt),
                    ]
                )
                for row, prompt in zip(rows, prompts, strict=True)
            ]
            pad: Any = partial(nn.utils.rnn.pad_sequence, batch_first=True, padding_side="left")
            end = language.tokenizer.eos_token_id
            with language.adapted(self.adapters.lora):
                said = language.model.generate(
                    inputs_embeds=pad(inputs), attention_mask=pad([its.new_ones(len(its)).long() for its in inputs]),
                    max_new_tokens=_LONGEST_REPLY, do_sample=False, eos_token_id=end, pad_token_id=end,
                )  # fmt: skip
            replies |= dict(zip(rows, language.tokenizer.batch_decode(said, skip_special_tokens=True), strict=True))
        return [replies[row].strip().partition("\n")[0] for row in range(len(things))]

    def _reply(self, thing: Thing, question: str) -> str:
        features, tokens = self.encoder.encode(thing)
        return self.replies(self.visual_tokens(features[None], [tokens]), [question])[0]
