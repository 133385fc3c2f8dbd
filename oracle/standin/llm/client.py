"""Asks the model for one reply, trying again, or another model, where that may help."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from standin.errors import TaiError
from standin.host.host import Host
from standin.llm.candidates import order_candidates
from standin.llm.reply import ChatError, Message, Reply, string_at
from standin.llm.retry import MAX_ATTEMPTS, retry_delay
from standin.llm.stream import read_reply
from standin.llm.transport import exchange
from standin.text.jsontext import BadJSON, load_json
from standin.text.unicode import well_formed

DEFAULT_BASE_URL = "https://api.openai.com/v1"
DEFAULT_MODEL = "gpt-4o-mini"
DEFAULT_TIMEOUT = 600
MAX_ERROR_CHARS = 500
MAX_PORT = 65535
REST_SECONDS = 300

T = TypeVar("T")

_BASE_URL = re.compile(
    r"https?://(?:(?:[\w-]{1,63}\.)*[\w-]{1,63}|\[[0-9a-f:]+\])(?::(\d{1,5}))?(?:/[!-~]*)?", re.ASCII
)


class ChatClient:
    def __init__(self, host: Host, agent_id: str) -> None:
        self.model = host.env.get("TAI_MODEL") or DEFAULT_MODEL
        self.known_models: list[str] = []
        self.redact: Callable[[str], str] = lambda text: text
        self.deadline = math.inf  # by the host's clock
        self._fallbacks = host.env.get("TAI_FALLBACK_MODELS", "").replace(",", " ").split()
        self._failed_at: dict[str, float] = {}
        self._toolless: set[str] = set()
        self.host = host
        self._agent_id = agent_id
        self._timeout = host.setting("TAI_TIMEOUT", DEFAULT_TIMEOUT)
        base_url = host.env.get("OPENAI_BASE_URL") or DEFAULT_BASE_URL
        if not (parts := _BASE_URL.fullmatch(base_url)) or int(parts[1] or 0) > MAX_PORT:
            raise TaiError(f"OPENAI_BASE_URL must look like {DEFAULT_BASE_URL}, not {base_url!r}")
        self.base_url = base_url.rstrip("/")
        self._api_key = host.env.get("OPENAI_API_KEY", "").strip()
        if not re.fullmatch("[ -~]*", self._api_key):
            raise TaiError("OPENAI_API_KEY holds a character that cannot be sent in a header")

    def complete(
        self,
        messages: Sequence[Message],
        tools: Sequence[dict[str, Any]] = (),
        on_text: Callable[[str], None] = lambda text: None,
    ) -> Reply:
        """Returns a whole reply, in which each call has an id of its own."""
        now = self.host.clock.now()
        resting = [model for model, at in self._failed_at.items() if now < at + REST_SECONDS]
        model, *others = order_candidates(self.model, self._fallbacks, self.known_models, resting)
        while True:
            try:
                return self._with_ids(self._send(self._body(model, messages, tools), on_text))
            except ChatError as error:
                if error.kind == "no-tools" and tools and model not in self._toolless:
                    self._toolless.add(model)
                    self.host.ui.note(f"{error}; going on without tools")
                elif others and (error.kind == "no-model" or error.transient):
                    self._failed_at[model] = self.host.clock.now()
                    model, *others = others
                    self.host.ui.note(f"{error}; trying the model {model}")
                else:
                    raise

    def list_models(self) -> list[str]:
        """Returns the ids that the server lists, sorted."""
        url = self.base_url + "/models"
        body = self._exchange(url, None, self._timeout, b"".join)
        try:
            listing = load_json(body.decode(errors="replace"))
        except BadJSON as error:
            raise TaiError(f"the reply from {url} is not JSON: {error}") from error
        entries = listing.get("data") if isinstance(listing, dict) else None
        names = (
            {well_formed(string_at(entry, "id")) for entry in entries} if isinstance(entries, list) else set()
        )
        if not (models := sorted(names - {""})):
            raise TaiError(f"the reply from {url} lists no models")
        return models

    def time_left(self, after: float = 0) -> float:
        """Returns the seconds that a wait would leave until the deadline, or raises if there are none."""
        left = self.deadline - self.host.clock.now() - after
        if left <= 0:
            raise TaiError("no answer by the deadline; TAI_DEADLINE sets it")
        return left

    def _body(self, model: str, messages: Sequence[Message], tools: Sequence[dict[str, Any]]) -> bytes:
        request: dict[str, Any] = {"model": model, "messages": messages}
        if tools and model not in self._toolless:
            request |= {"tools": tools, "tool_choice": "auto"}
        request |= {"stream": True, "stream_options": {"include_usage": True}}
        return json.dumps(request).encode()

    def _with_ids(self, reply: Reply) -> Reply:
        taken = {""}
        for call in reply.calls:
            if call.id in taken:
                call.id = self.host.ids.new(self._agent_id)
            taken.add(call.id)
        return reply

    def _exchange(
        self, url: str, body: bytes | None, timeout: int, read: Callable[[Iterator[bytes]], T]
    ) -> T:
        """Redacts a failure before it is shortened, which could leave half a secret."""
        try:
            return exchange(url, self._api_key, body, timeout, read)
        except ChatError as error:
            error.args = (self.redact(str(error))[:MAX_ERROR_CHARS],)
            raise

    def _send(self, body: bytes, on_text: Callable[[str], None]) -> Reply:
        url = self.base_url + "/chat/completions"
        attempt = 1
        while True:
            self.host.stop.check()
            timeout = math.ceil(min(self._timeout, self.time_left()))
            try:
                return self._exchange(url, body, timeout, lambda pieces: read_reply(pieces, on_text))
            except ChatError as error:
                if not error.transient or attempt == MAX_ATTEMPTS:
                    raise
                delay = retry_delay(error.retry_after, attempt, self.host.clock.now())
                self.time_left(after=delay)
                self.host.ui.note(f"{error}; trying again in {delay:.1f} s")
                self.host.clock.sleep(delay)
            attempt += 1
