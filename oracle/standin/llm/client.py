"""Asks the model for one reply, trying again, or another model, where that may help."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from standin.errors import TaiError
from standin.host.host import Host
from standin.llm.candidates import order_candidates
from standin.llm.chat import chat_request, read_reply
from standin.llm.members import objects_at, string_at, without
from standin.llm.refusal import ChatError
from standin.llm.reply import Message, Reply
from standin.llm.responses import read_response, responses_request
from standin.llm.retry import MAX_ATTEMPTS, retry_delay
from standin.llm.settings import (
    DEFAULT_BASE_URL,
    DEFAULT_MODEL,
    DEFAULT_TIMEOUT,
    new_endpoint,
    parse_extra_body,
)
from standin.llm.transport import exchange
from standin.text.jsontext import BadJSON, load_json
from standin.text.unicode import well_formed

MAX_ERROR_CHARS = 500
DEMOTION_SECONDS = 300  # how long a model that failed is asked last

T = TypeVar("T")


@dataclass(frozen=True)
class Api:
    """One way to ask a model."""

    path: str
    request: Callable[[str, Sequence[Message], Sequence[dict[str, Any]], dict[str, Any]], dict[str, Any]]
    read: Callable[[Iterable[bytes], Callable[[str], None]], Reply]


CHAT = Api("/chat/completions", chat_request, read_reply)
RESPONSES = Api("/responses", responses_request, read_response)
APIS = {"chat": CHAT, "responses": RESPONSES}


class ChatClient:
    def __init__(self, host: Host, agent_id: str) -> None:
        env = host.env
        self.host = host
        self.model = env.get("TAI_MODEL") or DEFAULT_MODEL
        self.known_models: list[str] = []
        self.redact: Callable[[str], str] = lambda text: text
        self.deadline = math.inf  # by the host's clock
        self._agent_id = agent_id
        self._fallbacks = env.get("TAI_FALLBACK_MODELS", "").replace(",", " ").split()
        self._timeout = host.setting("TAI_TIMEOUT", DEFAULT_TIMEOUT)
        self._endpoint = new_endpoint(
            env.get("OPENAI_BASE_URL") or DEFAULT_BASE_URL, env.get("OPENAI_API_KEY", "")
        )
        self.base_url = self._endpoint.base_url
        self._api = self._chosen_api(env.get("TAI_API", ""))
        self._extra_body = parse_extra_body(env.get("TAI_EXTRA_BODY") or "{}")
        # What the server's refusals have shown of each model.
        self._failed_at: dict[str, float] = {}
        self._toolless: set[str] = set()
        self._model_api: dict[str, Api] = {}

    def _chosen_api(self, name: str) -> Api | None:
        """None means Chat Completions, until the server asks for the Responses API."""
        if name and name not in APIS:
            raise TaiError(f"TAI_API must be chat or responses, not {name!r}")
        if not name and (self.base_url, self.model) == (DEFAULT_BASE_URL, DEFAULT_MODEL):
            return RESPONSES  # The default model reasons and takes tools together only there.
        return APIS.get(name)

    def complete(
        self,
        messages: Sequence[Message],
        tools: Sequence[dict[str, Any]] = (),
        on_text: Callable[[str], None] = lambda text: None,
    ) -> Reply:
        """Returns a whole reply, in which each call has an id of its own."""
        now = self.host.clock.now()
        failed = [model for model, at in self._failed_at.items() if now < at + DEMOTION_SECONDS]
        model, *others = order_candidates(self.model, self._fallbacks, self.known_models, failed)
        while True:
            api = self._api or self._model_api.get(model, CHAT)
            try:
                return self._with_ids(self._send(api, self._body(api, model, messages, tools), on_text))
            except ChatError as error:
                if error.kind == "needs-responses" and not self._api and api is CHAT:
                    self._model_api[model] = RESPONSES
                    self.host.ui.note(f"{model} needs the Responses API; TAI_API=responses starts there")
                elif error.kind == "no-tools" and tools and model not in self._toolless:
                    self._toolless.add(model)
                    self.host.ui.note(f"{error}; going on without tools")
                elif others and error.model_specific:
                    self._failed_at[model] = self.host.clock.now()
                    model, *others = others
                    self.host.ui.note(f"{error}; trying the model {model}")
                else:
                    raise

    def list_models(self) -> list[str]:
        """Returns the ids that the server lists, sorted."""
        url = self.base_url + "/models"
        body = self._exchange("/models", None, self._timeout, b"".join)
        try:
            listing = load_json(body.decode(errors="replace"))
        except BadJSON as error:
            raise TaiError(f"the reply from {url} is not JSON: {error}") from error
        names = {well_formed(string_at(entry, "id")) for entry in objects_at(listing, "data")}
        if not (models := sorted(names - {""})):
            raise TaiError(f"the reply from {url} lists no models")
        return models

    def time_left(self, after: float = 0) -> float:
        """Returns the seconds that a wait would leave until the deadline, or raises if there are none."""
        left = round(self.deadline - self.host.clock.now() - after, 6)  # A clock counts microseconds.
        if left <= 0:
            raise TaiError("no answer by the deadline; TAI_DEADLINE sets it")
        return left

    def _body(
        self, api: Api, model: str, messages: Sequence[Message], tools: Sequence[dict[str, Any]]
    ) -> bytes:
        extra = self._extra_body
        if not tools or model in self._toolless:
            tools = ()
            extra = without(
                extra, "tool_choice", "parallel_tool_calls"
            )  # OpenAI refuses these without tools.
        request = api.request(model, messages, tools, extra)
        removed = [key for key, value in extra.items() if value is None]
        return json.dumps(without(request, *removed)).encode()

    def _with_ids(self, reply: Reply) -> Reply:
        taken = {""}
        for call in reply.calls:
            if call.id in taken:
                call.id = self.host.ids.new(self._agent_id)
            taken.add(call.id)
        return reply

    def _exchange(
        self, path: str, body: bytes | None, timeout: int, read: Callable[[Iterator[bytes]], T]
    ) -> T:
        """Redacts a failure before it is shortened, which could leave half a secret."""
        try:
            return exchange(self._endpoint, path, body, timeout, read)
        except ChatError as error:
            error.args = (self.redact(str(error))[:MAX_ERROR_CHARS],)
            raise

    def _send(self, api: Api, body: bytes, on_text: Callable[[str], None]) -> Reply:
        attempt = 1
        while True:
            self.host.stop.check()
            timeout = math.ceil(min(self._timeout, self.time_left()))
            try:
                return self._exchange(api.path, body, timeout, lambda pieces: api.read(pieces, on_text))
            except ChatError as error:
                if not error.retryable or attempt == MAX_ATTEMPTS:
                    raise
                seconds, milliseconds = (
                    error.headers.get(name, "") for name in ("retry-after", "retry-after-ms")
                )
                delay = retry_delay(seconds, attempt, self.host.clock.now(), milliseconds)
                self.time_left(after=delay)
                self.host.ui.note(f"{error}; trying again in {delay:.1f} s")
                self.host.clock.sleep(delay)
            attempt += 1
