"""The `scenarios` section: who spawns where, what drives them, and what to measure."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from gas.definitions import AttributeDefinition, Definition, Many
from gas.definitions.base import (
    NOT_A_NAME,
    AbilityName,
    ArchetypeName,
    AttributeName,
    Choice,
    DeclaredTag,
    EffectName,
    Number,
    Seconds,
    TagName,
    is_name,
    name_in,
)
from gas.errors import Path, Problem
from gas.movement import Movement, Space
from gas.movement.pace import FASTEST
from gas.names import Names
from gas.npc.brain_definitions import BrainName
from gas.world import FASTEST_TICK_RATE

if TYPE_CHECKING:
    from gas.library import Library

MOST_ENTITIES = 2_000_000
MOST_TICKS = 10**8
Coordinate = Annotated[Number, Field(ge=-FASTEST, le=FASTEST)]
VERBS = ("move", "press", "release", "tap", "activate", "apply", "remove", "add_tag", "remove_tag")


class TimedInput(Definition):
    """Something that every member of a group does at a set time."""

    at: Seconds = Field(default=0, description="Seconds from the start.")
    every: Annotated[Seconds, Field(ge=0.001)] | None = Field(
        default=None, description="Seconds between repeats."
    )
    until: Seconds | None = Field(default=None, description="Seconds after which repeats stop.")
    move: tuple[Coordinate, Coordinate] | None = Field(
        default=None, description="The stick's x and y, held until changed."
    )
    press: DeclaredTag | None = Field(default=None, description="An input to hold down.")
    release: TagName | None = Field(default=None, description="An input to let go of.")
    tap: DeclaredTag | None = Field(default=None, description="An input to press and let go of.")
    activate: AbilityName | None = Field(default=None, description="An ability to try.")
    apply: EffectName | None = Field(default=None, description="An effect, from each to itself.")
    remove: EffectName | None = Field(default=None, description="An effect to end.")
    add_tag: DeclaredTag | None = Field(default=None, description="A loose tag to add.")
    remove_tag: TagName | None = Field(default=None, description="A loose tag to take away.")
    target: str | None = Field(
        default=None, description="A group; each aims at its nearest living member."
    )
    set_by_caller: dict[TagName, Number] = Field(
        default={}, description="Values for `activate` or `apply`."
    )

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(getattr(self, verb) is not None for verb in VERBS) != 1:
            raise ValueError(f"an input takes exactly one of {', '.join(VERBS)}")
        if self.target is not None and not (self.press or self.tap or self.activate):
            raise ValueError("only press, tap and activate take a target")
        if self.set_by_caller and not (self.activate or self.apply):
            raise ValueError("only activate and apply take set_by_caller")
        if self.until is not None and (self.every is None or self.until < self.at):
            raise ValueError("until ends a repeat; give `every` too, and a time after `at`")
        return self


class GroupDefinition(Definition):
    """Entities of one archetype that start together. A name alone stands for `archetype`."""

    shorthand = "archetype"

    archetype: ArchetypeName = Field(description="What they are.")
    count: int = Field(default=1, ge=1, le=MOST_ENTITIES, description="How many.")
    team: Annotated[int, Field(ge=0, lt=2**31)] | None = Field(
        default=None,
        description="Absent, the archetype's, or else one of the group's own. 0 has no allies.",
    )
    position: tuple[Coordinate, Coordinate] = Field(default=(0, 0), description="x and y.")
    spread: Annotated[Coordinate, Field(ge=0)] = Field(
        default=0, description="Each starts at a random open place within this of `position`."
    )
    facing: Number = Field(default=0, description="Degrees.")
    attributes: dict[AttributeName, Number] = Field(default={}, description="Starting values.")
    brain: BrainName | None = Field(
        default=None, description="In place of the archetype's; null for none."
    )
    inputs: Many[TimedInput] = Field(default=[], description="What they do, and when.")
    player: bool = Field(
        default=False, description="A person or a policy may take over from its brain and inputs."
    )
    choices: Many[AbilityName] | None = Field(
        default=None, description="The abilities that a policy chooses from. Absent, its own."
    )


class ScenarioDefinition(Definition):
    """A situation to play, measure, sweep or learn in."""

    extends: Annotated[str, name_in("scenarios")] | None = Field(
        default=None, description="A scenario to start from. A group replaces its namesake."
    )
    description: str = Field(default="", description="Text for people; it has no effect on play.")
    duration: Annotated[Seconds, Field(gt=0)] = Field(
        default=60, description="The most seconds that it lasts."
    )
    until: Choice[Literal["victory", "time"]] = Field(
        default="victory", description="`victory` also ends it when one side is left alive."
    )
    tick_rate: Number = Field(default=60, ge=1, le=FASTEST_TICK_RATE, description="Ticks a second.")
    terrain: Annotated[str, name_in("terrains")] | None = Field(
        default=None, description="The ground. Absent, the game's default; null, flat and endless."
    )
    groups: dict[str, GroupDefinition] = Field(default={}, description="Who takes part, by name.")
    measure: Many[AttributeName] = Field(
        default=[], description="Attributes to report and chart. Absent, the pools."
    )

    @property
    def named_groups(self) -> Names[GroupDefinition]:
        """`groups`, whatever the letter case."""
        return Names("group", self.groups)

    @property
    def ticks(self) -> int:
        return max(round(self.duration * self.tick_rate), 1)


def teams_of(library: Library, scenario: ScenarioDefinition) -> dict[str, int]:
    """Each group's team."""
    teams = {}
    for name, group in scenario.groups.items():
        usual = getattr(settings_of(library, group).get(Space.name), "team", 0)
        teams[name] = (usual or None) if group.team is None else group.team
    unused = (team for team in count(1) if team not in teams.values())
    return {name: next(unused) if team is None else team for name, team in teams.items()}


def terrain_of(library: Library, scenario: ScenarioDefinition) -> str | None:
    """The name of the ground that it is played on."""
    terrains = library.sections["terrains"]
    usual = next((name for name in terrains if terrains[name].default), None)
    return scenario.terrain if "terrain" in scenario.model_fields_set else usual


def settings_of(library: Library, group: GroupDefinition) -> dict[str, Definition]:
    """The settings of each system that a group's archetype belongs to."""
    return library.settings[library.archetypes.spelling(group.archetype)]


def attributes_of(library: Library, group: GroupDefinition) -> dict[str, AttributeDefinition]:
    """Those of its archetype, and of the ability sets that it starts with."""
    archetype = library.archetypes[group.archetype]
    worn = [s for name in archetype.ability_sets for s in library.ability_sets[name].attribute_sets]
    found = library.attributes_of([*archetype.attribute_sets, *worn])
    return {name: definition for name, (_, definition) in found.items()}


def scenario_faults(library: Library, name: str) -> Iterator[Problem]:
    """What is wrong with one scenario, given that the names in it exist."""
    scenario: ScenarioDefinition = library.sections["scenarios"][name]
    path, terrains = ("scenarios", name), library.sections["terrains"]
    if not scenario.groups:
        yield Problem(path, "it needs somebody; add `groups`")
    if sum(group.count for group in scenario.groups.values()) > MOST_ENTITIES:
        yield Problem((*path, "groups"), f"a scenario holds at most {MOST_ENTITIES:,} entities")
    if scenario.ticks > MOST_TICKS:
        yield Problem((*path, "duration"), f"a scenario lasts at most {MOST_TICKS:,} ticks")
    ground = terrain_of(library, scenario)
    terrain = None if ground is None else terrains[ground].build()
    spellings: dict[str, str] = {}
    for key, group in scenario.groups.items():
        place = (*path, "groups", key)
        if not is_name(key):
            yield Problem(place, f"{key!r:.60} {NOT_A_NAME}")
        elif (first := spellings.setdefault(key.casefold(), key)) != key:
            yield Problem(place, f"differs from {first!r} only in case; rename one")
        has_body = Movement.name in settings_of(library, group)
        if has_body and terrain is not None and terrain.is_blocked(*group.position):
            yield Problem((*place, "position"), f"it is in a wall of {ground}, or off it")
        for keys, message in _group_faults(library, scenario, group, has_body):
            yield Problem((*place, *keys), message)
    held = {name for group in scenario.groups.values() for name in attributes_of(library, group)}
    for index, attribute in enumerate(scenario.measure):
        if library.attributes.spelling(attribute) not in held:
            yield Problem((*path, "measure", index), f"no group has {attribute}")


def _group_faults(
    library: Library, scenario: ScenarioDefinition, group: GroupDefinition, has_body: bool
) -> Iterator[tuple[Path, str]]:
    bodiless = f"{group.archetype} has no body; give that archetype `movement: true`"
    for key in ("position", "spread", "facing"):
        if key in group.model_fields_set and not has_body:
            yield (key,), bodiless
    if group.brain is not None and not has_body:
        yield ("brain",), bodiless
    own = library.attributes_of(library.archetypes[group.archetype].attribute_sets)
    for attribute in group.attributes:
        if library.attributes.spelling(attribute) not in own:
            yield ("attributes", attribute), f"{group.archetype} has no set with this attribute"
    for index, timed in enumerate(group.inputs):
        if timed.move is not None and not has_body:
            yield ("inputs", index, "move"), bodiless
        if timed.target is not None and timed.target not in scenario.named_groups:
            yield ("inputs", index, "target"), scenario.named_groups.why_not(timed.target)
