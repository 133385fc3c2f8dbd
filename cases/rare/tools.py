"""The tools that are measured. Each makes calls from the unchanged module, and says when it made each one."""

from __future__ import annotations

import ast
import ctypes
import os
import pickle
import re
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from subjects import Call, Target

_PR_SET_CHILD_SUBREAPER = 36


class Run(NamedTuple):
    calls: list[Call]
    seconds: list[float]  # of CPU, when each call was made


_PORT = """import pickle
from importlib import import_module

_function = getattr(import_module({module!r}), {function!r})
_log = open({log!r}, "ab", buffering=0)


def {function}(*args, **kwargs):
    _log.write(pickle.dumps((args, kwargs)))
    return _function(*args, **kwargs)
"""


def diffrun(target: Target, program: str, seed: int, cases: int, flags: list[str]) -> Run:
    """Runs the project that init writes. The port is the module itself, with a log of its calls.

    Every call is charged with the whole run's time: all processes, the search and the comparison.
    """
    with tempfile.TemporaryDirectory() as folder:
        python = ["--python", sys.executable]
        init = [program, "init", str(target.file), target.function, *python]
        subprocess.run(init, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        log, port = Path(folder, "calls"), target.project / "logging_port.py"
        port.write_text(_PORT.format(module=target.name_in_project, function=target.function, log=str(log)))
        project = Path(folder, "diffrun.toml")
        table = f'[port]\nmodule = "{port}"\nallow = ["write"]\n'
        project.write_text(re.sub(r"^\[port\].*\n(.+\n)*", table, project.read_text(), flags=re.MULTILINE))
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        before = _children_seconds()
        run = [program, "run", "--seed", str(seed), "--cases", str(cases), "--jobs", "1", "--no-shrink"]
        done = subprocess.run([*run, *python, *flags], cwd=folder, capture_output=True, text=True)
        seconds = _children_seconds() - before
        port.unlink()
        for note in re.findall(".*the search stopped.*", done.stdout):
            print(note, file=sys.stderr)
        calls = _load_all(log)[:cases] if log.exists() else []
    if len(calls) < cases:  # The exit code cannot tell: a run also fails if every call raised.
        raise RuntimeError(f"diffrun made {len(calls)} calls of {target.module}: {done.stderr}")
    return Run(calls, [seconds] * len(calls))


def _children_seconds() -> float:
    """Also counts the processes that were killed with their parent, such as the search's."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _load_all(path: Path) -> list[Any]:
    items = []
    with path.open("rb") as file:
        while file.peek(1):
            items.append(pickle.load(file))
    return items


def rival(target: Target, name: str, seed: int, cases: int, seconds: float) -> Run:
    """Runs until it has had both the cases and the seconds. Its start is free, and it has no port."""
    with tempfile.TemporaryDirectory() as folder:
        job = pickle.dumps((target, name, seed, cases, seconds))
        done = subprocess.run([sys.executable, "-B", __file__], input=job, cwd=folder, capture_output=True)
        if done.returncode != 0:
            raise RuntimeError(f"{name} failed on {target.module}: {done.stderr.decode()[-2000:]}")
        return Run(*pickle.loads(Path(folder, "run").read_bytes()))


class _Recorder:
    def __init__(self, function: Any, cases: int, seconds: float) -> None:
        self._function = function
        self._limits = cases, seconds
        self._calls: list[Call] = []
        self._seconds: list[float] = []
        self._start = 0.0

    def __call__(self, args: tuple[Any, ...]) -> None:
        self._start = self._start or time.process_time()
        try:  # noqa: SIM105 (suppress would be charged to the rival)
            self._function(*args)
        except Exception:
            pass
        self._calls.append((args, {}))
        self._seconds.append(time.process_time() - self._start)
        if len(self._calls) >= self._limits[0] and self._seconds[-1] >= self._limits[1]:
            Path("run").write_bytes(pickle.dumps((self._calls, self._seconds)))
            os._exit(0)


def _atheris(target: Target, seed: int, cases: int, seconds: float) -> None:
    atheris = import_module("atheris")
    atheris.enabled_hooks.add("RegEx")
    atheris.enabled_hooks.add("str")
    with atheris.instrument_imports():
        record = _Recorder(getattr(target.load(), target.function), cases, seconds)
    tree = ast.parse(target.file.read_bytes())
    values = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    words = {
        v if type(v) is bytes else str(v).encode("utf-8", "ignore")
        for v in values
        if type(v) in (str, bytes, int)
    }
    lines = (
        '"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n'
        for word in sorted(words)
        if 0 < len(word) <= 64
    )
    Path("dictionary").write_text("".join(lines))
    example = target.test_calls()[0][0]
    count, is_text = len(example), type(example[0]) is str

    def test_one(data: bytes) -> None:
        parts = (data.split(b"\0", count - 1) + [b""] * count)[:count]
        record(tuple(part.decode("utf-8", "ignore") if is_text else part for part in parts))

    atheris.Setup(["atheris", f"-seed={seed}", "-dict=dictionary"], test_one)
    atheris.Fuzz()


def _hypothesis(target: Target, seed: int, cases: int, seconds: float) -> None:
    hypothesis, strategies = import_module("hypothesis"), import_module("hypothesis.strategies")
    record = _Recorder(getattr(target.load(), target.function), cases, seconds)
    example = target.test_calls()[0][0]
    arguments = [strategies.text() if type(arg) is str else strategies.binary() for arg in example]
    settings = hypothesis.settings(
        max_examples=10**8, database=None, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
    )

    def test_one(args: tuple[Any, ...]) -> None:
        record(args)

    hypothesis.seed(seed)(settings(hypothesis.given(strategies.tuples(*arguments))(test_one)))()


if __name__ == "__main__":
    _target, _name, *_limits = pickle.load(sys.stdin.buffer)
    {"atheris": _atheris, "hypothesis": _hypothesis}[_name](_target, *_limits)
