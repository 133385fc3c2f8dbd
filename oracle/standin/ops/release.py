"""Commits and tags a new version in the workspace's repository. Nothing is ever pushed."""

import shlex
from pathlib import Path

from standin.errors import TaiError
from standin.ops.port import OpsPort
from standin.ops.version import Bump


def release(ops: OpsPort, file: str, bump: Bump, now: float) -> str:
    """Returns the commit's hash. After a failure, the file and the branch are as they were."""
    date = shlex.quote(f"@{int(now)} +0000")

    def git(*words: str) -> str:
        dates = f"GIT_AUTHOR_DATE={date} GIT_COMMITTER_DATE={date}"
        return ops.run(f"git {words[0]}", f"{dates} git {shlex.join(words)}")

    tag, message, pathspec = f"v{bump.new}", f"Release {bump.new}", f":(literal){file}"
    if changes := git("status", "--porcelain", "--untracked-files=no"):
        raise TaiError(f"commit or stash these changes first:\n{changes}")
    if not git("ls-files", "--", pathspec):
        raise TaiError(f"git does not track {file!r}")
    if git("tag", "--list", tag):
        raise TaiError(f"the tag {tag} exists already")
    before = Path(file).read_bytes()
    try:
        Path(file).write_bytes(bump.text.encode())
        git("commit", "--quiet", "--message", message, "--", pathspec)
    except BaseException:
        Path(file).write_bytes(before)
        raise
    try:
        git("tag", "--annotate", "--message", message, tag)
    except TaiError:
        git("reset", "--quiet", "--keep", "HEAD~")
        raise
    return git("rev-parse", "HEAD")
