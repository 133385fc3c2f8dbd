"""How each program is started. No prompt is ever an argument, so none can pass for an option."""

from collections.abc import Callable
from dataclasses import dataclass

from standin.clis import parsers
from standin.clis.output import CliOutput


@dataclass(frozen=True)
class Program:
    """One agent CLI's arguments, and the reader of its output."""

    parse: Callable[[str], CliOutput]
    headless: str  # the arguments that come first
    resume: str  # the argument before a session id
    last: str = ""
    prompt_file: bool = False  # it does not read stdin, so the name of a file follows last


PROGRAMS = {
    "claude": Program(parsers.parse_claude_output, "-p --output-format stream-json --verbose", "--resume"),
    "codex": Program(parsers.parse_codex_output, "exec --json --skip-git-repo-check", "resume", "-"),
    "gemini": Program(parsers.parse_gemini_output, "--output-format stream-json --skip-trust", "--resume"),
    "opencode": Program(parsers.parse_opencode_output, "run --format json", "--session"),
    "grok": Program(
        parsers.parse_grok_output,
        "--output-format streaming-json --no-auto-update",
        "--resume",
        "--prompt-file",
        prompt_file=True,
    ),
    "muse": Program(
        parsers.parse_muse_output, "exec --json", "--session-id", "--prompt-file", prompt_file=True
    ),
}
