"""The loop that answers requests. Every function is called from the one place in it, at one stack depth."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from json.encoder import encode_basestring, encode_basestring_ascii
from marshal import dumps as marshal
from types import AsyncGeneratorType, CoroutineType
from typing import Any

from . import replies
from .binding import ADAPTER_PREFIX, adapter_misfit
from .decode import decode, may_have_tags, scan_plain
from .encode import SCALARS, encode
from .faults import Interrupted, Unbound, Untransportable, WorkerError, log_traceback
from .guard import Guard
from .imports import standard_imports
from .reference import Reference
from .shapes import drain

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
    """Answers each line.

    Most requests differ from the one before only in their id and positional arguments, and then only the
    arguments are parsed. If those are scalars and the result is a string, no Python function here is called.
    """
    bound: dict[str, Function] = {}
    refusals = guard.refusals
    name, middle = "", b',"fn":"","args":'
    for line in lines:
        opening, _, rest = line.partition(middle)
        args, kwargs = None, _NO_KWARGS
        if rest.endswith(b'],"kwargs":{}}\n') and opening.removeprefix(b'{"id":').isdigit():
            try:  # noqa: SIM105 (suppress costs as much as the scan)
                args = scan_plain(rest.decode(), 0)[0]
            except (ValueError, RecursionError, StopIteration):
                pass
        if args is None:
            if line.isspace():
                continue
            opening, name, args, kwargs = _request(line)
            middle = f',"fn":{encode_basestring_ascii(name)},"args":'.encode()
        before = None
        try:
            for value in (*args, *kwargs.values()) if kwargs else args:
                if type(value) not in _IMMUTABLE:
                    if may_have_tags(line):
                        args, kwargs = _arguments(line)
                    before = _snapshot(args, kwargs)
                    break
            function = bound.get(name)
            if function is None:
                function = bound[name] = find(name)
            result = function(*args, **kwargs) if kwargs else function(*args)
            if type(result) is str:
                try:
                    body = b'"ok":' + encode_basestring(result).encode()
                except UnicodeEncodeError:  # It has a surrogate.
                    body = _result(result).encode()
            else:
                body = _result(result).encode()
        except BaseException as error:
            body = _failure(reference, name, error).encode()
        if before is not None and name[:1] != "$" and not (before and before == _snapshot(args, kwargs)):
            body = _with_changes(body, line, args, kwargs)
        if refusals:
            body = replies.failure(guard.take()).encode()
        send(b"%b,%b}\n" % (opening, body))


def _request(line: bytes) -> tuple[bytes, str, Any, dict[str, Any]]:
    """Returns the reply's text up to the end of its id, then the name and the arguments, still tagged."""
    text = line.decode("utf-8", "surrogatepass")
    try:
        request = scan_plain(text, 0)[0]
    except (ValueError, RecursionError, StopIteration):
        request = decode(text, tags=False)
    number = request["id"]
    opening = f'{{"id":{number if type(number) is int else encode(number)}'.encode()
    return opening, request["fn"], request.get("args") or (), request.get("kwargs") or _NO_KWARGS


def _arguments(line: bytes) -> tuple[Any, Any]:
    request = decode(line.decode("utf-8", "surrogatepass"))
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
    if isinstance(value, Iterator):
        value = drain(value)
    return replies.ok(value)


def _failure(reference: Reference, name: str, error: BaseException) -> str:
    cause = error.error if isinstance(error, Interrupted) else error
    if name.startswith(ADAPTER_PREFIX) or name == "$conversation":
        why = adapter_misfit(reference, cause)
        if why is not None:
            cure = "; name an adapter for this agent with --adapter" if name == "$conversation" else ""
            return replies.failure(Unbound(why + cure))
    if name.startswith("$") and not isinstance(error, (Unbound, WorkerError)):
        log_traceback(error)
    return replies.failure(error)


def _with_changes(body: bytes, line: bytes, args: object, kwargs: object) -> bytes:
    old_args, old_kwargs = _arguments(line)
    try:
        for key, old, new in (("args", old_args, args), ("kwargs", old_kwargs, kwargs)):
            now = encode(new)
            if now != encode(old):
                body += f',"{key}":{now}'.encode()
    except BaseException as error:
        return replies.failure(
            Untransportable(f"an argument was changed in place, and now: {error}")
        ).encode()
    return body
