"""What a state from outside must satisfy, so that no rule can later crash or hang on it."""

from __future__ import annotations

import inspect
from typing import TYPE_CHECKING, Any

import numpy as np

from gas import plain
from gas.engine import ability_records, effect_records, stacking
from gas.engine.aim import ALONG_DIRECTION
from gas.engine.columns import DERIVED, ENTITY, TIME, CountColumn, FloatColumn, ObjectColumn
from gas.engine.tables import SERIAL_BITS
from gas.engine.timers import LONGEST_SECONDS, NEVER, SHORTEST_SECONDS, to_units
from gas.engine.vectors import NO_INTS, gather_ints, int_array, nonzero_at, to_ints
from gas.saving.deriving import by_number
from gas.scripting import waits
from gas.state import (
    ENTITIES,
    NUMBER_BYTES,
    State,
    StateError,
    column_named,
    key_column,
    row_count,
    rows_of,
)

if TYPE_CHECKING:
    from gas.engine.columns import Column
    from gas.engine.state import Engine
    from gas.engine.tables import Pool, Table
    from gas.system import Rows

LAST_SERIAL = 2 ** (SERIAL_BITS - 1)
MOST_LOOSE = 2**20
"""Of one tag on one entity. `set_tag` takes them away one at a time."""
DEEPEST = 2 * plain.DEEPEST

LIMITS = {
    "entities/last_serial": (0, LAST_SERIAL),
    "entities/random.key": (0, 2**62),
    "entities/random.count": (0, 2**62),
    "effects/stacks": (1, 2**40),
    "effects/active": (0, LAST_SERIAL),
    "effects/duration": (0, NEVER),
    "effects/period": (0, to_units(LONGEST_SECONDS)),
    "cooldowns/spent": (0, 2**31),
    "cooldowns/length": (0, to_units(LONGEST_SECONDS)),
    "runs/stage": (ability_records.IDLE, ability_records.ENDLESS),
    "runs/aim.kind": (0, ALONG_DIRECTION),
    "retries/aim.kind": (0, ALONG_DIRECTION),
}
LIMITS_OF_MEANINGS = {TIME: (-NEVER, NEVER), ENTITY: (-1, 2**62)}


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise StateError(fault)


def among(values: Any, ascending: Any) -> Any:
    """`np.isin`, without its sorting."""
    return np.searchsorted(ascending, values, "right") > np.searchsorted(ascending, values)


def require_tick(tick: object, tick_rate: float) -> None:
    sound = type(tick) is int and 0 <= tick <= 2 * LONGEST_SECONDS * tick_rate
    require(sound, f"the tick {tick!r:.30} is not a whole number that a world's clock can reach")


def well_formed(given: Any) -> State:
    """Check the shape of a state, and the ids and serials that say where everything goes."""
    shaped = isinstance(given, tuple | list) and len(given) == 2 and type(given[1]) is dict
    require(shaped and type(given[0]) is int and ENTITIES in given[1], "it is not a state")
    state = State(*given)
    for table, columns in state.tables.items():
        named = type(columns) is dict and all(type(name) is str for name in (table, *columns))
        key = columns.get(key_column(table)) if named else None
        require(type(key) is bytes and len(key) % NUMBER_BYTES == 0, f"{table!r:.60} is no table")
        count = row_count(table, columns)
        for name, packed in columns.items():
            if type(packed) is bytes:
                fits = len(packed) in (count * NUMBER_BYTES, min(count, 1) * NUMBER_BYTES)
            else:
                fits = type(packed) is tuple and len(packed) == count
            require(fits, f"{table:.60}/{name:.200} does not have an item for each row")
    ids = state.ids
    ordered = (np.diff(rows_of(ids), prepend=0) > 0).all() and not (ids >> 62).any()
    require(ordered, "its ids are not entities' ids, in order")
    for table, columns in state.tables.items():
        if table != ENTITIES:
            require(type(columns.get("serial")) is bytes, f"{table:.60} has no serials")
            owners, serials = (np.frombuffer(columns[c], np.int64) for c in ("owner", "serial"))
            require(np.isin(owners, ids).all(), f"{table:.60} has an owner that is not there")
            keys = (rows_of(owners) << SERIAL_BITS) + serials
            ordered = ((serials > 0) & (serials <= LAST_SERIAL)).all() and (np.diff(keys) > 0).all()
            require(ordered, f"the serials of {table:.60} are out of order")
    return state


def column_for(engine: Engine, table: Table, name: str, packed: Any, check: bool) -> Column:
    """The column that some packed values are for, once they are seen to fit it."""
    column: Column = column_named(engine, table, name)
    field = f"{table.name}/{name:.200}"
    require(column is not None and column.meaning != DERIVED, f"there is no column {field}")
    if not check:
        return column
    require((type(packed) is tuple) == isinstance(column, ObjectColumn), f"{field} is mistyped")
    if isinstance(column, ObjectColumn):
        require(all(map(_is_plain, distinct_objects(packed))), f"{field} is not plain data")
    elif isinstance(column, FloatColumn):
        require_numbers(engine, column, packed)
    elif len(packed):
        low, high = _limits(engine, column, field)
        numbers = np.frombuffer(packed, np.int64)
        require(low <= numbers.min() <= numbers.max() <= high, f"{field} is not {low} to {high}")
    return column


def require_numbers(engine: Engine, column: FloatColumn, packed: bytes) -> None:
    """A system may keep infinities, and NaN where that is the default. The core keeps neither."""
    numbers, field = np.frombuffer(packed, np.float64), f"{column.table.name}/{column.name}"
    if not np.isfinite(numbers).all():
        own = any(f"{system.name}." in field for system in engine.world.systems)
        allowed = own and (np.isnan(column.default) or not np.isnan(numbers).any())
        require(allowed, f"{field} holds a number that is not finite")


def _limits(engine: Engine, column: Column, field: str) -> tuple[int, int]:
    if column.meaning in engine.catalog.library.sections:
        return 0, len(engine.catalog.library.sections[column.meaning])
    if column.name.endswith(".member"):
        return 0, 1
    if isinstance(column, CountColumn):
        return (0, MOST_LOOSE) if column.name.startswith("tags/") else (-(2**31), 2**31 - 1)
    return LIMITS.get(field) or LIMITS_OF_MEANINGS.get(column.meaning, (-(2**63), 2**63 - 1))


def distinct_objects(values: Any) -> set[Any]:
    try:
        return set(values)
    except TypeError:
        raise StateError("it holds a value that is not frozen plain data") from None


def _is_plain(value: Any, depth: int = 0) -> bool:
    if type(value) is tuple:
        return depth < DEEPEST and all(_is_plain(item, depth + 1) for item in value)
    return value is None or type(value) in (bool, int, float, str)


def require_frozen(engine: Engine, frozen: Any, what: str) -> None:
    """Raise unless `gas.plain` could have made this value."""
    try:
        require(_is_plain(frozen), "not plain")
        if type(frozen) is tuple:
            plain.freeze(plain.thaw(engine, frozen), what)
            _require_parts(engine, frozen)
    except Exception as error:
        raise StateError(f"{what} is not frozen plain data ({error!r:.200})") from None


def _require_parts(engine: Engine, frozen: Any) -> None:
    if type(frozen) is tuple and frozen[0] == "spec":
        _, _, count, context, extra_tags, sources, levels, stacks, given = frozen
        require_frozen(engine, context, "a spec's context")
        _require_extra_tags(engine, extra_tags)
        for numbers in (sources, levels, stacks, *(values for _, values in given)):
            require(len(numbers) in (1, count) and np.isfinite(numbers).all(), "a spec's numbers")
        require(all(1 <= number <= MOST_LOOSE for number in stacks), "a spec's stacks")
    elif type(frozen) is tuple and frozen[0] == "refusal":
        kinds = *[str] * 4, *[int | float] * 3, str
        require(all(map(isinstance, frozen[1:], kinds)), "a refusal's parts")
    elif type(frozen) is tuple:
        for part in frozen[1:]:
            _require_parts(engine, part)


def _require_extra_tags(engine: Engine, extra: Any) -> None:
    if extra is not None:
        require(type(extra) is tuple and [*map(type, extra)] == [tuple] * 2, "a spec's tags")
        for name in (*extra[0], *extra[1]):
            engine.tag(name)


def require_consistent(engine: Engine, written: dict[Any, Rows]) -> None:
    """Check what has been written against the definitions, and one column against another."""
    entities, rows = engine.entities, written[engine.entities]
    require(engine.archetype.read(rows).all(), "an entity has no archetype")
    for table, slots in written.items():
        if table is not entities and len(slots):
            last = entities.last_serial.read(gather_ints(table.owner.v, slots))
            require((table.serial.read(slots) <= last).all(), f"{table.name} has a serial too high")
    for timer in engine.timers:
        if timer.due.in_use and timer.table in written:
            require((timer.due.read(written[timer.table]) >= 0).all(), "a timer is due before 0")
    pools = engine.effects, engine.grants, engine.cooldowns, engine.runs, engine.equipment
    for pool, name in zip(pools, ("effect", *["ability"] * 3, "ability_set"), strict=True):
        numbers = pool.columns[name].read(written.get(pool, NO_INTS))
        require(numbers.all(), f"one of the {pool.name} names no {name}")
    _require_timed_members(engine, rows)
    _require_effects(engine, written.get(engine.effects, NO_INTS))
    _require_runs(engine, written.get(engine.runs, NO_INTS), written.get(engine.waits, NO_INTS))
    retries, grants = engine.retries, engine.grants
    for slot in written.get(retries, NO_INTS):
        grant = grants.find(retries.owner.v[slot], grants.serial, retries.grant.v[slot])
        require(grant == 0 or grants.input.v[grant], "a press is kept for a grant with no input")


def _require_timed_members(engine: Engine, rows: Rows) -> None:
    """An entity has no timer running in a system that it has left, or could never have joined."""
    timers = [t for t in engine.timers if t.table is engine.entities and t.due.in_use]
    for number, alike in by_number(engine.archetype, rows) if timers else ():
        own = [system for system, _ in engine.catalog.archetype_numbered(number).systems]
        for system in (s for s in engine.world.systems if s.fixed_members or s in own):
            for timer in timers:
                if timer.due.name.startswith(f"{system.name}."):
                    waiting = nonzero_at(timer.due.v, alike)
                    sound = len(system.members.among(waiting)) == len(waiting)
                    require(sound, f"{timer.due.name} is set on an entity that is no member")


def require_reconciled(engine: Engine, rows: Rows) -> None:
    """What holds only once the entities have been brought into line with any new definitions."""
    rows, pool = nonzero_at(engine.entities.token.v, rows), engine.effects
    _require_members(engine, rows)
    active = pool.of_all(rows)
    stacked = to_ints(int_array(active)[pool.stacks.read(active) > 1])
    for number, slots in by_number(pool.effect, stacked):
        effect = engine.effects_by_number[number]
        if effect.stacking is not None and stacking.is_independent(effect, effect.stacking):
            ends = [len(later or ()) + 1 for later in pool.later_ends.read(slots)]
            sound = (pool.stacks.read(slots) == ends).all()
            require(sound, f"{effect.name} does not have an end for each stack")


def _require_members(engine: Engine, rows: Rows) -> None:
    for number, alike in by_number(engine.archetype, rows):
        kind = engine.catalog.archetype_numbered(number)
        own = [system for system, _ in kind.systems]
        for system in (s for s in engine.world.systems if s.fixed_members):
            sound = len(system.members.among(alike)) == (len(alike) if system in own else 0)
            require(sound, f"the members of {system.name} do not match the archetype {kind.name}")


def _objects(column: ObjectColumn, slots: Rows) -> set[Any]:
    return set(column.read(slots)) - {None} if column.in_use else set()


def _require_effects(engine: Engine, written: Rows) -> None:
    pool, shortest = engine.effects, to_units(SHORTEST_SECONDS)
    for number, slots in by_number(pool.effect, written):
        effect = engine.effects_by_number[number]
        require(not effect.instant, f"{effect.name} is instant, and cannot be active")
        periods, periodic = pool.period.read(slots), effect.period is not None
        beats = engine.period_timer.due.read(slots) != 0
        sound = (periods >= shortest) | ~(beats | periodic)
        require(sound.all(), f"{effect.name} has too short a period")
        if effect.stacking is not None and effect.stacking.on_expiry != effect_records.CLEAR_STACK:
            timed = engine.expiry_timer.due.read(slots) != 0
            sound = pool.duration.read(slots)[timed] >= shortest
            require(sound.all(), f"{effect.name} has too short a duration")
    for ends in _objects(pool.later_ends, written):
        sound = type(ends) is tuple and all(type(end) is int and 0 <= end < NEVER for end in ends)
        require(sound, "effects/later_ends is not a list of times")
    for extra in _objects(pool.extra_tags, written):
        _require_extra_tags(engine, extra)
    for context in _objects(pool.context, written):
        require_frozen(engine, context, "an effect's context")


def has_step(ability: ability_records.Ability, step: object) -> bool:
    """Only a plain method of the ability's own script can be named as a step."""
    if ability.script is None or type(step) is not str or step.startswith("__"):
        return False
    return inspect.isfunction(inspect.getattr_static(ability.script.kind, step, None))


def keys_of(pool: Pool, serials: Any, slots: Rows) -> Any:
    """A number for each slot that joins its owner and a serial, for matching across pools."""
    return (pool.owner.read(slots) << SERIAL_BITS) + serials.read(slots).clip(0, LAST_SERIAL + 1)


def _require_runs(engine: Engine, running: Rows, waiting: Rows) -> None:
    runs, pool = engine.runs, engine.waits
    keys, wanted = keys_of(runs, runs.serial, running), keys_of(pool, pool.run, waiting)
    require(among(wanted, keys).all(), "a wait belongs to no run")
    places = np.searchsorted(keys, wanted)
    counted = np.bincount(places, minlength=len(keys)) == runs.waits.read(running)
    require(counted.all(), "a run miscounts its waits")
    numbers = runs.ability.read(running)[places].tolist()
    for number, terms in set(zip(numbers, pool.terms.read(waiting), strict=True)):
        _require_terms(engine, engine.ability_numbered(number), terms)
    for number, slots in by_number(runs.ability, running):
        ability = engine.ability_numbered(number)
        for fields in _objects(runs.fields, slots):
            for name, frozen in fields:
                declared = ability.script is not None and name in ability.script.fields
                require(declared, f"{ability.name} has no field {name!r:.60}")
                require_frozen(engine, frozen, f"{ability.name}.{name}")
    for event in _objects(runs.event, running):
        require_frozen(engine, event, "a run's event")
        require(type(event) is tuple and len(event) == 6 and event[0] == "tuple", "a run's event")


def _require_terms(engine: Engine, ability: ability_records.Ability, terms: Any) -> None:
    kind, topic, detail, *steps = terms
    require(ability.script is not None and len(steps) == 2, f"{ability.name} cannot wait")
    for step in steps:
        require(step is None or has_step(ability, step), f"{ability.name} has no step {step!r:.60}")
    waits.channel_of(engine, kind)
    if kind == "attribute":
        engine.attribute(topic)
        sound = detail is None or [*map(type, detail)] == [float, float]
    elif kind in ("applied", "removed") and type(detail) is str:
        sound = engine.catalog.effect_filter(detail) is not None and topic == ""
    elif kind in ("applied", "removed"):
        sound = engine.effect(topic) is not None and (detail is None or type(detail) is int)
    else:
        sound = detail is None and (kind == "time" or engine.tag(topic) is not None)
    require(sound, f"a wait of {ability.name} has unsound terms")
