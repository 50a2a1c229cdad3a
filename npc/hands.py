"""What an action does besides steering: it asks to sprint, holds an input, uses an ability."""

from typing import Any, final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import activation, batching, inputs, tags
from gas.engine.ability_records import Ability
from gas.engine.columns import IntColumn
from gas.engine.records import Tag
from gas.engine.state import Engine
from gas.engine.vectors import NO_INTS, gather_ints, nonzero_at, places_with
from gas.npc.records import Mind, Quarry
from gas.npc.senses import Senses


@final
class Hands:
    """What is held is state of its own, so it is let go even if its action has been edited away."""

    def __init__(self, system: Any, request_by_archetype: vec[i64]) -> None:
        self.engine: Engine = system.engine
        self.requests: IntColumn = system.ints("sprint_request", 0, "tags")
        self.presses: IntColumn = system.ints("press", 0, "tags")
        self.request_by_archetype = request_by_archetype

    def act(self, mind: Mind, senses: Senses, chosen: vec[i64]) -> None:
        engine, rows, archetypes = self.engine, senses.rows, self.engine.archetype.v
        requests = gather_ints(mind.sprints, chosen)
        for i in range(len(rows)):
            requests[i] *= self.request_by_archetype[archetypes[rows[i]]]
        asking = gather_ints(rows, self._swap(self.requests, rows, requests))
        for tag, run in self._by_tag(asking, self.requests):
            tags.add_loose(engine, tag, nonzero_at(engine.entities.token.v, run))
        pressing = self._swap(self.presses, rows, gather_ints(mind.inputs, chosen))
        for index, action in enumerate(mind.actions):
            press, ability = action.press, action.ability
            if press is not None:
                own = vec[i64]([place for place in pressing if chosen[place] == index])
                self._press(press, action.quarry, senses, own)
            if ability is not None:
                self._use(ability, action.quarry, senses, places_with(chosen, index))

    def drop(self, rows: vec[i64]) -> None:
        nothing = vec[i64]([0] * len(rows))
        self._swap(self.requests, rows, nothing)
        self._swap(self.presses, rows, nothing)

    def _press(self, tag: Tag, quarry: Quarry, senses: Senses, places: vec[i64]) -> None:
        engine, rows = self.engine, senses.rows
        ends = batching.run_ends(engine, gather_ints(rows, places), True, NO_INTS, NO_INTS)
        for run in batching.split(places, ends):
            living = vec[i64]([place for place in run if engine.entities.token.v[rows[place]]])
            if len(living):
                inputs.press(engine, tag, gather_ints(rows, living), senses.aim(quarry, living))

    def _use(self, ability: Ability, quarry: Quarry, senses: Senses, places: vec[i64]) -> None:
        pool = self.engine.runs
        running = pool.find_each(gather_ints(senses.rows, places), pool.ability, ability.number)
        idle = gather_ints(places, places_with(running, 0))
        activation.activate(self.engine, senses.attempt(ability, quarry, idle), True)

    def _swap(self, column: IntColumn, rows: vec[i64], wanted: vec[i64]) -> vec[i64]:
        """Let go of the tags that the rows no longer want. Returns the places that want another."""
        engine, held, leaving, coming = self.engine, column.v, vec[i64](), vec[i64]()
        for i in range(len(rows)):
            if held[rows[i]] != wanted[i]:
                leaving = append(leaving, rows[i]) if held[rows[i]] else leaving
                coming = append(coming, i) if wanted[i] else coming
        dropped = self._by_tag(leaving, column)
        if len(leaving) or len(coming):
            column.put(rows, wanted)
        for tag, run in dropped:
            if column is self.presses:
                inputs.release(engine, tag, nonzero_at(engine.entities.token.v, run))
            else:
                tags.remove_loose(engine, tag, nonzero_at(engine.entities.token.v, run))
        return coming

    def _by_tag(self, rows: vec[i64], column: IntColumn) -> list[tuple[Tag, vec[i64]]]:
        """Independent runs of the rows, each with the tag that they have in `column`."""
        found: list[tuple[Tag, vec[i64]]] = []
        rows = nonzero_at(column.v, rows)
        for group in batching.grouped(rows, gather_ints(column.v, rows)):
            tag = self.engine.tag_numbered(column.v[group[0]])
            for run in batching.independent(self.engine, group, True):
                found.append((tag, run))
        return found
