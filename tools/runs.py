"""Playing a scenario once, and measuring it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gas.movement import CrowdMovement, Movement
from gas.movement.space_system import DEAD
from gas.npc.scenario_definitions import (
    GroupDefinition,
    ScenarioDefinition,
    attributes_of,
    settings_of,
    teams_of,
)
from gas.npc.scenarios import Scenarios, is_alive
from gas.world import World

if TYPE_CHECKING:
    from gas.crowd import Crowd
    from gas.events import AttributeChanged, Event
    from gas.library import Library

Measures = dict[str, float | None]
"""By name. None is a measure that this run cannot give, as a time to kill with no kill."""


@dataclass(frozen=True)
class Result:
    """What one run of a scenario came to."""

    scenario: str
    seed: int
    seconds: float
    winners: list[str]
    """The groups of the side that was left; none for a draw, or when time ran out."""
    groups: dict[str, Measures]
    checksum: str


def run_scenario(library: Library, name: str, seed: int = 0) -> Result:
    """Play a scenario to its end."""
    return Run(library, name, seed).play()


def pools_of(library: Library, group: GroupDefinition) -> list[str]:
    """The attributes that a group spends and refills: those that another attribute caps."""
    return [name for name, rule in attributes_of(library, group).items() if rule.is_pool]


def measured_of(library: Library, scenario: ScenarioDefinition, name: str) -> list[str]:
    """The attributes that are reported for one group."""
    group = scenario.groups[name]
    wanted = map(library.attributes.spelling, scenario.measure)
    held = attributes_of(library, group)
    return [a for a in wanted if a in held] if scenario.measure else pools_of(library, group)


def sides_of(library: Library, scenario: ScenarioDefinition) -> dict[str, int]:
    """A number for each group, shared by those that win together."""
    teams = teams_of(library, scenario)
    return {name: team or -1 - place for place, (name, team) in enumerate(teams.items())}


class Run:
    """One playing of a scenario. Connect any listeners to `world`, then call `play`."""

    def __init__(self, library: Library, name: str, seed: int = 0) -> None:
        self.library, self.seed = library, seed
        self.name = library.sections["scenarios"].spelling(name)
        self.scenario: ScenarioDefinition = library.sections["scenarios"][name]
        self.world = World(library, self.scenario.tick_rate, seed)
        self.groups: dict[str, Crowd] = {}
        self.group_of: dict[int, str] = {}
        """By entity id."""
        self._sides = sides_of(library, self.scenario)
        self._totals: defaultdict[tuple[str, str], float] = defaultdict(float)
        self._kill_times: defaultdict[str, list[float]] = defaultdict(list)
        self._wounded: dict[int, AttributeChanged] = {}
        """By entity id: the first blow, until it dies or has all that Health back."""
        self._resources = {n: self._resources_of(g) for n, g in self.scenario.groups.items()}
        self._changes: list[AttributeChanged] = []
        self._lives_changed = True
        signals = self.world.signals
        for attribute in {"Health"}.union(*self._resources.values()):
            if attribute in library.attributes:
                signals.attribute_changed.connect(self._changes.append, topic=attribute)
        signals.despawned.connect(self._note_life)
        if DEAD in library.tags:
            signals.tag_changed.connect(self._note_life, topic=DEAD)

    def _resources_of(self, group: GroupDefinition) -> list[str]:
        """Its pools, and whatever else an ability is paid from, apart from Health."""
        library, paid = self.library, list[str]()
        for ability in library.abilities.values():
            if isinstance(ability.cost, str):
                paid += [modifier.attribute for modifier in library.effects[ability.cost].modifiers]
            else:
                paid += ability.cost or ()
        wanted = {*pools_of(library, group), *map(library.attributes.spelling, paid)}
        return [a for a in attributes_of(library, group) if a in wanted and not _is_health(a)]

    def has_body(self, group: str) -> bool:
        return Movement.name in settings_of(self.library, self.scenario.groups[group])

    def means(self, group: str) -> Measures:
        """Each attribute that is reported for a group, over the members that have it now."""
        crowd, names = self.groups[group], measured_of(self.library, self.scenario, group)
        return {name: mean_of(crowd[crowd.has_attribute(name)][name]) for name in names}

    def play(self, each_tick: Callable[[], None] | None = None) -> Result:
        """`each_tick` is called at the start, and after every tick."""
        world = self.world
        self.groups = world.system(Scenarios).start(self.name)
        self.group_of = {i: name for name, crowd in self.groups.items() for i in crowd.ids.tolist()}
        starts = {
            n: CrowdMovement.of(c).position for n, c in self.groups.items() if self.has_body(n)
        }
        while True:
            self._count_changes()
            if each_tick is not None:
                each_tick()
            if world.tick >= self.scenario.ticks or self._is_decided():
                break
            world.step()
        left = self._sides_left()
        contested = len(left) == 1 < len(set(self._sides.values()))
        winners = [name for name, side in self._sides.items() if contested and side in left]
        groups = {n: self._measures(n, n in winners, starts.get(n)) for n in self.groups}
        return Result(self.name, self.seed, world.time, winners, groups, world.checksum())

    def _note_life(self, event: Event) -> None:
        self._lives_changed = True

    def _sides_left(self) -> set[int]:
        return {self._sides[name] for name, crowd in self.groups.items() if is_alive(crowd).any()}

    def _is_decided(self) -> bool:
        changed, self._lives_changed = self._lives_changed, False
        if not changed or self.scenario.until != "victory":
            return False
        return len(self._sides_left()) < min(len(set(self._sides.values())), 2)

    def _count_changes(self) -> None:
        for change in self._changes:
            owner = self.group_of.get(change.entity.id, "")
            if _is_health(change.attribute):
                self._count_health(owner, change)
            else:
                self._totals[owner, f"{change.attribute}_spent"] += max(change.old - change.new, 0)
        self._changes.clear()

    def _count_health(self, owner: str, change: AttributeChanged) -> None:
        totals, victim = self._totals, change.entity.id
        lost, died = max(change.old - max(change.new, 0), 0), change.old > 0 >= change.new
        self._lives_changed |= died or change.old <= 0
        first = self._wounded.setdefault(victim, change)
        if change.new <= 0 or change.new >= first.old:
            del self._wounded[victim]
        totals[owner, "damage_taken"] += lost
        totals[owner, "deaths"] += died
        if change.source is not None and change.source.id != victim:
            attacker = self.group_of.get(change.source.id, "")
            totals[attacker, "damage"] += lost
            if died:
                self._kill_times[attacker].append(change.time - first.time)

    def _measures(self, name: str, won: bool, start: np.ndarray | None) -> Measures:
        crowd, totals, kills = self.groups[name], self._totals, self._kill_times[name]
        damage, seconds = totals[name, "damage"], self.world.time
        measures: Measures = {
            "won": float(won),
            "alive": float(is_alive(crowd).sum()),
            "deaths": totals[name, "deaths"],
            "kills": float(len(kills)),
            "time_to_kill": mean_of(np.array(kills)),
            "damage": damage,
            "damage_taken": totals[name, "damage_taken"],
            "damage_per_second": damage / seconds if seconds else None,
        }
        for resource in self._resources[name]:
            spent = measures[f"{resource}_spent"] = totals[name, f"{resource}_spent"]
            measures[f"damage_per_{resource}"] = damage / spent if spent else None
        for attribute, mean in self.means(name).items():
            measures[f"final_{attribute}"] = mean
        if start is not None:
            moved = CrowdMovement.of(crowd[crowd.exists]).position - start[crowd.exists]
            measures["displacement"] = mean_of(np.sqrt(moved[:, 0] ** 2 + moved[:, 1] ** 2))
        return measures


def _is_health(attribute: str) -> bool:
    return attribute.casefold() == "health"


def mean_of(values: np.ndarray) -> float | None:
    """None if there is nothing to average, or it is beyond what JSON can hold."""
    mean = float(values.mean()) if len(values) else math.nan
    return mean if math.isfinite(mean) else None
