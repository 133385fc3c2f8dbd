import os

from agent import Agent  # noqa: F401


def size(text):
    return len(text)


def greeting():
    return os.environ["GREETING"]


def show(*args, **kwargs):
    return ascii((args, kwargs))


def stamp(text):
    return f"{text} from {os.getpid()}"


def make_pair(first, second=0):
    return {"first": first, "second": second, "side": "ref"}


def half(number):
    if number < 0:
        raise ValueError("negative")
    if number % 2:
        raise ValueError("odd")
    return number // 2


def plain(text):
    return True
