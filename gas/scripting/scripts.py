"""Running scripts' steps. Between steps, a run is only its row in the columns."""

import inspect
from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING, Any, final

from librt.vecs import vec
from mypy_extensions import i64

from gas import plain
from gas.ability import STEP_FORM
from gas.engine import runs
from gas.engine.ability_records import Ability
from gas.engine.attempt import Attempt
from gas.engine.channels import Channel
from gas.errors import GasError
from gas.scripting import waits
from gas.scripting.running import Running, frozen_event

if TYPE_CHECKING:
    from gas.engine.state import Engine


@final
class Script:
    """A script class, with one ability's `params` as its defaults."""

    def __init__(self, script: Any, params: dict[str, Any]) -> None:
        self.name: str = script.__name__
        self.kind: Any = script
        if params:
            self.kind = type(script)(self.name, (script,), params)
        self.fields: dict[str, Any] = dict(self.kind.fields)
        # Each run gets a copy of these, so that runs never share a list.
        self.mutable = {
            name: value
            for name, value in self.fields.items()
            if isinstance(value, (list, dict, set))
        }
        self.unset = [name for name in self.fields if not hasattr(self.kind, name)]
        self.has_on_end = _overrides(script, "on_end")
        self.has_can_activate = _overrides(script, "can_activate")
        self.has_should_respond = _overrides(script, "should_respond")
        self._takes_argument: dict[str, bool] = {}

    def takes_argument(self, step: str) -> bool:
        """Whether a method wants more than `self`, under any decorators."""
        if step not in self._takes_argument:
            function = inspect.unwrap(getattr(self.kind, step))
            self._takes_argument[step] = function.__code__.co_argcount > 1
        return self._takes_argument[step]

    def instance(self, running: Running, stored: Any) -> Any:
        instance: Any = object.__new__(self.kind)
        instance._run = running
        values: dict[str, Any] = instance.__dict__
        for name in self.unset:
            values[name] = None
        for name, default in self.mutable.items():
            values[name] = deepcopy(default)
        for name, frozen in stored or ():
            values[name] = plain.thaw(running.engine, frozen)
        return instance

    def frozen_fields(self, engine: "Engine", instance: Any) -> object:
        values: dict[str, Any] = instance.__dict__
        for name in values:
            if name not in self.fields:
                raise GasError(
                    f"{self.name} set self.{name}, which is not declared and would not be saved; "
                    f"declare it in the class: `{name}: {type(values[name]).__name__} = ...`"
                )
        # An unchanged list or dict is not kept, so `params` may hold models, which cannot be saved.
        frozen = [
            (name, plain.freeze(values[name], f"{self.name}.{name}", engine))
            for name in sorted(values)
            if not _is_default(values[name], self.mutable.get(name))
        ]
        return tuple(frozen) if frozen else None


def _is_default(value: object, default: object) -> bool:
    return default is not None and type(value) is type(default) and value == default


def _overrides(script: Any, method: str) -> bool:
    return sum([method in vars(base) for base in script.__mro__]) > 1


@final
class Scripts:
    def __init__(self, engine: "Engine") -> None:
        self.engine = engine
        self._ended: list[tuple[Ability, int, bool]] = []

    def _asked(self, attempt: Attempt, index: i64) -> Any:
        script: Script = attempt.ability.script
        return script.instance(Running(self.engine, attempt.ability, 0, attempt, index), None)

    def can_activate(self, attempt: Attempt, index: i64) -> bool:
        script: Script = attempt.ability.script
        return not script.has_can_activate or bool(self._asked(attempt, index).can_activate())

    def should_respond(self, attempt: Attempt, index: i64) -> bool:
        script: Script = attempt.ability.script
        if not script.has_should_respond:
            return True
        instance = self._asked(attempt, index)
        return bool(instance.should_respond(instance.event))

    def store_event(self, attempt: Attempt, slots: vec[i64]) -> None:
        for i in range(len(slots) if attempt.ability.script is not None else 0):
            self.engine.runs.event.fill(slots[i : i + 1], frozen_event(attempt, i))

    def start(self, ability: Ability, slot: i64) -> None:
        # A run that this one has cancelled cleans up before this one begins.
        self.finish_ended()
        self.step(ability, slot, "activate", None)

    def step(self, ability: Ability, slot: i64, name: str | None, event: object) -> None:
        """Run one step, if it names one, then end the run if nothing is left of it."""
        engine, pool, slots = self.engine, self.engine.runs, vec[i64]([slot])
        if pool.token.v[slot] == 0:
            return
        outcome: i64 = runs.STEPPING
        if name is not None and engine.descend(f"{ability.name}.{name}"):
            pool.stepping.v[slot] = runs.STEPPING
            try:
                self._call(ability, slot, name, event)
            except BaseException as error:
                engine.fail(error)
                pool.stepping.v[slot] = runs.CANCELS_AFTER_STEP
            engine.ascend()
            outcome, pool.stepping.v[slot] = pool.stepping.v[slot], 0
        elif name is not None:
            outcome = runs.CANCELS_AFTER_STEP
        if outcome == runs.STEPPING:
            runs.end_idle(engine, ability, slots)
        else:
            runs.end(engine, ability, slots, outcome == runs.CANCELS_AFTER_STEP)

    def _call(self, ability: Ability, slot: i64, name: str, event: object) -> None:
        script: Script = ability.script
        fields = self.engine.runs.fields
        instance = script.instance(Running(self.engine, ability, slot, None, 0), fields.get(slot))
        method = getattr(instance, name)
        try:
            result = method(event) if script.takes_argument(name) else method()
        finally:
            instance._run.is_open = False
        if result is not None and inspect.isgenerator(result):
            raise GasError(f"{script.name}.{name} is a generator; {STEP_FORM}")
        fields.fill(vec[i64]([slot]), script.frozen_fields(self.engine, instance))

    def ended(self, ability: Ability, slots: vec[i64], cancelled: bool) -> None:
        script: Script = ability.script
        for slot in slots:
            waits.drop(self.engine, waits.of_run(self.engine, slot))
            if script.has_on_end:
                self._ended.append((ability, slot, cancelled))
                self.engine.react(f"{ability.name}.on_end", self.finish_ended)

    def finish_ended(self) -> None:
        """Call `on_end` for the runs that have ended, except any whose step is still executing."""
        if not self._ended:
            return
        engine, ended = self.engine, self._ended
        self._ended = [item for item in ended if engine.runs.stepping.v[item[1]]]
        for ability, slot, cancelled in ended:
            if engine.runs.stepping.v[slot] == 0:
                script: Script = ability.script
                running = Running(engine, ability, slot, None, 0)
                try:
                    hook = script.instance(running, engine.runs.fields.get(slot)).on_end
                    hook(cancelled) if script.takes_argument("on_end") else hook()
                except BaseException as error:
                    engine.fail(error)
                running.is_open = False

    def offer(self, channel: Channel, row: i64, event: object) -> None:
        waits.offer(self.engine, channel, row, event)

    def time_out(self, slots: vec[i64]) -> None:
        for slot in slots:
            waits.time_out(self.engine, slot)

    def give_up_on(self, rows: vec[i64]) -> None:
        """A wait on an entity that is going can only time out, so it does that now."""
        engine = self.engine
        for row in rows if engine.waits.live else rows[:0]:
            for slot in engine.waits.in_order(engine.waits.watching.of(row)):
                engine.react("a despawn", partial(waits.time_out, engine, slot))
