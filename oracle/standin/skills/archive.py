"""Unpacks a zip file from a stranger, within limits."""

import io
import itertools
import lzma
import os
import struct
import zipfile
import zlib

from standin.errors import TaiError

__all__ = ["unpack_zip"]

MAX_BYTES = 32 << 20
MAX_ENTRIES = 2000
MAX_NAME = 512

_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_ENCRYPTED_OR_PATCHED = 0x61
_LOCAL_HEADER = struct.Struct("<26xHH")
_ZIP64_END = struct.Struct("<4sQ28xQQ8xQ4x")  # the record, and its locator
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, struct.error)


def check_size(entries: int, size: int) -> None:
    if entries > MAX_ENTRIES:
        raise TaiError(f"a skill may hold at most {MAX_ENTRIES} files and folders")
    if size > MAX_BYTES:
        raise TaiError(f"a skill may hold at most {MAX_BYTES} bytes, unpacked")


def unpack_zip(content: bytes, folder: str) -> None:
    """Fills an empty folder. After a failure, the caller removes what is there."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        _check_zip64(content)
        _check_layout(archive, content)
    except (*_DAMAGE, NotImplementedError):
        raise TaiError("not a zip file, or a damaged one") from None
    members = archive.infolist()
    # zipfile gives no more of a member than the size that it declares.
    check_size(len(members), sum(member.file_size for member in members))
    for member in members:
        if fault := _refusal(member) or _extract(archive, member, folder):
            raise TaiError(f"cannot unpack {member.filename[:MAX_NAME]!r}: {fault}")


def _check_zip64(content: bytes) -> None:
    """Refuses a Zip64 end record that its locator contradicts, which only some releases of zipfile do."""
    end = content.rindex(b"PK\5\6", 0, len(content) - 18)
    if end >= 20 and content.startswith(b"PK\6\7", end - 20):
        start = end - _ZIP64_END.size
        mark, length, size, offset, located = _ZIP64_END.unpack(content[max(start, 0) : end])
        if (mark, length, offset + size) != (b"PK\6\6", 44, located) or located > start:
            raise zipfile.BadZipFile


def _check_layout(archive: zipfile.ZipFile, content: bytes) -> None:
    """Refuses members that overlap, which only some releases of zipfile do."""
    spans = [(member.header_offset, member.compress_size) for member in archive.infolist()]
    for (start, size), (following, _) in itertools.pairwise([*sorted(spans), (archive.start_dir, 0)]):
        if not 0 <= start <= archive.start_dir - _LOCAL_HEADER.size:
            raise zipfile.BadZipFile
        if start + _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(content, start)) + size > following:
            raise zipfile.BadZipFile


def _refusal(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if len(name) > MAX_NAME:
        return f"its name is longer than {MAX_NAME} characters"
    if not name.endswith("/") and set(name.split("/")) <= {"", ".", ".."}:
        return "it has no name"
    if member.flag_bits & _ENCRYPTED_OR_PATCHED:
        return "it is encrypted, or is a patch"
    if member.compress_type not in _METHODS:
        return f"compression method {member.compress_type} is not supported"
    return ""


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: str) -> str:
    """Returns what went wrong, without the folder's name."""
    if set(member.filename.split("/")) <= {"", ".", ".."}:
        return ""  # It is the folder itself, which only some releases of zipfile refuse.
    try:
        archive.extract(member, folder)
    except OSError as error:
        # bz2 reports bad data as an OSError with no number.
        return f"[Errno {error.errno}] {os.strerror(error.errno)}" if error.errno else "it is damaged"
    except _DAMAGE:
        return "it is damaged"
    return ""
