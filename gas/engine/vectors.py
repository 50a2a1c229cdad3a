"""Helpers for the packed vectors that carry a run of rows and its numbers.

A vector of one item stands for that item in every row, as numpy broadcasts it, so a number that a
whole crowd shares is never copied. No function changes a vector that it was given.
"""

from typing import Any, Final

import numpy as np
import numpy.typing as npt
from librt.vecs import vec
from mypy_extensions import i64

from gas.errors import GasError

FloatArray = npt.NDArray[np.float64]
IntArray = npt.NDArray[np.int64]
BoolArray = npt.NDArray[np.bool_]

TOLERANCE: Final = 1e-9
"""Bounds, costs and thresholds compare within this."""

NIL: Final[i64] = 0
"""For `x if c else NIL`: beside an i64, a plain 0 would make mypyc box the result."""

NO_INTS: Final = vec[i64]()
NO_FLOATS: Final = vec[float]()
NOBODY: Final = vec[i64]([0])
ZERO: Final = vec[float]([0.0])
ONE: Final = vec[float]([1.0])


def float_at(values: vec[float], index: i64) -> float:
    return values[index if len(values) > 1 else NIL]


def int_at(values: vec[i64], index: i64) -> i64:
    return values[index if len(values) > 1 else NIL]


def gather_floats(values: vec[float], indices: vec[i64]) -> vec[float]:
    gathered = vec[float]([0.0] * len(indices))
    for i in range(len(indices)):
        gathered[i] = values[indices[i]]
    return gathered


def gather_ints(values: vec[i64], indices: vec[i64]) -> vec[i64]:
    gathered = vec[i64]([0] * len(indices))
    for i in range(len(indices)):
        gathered[i] = values[indices[i]]
    return gathered


def gather_shared(values: vec[float], indices: vec[i64]) -> vec[float]:
    """`gather_floats`, but just one item if they are all alike, as levels mostly are."""
    first = values[indices[0]] if len(indices) else 1.0
    for index in indices:
        if values[index] != first:
            return gather_floats(values, indices)
    return ONE if first == 1.0 else vec[float]([first])


def pick_floats(values: vec[float], indices: vec[i64]) -> vec[float]:
    """The items at `indices`, of a vector that may be shared by every row."""
    return gather_floats(values, indices) if len(values) > 1 else values


def pick_ints(values: vec[i64], indices: vec[i64]) -> vec[i64]:
    """The items at `indices`, of a vector that may be shared by every row."""
    return gather_ints(values, indices) if len(values) > 1 else values


def span(start: i64, stop: i64) -> vec[i64]:
    numbers = vec[i64]([0] * (stop - start))
    for i in range(stop - start):
        numbers[i] = start + i
    return numbers


def nonzero_at(values: vec[i64], indices: vec[i64]) -> vec[i64]:
    """Those of `indices` at which `values` is not 0."""
    for first_zero in range(len(indices)):
        if values[indices[first_zero]] == 0:
            kept, count = indices[:], first_zero
            for i in range(first_zero + 1, len(indices)):
                kept[count] = indices[i]
                count += i64(values[indices[i]] != 0)
            return kept[:count]
    return indices


def _places(values: vec[i64], number: i64, equal: bool) -> vec[i64]:
    places, count = vec[i64]([0] * len(values)), NIL
    for i in range(len(values)):  # with no branch to mispredict
        places[count] = i
        count += i64((values[i] == number) == equal)
    return places if count == len(places) else places[:count]


def nonzero_places(values: vec[i64]) -> vec[i64]:
    return _places(values, 0, False)


def places_with(values: vec[i64], wanted: i64) -> vec[i64]:
    return _places(values, wanted, True)


def places_of(truths: vec[bool], wanted: bool) -> vec[i64]:
    """`places_with`, for another type of item: a generic vector does not compile."""
    places, count = vec[i64]([0] * len(truths)), NIL
    for i in range(len(truths)):
        places[count] = i
        count += i64(truths[i] == wanted)
    return places if count == len(places) else places[:count]


def is_ascending(keys: vec[i64]) -> bool:
    for i in range(1, len(keys)):
        if keys[i] < keys[i - 1]:
            return False
    return True


def without_repeats(items: vec[i64]) -> vec[i64]:
    """`items` less any that equals the one before it."""
    for first in range(1, len(items)):
        if items[first] == items[first - 1]:
            return vec[i64](
                [items[i] for i in range(len(items)) if i == 0 or items[i] != items[i - 1]]
            )
    return items


def sorting_order(keys: vec[i64]) -> vec[i64]:
    """The indices that sort `keys`, with equal keys left in order."""
    return vec[i64](int_array(keys).argsort(kind="stable").astype(np.int64, copy=False))


def tidied(slots: vec[i64]) -> vec[i64]:
    """Slots whose order is free, in the one that memory reads quickest, if there are many."""
    if len(slots) < 64 or is_ascending(slots):
        return slots
    return vec[i64](np.sort(int_array(slots)))


def is_finite(value: float) -> bool:
    return value - value == 0.0


def float_array(values: vec[float]) -> FloatArray:
    """A read-only view, at no cost."""
    buffer: Any = values
    return np.frombuffer(buffer, np.float64)


def int_array(values: vec[i64]) -> IntArray:
    """A read-only view, at no cost."""
    buffer: Any = values
    return np.frombuffer(buffer, np.int64)


def bool_array(values: vec[bool]) -> BoolArray:
    """A read-only view, at no cost."""
    buffer: Any = values
    return np.frombuffer(buffer, np.bool_)


def to_ints(values: Any) -> vec[i64]:
    """A copy of whole numbers that are known to be sound, such as rows."""
    return vec[i64](np.ascontiguousarray(values, np.int64))


def picked(values: vec[i64], index: Any) -> vec[i64]:
    """The items that a caller's numpy index picks."""
    try:
        return to_ints(int_array(values)[index].ravel())
    except (IndexError, TypeError, ValueError) as error:
        raise GasError(f"that index does not fit {len(values)} rows: {error}") from None


def to_number(value: object, what: str) -> float:
    """A caller's number, checked to be finite."""
    return value if isinstance(value, float) and is_finite(value) else to_floats(value, 1, what)[0]


def to_floats(value: object, count: i64, what: str) -> vec[float]:
    """A caller's number, or array of `count` numbers, checked to be finite."""
    try:
        if isinstance(value, (float, int)):
            numbers = vec[float]([float(value)])
        else:
            array = np.asarray(value)
            if array.dtype.kind not in "biuf":
                raise TypeError
            if array.shape != () and array.shape != (count,):
                wanted = "one number" if count == 1 else f"one number or {count} of them"
                raise GasError(f"{what} must be {wanted}, not an array of shape {array.shape}")
            numbers = vec[float](np.ascontiguousarray(array, np.float64))
    except (TypeError, ValueError, OverflowError):
        raise GasError(f"{what} must be a number, not {repr(value)[:60]}") from None
    require_finite(numbers, what)
    return numbers


def require_finite(numbers: vec[float], what: str) -> None:
    for i in range(len(numbers)):
        if not is_finite(numbers[i]):
            where = f" (at index {i})" if len(numbers) > 1 else ""
            raise GasError(f"{what} must be a finite number, not {numbers[i]}{where}")
