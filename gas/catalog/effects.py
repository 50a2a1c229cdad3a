"""Effect records."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from gas.catalog.inputs import Inputs
from gas.definitions import EffectDefinition, FollowUpDefinition, ModifierDefinition, TagQuery
from gas.definitions.base import Reference, walk
from gas.definitions.effects import OPERATIONS, CodeCall
from gas.engine import effect_records, execution, magnitudes, records
from gas.engine.effect_records import Effect
from gas.engine.records import Modifier
from gas.engine.spec import Spec
from gas.engine.vectors import NO_INTS, NOBODY, to_number
from gas.errors import GasError, unknown_name

if TYPE_CHECKING:
    from gas.catalog.lookup import Catalog

DURATION_POLICIES = {
    "refresh": effect_records.REFRESH_DURATION,
    "keep": effect_records.KEEP_DURATION,
    "extend": effect_records.EXTEND_DURATION,
    "independent": effect_records.INDEPENDENT_DURATIONS,
}
EXPIRY_POLICIES = {
    "clear": effect_records.CLEAR_STACK,
    "remove_one": effect_records.REMOVE_ONE,
    "refresh": effect_records.REFRESH_STACK,
}


def build(
    catalog: Catalog, name: str, number: int, definition: EffectDefinition
) -> tuple[Effect, Callable[[], None]]:
    """A record that is whole but for its links to other records, and a function that adds those."""
    effect = Effect(name, number, definition)
    inputs = _add_numbers(catalog, effect)
    _inherit_inputs(catalog, inputs, definition)
    _add_rules(catalog, effect, definition)
    effect.index_held()
    catalog.engine.effects.values.reserve(0 if effect.instant else len(effect.value_names))

    def follow_ups(*lists: list[FollowUpDefinition]) -> list[effect_records.FollowUp]:
        return [
            effect_records.FollowUp(
                catalog.effect(f.effect), inputs.gate(f.source_tags, "source"), f.inherit
            )
            for items in lists
            for f in items
        ]

    def link() -> None:
        effect.on_apply = follow_ups(definition.on_apply)
        effect.on_execute = follow_ups(definition.on_execute)
        effect.on_expire = follow_ups(definition.on_expire, definition.on_end)
        effect.on_remove = follow_ups(definition.on_remove, definition.on_end)
        if effect.stacking and definition.stacking:
            effect.stacking.on_overflow = follow_ups(definition.stacking.on_overflow)
        effect.grants = [catalog.grant(grant) for grant in definition.granted_abilities]

    return effect, link


def _add_numbers(catalog: Catalog, effect: Effect) -> Inputs:
    """Everything that has a magnitude."""
    definition: EffectDefinition = effect.definition
    inputs = Inputs(catalog, effect)
    effect.instant = definition.duration is None
    if definition.duration not in (None, "infinite"):
        effect.duration = inputs.magnitude(definition.duration)
    effect.duration_modifiers = [
        effect_records.Operation(OPERATIONS.index(item.operation), inputs.magnitude(item.magnitude))
        for item in definition.duration_modifiers
    ]
    if definition.period is not None:
        effect.period = inputs.magnitude(definition.period)
    if definition.chance != 1:
        effect.chance = inputs.magnitude(definition.chance)
    for place, modifier in enumerate(definition.modifiers):
        _add_modifier(inputs, modifier, place)
    effect.held_attributes = list(dict.fromkeys(modifier.attribute for modifier in effect.held))
    effect.executed = bounds_first(catalog, effect.executed)
    effect.executions = [_execution(inputs, call) for call in definition.executions]
    effect.conditions = [(call.name, _condition(inputs, call)) for call in definition.conditions]
    for follow_up in _follow_ups_of(definition):
        inputs.gate(follow_up.source_tags, "source")
    return inputs


def _add_modifier(inputs: Inputs, definition: ModifierDefinition, place: int) -> None:
    effect, first_use = inputs.effect, len(inputs.used)
    op = records.ACCRUE if definition.per_second else OPERATIONS.index(definition.operation)
    attribute = inputs.catalog.attribute(definition.attribute)
    modifier = Modifier(attribute, op, inputs.magnitude(definition.magnitude))
    followed = [item for item in inputs.used[first_use:] if item.live]
    modifier.channel, modifier.priority = definition.channel, definition.priority
    gates = (
        inputs.gate(definition.source_tags, "source"),
        inputs.gate(definition.target_tags, "target"),
    )
    modifier.gates = [gate for gate in gates if gate]
    if not effect.definition.holds_modifiers:
        (effect.rates if definition.per_second else effect.executed).append(modifier)
        return
    effect.held.append(modifier)
    if isinstance(modifier.magnitude, magnitudes.Constant) and not attribute.spendable:
        modifier.constant = modifier.magnitude.value[0]
    else:
        modifier.slot = inputs.reserve(f"modifier {place}")
    for item in followed:
        if item.attribute is not None:
            item.attribute.followed = True
        effect.follows_source |= item.of_source
        if item.use != magnitudes.BASE and item.last_channel >= modifier.channel:
            effect.follows.append((item, attribute))


def bounds_first(catalog: Catalog, modifiers: list[Modifier]) -> list[Modifier]:
    """Order modifiers so that a pool is judged against the bounds that the same execution sets."""
    changed = list(dict.fromkeys(modifier.attribute for modifier in modifiers))
    for pool in changed if len(changed) > 1 else ():
        named = (bound for d in catalog.library.attributes[pool.name] for bound in (d.min, d.max))
        bounds = {catalog.attribute(bound) for bound in named if isinstance(bound, str)}
        for modifier in modifiers:
            if modifier.attribute in bounds:
                modifier.spares.append(pool)
    return sorted(modifiers, key=lambda modifier: not modifier.spares)


def _condition(inputs: Inputs, call: CodeCall) -> Callable[[Spec], bool]:
    condition: Any = inputs.catalog.library.formula(call.name, call.params)
    contexts = inputs.contexts(condition)
    return lambda spec: bool(condition.allows(contexts(spec)[0]))


def _execution(inputs: Inputs, call: CodeCall) -> Callable[[Spec], Any]:
    """A function that runs an execution, and gives the rows whose follow-ups it holds back."""
    catalog = inputs.catalog
    formula: Any = catalog.library.formula(call.name, call.params)
    if (for_runs := formula.for_runs(catalog.world)) is not None:
        fields = [inputs.magnitude(given) for given in formula.magnitudes().values()]
        inputs.effect.rebounds = formula.rebounds(catalog.world) or inputs.effect.rebounds

        def run_all(spec: Spec) -> Any:
            for_runs(spec, [magnitude.evaluate(spec) for magnitude in fields])
            return NO_INTS

        return run_all
    contexts = inputs.contexts(formula)

    def run_one(spec: Spec) -> Any:
        if not catalog.engine.entities.token.v[spec.rows[0]]:
            return NOBODY
        (context,) = contexts(spec)
        result = formula.execute(context)
        listed = result if isinstance(result, Iterable) else [] if result is None else [result]
        outputs = [_output(catalog, call.name, output) for output in listed]
        modifiers = bounds_first(catalog, outputs)
        amounts = execution.all_magnitudes(
            spec, modifiers, formula.scale_by_stacks and spec.effect.scales
        )
        execution.execute_modifiers(catalog.engine, spec, modifiers, amounts)
        return NO_INTS if context.follow_up else NOBODY

    return run_one


def _output(catalog: Catalog, name: str, output: Any) -> Modifier:
    if not isinstance(output, tuple | list) or len(output) != 3:
        raise GasError(
            f"{name} must give a list of (attribute, operation, magnitude), not {output!r:.60}"
        )
    attribute, operation, amount = output
    if operation not in OPERATIONS:
        raise GasError(f"{name} gave an {unknown_name('operation', operation, OPERATIONS)}")
    magnitude = magnitudes.Constant(to_number(amount, f"{name}'s magnitude for {attribute}"))
    return Modifier(catalog.attribute(attribute), OPERATIONS.index(operation), magnitude)


def _follow_ups_of(definition: EffectDefinition) -> Iterator[FollowUpDefinition]:
    yield from (*definition.on_apply, *definition.on_execute, *definition.on_end)
    yield from (*definition.on_expire, *definition.on_remove)
    yield from definition.stacking.on_overflow if definition.stacking else ()


def _inherit_inputs(catalog: Catalog, inputs: Inputs, definition: EffectDefinition) -> None:
    """Take in what the follow-ups will need of the caller and the source, to hand it down."""
    pending, seen = [definition], {inputs.effect.name}
    while pending:
        for follow_up in _follow_ups_of(pending.pop()):
            name = catalog.library.effects.spelling(follow_up.effect)
            if follow_up.inherit and name not in seen:
                seen.add(name)
                pending.append(catalog.library.effects[name])
                for item in _add_numbers(catalog, Effect(name, 0, pending[-1])).effect.inputs:
                    if item.of_source or not item.is_capture():
                        item.live = False  # it only stands in, should the source be gone
                        inputs.add(item)


def tags_in(catalog: Catalog, *queries: TagQuery | None) -> list[records.Tag]:
    return catalog.tags([tag for query in queries for _, tag in walk(query, Reference)])


def _add_rules(catalog: Catalog, effect: Effect, definition: EffectDefinition) -> None:
    effect.executes_on_application = definition.execute_on_application
    if definition.period is not None:
        effect.resets_period_on_resume = definition.on_resume != "keep_period"
        effect.executes_on_resume = definition.on_resume == "execute_and_reset_period"
    if given := definition.stacking:
        effect.stacking = stacking = effect_records.Stacking()
        effect.scales = given.scale
        stacking.by_source, stacking.limit = given.by == "source", given.limit or 0
        stacking.duration = DURATION_POLICIES[given.duration]
        stacking.on_expiry = EXPIRY_POLICIES[given.on_expiry]
        stacking.resets_period, stacking.repeats_cues = given.period == "reset", given.repeat_cues
        stacking.denies_overflow = given.deny_overflow
        stacking.clears_on_overflow = given.clear_on_overflow
    effect.granted_tags = catalog.tags(definition.granted_tags)
    effect.apply_if = catalog.requirement(definition.apply_if)
    effect.active_while = catalog.requirement(definition.active_while)
    if tags_in(catalog, definition.remove_if):
        effect.remove_if = catalog.requirement(definition.remove_if)
    for tag in tags_in(catalog, definition.active_while, definition.remove_if):
        tag.gates_effects = True
    effect.immunities = [catalog.effect_filter(query) for query in definition.immune_to]
    effect.dispels = [catalog.effect_filter(query) for query in definition.dispel]
    effect.blocks = catalog.tags(definition.block_abilities)
    effect.cancels = catalog.tags(definition.cancel_abilities)
    effect.cues = catalog.tags(definition.cues)
    effect.persists = definition.persist
