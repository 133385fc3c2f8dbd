import json
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

ORACLE = Path(__file__).resolve().parents[1]


def check(keep):
    command = [sys.executable, "-B", ORACLE / "check_handlers.py", keep]
    return subprocess.run(command, capture_output=True, text=True)


def keep_vault(keep, side, rows):
    folder = Path(keep, "suite/area/script", side, "home/.tai")
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "vault.db")) as db, db:
        db.execute("CREATE TABLE audit (tool, arguments, outcome)")
        db.executemany("INSERT INTO audit VALUES (?, ?, ?)", [(t, json.dumps(a), o) for t, a, o in rows])


class CheckHandlersTest(unittest.TestCase):
    def setUp(self):
        self.keep = self.enterContext(tempfile.TemporaryDirectory())

    def test_gaps_are_named_for_each_side(self):
        both = [
            ("read_file", {"path": "a"}, "ok"),
            ("read_file", {"path": "b"}, "error"),
            ("list_dir", {}, "ok"),
            ("list_dir", {"path": 1}, "error"),
            ("list_dir", {}, "interrupted"),
            ("shell", {"command": "x"}, "denied"),
        ]
        keep_vault(self.keep, "ref", [*both, ("shell", {"command": "x"}, "ok")])
        keep_vault(self.keep, "port", both)
        done = check(self.keep)
        gaps = [line for line in done.stdout.splitlines() if line.split(":")[0] in {row[0] for row in both}]
        self.assertEqual(done.returncode, 1)
        self.assertCountEqual(gaps, ["list_dir: no failure in ref or port", "shell: no success in port"])

    def test_an_empty_folder_is_no_pass(self):
        done = check(self.keep)
        self.assertEqual(done.returncode, 2)
        self.assertIn("--keep", done.stderr)
