"""Failed requests, and what each calls for."""

import re
from email.message import Message as Headers
from typing import Any

from standin.errors import TaiError
from standin.llm.members import member, string_at
from standin.llm.retry import retries_status
from standin.text.jsontext import BadJSON, load_json
from standin.text.unicode import well_formed

__all__ = ["classify_refusal"]

QUOTA_CODE = "insufficient_quota"

# The words of each refusal, in lower case. cases/examples/refusals.jsonl has each provider's whole message.
_OVERFLOW = re.compile(
    "context (length|size|window)|(prompt|input) is too long|maximum prompt length"
    "|token count.* exceeds the (maximum|limit)|reduce the length of the messages|exceeded model token limit"
)
_RESPONSES = re.compile("(use|only supported in) (the )?(/?v1/responses|responses api)")
_NO_TOOLS = re.compile(
    "not support (tool|function)|(tools|tool use|(tool|function) calling) (is|are) not (supported|enabled)"
    "|enable-auto-tool-choice"
)


def classify_refusal(status: int, code: str, message: str) -> str:
    """Returns the kind of a failure that has a remedy of its own, and "" for any other."""
    message = message.lower()
    if status == 413 or code == "context_length_exceeded" or _OVERFLOW.search(message):
        return "overflow"
    if _RESPONSES.search(message):
        return "needs-responses"
    if status == 400 and _NO_TOOLS.search(message):
        return "no-tools"
    if status == 404 or code == "model_not_found":
        return "no-model"
    if code == QUOTA_CODE:
        return "no-quota"
    return ""


class ChatError(TaiError):
    """A failed request. status, code and headers are the server's, where it gave them."""

    def __init__(
        self,
        message: str,
        *,
        transient: bool = False,
        status: int = 0,
        code: str = "",
        headers: Headers | None = None,
    ) -> None:
        super().__init__(message)
        self.headers = headers or Headers()
        self._transient, self._status, self._code = transient, status, code

    @property
    def kind(self) -> str:
        return classify_refusal(self._status, self._code, str(self))

    @property
    def retryable(self) -> bool:
        """A refusal of a known kind is not: whatever its status, the same request would meet it again."""
        return self._transient and not self.kind

    @property
    def model_specific(self) -> bool:
        """Whether another model could answer the same request."""
        return self.kind in ("no-model", "no-quota", "needs-responses") or self.retryable


def status_error(status: int, headers: Headers, raw: str) -> ChatError:
    """Describes a reply whose status is not 200."""
    try:
        message, code = _describe(load_json(raw), raw)
    except BadJSON:
        message, code = _describe(None, raw)
    return ChatError(
        f"HTTP {status}: {message}" if message else f"HTTP {status}",
        transient=retries_status(status, headers.get("x-should-retry", "").strip(" \t")),
        status=status,
        code=code,
        headers=headers,
    )


def stream_error(body: Any, raw: str) -> ChatError:
    """Describes an error that came under status 200. A prompt that the provider forbids is not sent again."""
    message, code = _describe(body, raw)
    forbidden = code == "invalid_prompt" or "policy" in code
    return ChatError(f"the server reported: {message}", transient=not forbidden, code=code)


def _describe(body: Any, raw: str) -> tuple[str, str]:
    """Returns the message and the code in a server's error body. With no message there, raw serves."""
    error = member(body, "error")
    message = error if isinstance(error, str) else string_at(error, "message")
    # OpenRouter's own message says only that the provider failed, and the provider's words are here.
    cause = string_at(member(error, "metadata"), "raw").strip()
    if message and cause:
        message += f": {cause}"
    # OpenAI has a code for each way to run out.
    code = QUOTA_CODE if string_at(error, "type") == QUOTA_CODE else string_at(error, "code")
    return well_formed((message or raw).strip()), code
