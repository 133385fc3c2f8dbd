"""Reads the reply of a SearXNG-style search endpoint."""

from standin.errors import TaiError
from standin.llm.reply import string_at
from standin.text.jsontext import BadJSON, load_json
from standin.text.unicode import well_formed

__all__ = ["format_search_results"]

MAX_FIELD_CHARS = 500


def format_search_results(body: str, count: int) -> str:
    """Lists the first count results that have a URL, each URL once."""
    try:
        reply = load_json(body)
    except BadJSON as error:
        raise TaiError(f"the search endpoint did not answer in JSON: {error}") from error
    results = reply.get("results") if isinstance(reply, dict) else None
    if not isinstance(results, list):
        raise TaiError("the search endpoint's answer has no list of results")
    entries: dict[str, str] = {}
    for result in results:
        url, title, content = (_field(result, name) for name in ("url", "title", "content"))
        if url and url not in entries and len(entries) < count:
            entries[url] = f"{len(entries) + 1}. " + "\n   ".join(filter(None, (title, url, content)))
    return "\n".join(entries.values()) or "no results"


def _field(result: object, name: str) -> str:
    return " ".join(well_formed(string_at(result, name)).split())[:MAX_FIELD_CHARS]
