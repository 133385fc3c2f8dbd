"""The live display, as a function of a command's output."""

from typing import Any


def live_output(tai: Any, label: str, pieces: list[str]) -> list[str]:
    shown: list[str] = []
    lane = tai.LaneBoard(shown.append, shown.append).lane(label, tai.Redactor([("KEY", "hunter22")]).hide)
    stream = tai.LiveStream(lane.add)
    for piece in pieces:
        stream.write(piece)
    stream.flush()
    lane.close()
    return shown
