"""What an ability costs: checking that it can be paid, and paying it."""

from typing import TYPE_CHECKING

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import captures, execution
from gas.engine.attempt import Attempt
from gas.engine.effect_records import Effect
from gas.engine.magnitudes import executed
from gas.engine.records import Attribute, index_mask
from gas.engine.spec import Spec
from gas.engine.vectors import TOLERANCE, ZERO, gather_floats, gather_ints, is_finite
from gas.refusal import Reason, Refusal

if TYPE_CHECKING:
    from gas.engine.state import Engine


def own_spec(engine: "Engine", effect: Effect, attempt: Attempt) -> Spec:
    """One of an ability's effects, from each owner to itself."""
    owners = gather_ints(engine.entities.id.v, attempt.rows)
    return captures.new_spec(effect, attempt.rows, owners, attempt.levels, attempt.given)


def refuse_unable(engine: "Engine", attempt: Attempt) -> None:
    """Refuse the rows that lack an attribute which the cost is paid from."""
    ability, rows, layouts = attempt.ability, attempt.rows, engine.layout.v
    for attribute in ability.cost_attributes:
        able: i64 = -1
        for i in range(len(rows)):
            if layouts[rows[i]] == able:
                continue
            if attribute.rules[layouts[rows[i]]].present:
                able = layouts[rows[i]]
            else:
                attempt.refuse_for(engine, i, Reason.MISSING_ATTRIBUTE, attribute.name)


def bill(engine: "Engine", cost: Effect, attempt: Attempt) -> Spec:
    """The cost for each row. Those that cannot afford it are refused."""
    spec = own_spec(engine, cost, attempt)
    if cost.inputs:
        captures.capture(engine, spec, True)
    for attribute in attempt.ability.cost_attributes:
        currents = gather_floats(attribute.current.v, spec.rows)
        bases = gather_floats(attribute.base.v, spec.rows)
        for modifier in cost.executed:
            if modifier.attribute is attribute:
                magnitudes, op = modifier.magnitude.evaluate(spec), modifier.op
                each, always = index_mask(magnitudes), not modifier.gates
                for i in range(len(currents)):
                    if always or execution.passes_gates(spec, modifier, i):
                        currents[i] = executed(op, currents[i], magnitudes[i & each])
                        bases[i] = executed(op, bases[i], magnitudes[i & each])
        _refuse_short(engine, attempt, attribute, currents, bases)
    return spec


def _refuse_short(
    engine: "Engine",
    attempt: Attempt,
    attribute: Attribute,
    currents: vec[float],
    bases: vec[float],
) -> None:
    """Base and current must meet a declared minimum; with none, current must meet 0."""
    rows, layouts, layout, floors = attempt.rows, engine.layout.v, i64(-1), ZERO
    for i in range(len(rows)):
        row = rows[i]
        if layouts[row] != layout:
            layout = layouts[row]
            floors = attribute.rules[layout].minimums()
        floor = floors[row & index_mask(floors)]
        by_base = is_finite(floor) and bases[i] < currents[i]
        floor, left = floor if is_finite(floor) else 0.0, bases[i] if by_base else currents[i]
        if left >= floor - TOLERANCE:
            continue
        if attempt.explains(engine):
            had = attribute.base.v[row] if by_base else attribute.current.v[row]
            refusal = Refusal(Reason.COST, attempt.ability.name, attribute.name)
            refusal.needed, refusal.available = had - left, had - floor
            attempt.refuse(engine, i, refusal)
        else:
            attempt.rule_out(i)
