"""Spots command lines that deserve a second look. It is a hint for a reader, and no guard."""

import re

__all__ = ["command_hazards"]

_INTO_SHELL = r"[^|]{0,500}\| *(sudo +)?(ba|z|da)?sh\b"
_HAZARDS = {
    "runs a download": rf"\b(curl|wget)\b{_INTO_SHELL}|([$<]\(|`) *(curl|wget)\b",
    "evaluates an expansion": r"\beval +[\"']?[$`]",
    "runs decoded text": rf"\bbase64 +(-d|-D|--decode)\b{_INTO_SHELL}",
    "sets a variable that changes what programs load or trust": (
        r"\b(LD_PRELOAD|LD_LIBRARY_PATH|DYLD_INSERT_LIBRARIES|BASH_ENV|PYTHONSTARTUP|NODE_OPTIONS"
        r"|GIT_SSH_COMMAND|SSL_CERT_FILE|HTTPS?_PROXY|https?_proxy)="
    ),
}


def command_hazards(command: str) -> list[str]:
    return [warning for warning, pattern in _HAZARDS.items() if re.search(pattern, command, re.ASCII)]
