"""The packets: a byte for the kind, then MessagePack or a piece of a snapshot."""

from __future__ import annotations

import struct
import zlib
from typing import Any, NamedTuple, TypeVar

import msgpack

from gas.errors import GasError
from gas.saving import StateError, decode, encode

VERSION = 1
LARGEST_PACKET = 1100
"""Bytes. With QUIC's framing it fits the 1,200 that every path carries."""
MOST_PIECES = 255
LARGEST_SNAPSHOT = 2**23
"""Bytes, once it is decompressed."""
LARGEST_NUMBER = 2**48
WINDOW_BITS, MEMORY_LEVEL = -12, 6
"""Raw deflate, with tables that are quick to set up."""

PIECE = 4
PIECE_HEADER = struct.Struct("<BIBB")
"""The kind, the snapshot's number, which piece this is, and how many there are."""
PIECE_BYTES = LARGEST_PACKET - PIECE_HEADER.size

M = TypeVar("M", bound=tuple[Any, ...])


class NetError(GasError):
    """A connection that could not be made, or a packet that breaks the protocol."""


class Hello(NamedTuple):
    """From a client, until it is welcomed."""

    version: int
    token: str
    ticket: str
    tick_rate: float
    definitions: dict[str, str]


class Welcome(NamedTuple):
    ticket: str
    interval: int
    """Ticks between snapshots."""
    precision: float
    terrain: str


class Inputs(NamedTuple):
    """From a client, every tick."""

    number: int
    snapshot: int
    """The newest that it has, or 0."""
    first: int
    """How many commands came before these."""
    commands: tuple[Any, ...]


class Piece(NamedTuple):
    snapshot: int
    place: int
    pieces: int
    content: bytes


class Snapshot(NamedTuple):
    """What one client is told of one tick, as changes to a snapshot that it is known to have."""

    tick: int
    baseline: int
    received: int
    """How many of the client's commands have arrived."""
    applied: int
    echo: int
    """The number of its newest `Inputs`."""
    echo_tick: int
    heard: int
    """How many of its `Inputs` have arrived."""
    character: int
    own: dict[str, Any]
    view: tuple[Any, ...]
    cues: tuple[Any, ...]


_KINDS: dict[int, Any] = {1: Hello, 2: Welcome, 3: Inputs}
_PREFIXES = {kind: bytes([number]) for number, kind in _KINDS.items()}
_SHAPES: dict[Any, list[type]] = {
    Hello: [int, str, str, float, dict],
    Welcome: [str, int, float, str],
    Inputs: [int, int, int, tuple],
    Snapshot: [*[int] * 8, dict, tuple, tuple],
}


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise NetError(fault)


def is_shaped(value: Any, *types: type) -> bool:
    return type(value) is tuple and tuple(map(type, value)) == types


def pack(message: Hello | Welcome | Inputs) -> bytes:
    return _PREFIXES[type(message)] + encode(message)


def unpack(packet: bytes) -> Hello | Welcome | Inputs | Piece:
    """Safe on any bytes: it gives a message of the right shape, or raises a `NetError`."""
    if not 0 < len(packet) <= LARGEST_PACKET:
        raise NetError(f"a packet of {len(packet)} bytes; the limit is {LARGEST_PACKET}")
    if packet[0] == PIECE:
        require(len(packet) > PIECE_HEADER.size, "a piece of a snapshot is cut short")
        _, number, place, pieces = PIECE_HEADER.unpack_from(packet)
        require(place < pieces, "a piece of a snapshot is out of place")
        return Piece(number, place, pieces, packet[PIECE_HEADER.size :])
    require(packet[0] in _KINDS, "a packet of no known kind")
    try:
        fields = msgpack.unpackb(packet[1:], use_list=False)
    except (ValueError, OverflowError, msgpack.UnpackException):
        raise NetError("a packet that is not well-formed MessagePack") from None
    if packet[0] == 1 and type(fields) is tuple and fields and fields[0] != VERSION:
        raise NetError(f"another version of the protocol; this server speaks version {VERSION}")
    message: Hello | Welcome | Inputs = _checked(_KINDS[packet[0]], fields)
    return message


def _checked(kind: type[M], fields: Any) -> M:
    if type(fields) is not tuple or [*map(type, fields)] != _SHAPES[kind]:
        raise NetError(f"a malformed {kind.__name__}")
    for field in fields:
        if type(field) is int and not 0 <= field < LARGEST_NUMBER:
            raise NetError(f"a number out of range in {kind.__name__}")
    return tuple.__new__(kind, fields)


def split(number: int, snapshot: Snapshot) -> list[bytes]:
    plain = encode(snapshot)
    deflater = zlib.compressobj(1, zlib.DEFLATED, WINDOW_BITS, MEMORY_LEVEL)
    body = deflater.compress(plain) + deflater.flush()
    pieces = -(-len(body) // PIECE_BYTES)
    if pieces > MOST_PIECES or len(plain) > LARGEST_SNAPSHOT:
        raise NetError(f"its snapshot is too large, at {len(body)} bytes; lower `most_visible`")
    return [
        PIECE_HEADER.pack(PIECE, number, place, pieces)
        + body[place * PIECE_BYTES : (place + 1) * PIECE_BYTES]
        for place in range(pieces)
    ]


class Assembler:
    """Joins pieces. It gives only whole snapshots, and none that is older than one it gave."""

    MOST_UNFINISHED = 8

    def __init__(self) -> None:
        self._newest = 0
        self._unfinished: dict[int, dict[int, bytes]] = {}

    def add(self, piece: Piece) -> Snapshot | None:
        if piece.snapshot <= self._newest:
            return None
        pieces = self._unfinished.setdefault(piece.snapshot, {})
        pieces[piece.place] = piece.content
        if len(pieces) < piece.pieces:
            if len(self._unfinished) > self.MOST_UNFINISHED:
                del self._unfinished[min(self._unfinished)]
            return None
        self._newest = piece.snapshot
        self._unfinished = {n: held for n, held in self._unfinished.items() if n > self._newest}
        inflater = zlib.decompressobj(WINDOW_BITS)
        try:
            body = b"".join(pieces[place] for place in sorted(pieces))
            plain = inflater.decompress(body, LARGEST_SNAPSHOT)
            require(inflater.eof, "a snapshot is cut short or too large")
            return _checked(Snapshot, decode(plain))
        except (zlib.error, StateError) as error:
            raise NetError(f"a damaged snapshot ({error})") from None
