"""Each entity's random stream: a hash of its key and of how many numbers it has drawn.

The stream is two integers of state, so it saves and rewinds, and no entity's draws disturb
another's. The arithmetic stays below 63 bits, where both builds agree.
"""

from typing import TYPE_CHECKING, Final

from librt.vecs import vec
from mypy_extensions import i64

if TYPE_CHECKING:
    from gas.engine.state import Engine

LOW_BITS: Final = 0xFFFFFFFF


def _mix(bits: i64) -> i64:
    bits &= LOW_BITS
    bits = ((bits ^ (bits >> 16)) * 0x21F0AAAD) & LOW_BITS
    bits = ((bits ^ (bits >> 15)) * 0x735A2D97) & LOW_BITS
    return bits ^ (bits >> 15)


def _hash(key: i64, number: i64) -> i64:
    return _mix(_mix(_mix(number) ^ key) + (key >> 32) + (number >> 32))


def reseed(engine: "Engine", rows: vec[i64], seed: i64) -> None:
    """Start these entities' streams afresh."""
    for row in rows:
        entity = engine.entities.id.v[row]
        low = _hash(seed, entity)
        engine.random_key.v[row] = ((_hash(low, seed ^ entity) >> 2) << 32) | low
        engine.random_count.v[row] = 0


def draw(engine: "Engine", row: i64) -> float:
    """The entity's next number, from 0 up to but not including 1."""
    count = engine.random_count.v[row] + 1
    engine.random_count.v[row] = count
    return float(_hash(engine.random_key.v[row], count)) / 4294967296.0


def roll(engine: "Engine", rows: vec[i64], dice: i64, sides: i64) -> vec[float]:
    """The sum of some dice for each entity."""
    sums = vec[float]([0.0] * len(rows))
    for i in range(len(rows)):
        for _die in range(dice):
            sums[i] += float(i64(draw(engine, rows[i]) * float(sides)) + 1)
    return sums


def draws(engine: "Engine", rows: vec[i64]) -> vec[float]:
    return vec[float]([draw(engine, row) for row in rows])
