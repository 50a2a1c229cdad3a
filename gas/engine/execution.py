"""Executing an instant effect, or one period of a lasting one."""

from typing import TYPE_CHECKING

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import application, attributes
from gas.engine.magnitudes import Constant, stacked
from gas.engine.records import Modifier
from gas.engine.spec import ONE_STACK, Spec
from gas.engine.vectors import NO_INTS, float_at, int_at, pick_floats, span

if TYPE_CHECKING:
    from gas.engine.state import Engine


def magnitudes_of(spec: Spec, modifier: Modifier, scales: bool) -> vec[float]:
    magnitudes = modifier.magnitude.evaluate(spec)
    if not scales or (len(spec.stacks) == 1 and spec.stacks[0] == ONE_STACK[0]):
        return magnitudes
    scaled = vec[float]([0.0] * len(spec.rows))
    for i in range(len(scaled)):
        scaled[i] = stacked(modifier.op, float_at(magnitudes, i), int_at(spec.stacks, i))
    return scaled


def all_magnitudes(spec: Spec, modifiers: list[Modifier], scales: bool) -> vec[vec[float]]:
    """Every magnitude is worked out before any is applied."""
    magnitudes = vec[vec[float]](capacity=len(modifiers))
    for modifier in modifiers:
        magnitudes = append(magnitudes, magnitudes_of(spec, modifier, scales))
    return magnitudes


def executed_magnitudes(spec: Spec, scales: bool) -> vec[vec[float]]:
    """`all_magnitudes`, of the effect's own modifiers."""
    effect = spec.effect
    if len(effect.constants) and not scales:
        return effect.constants
    magnitudes = all_magnitudes(spec, effect.executed, scales)
    if not scales and all(isinstance(each.magnitude, Constant) for each in effect.executed):
        effect.constants = magnitudes
    return magnitudes


def passes_gates(spec: Spec, modifier: Modifier, index: i64) -> bool:
    for gate in modifier.gates:
        if float_at(spec.values[gate.slot], index) == 0.0:
            return False
    return True


def execute_modifier(engine: "Engine", spec: Spec, modifier: Modifier, values: vec[float]) -> None:
    if modifier.gates:
        passing = vec[i64]([i for i in range(len(spec.rows)) if passes_gates(spec, modifier, i)])
        spec, values = spec.select(passing), pick_floats(values, passing)
    attributes.change_base(
        engine, modifier.attribute, spec.rows, modifier.op, values, spec, modifier.spares
    )


def execute_modifiers(
    engine: "Engine", spec: Spec, modifiers: list[Modifier], magnitudes: vec[vec[float]]
) -> bool:
    """Apply modifiers to the bases in turn. If one fails on a lone row, all are undone."""
    rejections, alone = engine.rejections, len(spec.rows) == 1
    undo = None
    if (
        alone
        and engine.any_hooks
        and len(modifiers) > 1
        and engine.layouts[engine.layout.v[spec.rows[0]]].hooked
    ):
        undo = engine.catalog.undo_point(spec.rows[0], modifiers)
    for place, modifier in enumerate(modifiers):
        execute_modifier(engine, spec, modifier, magnitudes[place])
        if alone and engine.rejections != rejections:
            if undo is not None:
                undo.restore()
            return False
    for modifier in modifiers:
        for pool in modifier.spares:
            attributes.refresh(engine, pool, spec.rows)
    return True


def execute(engine: "Engine", spec: Spec, magnitudes: vec[vec[float]]) -> bool:
    """The modifiers, then the executions, the cues and what follows. False if it failed."""
    effect, undo = spec.effect, None
    if effect.has_code and effect.executions and len(effect.executed) + len(effect.executions) > 1:
        undo = engine.catalog.undo_point(spec.rows[0], None)
    if not execute_modifiers(engine, spec, effect.executed, magnitudes):
        return False
    following = span(0, len(spec.rows)) if effect.on_execute else NO_INTS
    for execution in effect.executions:
        try:
            held_back = execution(spec)
        except BaseException as error:
            engine.fail(error)
            if undo is not None:
                undo.restore()
            return False
        if len(held_back):
            following = vec[i64]([i for i in following if i not in held_back])
    if engine.channels.effect_executed.listening:
        engine.report.effect_executed(spec)
    if effect.cues and engine.channels.cue.listening:
        engine.report.cues(spec, magnitudes)
    if len(following):
        application.follow_up(engine, effect.on_execute, spec.select(following))
    return True
