"""Magnitudes: each gives a number for every row of a spec, or one that they share."""

import math
from collections.abc import Callable
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine.records import (
    DIVIDE_ADDITIVE,
    LAST_CHANNEL,
    MULTIPLY,
    MULTIPLY_ADDITIVE,
    OVERRIDE,
    Attribute,
    Query,
)
from gas.engine.spec import Spec
from gas.engine.vectors import TOLERANCE, float_at, require_finite

# Which value of an attribute a capture reads.
CURRENT: Final = 0
BASE: Final = 1
BONUS: Final = 2


@final
class Input:
    """A number that an effect takes in: given by the caller, captured from an entity, or rolled."""

    def __init__(self, key: str) -> None:
        self.key = key  # the tag of a SetByCaller value; otherwise, it names the capture
        self.slot: i64 = -1
        self.default: float | None = None
        self.attribute: Attribute | None = None
        self.query: Query | None = None  # captured as 1 or 0
        self.dice: i64 = 0  # captured as their sum
        self.sides: i64 = 0
        self.of_source = False
        self.live = False
        self.use: i64 = CURRENT
        self.last_channel: i64 = LAST_CHANNEL

    def is_capture(self) -> bool:
        return self.attribute is not None or self.query is not None or self.dice != 0


@final
class Curve:
    def __init__(self, keys: vec[float], values: vec[float], steps: bool) -> None:
        self.keys = keys
        self.values = values
        self.steps = steps

    def at(self, key: float) -> float:
        keys, values = self.keys, self.values
        low, high = i64(0), len(keys) - 1
        if key <= keys[low] or key >= keys[high]:
            return values[low if key <= keys[low] else high]
        while high - low > 1:
            middle = (low + high) >> 1
            if keys[middle] <= key:
                low = middle
            else:
                high = middle
        share = 0.0 if self.steps else (key - keys[low]) / (keys[high] - keys[low])
        return values[low] + (values[high] - values[low]) * share


class Magnitude:
    def evaluate(self, spec: Spec) -> vec[float]:
        raise NotImplementedError


@final
class Constant(Magnitude):
    def __init__(self, value: float) -> None:
        self.value = vec[float]([value])

    def evaluate(self, spec: Spec) -> vec[float]:
        return self.value


@final
class Level(Magnitude):
    def evaluate(self, spec: Spec) -> vec[float]:
        return spec.levels


@final
class Carried(Magnitude):
    """One of the spec's inputs."""

    def __init__(self, slot: i64) -> None:
        self.slot = slot

    def evaluate(self, spec: Spec) -> vec[float]:
        return spec.values[self.slot]


@final
class Mapped(Magnitude):
    def __init__(self, inner: Magnitude, curve: Curve) -> None:
        self.inner = inner
        self.curve = curve

    def evaluate(self, spec: Spec) -> vec[float]:
        return vec[float]([self.curve.at(key) for key in self.inner.evaluate(spec)])


@final
class Linear(Magnitude):
    """`coefficient * (inner + pre_add) + post_add`."""

    def __init__(
        self, inner: Magnitude, coefficient: Magnitude, pre_add: Magnitude, post_add: Magnitude
    ) -> None:
        self.inner = inner
        self.coefficient = coefficient
        self.pre_add = pre_add
        self.post_add = post_add

    def evaluate(self, spec: Spec) -> vec[float]:
        inner, coefficient = self.inner.evaluate(spec), self.coefficient.evaluate(spec)
        pre_add, post_add = self.pre_add.evaluate(spec), self.post_add.evaluate(spec)
        count = max(max(len(inner), len(coefficient)), max(len(pre_add), len(post_add)))
        results = vec[float]([0.0] * count)
        for i in range(count):
            shifted = float_at(inner, i) + float_at(pre_add, i)
            results[i] = float_at(coefficient, i) * shifted + float_at(post_add, i)
        require_finite(results, "a magnitude")
        return results


@final
class Custom(Magnitude):
    def __init__(self, calculate: Callable[[Spec], vec[float]]) -> None:
        self.calculate = calculate

    def evaluate(self, spec: Spec) -> vec[float]:
        return self.calculate(spec)


def stacked(op: i64, magnitude: float, stacks: i64) -> float:
    """What `stacks` of one modifier come to."""
    if stacks == 1 or op == OVERRIDE:
        return magnitude
    if op == MULTIPLY_ADDITIVE or op == DIVIDE_ADDITIVE:
        return 1.0 + (magnitude - 1.0) * float(stacks)
    if op == MULTIPLY:
        try:
            return math.pow(magnitude, float(stacks))
        except OverflowError:
            return math.inf
    return magnitude * float(stacks)


def executed(op: i64, value: float, magnitude: float) -> float:
    """`value` after one modifier is executed on it."""
    if op == MULTIPLY or op == MULTIPLY_ADDITIVE:
        return value * magnitude
    if op == DIVIDE_ADDITIVE:
        return value if abs(magnitude) < TOLERANCE else value / magnitude
    return magnitude if op == OVERRIDE else value + magnitude
