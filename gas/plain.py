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

if TYPE_CHECKING:
    from gas.engine.state import Engine

DEEPEST = 32
_AS_THEY_ARE = (type(None), bool, int, str)
_COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_REFUSAL_PARTS = ("subject", "cause", "whose", "needed", "available", "remaining")
_HANDLES = ("ActiveEffect", "ActiveAbility", "GrantedAbility", "Equipped")


def freeze(value: Any, what: str, depth: int = 0) -> Any:
    """`what` names the value in an error."""
    kind = type(value)
    if kind in _AS_THEY_ARE:
        return value
    if kind is float:
        if math.isnan(value):
            raise GasError(f"{what} is NaN; use None for a missing number")
        return value
    if isinstance(value, np.generic):
        return freeze(value.item(), what)
    if isinstance(value, str):
        return "".join(value) if not hasattr(value, "value") else _refuse(value, what)
    if kind is component.AbilitySystemComponent:
        return "entity", value.reference()
    if kind is crowd.Crowd:
        return "crowd", *value.references()
    if isinstance(value, handles.Owned):
        return kind.__name__, value.name, value.owner_id, value.serial if value.is_active else 0
    if kind is handles.EffectSpec:
        return "spec", *value.frozen()
    if kind is Refusal:  # what `apply` or `hold` gave in place of a handle
        return "refusal", value.reason.name, *(getattr(value, part) for part in _REFUSAL_PARTS)
    if depth == DEEPEST:
        raise GasError(f"{what} is nested more than {DEEPEST} deep, or contains itself")
    if kind is dict:
        return "dict", *(freeze(item, what, depth + 1) for pair in value.items() for item in pair)
    if kind in (*_COLLECTIONS.values(), targets.Point, targets.Direction):
        items = [freeze(item, what, depth + 1) for item in value]
        return kind.__name__, *(sorted(items, key=repr) if kind in (set, frozenset) else items)
    return _refuse(value, what)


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
        for part, value in zip(_REFUSAL_PARTS, parts[1:], strict=True):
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
