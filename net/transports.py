"""What the protocol asks of a transport. Packets may be lost, repeated or reordered."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Protocol


class Listener(Protocol):
    """The server's end. A peer is any value that names one connection, and never a later one."""

    def receive(self, now: float) -> list[tuple[Hashable, bytes | None]]:
        """What has arrived, without waiting. None says that the peer has gone.

        `now` is the seconds for which the server has run.
        """

    def send(self, peer: Hashable, packet: bytes) -> None: ...

    def drop(self, peer: Hashable, reason: str) -> None:
        """End a connection, and try to tell the peer why."""

    def flush(self) -> None:
        """Everything for this tick has been given to `send`."""

    def close(self) -> None: ...


class Connection(Protocol):
    """A client's end."""

    closed: str | None
    """Why it ended, once it has."""

    def receive(self) -> list[bytes]:
        """What has arrived, without waiting."""

    def send(self, packet: bytes) -> None: ...

    def close(self) -> None: ...
