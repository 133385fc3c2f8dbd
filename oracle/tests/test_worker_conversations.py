"""Conversations, each in a forked child."""

import os

from test_worker_process import WorkerCase

SOURCE = """
    import dataclasses, os, random, signal, sys, tempfile, threading, time
    import sibling
    HOME = os.environ["HOME"]
    @dataclasses.dataclass
    class Place:
        home: str = HOME
    def fork_and_die():
        if os.fork() == 0:
            time.sleep(600)
        os._exit(5)
"""
ADAPTER = "def conversation(ref, request): return eval(request['turns'][0], vars(ref))"


class ConversationsTest(WorkerCase):
    def setUp(self):
        super().setUp()
        self.write("sibling.py", "seen = []\ndef visit(): seen.append(1); return seen")
        self.worker = self.start(SOURCE, adapting=ADAPTER, conversations=True)

    def talk(self, expression, name="a", **env):
        folder = self.scratch / name
        folder.mkdir(exist_ok=True)
        request = {
            "turns": [expression],
            "url": "http://127.0.0.1:1",
            "home": str(folder),
            "workspace": str(folder),
        }
        return self.worker.call("$conversation", {**request, "env": {"HOME": str(folder), **env}})

    def test_hello_lists_the_files(self):
        want = [str(self.user / "ref.py"), str(self.user / "sibling.py")]
        self.assertEqual(self.worker.ok("$hello", "1")["files"], want)

    def test_each_starts_fresh_in_its_own_environment(self):
        probe = "[HOME, os.getcwd(), tempfile.gettempdir(), sorted(os.environ), sibling.visit()]"
        for name in ("a", "b"):
            folder = str(self.scratch / name)
            self.assertEqual(self.talk("Place()", name), {"ok": {"home": folder}})
            self.assertEqual(
                self.talk(probe, name, TMPDIR=folder), {"ok": [*[folder] * 3, ["HOME", "TMPDIR"], [1]]}
            )
        self.assertEqual(self.talk("time.localtime(0).tm_hour", TZ="XXX-3"), {"ok": 3})
        self.assertEqual(self.talk("random.random()")["ok"], self.talk("random.random()")["ok"])
        self.assertEqual(self.talk("os.getpgrp()"), {"ok": os.getpgid(self.worker.process.pid)})

    def test_the_parent_keeps_standard_modules_warm(self):
        self.assertEqual(
            self.talk("['colorsys' in sys.modules, bool(__import__('colorsys'))]"), {"ok": [False, True]}
        )
        self.assertEqual(self.talk("'colorsys' in sys.modules"), {"ok": True})

    def test_a_module_in_the_workspace_is_read_anew(self):
        self.scratch = self.user  # so the workspace lies in the reference's tree
        for text in ("one", "other"):
            self.write("a/plugin.py", f"TEXT = {text!r}")
            probe = "sys.path.append(os.getcwd()) or __import__('plugin').TEXT"
            self.assertEqual(self.talk(probe), {"ok": text})

    def test_a_module_that_is_rewritten_runs_as_its_new_text(self):
        for text in ("one", "two"):
            self.write("plugin.py", f"TEXT = {text!r}")
            self.assertEqual(self.talk("__import__('plugin').TEXT"), {"ok": text})

    def test_a_path_hook_of_the_reference_is_used(self):
        self.write("pack/__init__.py", "")
        self.write("pack/plain.py", "")
        self.write("pack/odd.snake", "TEXT = 'found'")
        self.worker.ok("$hello", "1")  # It has read ref.py, which is now replaced.
        source = """
            import sys
            from importlib.machinery import FileFinder, SourceFileLoader
            sys.path_hooks.insert(0, FileFinder.path_hook((SourceFileLoader, [".py", ".snake"])))
            import pack.plain, pack.odd
        """
        self.worker = self.start(source, adapting=ADAPTER, conversations=True)
        self.assertEqual(self.talk("pack.odd.TEXT"), {"ok": "found"})

    def test_failures_are_replies(self):
        self.assert_error(self.talk("1 / 0"), "ZeroDivisionError")
        self.assertIn("Traceback", self.worker.stderr())
        self.assert_error(self.talk("os._exit(0)"), "WorkerError", "status 0")
        self.assert_error(self.talk("os.kill(os.getpid(), signal.SIGKILL)"), "WorkerError", "signal 9")
        self.assert_error(
            self.worker.call("$conversation", {"workspace": str(self.scratch)}), "WorkerError", "HOME"
        )
        self.assertEqual(self.talk("'x' * 300000"), {"ok": "x" * 300000})

    def test_what_lingers_does_not_hold_the_reply(self):
        self.assertEqual(self.talk("threading.Thread(target=time.sleep, args=[600]).start()"), {"ok": None})
        self.assert_error(self.talk("fork_and_die()"), "WorkerError", "status 5")
        self.assertEqual(self.worker.finish(), 0)
        self.assertEqual(self.worker.process.stdout.read(), b"")

    def test_unbound(self):
        self.assert_unbound(self.talk("sys.modules[__name__].Agent"), "Agent")
        self.worker = self.start(SOURCE, conversations=True)
        self.assert_unbound(self.talk("1"), "no adapter")
        self.worker = self.start(SOURCE, adapting="", conversations=True)
        self.assert_unbound(self.talk("1"), "conversation")
