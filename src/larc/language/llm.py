"""A language model behind any OpenAI-compatible endpoint. Nothing calls it unless the user asks."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from larc.errors import LarcError, optional
from larc.files import PathLike, cache_folder, write_whole
from larc.language.llm_parser import parsing_messages, program_in
from larc.language.program.nodes import Program

Messages = list[dict[str, str]]

_OPENAI = "api.openai.com"
_MOST_TOKENS = 256  # at first: every question has a short answer
_MOST_TOKENS_TO_THINK = 8_192
_MALFORMED = "is malformed: it is not a chat completion"
_LOOPING = "repeats itself until it is cut off"
_LOOP_LENGTH, _LOOP_TURNS = 40, 3  # a reply is in a loop if its last characters come this often
_QUOTED = 200  # characters of such a reply that are shown to the model again


class EndpointError(LarcError):
    """The server, and not one reply, is at fault."""


class LLM:
    """A language model behind an OpenAI-compatible endpoint.

    Args:
        url: the endpoint; else LARC_LLM_URL, or OPENAI_BASE_URL.
        model: the model's name there; else LARC_LLM_MODEL.
        key: else LARC_LLM_KEY. OPENAI_API_KEY goes only to OpenAI or to OPENAI_BASE_URL, never to another server.
        timeout: seconds to wait for each reply.
        retries: further tries after a time-out, a rate limit or a malformed reply.
        cache: the folder for replies; else the user's cache folder.
    """

    def __init__(
        self,
        url: str | None = None,
        model: str | None = None,
        *,
        key: str | None = None,
        timeout: float = 60,
        retries: int = 2,
        cache: PathLike | None = None,
    ) -> None:
        its_own = os.environ.get("OPENAI_BASE_URL", "").rstrip("/")
        self.url = (url or os.environ.get("LARC_LLM_URL") or its_own).rstrip("/")
        self.model = model or os.environ.get("LARC_LLM_MODEL", "")
        if not (self.url and self.model):
            raise LarcError("name the LLM with --llm-url and --llm-model, or with LARC_LLM_URL and LARC_LLM_MODEL")
        if not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", self.url):
            raise LarcError("the LLM's URL must be like http://localhost:11434/v1, with any key in LARC_LLM_KEY")
        self._is_openais = self.url == its_own or (
            self.url.startswith("https") and urlsplit(self.url).netloc == _OPENAI
        )
        self._key = (
            key or os.environ.get("LARC_LLM_KEY") or os.environ.get("OPENAI_API_KEY", "") * self._is_openais
        ).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise LarcError("the LLM's key holds a character that no key has")
        self.timeout, self.retries, self.cache = timeout, retries, Path(cache) if cache else cache_folder() / "replies"
        self._keeps_replies = True
        # OpenAI's newer models take neither of the options that most other servers know.
        self._options: tuple[str, ...] = () if urlsplit(self.url).netloc == _OPENAI else ("max_tokens", "temperature")

    def __repr__(self) -> str:
        return f"LLM({self.url!r}, {self.model!r})"

    def parse(self, text: str) -> Program:
        """The paper's semantic parser. The reply is read as a program, and never run as code.

        A program that adds a word to the sentence, or leaves one out, is refused.
        """
        return self.ask(parsing_messages(text), lambda reply: program_in(reply, text))

    def parse_each(self, texts: Iterable[str]) -> Iterator[Program | LarcError]:
        """A sentence that gets no program fails alone. A server that cannot be used stops them all."""
        for text in texts:
            try:
                yield self.parse(text)
            except EndpointError:
                raise
            except LarcError as error:
                yield error

    def ask[Read](self, messages: Messages, read: Callable[[str], Read]) -> Read:
        """What `read` makes of the reply. If it raises a LarcError, the model is told why and asked again.

        Only a reply that `read` takes is cached, and one from the cache must pass it again.
        """
        file = self.cache / f"{hashlib.sha256(json.dumps([self.url, self.model, messages]).encode()).hexdigest()}.txt"
        with suppress(OSError, UnicodeDecodeError, LarcError):
            return read(_without_thoughts(file.read_text(encoding="utf-8")))
        correction: Messages = []
        most_tokens = _MOST_TOKENS
        for _ in range(1 + self.retries):
            reply, fault = self._reply(messages + correction, most_tokens)
            if fault == _LOOPING:
                correction = _correction(reply[:_QUOTED], "it repeats itself")
            elif fault:
                most_tokens = min(4 * most_tokens, _MOST_TOKENS_TO_THINK)
            else:
                try:
                    found = read(reply)
                except LarcError as error:
                    fault, correction = f"cannot be used ({error})", _correction(reply, str(error))
                else:
                    self._keep(file, reply)
                    return found
        cause = f"after {1 + self.retries} tries, the reply still {fault}"
        raise self._failure(cause) if fault == _MALFORMED else LarcError(f"{self.url}: {' '.join(cause.split())}")

    def _keep(self, file: Path, reply: str) -> None:
        try:
            self.cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(file, reply.encode(errors="replace"))
        except OSError, LarcError:
            self._keeps_replies = False

    @cached_property
    def _client(self) -> Any:
        openai = optional("openai", "llm")
        hidden = {} if self._is_openais else dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
        return openai.OpenAI(
            base_url=self.url, api_key=self._key or "none", timeout=self.timeout, max_retries=self.retries,
            default_headers=hidden,
        )  # fmt: skip

    def _reply(self, messages: Messages, most_tokens: int) -> tuple[str, str]:
        """The text, or else what is wrong with it. The client itself retries time-outs and rate limits."""
        openai = optional("openai", "llm")
        try:
            choice = self._completion(messages, most_tokens).choices[0]
            text = _without_thoughts(choice.message.content or "")
        except openai.APITimeoutError:
            if most_tokens > _MOST_TOKENS:  # the server does answer, but this reply has no end
                return "", f"is unfinished after {self.timeout:g} s"
            raise self._failure(f"timed out after {self.timeout:g} s, {1 + self.retries} times") from None
        except openai.APIConnectionError:
            raise self._failure("cannot connect; is the server running?") from None
        except openai.APIStatusError as error:
            cause = {401: "the key was refused", 429: "the rate limit was reached"}.get(error.status_code, "it refused")
            raise self._failure(f"{cause} (HTTP {error.status_code}: {self._scrubbed(error.message)[:200]})") from None
        except openai.APIError, AttributeError, LookupError, TypeError, ValueError:
            return "", _MALFORMED
        if choice.finish_reason == "length":
            is_looping = len(text) > _LOOP_LENGTH and text.count(text[-_LOOP_LENGTH:]) >= _LOOP_TURNS
            return (self._scrubbed(text), _LOOPING) if is_looping else ("", "is cut off")
        return self._scrubbed(text), "" if text.strip() else "is malformed: it holds no answer"

    def _completion(self, messages: Messages, most_tokens: int) -> Any:
        """An option that the server objects to is renamed or left out, from then on."""
        openai, sent = optional("openai", "llm"), self._options
        options = {name: 0 if name == "temperature" else most_tokens for name in sent}
        try:
            return self._client.chat.completions.create(model=self.model, messages=messages, **options)
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if "max_tokens" in sent and "max_completion_tokens" in error.message:
                self._options = tuple(name.replace("max_tokens", "max_completion_tokens") for name in sent)
            elif objected := [name for name in sent if name in error.message]:
                self._options = tuple(name for name in sent if name not in objected)
            else:
                raise
        return self._completion(messages, most_tokens)

    def _scrubbed(self, text: str) -> str:
        """Some servers repeat the key. One too short to be a secret would only spoil the text."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def _failure(self, cause: str) -> EndpointError:
        kept = "are kept for the next run" if self._keeps_replies else f"could not be kept in {self.cache}"
        return EndpointError(f"{self.url}: {' '.join(cause.split())}; the replies so far {kept}")


def _correction(reply: str, cause: str) -> Messages:
    complaint = f"That cannot be used: {cause}. Answer again."
    return [{"role": "assistant", "content": reply}, {"role": "user", "content": complaint}]


def _without_thoughts(reply: str) -> str:
    """A reasoning model's answer follows its last `</think>`. Some servers put the opening tag in the prompt."""
    return reply.rpartition("</think>")[2].partition("<think>")[0]
