"""Small text helpers of an LLM agent. bugs.toml replaces pieces of this text."""

import json
import re
from typing import Any

_ALIASES = {"q": "quit", "h": "help", "?": "help", "m": "model", "cls": "clear"}


def parse_command(line: str) -> dict[str, Any] | None:
    """Parse '/name arg --key=value -xy'. Return None for ordinary chat."""
    line = line.strip()
    if not line.startswith("/"):
        return None
    words = line[1:].split()
    if not words:
        raise ValueError("empty command")
    name = words[0].lower()
    name = _ALIASES.get(name, name)
    args: list[str] = []
    flags: dict[str, str | bool] = {}
    literal = False
    for word in words[1:]:
        if literal or not word.startswith("-") or word == "-":
            args.append(word)
        elif word == "--":
            literal = True
        elif word.startswith("--"):
            key, equals, value = word[2:].partition("=")
            if not key:
                raise ValueError(f"flag without a name: {word!r}")
            flags[key.replace("-", "_")] = value if equals else True
        elif word[1].isdigit():
            args.append(word)
        else:
            for letter in word[1:]:
                flags[letter] = True
    return {"name": name, "args": args, "flags": flags}


_ENV_KEY = re.compile(r"[A-Za-z_]\w*")
_ENV_REF = re.compile(r"\$\{(\w+)\}")


def parse_env(text: str) -> dict[str, str]:
    """Read the text of a .env file."""
    env: dict[str, str] = {}
    for number, raw in enumerate(text.splitlines(), 1):
        entry = raw.strip()
        if not entry or entry.startswith("#"):
            continue
        entry = entry.removeprefix("export ")
        if "=" not in entry:
            raise ValueError(f"line {number}: expected KEY=VALUE")
        key, value = entry.split("=", 1)
        key, value = key.strip(), value.strip()
        if not _ENV_KEY.fullmatch(key):
            raise ValueError(f"line {number}: bad name {key!r}")
        quote = value[0] if len(value) >= 2 and value[0] == value[-1] and value[0] in "'\"" else ""
        if quote:  # noqa: SIM108 (bugs.toml replaces one branch)
            value = value[1:-1]
        else:
            value = value.split(" #", 1)[0].rstrip()
        if quote == '"':
            value = value.replace("\\n", "\n").replace('\\"', '"')
        if quote != "'":
            value = _ENV_REF.sub(lambda ref: env.get(ref[1], "")[:200], value)
        env[key] = value
    return env


_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@(.*)")


def parse_hunk(hunk: str) -> dict[str, Any]:
    """Parse one hunk of a unified diff. Models miscount, so wrong counts are only reported."""
    header, *body = hunk.removesuffix("\n").split("\n")
    found = _HUNK.match(header)
    if not found:
        raise ValueError(f"bad hunk header: {header[:30]}")
    old_count = int(found[2] or 1)
    new_count = int(found[4] or 1)
    before: list[str] = []
    after: list[str] = []
    added: list[int] = []
    for row in body:
        mark, content = row[:1], row[1:]
        if mark == "\\":
            continue
        if mark in (" ", ""):
            before.append(content)
            after.append(content)
        elif mark == "-":
            before.append(content)
        elif mark == "+":
            added.append(int(found[3]) + len(after))
            after.append(content)
        else:
            raise ValueError(f"unexpected line prefix {mark!r}")
    return {
        "start": max(int(found[1]) - 1, 0),
        "section": found[5].strip(),
        "before": before,
        "after": after,
        "added": added,
        "drift": [len(before) - old_count, len(after) - new_count],
    }


_SECRETS = [
    ("bearer", re.compile(r"(?i)\bbearer\s+([a-z0-9._-]{8,})")),
    ("api_key", re.compile(r"\b(sk-[A-Za-z0-9_-]{10,})")),
    ("github", re.compile(r"\b(gh[pos]_[A-Za-z0-9]{10,})")),
    ("password", re.compile(r"(?i)(?:password|passwd|secret)[=:] ?(\S+)")),
]


def redact(text: str, keep: int) -> dict[str, Any]:
    """Mask secrets, but leave the last `keep` characters of long ones."""
    spans: list[tuple[int, int, str]] = []
    for kind, pattern in _SECRETS:
        for hit in pattern.finditer(text):
            spans.append((hit.start(1), hit.end(1), kind))
    spans.sort(key=lambda span: (span[0], -span[1]))
    pieces: list[str] = []
    kinds: list[str] = []
    position = 0
    for begin, stop, kind in spans:
        if begin < position:
            continue
        secret = text[begin:stop]
        tail = secret[-keep:] if keep > 0 and len(secret) > 2 * keep else ""
        pieces.append(text[position:begin] + "***" + tail)
        kinds.append(kind)
        position = stop
    pieces.append(text[position:])
    return {"text": "".join(pieces), "count": len(kinds), "kinds": sorted(set(kinds))}


_FILLERS = ("please ", "can you ", "could you ", "help me ", "hey ")


def session_title(message: str, limit: int) -> dict[str, str]:
    """Make a title and a file slug from the first message of a session."""
    first = next((part for part in message.splitlines() if part.strip()), "")
    title = " ".join(first.lstrip("#> ").split())
    title = re.sub(r"[*`]", "", title)
    for filler in _FILLERS:
        if title[: len(filler)].lower() == filler:
            title = title[len(filler) :]
    title = title.rstrip(".?! ")
    if not title:
        return {"title": "New session", "slug": "session"}
    title = title[0].upper() + title[1:]
    slug = re.sub(r"\W+", "-", title.lower()).strip("-")[:24].rstrip("-")
    if len(title) > limit:
        cut = title[: max(limit - 1, 1)]
        space = cut.rfind(" ")
        if space > limit // 2:
            cut = cut[:space]
        title = cut + "…"
    return {"title": title, "slug": slug or "session"}


_FAMILIES = {"gpt": "openai", "o3": "openai", "claude": "anthropic", "gemini": "google", "gemma": "google"}
_MODEL_DATE = re.compile(r"[-@](\d{4})-?(\d\d)-?(\d\d)$")
_MODEL_VERSION = re.compile(r"(?<!\d)(\d{1,2})(?:[.-](\d{1,2}))?(?![\db])")


def parse_model(spec: str) -> dict[str, Any]:
    """Split 'provider/name-1.5-20240101:tag' into its parts."""
    cleaned = spec.strip()
    provider, slash, model = cleaned.partition("/")
    if not slash:
        provider, model = "", cleaned
    model, _, tag = model.partition(":")
    if not model:
        raise ValueError(f"no model name in {spec!r}")
    date = None
    dated = _MODEL_DATE.search(model)
    if dated:
        date = "-".join(dated.groups())
        model = model[: dated.start()]
    family = model.rsplit("/", 1)[-1].split("-")[0].lower()
    provider = provider.lower() or _FAMILIES.get(family, "local")
    numbers = _MODEL_VERSION.search(model)
    version = [int(group) for group in numbers.groups() if group is not None] if numbers else []
    if provider in ("local", "ollama") and not tag:
        tag = "latest"
    return {"provider": provider, "model": model, "version": version, "date": date, "tag": tag or None}


def _line_number(digits: str, default: int) -> int:
    if not digits.strip():
        return default
    try:
        return int(digits)
    except ValueError:
        raise ValueError(f"not a line number: {digits!r}") from None


def parse_ranges(spec: str, total: int) -> list[list[int]]:
    """Turn '1-5,9,20-' into sorted, merged, inclusive ranges in a file of `total` lines."""
    ranges: list[list[int]] = []
    for item in spec.replace(";", ",").split(","):
        item = item.strip().lstrip("L")
        if not item:
            continue
        left, dash, right = item.partition("-")
        low = _line_number(left, 1)
        high = _line_number(right, total) if dash else low
        if low < 1:
            raise ValueError("line numbers start at 1")
        if low > total:
            continue
        if high < low:
            low, high = max(high, 1), low
        ranges.append([low, min(high, total)])
    merged: list[list[int]] = []
    for low, high in sorted(ranges):
        if merged and low <= merged[-1][1] + 1:
            merged[-1][1] = max(merged[-1][1], high)
        else:
            merged.append([low, high])
    return merged


_BREAKS = ("\n\n", "\n", ". ", " ")


def chunk_text(text: str, budget: int, overlap: int) -> list[dict[str, Any]]:
    """Cut text into at most 50 chunks of `budget` characters, at natural breaks where possible."""
    if budget <= 0:
        raise ValueError(f"budget must be positive, got {budget}")
    overlap = max(0, min(overlap, budget // 4))
    text = text.replace("\r\n", "\n")
    chunks: list[dict[str, Any]] = []
    start = 0
    while start < len(text) and len(chunks) < 50:
        end = min(start + budget, len(text))
        if end < len(text):
            for separator in _BREAKS:
                at = text.rfind(separator, start, end)
                if at - start >= budget // 2:
                    end = at + len(separator)
                    break
        piece = text[start:end].strip()
        if piece:
            chunks.append({"text": piece, "offset": start, "tokens": (len(piece) + 3) // 4})
        if end == len(text):
            break
        start = max(end - overlap, start + 1)
    return chunks


_THINK = re.compile(r"<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)
_CALL = re.compile(r"<tool_call>(.*?)</tool_call>", re.DOTALL)


def extract_tool_call(reply: str) -> dict[str, Any]:
    """Drop the reasoning from a reply and take out its first tool call."""
    visible = _THINK.sub("", reply)
    if "</think>" in visible:
        visible = visible.rpartition("</think>")[2]
    block = _CALL.search(visible)
    if block is None:
        return {"content": visible.strip(), "call": None}
    payload = block[1].strip().removeprefix("```json").removesuffix("```")
    try:
        call = json.loads(payload)
    except (ValueError, RecursionError):
        raise ValueError("tool call is not valid JSON") from None
    if not isinstance(call, dict):
        raise ValueError(f"tool call must be an object, not {type(call).__name__}")
    tool = call.get("name")
    if not isinstance(tool, str) or not tool:
        raise ValueError("tool call has no name")
    arguments = call.get("arguments") or call.get("parameters") or {}
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False)
    prose = visible[: block.start()] + visible[block.end() :]
    return {"content": prose.strip(), "call": {"name": tool, "arguments": arguments}}


_NUMERIC = re.compile(r"-?\d+(?:\.\d+)?%?")


def _cell(field: str, width: int) -> str:
    shown = field.strip().replace("|", "\\|")
    return shown if len(shown) <= width else shown[: width - 1] + "…"


def render_table(tsv: str, max_width: int) -> str:
    """Render tab-separated text as a Markdown table of at most six rows and eight columns."""
    max_width = max(max_width, 4)
    records = [record.split("\t") for record in tsv.split("\n") if record.strip()]
    if not records:
        return "(no rows)"
    columns = min(len(records[0]), 8)
    rows = [[_cell(field, max_width) for field in record[:columns]] for record in records[:7]]
    rows = [cells + [""] * (columns - len(cells)) for cells in rows]
    grid: list[list[str]] = []
    for column in zip(*rows, strict=False):
        size = max(3, *(len(cell) for cell in column))
        filled = [cell for cell in column[1:] if cell]
        numeric = bool(filled) and all(_NUMERIC.fullmatch(cell) for cell in filled)
        rule = "-" * (size - 1) + (":" if numeric else "-")
        padded = [cell.rjust(size) if numeric else cell.ljust(size) for cell in column[1:]]
        grid.append([column[0].center(size), rule, *padded])
    out = ["| " + " | ".join(cells) + " |" for cells in zip(*grid, strict=False)]
    hidden = len(records) - len(rows)
    if hidden:
        out.append(f"({hidden} more row{'' if hidden == 1 else 's'})")
    return "\n".join(out)
