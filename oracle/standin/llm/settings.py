"""What the environment says about requests."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from standin.errors import TaiError
from standin.text.jsontext import BadJSON, load_json

DEFAULT_BASE_URL = "https://api.openai.com/v1"
DEFAULT_MODEL = "gpt-6-luna"
DEFAULT_TIMEOUT = 600
MAX_PORT = 65535

_BASE_URL = re.compile(
    r"(?P<origin>https?://(?:(?:[\w-]{1,63}\.)*[\w-]{1,63}|\[[0-9a-f:]+\])(?::(?P<port>\d{1,5}))?)"
    r'(?P<rest>[/?][!"$-~]*)?',
    re.ASCII,
)
_BARE_PERCENT = re.compile("%(?![0-9A-Fa-f]{2})")


@dataclass(frozen=True)
class Endpoint:
    """Where requests go."""

    base_url: str  # without the query, which may hold a key, and so is neither shown nor stored
    query: str  # empty, or with its "?"
    api_key: str


def new_endpoint(url: str, api_key: str) -> Endpoint:
    parts = _BASE_URL.fullmatch(url)
    if not parts or int(parts["port"] or 0) > MAX_PORT:
        shown = url.partition("?")[0] + ("?..." if "?" in url else "")
        raise TaiError(f"OPENAI_BASE_URL must look like {DEFAULT_BASE_URL}, not {shown!r}")
    api_key = api_key.strip()
    if not re.fullmatch("[ -~]*", api_key):
        raise TaiError("OPENAI_API_KEY holds a character that cannot be sent in a header")
    rest = quote(_BARE_PERCENT.sub("%25", parts["rest"] or ""), safe="%!$&'()*+,/:;=?@")
    path, _, query = rest.partition("?")
    return Endpoint(parts["origin"] + path.rstrip("/"), f"?{query}" if query else "", api_key)


def parse_extra_body(source: str) -> dict[str, Any]:
    try:
        fields = load_json(source)
    except BadJSON as error:
        raise TaiError(f"TAI_EXTRA_BODY is not valid JSON: {error}") from error
    if not isinstance(fields, dict):
        raise TaiError('TAI_EXTRA_BODY must be a JSON object, such as {"reasoning_effort": "low"}')
    for key in ("model", "messages", "input", "tools"):
        if key in fields:
            raise TaiError(f"TAI_EXTRA_BODY cannot set {key!r}")
    return fields
