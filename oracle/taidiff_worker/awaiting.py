"""Runs what an async function returned."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable

from .faults import Untransportable
from .shapes import MAX_ITEMS


def settle(pending: object) -> object:
    return asyncio.run(_settle(pending))


async def _settle(value: object) -> object:
    if isinstance(value, Awaitable):
        value = await value
    if not isinstance(value, AsyncIterator):
        return value
    items = []
    async for item in value:
        items.append(item)
        if len(items) > MAX_ITEMS:
            raise Untransportable(f"an async iterator gave more than {MAX_ITEMS} items")
    return items
