"""What an action does besides steering: it asks to sprint, holds an input, uses an ability."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from gas.engine import activation, batching, inputs, tags
from gas.engine.vectors import NO_INTS, IntArray, gather_ints, int_array, nonzero_at, to_ints

if TYPE_CHECKING:
    from gas.engine.columns import IntColumn
    from gas.engine.records import Tag
    from gas.engine.state import Engine
    from gas.npc.senses import Senses
    from gas.npc.utility import Action, Mind
    from gas.system import Rows, System

    Change = Callable[[Engine, Tag, Rows], None]


class Hands:
    """What is held is state of its own, so it is let go even if its action has been edited away."""

    def __init__(self, system: System) -> None:
        self.engine, library = system.engine, system.world.library
        self.requests = system.ints("sprint_request", 0, "tags")
        self.presses = system.ints("press", 0, "tags")
        sprints = (library.settings[name].get("sprint") for name in library.archetypes)
        numbers = (self.engine.tag(vars(s)["request_tag"]).number if s else 0 for s in sprints)
        self._request_by_archetype = np.array([0, *numbers])

    def act(self, mind: Mind, senses: Senses, chosen: IntArray) -> None:
        engine, rows = self.engine, senses.rows
        requests = self._request_by_archetype[engine.archetype.read(rows)] * mind.sprints[chosen]
        asking = self._swap(self.requests, rows, requests, tags.remove_loose)
        self._for_each_tag(rows, requests, asking, tags.add_loose)
        pressing = self._swap(self.presses, rows, mind.inputs[chosen], inputs.release)
        for index, action in enumerate(mind.actions):
            if action.given.press is not None:
                self._press(action, senses, pressing[chosen[pressing] == index])
            if action.ability is not None and len(places := (chosen == index).nonzero()[0]):
                idle = ~senses.is_running(action.ability, gather_ints(rows, to_ints(places)))
                attempt = senses.attempt(action.ability, action.quarry, places[idle])
                activation.activate(engine, attempt, True)

    def drop(self, rows: Rows) -> None:
        nothing = np.zeros(len(rows), np.int64)
        self._swap(self.requests, rows, nothing, tags.remove_loose)
        self._swap(self.presses, rows, nothing, inputs.release)

    def _press(self, action: Action, senses: Senses, places: IntArray) -> None:
        engine, tag = self.engine, self.engine.tag(action.given.press)
        rows = gather_ints(senses.rows, to_ints(places))
        ends = batching.run_ends(engine, rows, True, NO_INTS, NO_INTS)
        for run in batching.split(to_ints(places), ends) if len(places) else ():
            at = int_array(run)[engine.entities.token.read(gather_ints(senses.rows, run)) != 0]
            pressers = gather_ints(senses.rows, to_ints(at))
            inputs.press(engine, tag, pressers, senses.aim(action.quarry, at))

    def _swap(self, column: IntColumn, rows: Rows, wanted: IntArray, undo: Change) -> IntArray:
        """Undo the tags that the rows no longer want. Returns the places that want a new one."""
        held = column.read(rows)
        places: IntArray = (held != wanted).nonzero()[0]
        if len(places):
            column.put(rows, to_ints(wanted))
            self._for_each_tag(rows, held, places[held[places] != 0], undo)
            places = places[wanted[places] != 0]
        return places

    def _for_each_tag(self, rows: Rows, numbers: IntArray, at: IntArray, change: Change) -> None:
        engine = self.engine
        for group in batching.grouped(to_ints(at), to_ints(numbers[at])) if len(at) else ():
            tag = engine.tag_numbered(int(numbers[group[0]]))
            for run in batching.independent(engine, gather_ints(rows, group), True):
                change(engine, tag, nonzero_at(engine.entities.token.v, run))
