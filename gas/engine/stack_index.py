"""Finding the stack that an application joins, among any number of other effects."""

from typing import TYPE_CHECKING, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine.spec import Spec
from gas.engine.vectors import NIL, int_at

if TYPE_CHECKING:
    from gas.engine.state import Engine

LONGEST_WALK: Final = 64
"""Past this many effects on one entity, an index is cheaper than its list."""


@final
class StackIndex:
    """One entity's stacks. It is only a cache, which catches up when it is asked."""

    def __init__(self, epoch: i64) -> None:
        self.epoch = epoch
        self.last_token: i64 = 0  # of the newest effect that it has seen
        self.slots: dict[tuple[int, int], int] = {}  # by definition and source; some have ended
        self.room: i64 = 0  # with more entries than this, most have ended
        self.has_twins = False  # edited definitions can leave two stacks where one belongs


def find_stacks(engine: "Engine", spec: Spec, by_source: bool) -> vec[i64]:
    """For each row, its oldest instance of the effect, from the same source if need be; or 0."""
    pool, rows, number = engine.effects, spec.rows, spec.effect.number
    found = vec[i64]([0] * len(rows))
    first, following, numbers = pool.chain.head.v, pool.next.v, pool.effect.v
    for i in range(len(rows) if pool.live else NIL):
        slot, steps, source = first[rows[i]], NIL, int_at(spec.sources, i) if by_source else NIL
        while slot and (numbers[slot] != number or (by_source and pool.source.v[slot] != source)):
            slot, steps = following[slot], steps + 1
            if steps == LONGEST_WALK:
                index = _index_of(engine, rows[i])
                if not index.has_twins:
                    slot = _look_up(engine, index, rows[i], (int(number), int(source)))
                    break
        found[i] = slot
    return found


def _key_of(engine: "Engine", slot: i64) -> tuple[int, int]:
    effect = engine.effect_in(slot)
    by_source = effect.stacking is not None and effect.stacking.by_source
    return int(effect.number), int(engine.effects.source.v[slot]) if by_source else 0


def _look_up(engine: "Engine", index: StackIndex, row: i64, key: tuple[int, int]) -> i64:
    pool, slot = engine.effects, i64(index.slots.get(key, 0))
    is_current = pool.token.v[slot] != 0 and pool.owner.v[slot] == row
    return slot if is_current and _key_of(engine, slot) == key else NIL


def _index_of(engine: "Engine", row: i64) -> StackIndex:
    pool, epoch = engine.effects, engine.entities.epoch()
    index = engine.stack_indexes.get(row)
    if index is None or index.epoch != epoch or len(index.slots) > index.room:
        index = engine.stack_indexes[row] = StackIndex(epoch)
    first = pool.first(row)
    slot = pool.chain.previous.v[first]
    while slot and pool.token.v[slot] > index.last_token:
        if engine.effect_in(slot).stacking is not None:
            key = _key_of(engine, slot)
            index.has_twins |= _look_up(engine, index, row, key) not in (0, slot)
            index.slots[key] = slot
        slot = NIL if slot == first else pool.chain.previous.v[slot]
    index.last_token = pool.last_token
    index.room = index.room or 2 * len(index.slots) + LONGEST_WALK
    return index
