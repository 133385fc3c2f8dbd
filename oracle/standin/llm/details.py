"""Makes whole entries of the fragments of reasoning_details.

A signature covers a whole text, so a provider refuses the fragments if they are sent back as they came.
"""

from typing import Any

from standin.llm.members import count_at, string_at
from standin.text.unicode import well_formed

Detail = dict[str, Any]

# The field that arrives in pieces, for each type of detail that has one.
_STREAMED_FIELDS = {"reasoning.text": "text", "reasoning.summary": "summary"}


def join_details(fragments: list[Detail]) -> list[Detail]:
    groups: list[list[Detail]] = []
    for fragment in fragments:
        if not groups or not _continues(groups[-1][-1], fragment):
            groups.append([])
        groups[-1].append(fragment)
    return [_join(group) for group in groups]


def _continues(previous: Detail, following: Detail) -> bool:
    """A signature ends an entry."""
    kind = string_at(previous, "type")
    return (
        kind in _STREAMED_FIELDS
        and kind == string_at(following, "type")
        and (count_at(previous, "index") or 0) == (count_at(following, "index") or 0)
        and not string_at(previous, "signature")
    )


def _join(fragments: list[Detail]) -> Detail:
    if len(fragments) == 1:
        return fragments[0]
    field = _STREAMED_FIELDS[fragments[0]["type"]]
    detail = {key: value for part in fragments for key, value in part.items() if value not in (None, "")}
    detail[field] = well_formed("".join(string_at(part, field) for part in fragments))
    return detail
