import os
import signal
import subprocess
import sys
import threading
import unittest
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

sys.path.insert(0, str(Path(__file__).parent.parent))

from standin.host.shell import Shell
from standin.host.stop import Stop, Stopped


class StopTest(unittest.TestCase):
    def test_a_request_that_comes_as_a_command_starts_has_killed_it_when_it_returns(self):
        """The program exits right after the request, so nothing can be left to the command's own thread."""
        stop, order = Stop(), []
        asker = threading.Thread(target=lambda: (stop.request(), order.append("returned")))
        popen, killpg = subprocess.Popen, os.killpg

        def start(*args, **kwargs):
            process = popen(*args, **kwargs)
            asker.start()
            asker.join(0.2)
            return process

        def kill(group, number):
            order.append(number)
            killpg(group, number)

        shell = Shell(SimpleNamespace(workspace="/", env={"PATH": os.environ["PATH"]}))
        with mock.patch("subprocess.Popen", start), mock.patch("os.killpg", kill), suppress(Stopped):
            shell.run("sleep 60", {}, 60, print, print, stop)
        asker.join()
        self.assertEqual(order[:2], [signal.SIGKILL, "returned"])
