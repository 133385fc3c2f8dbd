"""$coverage."""

from test_worker_process import WorkerCase

SOURCE = """
    import threading
    class Agent:
        @staticmethod
        def sign(n):
            "A docstring."
            if n < 0:
                return -1
            return 1
    def threaded(n):
        thread = threading.Thread(target=Agent.sign, args=[n])
        thread.start()
        thread.join()
    def overflow():
        return overflow()
"""
ADAPTER = "def conversation(ref, request): return ref.threaded(request['turns'][0])"


class CoverageTest(WorkerCase):
    def missing(self, worker):
        files = worker.ok("$coverage")["files"]
        self.assertEqual(list(files), [str(self.user / "ref.py")])
        (file,) = files.values()
        self.assertEqual(
            [list(function.values()) for function in file["functions"]],
            [["Agent.sign", 3, 8], ["threaded", 9, 12], ["overflow", 13, 14]],
        )
        return sorted(set(file["lines"]) - set(file["reached"]))

    def test_calls_and_threads(self):
        worker = self.start(SOURCE, cover=True)
        self.assertEqual(self.missing(worker), [6, 7, 8, 10, 11, 12, 14])
        self.assert_error(worker.call("overflow"), "RecursionError")
        worker.ok("Agent.sign", 1)
        self.assertEqual(self.missing(worker), [7, 10, 11, 12])
        worker.ok("threaded", -1)
        self.assertEqual(self.missing(worker), [])

    def test_conversations_accumulate(self):
        worker = self.start(SOURCE, adapting=ADAPTER, cover=True, conversations=True)
        for n, want in ((1, [7, 14]), (-1, [14])):
            worker.ok("$conversation", {"turns": [n], "workspace": str(self.scratch), "env": {}})
            self.assertEqual(self.missing(worker), want)

    def test_without_cover(self):
        self.assert_unbound(self.start(SOURCE).call("$coverage"), "cover")
