"""A game's own formulas, which data files name.

Each is a frozen model. Its fields are its parameters, which a data file may set. A field of type
`Magnitude` is worked out for each application, and read as `context["field"]`: that is how a
formula captures attributes and SetByCaller values.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from gas.definitions.base import Definition
from gas.definitions.magnitudes import IS_MAGNITUDE, Magnitude
from gas.errors import UnknownNameError, unknown_name

if TYPE_CHECKING:
    from librt.vecs import vec

    from gas.component import AbilitySystemComponent
    from gas.engine.spec import Spec
    from gas.system import Rows
    from gas.world import World


@dataclass(slots=True)
class Context:
    """What a formula knows about one application."""

    effect: str
    target: AbilitySystemComponent
    source: AbilitySystemComponent | None
    level: float
    stacks: int
    data: Any
    """What the caller gave as `context`."""
    magnitudes: dict[str, float]
    follow_up: bool = True
    """An `Execution` sets this to False to hold back the effect's `on_execute`."""

    def __getitem__(self, field: str) -> float:
        if field not in self.magnitudes:
            raise UnknownNameError(unknown_name("Magnitude field", field, self.magnitudes))
        return self.magnitudes[field]


class Formula(Definition):
    """The base of every kind of custom code that data names."""

    section: ClassVar[str | None] = None
    """A section in which each such class is an entry of its own name, as a script is an ability."""

    @classmethod
    def entry(cls) -> dict[str, Any]:
        """The keys of that entry. A data file's entry of the name is laid over them."""
        return {}

    def magnitudes(self) -> dict[str, Magnitude]:
        """The fields that are worked out for each application, in the order of declaration."""
        fields = type(self).model_fields
        return {key: getattr(self, key) for key in fields if IS_MAGNITUDE in fields[key].metadata}


class Calculation(Formula):
    """A custom magnitude: `{calculation: Name}`."""

    def calculate(self, context: Context) -> float:
        """The number. Read what it depends on through fields, so that live captures update it."""
        raise NotImplementedError


class Condition(Formula):
    """A custom test of whether an effect applies: `conditions: [Name]`."""

    def allows(self, context: Context) -> bool:
        """False refuses the effect."""
        raise NotImplementedError


class Execution(Formula):
    """Custom work for an instant effect, or for each period: `executions: [Name]`."""

    scale_by_stacks: ClassVar[bool] = True

    def execute(self, context: Context) -> Iterable[tuple[str, str, float]] | None:
        """Return or yield `(attribute, operation, magnitude)` for each change to the target."""
        raise NotImplementedError

    def for_runs(self, world: World) -> Callable[[Spec, list[vec[float]]], None] | None:
        """Instead of `execute`, give a function that handles a whole run of rows at engine speed.

        It gets the spec, and a vector for each of `magnitudes()`, not yet scaled by the stacks.
        """
        return None

    def rebounds(self, world: World) -> Callable[[Rows, Rows], Rows] | None:
        """If `for_runs` may change sources too, give a function that says which.

        It gets rows and their sources' ids, and gives the id or 0 for each; or nothing, for none.
        """
        return None
