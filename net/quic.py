"""The real transport: QUIC's unreliable datagrams, on a socket that the game's loop pumps."""

from __future__ import annotations

import datetime
import hmac
import ipaddress
import logging
import os
import socket
import ssl
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from aioquic.buffer import Buffer
from aioquic.quic import events
from aioquic.quic.configuration import SMALLEST_MAX_DATAGRAM_SIZE, QuicConfiguration
from aioquic.quic.congestion.base import register_congestion_control
from aioquic.quic.congestion.reno import RenoCongestionControl
from aioquic.quic.connection import QuicConnection
from aioquic.quic.packet import QuicPacketType, pull_quic_header
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from gas.errors import GasError
from gas.net.addresses import Address
from gas.net.packets import LARGEST_PACKET, NetError

if TYPE_CHECKING:
    from gas.saving.encoding import FilePath

PROTOCOL = "gas"
LARGEST_DATAGRAM = 2048
MOST_READ = 4096
"""Datagrams at one go, so that a flood cannot hold up the tick for ever."""
MOST_FROM_ONE = 1024
"""Of those, for one connection."""
MOST_HANDSHAKES = 8
"""Begun at one go."""
MOST_STRANGERS = 128
"""Connections that have yet to show the token. A new one displaces the oldest."""
STRANGER_SECONDS = 10.0
LONGEST_BACKLOG = LARGEST_PACKET
"""Bytes. Past this, congestion is holding packets back, and newer ones are lost instead."""
LONGEST_HOLD = 0.1
"""Seconds for which acknowledgements wait to ride with the game's next packet."""
IDLE_SECONDS = 60.0
SOCKET_BUFFER = 2**21
SMALLEST_WINDOW = 16 * SMALLEST_MAX_DATAGRAM_SIZE
"""Bytes in flight."""

log = logging.getLogger("gas.net")


class FlooredReno(RenoCongestionControl):
    """Reno, with a window that always has room for a game's small and steady flow.

    At 5% loss and 200 ms, the usual floor of two packets delays input by more than a second.
    """

    def __init__(self, **details: Any) -> None:
        super().__init__(**details)
        self.congestion_window = SMALLEST_WINDOW

    def on_packets_lost(self, **details: Any) -> None:
        super().on_packets_lost(**details)
        self.ssthresh = self.congestion_window = max(self.congestion_window, SMALLEST_WINDOW)

    def on_persistent_congestion(self) -> None:
        super().on_persistent_congestion()
        self.congestion_window = SMALLEST_WINDOW


register_congestion_control(PROTOCOL, FlooredReno)


def fingerprint_of(certificate: x509.Certificate) -> str:
    return certificate.fingerprint(hashes.SHA256()).hex()


def _configuration(**options: Any) -> QuicConfiguration:
    return QuicConfiguration(
        alpn_protocols=[PROTOCOL],
        congestion_control_algorithm=PROTOCOL,
        max_datagram_frame_size=LARGEST_DATAGRAM,
        idle_timeout=IDLE_SECONDS,
        max_data=LARGEST_DATAGRAM,  # no stream is used, so none may claim memory
        max_stream_data=LARGEST_DATAGRAM,
        **options,
    )


def _open(host: str, port: int, bind: bool) -> tuple[socket.socket, Any]:
    try:
        if not (isinstance(host, str) and host and type(port) is int and 0 <= port < 2**16):
            raise OSError("give a host's name or address, and a port from 0 to 65535")
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
        # `localhost` has both kinds, and both ends must choose the same.
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        endpoint = socket.socket(family, socket.SOCK_DGRAM)
        try:
            endpoint.setblocking(False)
            endpoint.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, SOCKET_BUFFER)
            (endpoint.bind if bind else endpoint.connect)(address)
        except OSError:
            endpoint.close()
            raise
    except (OSError, ValueError) as error:
        raise NetError(
            f"cannot {'listen on' if bind else 'reach'} {host}:{port}: {error}"
        ) from None
    return endpoint, address


def _datagrams(endpoint: socket.socket) -> Iterator[tuple[bytes, Any]]:
    for _ in range(MOST_READ):
        try:
            yield endpoint.recvfrom(LARGEST_DATAGRAM)
        except BlockingIOError:
            return
        except OSError:
            continue  # word that some earlier datagram went astray; QUIC's timers deal with that


class Peer:
    """One QUIC connection, at either end."""

    def __init__(self, quic: QuicConnection, endpoint: socket.socket) -> None:
        self.quic, self.endpoint = quic, endpoint
        self.began_at = self._flushed_at = time.monotonic()
        self.is_ready = self.is_over = False
        self.ids: set[bytes] = set()
        self._timer: float | None = None
        self._is_due = True
        self._backlog = self._queued = 0

    def take(self, data: bytes, address: Any, now: float) -> None:
        self._is_due = True
        self._guarded(self.quic.receive_datagram, data, address, now)

    def events(self, now: float) -> Iterator[events.QuicEvent]:
        if self._timer is not None and self._timer <= now:
            self._is_due = True
            self._guarded(self.quic.handle_timer, now)
        return iter(self.quic.next_event, None)

    def send(self, packet: bytes) -> None:
        if self.is_ready and not self.quic.is_closing() and self._backlog <= LONGEST_BACKLOG:
            self.quic.send_datagram_frame(packet)
            self._queued += len(packet)
            self._is_due = True

    def accept_datagrams(self) -> bool:
        self._flushed_at = 0.0  # the end of the handshake must not wait
        self.is_ready = (self.quic.get_datagram_frame_capacity() or 0) >= LARGEST_PACKET
        if not self.is_ready:
            self.close("the other end does not take QUIC datagrams")
        return self.is_ready

    def close(self, reason: str) -> None:
        self._is_due, self.is_ready = True, False
        self.quic.close(reason_phrase=reason.encode(errors="replace")[:500].decode(errors="ignore"))

    def flush(self, is_connected: bool = False) -> None:
        now = time.monotonic()
        is_idle = self.is_ready and not (self._queued or self._backlog)
        if not self._is_due or (is_idle and now - self._flushed_at < LONGEST_HOLD):
            return
        self._flushed_at = now
        self._backlog, self._queued, self._is_due = self._backlog + self._queued, 0, False
        for data, address in self._guarded(self.quic.datagrams_to_send, now) or ():
            self._backlog = max(self._backlog - len(data), 0)
            with suppress(OSError):  # as good as lost on the way
                self.endpoint.send(data) if is_connected else self.endpoint.sendto(data, address)
        self._timer = self._guarded(self.quic.get_timer)

    def _guarded(self, call: Callable[..., Any], *arguments: Any) -> Any:
        """A fault in the QUIC library ends one connection, not the game."""
        try:
            return call(*arguments)
        except Exception:
            log.debug("a QUIC connection failed", exc_info=True)
            self.is_over = True
            return None


class QuicListener:
    def __init__(
        self, host: str, port: int, certificate: FilePath | None, key: FilePath | None
    ) -> None:
        self._settings = _configuration(is_client=False)
        if certificate is not None:
            try:
                self._settings.load_cert_chain(os.fspath(certificate), key and os.fspath(key))
            except (OSError, ValueError, TypeError, IndexError) as error:
                raise NetError(f"cannot use the certificate {certificate}: {error}") from None
            private, public = self._settings.private_key, self._settings.certificate.public_key()
            if private is None or private.public_key() != public:
                raise NetError(f"the certificate {certificate} needs its own private key")
        elif key is not None:
            raise GasError("a key needs its certificate")
        else:
            self._settings.certificate, self._settings.private_key = _self_signed()
        self._socket, _ = _open(host, port, bind=True)
        self._peers: dict[Peer, None] = {}
        self._strangers: dict[Peer, None] = {}
        self._by_id: dict[bytes, Peer] = {}

    def join_string(self, public_host: str | None, token: str, tick_rate: float) -> str:
        host, port, *_ = self._socket.getsockname()
        if ipaddress.ip_address(host).is_unspecified:
            host = socket.gethostname()
        pin = fingerprint_of(self._settings.certificate)
        return str(Address(public_host or host, port, token, pin, tick_rate))

    def receive(self, now: float) -> list[tuple[Hashable, bytes | None]]:
        now, counts, begun = time.monotonic(), dict[Peer, int](), 0
        for data, address in _datagrams(self._socket):
            try:
                header = pull_quic_header(Buffer(data=data), self._settings.connection_id_length)
            except ValueError:
                continue
            peer = self._by_id.get(header.destination_cid)
            if peer is None:
                is_first = header.packet_type == QuicPacketType.INITIAL
                sound = header.version in self._settings.supported_versions
                if not (is_first and sound and len(data) >= SMALLEST_MAX_DATAGRAM_SIZE):
                    continue
                if (begun := begun + 1) > MOST_HANDSHAKES:
                    continue
                peer = self._begin(header.destination_cid)
            counts[peer] = counts.get(peer, 0) + 1
            if counts[peer] <= MOST_FROM_ONE:
                peer.take(data, address, now)
        arrived: list[tuple[Hashable, bytes | None]] = []
        for peer in list(self._peers):
            was_ready = peer.is_ready
            arrived += [(peer, packet) for packet in self._packets_of(peer, now)]
            if peer in self._strangers and now - peer.began_at > STRANGER_SECONDS:
                peer.close("joining took too long")
            if (was_ready or peer.is_ready) and (peer.is_over or peer.quic.is_closing()):
                peer.is_ready = False
                arrived.append((peer, None))
            if peer.is_over:
                self._forget(peer)
        return arrived

    def _begin(self, first_id: bytes) -> Peer:
        if len(self._strangers) >= MOST_STRANGERS:
            self._forget(next(iter(self._strangers)))
        quic = QuicConnection(
            configuration=self._settings, original_destination_connection_id=first_id
        )
        peer = Peer(quic, self._socket)
        peer.ids = {first_id, quic.host_cid}
        self._by_id |= dict.fromkeys(peer.ids, peer)
        self._peers[peer] = self._strangers[peer] = None
        return peer

    def _packets_of(self, peer: Peer, now: float) -> Iterator[bytes]:
        for event in peer.events(now):
            if isinstance(event, events.DatagramFrameReceived):
                if peer.is_ready:
                    yield event.data
            elif isinstance(event, events.HandshakeCompleted):
                peer.accept_datagrams()
            elif isinstance(event, events.ConnectionIdIssued):
                peer.ids.add(event.connection_id)
                self._by_id[event.connection_id] = peer
            elif isinstance(event, events.ConnectionIdRetired):
                peer.ids.discard(event.connection_id)
                self._by_id.pop(event.connection_id, None)
            elif isinstance(event, events.ConnectionTerminated):
                peer.is_over = True
            elif isinstance(event, events.StreamDataReceived):
                peer.quic.close(reason_phrase="this protocol has no streams")

    def _forget(self, peer: Peer) -> None:
        peer.is_ready = False
        del self._peers[peer]
        self._strangers.pop(peer, None)
        for known in peer.ids:
            self._by_id.pop(known, None)

    def send(self, peer: Any, packet: bytes) -> None:
        self._strangers.pop(peer, None)  # the server speaks only to those that it has let in
        peer.send(packet)

    def drop(self, peer: Any, reason: str) -> None:
        peer.close(reason)

    def flush(self) -> None:
        for peer in self._peers:
            peer.flush()

    def close(self) -> None:
        self.flush()
        self._socket.close()


class QuicConnectionEnd:
    """It sends nothing of the game's, the token least of all, until the server is proved."""

    def __init__(self, address: Address, authorities: FilePath | None) -> None:
        settings = _configuration(is_client=True, server_name=address.host)
        if address.pin is not None:
            # TLS still makes the server prove that it holds the key of the certificate it shows.
            settings.verify_mode = ssl.CERT_NONE
        elif authorities is not None:
            try:
                with open(authorities, "rb") as file:
                    settings.cadata = file.read()
                x509.load_pem_x509_certificates(settings.cadata)
            except (OSError, ValueError) as error:
                raise NetError(f"cannot read the authorities in {authorities}: {error}") from None
        self.closed: str | None = None
        self._pin = address.pin
        self._socket, self._server = _open(address.host, address.port, bind=False)
        self._peer = Peer(QuicConnection(configuration=settings), self._socket)
        self._peer.quic.connect(self._server, time.monotonic())
        self._peer.flush(True)

    def receive(self) -> list[bytes]:
        peer, now, arrived = self._peer, time.monotonic(), []
        if self.closed is not None:
            return []
        for data, _ in _datagrams(self._socket):
            peer.take(data, self._server, now)
        for event in peer.events(now):
            if isinstance(event, events.DatagramFrameReceived) and peer.is_ready:
                arrived.append(event.data)
            elif isinstance(event, events.HandshakeCompleted):
                shown = fingerprint_of(event.peer_certificates[0])
                if self._pin is None or hmac.compare_digest(shown, self._pin):
                    peer.accept_datagrams()
                else:
                    self.closed = "the server's certificate is not the one in the join string"
            elif isinstance(event, events.ConnectionTerminated):
                self.closed = self.closed or event.reason_phrase or "the connection ended"
        peer.flush(True)
        if peer.is_over:
            self.closed = self.closed or "the connection failed"
        return arrived

    def send(self, packet: bytes) -> None:
        if self.closed is None:
            self._peer.send(packet)
            self._peer.flush(True)

    def close(self) -> None:
        if self._socket.fileno() >= 0:
            self.closed = self.closed or "it was closed"
            self._peer.close("the client left")
            self._peer.flush(True)
            self._socket.close()


def _self_signed() -> tuple[x509.Certificate, ec.EllipticCurvePrivateKey]:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "gas server")])
    now = datetime.datetime.now(datetime.UTC)
    builder = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - datetime.timedelta(days=1),
        not_valid_after=now + datetime.timedelta(days=365),
    )
    return builder.sign(key, hashes.SHA256()), key
