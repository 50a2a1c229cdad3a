"""An ability on its way to starting on a run of rows."""

from typing import TYPE_CHECKING, Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from gas.engine.ability_records import Ability
from gas.engine.aim import Aim
from gas.engine.vectors import (
    NO_INTS,
    NOBODY,
    ONE,
    gather_ints,
    pick_floats,
    pick_ints,
    places_of,
    span,
)
from gas.refusal import Reason, Refusal

if TYPE_CHECKING:
    from gas.engine.state import Engine

NONE_REFUSED: Final = vec[bool]()


@final
@mypyc_attr(acyclic=True, free_list_len=1)  # one is made and dropped in every call
class Attempt:
    """Every vector has an item for each row, or one that they share."""

    def __init__(
        self, ability: Ability, rows: vec[i64], aim: Aim, given: dict[str, vec[float]]
    ) -> None:
        self.ability = ability
        self.rows = rows
        self.aim = aim
        self.given = given  # SetByCaller values
        self.grants = NO_INTS  # slots; empty until they have been looked up
        self.levels = ONE
        self.event: object = None  # (tag, frozen data) of the event that triggers it
        self.event_sources = NOBODY
        self.event_targets = NOBODY
        self.quiet = False  # a refusal is expected, and not worth a signal
        self.asking = False  # nothing is to start, and a missing aim is no fault
        self.refused = NONE_REFUSED
        self.places = NO_INTS  # where each row stood in the call, once some have been dropped

    def rule_out(self, index: i64) -> None:
        """Drop a row, and say nothing of it."""
        if len(self.refused) == 0:
            self.refused = vec[bool]([False] * len(self.rows))
        self.refused[index] = True

    def refuse(self, engine: "Engine", index: i64, refusal: Refusal) -> None:
        """Drop a row. Only its first refusal counts."""
        if not self.is_refused(index):
            refusal.subject = self.ability.name
            if refusal.reason is Reason.BLOCKED and self.explains(engine):
                refusal.blocker = engine.report.blocker_of(self.rows[index], refusal.cause)
            engine.refusal = refusal
            if engine.channels.ability_refused.listening and not self.quiet:
                engine.report.ability_refused(self.rows[index], refusal)
            self.rule_out(index)

    def refuse_for(self, engine: "Engine", index: i64, reason: Reason, cause: str) -> None:
        """`refuse`, with no `Refusal` made unless somebody could read it."""
        if self.explains(engine):
            self.refuse(engine, index, Refusal(reason, "", cause))
        else:
            self.rule_out(index)

    def explains(self, engine: "Engine") -> bool:
        """Whether anybody could read a refusal. A crowd's call gives only a yes or a no."""
        return len(self.rows) == 1 or (engine.channels.ability_refused.listening and not self.quiet)

    def is_refused(self, index: i64) -> bool:
        return len(self.refused) > 0 and self.refused[index]

    def allowed(self) -> vec[i64]:
        """The indices of the rows that have not been ruled out."""
        return places_of(self.refused, False) if len(self.refused) else span(0, len(self.rows))

    def remaining(self) -> "Attempt":
        return self.select(self.allowed()) if len(self.refused) else self

    def select(self, indices: vec[i64]) -> "Attempt":
        """The same attempt for some of its rows. `indices` ascend."""
        if len(indices) == len(self.rows):
            return self
        given = self.given
        if given:
            given = {key: pick_floats(values, indices) for key, values in given.items()}
        part = Attempt(
            self.ability, gather_ints(self.rows, indices), self.aim.select(indices), given
        )
        part.grants = pick_ints(self.grants, indices)
        part.levels = pick_floats(self.levels, indices)
        part.event = self.event
        part.event_sources = pick_ints(self.event_sources, indices)
        part.event_targets = pick_ints(self.event_targets, indices)
        part.quiet = self.quiet
        part.asking = self.asking
        part.places = gather_ints(self.places, indices) if len(self.places) else indices
        return part
