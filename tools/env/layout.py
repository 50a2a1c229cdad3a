"""Room in one world for many copies of a scenario, so far apart that none notices another."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from gas.errors import GasError
from gas.movement import Terrain
from gas.npc.scenario_definitions import ScenarioDefinition, terrain_of

if TYPE_CHECKING:
    from gas.engine.vectors import FloatArray
    from gas.library import Library

OPEN_GAP = 20_000
LEAST_WALLED_GAP = 1_000
"""Or the furthest that a brain sees. A wider gap costs a terrain's cells."""
TOP_SPEED = 2_000
"""With no walls, arenas leave room to run this far each second, for a whole episode."""
MOST_CELLS = 2**24


def lay_out(
    library: Library, scenario: ScenarioDefinition, count: int, gap: float | None
) -> tuple[FloatArray, Terrain | None]:
    """Each arena's origin, and a terrain with a copy of the scenario's own at each."""
    name = terrain_of(library, scenario)
    terrain: Terrain | None = None if name is None else library.sections["terrains"][name].build()
    if count == 1:
        return np.zeros((1, 2)), terrain
    across = math.ceil(math.sqrt(count))
    cells = np.column_stack([np.arange(count) % across, np.arange(count) // across])
    if gap is None:
        sight = max((brain.sight for brain in library.sections["brains"].values()), default=0)
        gap = max(sight, OPEN_GAP if terrain is None else LEAST_WALLED_GAP)
    if terrain is None:
        reach = max(max(map(abs, g.position)) + g.spread for g in scenario.groups.values())
        pitch = 2 * (reach + TOP_SPEED * scenario.duration) + gap
        return cells * np.array([pitch, pitch]), None
    border = math.floor(gap / terrain.cell_size) + 1
    height, width = (side + border for side in terrain.shape)
    repeats = math.ceil(count / across), across
    if height * width * math.prod(repeats) > MOST_CELLS:
        raise GasError(
            f"{count:,} copies of the terrain {name} would pass {MOST_CELLS:,} cells; use fewer "
            "arenas, larger cells or a smaller `gap`"
        )
    padding = (0, border), (0, border)
    walls = np.tile(np.pad(terrain.walls, padding, constant_values=True), repeats)
    layers = {
        key: np.tile(np.pad(getattr(terrain, key), padding, "edge"), repeats)
        for key in ("heights", "friction", "grip")
    }
    size = terrain.cell_size
    tiled = Terrain(size, walls=walls, origin=terrain.origin, smooth=terrain.smooth, **layers)
    return cells * np.array([width * size, height * size]), tiled
