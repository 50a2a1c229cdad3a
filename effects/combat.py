"""The `combat` system: damage types, and death and respawn for the archetypes that ask for it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gas.definitions import ArchetypeDefinition, Definition, Many
from gas.definitions.base import AttributeName, Choice, Number, Seconds, TagName
from gas.effects.combat_reports import DAMAGE_EVENTS, DEATH_EVENTS, CombatReports
from gas.effects.hits import DamageType, Hits, emptied
from gas.engine import application, attributes, batching, captures, lifetime, population
from gas.engine.records import OVERRIDE, Attribute
from gas.engine.tables import Entities
from gas.engine.timers import to_units
from gas.engine.vectors import NOBODY, ONE, gather_ints, int_array, nonzero_at, pick_ints, to_ints
from gas.errors import Problem, unknown_name
from gas.movement.attributes import lacking
from gas.movement.space_system import DEAD
from gas.names import covers, lineage
from gas.system import Rows, System

if TYPE_CHECKING:
    from librt.vecs import vec

    from gas.component import AbilitySystemComponent
    from gas.library import Library
    from gas.world import World

INVULNERABLE = "State.Invulnerable"
DEATH = "Death"
"""The effect that the dead hold. Its source is the killer."""


class DamageTypeDefinition(Definition):
    """What stops damage of one type, and of the types below it that have no entry."""

    ignores: Many[Choice[Literal["armor", "reduction", "shields"]]] = Field(
        default=[], description="Defences that do not count against it."
    )
    armor: AttributeName | None = Field(
        default=None, description="An attribute that counts in place of Armor."
    )
    armor_scale: Number = Field(default=100, gt=0, description="The armour that halves it.")
    resistance: AttributeName | None = Field(
        default=None, description="An attribute with the share that is resisted, up to 1."
    )
    immune_tags: Many[TagName] = Field(default=[], description="Any of these stops all of it.")


class CombatSettings(Definition):
    """It dies when its Health reaches 0."""

    respawn_after: Seconds | None = Field(
        default=None, description="Seconds from death until it respawns."
    )
    despawn_after: Seconds | None = Field(
        default=None, description="Seconds from death until it is despawned."
    )

    @property
    def wait(self) -> float | None:
        return self.despawn_after if self.respawn_after is None else self.respawn_after

    @model_validator(mode="after")
    def _has_one_fate(self) -> Self:
        if self.respawn_after is not None and self.despawn_after is not None:
            raise ValueError("give respawn_after or despawn_after, not both")
        return self


class CombatSystem(System):
    """`damaged` is sent for any entity's hits, and `died` for the members' deaths."""

    name = "combat"
    settings = CombatSettings
    sections = {"damage_types": DamageTypeDefinition}
    tags = (
        *(DEAD, INVULNERABLE, "Damage.Physical", "Damage.True", "Damage.Reflected"),
        *DAMAGE_EVENTS,
        *DEATH_EVENTS,
    )

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._reports = CombatReports(self)
        self.damaged, self.died = self._reports.damaged, self._reports.died
        self._fate = self.timer("fate_at", self._meet_fate)
        self._nothing = Attribute(Entities(), "nothing", [])
        self._hits: Hits | None = None
        self._health = self._stat("Health")
        self._stat("Shield").spendable = True

    @classmethod
    def complete(cls, archetype: ArchetypeDefinition, library: Library) -> ArchetypeDefinition:
        # The stock sets go first, so that the archetype's own define whatever they share.
        stock = ["Vitals"] if lacking(archetype, library, ["Health"]) else []
        stock.append("CombatStats")
        own = {name.casefold() for name in archetype.attribute_sets}
        missing = [s for s in stock if s in library.attribute_sets and s.casefold() not in own]
        return archetype.model_copy(update={"attribute_sets": missing + archetype.attribute_sets})

    @classmethod
    def check(cls, library: Library) -> Iterable[Problem]:
        for name in library.sections["damage_types"]:
            if name not in library.tags:
                yield Problem(("damage_types", name), unknown_name("tag", name, library.tags))
        for name, settings in library.settings.items():
            if cls.name in settings:
                yield from _mortal_faults(library, name)

    @property
    def hits(self) -> Hits:
        if self._hits is None:
            stats = {name: self._stat(name) for name in ("Health", "Lifesteal", "Thorns")}
            self._hits = Hits(self.engine, stats, self._reports)
            self._hits.reflected = self.damage_type("Damage.Reflected")
        return self._hits

    def damage_type(self, tag: str) -> DamageType:
        """The rules for a type: those of its own entry, or of its nearest ancestor's."""
        entries, name = self.world.library.sections["damage_types"], self.engine.tag(tag).name
        nearest = max((t for t in lineage(name) if t in entries), key=len, default=None)
        given: DamageTypeDefinition = entries[nearest] if nearest else DamageTypeDefinition()
        immune = self.engine.catalog.tags([DEAD, INVULNERABLE, *given.immune_tags])
        kind = DamageType(name, immune, self._nothing)
        kind.armor_scale, kind.resistance = given.armor_scale, self._stat(given.resistance)
        if "armor" not in given.ignores:
            kind.armor = self._stat(given.armor or "Armor")
        if "reduction" not in given.ignores:
            kind.reduction = self._stat("DamageReduction")
        if "shields" not in given.ignores:
            kind.shield = self._stat("Shield")
        return kind

    def killer(self, entity: AbilitySystemComponent) -> AbilitySystemComponent | None:
        """Who killed an entity that is dead now, if anybody did."""
        return next((death.source for death in entity.active_effects(DEATH)), None)

    def _stat(self, name: str | None) -> Attribute:
        """Attributes are found by name, in whichever set a game defines them."""
        known = name is not None and name in self.world.library.attributes
        return self.engine.attribute(name) if known else self._nothing

    def on_spawn(self, rows: Rows, settings: Any, options: Mapping[str, Any]) -> None:
        self.on_install(rows)
        self.engine.react(DEATH, partial(self._notice_deaths, rows, ONE, NOBODY))

    def on_install(self, rows: Rows) -> None:
        # Not before there is a member, so that a world without any pays nothing.
        self._health.watch(self._notice_deaths, self.members.flag)

    def on_respawn(self, rows: Rows) -> None:
        # A rate that was paid off as the respawn cleared it may have killed.
        pool, death = self.engine.effects, self.engine.effect(DEATH)
        lifetime.clear(self.engine, pool.all_with(rows, pool.effect, death.number))
        self._fate.stop(rows)

    def _notice_deaths(self, rows: Rows, before: vec[float], sources: Rows) -> None:
        engine = self.engine
        dying = emptied(self._health, self.members, self.hits.dead, rows)
        if len(dying) == 0:
            return
        rows, killers = gather_ints(rows, dying), pick_ints(sources, dying)
        spec = captures.new_spec(engine.effect(DEATH), rows, killers, ONE, captures.NOTHING_GIVEN)
        results = application.apply_guarded(engine, spec, True)
        dead = to_ints(np.flatnonzero(int_array(results)))
        if len(dead) < len(rows):  # an immunity to Death leaves 1, so the next blow can kill
            spared = to_ints(int_array(rows)[int_array(results) == 0])
            attributes.change_base(engine, self._health, spared, OVERRIDE, ONE, None, [])
        rows, killers = gather_ints(rows, dead), pick_ints(killers, dead)
        for settings, alike in self.by_settings(rows):
            if (wait := settings.wait) is not None:
                self._fate.start(alike, engine.now, to_ints([max(to_units(wait), 1)]))
        # Later, so that the blow is reported before the death that it caused.
        engine.react(DEATH, partial(self._reports.deaths, rows, killers))

    def _meet_fate(self, rows: Rows) -> None:
        engine = self.engine
        self._fate.stop(rows)
        still_dead = to_ints(int_array(rows)[self.hits.dead.total.read(rows) > 0])
        for settings, alike in self.by_settings(still_dead):
            fate = population.despawn if settings.respawn_after is None else population.respawn
            for run in batching.independent(engine, alike, True):
                fate(engine, nonzero_at(engine.entities.token.v, run))


def _mortal_faults(library: Library, name: str) -> Iterable[Problem]:
    path = ("archetypes", name, CombatSystem.name)
    if lacking(library.archetypes[name], library, ["Health"]):
        yield Problem(path, "it needs an attribute named Health; add a set that has one")
    death = library.effects.get(DEATH)
    if death is None or not any(covers(DEAD, tag) for tag in death.granted_tags):
        yield Problem(path, f"it needs the effect {DEATH} to last and to grant {DEAD}")
