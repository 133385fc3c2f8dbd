import subprocess
import sys
import tempfile
import unicodedata
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parent.parent / "export_tables.py"


class ExportTables(unittest.TestCase):
    def test_check_names_only_the_stale_file_and_leaves_it(self):
        with tempfile.TemporaryDirectory() as folder:

            def run(*flags):
                command = [sys.executable, SCRIPT, "--out", folder, *flags]
                return subprocess.run(command, capture_output=True, text=True, check=False)

            self.assertEqual(run().returncode, 0)
            table = Path(folder, "internal/ucd/data", f"unicode-{unicodedata.unidata_version}.txt")
            stale = table.read_bytes().replace(b" 41:61 ", b" ")
            table.write_bytes(stale)

            checked = run("--check")
            self.assertEqual(checked.returncode, 1)
            self.assertIn(table.name, checked.stderr)
            self.assertNotIn("entities.txt", checked.stderr)
            self.assertEqual(table.read_bytes(), stale)
