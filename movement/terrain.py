"""Ground to move on: a tile grid or a height field, from arrays or from a map in a data file."""

from __future__ import annotations

from functools import partial
from typing import Annotated, Any, Self

import numpy as np
import numpy.typing as npt
from librt.vecs import vec
from pydantic import Field, model_validator

from gas.definitions import Definition
from gas.definitions.base import Number
from gas.engine.vectors import FloatArray, float_array, to_number
from gas.errors import GasError
from gas.movement.grid import Grid
from gas.movement.pace import FASTEST
from gas.movement.places import to_parts
from gas.movement.settings import Amount

SMALLEST_CELL = 1e-3
LAYERS = ("walls", "heights", "friction", "grip")


class Terrain:
    """Square cells, given as arrays indexed `[y, x]`. Beyond the edge is wall.

    `origin` is the corner of cell `[0, 0]`. `friction` and `grip` multiply a walker's friction
    and acceleration. Each cell is flat, with ledges between them, unless `smooth` blends the
    heights between their centres. A terrain never changes; make another instead.
    """

    def __init__(
        self,
        cell_size: float,
        *,
        walls: npt.ArrayLike = False,
        heights: npt.ArrayLike = 0.0,
        friction: npt.ArrayLike = 1.0,
        grip: npt.ArrayLike = 1.0,
        origin: tuple[float, float] = (0, 0),
        smooth: bool = False,
    ) -> None:
        self.cell_size = to_number(cell_size, "cell_size")
        if not SMALLEST_CELL <= self.cell_size <= FASTEST:
            raise GasError(f"cell_size must be from {SMALLEST_CELL} to {FASTEST:g}: {cell_size}")
        left, top, *_ = (part[0] for part in to_parts(origin, 1, "terrain's origin"))
        self.origin = left, top
        self.smooth = bool(smooth)
        solid, self.heights, self.friction, self.grip = _layers(
            walls=walls, heights=heights, friction=friction, grip=grip
        )
        self.walls = solid != 0
        self.walls.flags.writeable = False
        self.shape: tuple[int, int] = self.walls.shape
        grid = self.grid = Grid(self.shape[1], self.shape[0], self.cell_size, left, top)
        grid.smooth, grid.level = self.smooth, not self.heights.any()
        rises = (abs(np.diff(self.heights, axis=axis)).max(initial=0) for axis in (0, 1))
        grid.steepest = float(sum(rise * rise for rise in rises) ** 0.5 / self.cell_size)
        barriers = np.where(self.walls, np.inf, -np.inf if smooth else self.heights)
        grid.heights, grid.barriers, grid.friction, grid.grip = (
            vec[float](layer.ravel())
            for layer in (self.heights, barriers, self.friction, self.grip)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        layers = (*LAYERS, "origin", "smooth")
        return partial(Terrain, **{name: getattr(self, name) for name in layers}), (self.cell_size,)

    def packed(self) -> dict[str, Any]:
        """As plain data. A layer is little-endian doubles, or one number if it is all alike."""
        packed: dict[str, Any] = {"walls": self.walls.tobytes(), "columns": self.shape[1]}
        for name in LAYERS[1:]:
            layer = getattr(self, name).astype("<f8")
            packed[name] = layer.tobytes() if np.ptp(layer) else float(layer.flat[0])
        return {**packed, "cell_size": self.cell_size, "origin": self.origin, "smooth": self.smooth}

    @classmethod
    def unpacked(cls, packed: dict[str, Any]) -> Terrain:
        def layer(name: str) -> Any:
            stored, kind = packed[name], "u1" if name == "walls" else "<f8"
            if not isinstance(stored, bytes):
                return stored
            return np.frombuffer(stored, kind).reshape(-1, packed["columns"])

        layers = {name: layer(name) for name in LAYERS}
        return cls(packed["cell_size"], origin=packed["origin"], smooth=packed["smooth"], **layers)

    def __repr__(self) -> str:
        return f"<Terrain of {self.shape[1]} x {self.shape[0]} cells of {self.cell_size:g}>"

    def cell_at(self, x: Any, y: Any) -> tuple[Any, Any]:
        """The `[y, x]` index of the nearest cell. It takes numbers or arrays."""
        row, column = self._indices(x, y)
        return row.clip(0, self.shape[0] - 1), column.clip(0, self.shape[1] - 1)

    def centre_of(self, row: Any, column: Any) -> tuple[Any, Any]:
        """The (x, y) of the middle of a cell."""
        left, top = self.origin
        return left + (column + 0.5) * self.cell_size, top + (row + 0.5) * self.cell_size

    def is_blocked(self, x: Any, y: Any) -> Any:
        """Whether a place is in a wall, or beyond the edge."""
        (row, column), cell = self._indices(x, y), self.cell_at(x, y)
        return self.walls[cell] | (row != cell[0]) | (column != cell[1])

    def require_open(self, x: vec[float], y: vec[float]) -> None:
        xs, ys = np.broadcast_arrays(float_array(x), float_array(y))
        for i in np.flatnonzero(self.is_blocked(xs, ys))[:1]:
            raise GasError(
                f"({xs[i]:g}, {ys[i]:g}) is in a wall or off the terrain; choose an open cell"
            )

    def _indices(self, x: Any, y: Any) -> tuple[Any, Any]:
        offsets = np.subtract(y, self.origin[1]), np.subtract(x, self.origin[0])
        row, column = (np.floor(at * self.grid.per_unit) for at in offsets)
        return row.astype(np.int64), column.astype(np.int64)


def _layers(**given: npt.ArrayLike) -> list[FloatArray]:
    try:
        layers = np.broadcast_arrays(*(np.array(layer, np.float64) for layer in given.values()))
    except (TypeError, ValueError):
        raise GasError(
            f"a terrain's {', '.join(given)} must each be a number or an array of numbers, "
            "and the arrays must have one shape"
        ) from None
    if layers[0].ndim != 2 or layers[0].size == 0:
        raise GasError(f"a terrain needs a 2D array with a cell in it, not {layers[0].shape}")
    copies = [layer.copy() for layer in layers]
    for name, layer in zip(given, copies, strict=True):
        least = 0 if name in ("friction", "grip") else -FASTEST
        if not ((layer >= least) & (layer <= FASTEST)).all():
            raise GasError(f"a terrain's {name} must be numbers from {least:g} to {FASTEST:g}")
        layer.flags.writeable = False
    return copies


class TileDefinition(Definition):
    """What one character of a map stands for."""

    wall: bool = Field(default=False, description="It blocks at any height.")
    height: Number = Field(default=0, ge=-FASTEST, le=FASTEST, description="Of its floor.")
    friction: Amount = Field(default=1, description="A factor on a walker's friction.")
    grip: Amount = Field(default=1, description="A factor on a walker's acceleration.")


class TerrainDefinition(Definition):
    """A terrain drawn as text: a line for each row of cells, in order of rising y."""

    map: str = Field(max_length=2**24, description="`#` is a wall and `.` is plain floor.")
    legend: dict[Annotated[str, Field(min_length=1, max_length=1)], TileDefinition] = Field(
        default={}, description="The meaning of any other character."
    )
    cell_size: Number = Field(
        default=100, ge=SMALLEST_CELL, le=FASTEST, description="The width of a cell."
    )
    origin: tuple[
        Annotated[Number, Field(ge=-FASTEST, le=FASTEST)],
        Annotated[Number, Field(ge=-FASTEST, le=FASTEST)],
    ] = Field(default=(0, 0), description="The corner of the first cell.")
    smooth: bool = Field(default=False, description="Blend the heights into slopes.")
    default: bool = Field(default=False, description="Every new world starts with this terrain.")

    @model_validator(mode="after")
    def _is_a_rectangle(self) -> Self:
        lines = self._lines()
        if len({len(line) for line in lines}) != 1:
            raise ValueError("a map needs at least one line, and all its lines one length")
        if unknown := set("".join(lines)) - {"#", ".", *self.legend}:
            raise ValueError(f"the map has {min(unknown)!r}; add it to the legend")
        return self

    def _lines(self) -> list[str]:
        """A space is a cell like any other, except in a map on one line, where it ends a row."""
        lines = self.map.strip("\r\n").splitlines()
        if len(lines) > 1 and " " in self.legend:
            return lines
        return self.map.split() if len(lines) == 1 else [*filter(None, map(str.strip, lines))]

    def build(self) -> Terrain:
        tiles = {"#": TileDefinition(wall=True), ".": TileDefinition(), **self.legend}
        marks = sorted(tiles)
        cells = np.searchsorted(marks, np.array([list(line) for line in self._lines()]))
        walls, heights, friction, grip = (
            np.array([getattr(tiles[mark], key) for mark in marks])[cells]
            for key in ("wall", "height", "friction", "grip")
        )
        layers = {"walls": walls, "heights": heights, "friction": friction, "grip": grip}
        return Terrain(self.cell_size, origin=self.origin, smooth=self.smooth, **layers)
