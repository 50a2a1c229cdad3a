"""What an aura is, and whom it covers. A zone is an entity that has one and stands still."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from gas.checks import unfed_among
from gas.definitions import DeclaredTag, Definition, Many, TagQuery
from gas.definitions.attributes import Bound
from gas.definitions.base import Choice, EffectName, Seconds, TagName, name_in
from gas.engine.tables import ROW_BITS
from gas.engine.vectors import IntArray, int_array, to_ints
from gas.errors import Problem
from gas.movement.space import RELATIONS, Space, Who
from gas.movement.space_system import Length

if TYPE_CHECKING:
    from gas.library import Library
    from gas.system import Rows
    from gas.world import World


class AuraDefinition(Definition):
    """Effects for whoever is near an entity that has a tag."""

    extends: Annotated[str, name_in("auras")] | None = Field(
        default=None, description="An aura to start from."
    )
    description: str = Field(default="", description="Text for people; it has no effect on play.")
    tag: DeclaredTag | None = Field(
        default=None, description="Whoever has this tag has the aura. By default, `Aura.<name>`."
    )
    radius: Length = Field(default=300, description="A number, or an attribute of the bearer.")
    who: Choice[Who] = Field(default="anyone", description="Whom it covers, by the bearer's team.")
    include_self: bool = Field(
        default=True, description="Whether it covers its bearer, unless it is for enemies."
    )
    target_tags: TagQuery | None = Field(default=None, description="What the covered must match.")
    in_sight: bool = Field(default=False, description="Whether the terrain's walls stop it.")
    effects: Many[EffectName] = Field(default=[], description="Held by those inside.")
    on_enter: Many[EffectName] = Field(default=[], description="Applied once on each entry.")
    on_exit: Many[EffectName] = Field(default=[], description="Applied once on each exit.")
    set_by_caller: dict[TagName, Bound] = Field(
        default={}, description="For its effects: numbers, or attributes of the bearer."
    )
    interval: Seconds = Field(
        default=0, description="Seconds between looks at who is inside. 0 is every tick."
    )


def tag_of(name: str, aura: AuraDefinition) -> str:
    return aura.tag or f"Aura.{name}"


def aura_faults(library: Library) -> Iterator[Problem]:
    for name, aura in library.sections["auras"].items():
        if (tag := tag_of(name, aura)) not in library.tags:
            where = "in an archetype's tags, an effect's granted_tags, or the list of tags"
            yield Problem(("auras", name), f"nothing has this aura; put {tag} {where}")
        for place, effect in enumerate(aura.effects):
            if library.effects[effect].duration is None:
                message = f"{effect} is instant and cannot be held; make it last, or use on_enter"
                yield Problem(("auras", name, "effects", place), message)
        for key in ("effects", "on_enter", "on_exit"):
            for path, message in unfed_among(library, getattr(aura, key), aura.set_by_caller):
                advice = ", or give the value in the aura's set_by_caller"
                yield Problem(("auras", name, key, path[-1]), message + advice)
        for kind, archetype in library.archetypes.items():
            bears = tag.casefold() in map(str.casefold, archetype.tags)
            if bears and Space.name not in library.settings[kind]:
                message = f"the aura {name} needs a position; add `space: {{}}`"
                yield Problem(("archetypes", kind, "tags"), message)


class Aura:
    """One definition, in one world."""

    def __init__(self, world: World, name: str) -> None:
        entries = world.library.sections["auras"]
        self.definition: AuraDefinition = entries[name]
        self.number = entries.position(name) + 1
        self.space, self.engine = world.system(Space), world.engine
        self.tag = self.engine.tag(tag_of(name, self.definition))
        self.ticks = max(round(self.definition.interval * world.tick_rate), 1)
        self._query = self.engine.catalog.requirement(self.definition.target_tags)

    def coverage(self, candidates: Rows) -> IntArray:
        """Each covered row above its bearer's row, in ascending order."""
        space, definition = self.space, self.definition
        bearers = space.able(to_ints(int_array(candidates)[self.tag.total.read(candidates) > 0]))
        if len(bearers) == 0:
            return np.zeros(0, np.int64)
        radii = space.lengths(definition.radius, bearers)
        search = space.search(bearers, radii, RELATIONS[definition.who])
        search.tags = self._query
        search.sight = space.sight() if definition.in_sight else None
        search.finds_asker = definition.include_self and definition.who != "enemies"
        questions, rows = space.unsorted_pairs(search)
        covered = (rows << ROW_BITS) + int_array(bearers)[questions]
        covered.sort()
        return covered
