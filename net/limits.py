"""Checking a caller's settings."""

from __future__ import annotations

import math

from gas.engine.vectors import to_number
from gas.errors import GasError


def within(value: object, what: str, least: float, most: float) -> float:
    number = math.inf if isinstance(value, float) and value == math.inf else to_number(value, what)
    if not least <= number <= most:
        raise GasError(f"{what} must be from {least:g} to {most:g}, not {number:g}")
    return float(number)
