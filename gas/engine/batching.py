"""Splitting work into runs whose rows cannot affect each other.

The rules take a run through each stage in turn. That equals taking its rows one by one only while
they are independent, so a run ends wherever a row depends on an earlier one. A row with Python
hooks, or that other entities' effects follow, could touch any row, and is a run of its own.
"""

from typing import TYPE_CHECKING, Final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine.columns import IntColumn
from gas.engine.effect_records import Effect
from gas.engine.tables import ROW_MASK, Pool
from gas.engine.vectors import NIL, NO_INTS, gather_ints, int_at, is_ascending, sorting_order, span

if TYPE_CHECKING:
    from gas.engine.state import Engine

DEFINITION_BITS: Final = 24


def is_entangled(engine: "Engine", row: i64) -> bool:
    return engine.layouts[engine.layout.v[row]].hooked or engine.effects.followers.first(row) != 0


def any_entangled(engine: "Engine", rows: vec[i64]) -> bool:
    layouts, followers, plain = engine.layout.v, engine.effects.followers.head.v, NIL
    for row in rows:
        if layouts[row] != plain:
            plain = layouts[row]
            if engine.layouts[plain].hooked:
                return True
        if row < len(followers) and followers[row]:
            return True
    return False


def run_ends(
    engine: "Engine", rows: vec[i64], distinct: bool, read: vec[i64], written: vec[i64]
) -> vec[i64]:
    """The index at which each run stops; nothing, if the rows are one run.

    `read` and `written` may each give the id of another entity that a row reads or changes.
    """
    if len(rows) < 2:
        return NO_INTS
    tangles = engine.any_hooks or engine.effects.followers.head.in_use
    tangles = tangles and (len(written) > 0 or any_entangled(engine, rows))
    if distinct and not tangles and len(read) + len(written) == 0:
        return NO_INTS
    marks, mark, size = _marks(engine), engine.last_mark + 1, engine.entities.size
    ends = vec[i64]()
    was_alone = False
    for i in range(len(rows)):
        row = rows[i]
        read_row = _row_in(int_at(read, i), size) if len(read) else NIL
        written_row = _row_in(int_at(written, i), size) if len(written) else NIL
        alone = tangles and (is_entangled(engine, row) or is_entangled(engine, written_row))
        # A row that has only been written to has the negative mark: many may hit one target.
        touched = abs(marks[row]) == mark or abs(marks[read_row]) == mark
        if i > 0 and (alone or was_alone or touched or marks[written_row] == mark):
            ends = append(ends, i)
            mark += 1
        marks[written_row] = -mark
        marks[row] = mark
        marks[0] = 0
        was_alone = alone
    engine.last_mark = mark
    return append(ends, len(rows)) if len(ends) else ends


def effect_ends(
    engine: "Engine", effect: Effect, rows: vec[i64], sources: vec[i64], distinct: bool
) -> vec[i64]:
    """`run_ends`, for an effect that comes to `rows` from `sources`."""
    if effect.has_code:
        return each_alone(len(rows))
    rebounds = effect.rebounds
    written = NO_INTS if rebounds is None or len(rows) < 2 else rebounds(rows, sources)
    read = sources if effect.reads_source or len(written) else NO_INTS
    return run_ends(engine, rows, distinct, read, written)


def _marks(engine: "Engine") -> vec[i64]:
    """Scratch by row. A number above `engine.last_mark` is on no row yet."""
    if len(engine.marks) < engine.entities.size:
        engine.marks = vec[i64]([0] * engine.entities.capacity)
    return engine.marks


def has_repeats(engine: "Engine", ids: vec[i64]) -> bool:
    """Whether two of the ids may share a row, now or after any restore."""
    engine.last_mark += 1
    marks, mark = _marks(engine), engine.last_mark
    for entity in ids:
        row = entity & ROW_MASK
        if row >= len(marks) or (row != 0 and marks[row] == mark):
            return True
        marks[row] = mark
    return False


def _row_in(entity: i64, size: i64) -> i64:
    return entity & ROW_MASK if entity & ROW_MASK < size else NIL


def each_alone(count: i64) -> vec[i64]:
    """Run ends that give every row a run of its own."""
    return span(1, count + 1) if count > 1 else NO_INTS


def split(items: vec[i64], ends: vec[i64]) -> vec[vec[i64]]:
    if len(ends) == 0:
        return vec[vec[i64]]([items])
    return vec[vec[i64]]([items[ends[i - 1] if i else NIL : ends[i]] for i in range(len(ends))])


def independent(engine: "Engine", rows: vec[i64], distinct: bool) -> vec[vec[i64]]:
    """`rows` as runs, for work that involves no other entity."""
    return split(rows, run_ends(engine, rows, distinct, NO_INTS, NO_INTS))


def grouped(items: vec[i64], keys: vec[i64]) -> vec[vec[i64]]:
    """The items of each key, lowest key first."""
    if not is_ascending(keys):
        order = sorting_order(keys)
        items, keys = gather_ints(items, order), gather_ints(keys, order)
    if len(keys) == 0:
        return vec[vec[i64]]()
    if keys[0] == keys[len(keys) - 1]:
        return vec[vec[i64]]([items])
    ends = vec[i64]([i for i in range(1, len(keys)) if keys[i] != keys[i - 1]])
    return split(items, append(ends, len(keys)))


def waves(pool: Pool, definitions: IntColumn, slots: vec[i64]) -> vec[vec[i64]]:
    """Slots that are `in_order`, as groups of one definition in which no entity comes twice.

    Every entity's oldest slot comes before any entity's second, so each entity sees its own
    oldest first, however the groups fall.
    """
    owners, numbers = pool.owner.v, definitions.v
    wave, last_owner = NIL, NIL
    for slot in slots:
        if owners[slot] == last_owner or numbers[slot] != numbers[slots[0]]:
            break
        last_owner = owners[slot]
    else:
        return vec[vec[i64]]([slots]) if len(slots) else vec[vec[i64]]()
    keys, last_owner = vec[i64]([0] * len(slots)), NIL
    for i in range(len(slots)):
        wave = wave + 1 if owners[slots[i]] == last_owner else NIL
        last_owner = owners[slots[i]]
        keys[i] = (wave << DEFINITION_BITS) + numbers[slots[i]]
    return grouped(slots, keys)


def effect_runs(engine: "Engine", slots: vec[i64]) -> vec[vec[i64]]:
    """Active effects that are `in_order`, as runs of one definition."""
    pool = engine.effects
    if len(slots) == 1:
        return vec[vec[i64]]([slots])
    found = vec[vec[i64]]()
    for wave in waves(pool, pool.effect, slots):
        effect = engine.effect_in(wave[0])
        reads_source = effect.reads_source and len(effect.live_inputs) > 0
        ends = NO_INTS
        if effect.has_code or effect.rebounds is not None:
            rows, sources = gather_ints(pool.owner.v, wave), gather_ints(pool.source.v, wave)
            ends = effect_ends(engine, effect, rows, sources, True)
        elif reads_source or engine.any_hooks or pool.followers.head.in_use:
            read = gather_ints(pool.source.v, wave) if reads_source else NO_INTS
            ends = run_ends(engine, gather_ints(pool.owner.v, wave), True, read, NO_INTS)
        for run in split(wave, ends):
            found = append(found, run)
    return found


def repeats(items: vec[i64]) -> vec[i64]:
    """Run ends such that no run has an item twice. 0 may repeat."""
    ends = vec[i64]()
    seen: set[int] = set()
    for i in range(len(items) if len(items) > 1 else NIL):
        if items[i] and items[i] in seen:
            ends, seen = append(ends, i), set()
        seen.add(items[i])
    return append(ends, len(items)) if len(ends) else ends
