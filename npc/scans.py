"""The parts of a thought that go row by row."""

import math

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import cooldowns, randomness
from gas.engine.magnitudes import Curve
from gas.engine.records import Ability, Query
from gas.engine.state import Engine
from gas.movement.space_grid import Search, is_related


def take_due(rows: vec[i64], due: vec[i64], intervals: vec[i64], now: i64) -> vec[i64]:
    """The rows that are to think now. Each is given its next time, without drift."""
    taken = vec[i64]()
    for row in rows:
        if due[row] <= now:
            due[row] = now + intervals[row] - (now - due[row]) % intervals[row]
            taken = append(taken, row)
    return taken


def matching(query: Query, rows: vec[i64]) -> vec[bool]:
    answers = vec[bool]([False] * len(rows))
    for i in range(len(rows)):
        answers[i] = query.matches(rows[i])
    return answers


def along(curve: Curve, keys: vec[float]) -> vec[float]:
    return vec[float]([curve.at(key) for key in keys])


def draws(engine: Engine, rows: vec[i64]) -> vec[float]:
    return vec[float]([randomness.draw(engine, row) for row in rows])


def waits_for(engine: Engine, ability: Ability, rows: vec[i64]) -> vec[float]:
    """Seconds until each row has a charge in hand."""
    seconds = vec[float]([0.0] * len(rows))
    for i in range(len(rows)):
        if cooldowns.charges_of(engine, ability, rows[i]) == 0:
            seconds[i] = cooldowns.time_left(engine, ability, rows[i])[0]
    return seconds


def narrow_to_rivals(
    search: Search, old: vec[i64], xs: vec[float], ys: vec[float], teams: vec[i64], share: float
) -> vec[i64]:
    """The old targets that still fit. Their seekers look only that share of the way to them."""
    hidden, sight = search.hidden, search.radius[0]
    kept, radii = vec[i64]([0] * len(old)), vec[float]([sight] * len(old))
    for i in range(len(old)):
        row = old[i]
        if row == 0 or row == search.askers[i] or (len(hidden) and hidden[row]):
            continue
        dx, dy = xs[row] - search.x[i], ys[row] - search.y[i]
        distance = math.sqrt(dx * dx + dy * dy)
        if distance <= sight and is_related(search.relation, search.teams[i], teams[row]):
            if search.accepts(i, row, dx, dy):
                kept[i], radii[i] = row, distance * share
    search.radius = radii
    return kept
