"""A player, who outlasts a connection, and the server's record of one connection."""

from __future__ import annotations

import secrets
from collections import deque
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

from gas.net import commands, frames, owner
from gas.net.commands import Command
from gas.net.effects import MOST_CUES, Burst
from gas.net.packets import Inputs, Snapshot, require, split

if TYPE_CHECKING:
    from gas.component import AbilitySystemComponent
    from gas.net.transports import Listener
    from gas.state import Tables
    from gas.world import World

FURTHEST_AHEAD = 3.0
"""Seconds. A command for a later tick than this is left for the client to send again."""
OLDEST_BASELINE = 64
"""Snapshots. A client that is further behind is sent everything."""
OLDEST_CUE = 1.0
"""Seconds for which an `executed` cue is repeated, if it is not acknowledged."""
PACKET_BURST = 600
PACKETS_PER_TICK = 4
REMEMBERED = 64
"""How many packets back a duplicate is recognised."""
REMEMBERED_BITS = 2**REMEMBERED - 1


class Player:
    """Somebody who has joined. Give them a character with `server.possess`."""

    def __init__(self, number: int) -> None:
        self.number = number
        """1 for the first to join, and so on."""
        self.viewpoint = (0.0, 0.0)
        """The centre of what they see. It follows their character while that has a position."""
        self.left_because: str | None = None
        """Why their connection ended, while they have none."""
        self.ticket = secrets.token_urlsafe(16)
        self.session: Session | None = None
        self.left_at = 0.0
        self.possessed: AbilitySystemComponent | None = None

    @property
    def character(self) -> AbilitySystemComponent | None:
        """None if they have none, or if it has been despawned."""
        return self.possessed if self.possessed is not None and self.possessed.exists else None

    @property
    def is_connected(self) -> bool:
        return self.session is not None

    def __repr__(self) -> str:
        return f"<Player {self.number}: {self.character or 'no character'}>"


class Sent(NamedTuple):
    tick: int
    own: Tables
    cut: frames.Cut


NOTHING_SENT = Sent(0, {}, frames.NO_CUT)


class Session:
    def __init__(
        self, world: World, player: Player, listener: Listener, peer: Hashable, now: float
    ) -> None:
        self.world, self.player, self.listener, self.peer = world, player, listener, peer
        self.acknowledged_at = now
        self.queue: deque[Command] = deque()
        self.received = 0
        self.echo = 0
        self.seen = frames.NO_CUT.ids
        self._last_stamp = world.tick - 1
        self._echo_tick = self._heard = self._recent = 0
        self._number = self._baseline = 0
        self._history: dict[int, Sent] = {}
        self._cues: list[Burst] = []
        self._allowance = float(PACKET_BURST)
        self._counted_at: float | None = None

    def count_packet(self, real_time: float) -> None:
        """`real_time` runs on while the server stalls, so that what piles up is no flood."""
        if self._counted_at is not None and real_time > self._counted_at:
            rate = PACKETS_PER_TICK * max(self.world.tick_rate, 30)
            earned = (real_time - self._counted_at) * rate
            self._allowance = min(self._allowance + earned, max(PACKET_BURST, earned))
        self._counted_at = real_time
        self._allowance -= 1
        require(self._allowance >= 0, "a flood of packets")

    def take(self, inputs: Inputs, now: float) -> None:
        require(inputs.snapshot <= self._number, "an acknowledgement of what was never sent")
        require(inputs.first <= self.received, "a gap in the commands")
        self._note_arrival(inputs.number)
        if inputs.snapshot > self._baseline:
            self._baseline, self.acknowledged_at = inputs.snapshot, now
        for fields in inputs.commands[self.received - inputs.first :]:
            command = commands.checked(fields, len(self.world.library.tags))
            require(command.tick > self._last_stamp, "a second command for a tick")
            if command.tick > self.world.tick + FURTHEST_AHEAD * self.world.tick_rate:
                break
            self._last_stamp = command.tick
            self.queue.append(command)
            self.received += 1

    def _note_arrival(self, number: int) -> None:
        if number > self.echo:
            self._recent = (self._recent << min(number - self.echo, REMEMBERED)) & REMEMBERED_BITS
            self.echo, self._echo_tick = number, self.world.tick
        age = self.echo - number
        if age < REMEMBERED and not self._recent >> age & 1:
            self._recent |= 1 << age
            self._heard += 1

    def next_command(self) -> Command:
        """A target that the player was never shown becomes one that does not exist."""
        command = self.queue.popleft()
        if command.actions and any(type(target) is int for _, target in command.actions):
            actions = tuple((tag, self._vetted(target)) for tag, target in command.actions)
            return command._replace(actions=actions)
        return command

    def _vetted(self, target: Any) -> Any:
        character = self.player.character
        if type(target) is not int or (character is not None and target == character.id):
            return target
        return target if any(target in sent.cut.ids for sent in self._history.values()) else -1

    def send(self, now: Sent, cues: list[Burst]) -> None:
        tick, history, character = self.world.tick, self._history, self.player.character
        self._number += 1
        oldest = max(self._baseline, self._number - OLDEST_BASELINE)
        for number in [number for number in history if number < oldest]:
            del history[number]
        baseline = self._baseline if self._baseline in history else 0
        known = history.get(baseline, NOTHING_SENT)
        history[self._number], self.seen = now, now.cut.ids
        since = max(known.tick, tick - OLDEST_CUE * self.world.tick_rate)
        self._cues = [cue for cue in (*self._cues, *cues) if cue.tick > since][-MOST_CUES:]
        snapshot = Snapshot(
            *(tick, baseline, self.received, self.received - len(self.queue)),
            *(self.echo, self._echo_tick, self._heard, 0 if character is None else character.id),
            owner.changes(known.own, now.own),
            frames.changes(known.cut, now.cut),
            tuple(self._cues),
        )
        for packet in split(self._number, snapshot):
            self.listener.send(self.peer, packet)
