"""A lock for each job. The kernel frees it when its holder dies and never sooner, so no lease is guessed."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from standin.errors import TaiError
from standin.host.host import Host

__all__ = ["job_lock"]


@contextmanager
def job_lock(host: Host, name: str) -> Iterator[bool]:
    """Tells whether the lock was free, and if so holds it for the block."""
    folder = os.path.join(host.home, "schedules")
    with ExitStack() as stack:
        try:
            os.makedirs(folder, 0o700, exist_ok=True)
            # The file is never deleted: two processes could then lock two files of one name.
            descriptor = os.open(os.path.join(folder, f"{name}.lock"), os.O_CREAT | os.O_RDWR, 0o600)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            free = True
        except BlockingIOError:
            free = False
        except OSError as error:
            raise TaiError(f"cannot lock schedule {name}: {error}") from error
        yield free
