"""Effects and cues as they travel to clients that do not simulate them."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gas import plain
from gas.engine import lifetime
from gas.engine.aggregation import held_magnitude
from gas.engine.vectors import int_array, to_ints
from gas.net.packets import require
from gas.net.views import locate
from gas.saving.checking import require_frozen

if TYPE_CHECKING:
    from gas.component import AbilitySystemComponent
    from gas.engine.state import Engine
    from gas.engine.vectors import BoolArray, IntArray
    from gas.events import Cue
    from gas.world import World

MOST_CUES = 256
"""Of the `executed` kind, in one snapshot."""


class SeenEffect(NamedTuple):
    """An effect on an entity whose replication is `full`."""

    name: str
    stacks: int
    remaining: float
    level: float
    source: AbilitySystemComponent | None
    inhibited: bool


class Lasting(NamedTuple):
    """An active effect. If it is sent only for its cues, it has 0 stacks and no end."""

    serial: int
    effect: int
    source: int
    level: float
    magnitude: float
    stacks: int
    ends_at: int
    active: bool
    context: Any


class Burst(NamedTuple):
    """An `executed` cue."""

    tick: int
    """That of the first snapshot to carry it."""
    entity: int
    tag: int
    effect: int
    source: int
    magnitude: float
    level: float
    context: Any


def lasting_on(engine: Engine, rows: IntArray, in_full: BoolArray) -> dict[int, list[Lasting]]:
    """By id: every effect of the rows that are `in_full`, and those with a cue on of the rest."""
    pool, found = engine.effects, dict[int, list[Lasting]]()
    cued = np.array([bool(effect and effect.cues) for effect in engine.effects_by_number])
    if not (cued.any() or in_full.any()):
        return found
    slots, detailed = pool.of_all(to_ints(rows)), set(rows[in_full].tolist())
    wanted = cued[pool.effect.read(slots)] & (pool.active.read(slots) != 0)
    if detailed:
        wanted |= np.isin(pool.owner.read(slots), rows[in_full])
    for slot in int_array(slots)[wanted].tolist():
        effect, row = engine.effect_in(slot), pool.owner.v[slot]
        size = held_magnitude(engine, effect.held[0], slot) if effect.held and effect.cues else 0.0
        record = Lasting(
            serial=pool.serial.v[slot],
            effect=effect.number,
            source=pool.source.v[slot],
            level=pool.level.v[slot],
            magnitude=size,
            stacks=pool.stacks.v[slot] if row in detailed else 0,
            ends_at=lifetime.ends_at(engine, slot) if row in detailed else 0,
            active=pool.active.v[slot] != 0,
            context=pool.context.get(slot) if effect.cues else None,
        )
        found.setdefault(engine.entities.id.v[row], []).append(record)
    return found


class Bursts:
    """The `executed` cues since the last snapshot. Only those that somebody sees are packed."""

    def __init__(self, world: World, cues: list[Cue]) -> None:
        self._world, self._cues = world, cues
        self._entities = np.array([cue.entity.id for cue in cues], np.int64)
        self._packed: dict[int, Burst] = {}

    def among(self, ids: IntArray, earlier: IntArray, character: int) -> list[Burst]:
        """Those seen `earlier` count too: a blow may despawn whoever it lands on."""
        if not self._cues:
            return []
        seen = locate(self._entities, ids)[1] | locate(self._entities, earlier)[1]
        places = np.flatnonzero(seen | (self._entities == character))[-MOST_CUES:].tolist()
        return [self._packed.get(place) or self._pack(place) for place in places]

    def _pack(self, place: int) -> Burst:
        cue, library = self._cues[place], self._world.library
        self._packed[place] = Burst(
            self._world.tick,
            cue.entity.id,
            library.tags.position(cue.tag) + 1,
            library.effects.position(cue.effect) + 1,
            0 if cue.source is None else cue.source.id,
            float(cue.magnitude),
            float(cue.level),
            plain.freeze(cue.context, "a cue's context"),
        )
        return self._packed[place]


def checked_lasting(engine: Engine, fields: Any) -> Lasting:
    return Lasting(*_checked(engine, fields, (int, int, int, float, float, int, int, bool), 1))


def checked_burst(engine: Engine, fields: Any) -> Burst:
    burst = Burst(*_checked(engine, fields, (int, int, int, int, int, float, float), 3))
    require(0 < burst.tag < len(engine.tags_by_number), "a cue of no known tag")
    return burst


def _checked(engine: Engine, fields: Any, types: tuple[type, ...], effect_at: int) -> Any:
    """Numbers of these types, and then a context."""
    sound = type(fields) is tuple and tuple(map(type, fields[:-1])) == types
    sound = sound and all(
        math.isfinite(number) if type(number) is float else -1 <= number < 2**62
        for number in fields[:-1]
    )
    require(sound and 0 < fields[effect_at] < len(engine.effects_by_number), "a malformed effect")
    require_frozen(engine, fields[-1], "a cue's context")
    return fields
