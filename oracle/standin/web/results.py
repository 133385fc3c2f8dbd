"""Reads the reply of a SearXNG-style search endpoint."""

from standin.errors import TaiError
from standin.llm.members import member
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
        url, title, content = (_short_text(member(result, name)) for name in ("url", "title", "content"))
        if url and url not in entries and len(entries) < count:
            entries[url] = f"{len(entries) + 1}. " + "\n   ".join(filter(None, (title, url, content)))
    if not entries and (failed := _failed_engines(reply.get("unresponsive_engines"))):
        raise TaiError(f"there are no results, and these search engines did not answer: {failed}")
    return "\n".join(entries.values()) or "no results"


def _failed_engines(listed: object) -> str:
    """Words SearXNG's pairs of an engine and a reason, such as a CAPTCHA."""
    items = listed if isinstance(listed, list) else []
    pairs = [item for item in items if isinstance(item, list) and len(item) == 2]
    return _short_text(", ".join(f"{_short_text(name)} ({_short_text(why)})" for name, why in pairs))


def _short_text(value: object) -> str:
    return " ".join(well_formed(value).split())[:MAX_FIELD_CHARS] if isinstance(value, str) else ""
