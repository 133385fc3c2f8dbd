"""The stand-in's extension points. Its behaviour is tested by the conversation scripts."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from shutil import copytree, ignore_patterns

ORACLE = Path(__file__).resolve().parents[1]
EXTENSION = Path(__file__).with_name("standin_extension.py")


class Hooks(unittest.TestCase):
    def test_one_new_module_adds_a_tool_port_table_redactor_wrapper_and_command(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        copytree(ORACLE / "standin", folder / "standin", ignore=ignore_patterns("__pycache__"))
        (folder / "tai.py").write_text((ORACLE / "tai.py").read_text())
        (folder / "standin/tools/extension.py").write_text(EXTENSION.read_text())
        env = {"HOME": str(folder), "OPENAI_BASE_URL": "http://127.0.0.1:1"}
        command = [sys.executable, "tai.py", "demo", "say xyzzy"]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        self.assertEqual(done.stdout, "[(1, 'say ***')]\nclosed\n", done.stderr)
