"""Attribute sets written as Python classes, with hooks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

if TYPE_CHECKING:
    from gas.component import AbilitySystemComponent
    from gas.explanation import HeldModifier


class Attribute(str):
    """One attribute of an `AttributeSet`. It takes the keys of an `AttributeDefinition`.

    On its class it is the attribute's name, which an editor can complete and a checker can check:
    `hero[Vitals.Health]`.
    """

    keys: dict[str, Any]

    def __new__(cls, default: float | str = 0, **keys: Any) -> Self:
        return cls._named("", {"default": default, **keys})

    @classmethod
    def _named(cls, name: str, keys: dict[str, Any]) -> Self:
        attribute = super().__new__(cls, name)
        attribute.keys = keys
        return attribute

    def __reduce__(self) -> tuple[Any, ...]:
        return self._named, (str(self), self.keys)


@dataclass(slots=True)
class ExecutedModifier:
    """One modifier of an instant effect, or of one period, as the execution hooks see it."""

    effect: str
    attribute: str
    operation: str
    magnitude: float
    """`pre_effect_execute` may change this."""
    source: AbilitySystemComponent | None
    level: float
    context: Any


class AttributeSet:
    """Attributes that belong together, and the hooks that run as they change.

    The set is known by its class's name; a data file's set of that name retunes it. One instance
    serves every entity, so keep state in attributes and not on `self`. Hooks run inside the
    pipeline, in the order in which they are defined here, and only those that you override.
    """

    attributes: ClassVar[dict[str, dict[str, Any]]] = {}

    def __init_subclass__(cls) -> None:
        declared = {name: item for name, item in vars(cls).items() if isinstance(item, Attribute)}
        # In the class body an attribute does not know its name yet, so bounds go by identity.
        names = {id(attribute): name for name, attribute in declared.items()}
        cls.attributes = {
            name: keys
            for base in reversed(cls.__mro__[1:])
            for name, keys in vars(base).get("attributes", {}).items()
        }
        for name, attribute in declared.items():
            keys = {key: names.get(id(value), value) for key, value in attribute.keys.items()}
            cls.attributes[name] = keys
            setattr(cls, name, Attribute._named(name, keys))

    def pre_effect_execute(self, entity: AbilitySystemComponent, change: ExecutedModifier) -> bool:
        """Return False to veto this one modifier."""
        return True

    def pre_attribute_base_change(
        self, entity: AbilitySystemComponent, attribute: str, value: float
    ) -> float:
        """Return the base value to store. The bounds still apply."""
        return value

    def filter_modifiers(
        self, entity: AbilitySystemComponent, attribute: str, modifiers: list[HeldModifier]
    ) -> list[HeldModifier]:
        """Return the held modifiers that count. It may read the world, but not change it."""
        return modifiers

    def pre_attribute_change(
        self, entity: AbilitySystemComponent, attribute: str, value: float
    ) -> float:
        """Return the current value to store. The bounds still apply."""
        return value

    def post_attribute_change(
        self, entity: AbilitySystemComponent, attribute: str, old: float, new: float
    ) -> None:
        """The current value has changed."""

    def post_attribute_base_change(
        self, entity: AbilitySystemComponent, attribute: str, old: float, new: float
    ) -> None:
        """The base value has changed."""

    def post_effect_execute(self, entity: AbilitySystemComponent, change: ExecutedModifier) -> None:
        """A modifier has been executed. Spend a meta attribute here; it is zeroed afterwards."""
