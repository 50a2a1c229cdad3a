"""The code that a layer contributes to every loaded library."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gas.ability import Ability
    from gas.attribute_set import AttributeSet
    from gas.calculations import Formula
    from gas.system import System


@dataclass(frozen=True)
class Stock:
    """Its fields are the keywords of `Library`."""

    scripts: Sequence[type[Ability]] = ()
    attribute_sets: Sequence[type[AttributeSet]] = ()
    calculations: Sequence[type[Formula]] = ()
    systems: Sequence[type[System]] = ()
