"""`Brains`: giving entities brains, and asking what they think."""

from __future__ import annotations

from typing import Any

import numpy as np

from gas.component import AbilitySystemComponent, component_of
from gas.controls import Controls
from gas.crowd import Crowd
from gas.engine.vectors import ZERO, float_array, gather_floats, int_array, pick_floats, to_ints
from gas.errors import GasError
from gas.movement.places import to_parts
from gas.npc.brain_definitions import BrainDefinition
from gas.npc.brain_system import BrainSystem
from gas.npc.decisions import Decision, decision_of
from gas.saving import command
from gas.system import Rows

USUAL_PATH_LIMIT: int = BrainDefinition.model_fields["path_limit"].default


class Brains(BrainSystem):
    """`world.system(Brains)`. Each call takes an entity, or a crowd and then gives arrays."""

    @command
    def assign(self, entities: Controls, brain: str | None) -> None:
        """Change their brain. None takes it away, and lets go of the stick and of all it held."""
        number, rows = self.brain_number(brain), self._changeable(entities)
        self.mind(number)
        with self.engine:
            thinkers = self.members.among(rows)
            self.thinking.rest(thinkers)
            self.space.bodies.push(thinkers, ZERO, ZERO)
            if number:
                newcomers = to_ints(np.setdiff1d(int_array(rows), int_array(thinkers)))
                self.members.add(newcomers)
                self.settle(newcomers, None)
                self.begin(rows, number)
            elif len(thinkers):
                self.members.remove(thinkers)
                for column in self.members.columns:
                    column.clear(thinkers)

    @command
    def think(self, entities: Controls) -> None:
        """Have them think now, out of turn."""
        rows = self._with_brains(self._changeable(entities))
        with self.engine:
            self.drive(rows, rows)

    @command
    def set_home(self, entities: Controls, place: Any) -> None:
        """Move the place that they wander round, patrol from, and return to."""
        self._placed(entities)
        rows = int_array(entities.changeable_rows())
        parts, living = to_parts(place, len(rows), "home"), to_ints(np.flatnonzero(rows))
        rows_left = self._with_brains(to_ints(rows[rows != 0]))
        if len(rows_left):
            self.settle(rows_left, [pick_floats(part, living) for part in parts])

    def brain(self, entities: Controls) -> Any:
        """Its brain's name, or None."""
        names = np.array([None, *self.world.library.sections["brains"]], object)
        return _shown(entities, names[self.thinking.numbers.read(self._placed(entities))])

    def action(self, entities: Controls) -> Any:
        """The name of what it is doing, or None. Compare a crowd's with `== "Name"`."""
        rows = self._placed(entities)
        numbers, keys = self.thinking.numbers.read(rows), self.thinking.actions.read(rows)
        names = np.full(len(rows), None, object)
        for number in np.unique(numbers).tolist():
            for action in self.mind(number).actions:
                names[(numbers == number) & (keys == action.key)] = action.name
        return _shown(entities, names)

    def target(self, entities: Controls) -> Any:
        """Whom its action is aimed at, or None. A crowd gets a crowd, with empty places."""
        ids = self.steering.target.read(self._placed(entities))
        if isinstance(entities, Crowd):
            return self.world.crowd(ids)
        return component_of(self.engine, int(ids[0]))

    def explain(self, entity: AbilitySystemComponent) -> Decision:
        """Its last choice, with every action's score and what went into it. Print it."""
        if not isinstance(entity, AbilitySystemComponent):
            raise GasError(f"explain takes one entity, not {entity!r:.60}")
        return decision_of(self, self._with_brains(self._placed(entity))[0])

    def way_to(self, entities: Controls, goal: Any) -> tuple[Any, Any]:
        """The (x, y), a unit long, that leads round the walls to entities or places.

        It is (0, 0) at the goal, and where either end has gone.
        """
        return self._ways(entities, goal, False)

    def way_from(self, entities: Controls, threat: Any) -> tuple[Any, Any]:
        """The same, but leading away, and along any wall that is in the way."""
        return self._ways(entities, threat, True)

    def _ways(self, entities: Controls, goal: Any, away: bool) -> tuple[Any, Any]:
        rows, bodies = self._placed(entities), self.space.bodies
        if isinstance(goal, Controls):
            others = self.engine.entities.rows_of(entities.ids_of(goal, len(rows), "the goal"))
            if int_array(others).any():
                self._placed(goal)
            ends = [gather_floats(axis.v, others) for axis in (bodies.x, bodies.y)]
            rows = to_ints(int_array(rows) * (int_array(others) != 0))
        else:
            ends = to_parts(goal, len(rows), "goal")
        self.pathfinder()
        x, y = self.steering.ways(rows, ends[0], ends[1], away, USUAL_PATH_LIMIT)
        return (float_array(x), float_array(y)) if isinstance(entities, Crowd) else (x[0], y[0])

    def _placed(self, entities: Controls) -> Rows:
        return self.space.member_rows(entities)

    def _changeable(self, entities: Controls) -> Rows:
        self._placed(entities)
        return to_ints(np.setdiff1d(int_array(entities.changeable_rows()), 0))

    def _with_brains(self, rows: Rows) -> Rows:
        for row in int_array(rows)[self.members.flag.read(rows) == 0][:1]:
            name = self.engine.catalog.describe(int(row))
            raise GasError(f"{name} has no brain; give it one with `assign`")
        return rows


def _shown(entities: Controls, values: Any) -> Any:
    return values if isinstance(entities, Crowd) else values[0]
