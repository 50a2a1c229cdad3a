"""The parts of a thought that go row by row."""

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
    return vec[bool]([query.matches(row) for row in rows])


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


def keep_targets(
    search: Search, old: vec[i64], xs: vec[float], ys: vec[float], teams: vec[i64], slack: float
) -> None:
    """In place of the nearest, keep an old target that still fits and is not much further."""
    found, tags, hidden, radius = search.results, search.tags, search.hidden, search.radius[0]
    for i in range(len(old)):
        kept, new = old[i], found[i]
        if kept == new or kept == 0 or new == 0 or kept == search.askers[i]:
            continue
        dx, dy = xs[new] - search.x[i], ys[new] - search.y[i]
        limit = min((dx * dx + dy * dy) * slack * slack, radius * radius)
        dx, dy = xs[kept] - search.x[i], ys[kept] - search.y[i]
        if dx * dx + dy * dy <= limit and is_related(search.relation, search.teams[i], teams[kept]):
            if not (len(hidden) and hidden[kept]) and (tags is None or tags.matches(kept)):
                found[i] = kept
