"""The members of a reply, as text, without its id."""

from __future__ import annotations

from .encode import encode, quote
from .faults import Interrupted, Unbound, message_of


def ok(value: object) -> str:
    return '"ok":' + encode(value)


def failure(error: BaseException) -> str:
    if isinstance(error, Interrupted):
        try:
            return f'{failure(error.error)},"yielded":{encode(error.items)}'
        except BaseException as untransportable:
            return failure(untransportable)
    if isinstance(error, Unbound):
        return '"unbound":true,"why":' + quote(message_of(error))
    return f'"error":{{"type":{quote(type(error).__name__)},"message":{quote(message_of(error))}}}'
