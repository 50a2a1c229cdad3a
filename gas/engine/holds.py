"""Effects and tags that a run, or a piece of equipment, holds until it goes."""

from typing import TYPE_CHECKING

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import application, batching, lifetime, tags
from gas.engine.records import Tag
from gas.engine.spec import Spec
from gas.engine.tables import Pool
from gas.engine.vectors import gather_ints, nonzero_at

if TYPE_CHECKING:
    from gas.engine.state import Engine


def _add(engine: "Engine", holders: Pool, slots: vec[i64]) -> vec[i64]:
    added = engine.holds.add(gather_ints(holders.owner.v, slots))
    engine.holds.holder.put(added, gather_ints(holders.serial.v, slots))
    return added


def hold_effect(engine: "Engine", holders: Pool, slots: vec[i64], spec: Spec) -> vec[i64]:
    """Apply an effect for each holder. Returns what `apply` does."""
    effects = engine.effects
    results = application.apply_guarded(engine, spec, True)
    holding, held, orphans = vec[i64](), vec[i64](), vec[i64]()
    for i in range(len(results)):
        if results[i] > 0 and holders.token.v[slots[i]]:
            holding, held = append(holding, slots[i]), append(held, results[i])
        elif results[i] > 0:
            orphans = append(orphans, results[i])  # applying it ended its holder
    added = _add(engine, holders, holding)
    targets = gather_ints(engine.entities.id.v, gather_ints(effects.owner.v, held))
    engine.holds.target.put(added, targets)
    engine.holds.effect.put(added, gather_ints(effects.serial.v, held))
    if spec.effect.stacking is not None:
        effects.holders.add(held, 1)
    _take_stacks(engine, orphans)
    return results


def _take_stacks(engine: "Engine", slots: vec[i64]) -> None:
    """Take one stack from each effect, unless other holders need it: a limit makes them share."""
    pool = engine.effects
    if pool.holders.in_use:
        slots = vec[i64]([slot for slot in slots if pool.stacks.v[slot] > pool.holders.get(slot)])
    lifetime.remove(engine, slots, 1)


def hold_tag(engine: "Engine", holders: Pool, slots: vec[i64], tag: Tag) -> None:
    slots = vec[i64]([slot for slot in slots if holders.token.v[slot]])
    engine.holds.tag.fill(_add(engine, holders, slots), tag.number)
    tags.change(engine, tag, gather_ints(holders.owner.v, slots), 1)


def held_effect(engine: "Engine", slot: i64) -> i64:
    """The active effect that a hold is on, or 0."""
    pool, effects = engine.holds, engine.effects
    target = engine.entities.row_of(pool.target.v[slot])
    return effects.find(target, effects.serial, pool.effect.v[slot])


def release(engine: "Engine", rows: vec[i64], holders: vec[i64]) -> None:
    """Take back everything that each row's holder, given by its serial, held."""
    pool = engine.holds
    if pool.live == 0:
        return
    released = vec[i64]()
    for i in range(len(rows)):
        slot = pool.first(rows[i])
        while slot:
            if pool.holder.v[slot] == holders[i]:
                released = append(released, slot)
            slot = pool.next.v[slot]
    pool.remove(released)
    flips: tags.Flip | None = None
    for slot in released:
        if pool.tag.v[slot]:
            tag, row = engine.tag_numbered(pool.tag.v[slot]), vec[i64]([pool.owner.v[slot]])
            flips = tags.count(engine, tag, row, -1, flips)
    tags.react(engine, flips)
    let_go(engine, vec[i64]([held_effect(engine, slot) for slot in released]))


def let_go(engine: "Engine", effects: vec[i64]) -> None:
    """Each of the effects has lost a holder. 0 is one that has ended already."""
    # A stack may be held twice over, and each hold takes one away.
    for run in batching.split(effects, batching.repeats(effects)):
        living, counts = nonzero_at(engine.effects.token.v, run), engine.effects.holders
        if counts.in_use:
            counts.add(vec[i64]([slot for slot in living if counts.get(slot)]), -1)
        _take_stacks(engine, living)
