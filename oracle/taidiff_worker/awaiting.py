"""Runs what an async function returned."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable

from .faults import Interrupted, Untransportable
from .shapes import MAX_ITEMS


def settle(pending: object) -> object:
    """Raises Interrupted if an async generator raises."""
    return asyncio.run(_settle(pending))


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
