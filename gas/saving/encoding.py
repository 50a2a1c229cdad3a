"""Plain data as MessagePack, and files that hold it. Reading never runs anything."""

from __future__ import annotations

import os
import secrets
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import msgpack

from gas.errors import GasError
from gas.state import StateError

FilePath: TypeAlias = str | os.PathLike[str]

VERSION = 1
KINDS = ("gas save", "gas export", "gas replay")
LARGEST_FILE = 2**31 - 1
"""Bytes. A save of ten million moving characters is about this size."""
LONGEST_HEADER = 64
SCOUTED_AT_ONCE = 2**18
"""Bytes. Given a large file whole, the dry run would copy it."""
BIG_INTEGER = 1
"""The extension type of a whole number beyond 64 bits."""


def encode(value: Any) -> bytes:
    """Plain data, such as a `State`, as bytes."""
    return bytes(msgpack.packb(value, default=_pack_big, unicode_errors="surrogatepass"))


def decode(content: bytes | memoryview) -> Any:
    """The inverse of `encode`, with a tuple for each sequence. Safe on any bytes."""
    try:
        _require_backed(content)
        return msgpack.unpackb(
            content, use_list=False, ext_hook=_unpack_big, unicode_errors="surrogatepass"
        )
    except (ValueError, OverflowError, msgpack.UnpackException) as error:
        raise StateError(f"it is not well-formed MessagePack ({error!r:.80})") from None


def _require_backed(content: bytes | memoryview) -> None:
    """A dry run builds nothing, and shows that every length is backed by content."""
    scout = msgpack.Unpacker(max_buffer_size=max(len(content), 1))
    for start in range(0, len(content), SCOUTED_AT_ONCE):
        scout.feed(content[start : start + SCOUTED_AT_ONCE])
        with suppress(msgpack.OutOfData):
            scout.skip()
            return
    raise msgpack.OutOfData


def _pack_big(value: object) -> Any:
    if type(value) is not int:
        raise GasError(
            f"a {type(value).__name__} cannot be saved; a system's `objects` column must hold "
            "frozen plain data, from gas.plain.freeze"
        )
    return msgpack.ExtType(BIG_INTEGER, b"%d" % value)


def _unpack_big(code: int, content: bytes) -> int:
    if code != BIG_INTEGER:
        raise ValueError(f"unknown extension type {code}")
    return int(content)


def sealed(kind: str, value: Any) -> tuple[bytes, bytes]:
    """A header that names and guards the value, and the value."""
    body = encode(value)
    if len(body) + LONGEST_HEADER > LARGEST_FILE:
        raise GasError(f"a {kind} holds at most {LARGEST_FILE} bytes; this one needs {len(body)}")
    return encode((kind, VERSION, len(body), zlib.crc32(body))), body


def _header_of(kind: str, start: bytes, size: int) -> tuple[int, int]:
    """Where the body begins, and its CRC-32, from the first bytes of something `size` long."""
    reader = msgpack.Unpacker(max_buffer_size=LONGEST_HEADER)
    reader.feed(start)
    try:
        found, version, *rest = reader.unpack()
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException):
        found = None
    if found != kind:
        raise StateError(f"it is {f'a {found}, ' if found in KINDS else ''}not a {kind}")
    if version != VERSION:
        raise StateError(
            f"it has format version {version!r}, and this release reads version {VERSION}; "
            "upgrade gas"
        )
    if len(rest) != 2 or rest[0] != size - reader.tell():
        raise StateError("it is cut short or damaged: its length is not the one that it states")
    if size > LARGEST_FILE:
        raise StateError(f"it is larger than the limit of {LARGEST_FILE} bytes")
    return reader.tell(), rest[1]


def unsealed(kind: str, content: bytes) -> Any:
    start, crc = _header_of(kind, content[:LONGEST_HEADER], len(content))
    body = memoryview(content)[start:]
    if zlib.crc32(body) != crc:
        raise StateError("it is damaged: its content does not match its CRC-32")
    return decode(body)


def read(kind: str, path: FilePath) -> Any:
    """A file's value. One that is of another kind is refused before its body is read."""
    try:
        with checked_path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            _header_of(kind, file.read(LONGEST_HEADER), size)
            file.seek(0)
            return unsealed(kind, file.read(size))
    except OSError as error:
        raise StateError(error.strerror or str(error)) from error


def write(kind: str, path: FilePath, value: Any) -> None:
    """Write beside the file, then rename: a crash or a full disk leaves the old file whole."""
    content, target = sealed(kind, value), checked_path(path).resolve()
    draft = target.parent / f".{secrets.token_hex(8)}.gas-draft"
    try:
        if target.exists() and not target.is_file():
            raise GasError(f"cannot write {path}: it is not a file; give a file's name")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode & 0o777)
                file.writelines(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise GasError(
            f"cannot write {path}: {error.strerror or error}; any earlier file is unchanged"
        ) from error


def checked_path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise GasError(f"a file's path is text or a Path, not {path!r:.60}")
    return Path(path)
