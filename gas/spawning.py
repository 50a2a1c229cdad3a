"""Entities coming and going: a caller's arguments are checked before the engine sees them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from gas.crowd import Crowd, crowd_in, crowd_of
from gas.engine import batching, population
from gas.engine.vectors import nonzero_at, to_floats
from gas.errors import GasError, unknown_name

if TYPE_CHECKING:
    from gas.controls import Controls
    from gas.engine.ability_records import Archetype
    from gas.engine.state import Engine
    from gas.system import System
    from gas.world import World


def spawn(
    world: World, archetype: str, count: int, attributes: object, options: dict[str, Any]
) -> Crowd:
    engine = world.engine
    kind = engine.catalog.archetype(archetype)
    values = _starting_values(engine, kind, count, attributes)
    hosts: list[System] = []  # systems that the archetype lacks, but that an option may bring in
    if options:
        own = [system for system, _ in kind.systems]
        hosts = [s for s in world.systems if s not in own and s.welcomes(kind.name)]
        options = _checked_options(own + hosts, kind, count, options)
    if not engine.has_authority:
        return crowd_of(engine, np.zeros(count, np.int64))
    with engine:
        rows = population.spawn(engine, kind, count, values, options)
        for host in hosts:
            if not options.keys().isdisjoint(host.spawn_options):
                host.members.add(living := nonzero_at(engine.entities.token.v, rows))
                host.on_spawn(living, host.settings(), options)
        return crowd_in(engine, rows)


def _starting_values(engine: Engine, kind: Archetype, count: int, given: object) -> dict[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise GasError(f"attributes maps names to numbers; {given!r:.60} does not")
    values = {}
    for name, value in given.items():
        attribute = engine.attribute(name)
        if attribute not in kind.layout.attributes:
            raise GasError(f"{kind.name} has no attribute {attribute.name}; add a set that has it")
        values[attribute.name] = to_floats(value, count, attribute.name)
    return values


def _checked_options(
    systems: list[System], kind: Archetype, count: int, given: dict[str, Any]
) -> dict[str, Any]:
    checks = {option: check for system in systems for option, check in system.spawn_options.items()}
    for option in given:
        if option not in checks:
            raise GasError(unknown_name(f"spawn option for {kind.name}", option, checks))
    return {option: checks[option](value, count) for option, value in given.items()}


def despawn(entities: Controls) -> None:
    engine = entities.engine
    with engine:
        for run in batching.independent(engine, entities.current_rows(), entities.is_distinct()):
            population.despawn(engine, nonzero_at(engine.entities.token.v, run))
