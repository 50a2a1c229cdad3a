"""Tags that follow how much of its weight limit a character carries."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from librt.vecs import vec
from pydantic import Field

from gas.definitions import DeclaredTag, Definition
from gas.definitions.base import AttributeName
from gas.engine import tags
from gas.engine.vectors import TOLERANCE, ZERO
from gas.errors import GasError, Problem
from gas.movement.attributes import lacking, with_attributes
from gas.movement.records import Tuning
from gas.movement.settings import Amount
from gas.movement.tuning import Change, TunedSystem
from gas.saving import command

if TYPE_CHECKING:
    from gas.controls import Controls
    from gas.definitions import ArchetypeDefinition
    from gas.library import Library
    from gas.system import Rows


class EncumbranceSettings(Definition):
    """Which tags a load brings. What they do to the speed is a matter for `tag_scales`."""

    weight: AttributeName = Field(default="CarriedWeight", description="What it carries.")
    limit: AttributeName = Field(default="WeightLimit", description="What it can carry.")
    levels: dict[DeclaredTag, Amount] = Field(
        default={"State.Encumbered": 0.7, "State.HeavilyEncumbered": 1, "State.Overburdened": 1.25},
        description="Each tag is on from this share of the limit upwards.",
    )


class Encumbrance(TunedSystem):
    """The system behind an archetype's `encumbrance` key. It does no work until a load changes."""

    name = "encumbrance"
    settings = EncumbranceSettings

    @classmethod
    def complete(cls, archetype: ArchetypeDefinition, library: Library) -> ArchetypeDefinition:
        return with_attributes(archetype, library, ("CarriedWeight", "WeightLimit"), "Carrying")

    @classmethod
    def check(cls, library: Library) -> Iterator[Problem]:
        for name, systems in library.settings.items():
            if cls.name in systems and (fault := _fault(library, name, systems[cls.name])):
                yield Problem(("archetypes", name, cls.name), fault)

    def build(self, settings: Any, changes: list[Change], archetype: str) -> Tuning:
        if fault := _fault(self.world.library, archetype, settings):
            raise GasError(fault)
        self.engine.catalog.tags(list(settings.levels))  # raises for a misspelt one
        for attribute in map(self.engine.attribute, (settings.weight, settings.limit)):
            if self.weigh not in attribute.watchers:
                attribute.watchers.append(self.weigh)
        return Tuning()

    def weigh(self, rows: Rows, *_: object) -> None:
        engine = self.engine
        for tuning, group in self.groups(self.living(rows)):
            weight = engine.attribute(tuning.settings.weight).current.read(group)
            limit = engine.attribute(tuning.settings.limit).current.read(group)
            for tag, share in tuning.settings.levels.items():
                reached = (weight > 0) & (weight >= share * limit - TOLERANCE)
                wanted = vec[float](reached.astype(np.float64))
                tags.set_loose(engine, engine.tag(tag), group, wanted)

    def on_spawn(self, rows: Rows, settings: Any, options: Mapping[str, Any]) -> None:
        super().on_spawn(rows, settings, options)
        self.weigh(rows)

    def before_tuning(self, rows: Rows) -> None:
        for tuning, group in self.groups(rows):
            for tag in tuning.settings.levels:
                tags.set_loose(self.engine, self.engine.tag(tag), group, ZERO)

    def on_tuned(self, rows: Rows) -> None:
        self.weigh(rows)


def _fault(library: Library, archetype: str, settings: Any) -> str | None:
    names = map(library.attributes.spelling, (settings.weight, settings.limit))
    missing = lacking(library.archetypes[archetype], library, names)
    return f"{archetype} has no attribute {missing[0]}; add a set that has it" if missing else None


@command
def tune_encumbrance(entities: Controls, **settings: Any) -> None:
    """Change `encumbrance` settings in play, for an entity or a crowd."""
    system = entities.world.system(Encumbrance)
    system.tune(system.require(entities), settings)
