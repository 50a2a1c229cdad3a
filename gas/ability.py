"""`Ability`, the class that scripts extend."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from gas.definitions.base import problems_of
from gas.errors import GasError, Path, Problem, unknown_name

if TYPE_CHECKING:
    from gas.component import AbilitySystemComponent
    from gas.definitions import EffectQuery
    from gas.events import GameplayEvent
    from gas.handles import ActiveEffect, EffectSpec
    from gas.refusal import Refusal
    from gas.scripting.running import Running
    from gas.world import World

Step = Callable[..., None]
"""A method of the script. It may take one argument: the event that ended its wait."""

STEP_FORM = (
    "a step is a plain method that names the next one:\n"
    "    def activate(self):\n"
    "        self.wait(0.5, then=self.release)\n"
    "    def release(self): ..."
)


class Ability:
    """An ability's script. Its steps are its methods, and its state is its annotated fields.

    `activate` is the first step. Each wait names the step to run next, and the run ends when no
    wait is left. Every wait may have a `timeout` in seconds, after which `on_timeout` runs instead,
    if given. A script joins the data entry of its name; it may also carry those keys itself:

        class Blink(Ability, cost={"Mana": 10}, cooldown=2): ...
    """

    __slots__ = ("__dict__", "_run")
    _run: Running

    definition: ClassVar[Mapping[str, Any]] = {}
    """The keys given in the class statement."""
    fields: ClassVar[Mapping[str, Any]] = {}
    """Each declared field, with its default."""

    def __init_subclass__(cls, **definition: Any) -> None:
        cls.definition = {**cls.definition, **definition}
        annotations = inspect.get_annotations(cls)
        declared = [name for name, kind in annotations.items() if "ClassVar" not in str(kind)]
        for name in declared:
            if hasattr(Ability, name):
                raise GasError(f"{cls.__name__}.{name} hides Ability.{name}; rename the field")
        inherited = [name for base in cls.__mro__ for name in vars(base).get("fields", ())]
        cls.fields = {name: getattr(cls, name, None) for name in (*inherited, *declared)}
        if "__init__" in vars(cls):
            raise GasError(
                f"{cls.__name__} has an __init__; declare fields instead: `hits: int = 0`"
            )
        for name, member in vars(cls).items():
            is_async = inspect.iscoroutinefunction(member) or inspect.isasyncgenfunction(member)
            if is_async or (name in ("activate", "on_end") and inspect.isgeneratorfunction(member)):
                raise GasError(
                    f"{cls.__name__}.{name} is async or a generator, and a suspended function "
                    f"cannot be saved; {STEP_FORM}"
                )

    @classmethod
    def checked_params(
        cls, params: Mapping[str, Any], path: Path, problems: list[Problem]
    ) -> dict[str, Any]:
        """`params` as the fields' annotations read them. Faults are added to `problems`."""
        spellings = {name.casefold(): name for name in cls.fields}
        values = {}
        for key, value in params.items():
            name = spellings.get(key.casefold())
            if name is None:
                message = unknown_name(f"field of {cls.__name__}", key, cls.fields)
                problems.append(Problem((*path, key), message))
                continue
            try:
                values[name] = _field_adapter(cls, name).validate_python({key: value})[key]
            except ValidationError as error:
                problems += problems_of(error, path)
            except NameError as error:
                message = f"the type of {cls.__name__}.{name} cannot be read: {error}; import it"
                problems.append(Problem((*path, key), message))
        return values

    # Steps and questions to override.

    def activate(self) -> None:
        """The first step. It runs once the ability has started and, by default, been paid for."""

    def on_end(self, cancelled: bool) -> None:
        """Runs exactly once, after the engine has withdrawn what the run held."""

    def can_activate(self) -> bool:
        """A last test before starting. It may read the world, but not change it."""
        return True

    def should_respond(self, event: GameplayEvent) -> bool:
        """Whether an event that triggers this ability concerns it."""
        return True

    # What a step knows.

    @property
    def world(self) -> World:
        return self._run.world

    @property
    def owner(self) -> AbilitySystemComponent:
        return self._run.owner

    @property
    def target(self) -> AbilitySystemComponent:
        """The entity aimed at. If there may be none, ask `has_target` first."""
        return self._run.target()

    @property
    def has_target(self) -> bool:
        """Whether the run is aimed at an entity that still exists."""
        return self._run.has_target()

    @property
    def point(self) -> tuple[float, float, float] | None:
        """The point aimed at, if it is one."""
        return self._run.point()

    @property
    def direction(self) -> tuple[float, float, float] | None:
        """The direction aimed in, if it is one, as a unit vector."""
        return self._run.direction()

    @property
    def event(self) -> GameplayEvent | None:
        """The event that triggered the run, if one did."""
        return self._run.event()

    @property
    def level(self) -> float:
        return self._run.level()

    @property
    def elapsed(self) -> float:
        """Seconds since the run began."""
        return self._run.elapsed()

    @property
    def has_input(self) -> bool:
        """Whether this ability was granted on an input."""
        return self._run.has_input()

    @property
    def input_held(self) -> bool:
        """Whether this ability's input is down."""
        return self._run.input_held()

    # What a step does.

    def commit(self, *, cost: bool = True, cooldown: bool = True) -> Refusal | bool:
        """Check and pay now, for an ability with `commit: manual`. Falsy if it cannot pay."""
        return self._run.commit(cost, cooldown)

    def land(self) -> None:
        """Apply the definition's `self_effects` and `target_effects` once more."""
        self._run.land()

    def hold(
        self,
        effect: str | EffectSpec,
        on: AbilitySystemComponent | None = None,
        set_by_caller: Mapping[str, float] | None = None,
    ) -> ActiveEffect | Refusal:
        """Apply an effect, to the owner by default, until the run ends."""
        return self._run.hold(effect, on, set_by_caller)

    def hold_tag(self, tag: str) -> None:
        """Give the owner a tag until the run ends."""
        self._run.hold_tag(tag)

    def set_cancellable(self, cancellable: bool) -> None:
        """Say whether a cancel ends this run from now on."""
        self._run.set_cancellable(cancellable)

    def stop_waiting(self, step: Step | None = None) -> None:
        """Drop the pending waits that lead to `step`, or all of them."""
        self._run.stop_waiting(self, step)

    def end(self) -> None:
        """End the run when this step returns."""
        self._run.end(cancelled=False)

    def cancel(self) -> None:
        """End the run as cancelled when this step returns."""
        self._run.end(cancelled=True)

    # Waits.

    def wait(self, seconds: float, then: Step | None = None) -> None:
        """Wait for time to pass."""
        self._run.wait(self, "time", None, None, seconds, then)

    def wait_press(
        self,
        input: str | None = None,
        *,
        then: Step | None = None,
        timeout: float | None = None,
        on_timeout: Step | None = None,
    ) -> None:
        """Wait for a press of an input, by default this ability's own."""
        self._run.wait(self, "press", self._run.input(input), then, timeout, on_timeout)

    def wait_release(
        self,
        input: str | None = None,
        *,
        then: Step | None = None,
        timeout: float | None = None,
        on_timeout: Step | None = None,
    ) -> None:
        """Wait until an input is up, by default this ability's own. It may be up already."""
        self._run.wait(self, "release", self._run.input(input), then, timeout, on_timeout)

    def wait_target(
        self,
        *,
        then: Step | None = None,
        timeout: float | None = None,
        on_timeout: Step | None = None,
    ) -> None:
        """Wait for `Input.Confirm`, whose target becomes the run's. `Input.Cancel` cancels it.

        A target that the ability's `target_tags` or `targeting` refuse leaves the wait pending.
        """
        self._run.wait(self, "target", "Input.Confirm", then, timeout, on_timeout)

    def wait_event(
        self,
        tag: str,
        *,
        then: Step | None = None,
        on: AbilitySystemComponent | None = None,
        timeout: float | None = None,
        on_timeout: Step | None = None,
    ) -> None:
        """Wait for an event with this tag, or a child of it, sent to the owner or to `on`."""
        self._run.wait(self, "event", tag, then, timeout, on_timeout, on)

    def wait_tag(
        self,
        tag: str,
        *,
        present: bool = True,
        then: Step | None = None,
        on: AbilitySystemComponent | None = None,
        timeout: float | None = None,
        on_timeout: Step | None = None,
    ) -> None:
        """Wait until a tag is present, or absent. It may be so already."""
        self._run.wait(self, "tag" if present else "no tag", tag, then, timeout, on_timeout, on)

    def wait_attribute(
        self,
        attribute: str,
        *,
        at_most: float | None = None,
        at_least: float | None = None,
        then: Step | None = None,
        on: AbilitySystemComponent | None = None,
        timeout: float | None = None,
        on_timeout: Step | None = None,
    ) -> None:
        """Wait for any change to an attribute or, given limits, until it lies within them."""
        limits = (at_least, at_most)
        self._run.wait(self, "attribute", attribute, then, timeout, on_timeout, on, limits)

    def wait_effect(
        self,
        effect: str | EffectQuery | ActiveEffect | Refusal,
        *,
        removed: bool = False,
        then: Step | None = None,
        on: AbilitySystemComponent | None = None,
        timeout: float | None = None,
        on_timeout: Step | None = None,
    ) -> None:
        """Wait for an effect of this name or query to be applied, or to end if `removed`."""
        self._run.wait_effect(self, effect, removed, then, timeout, on_timeout, on)


def _field_adapter(script: type[Ability], field: str) -> TypeAdapter[Any]:
    """Resolve one annotation alone: another field's may name a type that is never imported."""
    owner = next(base for base in script.__mro__ if field in inspect.get_annotations(base))
    alone = {"__annotations__": {field: inspect.get_annotations(owner)[field]}}
    holder = type(owner.__name__, (), {**alone, "__module__": owner.__module__})
    kind = get_type_hints(holder, include_extras=True)[field]
    config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
    # Inside a mapping, since pydantic takes no config for a bare model, dataclass or TypedDict.
    return TypeAdapter(dict[str, kind], config=config)  # type: ignore[valid-type]
