import agent
from ref import greeting, show, stamp  # noqa: F401


class Agent(agent.Agent):
    line_end = "\r\n"


def size(text):
    return len(text.encode(errors="replace"))


def pair(first, second=0):
    return {"side": "port", "second": second, "first": first}


def half(number):
    if number < 0:
        raise ValueError("negative")
    if number % 2:
        raise ValueError("not even")
    return number // 2


def plain(text):
    return not text.startswith("#")
