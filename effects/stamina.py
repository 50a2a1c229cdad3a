"""Stamina: one periodic effect whose rate follows what the character does, and exhaustion."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import Field, model_validator

from gas.controls import Controls
from gas.definitions import Definition, SetByCaller
from gas.definitions.attributes import Bound
from gas.definitions.base import EffectName, Seconds
from gas.effects.stamina_rates import StaminaRates, StaminaTuning
from gas.engine import application, batching, captures, lifetime, periods
from gas.engine.columns import HELD
from gas.engine.timers import to_units
from gas.engine.vectors import (
    NO_FLOATS,
    ONE,
    TOLERANCE,
    ZERO,
    gather_ints,
    int_array,
    nonzero_at,
    to_ints,
)
from gas.errors import GasError, Problem
from gas.movement.attributes import with_attributes
from gas.movement.settings import Amount
from gas.movement.system import Movement
from gas.movement.tuning import Change, TunedSystem, needing
from gas.saving import command

if TYPE_CHECKING:
    from gas.definitions import ArchetypeDefinition
    from gas.engine.records import Attribute
    from gas.library import Library
    from gas.system import Rows
    from gas.world import World

RATE = "Data.Stamina.Rate"


class StaminaSettings(Definition):
    """What a sprint costs, and how stamina returns. A rate is a number or an attribute's name."""

    effect: EffectName = Field(
        default="StaminaFlow",
        description="The infinite periodic effect whose `Data.Stamina.Rate` moves the pool.",
    )
    drain: Bound = Field(default="StaminaDrainRate", description="Spent each second of a sprint.")
    drains_in_air: bool = Field(default=True, description="Whether a sprint pays during a jump.")
    recovery: Bound = Field(default="StaminaRegenRate", description="Gained each second at rest.")
    walking_recovery: Amount = Field(default=1, description="A factor on that while walking.")
    recovery_delay: Seconds = Field(
        default=0, description="Seconds after the last decrease before recovery begins."
    )
    start_at: Amount = Field(default=0, description="The least that can start a sprint.")
    stop_at: Amount = Field(default=0, description="At or below this, it is exhausted.")
    resume_at: Amount = Field(default=1, description="Exhaustion lasts until it is back to this.")

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        for key in ("drain", "recovery"):
            if isinstance(rate := getattr(self, key), float) and rate < 0:
                raise ValueError(f"{key} is an amount each second, 0 or more, not {rate:g}")
        if self.resume_at <= self.stop_at:
            raise ValueError(
                f"resume_at ({self.resume_at:g}) must be above stop_at ({self.stop_at:g}), or a "
                "sprint would flicker on and off"
            )
        return self


class StaminaRules(TunedSystem):
    """The system behind an archetype's `stamina` key. Without it, sprinting is free."""

    name = "stamina"
    settings = StaminaSettings
    tags = (RATE,)

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.rates = StaminaRates(self, world.system(Movement).pace)
        self.members.columns.append(self.rates.crossing.due)
        self.serial = self.ints("effect", 0, HELD)  # its own instance, as against a zone's
        self._watched: set[Attribute] = set()
        self.step("rules", self.rates.step)

    @classmethod
    def complete(cls, archetype: ArchetypeDefinition, library: Library) -> ArchetypeDefinition:
        archetype = needing(archetype, cls.name, Movement.name)
        needed = ("Stamina", "StaminaDrainRate", "StaminaRegenRate")
        return with_attributes(archetype, library, needed, "MotionAttributeSet")

    @classmethod
    def check(cls, library: Library) -> Iterator[Problem]:
        for name, systems in library.settings.items():
            if cls.name in systems:
                for key, fault in _faults(library, name, systems[cls.name]):
                    yield Problem(("archetypes", name, cls.name, key), fault)

    def build(self, settings: Any, changes: list[Change], archetype: str) -> StaminaTuning:
        engine = self.engine
        for key, fault in _faults(self.world.library, archetype, settings):
            raise GasError(f"{self.name}.{key}: {fault}")
        effect = engine.effect(settings.effect)
        given = next(item for item in effect.inputs if item.key == engine.tag(RATE).name)
        pool = effect.rates[0].attribute
        tuning = StaminaTuning(effect, given, engine.effects.values.columns[given.slot], pool)
        for key in ("drain", "recovery"):
            if isinstance(rate := getattr(settings, key), str):
                setattr(tuning, f"{key}_attribute", engine.attribute(rate).current)
            else:
                setattr(tuning, key, rate)
        for key in ("walking_recovery", "drains_in_air", "start_at", "stop_at", "resume_at"):
            setattr(tuning, key, getattr(settings, key))
        tuning.delay, tuning.period = to_units(settings.recovery_delay), effect.definition.period
        if pool not in self._watched:
            self._watched.add(pool)
            pool.watchers.append(partial(self.rates.watch, pool))
        return tuning

    def attach(self, rows: Rows) -> None:
        """Give members their instance of the effect: at spawn, and again if it is removed."""
        engine, effects, rates = self.engine, self.engine.effects, self.rates
        for tuning, group in self.groups(self.living(rows)):
            sources = gather_ints(engine.entities.id.v, group)
            spec = captures.new_spec(tuning.effect, group, sources, ONE, {tuning.given.key: ZERO})
            slots = to_ints(int_array(application.apply_guarded(engine, spec, True)).clip(0))
            self.serial.put(group, gather_ints(effects.serial.v, slots))
            self._note_slots(group, slots)
            rates.change(self.living(group))

    def _note_slots(self, rows: Rows, slots: Rows) -> None:
        tokens = self.engine.effects.token.read(slots)
        self.rates.slot.put(rows, slots)
        self.rates.token.put(rows, to_ints(np.where(tokens, tokens, -1)))

    def settle(self, rows: Rows) -> None:
        """Pay every rate that has accrued on the pools, a zone's before the character's own."""
        engine, effects = self.engine, self.engine.effects
        self.rates.crossing.stop(rows)
        for tuning, group in self.groups(rows):
            held = effects.in_order(effects.of_all(group))
            slots = int_array(held)
            own = slots == self.rates.slot.read(gather_ints(effects.owner.v, held))
            for part in (slots[~own], slots[own]):
                for run in batching.effect_runs(engine, to_ints(part)):
                    effect = engine.effect_in(run[0])
                    if any(rate.attribute is tuning.pool for rate in effect.rates):
                        periods.settle(engine, effect, nonzero_at(effects.token.v, run))

    def on_spawn(self, rows: Rows, settings: Any, options: Mapping[str, Any]) -> None:
        super().on_spawn(rows, settings, options)
        self.attach(rows)

    def on_respawn(self, rows: Rows) -> None:
        self.rates.rests_until.fill(rows, 0)
        self.rates.step(rows)

    def on_install(self, rows: Rows) -> None:
        super().on_install(rows)
        effects = self.engine.effects
        owned = effects.of_all(rows)
        owners = gather_ints(effects.owner.v, owned)
        own = effects.serial.read(owned) == self.serial.read(owners)
        self._note_slots(to_ints(int_array(owners)[own]), to_ints(int_array(owned)[own]))

    def on_tuned(self, rows: Rows) -> None:
        effects, rates = self.engine.effects, self.rates
        for tuning, group in self.groups(rows):
            slots = rates.slot.read(group)
            own = effects.token.read(to_ints(slots)) == rates.token.read(group)
            other = effects.effect.read(to_ints(slots)) != tuning.effect.number
            lifetime.remove(self.engine, to_ints(slots[own & other]), 0)
            rates.review(tuning.pool, self.living(group), NO_FLOATS)


def _faults(library: Library, archetype: str, settings: Any) -> Iterator[tuple[str, str]]:
    effect = library.effects[settings.effect]
    first = next((modifier for modifier in effect.modifiers if modifier.per_second), None)
    given = first and first.add
    is_rate = isinstance(given, SetByCaller) and given.set_by_caller.casefold() == RATE.casefold()
    is_lasting = effect.duration == "infinite" and effect.stacking is None
    if first is None or not (is_rate and is_lasting and isinstance(effect.period, float)):
        shape = f"a per_second modifier that adds {{set_by_caller: {RATE}}}"
        yield "effect", f"it must be infinite and not stack, with a plain period and {shape}"
        return
    definition = library.archetypes[archetype]
    own = library.attributes_of(definition.attribute_sets)
    names = {"effect": first.attribute, "drain": settings.drain, "recovery": settings.recovery}
    for key, name in names.items():
        if isinstance(name, str) and library.attributes.spelling(name) not in own:
            yield key, f"{archetype} has no attribute {name}; add a set that has it"
            return
    starting = {library.attributes.spelling(k): v for k, v in definition.attributes.items()}
    most = own[library.attributes.spelling(first.attribute)][1].max
    while isinstance(most, str):
        name = library.attributes.spelling(most)
        most = None if own[name][1].derived else starting.get(name, own[name][1].default)
    for key in ("start_at", "stop_at", "resume_at"):
        if most is not None and (threshold := getattr(settings, key)) > most:
            yield key, f"{threshold:g} is above {first.attribute}'s maximum of {most:g}; lower it"


@command
def tune_stamina(entities: Controls, **settings: Any) -> None:
    """Change `stamina` settings in play, for an entity or a crowd."""
    system = entities.world.system(StaminaRules)
    system.tune(system.require(entities), settings)


def stamina_percent(entities: Any) -> Any:
    """`Stamina` over `MaxStamina`, where 1 is full; 0 if the maximum is not above 0."""
    stamina, most = entities["Stamina"], entities["MaxStamina"]
    if isinstance(most, float):
        return stamina / most if most > 0 else 0.0
    return np.divide(stamina, most, out=np.zeros_like(most), where=most > 0)


def has_enough_stamina(entities: Any, amount: Any) -> Any:
    """Whether `Stamina` is at least `amount`, as a cost would judge it."""
    return entities["Stamina"] >= amount - TOLERANCE
