"""Tools for the machine, speech, installing and releasing."""

import os
from dataclasses import replace

from standin.agent.tool import Args, Call, Tool, param
from standin.disk import naming
from standin.errors import TaiError
from standin.host.ports import Port
from standin.ops import release as releasing
from standin.ops.port import OpsPort
from standin.ops.version import PARTS, bump_version
from standin.tools.paths import full_path, readable_path
from standin.tools.target import entry_target, file_target, source_label

MAX_SPEECH_CHARS = 10_000
VERSION_FILES = ("VERSION", "pyproject.toml", "package.json", "Cargo.toml")

OPS_PORT = Port("ops", OpsPort.wire)


def sysinfo(call: Call, args: Args) -> str:
    return f"{_ops(call).sysinfo(call.host.clock.now())}\nworkspace: {call.host.workspace}"


def speak(call: Call, args: Args) -> str:
    ops, text, voice = _ops(call), args["text"], args.get("voice", "en")
    path = args.get("path", "speech.wav")
    file = file_target(call, path)
    if "\0" in text + voice or len(text + voice) > MAX_SPEECH_CHARS:
        raise TaiError(f"text and voice may have {MAX_SPEECH_CHARS} characters together, and no NUL")
    file.approve(f"writing speech to {file.label}")
    sound = ops.speak(text, voice)
    file.write(sound)
    return f"wrote {len(sound)} bytes of speech to {path}"


def listen(call: Call, args: Args) -> str:
    return _ops(call).listen(_file(readable_path(call, args["path"]))) or "[no speech]"


def install(call: Call, args: Args) -> str:
    ops, program = _ops(call), _file(full_path(call, args["path"]))
    name = args.get("name", os.path.basename(program))
    if "/" in name or name in (".", ".."):
        raise TaiError(f"{name!r} is not a file name")
    if "prefix" not in args and not call.host.env.get("HOME"):
        raise TaiError("HOME is not set; give a prefix")
    prefix = args.get("prefix") or os.path.join(call.host.env["HOME"], ".local")
    target = full_path(call, os.path.join(prefix, "bin", name))
    entry = entry_target(call, target, target)
    label = source_label(call, args["path"], program)
    entry.approve(f"installing {label} {'over' if entry.existed else 'as'} {entry.label}")
    ops.install(program, target)
    return f"installed {target}"


def release(call: Call, args: Args) -> str:
    ops = _ops(call)
    found = (name for name in VERSION_FILES if os.path.isfile(full_path(call, name)))
    if not (path := args.get("file") or next(found, "")):
        raise TaiError(f"the workspace has none of {', '.join(VERSION_FILES)}; give a file")
    full = _file(readable_path(call, path))
    target = file_target(call, path)
    with naming(full), open(full, "rb") as file:
        bump = bump_version(file.read().decode(), args["bump"])
    target.approve(f"releasing {bump.new}: changing {target.label}, committing and tagging")
    commit = releasing.release(ops, full, bump, call.host.clock.now(), call.host.ui.note)
    return f"released {bump.new}, after {bump.old}: commit {commit}, tag v{bump.new}. Nothing was pushed."


def _ops(call: Call) -> OpsPort:
    return replace(OPS_PORT.of(call.host), stop=call.host.stop, redactor=call.agent.store.redactor)


def _file(full: str) -> str:
    os.stat(full)
    if not os.path.isfile(full):
        raise TaiError(f"{full!r} is not a regular file")
    return full


def _text(description: str) -> dict[str, object]:
    return param("string", description, minLength=1)


TOOLS = [
    Tool(
        "sysinfo",
        "Describe this machine: its system, processors, memory and time.",
        sysinfo,
        tags=["machine", "cpu"],
    ),
    Tool(
        "speak",
        "Turn text into speech, in a WAV file.",
        speak,
        required={"text": _text("What to say.")},
        optional={
            "path": _text("The file to write; speech.wav by default."),
            "voice": _text("A voice of espeak-ng; en by default."),
        },
        tags=["speech", "audio"],
    ),
    Tool(
        "listen",
        "Transcribe a sound file.",
        listen,
        required={"path": _text("The sound file.")},
        tags=["speech", "audio", "transcribe"],
    ),
    Tool(
        "install",
        "Install a program into the bin folder of a prefix.",
        install,
        required={"path": _text("The program's file.")},
        optional={
            "prefix": _text("The folder that holds bin; .local in the user's home by default."),
            "name": _text("The name to install it under; the file's own by default."),
        },
        tags=["install"],
    ),
    Tool(
        "release",
        "Raise the project's version, commit that and tag it. Nothing is pushed.",
        release,
        required={"bump": param("string", "The part of the version to raise.", enum=PARTS)},
        optional={
            "file": _text(f"The file with the version; by default the first of {', '.join(VERSION_FILES)}.")
        },
        tags=["release", "version"],
    ),
]
