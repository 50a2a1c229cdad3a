"""Several abilities in one call: which of them each row could use, and one for each row."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from gas.engine import activation
from gas.engine.aim import AT_ENTITY, AT_NOTHING, ENTITY_KIND
from gas.engine.vectors import NO_INTS, BoolArray, float_array, int_array, to_floats, to_ints
from gas.errors import GasError

if TYPE_CHECKING:
    from gas.controls import Controls
    from gas.engine.attempt import Attempt

NO_CHOICE = -1


def usable(entities: Controls, abilities: object, target: object, values: object) -> BoolArray:
    """A row for each entity, and a column for each ability."""
    engine, attempts = entities.engine, _attempts(entities, abilities, target, values)
    allowed = np.zeros((len(attempts), len(entities.current_rows())), np.bool_)
    with engine:
        for column, attempt in zip(allowed, attempts, strict=True):
            column[int_array(activation.ask(engine, attempt))] = True
    allowed.flags.writeable = False
    return allowed.T


def activate_each(
    crowd: Controls, abilities: object, choices: object, target: object, values: object
) -> BoolArray:
    engine, count = crowd.engine, len(crowd.current_rows())
    attempts = _attempts(crowd, abilities, target, values)
    chosen = np.broadcast_to(float_array(to_floats(choices, count, "choices")), count)
    is_wrong = (chosen < NO_CHOICE) | (chosen >= len(attempts)) | (chosen != np.rint(chosen))
    for wrong in chosen[is_wrong][:1]:
        raise GasError(
            f"a choice is an index into the {len(attempts)} abilities, or -1 for none, "
            f"not {wrong:g}"
        )
    places = [np.flatnonzero(chosen == index) for index in range(len(attempts))]
    groups = [(attempt, at) for attempt, at in zip(attempts, places, strict=True) if len(at)]
    started = np.zeros(count, np.bool_)
    with engine:
        for attempt, _ in groups:  # a missing SetByCaller value raises before anything starts
            activation.ask(engine, attempt.select(NO_INTS))
        for attempt, at in groups:
            results = activation.activate(engine, attempt.select(to_ints(at)), crowd.is_distinct())
            started[at] = int_array(results) != 0
    started.flags.writeable = False
    return started


def _attempts(entities: Controls, abilities: Any, target: object, values: object) -> list[Attempt]:
    if isinstance(abilities, str) or not isinstance(abilities, Iterable):
        raise GasError(f"give the abilities as a list of names, not {abilities!r:.60}")
    aim = entities.aim_of(target, len(entities.current_rows()))
    attempts = [entities.attempt_of(ability, None, values) for ability in abilities]
    if aim.kinds == ENTITY_KIND and 0 in aim.targets:
        # An empty place is no target, so that one call serves abilities with and without one.
        aim.kinds = to_ints(np.where(int_array(aim.targets) == 0, AT_NOTHING, AT_ENTITY))
    for attempt in attempts:
        attempt.aim = aim
    return attempts
