"""Tables of columns: one for the entities, and a pool for each kind of thing that they own."""

import heapq
from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from gas.engine.columns import DERIVED, Column, FloatColumn, IntColumn
from gas.engine.vectors import (
    NIL,
    gather_ints,
    is_ascending,
    sorting_order,
    span,
    tidied,
    without_repeats,
)
from gas.errors import GasError

ROW_BITS: Final = 24
ROW_MASK: Final = (1 << ROW_BITS) - 1
"""An entity's id is its row, with the number of times that the row was reused above it."""
SERIAL_BITS: Final = 62 - ROW_BITS


@final
class TableCopy:
    def __init__(self, size: i64, free: vec[i64], columns: list[object]) -> None:
        self.size = size
        self.free = free
        self.columns = columns


class Table:
    """Slots with a value in each column. Slot 0 is never handed out, so 0 can mean "none".

    A slot that ends is only marked at first, and is cleared for reuse once the outermost call is
    over. So a slot number never changes its meaning under a rule that is still running.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.size: i64 = 1
        self.capacity: i64 = 1
        self.live: i64 = 0
        self.columns: dict[str, Column] = {}
        self.used: list[Column] = []
        self.retired = vec[i64]()
        # Tokens tell a handle whether its slot still holds the same thing; 0 is an empty slot.
        # No restore rewinds `last_token`, so a handle from an abandoned future stays dead.
        self.last_token: i64 = 0
        self.token = self.ints("token", DERIVED)

    def register(self, column: Column) -> None:
        if column.name in self.columns:
            raise GasError(f"the {self.name} table already has a column {column.name!r}")
        self.columns[column.name] = column

    def ints(self, name: str, meaning: str = "plain", default: i64 = 0) -> IntColumn:
        """A new column that is in use from the start."""
        column = IntColumn(self, name, default, meaning)
        column.use()
        return column

    def floats(self, name: str, default: float = 0.0) -> FloatColumn:
        """A new column that is in use from the start."""
        column = FloatColumn(self, name, default)
        column.use()
        return column

    def reserve(self, size: i64) -> None:
        if size > self.capacity:
            self.capacity = max(size, self.capacity + self.capacity // 2)
            for column in self.used:
                column.grow(self.capacity)

    def allocate(self, count: i64) -> vec[i64]:
        """Fresh slots, with the default in every column."""
        reused = min(count, self.size - 1 - self.live - len(self.retired))
        self.reserve(self.size + count - reused)
        slots = span(self.size - reused, self.size - reused + count)
        self.size += count - reused
        self.take_free(slots, reused)
        slots = tidied(slots)
        self.occupy(slots)
        return slots

    def take_free(self, slots: vec[i64], count: i64) -> None:
        """Move `count` slots from the free list to the front of `slots`."""
        raise NotImplementedError

    def give_free(self, slots: vec[i64]) -> None:
        raise NotImplementedError

    def free_list(self) -> vec[i64]:
        raise NotImplementedError

    def set_free_list(self, slots: vec[i64]) -> None:
        raise NotImplementedError

    def occupy(self, slots: vec[i64]) -> None:
        tokens, token = self.token.v, self.last_token
        for slot in slots:
            token += 1
            tokens[slot] = token
        self.last_token = token
        self.live += len(slots)

    def retire(self, slots: vec[i64]) -> None:
        """Mark live slots as ended."""
        self.token.fill(slots, 0)
        self.live -= len(slots)
        self.retired = extend(self.retired, slots)

    def reclaim(self) -> None:
        """Clear the slots that have ended, for reuse."""
        slots = tidied(self.retired)
        self.retired = vec[i64]()
        for column in self.used:
            column.clear(slots)
        self.give_free(slots)

    def live_slots(self) -> vec[i64]:
        slots, found = vec[i64]([0] * self.live), i64(0)
        tokens = self.token.v
        for slot in range(self.size):
            if tokens[slot] != 0:
                slots[found] = slot
                found += 1
        return slots

    def in_order(self, slots: vec[i64]) -> vec[i64]:
        """`slots` by entity, then oldest first, each once: an order that storage cannot sway."""
        if len(slots) < 2 or self.owners_ascend(slots):
            return slots
        keys = self.order_keys(slots)
        if not is_ascending(keys):
            slots = gather_ints(slots, sorting_order(keys))
        return without_repeats(slots)

    def owners_ascend(self, slots: vec[i64]) -> bool:
        """Whether each slot's owner comes after the last one's. Only a pool's slots have owners."""
        return False

    def order_keys(self, slots: vec[i64]) -> vec[i64]:
        return slots

    def copy(self) -> TableCopy:
        columns = [column.copy(self.size) for column in self.used] if self.size > 1 else []
        return TableCopy(self.size, self.free_list(), columns)

    def adopt(self, copy: TableCopy) -> None:
        if self.size == 1 and copy.size == 1:
            return
        self.size = self.capacity = copy.size
        self.set_free_list(copy.free)
        self.live = copy.size - 1 - len(copy.free)
        # Columns only ever come into use, so an older copy holds the first of them.
        for position, column in enumerate(self.used):
            if position >= len(copy.columns):
                column.adopt(None)
                column.grow(self.capacity)
            elif copy.columns[position] is not column:  # one that stands for itself is unchanged
                column.adopt(copy.columns[position])


@final
class Entities(Table):
    def __init__(self) -> None:
        super().__init__("entities")
        self.id = self.ints("id", DERIVED)
        self.last_serial = self.ints("last_serial")
        # A heap: the lowest row is reused first, so ids do not depend on the order of despawns.
        self.vacant: list[int] = []
        self.version: i64 = 0  # changes whenever a row may have lost its entity
        self.removals: i64 = 0
        self.retiring = False  # whether this table or a pool has slots to reclaim

    def remove(self, rows: vec[i64]) -> None:
        self.retire(rows)
        self.version += 1
        self.removals += 1
        self.retiring = True

    def epoch(self) -> i64:
        """It changes whenever state was rewritten behind the rules' back, as by a restore."""
        return self.version - self.removals

    def take_free(self, slots: vec[i64], count: i64) -> None:
        for i in range(count):
            slots[i] = heapq.heappop(self.vacant)

    def give_free(self, slots: vec[i64]) -> None:
        for row in slots:
            heapq.heappush(self.vacant, row)

    def free_list(self) -> vec[i64]:
        return vec[i64](self.vacant)

    def set_free_list(self, slots: vec[i64]) -> None:
        self.vacant = list(slots)
        self.version += 1

    def add(self, count: i64) -> vec[i64]:
        """A row and a new id for each of `count` entities."""
        if self.live + count > ROW_MASK:
            raise GasError(
                f"a world holds at most {ROW_MASK} entities; this makes {self.live + count}"
            )
        rows = self.allocate(count)
        ids = self.id.v
        for row in rows:
            ids[row] = ids[row] + (1 << ROW_BITS) if ids[row] else row
        return rows

    def reclaim(self) -> None:
        # An empty row remembers its last id, so that the next is a new one.
        rows = self.retired
        ids = gather_ints(self.id.v, rows)
        super().reclaim()
        self.id.put(rows, ids)

    def row_of(self, entity: i64) -> i64:
        """The row of the living entity with this id, or 0."""
        row = entity & ROW_MASK
        return row if row < self.size and self.id.v[row] == entity and self.token.v[row] else NIL

    def rows_of(self, entities: vec[i64]) -> vec[i64]:
        rows = vec[i64]([0] * len(entities))
        for i in range(len(entities)):
            rows[i] = self.row_of(entities[i])
        return rows


@final
class Chain:
    """A list of a table's slots for each entity, in the order that they were linked.

    Walk it with `slot = chain.first(row)` and `slot = chain.next.v[slot]` until the slot is 0.
    """

    def __init__(self, entities: Entities, table: Table, name: str) -> None:
        self.head = IntColumn(entities, f"{table.name}.{name}", 0, DERIVED)
        self.next = IntColumn(table, f"{name}.next", 0, DERIVED)
        # The first slot's `previous` is the last slot, which makes adding cheap.
        self.previous = IntColumn(table, f"{name}.previous", 0, DERIVED)

    def first(self, row: i64) -> i64:
        return self.head.get(row)

    def of(self, row: i64) -> vec[i64]:
        """A copy of one entity's list, safe to walk while the list changes."""
        slots = vec[i64]()
        slot = self.first(row)
        while slot:
            slots = append(slots, slot)
            slot = self.next.v[slot]
        return slots

    def link(self, rows: vec[i64], slots: vec[i64]) -> None:
        self.head.use()
        self.next.use()
        self.previous.use()
        head, following, previous = self.head.v, self.next.v, self.previous.v
        for i in range(len(slots)):
            slot, first = slots[i], head[rows[i]]
            following[slot] = 0
            if first == 0:
                head[rows[i]] = slot
                previous[slot] = slot
            else:
                following[previous[first]] = slot
                previous[slot] = previous[first]
                previous[first] = slot

    def unlink_one(self, row: i64, slot: i64) -> None:
        self.unlink(vec[i64]([row]), vec[i64]([slot]))

    def unlink(self, rows: vec[i64], slots: vec[i64]) -> None:
        head, following, previous = self.head.v, self.next.v, self.previous.v
        for i in range(len(slots)):
            slot, first = slots[i], head[rows[i]]
            after, before = following[slot], previous[slot]
            if slot == first:
                head[rows[i]] = after
            else:
                following[before] = after
            previous[after if after else first] = before
            previous[slot] = 0


class Pool(Table):
    """Things of which an entity owns any number. One is known by its owner and its `serial`."""

    def __init__(self, entities: Entities, name: str) -> None:
        super().__init__(name)
        self.entities = entities
        self.owner = self.ints("owner", DERIVED)
        self.serial = self.ints("serial")
        self.chain = Chain(entities, self, "owned")
        self.next = self.chain.next
        self.free = vec[i64]()
        self.free_count: i64 = 0

    def take_free(self, slots: vec[i64], count: i64) -> None:
        free, last = self.free, self.free_count - 1
        for i in range(count):
            slots[i] = free[last - i]
        self.free_count -= count

    def give_free(self, slots: vec[i64]) -> None:
        missing = self.free_count + len(slots) - len(self.free)
        if missing > 0:
            self.free = extend(self.free, vec[i64]([0] * missing))
        # The lowest goes on top, so a crowd that replaces another gets its slots, in their order.
        self.free_count += len(slots)
        free, last = self.free, self.free_count - 1
        for i in range(len(slots)):
            free[last - i] = slots[i]

    def free_list(self) -> vec[i64]:
        return self.free[: self.free_count]

    def set_free_list(self, slots: vec[i64]) -> None:
        self.free = slots[:]
        self.free_count = len(slots)

    def first(self, row: i64) -> i64:
        """The oldest slot that the entity owns, or 0. `next` leads on from there."""
        return self.chain.head.get(row)

    def of(self, row: i64) -> vec[i64]:
        return self.chain.of(row)

    def of_all(self, rows: vec[i64]) -> vec[i64]:
        slots = vec[i64]()
        if self.live:
            for row in rows:
                slot = self.first(row)
                while slot:
                    slots = append(slots, slot)
                    slot = self.next.v[slot]
        return slots

    def all_with(self, rows: vec[i64], column: IntColumn, value: i64) -> vec[i64]:
        """The entities' slots that have `value` in `column`."""
        slots, values, following = vec[i64](), column.v, self.next.v
        for row in rows:
            slot = self.first(row)
            while slot:
                if values[slot] == value:
                    slots = append(slots, slot)
                slot = following[slot]
        return slots

    def find(self, row: i64, column: IntColumn, value: i64) -> i64:
        """The entity's oldest slot with `value` in `column`, or 0."""
        slot = self.first(row)
        while slot and column.v[slot] != value:
            slot = self.next.v[slot]
        return slot

    def find_each(self, rows: vec[i64], column: IntColumn, value: i64) -> vec[i64]:
        """`find` for each of `rows`."""
        found = vec[i64]([0] * len(rows))
        head, following, values = self.chain.head.v, self.next.v, column.v
        for i in range(len(rows) if self.live else NIL):
            slot = head[rows[i]]
            while slot and values[slot] != value:
                slot = following[slot]
            found[i] = slot
        return found

    def add(self, rows: vec[i64]) -> vec[i64]:
        """A new slot for each of `rows`."""
        slots = self.allocate(len(rows))
        owner, serial, last_serial = self.owner.v, self.serial.v, self.entities.last_serial.v
        for i in range(len(rows)):
            row, slot = rows[i], slots[i]
            owner[slot] = row
            last_serial[row] += 1
            serial[slot] = last_serial[row]
        self.chain.link(rows, slots)
        return slots

    def remove(self, slots: vec[i64]) -> None:
        """End live slots. Their columns can be read until the outermost call is over."""
        if len(slots) == 0:
            return
        self.chain.unlink(gather_ints(self.owner.v, slots), slots)
        self.retire(slots)
        self.entities.retiring = True

    def owners_ascend(self, slots: vec[i64]) -> bool:
        owner, last = self.owner.v, NIL
        for slot in slots:
            if owner[slot] <= last:
                return False
            last = owner[slot]
        return True

    def order_keys(self, slots: vec[i64]) -> vec[i64]:
        owner, serial = self.owner.v, self.serial.v
        keys = vec[i64]([0] * len(slots))
        for i in range(len(slots)):
            keys[i] = (owner[slots[i]] << SERIAL_BITS) + serial[slots[i]]
        return keys
