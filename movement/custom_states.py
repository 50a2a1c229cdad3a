"""A game's own motor states, such as swimming or gliding."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from gas.engine.vectors import float_array, int_array, to_floats, to_ints
from gas.movement.bodies import CLAIMED
from gas.movement.crowd import CrowdMovement
from gas.movement.states import PRIORITIES, stock_states
from gas.movement.system import Movement
from gas.movement.tuning import needing
from gas.system import Rows, System

if TYPE_CHECKING:
    from gas.definitions import ArchetypeDefinition
    from gas.library import Library
    from gas.world import World


class MovementState(System):
    """A state that takes over a body's velocity. Of those that could run, the highest does.

    Hand the class to `load(systems=...)`, and give its `name` to archetypes as a key. While it
    runs there is no friction and no gravity; walls and the ground still stop the body.
    """

    priority: ClassVar[int] = 25
    """It must be above that of the stock state: walk is 10, air 20 and dash 30."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.running = self.counts("running")
        self.movement = world.system(Movement)
        self.movement.add_state(self)

    @classmethod
    def complete(cls, archetype: ArchetypeDefinition, library: Library) -> ArchetypeDefinition:
        return needing(archetype, cls.name, Movement.name)

    def wants(self, movers: CrowdMovement) -> Any:
        """For each of these characters, whether this state could run."""
        raise NotImplementedError

    def steer(self, movers: CrowdMovement, seconds: float) -> None:
        """Set the velocity of those that are in this state, for a tick of so many seconds."""
        raise NotImplementedError

    def claim(self) -> None:
        """Take the members that want this state and have no higher one, and steer them."""
        movement, rows = self.movement, self.members.rows()
        if len(rows) == 0:
            return
        self.running.clear(rows)
        ranks = np.array(list(PRIORITIES.values()))[stock_states(movement, rows)]
        free = (movement.bodies.flags.read(rows) & CLAIMED == 0) & (ranks < self.priority)
        rows = to_ints(int_array(rows)[free])
        if len(rows):
            wanted = to_floats(self.wants(self._movers(rows)), len(rows), "the result of wants")
            rows = to_ints(int_array(rows)[np.broadcast_to(float_array(wanted) != 0, len(rows))])
        if len(rows):
            self.running.add(rows, 1)
            movement.bodies.mark(rows, CLAIMED, True)
            self.steer(self._movers(rows), movement.motor.seconds)

    def _movers(self, rows: Rows) -> CrowdMovement:
        return CrowdMovement(self.world.crowd_in(rows))
