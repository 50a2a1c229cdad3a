"""What a script's step can ask of its run, and do to it."""

import inspect
import math
from typing import TYPE_CHECKING, Any, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from gas import events, handles, plain
from gas.ability import STEP_FORM
from gas.component import AbilitySystemComponent, component_in, component_of
from gas.engine import application, cooldowns, costs, holds, runs
from gas.engine.ability_records import Ability
from gas.engine.aim import ALONG_DIRECTION, AT_POINT
from gas.engine.attempt import Attempt
from gas.engine.timers import to_lengths, to_seconds
from gas.engine.vectors import float_at, int_at, to_floats, to_number
from gas.errors import GasError
from gas.refusal import Reason, Refusal
from gas.scripting import waits

if TYPE_CHECKING:
    from gas.engine.state import Engine
    from gas.world import World


def frozen_event(attempt: Attempt, index: i64) -> object:
    event: Any = attempt.event
    if event is None:
        return None
    source = ("entity", int_at(attempt.event_sources, index))
    target = ("entity", int_at(attempt.event_targets, index))
    return (
        "tuple",
        event[0],
        source,
        target,
        float_at(attempt.given["Event.Magnitude"], index),
        event[1],
    )


@final
class Running:
    """It serves one step. While a script is only being asked, there is an attempt but no slot."""

    def __init__(
        self, engine: "Engine", ability: Ability, slot: i64, attempt: Attempt | None, index: i64
    ) -> None:
        self.engine = engine
        self.ability = ability
        self.slot = slot
        self.is_open = True
        self._attempt = attempt
        self._index = index
        self._row = engine.runs.owner.v[slot] if attempt is None else attempt.rows[index]

    @property
    def world(self) -> "World":
        return self.owner.world

    @property
    def owner(self) -> AbilitySystemComponent:
        self._require_open()
        return component_in(self.engine, self._row)

    def _require_open(self) -> None:
        if not self.is_open:
            raise GasError(
                f"{self.ability.name}'s script was used after its step had returned; from outside, "
                "reach a run through its handle, an event or an input"
            )

    def _live_slots(self) -> vec[i64]:
        """The run's slot, or nothing if it has ended, as it has in `on_end`."""
        self._require_open()
        if self.slot == 0:
            raise GasError(f"{self.ability.name} has not started: this method can only read")
        return vec[i64]([self.slot]) if self.engine.runs.token.v[self.slot] else vec[i64]()

    def attempt(self) -> Attempt:
        self._require_open()
        attempt = self._attempt
        if attempt is None:
            return runs.stored_attempt(self.engine, self.ability, vec[i64]([self.slot]))
        return attempt

    def _target(self) -> AbilitySystemComponent | None:
        return component_of(self.engine, int_at(self.attempt().aim.targets, self._index))

    def has_target(self) -> bool:
        target = self._target()
        return target is not None and target.exists

    def target(self) -> AbilitySystemComponent:
        target = self._target()
        if target is None:
            raise GasError(
                f"{self.ability.name} is not aimed at an entity; activate it with target=, or ask "
                "self.has_target first"
            )
        return target

    def _place(self, kind: i64) -> tuple[float, float, float] | None:
        aim, i = self.attempt().aim, self._index
        if int_at(aim.kinds, i) != kind:
            return None
        return float_at(aim.x, i), float_at(aim.y, i), float_at(aim.z, i)

    def point(self) -> tuple[float, float, float] | None:
        return self._place(AT_POINT)

    def direction(self) -> tuple[float, float, float] | None:
        return self._place(ALONG_DIRECTION)

    def event(self) -> events.GameplayEvent | None:
        engine, attempt = self.engine, self._attempt
        frozen = (
            engine.runs.event.get(self.slot)
            if attempt is None
            else frozen_event(attempt, self._index)
        )
        if frozen is None:
            return None
        time = to_seconds(engine.now) - self.elapsed()
        return events.GameplayEvent(self.owner, time, *plain.thaw(engine, frozen))

    def level(self) -> float:
        return float_at(self.attempt().levels, self._index)

    def elapsed(self) -> float:
        self._require_open()
        started_at = self.engine.runs.started_at.v[self.slot]
        return to_seconds(self.engine.now - started_at) if self.slot else 0.0

    def _own_input(self) -> i64:
        attempt = self._attempt
        if attempt is None:
            return self.engine.runs.input.v[self.slot]
        return (
            self.engine.grants.input.v[int_at(attempt.grants, self._index)] if attempt.grants else 0
        )

    def has_input(self) -> bool:
        self._require_open()
        return self._own_input() != 0

    def input_held(self) -> bool:
        self._require_open()
        number = self._own_input()
        return number != 0 and self.engine.tag_numbered(number).pressed.get(self._row) > 0

    def input(self, name: object) -> object:
        if name is not None:
            return name
        if self._own_input() == 0:
            raise GasError(
                f"{self.ability.name} has no input; give it one, or name one to wait for"
            )
        return self.engine.tag_numbered(self._own_input()).name

    def commit(self, cost: object, cooldown: object) -> Refusal | bool:
        engine, ability, slots = self.engine, self.ability, self._live_slots()
        if ability.commits:
            raise GasError(f"{ability.name} was paid for as it started; give it `commit: manual`")
        if len(slots) == 0:
            return Refusal(Reason.DESPAWNED, ability.name, "the run")
        attempt, effect = self.attempt(), ability.cost
        attempt.quiet = True
        if cooldown:
            cooldowns.refuse_waiting(engine, attempt)
        if cost:
            costs.refuse_unable(engine, attempt)
        bill = None
        if cost and effect is not None and not attempt.is_refused(0):
            bill = costs.bill(engine, effect, attempt)
        if attempt.is_refused(0):
            return self.owner.last_refusal(ability.name)
        cast_times = runs.cast_times_of(engine, attempt)
        if cooldown:
            cooldowns.start(engine, attempt, cooldowns.lengths_of(engine, attempt))
        if bill is not None:
            application.apply_guarded(engine, bill, True)
        # The definition's effects wait for the first payment, so that none lands for free.
        if cost and engine.runs.paid.v[self.slot] == 0:
            engine.runs.paid.v[self.slot] = 1
            runs.cast(engine, attempt, slots, cast_times)
        return True

    def land(self) -> None:
        if len(self._live_slots()):
            runs.land(self.engine, self.attempt())

    def hold(
        self, effect: Any, on: object, set_by_caller: object
    ) -> "handles.ActiveEffect | Refusal":
        engine, slots, owner = self.engine, self._live_slots(), self.owner
        holder = owner if on is None else on
        if not isinstance(holder, AbilitySystemComponent):
            raise GasError(f"on must be one entity, not {repr(on)[:60]}")
        source, level = (
            (None, 1) if isinstance(effect, handles.EffectSpec) else (owner, self.level())
        )
        owner.ids_of(holder, 1, "on")
        spec = holder.spec_of(holder.current_rows(), effect, source, level, set_by_caller)
        name = spec.effect.name
        if spec.effect.instant:
            raise GasError(f"{name} is instant and cannot be held; apply it, or make it 'infinite'")
        if len(slots) == 0:
            return Refusal(Reason.DESPAWNED, name, "the run")
        slot = holds.hold_effect(engine, engine.runs, slots, spec)[0]
        return handles.ActiveEffect(engine, name, slot) if slot else holder.last_refusal(name)

    def hold_tag(self, tag: object) -> None:
        holds.hold_tag(self.engine, self.engine.runs, self._live_slots(), self.engine.tag(tag))

    def set_cancellable(self, cancellable: object) -> None:
        slots = self._live_slots()
        self.engine.runs.cancellable.fill(slots, 1 if cancellable else 0)
        if cancellable and len(slots):
            runs.cancel_unfit(self.engine, vec[i64]([self._row]))

    def end(self, cancelled: bool) -> None:
        runs.stop(self.engine, self._live_slots(), cancelled)

    def stop_waiting(self, script: object, step: object) -> None:
        pool = self.engine.waits
        for slot in self._live_slots():
            pending = waits.of_run(self.engine, slot)
            if step is not None:
                name = _name_of_step(script, step)
                pending = vec[i64]([w for w in pending if name in pool.terms.v[w][3:]])
            waits.drop(self.engine, pending)

    def wait(
        self,
        script: object,
        kind: str,
        topic: object,
        then: object,
        timeout: object,
        on_timeout: object,
        on: object = None,
        detail: Any = None,
    ) -> None:
        engine, slots = self.engine, self._live_slots()
        steps = (_name_of_step(script, then), _name_of_step(script, on_timeout))
        length: i64 = -1
        if timeout is not None or kind == "time":
            length = to_lengths(to_floats(timeout, 1, "a wait"), 0.0, "wait", self.ability.name)[0]
        watched = engine.entities.id.v[self._row]
        if on is not None:
            watched = self.owner.ids_of(on, 1, "on")[0]
        if kind == "attribute":
            topic, detail = engine.attribute(topic).name, _limits(detail)
            if engine.entities.row_of(watched):
                component_in(engine, engine.entities.row_of(watched)).base(topic)
        elif kind not in ("time", "applied", "removed"):
            topic = engine.tag(topic).name
        if len(slots):
            waits.add(engine, self.slot, (kind, topic, detail, *steps), watched, length)

    def wait_effect(
        self,
        script: object,
        effect: Any,
        removed: object,
        then: object,
        timeout: object,
        on_timeout: object,
        on: object,
    ) -> None:
        topic, detail = "", cast(object, None)
        if isinstance(effect, handles.ActiveEffect):
            topic, detail, on = effect.name, effect.serial, effect.owner
        elif isinstance(effect, Refusal):  # an effect that never began is already over
            topic, detail = self.engine.effect(effect.subject).name, 0
        elif isinstance(effect, str):
            topic = self.engine.effect(effect).name
        else:
            detail = self.engine.catalog.effect_query_text(effect)
        kind = "removed" if removed else "applied"
        self.wait(script, kind, topic, then, timeout, on_timeout, on, detail)


def _limits(given: Any) -> object:
    if given == (None, None):
        return None
    low = -math.inf if given[0] is None else to_number(given[0], "at_least")
    high = math.inf if given[1] is None else to_number(given[1], "at_most")
    if low > high:
        raise GasError(f"no value is at_least {low:g} and at_most {high:g}; use a wait for each")
    return (low, high)


def _name_of_step(script: object, step: Any) -> str | None:
    if step is None:
        return None
    name = getattr(step, "__name__", "")
    if getattr(step, "__self__", None) is not script or getattr(script, name, None) != step:
        raise GasError(
            f"{step!r} cannot be saved as {type(script).__name__}'s next step; {STEP_FORM}"
        )
    if step.__code__.co_flags & inspect.CO_GENERATOR:
        raise GasError(f"{type(script).__name__}.{name} is a generator; {STEP_FORM}")
    return str(name)
