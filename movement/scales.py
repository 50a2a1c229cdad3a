"""A character's speed scales, by tag and by source, made into one number and passed on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from librt.vecs import vec

from gas.component import component_in
from gas.engine.channels import NO_TOPICS
from gas.engine.vectors import FloatArray, float_array, int_array, to_floats, to_ints
from gas.errors import GasError
from gas.events import Event
from gas.movement.pace import FASTEST

if TYPE_CHECKING:
    from gas.crowd import Crowd
    from gas.movement.system import Movement
    from gas.system import Rows

Combine = Callable[[list[float]], float]
Apply = Callable[["Crowd", FloatArray], Any]


@dataclass(slots=True)
class SpeedScaleChanged(Event):
    """The combination of a character's speed scales changed."""

    old: float
    new: float


def recombine(system: Movement, rows: Rows, quietly: bool) -> None:
    pace = system.pace
    combine = None if system.combine_scales is None else partial(_combine, system.combine_scales)
    old, new = pace.scale.read(rows), float_array(pace.combined_scales(rows, combine))
    changed = old != new
    if not changed.any():
        return
    rows, old, new = to_ints(int_array(rows)[changed]), old[changed], new[changed]
    pace.scale.write(rows, new)
    channel = system.speed_scale_changed.channel
    for i in channel.heard(NO_TOPICS, rows) if channel.listening and not quietly else ():
        entity = component_in(system.engine, rows[i])
        channel.post(SpeedScaleChanged(entity, system.world.time, float(old[i]), float(new[i])))
    if system.apply_scale is not None:
        factors = system.apply_scale(system.world.crowd_in(rows), new)
        new = float_array(checked_scales(factors, len(rows), "the result of apply_scale"))
    pace.factor.put(rows, vec[float](new))
    system.bodies.stir(rows)


def _combine(combine: Combine, scales: list[float]) -> float:
    return checked_scales(combine(scales), 1, "the result of combine_scales")[0]


def checked_scales(value: Any, count: int, what: str) -> vec[float]:
    numbers = to_floats(value, count, what)
    array = float_array(numbers)
    for wrong in array[(array < 0) | (array > FASTEST)][:1]:
        raise GasError(f"{what} must be from 0 to {FASTEST:g}, not {wrong:g}")
    return numbers
