"""Brains and senses that are written in Python. Hand them to `load(calculations=...)`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from gas.calculations import Formula

if TYPE_CHECKING:
    from gas.crowd import Crowd


class Brain(Formula):
    """A brain of its class's name. Its fields are frozen parameters, which `params` may set.

    Keep what it remembers in attributes, tags or `world.data`, so that it saves and rewinds.
    """

    section = "brains"
    definition: ClassVar[dict[str, Any]] = {}
    """Keys of its entry in `brains`, such as `think_rate`. A data file overrides them."""

    @classmethod
    def entry(cls) -> dict[str, Any]:
        return {**cls.definition, "script": cls.__name__}

    def think(self, crowd: Crowd) -> None:
        """Drive those whose turn it is, with the calls that a player's input would make."""
        raise NotImplementedError


class Sense(Formula):
    """A custom reading for a consideration: `{sense: Name}`."""

    def read(self, crowd: Crowd, targets: Crowd) -> Any:
        """A number for each row, or one for all. Those that found no target are not asked."""
        raise NotImplementedError


def brain(**definition: Any) -> Callable[[Callable[[Crowd], None]], type[Brain]]:
    """Make a `Brain` of a function over a crowd: `@brain(think_rate=5)`."""

    def decorate(function: Callable[[Crowd], None]) -> type[Brain]:
        members = {key: getattr(function, key) for key in ("__module__", "__qualname__", "__doc__")}
        members |= {"definition": definition, "think": staticmethod(function)}
        return type(function.__name__, (Brain,), members)

    return decorate
