"""The calls that change a world from outside, as plain data.

The core's compiled calls tell the engine's `recorder` of themselves, and any other call joins them
with `@command`. Data can only ever name one of those.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, ValuesView
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import numpy as np
from pydantic import BaseModel

from gas import plain
from gas.controls import Controls
from gas.crowd import Crowd
from gas.errors import GasError
from gas.handles import Owned
from gas.saving.checking import require, require_frozen
from gas.state import StateError
from gas.system import System
from gas.targets import Direction, Point, plain_vector

if TYPE_CHECKING:
    from gas.engine.state import Engine
    from gas.world import World

F = TypeVar("F", bound=Callable[..., Any])

OF_ENTITIES = (
    *("apply", "remove", "set_base", "set_by_caller", "add_tag", "remove_tag", "set_tag"),
    *("activate", "cancel", "press", "release", "grant", "revoke", "set_level", "equip"),
    *("unequip", "reduce_cooldown", "reset_cooldown", "send_event", "respawn", "random"),
    "activate_each",
)
OF_HANDLES = ("extend", "cancel", "end", "revoke", "unequip")
SEQUENCES: dict[str, Any] = {"list": list, "tuple": tuple, "Point": Point, "Direction": Direction}

_MARKED: dict[str, Callable[..., Any]] = {}
"""By qualified name, without the module: a game's scripts are imported under varying names."""


def command(function: F) -> F:
    """Mark a function or method that changes a world from outside, so that replays include it.

    Its first argument is a world, a system, an entity or a crowd, or else a handle that has
    `engine` and `entities` and whose class makes another from those entities. The rest are plain
    data or arrays. What it calls in turn is not recorded again.
    """

    @functools.wraps(function)
    def recorded(subject: Any, /, *arguments: Any, **options: Any) -> Any:
        journal = subject.engine.recorder
        if journal is None:
            return function(subject, *arguments, **options)
        return journal.run(function, subject, arguments, options)

    _MARKED[function.__qualname__] = function
    return cast(F, recorded)


class Call(NamedTuple):
    """One command. It is made between ticks or, if a listener made it, at a `moment` in a tick."""

    tick: int
    moment: int
    """Which of the tick's deliveries of signals, from 1; 0 is before the tick."""
    name: str
    subject: Any
    arguments: Any
    options: Any


def packed_call(
    engine: Engine, subject: object, name: str, arguments: Any, options: Any
) -> tuple[Any, ...]:
    """The fields of a `Call` that follow its time."""
    what = f"in a recording, an argument of {name.lstrip('@')}"
    parts = _packed(engine, arguments, what), _packed(engine, options, what)
    return name, _packed_subject(engine, subject), *parts


def _packed_subject(engine: Engine, subject: Any) -> Any:
    if subject is engine.world:
        return ("world",)
    if isinstance(subject, System):
        return "system", subject.name
    if isinstance(subject, Controls | Owned):
        return _packed(engine, subject, "")
    return "handle", _packed(engine, subject.entities, "")


def _packed(engine: Engine, value: Any, what: str, depth: int = 0) -> Any:
    def inner(item: Any) -> Any:
        return _packed(engine, item, what, depth + 1)

    if isinstance(value, Crowd):
        plain.require_own(engine, value, what)
        return "crowd", np.array(value.references(), np.int64).tobytes()
    value = plain_vector(value)
    if isinstance(value, range | ValuesView | type({}.keys())):
        value = list(value)
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        kind = {"b": "?", "f": "<f8"}.get(value.dtype.kind, "<i8")
        return "array", kind, value.shape, value.astype(kind).tobytes()
    if isinstance(value, bytes | bytearray):
        return "bytes", bytes(value)
    if depth < plain.DEEPEST:
        if isinstance(value, BaseModel):
            return inner(value.model_dump(exclude_unset=True))
        if isinstance(value, Mapping):
            return "dict", *(inner(item) for pair in value.items() for item in pair)
        if type(value) in SEQUENCES.values():
            return type(value).__name__, *map(inner, value)
    return "plain", plain.freeze(value, what, engine)


def _unpacked(world: World, packed: Any) -> Any:
    match packed:
        case ("plain", frozen):
            require_frozen(world.engine, frozen, "an argument")
            return plain.thaw(world.engine, frozen)
        case ("crowd", bytes(ids)):
            return world.crowd(np.frombuffer(ids, np.int64))
        case ("array", "?" | "<f8" | "<i8" as kind, shape, bytes(content)):
            return np.frombuffer(content, kind).reshape(shape).copy()
        case ("bytes", bytes(content)):
            return content
        case ("dict", *parts):
            items = [_unpacked(world, part) for part in parts]
            return dict(zip(items[::2], items[1::2], strict=True))
        case (str(kind), *parts) if kind in SEQUENCES:
            items = [_unpacked(world, part) for part in parts]
            return SEQUENCES[kind](items) if kind.islower() else SEQUENCES[kind](*items)
    raise StateError("a command has an argument of no known kind")


def prepared(world: World, call: Call) -> functools.partial[Any]:
    """The call, ready to be made in this world. Raises unless it is to a command."""
    try:
        arguments, options = _unpacked(world, call.arguments), _unpacked(world, call.options)
        if call.name.startswith("@"):
            function, subject = _marked(world, call)
            return functools.partial(function, subject, *arguments, **options)
        subject = _unpacked(world, call.subject)
        allowed = OF_ENTITIES if isinstance(subject, Controls) else OF_HANDLES
        require(isinstance(subject, Controls | Owned), "a command has no subject")
        require(call.name in allowed, f"{call.name!r:.60} is not a command")
        return functools.partial(getattr(subject, call.name), *arguments, **options)
    except GasError:
        raise
    except (TypeError, ValueError, LookupError, AttributeError, RecursionError) as error:
        raise StateError(f"a command is damaged ({error!r:.200})") from None


def _marked(world: World, call: Call) -> tuple[Any, Any]:
    function = _MARKED.get(call.name[1:])
    if function is None:
        raise StateError(f"{call.name[1:]!r:.60} is not a command; import the code that marks it")
    owner = function.__qualname__.rpartition(".")[0]
    match call.subject:
        case ("world",):
            return function, world
        case ("system", str(name)):
            system = world.system(world.library.systems[name])
            # Its own method, since an older version of its class may have been marked as well.
            own = (vars(base).get(function.__name__) for base in type(system).__mro__)
            found = (f for f in own if getattr(f, "__qualname__", "") == function.__qualname__)
            return getattr(next(found, None), "__wrapped__", function), system
        case ("handle", entities):
            return function, function.__globals__[owner](_unpacked(world, entities))
    return function, _unpacked(world, call.subject)


@command
def set_data(world: World, data: dict[Any, Any]) -> None:
    """What a recording makes of the game's changes to `world.data`."""
    fresh = dict(data)
    world.data.clear()
    world.data.update(fresh)
