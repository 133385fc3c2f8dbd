"""The loop that answers requests. Every function is called from the one place in it, at one stack depth."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from json.encoder import encode_basestring
from marshal import dumps as marshal
from types import AsyncGeneratorType, CoroutineType
from typing import Any

from . import replies
from .binding import ADAPTER_PREFIX, adapter_misfit
from .decode import decode, may_have_tags, scan_plain
from .encode import SCALARS, encode
from .faults import Unbound, Untransportable, WorkerError, log_traceback
from .guard import Guard
from .imports import standard_imports
from .reference import Reference

Function = Callable[..., Any]

_IMMUTABLE = frozenset(SCALARS)
_NO_KWARGS: dict[str, Any] = {}


def serve(
    lines: Iterable[bytes],
    send: Callable[[bytes], None],
    find: Callable[[str], Function],
    reference: Reference,
    guard: Guard,
) -> None:
    """Answers each line. A case with scalar arguments and a string result calls no Python function here."""
    bound: dict[str, Function] = {}
    refusals = guard.refusals
    for line in lines:
        text = line.decode("utf-8", "surrogatepass")
        try:
            request = scan_plain(text, 0)[0]
        except (ValueError, RecursionError, StopIteration):
            if text.isspace():
                continue
            request = decode(text, tags=False)
        number, name = request["id"], request["fn"]
        args, kwargs = request.get("args") or (), request.get("kwargs") or _NO_KWARGS
        before = None
        try:
            if not _IMMUTABLE.issuperset(map(type, args)) or (
                kwargs and not _IMMUTABLE.issuperset(map(type, kwargs.values()))
            ):
                if may_have_tags(text):
                    args, kwargs = _arguments(text)
                before = _snapshot(args, kwargs)
            function = bound.get(name)
            if function is None:
                function = bound[name] = find(name)
            result = function(*args, **kwargs)
            if type(result) is str:
                try:
                    result.encode()  # the quickest test for surrogates
                    body = '"ok":' + encode_basestring(result)
                except UnicodeEncodeError:
                    body = _result(result)
            else:
                body = _result(result)
        except BaseException as error:
            body = _failure(reference, name, error)
        if before is not None and name[:1] != "$" and not (before and before == _snapshot(args, kwargs)):
            body = _with_changes(body, text, args, kwargs)
        if refusals:
            body = replies.failure(guard.take())
        send(f'{{"id":{number if type(number) is int else encode(number)},{body}}}\n'.encode())


def _arguments(text: str) -> tuple[Any, Any]:
    request = decode(text)
    return request.get("args") or (), request.get("kwargs") or _NO_KWARGS


def _snapshot(args: object, kwargs: object) -> bytes:
    """Equal snapshots prove that nothing changed. An empty one proves nothing."""
    try:
        return marshal((args, kwargs), 2)  # type: ignore[arg-type]  # version 2 ignores identity
    except ValueError:
        return b""


def _result(value: object) -> str:
    scalar = SCALARS.get(type(value))
    if scalar is not None:
        return '"ok":' + scalar(value)
    if isinstance(value, (CoroutineType, AsyncGeneratorType)):
        with standard_imports():
            from .awaiting import settle
        value = settle(value)
    return replies.ok(value)


def _failure(reference: Reference, name: str, error: BaseException) -> str:
    if name.startswith(ADAPTER_PREFIX) or name == "$conversation":
        why = adapter_misfit(reference, error)
        if why is not None:
            cure = "; name an adapter for this agent with --adapter" if name == "$conversation" else ""
            return replies.failure(Unbound(why + cure))
    if name.startswith("$") and not isinstance(error, (Unbound, WorkerError)):
        log_traceback(error)
    return replies.failure(error)


def _with_changes(body: str, text: str, args: object, kwargs: object) -> str:
    old_args, old_kwargs = _arguments(text)
    try:
        for key, old, new in (("args", old_args, args), ("kwargs", old_kwargs, kwargs)):
            now = encode(new)
            if now != encode(old):
                body += f',"{key}":{now}'
    except BaseException as error:
        return replies.failure(Untransportable(f"an argument was changed in place, and now: {error}"))
    return body
