"""Plays one exchange to a real program through the stand-in's runner, and prints each run as JSON.

record.py starts this inside its sandbox, and the paths below exist only there.
"""

import json
import socket
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from standin.background.unattended import QuietUI
from standin.clis.run import prepare_cli
from standin.host.approval import Approval
from standin.host.host import Host

PACKAGES = Path("/opt/clis/node_modules")
SERVER = "/opt/clis/servescript"
HOME = Path("/home/user")
WORKSPACE = HOME / "project"
TAP = Path("/tmp/tap")
RUN_SECONDS = 180

# Stands first on PATH, and keeps a copy of what passes between the runner and the real program.
TAP_PROGRAM = """\
#!/bin/sh
printf '[%s]' "$@" >{tap}/arguments
{real} "$@" >{tap}/stdout 2>{tap}/stderr
code=$?
echo $code >{tap}/code
cat {tap}/stdout
cat {tap}/stderr >&2
exit $code
"""


def lay_out(name: str, exchange: dict[str, Any], url: str) -> Host:
    real = min(PACKAGES.glob(exchange["options"]["binary"]), default=None)
    if real is None:
        sys.exit(f"npm installed no {name} for this platform")
    TAP.mkdir()
    (TAP / name).write_text(TAP_PROGRAM.format(tap=TAP, real=real))
    (TAP / name).chmod(0o755)
    WORKSPACE.mkdir(parents=True)
    for relative, text in exchange.get("files", {}).items():
        path = WORKSPACE / relative.replace("{home}", str(HOME))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("{url}", url))
    env = {key: value.replace("{url}", url) for key, value in exchange["env"].items()}
    env |= {"HOME": str(HOME), "PATH": f"{TAP}:/usr/bin:/bin", "LANG": "C.UTF-8", "SHELL": "/bin/sh"}
    return Host(str(WORKSPACE), env, QuietUI(), Approval(QuietUI()))


def play(name: str, turns: list[dict[str, Any]], host: Host) -> list[dict[str, str]]:
    runs, latest = [], ""
    for turn in turns:
        call = {"program": name, "prompt": turn["prompt"]}
        if session := latest if turn.get("resume") else turn.get("session"):
            call["session"] = session
        if "model" in turn:
            call["model"] = turn["model"]
        run = prepare_cli(host, name, turn["prompt"], turn.get("model", ""), RUN_SECONDS)
        out = run.execute(call.get("session", ""))
        latest = out.session
        got = f"error: {out.error}" if out.error else out.text
        kept = {part: (TAP / part).read_text() for part in ("arguments", "stdout", "stderr")}
        if not got.startswith(turn["want"]):
            print(kept["stdout"], kept["stderr"], file=sys.stderr)
            sys.exit(f"{name}, asked {turn['prompt']!r}: got {got!r}, want {turn['want']!r}")
        runs.append({"call": json.dumps(call), "code": (TAP / "code").read_text(), **kept})
    return runs


def main(path: Path) -> None:
    if (found := [name for _, name in socket.if_nameindex()]) != ["lo"]:
        sys.exit(f"a real program runs only where loopback is the one interface, and here are {found}")
    exchange = tomllib.loads(path.read_text())
    with subprocess.Popen([SERVER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        if not (url := server.stdout.readline().strip()):
            sys.exit(1)  # the server has said why
        runs = play(path.stem, exchange["turns"], lay_out(path.stem, exchange, url))
    if server.returncode:
        sys.exit(1)
    print(json.dumps(runs).replace(url.removeprefix("http://"), "127.0.0.1:8000"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
