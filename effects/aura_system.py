"""Applying auras' effects on entry, and removing them on exit."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from gas.effects.auras import Aura, AuraDefinition, aura_faults
from gas.engine import application, batching, captures, lifetime
from gas.engine.columns import DERIVED, ENTITY, HELD
from gas.engine.tables import ROW_BITS, ROW_MASK
from gas.engine.vectors import (
    NO_INTS,
    ONE,
    BoolArray,
    IntArray,
    gather_ints,
    int_array,
    nonzero_at,
    to_floats,
    to_ints,
)
from gas.system import Rows, System

if TYPE_CHECKING:
    from gas.errors import Problem
    from gas.library import Library
    from gas.world import World

PRESENCE = 0
"""In place of an effect's number: a link that only notes that its owner is inside."""

Fingerprint = tuple[object, ...]


class AuraSystem(System):
    """Its members are the bearers and those inside, who own a link for each effect and bearer."""

    name = "aura"
    sections = {"auras": AuraDefinition}

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._auras = [Aura(world, name) for name in world.library.sections["auras"]]
        self._links = links = self.pool("links")
        self._aura, self._effect = links.ints("aura", "auras"), links.ints("effect", "effects")
        self._bearer = links.ints("bearer", ENTITY)
        self._instance = links.ints("instance", HELD)  # the active effect's serial
        self._slot = links.ints("slot", DERIVED)  # where that was last seen
        self._settled: dict[Aura, tuple[Rows, Fingerprint]] = {}  # only a cache
        for aura in self._auras:
            aura.tag.watchers.append(self.members.add)
        self.step("late", self._update)

    @classmethod
    def check(cls, library: Library) -> Iterable[Problem]:
        return aura_faults(library)

    def _update(self, rows: Rows) -> None:
        # A client knows too few of the bearers, and gets the effects from its server.
        for aura in self._auras if self.world.has_authority else ():
            if self.engine.tick % aura.ticks == 0:
                covered = aura.coverage(nonzero_at(self.engine.entities.token.v, rows))
                if not self._is_settled(aura, covered):
                    self._follow(aura, covered)
        involved = self._links.chain.head.read(rows)
        for aura in self._auras:
            involved = involved + aura.tag.total.read(rows)
        if np.count_nonzero(involved) < len(rows):
            self.members.remove(to_ints(int_array(rows)[involved == 0]))

    def _is_settled(self, aura: Aura, covered: IntArray) -> bool:
        """Whether all is as it was when `_follow` last found nothing to do."""
        links, seen = self._settled.get(aura, (NO_INTS, None))
        if seen is None or seen[0] != self.engine.entities.version:
            return False
        return seen == self._fingerprint(covered, links)

    def _fingerprint(self, covered: IntArray, links: Rows) -> Fingerprint:
        """A token changes when its link or effect ends, and the version when a state is put in."""
        engine, slots = self.engine, gather_ints(self._slot.v, links)
        tokens = gather_ints(self._links.token.v, links), gather_ints(engine.effects.token.v, slots)
        return engine.entities.version, covered.tobytes(), *map(_bytes_of, tokens)

    def _follow(self, aura: Aura, covered: IntArray) -> None:
        """Bring one aura's links into line with whom it covers now."""
        engine, definition, links = self.engine, aura.definition, self._links.live_slots()
        links = to_ints(int_array(links)[self._aura.read(links) == aura.number])
        self._settled.pop(aura, None)
        held = list(dict.fromkeys(int(engine.effect(name).number) for name in definition.effects))
        kinds = [PRESENCE, *held] if definition.on_enter or definition.on_exit else held
        slots, effects = int_array(links), self._effect.read(links)
        bearer_rows = int_array(engine.entities.rows_of(gather_ints(self._bearer.v, links)))
        keys = (self._links.owner.read(links) << ROW_BITS) + bearer_rows
        staying = _among(keys, covered) & _among(effects, np.sort(kinds))
        staying &= self._still_held(links) | (effects == PRESENCE)
        if staying.all() and len(links) == len(kinds) * len(covered):
            self._settled[aura] = links, self._fingerprint(covered, links)
            return
        if not staying.all():
            self._release(aura, self._links.in_order(to_ints(slots[~staying])))
        for kind in kinds:
            kept = keys[staying & (effects == kind)]
            if len(kept) < len(covered):
                self._link(aura, kind, covered[~_among(covered, np.sort(kept))])

    def _still_held(self, links: Rows) -> BoolArray:
        """A respawn, a dispel or its own duration may have ended a link's effect."""
        pool, owners = self.engine.effects, self._links.owner.read(links)
        slots, serials = self._slot.read(links), self._instance.read(links)
        seen = to_ints(np.where(slots < pool.size, slots, 0))
        held: BoolArray = (pool.owner.read(seen) == owners) & (pool.serial.read(seen) == serials)
        held &= pool.token.read(seen) != 0
        for i in np.flatnonzero(~held & (serials != 0)).tolist():
            self._slot.v[links[i]] = pool.find(int(owners[i]), pool.serial, int(serials[i]))
            held[i] = self._slot.v[links[i]] != 0
        return held

    def _release(self, aura: Aura, links: Rows) -> None:
        engine, pool = self.engine, self.engine.effects
        self._links.remove(links)
        slots = int_array(nonzero_at(pool.token.v, gather_ints(self._slot.v, links)))
        if len(slots) and any(engine.effect(name).stacking for name in aura.definition.effects):
            # At a stack's limit there are more bearers than stacks, and the spare ones go first.
            holders = np.bincount(self._slot.read(self._links.live_slots()), minlength=pool.size)
            slots, leaving = np.unique(slots, return_counts=True)
            surplus = pool.stacks.read(to_ints(slots)) - holders[slots]
            slots = np.repeat(slots, np.clip(surplus, 0, leaving))
        for run in batching.split(to_ints(slots), batching.repeats(to_ints(slots))):
            lifetime.remove(engine, nonzero_at(pool.token.v, run), 1)
        left = to_ints(int_array(links)[self._effect.read(links) == PRESENCE])
        rows, bearers = gather_ints(self._links.owner.v, left), gather_ints(self._bearer.v, left)
        for name in aura.definition.on_exit if len(left) else ():
            self._apply(aura, name, rows, bearers)

    def _link(self, aura: Aura, effect: int, keys: IntArray) -> None:
        engine, pool = self.engine, self.engine.effects
        rows, bearers = keys >> ROW_BITS, int_array(engine.entities.id.v)[keys & ROW_MASK]
        slots = np.zeros(len(keys), np.int64)
        if effect != PRESENCE:
            name = engine.effects_by_number[effect].name
            slots = np.maximum(self._apply(aura, name, to_ints(rows), to_ints(bearers)), 0)
        linked = (pool.token.read(to_ints(slots)) != 0) | (effect == PRESENCE)
        linked &= engine.entities.token.read(to_ints(rows)) != 0
        owners, sources, held = (to_ints(part[linked]) for part in (rows, bearers, slots))
        links = self._links.add(owners)
        self._aura.fill(links, aura.number)
        self._effect.fill(links, effect)
        self._bearer.put(links, sources)
        self._slot.put(links, held)
        self._instance.put(links, gather_ints(pool.serial.v, held))
        self.members.add(owners)
        for name in aura.definition.on_enter if effect == PRESENCE else ():
            self._apply(aura, name, owners, sources)

    def _apply(self, aura: Aura, effect: str, rows: Rows, bearers: Rows) -> IntArray:
        engine, given = self.engine, {}
        for tag, written in aura.definition.set_by_caller.items():
            value: object = written
            if isinstance(written, str):
                value = engine.attribute(written).current.read(engine.entities.rows_of(bearers))
            given[engine.tag(tag).name] = to_floats(value, len(rows), tag)
        spec = captures.new_spec(engine.effect(effect), rows, bearers, ONE, given)
        return int_array(application.apply_guarded(engine, spec, False))


def _bytes_of(values: Rows) -> bytes:
    return int_array(values).tobytes()


def _among(keys: IntArray, ascending: IntArray) -> BoolArray:
    if len(ascending) == 0:
        return np.zeros(len(keys), bool)
    places = np.minimum(ascending.searchsorted(keys), len(ascending) - 1)
    found: BoolArray = ascending[places] == keys
    return found
