"""Users' data as the world keeps it: frozen into nested tuples that copy, hash and save.

None, booleans, numbers and text stand for themselves. Anything else is a tuple whose first item
names its kind. Entities are kept by id, so frozen data means the same in any copy of the world.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from gas import component, crowd, handles, targets
from gas.errors import GasError
from gas.refusal import Reason, Refusal
from gas.selection import Selection

if TYPE_CHECKING:
    from gas.engine.state import Engine

DEEPEST = 32
MOST_BITS = 14_000
"""Of a whole number. Python refuses to write out or read one of more than 4,300 digits."""
_AS_THEY_ARE = (type(None), bool, str)
_COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_REFUSAL_PARTS = ("subject", "cause", "whose", "needed", "available", "remaining", "blocker")
_HANDLES = ("ActiveEffect", "ActiveAbility", "GrantedAbility", "Equipped")


def freeze(value: Any, what: str, engine: Engine | None = None, depth: int = 0) -> Any:
    """`what` names the value in an error. Given an `engine`, it refuses other worlds' things."""
    kind = type(value)
    if kind in _AS_THEY_ARE:
        return value
    if kind is int:
        if value.bit_length() > MOST_BITS:
            raise GasError(f"{what} holds a whole number beyond the limit of {MOST_BITS} bits")
        return value
    if kind is float:
        if math.isnan(value):
            raise GasError(f"{what} is NaN; use None for a missing number")
        return value
    if isinstance(value, np.generic) and not isinstance(value.item(), np.generic):
        return freeze(value.item(), what)
    if isinstance(value, str):
        return "".join(value) if not hasattr(value, "value") else _refuse(value, what)
    if isinstance(value, (Selection, handles.Owned, handles.EffectSpec)):
        require_own(engine or value.engine, value, what)
        return _frozen_handle(value)
    if kind is Refusal:  # what `apply` or `hold` gave in place of a handle
        return "refusal", value.reason.name, *(getattr(value, part) for part in _REFUSAL_PARTS)
    if depth == DEEPEST:
        raise GasError(f"{what} is nested more than {DEEPEST} deep, or contains itself")
    if kind is dict:
        parts = (part for pair in value.items() for part in pair)
        return "dict", *(freeze(part, what, engine, depth + 1) for part in parts)
    if kind in (*_COLLECTIONS.values(), targets.Point, targets.Direction):
        items = [freeze(item, what, engine, depth + 1) for item in value]
        return kind.__name__, *(sorted(items, key=repr) if kind in (set, frozenset) else items)
    return _refuse(value, what)


def require_own(engine: Engine, value: Any, what: str) -> None:
    """Only an id is kept of an entity, and here that id would name somebody else."""
    if value.engine is not engine:
        raise GasError(
            f"{what} holds {value!r}, which belongs to another world; find this world's own with "
            "world.entity(id)"
        )


def _frozen_handle(value: Any) -> Any:
    if isinstance(value, component.AbilitySystemComponent):
        return "entity", value.reference()
    if isinstance(value, Selection):
        return "crowd", *value.references()
    if isinstance(value, handles.EffectSpec):
        return "spec", *value.frozen()
    return type(value).__name__, value.name, value.owner_id, value.serial if value.is_active else 0


def _refuse(value: object, what: str) -> Any:
    raise GasError(
        f"{what} holds a {type(value).__name__}, which cannot be saved; use numbers, text, lists, "
        "tuples, sets, dicts, entities, handles and specs"
    )


def thaw(engine: Engine, frozen: Any) -> Any:
    """A fresh copy of what was frozen."""
    if type(frozen) is not tuple:
        return frozen
    kind, *parts = frozen
    if kind == "entity":
        return component.component_of(engine, parts[0])
    if kind == "crowd":
        return crowd.crowd_of(engine, parts)
    if kind == "spec":
        return handles.thawed_spec(engine, *parts)
    if kind == "refusal":
        refusal = Refusal(Reason[parts[0]], "", "")
        for part, value in zip(_REFUSAL_PARTS, parts[1:], strict=False):
            setattr(refusal, part, value)
        return refusal
    if kind in _HANDLES:
        return handles.found_again(engine, kind, *parts)
    items = [thaw(engine, part) for part in parts]
    if kind == "dict":
        return dict(zip(items[::2], items[1::2], strict=True))
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind](items)
    return (targets.Point if kind == "Point" else targets.Direction)(*items)
