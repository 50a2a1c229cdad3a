"""What a hit does, for a run of rows: mitigation, shields, health, then lifesteal and thorns."""

from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import attributes, events, lifetime
from gas.engine.aggregation import counts, held_on, rule_of
from gas.engine.attributes import NO_ATTRIBUTES
from gas.engine.channels import Channel
from gas.engine.records import ADD, Attribute, Query, Tag
from gas.engine.schedule import Members
from gas.engine.spec import Spec
from gas.engine.state import Engine
from gas.engine.timers import NEVER
from gas.engine.vectors import (
    NO_INTS,
    TOLERANCE,
    ZERO,
    float_at,
    gather_floats,
    gather_ints,
    int_at,
    is_finite,
    pick_floats,
)
from gas.errors import GasError

FULL_REDUCTION: Final = 1.0


@final
class DamageType:
    """An attribute that a type ignores is one that no entity has."""

    def __init__(self, name: str, immune: Query, nothing: Attribute) -> None:
        self.name = name
        self.immune = immune
        self.armor = self.reduction = self.resistance = self.shield = nothing
        self.armor_scale = 100.0


def value_of(attribute: Attribute, row: i64) -> float:
    """An attribute that the entity lacks counts as 0."""
    return attribute.current.v[row] if attribute.current.in_use else 0.0


def mitigated(kind: DamageType, row: i64, amount: float) -> float:
    armor, scale = value_of(kind.armor, row), kind.armor_scale
    if armor > 0.0:
        amount = amount * scale / (scale + armor)
    elif armor < 0.0:
        amount *= 2.0 - scale / (scale - armor)
    amount *= 1.0 - min(value_of(kind.reduction, row), FULL_REDUCTION)
    return amount * (1.0 - min(value_of(kind.resistance, row), FULL_REDUCTION))


@final
class Hits:
    """`report` is the `CombatReports`, which is not compiled."""

    def __init__(self, engine: Engine, stats: dict[str, Attribute], report: Any) -> None:
        self.engine = engine
        self.health = stats["Health"]
        self.lifesteal = stats["Lifesteal"]
        self.thorns = stats["Thorns"]
        self.dead = engine.tag("State.Dead")
        self.report = report
        self.channel: Channel = report.damaged.channel
        self.event_tags: list[Tag] = report.damage_tags
        self.reflected: Any = None  # the `DamageType` of thorns

    def rebounds(self, rows: vec[i64], sources: vec[i64]) -> vec[i64]:
        """For each row, its source if the hit could change that too; nothing if none could."""
        found, lifesteal, thorns = NO_INTS, self.lifesteal, self.thorns
        for i in range(len(rows) if thorns.current.in_use or lifesteal.current.in_use else 0):
            source = self.engine.entities.row_of(int_at(sources, i))
            if source and (value_of(lifesteal, source) > 0.0 or value_of(thorns, rows[i]) > 0.0):
                found = found if len(found) else vec[i64]([0] * len(rows))
                found[i] = int_at(sources, i)
        return found

    def hurt(
        self, kind: DamageType, spec: Spec, amounts: vec[float], steals: bool, provokes: bool
    ) -> None:
        """No row comes twice, nor any source that the hit rebounds on."""
        engine, health, rows = self.engine, self.health, spec.rows
        struck, through, count = vec[i64]([0] * len(rows)), vec[float]([0.0] * len(rows)), i64(0)
        for i in range(len(rows)):
            row, amount = rows[i], scaled_by_stacks(spec, amounts, i)
            if amount > 0.0 and rule_of(engine, health, row).present:
                if not kind.immune.matches(row):
                    struck[count], through[count] = i, -mitigated(kind, row, amount)
                    if not is_finite(through[count]):
                        raise GasError(f"the damage of {spec.effect.name} is too large to count")
                    count += 1
        if count == 0:
            return
        if count < len(rows):
            spec, through = spec.select(struck[:count]), through[:count]
            rows = spec.rows
        absorbed = self._absorb(kind.shield, spec, through)
        rebounds = self.rebounds(rows, spec.sources) if steals or provokes else NO_INTS
        reported = self._is_noticed()
        if not reported and len(rebounds) == 0:
            attributes.change_base(engine, health, rows, ADD, through, spec, NO_ATTRIBUTES)
            return
        # Thorns are read before the blow, so that they answer the one that kills.
        thorns = vec[float]([value_of(self.thorns, row) if provokes else 0.0 for row in rows])
        dealt, overkill = gather_floats(health.current.v, rows), vec[float]([0.0] * count)
        attributes.change_base(engine, health, rows, ADD, through, spec, NO_ATTRIBUTES)
        for i in range(count):
            left = max(health.current.v[rows[i]], 0.0)
            dealt[i] = max(dealt[i] - left, 0.0)
            overkill[i] = 0.0 if left > 0.0 else max(-through[i] - dealt[i], 0.0)
        if reported:
            self.report.damage(kind.name, spec, dealt, absorbed, overkill)
        if len(rebounds):
            self._rebound(spec, rebounds, dealt if steals else ZERO, thorns)

    def _is_noticed(self) -> bool:
        for tag in self.event_tags:
            if events.is_wanted(self.engine, tag):
                return True
        return self.channel.listening

    def _rebound(
        self, spec: Spec, sources: vec[i64], dealt: vec[float], thorns: vec[float]
    ) -> None:
        entities = self.engine.entities
        attackers = entities.rows_of(sources)
        others = vec[i64]([i for i in range(len(sources)) if attackers[i] != spec.rows[i]])
        attackers, levels = gather_ints(attackers, others), pick_floats(spec.levels, others)
        stolen = vec[float]([0.0] * len(others))
        for i in range(len(others)):
            stolen[i] = float_at(dealt, others[i]) * value_of(self.lifesteal, attackers[i])
        self.heal(Spec(spec.effect, attackers, gather_ints(sources, others), levels), stolen)
        victims = gather_ints(entities.id.v, gather_ints(spec.rows, others))
        answer = Spec(spec.effect, attackers, victims, levels)
        self.hurt(self.reflected, answer, gather_floats(thorns, others), False, False)

    def heal(self, spec: Spec, amounts: vec[float]) -> None:
        """The dead are not healed."""
        living, gains = vec[i64](), vec[float]()
        for i in range(len(spec.rows)):
            gain = scaled_by_stacks(spec, amounts, i)
            if gain > 0.0 and spec.rows[i] and not self.dead.on(spec.rows[i]):
                living, gains = append(living, i), append(gains, gain)
        if len(living) and self.health.current.in_use:
            spec = spec.select(living)
            attributes.change_base(
                self.engine, self.health, spec.rows, ADD, gains, spec, NO_ATTRIBUTES
            )

    def _absorb(self, shield: Attribute, spec: Spec, through: vec[float]) -> vec[float]:
        """Take what shields can from `through`, whose amounts are negative, and return it."""
        shielded, absorbed, from_base, spent = vec[i64](), ZERO, vec[float](), vec[i64]()
        for i in range(len(through) if shield.current.in_use else 0):
            row = spec.rows[i]
            owed = min(shield.current.v[row], -through[i])
            if owed > 0.0:
                absorbed = absorbed if len(shielded) else vec[float]([0.0] * len(through))
                absorbed[i], through[i] = owed, through[i] + owed
                if shield.held.get(row):
                    owed, spent = self._spend_held(shield, row, owed, spent)
                shielded, from_base = append(shielded, i), append(from_base, -owed)
        if len(shielded):
            part = spec.select(shielded)
            attributes.change_base(
                self.engine, shield, part.rows, ADD, from_base, part, NO_ATTRIBUTES
            )
            lifetime.remove(self.engine, spent, 0)
        return absorbed

    def _spend_held(
        self, shield: Attribute, row: i64, owed: float, spent: vec[i64]
    ) -> tuple[float, vec[i64]]:
        """Effects' shields pay, soonest to expire first. Returns the rest, and those used up."""
        engine, pool = self.engine, self.engine.effects
        held = held_on(engine, shield, row)
        ends = [(engine.expiry_timer.due.get(h.slot) or NEVER, i) for i, h in enumerate(held)]
        for _, place in sorted(ends):
            slot, modifier, strength = held[place].slot, held[place].modifier, held[place].magnitude
            if owed > 0.0 and strength > 0.0 and modifier.op == ADD and pool.active.v[slot]:
                if counts(engine, modifier, slot):
                    paid, values = min(strength, owed), pool.values.columns[modifier.slot].v
                    values[slot] = (strength - paid) / (strength / values[slot])  # for each stack
                    owed -= paid
                    if strength - paid < TOLERANCE:
                        spent = append(spent, slot)
        return owed, spent


def scaled_by_stacks(spec: Spec, amounts: vec[float], index: i64) -> float:
    amount = float_at(amounts, index)
    return amount * float(int_at(spec.stacks, index)) if spec.effect.scales else amount


def emptied(health: Attribute, mortals: Members, dead: Tag, rows: vec[i64]) -> vec[i64]:
    """The indices of the mortals that have no Health and are not dead yet."""
    values, found = health.current.v, vec[i64]()
    for i in range(len(rows)):
        if values[rows[i]] <= 0.0 and mortals.has(rows[i]) and not dead.on(rows[i]):
            found = append(found, i)
    return found
