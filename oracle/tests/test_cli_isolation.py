"""No bundled case may start an agent CLI that the user has installed."""

import json
import tomllib
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ("cli_run", "muse_run")
HARMLESS_RUNNERS = ("tai", "pigeon")


def load(path):
    text = path.read_text(encoding="utf-8")
    return tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)


def suites():
    return [load(path) for path in (ROOT / "cases" / "suites").glob("*.toml")]


def scripts():
    for folder in ("cases/conversations", "testdata/seeds"):
        for path in (ROOT / folder).rglob("*"):
            if path.suffix in (".toml", ".json"):
                found = load(path)
                yield path.name, found.get("script", found)
    for suite in suites():
        yield from ((scene["name"], scene) for scene in suite.get("scene", ()))


def starts_a_cli(script):
    replies = json.dumps(script.get("replies", ()))
    runner = script.get("env", {}).get("TAI_RUNNER", "tai")
    return runner not in HARMLESS_RUNNERS or any(tool in replies for tool in TOOLS)


class CliIsolation(unittest.TestCase):
    def test_path_stays_in_the_scratch_folder(self):
        found = [(name, script) for name, script in scripts() if starts_a_cli(script)]
        self.assertGreater(len(found), 10)
        for name, script in found:
            with self.subTest(name):
                self.assertIn("PATH", script.get("env", {}))
                for folder in script["env"]["PATH"].split(":"):
                    self.assertRegex(folder, r"^(\.?|\{home\}/[^.]*)$")

    def test_generated_calls_leave_the_tools_out(self):
        listed = {tool["name"] for suite in suites() for tool in suite.get("tool", ())}
        self.assertIn("shell", listed)
        self.assertFalse(listed.intersection(TOOLS))
