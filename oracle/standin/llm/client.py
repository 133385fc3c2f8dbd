"""Asks the model for one reply, trying again where that may help."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from standin.errors import TaiError
from standin.host.host import Host
from standin.llm.reply import ChatError, Message, Reply
from standin.llm.retry import MAX_ATTEMPTS, retry_delay
from standin.llm.transport import post

DEFAULT_BASE_URL = "https://api.openai.com/v1"
DEFAULT_MODEL = "gpt-4o-mini"
DEFAULT_TIMEOUT = 600
MAX_PORT = 65535

_BASE_URL = re.compile(
    r"https?://(?:(?:[\w-]{1,63}\.)*[\w-]{1,63}|\[[0-9a-f:]+\])(?::(\d{1,5}))?(?:/[!-~]*)?", re.ASCII
)


class ChatClient:
    def __init__(self, host: Host, agent_id: str) -> None:
        self.model = host.env.get("TAI_MODEL") or DEFAULT_MODEL
        self._host = host
        self._agent_id = agent_id
        self._timeout = host.setting("TAI_TIMEOUT", DEFAULT_TIMEOUT)
        base_url = host.env.get("OPENAI_BASE_URL") or DEFAULT_BASE_URL
        if not (parts := _BASE_URL.fullmatch(base_url)) or int(parts[1] or 0) > MAX_PORT:
            raise TaiError(f"OPENAI_BASE_URL must look like {DEFAULT_BASE_URL}, not {base_url!r}")
        self._url = base_url.rstrip("/") + "/chat/completions"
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
        request: dict[str, Any] = {"model": self.model, "messages": messages}
        if tools:
            request |= {"tools": tools, "tool_choice": "auto"}
        request |= {"stream": True, "stream_options": {"include_usage": True}}
        reply = self._send(json.dumps(request).encode(), on_text)
        taken = {""}
        for call in reply.calls:
            if call.id in taken:
                call.id = self._host.ids.new(self._agent_id)
            taken.add(call.id)
        return reply

    def _send(self, body: bytes, on_text: Callable[[str], None]) -> Reply:
        attempt = 1
        while True:
            try:
                return post(self._url, self._api_key, body, self._timeout, on_text)
            except ChatError as error:
                if not error.transient or attempt == MAX_ATTEMPTS:
                    raise
                delay = retry_delay(error.retry_after, attempt, self._host.clock.now())
                self._host.ui.note(f"{error}; trying again in {delay:.1f} s")
                self._host.clock.sleep(delay)
            attempt += 1
