"""Which of a crowd's casts may start together, when each could hit anybody.

Casts are independent while no entity has a part in two of them, as caster, target or victim. Whom
a cast hits depends on what the earlier ones did, so each run is planned when the last has landed.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from gas.engine import activation, batching
from gas.engine.attempt import Attempt
from gas.engine.magnitudes import Constant
from gas.engine.tables import ROW_BITS, ROW_MASK
from gas.engine.vectors import NO_INTS, gather_ints, int_array, pick_ints, span, to_ints
from gas.errors import GasError

if TYPE_CHECKING:
    from gas.abilities.targeting import Aiming
    from gas.engine.ability_records import Ability

FEW = 8
"""Fewer casts than this are quicker one by one than planned."""
LONGEST_LULL = 256
"""The most casts that go one by one between tries at a plan."""


def run_ends(aiming: Aiming, attempt: Attempt) -> Iterator[int]:
    """Where each run stops. Ask for the next only when the last has been carried out."""
    done, total, ahead, lull = 0, len(attempt.rows), 2 * FEW, FEW
    if _may_change_own_reach(aiming, attempt.ability):
        yield from range(1, total + 1)
        return
    while total - done >= FEW:
        count = _independent(aiming, attempt, done, min(done + ahead, total))
        done += count
        yield done
        ahead = (4 if count == ahead else 2) * max(count, FEW)
        if 2 * count >= FEW:
            lull = FEW
        else:
            start, done = done, min(done + lull, total)
            yield from range(start + 1, done + 1)
            lull = min(2 * lull, LONGEST_LULL)
    yield from range(done + 1, total + 1)


def _may_change_own_reach(aiming: Aiming, ability: Ability) -> bool:
    """Whether what a cast does to its owner, before it lands, could spoil the plan."""
    settings = aiming.settings
    lengths = settings.range, settings.radius, settings.chain and settings.chain.range
    depends = any(isinstance(length, str) for length in lengths)
    changes = ability.cost or ability.cooldown_effect or ability.self_effects or ability.cancels
    return bool(
        (changes or ability.needs_run) and (depends or (settings.include_self and settings.limit))
    )


def _independent(aiming: Aiming, attempt: Attempt, start: int, stop: int) -> int:
    """How many casts from `start` on cannot affect each other; at least one."""
    engine, ability, part = aiming.space.engine, attempt.ability, span(start, stop)
    rows, aim = gather_ints(attempt.rows, part), attempt.aim.select(part)
    question = Attempt(ability, rows, aim, attempt.select(part).given)
    question.grants = pick_ints(attempt.grants, part)
    waits = isinstance(ability.cast_time, Constant) and ability.cast_time.value[0] >= 1e-3
    try:
        able = activation.ask(engine, question)
        able = gather_ints(able, aiming.placed(gather_ints(rows, able)))
        starters, casters, victims = gather_ints(rows, able), NO_INTS, NO_INTS
        if len(able) and (aiming.settings.seek or not waits):
            casters, victims, _ = aiming.spread(starters, aim.select(able))
            if aiming.settings.seek:
                casters = to_ints(np.append(int_array(casters), np.arange(len(able))))
                sought = aiming.targets(starters, aim.select(able))
                victims = to_ints(np.append(int_array(victims), int_array(sought)))
    except GasError:
        return 1  # it is raised again when its turn comes
    each = np.arange(len(rows))
    targets = np.broadcast_to(int_array(engine.entities.rows_of(aim.targets)), len(rows))
    casts = np.concatenate([each, each, int_array(gather_ints(able, casters))])
    touched = np.concatenate([int_array(rows), targets, int_array(victims)])
    casts, touched = casts[touched != 0], touched[touched != 0]
    keys = np.sort((touched << ROW_BITS) + casts)
    again = (keys[1:] >> ROW_BITS == keys[:-1] >> ROW_BITS) & (keys[1:] != keys[:-1])
    count = int((keys[1:][again] & ROW_MASK).min(initial=len(rows)))
    # A caster that cannot be hit now might make itself fit to be, which no plan would show.
    count = int(int_array(able)[aiming.passed_over(starters)].min(initial=count))
    if batching.any_entangled(engine, to_ints(touched)):
        tangled = [batching.is_entangled(engine, row) for row in touched.tolist()]
        count = int(casts[tangled].min(initial=count))
    return max(count, 1)
