"""The worker's one argument."""

from __future__ import annotations

import json
import os
from typing import NamedTuple

PERMISSIONS = ("network", "write", "subprocess")


class Config(NamedTuple):
    module: str
    adapter: str
    scratch: str
    cache: str
    allow: frozenset[str]
    cover: bool
    conversations: bool
    port: bool
    search: bool


def parse_config(text: str) -> Config:
    """Resolves paths at once, since the reference may change folder. Raises ValueError."""
    fields = json.loads(text)
    if not isinstance(fields, dict):
        raise ValueError("want a JSON object")
    for key in fields:
        if key not in Config._fields:
            raise ValueError(f"unknown key {key!r}, want one of {', '.join(Config._fields)}")
    allow = fields.get("allow") or []
    for word in allow:
        if word not in PERMISSIONS:
            raise ValueError(f"allow has {word!r}, want some of {', '.join(PERMISSIONS)}")

    def path(key: str) -> str:
        return str(os.path.realpath(fields[key])) if fields.get(key) else ""

    return Config(
        module=path("module"),
        adapter=path("adapter"),
        scratch=path("scratch") or os.getcwd(),
        cache=path("cache"),
        allow=frozenset(allow),
        cover=bool(fields.get("cover")),
        conversations=bool(fields.get("conversations")),
        port=bool(fields.get("port")),
        search=bool(fields.get("search")),
    )
