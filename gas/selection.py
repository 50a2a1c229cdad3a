"""Some entities of one world, and the checking of what a caller hands to them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Final

from librt.vecs import vec
from mypy_extensions import i64

from gas import handles
from gas.engine import (
    batching,
    captures,
)
from gas.engine.aim import ENTITY_KIND, NO_AIM, Aim
from gas.engine.attempt import Attempt
from gas.engine.spec import Spec
from gas.engine.tables import Pool
from gas.engine.vectors import (
    NO_INTS,
    NOBODY,
    ONE,
    int_at,
    span,
    to_floats,
)
from gas.errors import GasError

if TYPE_CHECKING:
    from gas.engine.state import Engine
    from gas.world import World

MOST_STACKS: Final = 1_000_000


def to_stacks(stacks: object) -> i64:
    number = to_floats(stacks, 1, "stacks")[0]
    if not 1.0 <= number <= MOST_STACKS or number != float(int(number)):
        raise GasError(f"stacks must be a whole number from 1 to {MOST_STACKS}, not {stacks!r}")
    return i64(number)


def _is_one(level: object) -> bool:
    return isinstance(level, int) and level == 1


def _rows_wanted(count: i64) -> str:
    if count == 1:
        return "one entity takes one, so pick a row, or make the call on the crowd"
    return f"it must have 1 or {count}"


class Selection:
    """The rows behind a component or a crowd."""

    def __init__(self, engine: "Engine") -> None:
        self.engine = engine

    @property
    def world(self) -> "World":
        return self.engine.world  # type: ignore[no-any-return]

    def current_rows(self) -> vec[i64]:
        """A row for each entity; 0 for one that has gone."""
        raise NotImplementedError

    def required_rows(self) -> vec[i64]:
        """The same, but a component that has gone raises."""
        raise NotImplementedError

    def changeable_rows(self) -> vec[i64]:
        """`required_rows`, with 0 for each that a client may not change."""
        return self.engine.writable(self.required_rows())

    def references(self) -> vec[i64]:
        """Ids for the engine to keep. That of a handle that a restore undid matches nobody."""
        raise NotImplementedError

    def is_distinct(self) -> bool:
        """Whether no entity comes twice."""
        return True

    # Arguments.

    def ids_of(self, other: object, count: i64, what: str) -> vec[i64]:
        if other is None:
            return NOBODY
        if not isinstance(other, Selection):
            raise GasError(f"{what} must be an entity or a crowd, not {repr(other)[:60]}")
        if other.engine is not self.engine:
            raise GasError(f"{what} belongs to another world; use that world's own entities")
        ids = other.references()
        if len(ids) != 1 and len(ids) != count:
            raise GasError(f"{what} has {len(ids)} rows; {_rows_wanted(count)}")
        return ids

    def aim_of(self, target: object, count: i64) -> Aim:
        if target is None:
            return NO_AIM
        if isinstance(target, Selection):
            return Aim(ENTITY_KIND, self.ids_of(target, count, "target"))
        aim: Aim = self.engine.catalog.aim_at_place(target, count)
        return aim

    def values_of(self, values: object, count: i64) -> dict[str, vec[float]]:
        if values is None:
            return captures.NOTHING_GIVEN
        if not isinstance(values, (dict, Mapping)):
            raise GasError(f"set_by_caller maps tags to numbers; {repr(values)[:60]} does not")
        return {self.engine.tag(tag).name: to_floats(values[tag], count, tag) for tag in values}

    def spec_of(
        self, rows: vec[i64], effect: object, source: object, level: object, set_by_caller: object
    ) -> Spec:
        count = len(rows)
        given = self.values_of(set_by_caller, count)
        if not isinstance(effect, handles.EffectSpec):
            levels = ONE if _is_one(level) else to_floats(level, count, "level")
            sources = self.ids_of(source, count, "source")
            return captures.new_spec(self.engine.effect(effect), rows, sources, levels, given)
        if source is not None or not _is_one(level):
            raise GasError("a spec already has its source and level; give them to make_spec")
        if effect.engine is not self.engine:
            raise GasError(f"{effect!r} belongs to another world; make it in this one")
        if effect.count != 1 and effect.count != count:
            raise GasError(f"the spec has {effect.count} rows; {_rows_wanted(count)}")
        record, given = self.engine.effect(effect.name), {**effect.given, **given}
        if 0 in effect.sources:  # a despawned row of a crowd made no spec, so it is skipped
            rows = vec[i64]([rows[i] if int_at(effect.sources, i) else 0 for i in range(count)])
        spec = captures.new_spec(record, rows, effect.sources, effect.levels, given)
        spec.stacks, spec.contexts = effect.stacks, [effect.context]
        spec.extra_tags = effect.extra_tags
        return spec

    def add_options(self, spec: Spec, stacks: object, context: object) -> None:
        if stacks is not None:
            spec.stacks = vec[i64]([to_stacks(stacks)])
            if spec.effect.stacking is None and spec.stacks[0] > 1:
                raise GasError(f"{spec.effect.name} does not stack; give it `stacking`")
        if context is not None:
            spec.contexts = [self.engine.catalog.freeze(context, "context")]

    def attempt_of(self, ability: object, target: object, set_by_caller: object) -> Attempt:
        rows, engine = self.current_rows(), self.engine
        grant = NO_INTS
        if isinstance(ability, handles.GrantedAbility):
            grant, ability = self.own_slots(ability, engine.grants, rows) or NOBODY, ability.name
        aim, given = self.aim_of(target, len(rows)), self.values_of(set_by_caller, len(rows))
        attempt = Attempt(engine.ability(ability), rows, aim, given)
        attempt.grants = grant
        return attempt

    def living_runs(self, rows: vec[i64]) -> vec[vec[i64]]:
        """Indices into `rows`, as runs that can each be changed at once. Filter with `alive`."""
        ends = batching.run_ends(self.engine, rows, self.is_distinct(), NO_INTS, NO_INTS)
        return batching.split(span(0, len(rows)), ends)

    def separate_rows(self) -> vec[vec[i64]]:
        """The rows, as runs that can each be changed at once."""
        return batching.independent(self.engine, self.current_rows(), self.is_distinct())

    def alive(self, rows: vec[i64], indices: vec[i64]) -> vec[i64]:
        tokens = self.engine.entities.token.v
        for index in indices:
            if tokens[rows[index]] == 0:
                return vec[i64]([index for index in indices if tokens[rows[index]]])
        return indices

    def own_slots(self, handle: "handles.Owned", pool: Pool, rows: vec[i64]) -> vec[i64]:
        if handle.pool is not pool:
            raise GasError(f"{handle!r} is another kind of handle, or another world's")
        slots = handle.slots()
        return slots if len(slots) and pool.owner.v[slots[0]] in rows else NO_INTS
