"""What an ability costs: checking that it can be paid, and paying it."""

from typing import TYPE_CHECKING, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import application, captures, execution
from gas.engine.aggregation import rule_of
from gas.engine.attempt import Attempt
from gas.engine.magnitudes import executed
from gas.engine.records import Ability, Effect
from gas.engine.spec import Spec
from gas.engine.vectors import TOLERANCE, float_at, gather_ints, is_finite
from gas.refusal import Reason, Refusal

if TYPE_CHECKING:
    from gas.engine.state import Engine


def own_spec(engine: "Engine", effect: Effect, attempt: Attempt) -> Spec:
    """One of an ability's effects, from each owner to itself."""
    owners = gather_ints(engine.entities.id.v, attempt.rows)
    return captures.new_spec(effect, attempt.rows, owners, attempt.levels, attempt.given)


@final
class Bill:
    """A cost, worked out for each row of an attempt."""

    def __init__(self, engine: "Engine", cost: Effect, attempt: Attempt) -> None:
        self.spec = own_spec(engine, cost, attempt)
        captures.capture(engine, self.spec, True)
        self.magnitudes = execution.all_magnitudes(self.spec, cost.executed, False)


def missing_attribute(engine: "Engine", ability: Ability, row: i64) -> Refusal | None:
    for attribute in ability.cost_attributes:
        if not rule_of(engine, attribute, row).present:
            return Refusal(Reason.MISSING_ATTRIBUTE, ability.name, attribute.name)
    return None


def shortfall(engine: "Engine", ability: Ability, bill: Bill, index: i64) -> Refusal | None:
    """The result of all of a cost's modifiers must meet each attribute's minimum, or 0."""
    spec, row = bill.spec, bill.spec.rows[index]
    for attribute in ability.cost_attributes:
        rule = rule_of(engine, attribute, row)
        current, base = attribute.current.v[row], attribute.base.v[row]
        current_after, base_after = current, base
        for place, modifier in enumerate(spec.effect.executed):
            if modifier.attribute is attribute and execution.passes_gates(spec, modifier, index):
                magnitude = float_at(bill.magnitudes[place], index)
                current_after = executed(modifier.op, current_after, magnitude)
                base_after = executed(modifier.op, base_after, magnitude)
        floor = rule.minimum(row)
        if not is_finite(floor):  # no minimum is declared
            floor = 0.0
        elif base_after < current_after:
            current, current_after = base, base_after
        if current_after < floor - TOLERANCE:
            refusal = Refusal(Reason.COST, ability.name, attribute.name)
            refusal.needed, refusal.available = current - current_after, current - floor
            return refusal
    return None


def pay(engine: "Engine", bill: Bill, paying: vec[i64]) -> None:
    """Charge the rows at these indices."""
    application.apply_guarded(engine, bill.spec.select(paying), True)
