"""`Client`: it sends input, predicts its own character, and mirrors the rest."""

from __future__ import annotations

import itertools
import math
import time
from collections import deque
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from gas.errors import GasError
from gas.movement import CrowdMovement
from gas.net import commands, handshake, owner, packets, views
from gas.net.addresses import Address, quic_transport
from gas.net.announcing import Announcer
from gas.net.clock import Clock
from gas.net.commands import MOST_ACTIONS, RELEASE, Command
from gas.net.effects import Burst, SeenEffect, checked_burst
from gas.net.limits import within
from gas.net.mirror import Mirror, Moment
from gas.net.packets import Inputs, NetError, Piece, Snapshot, Welcome, require
from gas.net.players import OLDEST_BASELINE
from gas.net.prediction import Predictor
from gas.saving import encode
from gas.saving.checking import require_tick
from gas.state import State, Tables
from gas.world import TICK_SLACK, World

if TYPE_CHECKING:
    from gas.component import AbilitySystemComponent
    from gas.crowd import Crowd
    from gas.engine.vectors import FloatArray
    from gas.library import Library
    from gas.net.transports import Connection
    from gas.saving.encoding import FilePath

MOST_WAITING_ACTIONS = 1024
COMMAND_BYTES = packets.LARGEST_PACKET - 40
"""What is left of a packet after its other fields."""


class Scene(NamedTuple):
    """Everything that has a position, as it should be drawn now."""

    crowd: Crowd
    positions: FloatArray
    facings: FloatArray
    """Degrees."""


class Known(NamedTuple):
    """What a snapshot said, kept as a baseline for later ones."""

    own: Tables
    view: views.View


class Client:
    """Give it input, call `advance` each frame, and read `world` as you would any other.

    `ticket` is an earlier client's, to get that one's character back. A correction is drawn as a
    slide that takes about `smoothing` seconds, unless it is longer than `snap_distance`.
    """

    def __init__(
        self,
        library: Library,
        connection: Connection,
        token: str,
        *,
        tick_rate: float = 60,
        ticket: str | None = None,
        smoothing: float = 0.1,
        snap_distance: float = 500,
        timeout: float = 5,
    ) -> None:
        world = self.world = World(library, tick_rate)
        handshake.require_tick_rate(world)
        world.engine.has_authority = False
        for number in owner.unpredicted_in(library):
            world.engine.ability(library.abilities.spellings[number - 1]).script = None
        self.connection = connection
        self.ticket = None if ticket is None else handshake.checked_secret(ticket, "ticket")
        self.closed: str | None = None
        """Why the connection ended, or was refused."""
        token = handshake.checked_secret(token, "token")
        self._hello = packets.pack(handshake.hello(world, token, self.ticket or ""))
        self._smoothing = within(smoothing, "smoothing", 0, 60)
        self._snap_distance = within(snap_distance, "snap_distance", 0, math.inf)
        self._timeout = within(timeout, "timeout", 0.1, 3600)
        self._clock = Clock(tick_rate)
        self._announcer = Announcer(world)
        self._mirror = Mirror(world, self._announcer, self._snap_distance)
        self._predictor = Predictor(world, self._announcer, self._mirror, self._fail)
        self._assembler = packets.Assembler()
        self._known: dict[int, Known] = {0: Known({}, views.NOTHING)}
        self._latest: Snapshot | None = None
        self._welcomed = False
        self._silence, self._next_packet = 0.0, 0.0
        self._error: Exception | None = None
        self._stick = (0, 0)
        self._yaw: int | None = None
        self._stamped: Any = ((0, 0), None)
        self._actions: deque[tuple[int, Any]] = deque()
        self._unreceived: deque[tuple[Command, int]] = deque()  # each with its size
        self._received = 0
        self._last_move, self._offset = np.zeros(3), np.zeros(3)

    # What the game reads.

    @property
    def is_playing(self) -> bool:
        """Whether the server's first snapshot has come, and the connection lasts."""
        return self._latest is not None and self.closed is None

    @property
    def character(self) -> AbilitySystemComponent | None:
        """The player's own, once all of its state is here."""
        entity = 0 if self._latest is None else self._latest.character
        return self.world.entity(entity) if self.world.engine.entities.row_of(entity) else None

    @property
    def corrections(self) -> int:
        """How many times the server's state has differed from the prediction."""
        return self._predictor.corrections

    @property
    def round_trip(self) -> float:
        """Seconds, with the wait for each side's next frame."""
        return self._clock.round_trip / self.world.tick_rate

    def scene(self) -> Scene:
        movement, character = self._mirror.movement, self._predictor.character
        if movement is None:
            return Scene(self.world.crowd([]), np.zeros((0, 3)), np.zeros(0))
        crowd = self.world.crowd_in(movement.members.rows())
        bodies = CrowdMovement(crowd)
        positions = np.array(bodies.position)
        if character is not None:
            unplayed = 1 - max(self._clock.predicted - self.world.tick, 0.0)
            positions[crowd.ids == character.id] += self._offset - unplayed * self._last_move
        return Scene(crowd, positions, bodies.facing)

    def effects_on(self, entity: AbilitySystemComponent) -> list[SeenEffect]:
        """The effects that this client is told of: its own character's, or a `full` entity's."""
        return self._mirror.effects_on(entity.id) or [
            SeenEffect(e.name, e.stacks, e.remaining, e.level, e.source, e.inhibited)
            for e in entity.active_effects()
        ]

    # Input. It takes effect in the next tick.

    def move(self, x: float, y: float) -> None:
        """Set the stick, which holds until it is changed."""
        self._stick = commands.to_stick(x, y)

    def look(self, yaw: float) -> None:
        """Point the camera, in degrees. The body turns as its `facing` setting says."""
        self._yaw = commands.to_yaw(yaw)

    def press(self, tag: str, target: object = None) -> None:
        """Press an input, aimed at an entity, a `Point` or a `Direction`."""
        self._act(tag, commands.to_target(self.world, target))

    def release(self, tag: str) -> None:
        self._act(tag, RELEASE)

    def _act(self, tag: str, target: Any) -> None:
        if len(self._actions) >= MOST_WAITING_ACTIONS:
            raise GasError(
                f"{MOST_WAITING_ACTIONS} presses are waiting; a tick takes {MOST_ACTIONS}"
            )
        position = self.world.library.tags.position(tag)
        if self.closed is None:
            self._actions.append((position, target))

    # The connection.

    def close(self) -> None:
        self._end("you left")

    def _end(self, reason: str) -> None:
        if self.closed is None:
            self.closed = "".join(c if c.isprintable() else "?" for c in reason[:500])
            self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def advance(self, seconds: float) -> None:
        """Let a frame pass. If the game's code raises, the frame finishes first."""
        seconds = within(seconds, "seconds", 0, 1e9)
        self.world.require_idle("advance the client")
        if self.closed is not None:
            return
        self._clock.run(seconds * self.world.tick_rate)
        self._offset *= math.exp(-seconds / self._smoothing) if self._smoothing else 0.0
        # A long frame of the game's own is not the server's silence.
        self._silence += min(seconds, self._timeout / 4)
        try:
            self._receive()
            self._mirror.play(self._clock.shown)
        except GasError as error:
            self._end(str(error) if self._latest is None else f"the server sent {error}")
        self._tell_listeners()
        if self.connection.closed is not None:
            self._end(self.connection.closed)
        elif self._silence > self._timeout:
            self._end(f"the server did not answer for {self._timeout:g} s")
        self._predict()
        self._send()
        raised, self._error = self._error, None
        if raised is not None:
            raise raised

    def _fail(self, error: Exception) -> None:
        self._error = self._error or error

    def _tell_listeners(self) -> None:
        try:
            self._announcer.flush()
        except Exception as error:
            self._fail(error)

    def _receive(self) -> None:
        previous, bursts = self._latest, list[Burst]()
        for packet in self.connection.receive():
            message = packets.unpack(packet)
            if isinstance(message, Welcome):
                self._accept(message)
            else:
                require(isinstance(message, Piece) and self._welcomed, "a packet out of turn")
                if isinstance(message, Piece) and (snapshot := self._assembler.add(message)):
                    bursts += self._read(message.snapshot, snapshot)
        if self._latest is not None and self._latest is not previous:
            self._reconcile(self._latest, previous)
            for burst in bursts:
                self._announcer.burst(burst)

    def _accept(self, welcome: Welcome) -> None:
        if not self._welcomed:
            require(
                welcome.interval > 0 and 1e-6 <= welcome.precision <= 1e6, "a malformed Welcome"
            )
            handshake.adopt_terrain(self.world, welcome.terrain)
            self.ticket, self._predictor.interval = welcome.ticket, welcome.interval
            self._mirror.precision = welcome.precision
            self._welcomed, self._silence, self._next_packet = True, 0.0, 0.0

    def _read(self, number: int, snapshot: Snapshot) -> list[Burst]:
        """Take in one snapshot. Returns its new cues on the predicted character."""
        last_tick = -1 if self._latest is None else self._latest.tick
        applied = 0 if self._latest is None else self._latest.applied
        require_tick(snapshot.tick, self.world.tick_rate)
        require(snapshot.tick > last_tick and snapshot.baseline in self._known, "a stray snapshot")
        sent = self._received + len(self._unreceived)
        counted = applied <= snapshot.applied <= snapshot.received
        require(
            counted and self._received <= snapshot.received <= sent, "a wrong count of commands"
        )
        known = self._known[snapshot.baseline]
        view = self._mirror.checked(views.changed(known.view, snapshot.view), known.view)
        own = owner.changed(known.own, snapshot.own)
        oldest = max(snapshot.baseline, number - OLDEST_BASELINE)
        self._known = {n: kept for n, kept in self._known.items() if n == 0 or n >= oldest}
        self._known[number] = Known(own, view)
        bursts = [checked_burst(self.world.engine, fields) for fields in snapshot.cues]
        bursts = [burst for burst in bursts if burst.tick > last_tick]
        predicted = snapshot.character if own else 0
        self._mirror.add(Moment(snapshot.tick, view, [b for b in bursts if b.entity != predicted]))
        for _ in range(snapshot.received - self._received):
            self._unreceived.popleft()
        self._latest, self._received, self._silence = snapshot, snapshot.received, 0.0
        self._clock.hear(snapshot, self._predictor.interval)
        return [burst for burst in bursts if burst.entity == predicted]

    def _reconcile(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        start = 0 if previous else math.floor(self._clock.predicted)
        truth, before = State(snapshot.tick, self._known[max(self._known)].own), self._position()
        self._predictor.reconcile(truth, snapshot.applied, start)
        if previous is None:
            self._mirror.play(self._clock.shown, at_once=True)
        if previous is None or previous.character != snapshot.character:
            self._stamped = None  # a new character has yet to feel the stick
            self._last_move, self._offset = np.zeros(3), np.zeros(3)
        elif (after := self._position()) != before:
            self._offset += np.subtract(before, after)
            if not self._smoothing or math.hypot(*self._offset) > self._snap_distance:
                self._offset[:] = 0

    def _position(self) -> tuple[float, float, float]:
        movement, row = self._mirror.movement, self.world.engine.predicted_row
        if movement is None or not movement.members.has(row):
            return 0.0, 0.0, 0.0
        return movement.bodies.x.v[row], movement.bodies.y.v[row], movement.bodies.z.v[row]

    def _predict(self) -> None:
        while self.is_playing and self.world.tick + 1 <= self._clock.predicted + TICK_SLACK:
            before = self._position()
            self._predictor.step(self._stamp())
            self._last_move = np.subtract(self._position(), before)

    def _stamp(self) -> list[Command]:
        """This tick's command, if the input has changed."""
        if not self._actions and self._stamped == (self._stick, self._yaw):
            return []
        yaw = None if self._stamped and self._stamped[1] == self._yaw else self._yaw
        actions = [self._actions.popleft() for _ in range(min(len(self._actions), MOST_ACTIONS))]
        command = Command(self.world.tick, *self._stick, yaw, tuple(actions))
        self._stamped = self._stick, self._yaw
        self._unreceived.append((command, len(encode(command))))
        self._predictor.commands.append(command)
        return [command]

    def _send(self) -> None:
        clock, rate = self._clock, self.world.tick_rate
        if self.closed is not None or clock.local + TICK_SLACK < self._next_packet:
            return
        gap = min(rate / 20, 1.0)
        self._next_packet = max(self._next_packet + gap, clock.local + gap / 2)
        if not self._welcomed:
            self.connection.send(self._hello)
            return
        sizes = itertools.accumulate(size for _, size in self._unreceived)
        fitting = itertools.takewhile(lambda total: total <= COMMAND_BYTES, sizes)
        oldest = tuple(item[0] for _, item in zip(fitting, self._unreceived, strict=False))
        inputs = Inputs(clock.next_packet(), max(self._known), self._received, oldest)
        self.connection.send(packets.pack(inputs))


def join(
    library: Library,
    join_string: str,
    *,
    authorities: FilePath | None = None,
    wait: bool = True,
    **options: Any,
) -> Client:
    """Connect over QUIC and, if `wait`, return once play has begun. `options` go to `Client`.

    With no pin in the string, the server's certificate must be for its host name and be signed by
    a public authority, or by one in the PEM file `authorities`.
    """
    address = Address.parse(join_string)
    connection = quic_transport().QuicConnectionEnd(address, authorities)
    try:
        client = Client(library, connection, address.token, tick_rate=address.tick_rate, **options)
        last = time.monotonic()
        while wait and not client.is_playing:
            time.sleep(0.005)
            last, before = time.monotonic(), last
            client.advance(last - before)
            if client.closed is not None:
                raise NetError(f"cannot join {address.place}: {client.closed}")
    except BaseException:
        connection.close()
        raise
    return client
