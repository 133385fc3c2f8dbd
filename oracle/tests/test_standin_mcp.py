"""What a script cannot show, because a killed side gives no report."""

import os
import select
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

# The server ignores its input and SIGTERM, and with a child holds open the pipe that it is given.
AGENT = """
import os, signal, sys
from standin.mcp.process import Process
from standin.text.redact import Redactor
server = '''trap '' TERM; exec > "$0"; sleep 120 & echo running; wait'''
Process(["sh", "-c", server, sys.argv[1]], os.environ, ".", Redactor)
signal.pause()
"""


class ServerLifetime(unittest.TestCase):
    def test_a_server_ends_with_a_killed_agent(self):
        fifo = os.path.join(self.enterContext(tempfile.TemporaryDirectory()), "fifo")
        os.mkfifo(fifo)
        agent = subprocess.Popen([sys.executable, "-B", "-c", AGENT, fifo], cwd=Path(__file__).parents[1])
        self.addCleanup(agent.wait)
        self.addCleanup(agent.kill)
        with open(fifo, "rb", buffering=0) as held:
            self.assertEqual(held.readline(), b"running\n")
            agent.kill()
            self.assertTrue(
                select.select([held], [], [], 60)[0], "the server or its child outlived the agent"
            )
            self.assertEqual(held.read(), b"")
