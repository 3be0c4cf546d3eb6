"""Calls an OpenAI-compatible endpoint: counted, cached, and given up on once it is down."""

import json
import os
import threading
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from ctt.render.output import replacing
from grammar.diagnostic import CttError

KEY = "CTT_READER_KEY"
RETRIES = 2
MAX_TOKENS = 8000
"""A reasoning model spends most of these before it starts its reply."""


class Refused(Exception):
    """The provider could not serve the request."""


class Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class Choice(BaseModel):
    message: Message
    finish_reason: str | None = None


class Usage(BaseModel):
    total_tokens: int = 0


class Completion(BaseModel):
    """The client does not validate what a server sends, so the parts that ctt uses are validated here."""

    choices: list[Choice] = Field(min_length=1)
    usage: Usage | None = None

    @property
    def is_whole(self) -> bool:
        """One that was cut off is not kept, as another try may finish."""
        return self.choices[0].finish_reason in ("stop", "content_filter")


class Endpoint:
    """`warn` is told once of each cause that keeps the endpoint from being used."""

    def __init__(
        self, url: str, model: str, cache: Path, max_calls: int, timeout: float, warn: Callable[[str], None]
    ) -> None:
        try:
            import openai
        except ImportError:
            raise CttError("--reader needs the openai client", help="install ctt with its `model` extra") from None
        try:
            if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname or urlsplit(url).port == 0:
                raise ValueError
        except ValueError:
            raise CttError("--reader is not a web address", help="give one such as http://localhost:8080/v1") from None
        self.url, self.model, self.calls, self.tokens, self.replayed = url.rstrip("/"), model, 0, 0, 0
        self._cache, self._max_calls, self._warn, self._key = cache, max_calls, warn, os.environ.get(KEY, "").strip()
        self._down, self._warned, self._lock = "", set[str](), threading.Lock()
        http = openai.DefaultHttpxClient(follow_redirects=False, event_hooks={"request": [self._send]})
        self._client = openai.OpenAI(base_url=url, api_key=self._key or "none", timeout=timeout, http_client=http)

    def complete(self, messages: list[Any], schema: dict[str, Any]) -> Completion | None:
        """None if the reply is not a chat completion. Raises `Refused`."""
        name = sha256(json.dumps([self.url, self.model, messages, schema]).encode()).hexdigest()
        path = self._cache / f"{name}.json"
        with self._lock:
            if path.exists() and (kept := _completion(path.read_bytes())) and kept.is_whole:
                self.replayed += 1
                return kept
            completion = _completion(self._hidden(self._call(messages, schema)))
            if completion:
                self.tokens += completion.usage.total_tokens if completion.usage else 0
            if completion and completion.is_whole:
                self._keep(path, completion)
            return completion

    def usage(self) -> str:
        return f"{self.model}: {self.calls:,} calls, {self.tokens:,} tokens, {self.replayed:,} replies from the cache"

    def _send(self, request: Any) -> None:
        """The client adds headers from `OPENAI_` variables, which were not meant for this endpoint."""
        self.calls += 1
        raw = {name: value for name, value in request.headers.items() if name == "x-stainless-raw-response"}
        request.headers.clear()
        request.headers.update(raw)
        request.headers.update({"host": request.url.netloc.decode(), "content-length": str(len(request.content))})
        request.headers.update({"content-type": "application/json", "accept": "application/json", "user-agent": "ctt"})
        request.headers.update({"authorization": f"Bearer {self._key}"} if self._key else {})

    def _call(self, messages: list[Any], schema: dict[str, Any]) -> str:
        import openai

        left = self._max_calls - self.calls
        if self._down or left <= 0:
            raise self._refusal(self._down or f"the cap of {self._max_calls:,} calls is reached")
        try:
            chat = self._client.with_options(max_retries=min(RETRIES, left - 1)).chat
            return chat.completions.with_raw_response.create(
                model=self.model,
                messages=messages,
                max_completion_tokens=MAX_TOKENS,
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "reply", "strict": True, "schema": schema},
                },
            ).text
        except openai.APIStatusError as error:
            why = f"the endpoint answered {error.status_code}: {self._hidden(error.response.text)[:200]!r}"
            # These are about the one request. Any other status would meet the next one too.
            self._down = "" if error.status_code in (400, 413, 422) else why
        except openai.APITimeoutError:
            why = self._down = "the endpoint did not answer in time"
        except (openai.APIError, UnicodeError):
            why = self._down = "the endpoint cannot be reached"
        raise self._refusal(why)

    def _keep(self, path: Path, completion: Completion) -> None:
        try:
            self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(path) as scratch:
                scratch.write_text(completion.model_dump_json(), encoding="utf-8")
        except (OSError, CttError):
            self._warn_once(f"replies cannot be kept in {self._cache}")

    def _hidden(self, text: str) -> str:
        """A server may echo the key."""
        return text.replace(self._key, "[key]") if self._key else text

    def _refusal(self, why: str) -> Refused:
        self._warn_once(f"{why}; the questions stay open")
        return Refused(why)

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._warn(message)


def _completion(text: str | bytes) -> Completion | None:
    try:
        return Completion.model_validate_json(text)
    except ValidationError:
        return None
