"""Flips: what the traced reference answers if one test or call in it goes another way."""

import json
import signal
import sqlite3
from contextlib import closing

from test_worker_process import WorkerCase


class FlipsTest(WorkerCase):
    def begin(self, source, **config):
        worker = self.start(source, search=True, **config)
        worker.ok("$begin", "f", [], [], 1)
        return worker

    def flips(self, worker, *args):
        """The flips of a call, by the result or the type of error that they lead to."""
        (rows,) = worker.ok("$flips", [json.dumps({"args": args, "kwargs": {}})])
        replies = [(json.loads(reply), flips) for reply, flips in rows or ()]
        return {r["ok"] if "ok" in r else r["error"]["type"]: flips for r, flips in replies}

    def test_a_test_or_a_call_is_flipped(self):
        worker = self.begin("""
            def f(text):
                text = text.strip()
                if len(text) > 3:
                    return "long"
                return text.upper() if text else "empty"
        """)
        self.assertEqual(set(self.flips(worker, " a")), {" A", "long", "empty", "a"})

    def test_a_limit_is_flipped_wherever_it_stands(self):
        worker = self.begin("def f(n): return min(n, 100) if n > 0 else max(-100, n)")
        self.assertIn(150, self.flips(worker, 150))
        self.assertIn(-150, self.flips(worker, -150))

    def test_a_flip_has_one_name_for_all_inputs_and_another_for_the_other_outcome(self):
        worker = self.begin("def f(n): return 'big' if n > 3 else 'small'")
        self.assertEqual(self.flips(worker, 4), self.flips(worker, 9))
        self.assertNotEqual(self.flips(worker, 4)["small"], self.flips(worker, 1)["big"])

    def test_a_flip_happens_each_time_and_once(self):
        worker = self.begin("def f(text): return ''.join('x' if c == 'a' else 'o' for c in text)")
        self.assertEqual(set(self.flips(worker, "aa")), {"oo", "ox", "xo"})

    def test_a_flipped_loop_ends(self):
        worker = self.begin("""
            def f(n):
                while n > 0:
                    n -= 1
                return n
        """)
        self.assertEqual(set(self.flips(worker, 1)), {1, -2})

    def test_a_flip_into_an_endless_loop_leaves_time_for_the_others(self):
        worker = self.begin("""
            def f(n):
                step = 0 if n == 1 else 1
                left = 1
                while left:
                    left -= step
                return "two" if n == 2 else "other"
        """)
        self.assertIn("two", self.flips(worker, 0))

    def test_traces_are_as_before(self):
        worker = self.begin("""
            KNOWN = {"a ": True}
            def f(text):
                if text not in KNOWN:
                    KNOWN[text] = False
                return text.strip() if KNOWN[text] else ""
        """)
        inputs = ['{"args": ["a "], "kwargs": {}}']
        before = worker.ok("$trace", inputs)
        self.assertEqual(set(self.flips(worker, "a ")), {""})
        self.assertEqual(worker.ok("$trace", inputs), before)

    def test_a_reference_that_is_allowed_effects_is_not_flipped(self):
        kept = self.outside / "kept"
        kept.touch()
        worker = self.begin(
            "import os\ndef f(path, sure): return os.remove(path) if sure else 0", allow=["write"]
        )
        self.assertEqual(self.flips(worker, str(kept), False), {})
        self.assertTrue(kept.exists())

    def test_no_flip_gets_to_a_call_that_no_input_makes(self):
        made = self.outside / "made"
        worker = self.begin(f"""
            import os
            DRY_RUN = True
            def f(n):
                DRY_RUN or os.mkfifo({str(made)!r})
                return "five" if n == 5 else "other"
        """)
        self.assertIn("five", self.flips(worker, 0))
        self.assertFalse(made.exists())

    def test_no_flip_turns_a_harmless_call_into_an_effect(self):
        database = self.outside / "rows.db"
        with closing(sqlite3.connect(database, isolation_level=None)) as rows:
            rows.execute("create table kept as select 1")
            rows.execute("create table also_kept as select 1")
            worker = self.begin(f"""
                import os, sqlite3
                def connect(): return sqlite3.connect({str(database)!r}, isolation_level=None)
                OPEN = connect()
                def f(n):
                    os.kill(os.getpid(), {int(signal.SIGKILL)} if n == 1 else 0)
                    if n == 2:
                        return "two"
                    try:
                        OPEN.execute("delete from kept" if n == 3 else "select 1")
                    finally:
                        connect().execute("delete from also_kept" if n == 4 else "select 1")
            """)
            self.assertIn("two", self.flips(worker, 0))
            self.assertEqual(rows.execute("select * from kept, also_kept").fetchall(), [(1, 1)])

    def test_a_flip_that_takes_too_long_harms_no_other_call(self):
        worker = self.begin("def f(n, size): return sum(range(size if n > 9 else 0))")
        self.assertEqual(self.flips(worker, 1, 10**12), {})
        self.assertEqual(set(self.flips(worker, 1, 4)), {6})

    def test_a_flip_does_not_sleep_and_sees_its_locals(self):
        worker = self.begin("""
            import time
            def f(text):
                time.sleep(30 if text == "wait" else 0)
                text = text.strip()
                return "<{text}>".format(**locals())
        """)
        self.assertIn("< a>", self.flips(worker, " a"))
