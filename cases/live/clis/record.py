"""Runs the real claude, codex and opencode against the scripted server, and rewrites their recordings.

Usage: record.py [NAME...]. docs/tai/cli-runners.md describes the sandbox, outside which none of them runs.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
CACHE = ROOT / ".cache" / "clis"
RECORDINGS = ROOT / "cases" / "conversations" / "clis"
SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")
INIT_FIELDS = ("type", "subtype", "cwd", "session_id", "model")
# Not "npm ci", which wants the lock to list optional packages for every platform. The lock still pins.
INSTALL = ("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund")

REPLAYER = """\
#!/bin/sh
PATH=/usr/bin:/bin
n=1
while [ -e call.$n ]; do n=$((n + 1)); done
{ printf '[%s]' "$@"; echo; cat; } >call.$n
cat "$HOME/$n.stdout"
cat "$HOME/$n.stderr" >&2
exit "$(cat "$HOME/$n.code")"
"""


def install() -> None:
    """Skips the packages' install scripts, which could start the programs outside the sandbox."""
    CACHE.mkdir(parents=True, exist_ok=True)
    lock, installed = (HERE / "package-lock.json").read_bytes(), CACHE / "installed.json"
    if not installed.exists() or installed.read_bytes() != lock:
        installed.unlink(missing_ok=True)
        for name in ("package.json", "package-lock.json"):
            shutil.copy(HERE / name, CACHE)
        subprocess.run(INSTALL, cwd=CACHE, check=True)
        installed.write_bytes(lock)
    go = os.environ.get("GO", "go")
    subprocess.run([go, "build", "-o", CACHE, "./diffrun/internal/servescript"], cwd=ROOT, check=True)


def sandboxed(name: str) -> list[str]:
    """The sandbox has its own host name, user and paths, so none of this machine's can reach a recording."""
    words = ["bwrap", "--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000"]
    words += ["--hostname", "example", "--die-with-parent", "--new-session", "--clearenv"]
    words += ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--chdir", "/"]
    for path in (*SYSTEM, sys.base_prefix):
        words += ["--ro-bind-try", path, path]
    for source, target in ((CACHE, "clis"), (HERE, "record"), (ROOT / "oracle", "oracle")):
        words += ["--ro-bind", str(source), f"/opt/{target}"]
    words += ["--setenv", "PYTHONPATH", "/opt/oracle", os.path.realpath(sys.executable), "-B", "-X", "utf8"]
    return [*words, "/opt/record/exchange.py", f"/opt/record/exchanges/{name}.toml"]


def trimmed(line: str) -> str:
    """Cuts from claude's first event its lists of built-in tools and commands, which no exchange affects."""
    if not line.startswith('{"type":"system","subtype":"init"'):
        return line
    event = json.loads(line)
    return json.dumps({key: event[key] for key in INIT_FIELDS}, separators=(",", ":"))


def literal(text: str) -> str:
    """Spells text in TOML, as it stands if TOML allows."""
    if "\n" in text and "'''" not in text and text.replace("\n", "").isprintable():
        return f"'''\n{text}'''"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def replay_script(name: str, exchange: dict[str, Any], runs: list[dict[str, str]]) -> str:
    """What it expects comes from the exchange and the real command lines, never from a parser."""
    package = exchange["options"]["package"]
    version = json.loads((HERE / "package.json").read_text())["dependencies"][package]
    lines = [
        "# Written by `make record-clis`. Do not edit.",
        f'description = "What {package} {version} printed for cases/live/clis/exchanges/{name}.toml"',
        f'turns = ["ask {name}"]',
        'env = { PATH = "{home}/bin" }',
        "\n[executables]",
        f'"{{home}}/bin/{name}" = {literal(REPLAYER)}',
        "\n[files]",
    ]
    for n, run in enumerate(runs, 1):
        stdout = "\n".join(map(trimmed, run["stdout"].split("\n")))
        lines += [f'"{{home}}/{n}.stdout" = {literal(stdout)}']
        lines += [f'"{{home}}/{n}.stderr" = {literal(run["stderr"])}']
        lines += [f'"{{home}}/{n}.code" = "{run["code"].strip()}"']
    for run in runs:
        lines += ["\n[[replies]]", f'calls = [{{ name = "cli_run", arguments = {literal(run["call"])} }}]']
    wants = [turn["want"] for turn in exchange["turns"]]
    lines += ['\n[[replies]]\ntext = "Done."', "\n[expect]"]
    lines += [f"results_contain = {json.dumps(wants, ensure_ascii=False)}", "\n[expect.files]"]
    for n, (run, turn) in enumerate(zip(runs, exchange["turns"], strict=True), 1):
        lines += [f'"call.{n}" = ' + literal(f"{run['arguments']}\n{turn['prompt']}")]
    return "\n".join(lines) + "\n"


def record(name: str) -> bool:
    exchange = tomllib.loads((HERE / "exchanges" / f"{name}.toml").read_text(encoding="utf-8"))
    done = subprocess.run(sandboxed(name), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        print(f"{name}: failed, so its recording is unchanged", file=sys.stderr)
        return False
    path = RECORDINGS / f"recorded-{name}.toml"
    path.write_text(replay_script(name, exchange, json.loads(done.stdout)), encoding="utf-8")
    print(f"{name}: wrote {path.relative_to(ROOT)}")
    return True


def main(names: list[str]) -> int:
    known = sorted(path.stem for path in (HERE / "exchanges").glob("*.toml"))
    if unknown := set(names) - set(known):
        sys.exit(f"there is no exchange for {', '.join(sorted(unknown))}; known: {', '.join(known)}")
    for program, package in (("bwrap", "bubblewrap"), ("npm", "npm")):
        if not shutil.which(program):
            sys.exit(f"recording needs Linux and {program}: apt-get install {package}")
    try:
        install()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed with exit code {error.returncode}")
    recorded = [record(name) for name in names or known]
    return 0 if all(recorded) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
