"""Commits and tags a new version in the workspace's repository. Nothing is ever pushed."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from standin.disk import write_safely
from standin.errors import TaiError
from standin.host.stop import Stop
from standin.ops.port import OpsPort
from standin.ops.version import Bump

GIT_GRACE = 2  # the seconds that an interrupted git gets to remove its locks


def release(ops: OpsPort, file: str, bump: Bump, now: float, note: Callable[[str], None]) -> str:
    """Returns the commit's hash.

    After a failure or an interrupt, the file and the branch are as they were, or note says that they are not.
    """
    ops = replace(ops, grace=GIT_GRACE)
    git = partial(_git, ops, now)
    tag, message, pathspec = f"v{bump.new}", f"Release {bump.new}", f":(literal){file}"
    if changes := git("status", "--porcelain", "--untracked-files=no"):
        raise TaiError(f"commit or stash these changes first:\n{changes}")
    if not git("ls-files", "--", pathspec):
        raise TaiError(f"git does not track {file!r}")
    if git("tag", "--list", tag):
        raise TaiError(f"the tag {tag} exists already")
    before = Path(file).read_bytes()
    head = git("rev-parse", "HEAD")
    write_safely(file, bump.text.encode())
    try:
        git("commit", "--quiet", "--message", message, "--", pathspec)
        git("tag", "--annotate", "--message", message, tag)
    except BaseException:
        try:
            _undo(partial(_git, replace(ops, stop=Stop()), now), head, tag, file, before)
        except (TaiError, OSError) as error:
            note(f"the release of {tag} is half done; going back to {head} failed: {error}")
        raise
    return git("rev-parse", "HEAD")


def _git(ops: OpsPort, now: float, *words: str) -> str:
    date = shlex.quote(f"@{int(now)} +0000")
    return ops.run(
        f"git {words[0]}", f"GIT_AUTHOR_DATE={date} GIT_COMMITTER_DATE={date} git {shlex.join(words)}"
    )


def _undo(git: Callable[..., str], head: str, tag: str, file: str, before: bytes) -> None:
    """Looks at how far the release got, since git may have been stopped after its work was done."""
    if git("rev-parse", "HEAD") == head:
        write_safely(file, before)
        return
    if git("tag", "--list", "--points-at", "HEAD", tag):
        git("tag", "--delete", tag)
    git("reset", "--quiet", "--keep", head)
