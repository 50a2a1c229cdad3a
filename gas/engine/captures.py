"""An effect's inputs: what the caller gives, and what is read from the source and the target."""

from typing import TYPE_CHECKING, Final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import attributes, batching, periods, randomness
from gas.engine.aggregation import read, rule_of
from gas.engine.effect_records import Effect
from gas.engine.magnitudes import Input
from gas.engine.records import Attribute
from gas.engine.spec import Spec
from gas.engine.vectors import (
    NO_FLOATS,
    float_at,
    gather_floats,
    gather_ints,
    gather_shared,
    int_at,
    nonzero_at,
)
from gas.errors import GasError, SourceGoneError

if TYPE_CHECKING:
    from gas.engine.state import Engine

NOTHING_GIVEN: Final[dict[str, vec[float]]] = {}


def new_spec(
    effect: Effect,
    rows: vec[i64],
    sources: vec[i64],
    levels: vec[float],
    given: dict[str, vec[float]],
) -> Spec:
    """A spec that has the given values, by key, and the defaults for the rest."""
    spec = Spec(effect, rows, sources, levels)
    if effect.value_names:
        spec.values = vec[vec[float]]([NO_FLOATS] * len(effect.value_names))
        for item in effect.inputs:
            default = item.default
            if item.key in given:
                spec.values[item.slot] = given[item.key]
            elif item.is_capture():
                continue
            elif default is not None:
                spec.values[item.slot] = vec[float]([default])
            else:
                raise missing_value(effect.name, item.key)
    return spec


def missing_value(name: str, tag: str) -> GasError:
    return GasError(
        f"{name} needs the SetByCaller value {tag}; pass set_by_caller={{{tag!r}: ...}}, or give "
        "the magnitude a default"
    )


def handed_down(spec: Spec) -> dict[str, vec[float]]:
    """What a follow-up inherits: everything that was not read from the target."""
    return {
        item.key: spec.values[item.slot]
        for item in spec.effect.inputs
        if (item.of_source or not item.is_capture()) and len(spec.values[item.slot])
    }


def capture(engine: "Engine", spec: Spec, targets_too: bool) -> None:
    """Read every capture that is not known yet, and every live one."""
    for item in spec.effect.inputs:
        wanted = item.is_capture() and (item.of_source or targets_too)
        if wanted and (item.live or len(spec.values[item.slot]) == 0):
            spec.values[item.slot] = _read_all(engine, spec, item)


def _read_all(engine: "Engine", spec: Spec, item: Input) -> vec[float]:
    if item.dice:
        return randomness.roll(engine, spec.rows, item.dice, item.sides)
    known, attribute, default = spec.values[item.slot], item.attribute, item.default
    count = max(len(spec.sources), len(known)) if item.of_source else len(spec.rows)
    values = vec[float]([0.0] * count)
    for i in range(count):
        row = engine.entities.row_of(int_at(spec.sources, i)) if item.of_source else spec.rows[i]
        if (row != 0) if attribute is None else rule_of(engine, attribute, row).present:
            values[i] = read(engine, item, row)
        elif len(known):
            values[i] = float_at(known, i)  # its source is gone: the last value stands
        elif default is not None:
            values[i] = default
        elif attribute is None:
            values[i] = read(engine, item, 0)  # no source is one with no tags
        elif item.of_source and row == 0 and int_at(spec.sources, i):
            raise SourceGoneError(
                f"{spec.effect.name} reads {attribute.name} from a source that has gone"
            )
        elif int_at(spec.rows, i):  # a crowd's spec has nothing for a row that has gone
            raise _unreadable(engine, spec, item, attribute, row)
    return values


def _unreadable(
    engine: "Engine", spec: Spec, item: Input, attribute: Attribute, row: i64
) -> GasError:
    side = "source" if item.of_source else "target"
    reads = f"{spec.effect.name} reads {attribute.name} from its {side}"
    if row:
        return GasError(
            f"{reads}, and {engine.catalog.describe(row)} has no such attribute; add its set to "
            "the archetype, or give the magnitude a default"
        )
    return GasError(f"{reads}, and has none; pass source=, or give the magnitude a default")


def evaluate_held(spec: Spec) -> None:
    for modifier in spec.effect.held:
        if modifier.slot >= 0:
            spec.values[modifier.slot] = modifier.magnitude.evaluate(spec)


def store_values(engine: "Engine", spec: Spec, slots: vec[i64]) -> None:
    for place in range(len(spec.values)):
        engine.effects.values.columns[place].put(slots, spec.values[place])


def stored_spec(engine: "Engine", effect: Effect, slots: vec[i64]) -> Spec:
    """The spec of some active effects of one definition."""
    pool = engine.effects
    rows, sources = gather_ints(pool.owner.v, slots), gather_ints(pool.source.v, slots)
    spec = Spec(effect, rows, sources, gather_shared(pool.level.v, slots))
    if effect.stacking is not None:
        spec.stacks = gather_ints(pool.stacks.v, slots)
    if effect.value_names:
        spec.values = vec[vec[float]]([NO_FLOATS] * len(effect.value_names))
        for place in range(len(spec.values)):
            spec.values[place] = gather_floats(pool.values.columns[place].v, slots)
    if pool.context.in_use:
        spec.contexts = [pool.context.v[slot] for slot in slots]
    return spec


def live_spec(engine: "Engine", effect: Effect, slots: vec[i64]) -> Spec:
    """The same, with its live captures read afresh and remembered."""
    spec = stored_spec(engine, effect, slots)
    for item in effect.live_inputs:
        spec.values[item.slot] = _read_all(engine, spec, item)
        engine.effects.values.columns[item.slot].put(slots, spec.values[item.slot])
    return spec


def set_value(
    engine: "Engine", effect: Effect, slots: vec[i64], item: Input, values: vec[float]
) -> None:
    """Change a SetByCaller value on active effects, of which no entity has two."""
    periods.settle(engine, effect, slots)
    column = engine.effects.values.columns[item.slot]
    before = gather_floats(column.v, slots) if effect.held else NO_FLOATS
    column.put(slots, values)
    try:
        reevaluate(engine, effect, slots)
    except BaseException:
        column.put(slots, before)
        raise


def reevaluate(engine: "Engine", effect: Effect, slots: vec[i64]) -> None:
    """Work out held magnitudes again, and update the attributes on which one has changed."""
    slots = nonzero_at(engine.effects.token.v, slots)
    if not effect.held or len(slots) == 0:
        return
    spec = live_spec(engine, effect, slots)
    before = spec.values[:]
    evaluate_held(spec)
    store_values(engine, spec, slots)
    for modifier in effect.held:
        if modifier.slot >= 0:
            old, new = before[modifier.slot], spec.values[modifier.slot]
            rows = vec[i64]([spec.rows[i] for i in range(len(slots)) if old[i] != float_at(new, i)])
            if len(rows):
                attributes.refresh(engine, modifier.attribute, rows)


def followers_of(engine: "Engine", attribute: Attribute, row: i64, found: vec[i64]) -> vec[i64]:
    """`found`, and the active effects with a held modifier that follows this entity's attribute."""
    pool = engine.effects
    for of_source in (False, True):
        chain = pool.followers if of_source else pool.chain
        slot = chain.first(row)
        while slot:
            effect = engine.effect_in(slot)
            if effect.held:
                for item in effect.live_inputs:
                    if item.attribute is attribute and item.of_source == of_source:
                        found = append(found, slot)
            slot = chain.next.v[slot]
    return found


def update_followers(engine: "Engine", attribute: Attribute, rows: vec[i64]) -> None:
    slots = vec[i64]()
    for row in rows:
        slots = followers_of(engine, attribute, row, slots)
    for run in batching.effect_runs(engine, engine.effects.in_order(slots)):
        try:
            reevaluate(engine, engine.effect_in(run[0]), run)
        except BaseException as error:
            engine.fail(error)


def link_to_sources(engine: "Engine", slots: vec[i64]) -> None:
    pool = engine.effects
    linked = vec[i64]([slot for slot in slots if engine.entities.row_of(pool.source.v[slot])])
    pool.followers.link(
        vec[i64]([engine.entities.row_of(pool.source.v[s]) for s in linked]), linked
    )


def unlink_from_sources(engine: "Engine", slots: vec[i64]) -> None:
    pool = engine.effects
    for slot in slots:
        row = engine.entities.row_of(pool.source.v[slot])
        if row and pool.followers.previous.get(slot):
            pool.followers.unlink_one(row, slot)


def refuse_cycles(engine: "Engine", spec: Spec) -> None:
    """Raise if a held modifier would come to follow its own result, through any entities."""
    for i in range(len(spec.rows)):
        row, source = spec.rows[i], engine.entities.row_of(int_at(spec.sources, i))
        for item, changed in spec.effect.follows:
            followed = item.attribute
            goal = (source if item.of_source else row, followed)
            if followed is not None and _reaches(engine, spec.effect, row, source, changed, goal):
                raise GasError(
                    f"{spec.effect.name} on {engine.catalog.describe(row)} would make a dependency "
                    f"cycle: {changed.name} would follow {followed.name}, which follows it; "
                    "use `snapshot: true` for one of them"
                )


def _reaches(
    engine: "Engine",
    new: Effect,
    target: i64,
    source: i64,
    start: Attribute,
    goal: tuple[i64, Attribute | None],
) -> bool:
    """Whether a change to the target's `start` would spread to `goal`, with `new` applied."""
    pool = engine.effects
    pending: list[tuple[int, Attribute]] = [(target, start)]
    seen: set[tuple[int, Attribute]] = set()
    while pending:
        node = pending.pop()
        row, attribute = i64(node[0]), node[1]
        if row == goal[0] and attribute is goal[1]:
            return True
        if node in seen:
            continue
        seen.add(node)
        for dependent in attribute.dependents:
            if engine.catalog.depends_on(row, dependent, attribute):
                pending.append((row, dependent))
        holders = [(new, int(target), int(source))]
        for slot in followers_of(engine, attribute, row, vec[i64]()):
            its_source = engine.entities.row_of(pool.source.v[slot])
            holders.append((engine.effect_in(slot), int(pool.owner.v[slot]), int(its_source)))
        for effect, holder, holder_source in holders:
            for item, changed in effect.follows:
                if item.attribute is attribute and row == (
                    holder_source if item.of_source else holder
                ):
                    pending.append((holder, changed))
    return False
