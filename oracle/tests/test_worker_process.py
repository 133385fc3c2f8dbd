"""Starts the real worker for the other worker tests, and tests its start and its pipes."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import threading
import unittest
from contextlib import suppress
from pathlib import Path

WORKER = Path(__file__).resolve().parent.parent / "worker.py"
DEADLINE = 120


class Worker:
    def __init__(self, config, python=sys.executable):
        self._log = Path(tempfile.mkdtemp(dir=config["scratch"])) / "stderr"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [python, "-s", "-B", str(WORKER), json.dumps(config)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=config["scratch"],
                env={"PATH": os.environ["PATH"], "HOME": config["scratch"], "PYTHONHASHSEED": "1"},
                start_new_session=True,
            )
        self._watchdog = threading.Timer(DEADLINE, self._kill)
        self._watchdog.start()

    def raw(self, line):
        with suppress(BrokenPipeError):
            self.process.stdin.write(line.encode() + b"\n")
            self.process.stdin.flush()
        return self.process.stdout.readline().decode().rstrip("\n")

    def call(self, fn, *args, **kwargs):
        line = self.raw(json.dumps({"id": 7, "fn": fn, "args": args, "kwargs": kwargs}))
        assert line, f"the worker ended: {self.stderr()}"
        reply = json.loads(line)
        assert reply.pop("id") == 7, line
        return reply

    def ok(self, fn, *args, **kwargs):
        reply = self.call(fn, *args, **kwargs)
        assert list(reply) == ["ok"], f"{reply}\n{self.stderr()}"
        return reply["ok"]

    def stderr(self):
        return self._log.read_text(errors="replace")

    def finish(self):
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        return self.process.wait()

    def close(self):
        self._watchdog.cancel()
        self._kill()
        self.finish()
        self.process.stdout.close()

    def _kill(self):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)


class WorkerCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.root)
        self.user, self.scratch, self.outside = (self.root / name for name in ("usér files", "s", "outside"))
        for folder in (self.user, self.scratch, self.outside):
            folder.mkdir()

    def write(self, name, text):
        path = self.user / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return str(path)

    def start(self, source=None, adapting=None, python=sys.executable, **config):
        if source is not None:
            config["module"] = self.write("ref.py", source)
        if adapting is not None:
            config["adapter"] = self.write("adapt.py", adapting)
        worker = Worker({"scratch": str(self.scratch), "cache": str(self.root / "cache"), **config}, python)
        self.addCleanup(worker.close)
        return worker

    def assert_error(self, reply, kind, text=""):
        self.assertEqual(reply.get("error", {}).get("type"), kind, reply)
        self.assertIn(text, reply["error"]["message"])

    def assert_unbound(self, reply, text=""):
        self.assertIs(reply.get("unbound"), True, reply)
        self.assertIn(text, reply["why"])

    def assert_cannot_start(self, worker, *texts):
        self.assertEqual(worker.raw('{"id":1,"fn":"$hello","args":["1"]}'), "")
        self.assertNotEqual(worker.finish(), 0)
        for text in texts:
            self.assertIn(text, worker.stderr())


class ProcessTest(WorkerCase):
    def test_hello_without_a_module(self):
        worker = self.start()
        hello = worker.ok("$hello", "1")
        self.assertEqual((hello["python"], hello["files"]), (sys.version.split()[0], []))
        self.assertRegex(hello["sqlite"], r"^3\.\d+")
        self.assert_error(worker.call("$hello", "2"), "WorkerError", "protocol version")
        self.assert_unbound(worker.call("$novel"))
        self.assertEqual(worker.finish(), 0)

    def test_bad_config(self):
        self.assert_cannot_start(self.start(modul="x"), "unknown key 'modul'")
        self.assert_cannot_start(self.start(allow=["wirte"]), "wirte")
        self.assert_cannot_start(self.start(module=str(self.user / "gone.py")), "gone.py")

    def test_no_output_reaches_the_protocol(self):
        source = """
            import os, sys
            print("at import")
            def noisy():
                print("python")
                os.write(1, b"descriptor\\n")
                os.system("echo child; cat")
                sys.stdout = sys.stderr = None
                return 1
        """
        worker = self.start(source, allow=["subprocess"])
        self.assertEqual(worker.ok("noisy"), 1)
        self.assertEqual(worker.stderr().splitlines(), ["at import", "python", "descriptor", "child"])

    def test_a_fork_that_returns_does_not_answer(self):
        worker = self.start(
            "import os\ndef f(): return os.fork() and os.wait() and 'parent'", allow=["subprocess"]
        )
        self.assertEqual(worker.ok("f"), "parent")
        self.assertEqual(worker.ok("len", "ab"), 2)

    def test_input_and_exits_are_errors(self):
        worker = self.start("import sys\ndef stop(): raise KeyboardInterrupt")
        self.assert_error(worker.call("input"), "EOFError")
        self.assert_error(worker.call("sys.exit", 3), "SystemExit", "3")
        self.assert_error(worker.call("stop"), "KeyboardInterrupt")

    def test_unruly_import(self):
        worker = self.start("""
            import argparse, os, signal, threading
            argparse.ArgumentParser().parse_args()
            os.makedirs(os.path.expanduser("~/.ref/logs"))
            signal.signal(signal.SIGTERM, print)
            threading.Thread(target=threading.Event().wait).start()
            if __name__ == "__main__":
                raise SystemExit(9)
        """)
        self.assertEqual(worker.ok("sys.argv"), [str(self.user / "ref.py")])
        self.assertEqual(worker.finish(), 0)

    def test_failed_import(self):
        for conversations in (False, True):
            for source, texts in (
                ("x = 1\n1 / 0", ["ZeroDivisionError", 'ref.py", line 2']),
                ("import sys\nsys.exit(0)", ["SystemExit", "__main__"]),
                ("def (", ["SyntaxError"]),
            ):
                with self.subTest(source=source, conversations=conversations):
                    self.assert_cannot_start(self.start(source, conversations=conversations), *texts)

    def test_patches_leave_the_transport_alone(self):
        worker = self.start("""
            import json, os, sys
            json.dumps = json.loads = json.encoder.encode_basestring_ascii = os.write = None
            os.chdir("/")
            sys.setrecursionlimit(60)
            def same(x): return x
        """)
        self.assertEqual(worker.ok("same", {"a": ["é", 1.5]}), {"a": ["é", 1.5]})
        deep = "[" * 200 + "]" * 200
        self.assertEqual(worker.raw(f'{{"id":1,"fn":"same","args":[{deep}]}}'), f'{{"id":1,"ok":{deep}}}')

    def test_stack_depth_is_constant(self):
        worker = self.start("import traceback\ndef depth(*a, **k): return len(traceback.extract_stack())")
        calls = [
            worker.ok("depth"),
            worker.ok("depth", [{"$py": "tuple", "v": []}]),
            worker.ok("depth", a={}),
        ]
        self.assertEqual(len(set(calls)), 1)


class LoadingTest(WorkerCase):
    def test_file_names_and_encodings(self):
        body = (
            "import dataclasses, pickle\n@dataclasses.dataclass\nclass A:\n    x: 'str'\n"
            "def f(): return pickle.loads(pickle.dumps(A('é')))\n"
        )
        for name, data in {
            "my agent-é v1.2.py": body.encode(),
            "agent": body.encode(),
            "bom.py": body.replace("\n", "\r\n").encode("utf-8-sig"),
            "cookie.py": ("# coding: latin-1\n" + body).encode("latin-1"),
            "__main__.py": body.encode(),
            "os.py": body.encode(),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.start(module=self.write(name, data)).ok("f"), {"x": "é"})

    def test_packages(self):
        files = [
            self.write("pkg/__init__.py", "from .core import f"),
            self.write("pkg/core.py", "from .types import N\nimport pkg.types\ndef f(): return N"),
            self.write("pkg/types.py", "N = 4"),
        ]
        self.write("pkg/unused.py", "")
        for module in (str(self.user / "pkg"), files[0], files[1]):
            with self.subTest(module):
                worker = self.start(module=module)
                self.assertEqual(worker.ok("f"), 4)
                self.assertEqual(worker.ok("$hello", "1")["files"], files)

    def test_neither_side_shadows_the_other(self):
        for name in ("worker", "json", "ast", "html", "random"):
            self.write(f"{name}.py", f"NAME = 'my {name}'")
        for conversations in (False, True):
            worker = self.start(
                """
                import worker, json, ast, sys
                async def names(): return [worker.NAME, json.NAME, ast.NAME]
                """,
                conversations=conversations,
            )
            self.assertEqual(worker.ok("$describe", ["names"])[0]["signature"], "()")
            self.assertEqual(worker.ok("names"), ["my worker", "my json", "my ast"])
            self.assertEqual(worker.ok("html.unescape", "&lt"), "<")
            self.assertEqual(worker.ok("random.NAME"), "my random")
            self.assertEqual(worker.ok("json.roundtrip", "[1,2]"), "[1, 2]")
            self.assertNotIn(str(WORKER.parent), worker.ok("sys.path"))

    def test_compiles_once_and_not_beside_the_source(self):
        # Compiling this warns, and loading its bytecode does not.
        self.write("sibling.py", "x = 1\nY = x is 1")
        source = "from sibling import *\nZ = x is 2"
        for warnings in (2, 0):
            worker = self.start(source)
            self.assertEqual((worker.ok("Y"), worker.ok("Z")), (True, False))
            self.assertEqual(worker.stderr().count("SyntaxWarning"), warnings)
        self.assertEqual(sorted(os.listdir(self.user)), ["ref.py", "sibling.py"])
        for entry in (self.root / "cache").iterdir():
            entry.write_bytes(entry.read_bytes()[:20])
        self.assertEqual(self.start("from sibling import *\nZ = 5").ok("Z"), 5)

    def test_virtual_environment_within_the_reference_folder(self):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.user / "venv"], check=True)
        (next(self.user.glob("venv/lib/*/site-packages")) / "installed.py").write_text("N = 3")
        worker = self.start("from installed import N", python=self.user / "venv/bin/python")
        self.assertEqual(worker.ok("N"), 3)
        self.assertEqual(worker.ok("$hello", "1")["files"], [str(self.user / "ref.py")])
