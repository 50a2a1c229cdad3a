"""Handles on what an entity owns, and specs. A handle is always truthy; ask `is_active`."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.arguments import Checked
from gas.engine import equipment, grants, lifetime, runs
from gas.engine.ability_records import CASTING
from gas.engine.captures import handed_down
from gas.engine.effect_records import Effect
from gas.engine.spec import Spec
from gas.engine.tables import Pool
from gas.engine.timers import signed_units, to_seconds
from gas.engine.vectors import pick_floats, pick_ints, picked, span, to_ints, to_number
from gas.errors import GasError

if TYPE_CHECKING:
    from gas.component import AbilitySystemComponent
    from gas.engine.state import Engine


def _entity(engine: "Engine", entity: i64) -> "AbilitySystemComponent | None":
    # Through the catalog, since the component's own module imports this one.
    found: AbilitySystemComponent | None = engine.catalog.component_of(engine, entity)
    return found


class Owned:
    """Two handles on one thing are equal. One to something that a restore undid stays dead."""

    def __init__(self, engine: "Engine", pool: Pool, name: str, slot: i64) -> None:
        self.engine = engine
        self.pool = pool
        self.name = name
        self.slot = max(slot, 0)
        self.token = pool.token.v[self.slot]
        self.serial = pool.serial.v[self.slot]
        self.owner_id = engine.entities.id.v[pool.owner.v[self.slot]]

    @property
    def is_active(self) -> bool:
        """Whether it still exists. What was over at once, such as an instant effect, never does."""
        pool = self.pool
        return self.token != 0 and self.slot < pool.size and pool.token.v[self.slot] == self.token

    @property
    def owner(self) -> "AbilitySystemComponent | None":
        return _entity(self.engine, self.owner_id)

    def slots(self) -> vec[i64]:
        """Its slot, or nothing once it has ended."""
        return vec[i64]([self.slot]) if self.is_active else vec[i64]()

    def live_slot(self) -> i64:
        if not self.is_active:
            raise GasError(f"{self.name} has ended; check `is_active` before reading it")
        return self.slot

    def details(self) -> str:
        return ""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Owned) or self.pool is not other.pool or self.serial == 0:
            return self is other
        same_place = self.owner_id == other.owner_id and self.serial == other.serial
        if self.token and other.token:
            return same_place and self.token == other.token
        return same_place and not self.is_active and not other.is_active

    def __hash__(self) -> int:
        return hash((self.owner_id, self.serial))

    def __repr__(self) -> str:
        state = f" on {self.owner}{self.details()}" if self.is_active else ", ended"
        return f"<{type(self).__name__} {self.name}{state}>"


@final
class ActiveEffect(Owned):
    """An effect on an entity."""

    def __init__(self, engine: "Engine", name: str, slot: i64) -> None:
        super().__init__(engine, engine.effects, name, slot)

    @property
    def stacks(self) -> int:
        return self.engine.effects.stacks.v[self.slot] if self.is_active else 0

    @property
    def remaining(self) -> float:
        """Seconds left: infinite for an infinite effect, and 0 once it has ended."""
        if not self.is_active:
            return 0.0
        ends_at = lifetime.ends_at(self.engine, self.slot)
        return to_seconds(ends_at - self.engine.now) if ends_at else math.inf

    @property
    def duration(self) -> float:
        """The seconds that `remaining` counts down from."""
        units = self.engine.effects.duration.v[self.live_slot()]
        return to_seconds(units) if units else math.inf

    @property
    def inhibited(self) -> bool:
        """Whether its `active_while` has switched it off."""
        return self.is_active and self.engine.effects.active.v[self.slot] == 0

    @property
    def source(self) -> "AbilitySystemComponent | None":
        return _entity(self.engine, self.engine.effects.source.v[self.live_slot()])

    @property
    def level(self) -> float:
        return self.engine.effects.level.v[self.live_slot()]

    def remove(self, stacks: Checked[int | None] = None) -> int:
        """End it, or take some stacks. Returns 1, or 0 if it had already ended."""
        owner = self.owner
        return 0 if owner is None else owner.remove(self, stacks)

    def set_by_caller(self, values: Mapping[str, float]) -> None:
        """Change SetByCaller values. A rate first pays what has accrued at the old one."""
        owner = self.owner
        if owner is not None and self.is_active:
            owner.set_by_caller(self, values)

    def extend(self, seconds: Checked[float]) -> None:
        """Add to the time left, or take from it with a negative number."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "extend", seconds)
        units = signed_units(to_number(seconds, "seconds"))
        if self.is_active:
            with self.engine:
                lifetime.shift_end(self.engine, self.slot, units)

    def details(self) -> str:
        parts = [f", {self.stacks} stacks"] if self.stacks > 1 else []
        parts += [f", {self.remaining:.4g} s left"] if self.remaining < math.inf else []
        return "".join(parts) + (", inhibited" if self.inhibited else "")


def applied(engine: "Engine", effect: Effect, slot: i64) -> ActiveEffect:
    """The handle for an application's result. Those that were over at once are all alike."""
    if slot > 0:
        return ActiveEffect(engine, effect.name, slot)
    if effect.finished is None:
        effect.finished = ActiveEffect(engine, effect.name, slot)
    finished: ActiveEffect = effect.finished
    return finished


@final
class ActiveAbility(Owned):
    """One run of an ability."""

    def __init__(self, engine: "Engine", name: str, slot: i64) -> None:
        super().__init__(engine, engine.runs, name, slot)

    @property
    def elapsed(self) -> float:
        """Seconds since it began."""
        return to_seconds(self.engine.now - self.engine.runs.started_at.v[self.live_slot()])

    @property
    def cast_remaining(self) -> float:
        """Seconds until its effects land; 0 if it is not casting."""
        engine = self.engine
        if not self.is_active or engine.runs.stage.v[self.slot] != CASTING:
            return 0.0
        return to_seconds(engine.stage_timer.due.v[self.slot] - engine.now)

    def cancel(self) -> bool:
        """Cancel it, if it is running and allows that."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "cancel")
        with self.engine:
            cancelled = runs.cancel(self.engine, self.slots(), False)
        return len(cancelled) > 0

    def end(self) -> None:
        """End it as finished, whether or not it is cancellable."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "end")
        with self.engine:
            runs.stop(self.engine, self.slots(), False)

    def details(self) -> str:
        return f", running for {self.elapsed:.4g} s"


@final
class GrantedAbility(Owned):
    """One grant of an ability."""

    def __init__(self, engine: "Engine", name: str, slot: i64) -> None:
        super().__init__(engine, engine.grants, name, slot)

    @property
    def level(self) -> float:
        return self.engine.grants.level.v[self.live_slot()]

    @property
    def input(self) -> str | None:
        number = self.engine.grants.input.v[self.live_slot()]
        return self.engine.tag_numbered(number).name if number else None

    def revoke(self) -> None:
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "revoke")
        with self.engine:
            grants.revoke(self.engine, self.slots())

    def details(self) -> str:
        return f", level {self.level:g}"


@final
class Equipped(Owned):
    """One equipped ability set."""

    def __init__(self, engine: "Engine", name: str, slot: i64) -> None:
        super().__init__(engine, engine.equipment, name, slot)

    def unequip(self) -> None:
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "unequip")
        with self.engine:
            equipment.unequip(self.engine, self.slots())


def found_again(engine: "Engine", kind: str, name: str, owner: i64, serial: i64) -> Owned:
    """The handle that `gas.plain` froze."""
    kinds: list[Any] = [ActiveEffect, ActiveAbility, GrantedAbility, Equipped]
    make = {handle.__name__: handle for handle in kinds}[kind]
    ended: Owned = make(engine, name, 0)
    slot = ended.pool.find(engine.entities.row_of(owner), ended.pool.serial, serial)
    ended.owner_id, ended.serial = owner, serial
    found: Owned = make(engine, name, slot) if slot else ended
    return found


@final
class EffectSpec:
    """An effect with its source's numbers read, to apply later: a projectile can carry one.

    A crowd's spec has numbers for each row, and `spec[index]` picks some of them.
    """

    def __init__(self, engine: "Engine", spec: Spec, count: i64) -> None:
        self.engine = engine
        self.effect: Effect = spec.effect
        self.count = count
        self.sources = spec.sources
        self.levels = spec.levels
        self.stacks = spec.stacks
        self.given = handed_down(spec)
        self.context = spec.contexts[0]
        self.extra_tags = spec.extra_tags

    @property
    def name(self) -> str:
        return self.effect.name

    def __getitem__(self, index: Any) -> "EffectSpec":
        indices = picked(span(0, self.count), index)
        blank = Spec(self.effect, indices, pick_ints(self.sources, indices), self.levels)
        part = _blank_spec(self.engine, blank, len(indices))
        part.levels = pick_floats(self.levels, indices)
        part.stacks, part.context, part.extra_tags = self.stacks, self.context, self.extra_tags
        part.given = {key: pick_floats(values, indices) for key, values in self.given.items()}
        return part

    def frozen(self) -> tuple[object, ...]:
        given = tuple([(key, tuple(values)) for key, values in sorted(self.given.items())])
        numbers = (tuple(self.sources), tuple(self.levels), tuple(self.stacks), given)
        return (self.name, self.count, self.context, self.extra_tags, *numbers)

    def __repr__(self) -> str:
        return f"<EffectSpec {self.name}{f' for {self.count} rows' if self.count != 1 else ''}>"


def _blank_spec(engine: "Engine", spec: Spec, count: i64) -> EffectSpec:
    spec.values = vec[vec[float]]([vec[float]()] * len(spec.effect.value_names))
    return EffectSpec(engine, spec, count)


def thawed_spec(
    engine: "Engine", name: str, count: i64, context: object, extra_tags: object, *numbers: Any
) -> EffectSpec:
    sources, levels, stacks, given = numbers
    blank = Spec(engine.effect(name), vec[i64](), to_ints(sources), vec[float](levels))
    spec = _blank_spec(engine, blank, count)
    spec.stacks, spec.context, spec.extra_tags = to_ints(stacks), context, extra_tags
    spec.given = {key: vec[float](values) for key, values in given}
    return spec
