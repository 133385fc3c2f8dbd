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
        return subprocess.run(command, capture_output=True, text=True)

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

    def test_names_what_cannot_be_exported(self):
        failed = self.export("TOOL_TAGS = {'a': len}")
        self.assertEqual(failed.returncode, 2)
        self.assertIn("TOOL_TAGS", failed.stderr)
        self.assertFalse(self.out.exists())
