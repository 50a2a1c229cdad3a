"""What an ability is aimed at: an entity, a point or a direction, for each row."""

from collections.abc import Callable, Iterable
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine.columns import ENTITY, FloatColumn, IntColumn
from gas.engine.tables import Table
from gas.engine.vectors import (
    NOBODY,
    ZERO,
    gather_floats,
    gather_ints,
    pick_floats,
    pick_ints,
)
from gas.refusal import Refusal

AT_NOTHING: Final = 0
AT_ENTITY: Final = 1
AT_POINT: Final = 2
ALONG_DIRECTION: Final = 3

FALLOFF: Final = "Data.Falloff"


@final
class Aim:
    """Every vector has an item for each row, or one that they share. A direction is a unit long."""

    def __init__(self, kinds: vec[i64], targets: vec[i64]) -> None:
        self.kinds = kinds
        self.targets = targets  # ids; 0 unless aimed at an entity
        self.x = ZERO
        self.y = ZERO
        self.z = ZERO

    def select(self, indices: vec[i64]) -> "Aim":
        if self is NO_AIM:
            return self
        part = Aim(pick_ints(self.kinds, indices), pick_ints(self.targets, indices))
        part.x = pick_floats(self.x, indices)
        part.y = pick_floats(self.y, indices)
        part.z = pick_floats(self.z, indices)
        return part


NO_AIM: Final = Aim(NOBODY, NOBODY)
ENTITY_KIND: Final = vec[i64]([AT_ENTITY])


@final
class AimColumns:
    """An aim for each slot of a table."""

    def __init__(self, table: Table) -> None:
        self.kind = IntColumn(table, "aim.kind")
        self.target = IntColumn(table, "aim.target", 0, ENTITY)
        self.x = FloatColumn(table, "aim.x")
        self.y = FloatColumn(table, "aim.y")
        self.z = FloatColumn(table, "aim.z")

    def store(self, slots: vec[i64], aim: Aim) -> None:
        if aim is NO_AIM and not self.kind.in_use:
            return
        for column in (self.kind, self.target, self.x, self.y, self.z):
            column.use()
        self.kind.put(slots, aim.kinds)
        self.target.put(slots, aim.targets)
        self.x.put(slots, aim.x)
        self.y.put(slots, aim.y)
        self.z.put(slots, aim.z)

    def load(self, slots: vec[i64]) -> Aim:
        if not self.kind.in_use:
            return NO_AIM
        for column in (self.target, self.x, self.y, self.z):
            column.use()
        aim = Aim(gather_ints(self.kind.v, slots), gather_ints(self.target.v, slots))
        aim.x = gather_floats(self.x.v, slots)
        aim.y = gather_floats(self.y.v, slots)
        aim.z = gather_floats(self.z.v, slots)
        return aim


@final
class Targeting:
    """How a system that knows where entities are judges and widens one ability's aim.

    `check(rows, aim)` gives a refusal for the index of each caster whose aim will not do.
    `spread(rows, aim)`, if there is one, says whom the target effects land on: for each hit, the
    caster's index into `rows`, the row that is hit, and its SetByCaller value `Data.Falloff`.
    `screen(rows, aim)`, if there is one, gives just `check`'s indices, for when nobody asks why.
    `run_ends(attempt)`, if there is one, cuts a crowd's casts that spread into independent runs.
    It is asked for each end only when the run before has been carried out.
    """

    def __init__(
        self,
        check: Callable[[vec[i64], Aim], dict[int, Refusal]],
        spread: Callable[[vec[i64], Aim], tuple[vec[i64], vec[i64], vec[float]]] | None,
        screen: Callable[[vec[i64], Aim], vec[i64]] | None = None,
        run_ends: Callable[[Any], Iterable[int]] | None = None,
    ) -> None:
        self.check = check
        self.screen = screen
        self.spread = spread
        self.run_ends = run_ends
