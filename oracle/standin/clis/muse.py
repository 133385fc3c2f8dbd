"""Muse sessions by name: the map from a name to Muse's id, and the lock that keeps two runs apart."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from standin.clis.output import CliOutput
from standin.clis.run import CliRun
from standin.errors import TaiError
from standin.host.host import Host
from standin.vault.muse import muse_session, set_muse_session
from standin.vault.store import Store

__all__ = ["muse_run"]


def muse_run(store: Store, run: CliRun, name: str, fresh: bool) -> CliOutput:
    """Goes on with the named session. A run that fails may have done work, so its id is kept too."""
    workspace = run.host.workspace
    with _locked(run.host, name):
        out = run.execute("" if fresh else muse_session(store, workspace, name))
        if out.session:
            set_muse_session(store, workspace, name, out.session)
        return out


@contextmanager
def _locked(host: Host, name: str) -> Iterator[None]:
    folder = os.path.join(host.home, "muse")
    digest = hashlib.sha256(os.fsencode(host.workspace) + b"\0" + name.encode()).hexdigest()[:16]
    with ExitStack() as stack:
        try:
            os.makedirs(folder, 0o700, exist_ok=True)
            # The file is never deleted: two processes could then lock two files of one name.
            descriptor = os.open(os.path.join(folder, f"{digest}.lock"), os.O_CREAT | os.O_RDWR, 0o600)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TaiError(f"muse session {name!r} is in use; wait, or name another") from None
        except OSError as error:
            raise TaiError(f"cannot lock muse session {name!r}: {error}") from error
        yield
