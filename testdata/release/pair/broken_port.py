import agent
from ref import greeting, stamp  # noqa: F401


class Agent(agent.Agent):
    line_end = "\r\n"


def size(text):
    return len(text.encode(errors="replace"))


def pair(first, second=0):
    return {"side": "port", "second": 0, "first": first}


def half(number):
    if number < 0:
        raise ValueError("below zero")
    if number % 2:
        raise ValueError("not even")
    return number


def show(*args, **kwargs):
    return None


def plain(text):
    return "#" not in text
