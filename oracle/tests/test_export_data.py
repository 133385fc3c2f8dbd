import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

EXPORTER = Path(__file__).resolve().parents[1] / "export_data.py"


class ExportData(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out"

    def export(self, source, *flags):
        reference = self.folder / "theirs.py"
        reference.write_text(source)
        command = [sys.executable, "-B", EXPORTER, "--reference", reference, "--out", self.out, *flags]
        return subprocess.run(command, capture_output=True, text=True, timeout=120)

    def exported(self):
        return {path.stem: json.loads(path.read_text()) for path in self.out.iterdir()}

    def test_takes_names_from_one_file_without_running_its_main(self):
        self.export(
            'CORE_TOOLS = {"b", "a"}\nA_PROMPT = "x\\ny"\nB_PROMPT = 1\nassert __name__ != "__main__"'
        )
        self.assertEqual(self.exported(), {"format": 1, "CORE_TOOLS": ["a", "b"], "A_PROMPT": ["x", "y"]})

    def test_check_finds_a_leftover_and_export_removes_only_that(self):
        self.export('A_PROMPT = B_PROMPT = ""')
        (self.out / "other.json").write_text("0")
        self.assertEqual(self.export('A_PROMPT = B_PROMPT = ""', "--check").returncode, 0)
        checked = self.export('A_PROMPT = ""', "--check")
        self.assertEqual(checked.returncode, 1)
        self.assertIn("B_PROMPT.json is stale", checked.stderr)
        self.export('A_PROMPT = ""')
        self.assertEqual(set(self.exported()), {"format", "A_PROMPT", "other"})

    def test_leaves_out_and_names_what_cannot_be_exported(self):
        done = self.export("TOOL_TAGS = {'a': len}\nCORE_TOOLS = []")
        self.assertEqual(done.returncode, 0)
        self.assertIn("TOOL_TAGS", done.stderr)
        self.assertEqual(set(self.exported()), {"format", "CORE_TOOLS"})

    def test_a_file_with_no_data_is_no_failure_but_is_never_adopted(self):
        self.assertEqual(self.export("").returncode, 0)
        self.assertEqual(self.exported(), {"format": 1})
        command = [sys.executable, "-B", EXPORTER, "--check", "--reference", self.folder / "theirs.py"]
        self.assertEqual(subprocess.run(command, capture_output=True).returncode, 2)

    def test_an_unruly_module_gets_a_scratch_home_and_is_not_waited_for(self):
        done = self.export(
            "import os, sys, threading\n"
            "os.mkdir(os.path.expanduser('~/.theirs'))\n"
            "threading.Thread(target=threading.Event().wait).start()\n"
            "print('banner')\n"
            "A_PROMPT = os.path.expanduser('~/.theirs') + sys.stdin.read()\n"
        )
        self.assertEqual((done.returncode, done.stdout), (0, ""))
        self.assertFalse(Path(self.exported()["A_PROMPT"][0]).exists())

    def test_the_guard_refuses_a_write_elsewhere_unless_it_is_allowed(self):
        source = "open(__file__ + '.log', 'w')"
        self.assertIn("--allow", self.export(source).stderr)
        self.assertFalse((self.folder / "theirs.py.log").exists())
        self.assertEqual(self.export(source, "--allow", "write").returncode, 0)
        self.assertTrue((self.folder / "theirs.py.log").exists())
