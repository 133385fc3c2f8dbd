"""Function suites that unpack a zip file and report what came of it."""

import base64
import struct
import tempfile
import zlib
from pathlib import Path
from typing import Any

_UTF8_FLAG = 0x800
_UNICODE_PATH = 0x7075


def names(tai: Any, members: list[list[Any]]) -> Any:
    """Each member is its raw name, whether that is flagged as UTF-8, and a Unicode Path field or None."""
    body = directory = b""
    for index, (name, utf8, alias) in enumerate(members):
        data = b"" if name.endswith(b"/") else b"member %d" % index
        extra = b""
        if alias is not None:
            extra = struct.pack("<HHBL", _UNICODE_PATH, 5 + len(alias), 1, zlib.crc32(name)) + alias
        sizes = len(data), len(data), len(name), len(extra)
        header = struct.pack("<HH6xLLLHH", 20, utf8 * _UTF8_FLAG, zlib.crc32(data), *sizes)
        directory += b"PK\1\2\0\0" + header + struct.pack("<10xL", len(body)) + name + extra
        body += b"PK\3\4" + header + name + extra + data
    end = struct.pack("<4xHHLL2x", len(members), len(members), len(directory), len(body))
    return _unpack(tai, body + directory + b"PK\5\6" + end)


def damaged(tai: Any, archive: str, edits: list[list[int]]) -> Any:
    """The archive is in base64. Each edit is an offset, which wraps around, and the byte to put there."""
    content = bytearray(base64.b64decode(archive))
    for offset, byte in edits:
        content[offset % len(content)] = byte
    return _unpack(tai, bytes(content))


def _unpack(tai: Any, content: bytes) -> Any:
    """Returns the message, or each path with its bytes, or with None for a folder."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            tai.unpack_zip(content, folder)
        except tai.TaiError as error:
            return str(error)
        paths = sorted(Path(folder).rglob("*"), key=lambda path: path.parts)
        return {str(path.relative_to(folder)): None if path.is_dir() else path.read_bytes() for path in paths}
