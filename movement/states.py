"""The motor's states, and how they rank."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import numpy.typing as npt

from gas.engine.vectors import IntArray
from gas.movement.bodies import AIRBORNE, DASHING

if TYPE_CHECKING:
    from gas.movement.system import Movement
    from gas.system import Rows

PRIORITIES = {"walk": 10, "air": 20, "dash": 30}


def stock_states(system: Movement, rows: Rows) -> IntArray:
    """For each row, the place in `PRIORITIES` of the highest stock state that could run."""
    flags = system.bodies.flags.read(rows)
    return np.where(flags & DASHING, 2, flags & AIRBORNE)


def state_names(system: Movement, rows: Rows) -> npt.NDArray[np.object_]:
    names: npt.NDArray[np.object_] = np.array(list(PRIORITIES), object)[stock_states(system, rows)]
    for state in system.states:
        names[state.running.read(rows) != 0] = state.name
    return names
