"""Runs what an async function returned."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable

from .faults import Interrupted, Untransportable
from .shapes import MAX_ITEMS


def settle(pending: object, keep_items: bool = False) -> object:
    """With keep_items, an async generator's error is raised within an Interrupted."""
    try:
        return asyncio.run(_settle(pending))
    except Interrupted as interrupted:
        raise (interrupted if keep_items else interrupted.error) from None


async def _settle(value: object) -> object:
    if isinstance(value, Awaitable):
        value = await value
    if not isinstance(value, AsyncIterator):
        return value
    items: list[object] = []
    try:
        async for item in value:
            items.append(item)
            if len(items) > MAX_ITEMS:
                break
    except Exception as error:
        raise Interrupted(error, items) from None
    if len(items) > MAX_ITEMS:
        raise Untransportable(f"an async iterator gave more than {MAX_ITEMS} items")
    return items
