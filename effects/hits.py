"""What a hit does, for a run of rows: mitigation, shields, health, then lifesteal and thorns."""

from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import attributes, events, lifetime
from gas.engine.aggregation import counts, held_magnitude
from gas.engine.attributes import NO_ATTRIBUTES
from gas.engine.channels import Channel
from gas.engine.magnitudes import stacked
from gas.engine.records import ADD, Attribute, Tag
from gas.engine.schedule import Members
from gas.engine.spec import ONE_STACK, Spec
from gas.engine.state import Engine
from gas.engine.tables import ROW_MASK
from gas.engine.timers import NEVER
from gas.engine.vectors import (
    NO_INTS,
    TOLERANCE,
    ZERO,
    float_at,
    gather_floats,
    gather_ints,
    int_at,
    pick_floats,
    require_finite,
)

FULL_REDUCTION: Final = 1.0


@final
class DamageType:
    """An attribute that a type ignores is one that no entity has."""

    def __init__(self, name: str, immune: list[Tag], nothing: Attribute) -> None:
        self.name = name
        self.immune = immune
        self.armor = self.reduction = self.resistance = self.shield = nothing
        self.armor_scale = 100.0


def value_of(attribute: Attribute, row: i64) -> float:
    """An attribute that the entity lacks counts as 0."""
    return value_in(attribute.current.v, row)


def value_in(values: vec[float], row: i64) -> float:
    return values[row] if row < len(values) else 0.0


def mitigate(kind: DamageType, rows: vec[i64], amounts: vec[float]) -> None:
    """Turn amounts of damage, in place, into changes of Health."""
    armors, scale = kind.armor.current.v, kind.armor_scale
    reductions, resistances = kind.reduction.current.v, kind.resistance.current.v
    for i in range(len(rows)):
        amount, armor = amounts[i], value_in(armors, rows[i])
        if armor > 0.0:
            amount = amount * scale / (scale + armor)
        elif armor < 0.0:
            amount *= 2.0 - scale / (scale - armor)
        amount *= 1.0 - min(value_in(reductions, rows[i]), FULL_REDUCTION)
        amounts[i] = amount * (min(value_in(resistances, rows[i]), FULL_REDUCTION) - 1.0)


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
        found, lifesteal, thorns = NO_INTS, self.lifesteal.current.v, self.thorns.current.v
        for i in range(len(rows)):
            source = int_at(sources, i)
            if value_in(lifesteal, source & ROW_MASK) > 0.0 or value_in(thorns, rows[i]) > 0.0:
                found = found if len(found) else vec[i64]([0] * len(rows))
                found[i] = source
        return found

    def _affected(
        self, spec: Spec, amounts: vec[float], spared: list[Tag]
    ) -> tuple[Spec, vec[float]]:
        """The rows that have Health, an amount and none of some tags; and their amounts, anew."""
        rows, layouts, rules = spec.rows, self.engine.layout.v, self.health.rules
        scaled, layout, has_health = vec[float]([0.0] * len(rows)), i64(0), False
        stacks = spec.stacks if spec.effect.scales else ONE_STACK
        for i in range(len(rows)):
            if layouts[rows[i]] != layout:
                layout = layouts[rows[i]]
                has_health = layout < len(rules) and rules[layout].present
            if has_health and float_at(amounts, i) > 0.0:
                scaled[i] = stacked(ADD, float_at(amounts, i), int_at(stacks, i))
        for tag in spared:
            totals = tag.total.v
            for i in range(len(rows) if len(totals) else i64(0)):
                if totals[rows[i]]:
                    scaled[i] = 0.0
        if 0.0 not in scaled:
            return spec, scaled
        affected = vec[i64]([i for i in range(len(rows)) if scaled[i] != 0.0])
        return spec.select(affected), gather_floats(scaled, affected)

    def hurt(
        self, kind: DamageType, spec: Spec, amounts: vec[float], steals: bool, provokes: bool
    ) -> None:
        """No row comes twice, nor any source that the hit rebounds on."""
        spec, through = self._affected(spec, amounts, kind.immune)
        engine, health, rows, count = self.engine, self.health, spec.rows, len(through)
        if count == 0:
            return
        mitigate(kind, rows, through)
        require_finite(through, "the damage after armour")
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
        spec, gains = self._affected(spec, amounts, [self.dead])
        if len(gains):
            attributes.change_base(
                self.engine, self.health, spec.rows, ADD, gains, spec, NO_ATTRIBUTES
            )

    def _absorb(self, shield: Attribute, spec: Spec, through: vec[float]) -> vec[float]:
        """Take what shields can from `through`, whose amounts are negative, and return it."""
        shielded, absorbed, from_base, spent = vec[i64](), ZERO, vec[float](), vec[i64]()
        rows, shields = spec.rows, shield.current.v
        for i in range(len(rows)):
            row = rows[i]
            owed = min(value_in(shields, row), -through[i])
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
        while owed > 0.0:
            slot, payer, place, strength, soonest = pool.first(row), i64(0), i64(0), 0.0, i64(NEVER)
            while slot:
                end = engine.expiry_timer.due.get(slot) or NEVER - 1
                for modifier in engine.effect_in(slot).held:
                    if modifier.attribute is shield and modifier.op == ADD and end < soonest:
                        left = held_magnitude(engine, modifier, slot)
                        if left > 0.0 and pool.active.v[slot] and counts(engine, modifier, slot):
                            payer, place, strength, soonest = slot, modifier.slot, left, end
                slot = pool.next.v[slot]
            if payer == 0:
                break
            paid, values = min(strength, owed), pool.values.columns[place].v
            values[payer] = (strength - paid) / (strength / values[payer])  # for each stack
            owed -= paid
            if strength - paid < TOLERANCE:
                spent = append(spent, payer)
        return owed, spent


def emptied(health: Attribute, mortals: Members, dead: Tag, rows: vec[i64]) -> vec[i64]:
    """The indices of the mortals that have no Health and are not dead yet."""
    values, found = health.current.v, vec[i64]()
    for i in range(len(rows)):
        if values[rows[i]] <= 0.0 and mortals.has(rows[i]) and not dead.on(rows[i]):
            found = append(found, i)
    return found
