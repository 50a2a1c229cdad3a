"""The `regeneration` system: attributes that come back some time after they were last lowered."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from gas.definitions import Definition
from gas.definitions.attributes import Bound
from gas.definitions.base import AttributeName, Seconds
from gas.effects.regrowth import Recovery, Regrowth
from gas.engine.timers import SHORTEST_SECONDS, to_units
from gas.errors import Problem
from gas.system import Rows, System

if TYPE_CHECKING:
    from gas.library import Library
    from gas.world import World

USUAL_PERIOD = 0.1


class RegenerationRate(Definition):
    """How one attribute comes back. A number or a name alone stands for `rate`."""

    shorthand = "rate"

    rate: Bound = Field(description="So much a second: a number, or an attribute that holds it.")
    delay: Seconds = Field(default=0, description="Seconds of rest after each decrease.")
    period: Annotated[Seconds, Field(ge=SHORTEST_SECONDS)] | None = Field(
        default=None, description="Seconds between gains. Absent, 0.1 or a tick, if that is longer."
    )

    @model_validator(mode="after")
    def _gains(self) -> Self:
        if isinstance(self.rate, float) and self.rate < 0:
            raise ValueError(f"a rate cannot be {self.rate:g}; drain with a periodic effect")
        return self


class RegenerationSettings(Definition):
    """Attributes that regenerate. `{Health: 5}` alone gives `attributes`."""

    mapping_shorthand = "attributes"

    attributes: dict[AttributeName, RegenerationRate] = Field(description="Each one's rate.")


class RegenerationSystem(System):
    """The dead do not regenerate. An entity that is full, or waiting, costs nothing."""

    name = "regeneration"
    settings = RegenerationSettings
    tags = ("State.Dead",)

    def __init__(self, world: World) -> None:
        super().__init__(world)
        library, engine = world.library, self.engine
        self._regrowths: dict[str, Regrowth] = {}
        self._watching = False
        for number, archetype in enumerate(library.archetypes, 1):
            for name, given in _rates_of(library, archetype).items():
                attribute = engine.attribute(name)
                if attribute.name not in self._regrowths:
                    recoveries: list[Recovery | None] = [None] * (len(library.archetypes) + 1)
                    self._regrowths[attribute.name] = Regrowth(engine, attribute, recoveries)
                self._regrowths[attribute.name].recoveries[number] = self._recovery(given)

    def _recovery(self, given: RegenerationRate) -> Recovery:
        # Ten tenths of a turn would leave 0.999... where a player expects 1.
        usual = max(to_units(USUAL_PERIOD), self.engine.tick_length)
        period = usual if given.period is None else to_units(given.period)
        recovery = Recovery(to_units(given.delay), period)
        if isinstance(given.rate, str):
            recovery.rate_from = self.engine.attribute(given.rate)
        else:
            recovery.rate = given.rate
        return recovery

    @classmethod
    def check(cls, library: Library) -> Iterable[Problem]:
        for archetype, definition in library.archetypes.items():
            own = library.attributes_of(definition.attribute_sets)
            for name, given in _rates_of(library, archetype).items():
                for needed in (name, given.rate):
                    if isinstance(needed, str) and library.attributes.spelling(needed) not in own:
                        message = f"none of its attribute_sets has {needed}; add the set"
                        yield Problem(("archetypes", archetype, cls.name, name), message)

    def on_spawn(self, rows: Rows, settings: Any, options: Mapping[str, Any]) -> None:
        self.on_install(rows)
        self.on_respawn(rows)

    def on_respawn(self, rows: Rows) -> None:
        for regrowth in self._regrowths.values():
            regrowth.timer.stop(rows)
            regrowth.wake(rows)

    def on_install(self, rows: Rows) -> None:
        # Not before there is a member, so that a world without any pays nothing.
        for name, regrowth in () if self._watching else self._regrowths.items():
            definitions = self.world.library.attributes[name]
            limits = {self.engine.attribute(d.max) for d in definitions if isinstance(d.max, str)}
            rates = {each.rate_from for each in regrowth.recoveries if each and each.rate_from}
            regrowth.attribute.watch(regrowth.changed, self.members.flag)
            regrowth.dead.watchers.append(regrowth.wake)
            for attribute in limits | rates:
                attribute.watch(regrowth.wake, self.members.flag)
        self._watching = True


def _rates_of(library: Library, archetype: str) -> dict[str, RegenerationRate]:
    settings = library.settings[archetype].get(RegenerationSystem.name)
    return settings.attributes if isinstance(settings, RegenerationSettings) else {}
