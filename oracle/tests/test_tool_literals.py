"""Runs tool_literals.py on small agents."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[1] / "tool_literals.py"

FILES = {
    "main.py": """
import json
from agent import run
raise SystemExit("never run")

def dispatch(name, args):
    if name == "todo":
        return args["action"] in ("add", "list")
""",
    "agent/__init__.py": "def run(text):\n    return text[: 30 * 1000] if len(text) > 77 else text\n",
    "agent/broken.py": "def (",
    "agent/tools/files.py": """
MAX_LINES = 2000

def tool_read_file(path: "Hint", limit=MAX_LINES):
    "A docstring."
    if path.endswith(".ipynb"):
        raise ValueError("no notebooks")
    return "done"

def read_file_cache_key():
    return len("other")
""",
}


class ToolLiteralsTest(unittest.TestCase):
    def scan(self, request):
        with tempfile.TemporaryDirectory() as folder:
            for name, text in FILES.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_text(text)
            argument = json.dumps(request | {"tools": ["readFile", "todo"]}).replace("FOLDER", folder)
            subprocess.run([sys.executable, "-I", SCRIPT, argument, "out.json"], cwd=folder, check=True)
            return json.loads(Path(folder, "out.json").read_text())

    def test_a_script_and_the_package_that_it_imports(self):
        found = self.scan({"files": ["FOLDER/main.py"]})
        self.assertEqual(found["tools"]["readFile"], {"strings": [".ipynb"], "numbers": [2000]})
        self.assertEqual(found["tools"]["todo"], {"strings": ["add", "list"], "numbers": []})
        self.assertEqual(found["limits"], [77, 30000])

    def test_a_module_that_is_run_by_name(self):
        found = self.scan({"modules": ["agent.cli"], "path": ["FOLDER"]})
        self.assertEqual(found["tools"]["readFile"]["numbers"], [2000])
        self.assertEqual(found["tools"]["todo"]["strings"], [])
