"""`Server`: it owns the world, acts on players' input, and tells each what it may see."""

from __future__ import annotations

import logging
import math
import secrets
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Self, TypeVar

from gas.component import AbilitySystemComponent
from gas.errors import GasError
from gas.net import handshake, owner, packets, views
from gas.net.addresses import LOOPBACK, quic_transport
from gas.net.commands import Performer
from gas.net.effects import Bursts
from gas.net.limits import within
from gas.net.observing import FULL, MIXED, Observer, Viewer
from gas.net.packets import Hello, Inputs, NetError, Welcome
from gas.net.players import Player, Sent, Session
from gas.world import TICK_SLACK, World

if TYPE_CHECKING:
    from gas.events import Cue
    from gas.net.transports import Listener
    from gas.saving.encoding import FilePath

L = TypeVar("L", bound="Listener")
Spawner = Callable[[Player], AbilitySystemComponent | None]

LONGEST_CATCH_UP = 0.25
"""Seconds that one `advance` makes up; the rest of a stall is dropped."""
MOST_LATE_COMMANDS = 4
"""Of one player's, in a tick."""

log = logging.getLogger("gas.net")


class Server:
    """Call `advance` in place of the world's. Between calls, change the world as you like.

    `spawn` is an archetype's name, or a function that gives a new player a character or None.
    `on_leave` is called when a player has been gone for `linger` seconds; by default, their
    character is despawned.
    """

    def __init__(
        self,
        world: World,
        spawn: str | Spawner,
        *,
        token: str | None = None,
        on_leave: Callable[[Player], object] | None = None,
        most_players: int = 64,
        interest_radius: float = 5000,
        most_visible: int = 1024,
        send_rate: float = 20,
        precision: float = 0.25,
        public_columns: Sequence[str] = (),
        timeout: float = 5,
        linger: float = 30,
    ) -> None:
        if not isinstance(world, World) or not world.has_authority:
            raise GasError(f"a Server needs a World of its own, not {world!r:.60}")
        handshake.require_tick_rate(world)
        if not callable(spawn):
            world.library.archetypes.position(spawn)
        self.world = world
        token = secrets.token_urlsafe(16) if token is None else token
        self.token = handshake.checked_secret(token, "token")
        self.players: list[Player] = []
        """Those who are connected, and those who may yet come back."""
        self._spawn, self._on_leave = spawn, on_leave
        self._most_players = within(most_players, "most_players", 1, 4096)
        self._timeout = within(timeout, "timeout", 0.1, 3600)
        self._linger = within(linger, "linger", 0, math.inf)
        self._interval = max(round(world.tick_rate / within(send_rate, "send_rate", 1, 1000)), 1)
        self._precision = within(precision, "precision", 1e-6, 1e6)
        self._sight = (
            within(interest_radius, "interest_radius", 0, 1e100),
            int(within(most_visible, "most_visible", 1, views.MOST_VISIBLE)),
            self._precision,
            public_columns,
        )
        self._listeners: list[Listener] = []
        self._sessions: dict[tuple[Listener, Hashable], Session] = {}
        self._cues: list[Cue] = []
        self._ticks = self._joined = 0
        self._owed = self._stalled = 0.0
        self._fit_world()
        world.signals.cue.connect(self._note_cue)

    def _fit_world(self) -> None:
        self._library, self._tick = self.world.library, self.world.tick
        self._terrain = handshake.terrain_of(self.world)
        self._terrain_digest = handshake.terrain_digest(self.world)
        self._observer = Observer(self.world, *self._sight)
        self._performer = Performer(self.world, _log_error)
        self._unpredicted = owner.unpredicted_in(self._library)

    # Transports.

    def attach(self, listener: L) -> L:
        """Take clients from a `Link`, or from a transport of your own."""
        self._listeners.append(listener)
        return listener

    def listen(
        self,
        host: str = LOOPBACK,
        port: int = 0,
        *,
        public_host: str | None = None,
        certificate: FilePath | None = None,
        key: FilePath | None = None,
    ) -> str:
        """Take clients over QUIC, and return the join string. Port 0 is any that is free.

        Without the PEM files `certificate` and `key`, it makes a certificate for this run.
        """
        listener = self.attach(quic_transport().QuicListener(host, port, certificate, key))
        return str(listener.join_string(public_host, self.token, self.world.tick_rate))

    def close(self) -> None:
        """Drop every client and stop listening. The world is left as it is."""
        for session in list(self._sessions.values()):
            self._drop(session, "the server closed")
        for listener in self._listeners:
            listener.close()
        self._listeners.clear()
        self.world.signals.cue.disconnect(self._note_cue)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    # Players.

    def possess(self, player: Player, character: AbilitySystemComponent | None) -> None:
        """Give a player another character, or none."""
        if character is not None:
            if (
                not isinstance(character, AbilitySystemComponent)
                or character.world is not self.world
            ):
                raise GasError(f"a character is an entity of this world, not {character!r:.60}")
            for other in self.players:
                if other is not player and other.character == character:
                    raise GasError(
                        f"{character} is player {other.number}'s; take it from them first"
                    )
        old, player.possessed = player.character, character
        if old is not None and old != character:
            self._performer.let_go(old)

    def kick(self, player: Player, reason: str = "you were removed from the game") -> None:
        """Remove a player at once. Their ticket no longer brings their character back."""
        if player.session is not None:
            self._drop(player.session, reason)
        if player in self.players:
            self.players.remove(player)
            if self._on_leave is not None:
                self._on_leave(player)
            elif player.character is not None:
                self.world.despawn(player.character)

    def _drop(self, session: Session, reason: str) -> None:
        player = session.player
        log.info("player %d left: %s", player.number, reason)
        del self._sessions[session.listener, session.peer]
        session.listener.drop(session.peer, reason)
        player.session, player.left_because, player.left_at = None, reason, self._now
        if player.character is not None:
            self._performer.let_go(player.character)

    def _admit(self, listener: Listener, peer: Hashable, hello: Hello) -> Session:
        handshake.require_welcome(self.world, self.token, hello)
        returning = (p for p in self.players if handshake.is_same_secret(hello.ticket, p.ticket))
        player = next(returning, None) or self._new_player()
        if player.session is not None:
            self._drop(player.session, "you joined again from elsewhere")
        session = Session(self.world, player, listener, peer, self._now)
        player.session = self._sessions[listener, peer] = session
        player.left_because = None
        log.info("player %d joined, as %s", player.number, player.character or "a spectator")
        return session

    def _new_player(self) -> Player:
        absent = [player for player in self.players if not player.is_connected]
        packets.require(absent or len(self.players) < self._most_players, "the server is full")
        try:
            if len(self.players) >= self._most_players:
                self.kick(min(absent, key=lambda player: player.left_at))
            player, spawn = Player(self._joined + 1), self._spawn
            self.possess(player, spawn(player) if callable(spawn) else self.world.spawn(spawn))
        except NetError:
            raise
        except Exception as error:
            _log_error(error)
            raise NetError("the server could not make a character") from error
        self._joined += 1
        self.players.append(player)
        return player

    # Time.

    @property
    def _now(self) -> float:
        return self._ticks / self.world.tick_rate

    def advance(self, seconds: float) -> int:
        """Let time pass, and return how many ticks that made. The remainder is carried over."""
        rate = self.world.tick_rate
        self._owed += within(seconds, "seconds", 0, 1e9) * rate
        due = math.floor(self._owed + TICK_SLACK)
        ticks = min(due, math.ceil(LONGEST_CATCH_UP * rate))
        self._owed -= due
        self._stalled += (due - ticks) / rate
        if ticks == 0:
            self._receive()
            self._flush()
        self.step(ticks)
        return ticks

    def step(self, ticks: int = 1) -> None:
        """Run whole ticks. If the game's code raises, its tick finishes and the rest do not run."""
        for _ in range(int(within(ticks, "ticks", 0, 2**53))):
            self._ticks += 1
            self._receive()
            self._expire()
            self._perform()
            try:
                self.world.step()
            finally:
                self._tick = self.world.tick
                if self._tick % self._interval == 0:
                    self._send()
                self._flush()

    def _receive(self) -> None:
        world = self.world
        world.require_idle("run the server")
        changed = world.library is not self._library or world.tick < self._tick
        if changed or handshake.terrain_of(world) is not self._terrain:
            self._fit_world()
            for session in list(self._sessions.values()):
                self._drop(session, "the server's world was replaced; join again")
        for listener in self._listeners:
            refused = set()
            for peer, packet in listener.receive(self._now):
                if peer in refused:
                    continue
                try:
                    self._read(listener, peer, packet)
                except NetError as error:
                    refused.add(peer)
                    if (listener, peer) in self._sessions:
                        self._drop(self._sessions[listener, peer], f"it sent {error}")
                    else:
                        log.debug("refused a client: %s", error)
                        listener.drop(peer, str(error))

    def _read(self, listener: Listener, peer: Hashable, packet: bytes | None) -> None:
        session = self._sessions.get((listener, peer))
        if packet is None:
            if session is not None:
                self._drop(session, "the connection ended")
            return
        if session is not None:
            session.count_packet(self._now + self._stalled)
        message = packets.unpack(packet)
        if isinstance(message, Inputs) and session is not None:
            session.take(message, self._now)
        elif isinstance(message, Hello):
            session = session or self._admit(listener, peer, message)
            terms = self._interval, self._precision, self._terrain_digest
            listener.send(peer, packets.pack(Welcome(session.player.ticket, *terms)))
        else:
            raise NetError("a packet out of turn")

    def _expire(self) -> None:
        now = self._now
        for player in list(self.players):
            if player.session is None:
                if now - player.left_at >= self._linger:
                    self.kick(player)
            elif now - player.session.acknowledged_at > self._timeout:
                self._drop(player.session, f"it was not heard from for {self._timeout:g} s")

    def _perform(self) -> None:
        tick, sessions = self.world.tick, list(self._sessions.values())
        for _ in range(MOST_LATE_COMMANDS):
            sessions = [s for s in sessions if s.queue and s.queue[0].tick <= tick]
            if not sessions:
                return
            orders = [(session.player.character, session.next_command()) for session in sessions]
            self._performer.perform([(who, order) for who, order in orders if who is not None])

    def _note_cue(self, cue: Cue) -> None:
        if cue.phase == "executed" and self._sessions:
            self._cues.append(cue)

    def _send(self) -> None:
        cues, self._cues = self._cues, []
        # A client's first `Inputs` shows that its welcome arrived.
        sessions = [session for session in self._sessions.values() if session.echo]
        if not sessions:
            return
        viewers = [self._viewer(session) for session in sessions]
        bursts = Bursts(self.world, cues)
        for session, viewer, cut in zip(
            sessions, viewers, self._observer.cuts(viewers), strict=True
        ):
            character = session.player.character if viewer.is_predicted else None
            own = {} if character is None else owner.state_of(character, self._unpredicted)
            try:
                session.send(
                    Sent(self._tick, own, cut), bursts.among(cut.ids, viewer.seen, viewer.character)
                )
            except NetError as error:
                self._drop(session, str(error))

    def _viewer(self, session: Session) -> Viewer:
        player, movement = session.player, self._observer.movement
        character = player.character
        if character is None:
            return Viewer(*player.viewpoint, 0, False, session.seen)
        if movement is not None and movement.members.has(character.row):
            player.viewpoint = (
                movement.bodies.x.v[character.row],
                movement.bodies.y.v[character.row],
            )
        mode = self._observer.modes[self.world.engine.archetype.v[character.row]]
        return Viewer(*player.viewpoint, character.id, mode in (FULL, MIXED), session.seen)

    def _flush(self) -> None:
        for listener in self._listeners:
            listener.flush()


def _log_error(error: Exception) -> None:
    log.error("the game's code raised, and play goes on", exc_info=error)
