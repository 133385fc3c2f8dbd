"""The guard. Connections are tested by raising their audit events, so nothing is ever dialled."""

import os

from test_worker_process import WorkerCase

SOURCE = """
    import os, pathlib, shutil, subprocess, sys, tempfile
    def attempt(code):
        try:
            exec(code)
        except BaseException as error:
            return repr(error)
"""
ADAPTER = "def conversation(ref, request): return ref.attempt(request['turns'][0])"


class GuardTest(WorkerCase):
    def assert_refused(self, reply, permission):
        self.assert_error(reply, "GuardRefusal", f'`allow = ["{permission}"]` under [reference]')

    def test_changes_outside_are_refused_even_if_caught(self):
        kept = self.outside / "kept"
        kept.write_text("kept")
        (self.scratch / "link").symlink_to(self.outside)
        (self.scratch / "mine").touch()
        worker = self.start(SOURCE)
        for code in (
            f"open({str(kept)!r}, 'w')",
            f"os.open({bytes(kept)!r}, os.O_RDWR)",
            "pathlib.Path('../outside/new').touch()",
            "open('link/kept', 'a')",
            "open('../s-more', 'x')",
            "os.remove('link/kept')",
            "os.remove('kept', dir_fd=os.open('link', os.O_RDONLY))",
            "os.rename('link/kept', 'taken')",
            "os.replace('mine', 'link/kept')",
            "os.link('link/kept', 'alias')",
            "os.symlink('mine', 'link/new')",
            "os.chmod('link/kept', 0)",
            "os.truncate('link/kept', 0)",
            "os.makedirs('link/a/b')",
            "shutil.rmtree('../outside')",
        ):
            with self.subTest(code):
                self.assert_refused(worker.call("attempt", code), "write")
        self.assertEqual((os.listdir(self.outside), kept.read_text()), (["kept"], "kept"))
        self.assertIsNone(worker.ok("attempt", "pass"))

    def test_multiprocessing_starts_no_process(self):
        worker = self.start(SOURCE)
        for method in ("spawn", "forkserver", "fork"):
            with self.subTest(method):
                code = f"import multiprocessing as m; m.get_context({method!r}).Process(target=int).start()"
                self.assert_refused(worker.call("attempt", code), "subprocess")

    def test_harmless_changes(self):
        (self.scratch / "link").symlink_to(self.outside)
        (self.outside / "kept").touch()
        worker = self.start(SOURCE)
        for code in (
            "open('link/kept').close()",
            "open(os.devnull, 'w').close()",
            "os.makedirs('../outside', exist_ok=True)",
            "os.makedirs('a/b'); open('a/b/c', 'w').close(); shutil.rmtree('a')",
            "tempfile.TemporaryFile().close(); tempfile.NamedTemporaryFile().close()",
            "os.remove('link')",
        ):
            with self.subTest(code):
                self.assertIsNone(worker.ok("attempt", code))
        self.assertIn("ValueError", worker.ok("attempt", "open('a\\0', 'w')"))

    def test_allow(self):
        codes = {
            "write": "open('../outside/new', 'w').close()",
            "subprocess": "subprocess.run(['true'])",
            "network": "sys.audit('socket.connect', None, ('192.0.2.1', 80))",
        }
        for allowed in codes:
            worker = self.start(SOURCE, allow=[allowed])
            for permission, code in codes.items():
                with self.subTest(allowed=allowed, permission=permission):
                    if permission == allowed:
                        self.assertIsNone(worker.ok("attempt", code))
                    else:
                        self.assert_refused(worker.call("attempt", code), permission)

    def test_refusal_at_import(self):
        source = "try: open('../outside/log', 'w')\nexcept Exception: pass"
        for conversations in (False, True):
            self.assert_cannot_start(self.start(source, conversations=conversations), 'allow = ["write"]')

    def test_conversation(self):
        worker = self.start(SOURCE, adapting=ADAPTER, conversations=True)
        workspace = self.root / "workspace"
        workspace.mkdir()

        def attempt(code):
            request = {
                "turns": [code],
                "url": "http://127.0.0.1:4321",
                "workspace": str(workspace),
                "env": {},
            }
            return worker.call("$conversation", request)

        for code in (
            "sys.audit('socket.connect', None, ('127.0.0.1', 4321))",
            "sys.audit('socket.getaddrinfo', 'localhost', 4321, 0, 0, 0)",
            "sys.audit('socket.connect', None, 'agent.sock')",
            "open('new', 'w').close(); os.system('true')",
        ):
            with self.subTest(code):
                self.assertEqual(attempt(code), {"ok": None})
        for event in (
            "'socket.connect', None, ('127.0.0.1', 4322)",
            "'socket.connect', None, ('192.0.2.1', 4321)",
            "'socket.sendto', None, ('192.0.2.1', 53)",
            "'socket.connect', None, '../outside/other.sock'",
            "'socket.connect', None, b'\\0abstract'",
            "'socket.getaddrinfo', 'host.invalid', 80, 0, 0, 0",
        ):
            with self.subTest(event):
                self.assert_refused(attempt(f"sys.audit({event})"), "network")
        self.assert_refused(attempt("open('../outside/new', 'w')"), "write")
