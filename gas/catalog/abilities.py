"""Ability records."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gas.catalog import effects
from gas.catalog.inputs import Inputs, scaled
from gas.checks import own_tag
from gas.definitions import AbilityDefinition, EffectDefinition, ModifierDefinition
from gas.engine import ability_records
from gas.engine.ability_records import Ability, Gate
from gas.engine.aim import FALLOFF
from gas.engine.effect_records import Effect
from gas.engine.magnitudes import Constant
from gas.engine.records import Tag
from gas.engine.timers import to_lengths, to_units
from gas.engine.vectors import ONE, to_floats
from gas.errors import GasError
from gas.refusal import Reason
from gas.scripting.scripts import Script

if TYPE_CHECKING:
    from gas.catalog.lookup import Catalog

IF_RUNNING = {
    "refuse": ability_records.REFUSE_SECOND,
    "restart": ability_records.RESTART,
    "overlap": ability_records.OVERLAP,
}
MOST_VALUES = 62
"""A run notes which SetByCaller values it was given in the bits of one integer."""


def fill(catalog: Catalog, ability: Ability) -> None:
    definition: AbilityDefinition = ability.definition
    runs_here = catalog.engine.has_authority or definition.network == "predicted"
    if runs_here and (script := catalog.library.script_of(ability.name)):
        ability.script = Script(script, script.checked_params(definition.params, (), []))
    _add_cost(catalog, ability, definition)
    _add_cooldown(catalog, ability, definition)
    _add_tags(catalog, ability, definition)
    _add_triggers(catalog, ability, definition)
    _add_body(catalog, ability, definition)
    _add_values(catalog, ability, definition)
    ability.commits = definition.commit == "automatic"
    ability.if_running = IF_RUNNING[definition.if_running]
    ability.input = catalog.tag(definition.input) if definition.input else None
    ability.input_buffer, ability.repeats = to_units(definition.input_buffer), definition.repeat


def _add_cost(catalog: Catalog, ability: Ability, definition: AbilityDefinition) -> None:
    if isinstance(definition.cost, str):
        cost = catalog.effect(definition.cost)
    elif definition.cost:
        modifiers = [ModifierDefinition(attribute=a, add=n) for a, n in definition.cost.items()]
        cost, _ = effects.build(
            catalog, f"{ability.name}'s cost", 0, EffectDefinition(modifiers=modifiers)
        )
        for modifier in cost.executed:
            modifier.magnitude = scaled(modifier.magnitude, -1)
    else:
        return
    ability.cost = cost
    ability.cost_attributes = list(dict.fromkeys(modifier.attribute for modifier in cost.executed))


def _add_cooldown(catalog: Catalog, ability: Ability, definition: AbilityDefinition) -> None:
    ability.charges = definition.charges
    if isinstance(definition.cooldown, str):
        timed = ability.cooldown_effect = catalog.effect(definition.cooldown)
        ability.recharge = timed if definition.charges > 1 else None
    elif definition.cooldown:
        timed = ability.recharge = Effect(f"{ability.name}'s cooldown", 0, None)
        timed.duration = Inputs(catalog, timed).magnitude(definition.cooldown)
    else:
        return
    if isinstance(timed.duration, Constant) and not timed.duration_modifiers:
        ability.usual_cooldown = timed.duration.value[0]
        ability.fixed_cooldown = to_lengths(timed.duration.value, 0.0, "cooldown", ability.name)


def _add_tags(catalog: Catalog, ability: Ability, definition: AbilityDefinition) -> None:
    own = catalog.tags([own_tag(ability.name, definition), *definition.ability_tags])
    ability.tags = list(dict.fromkeys(ancestor for tag in own for ancestor in tag.lineage))
    blockable = ability.tags if definition.blockable else []
    ability.gates = [Gate(tag.blocks, Reason.BLOCKED, tag.name) for tag in blockable]
    for names, reason in (
        (definition.blocked_tags, Reason.BLOCKED_TAG),
        (definition.required_tags, Reason.MISSING_TAG),
    ):
        ability.gates += [Gate(tag.total, reason, tag.name) for tag in catalog.tags(names)]
    ability.source_tags = catalog.requirement(definition.source_tags)
    ability.target_tags = catalog.requirement(definition.target_tags)
    ability.owned = catalog.tags(definition.owned_tags)
    ability.cancels = catalog.tags(definition.cancel_abilities)
    ability.blocks = catalog.tags(definition.block_abilities)
    ability.cancellable, ability.blockable = definition.cancellable, definition.blockable
    for tag in effects.tags_in(catalog, definition.cancel_if):
        ability.cancel_if = catalog.requirement(definition.cancel_if)
        tag.gates_runs = True


def _add_triggers(catalog: Catalog, ability: Ability, definition: AbilityDefinition) -> None:
    def joined(abilities: list[Ability]) -> list[Ability]:
        # Sorted, so that the order of triggers never depends on what was granted first.
        return sorted({*abilities, ability}, key=lambda other: other.number)

    triggers = definition.triggers
    ability.passive = definition.passive
    ability.started_by = catalog.tags([t.tag_added for t in triggers if t.tag_added])
    ability.kept_by = catalog.tags([t.tag_present for t in triggers if t.tag_present])
    concerns: list[Tag] = ability.started_by + ability.kept_by
    if ability.passive or ability.kept_by:
        concerns += (
            catalog.tags([*definition.required_tags, *definition.blocked_tags]) + ability.tags
        )
        concerns += effects.tags_in(catalog, definition.cancel_if)
    for tag in concerns:
        tag.starts = joined(tag.starts)
    for tag in catalog.tags([t.event for t in triggers if t.event]):
        tag.event_starts = joined(tag.event_starts)


def _add_body(catalog: Catalog, ability: Ability, definition: AbilityDefinition) -> None:
    ability.self_effects = [catalog.effect(name) for name in definition.self_effects]
    ability.target_effects = [catalog.effect(name) for name in definition.target_effects]
    ability.while_active = [catalog.effect(name) for name in definition.while_active]
    ability.timing = Effect(ability.name, 0, None)
    inputs = Inputs(catalog, ability.timing)
    if definition.cast_time:
        ability.cast_time = inputs.magnitude(definition.cast_time)
    endless_by_default = (ability.passive or ability.kept_by) and ability.script is None
    if definition.duration == "infinite" or (definition.duration is None and endless_by_default):
        ability.after_landing = ability_records.ENDLESS
    elif definition.duration == "held":
        ability.after_landing = ability_records.HELD
    elif definition.duration:
        ability.after_landing = ability_records.LASTING
        ability.duration = inputs.magnitude(definition.duration)
    lasts = ability.script or ability.cast_time or ability.after_landing != ability_records.IDLE
    ability.needs_run = bool(lasts or ability.owned or ability.blocks or ability.while_active)
    system = catalog.library.targeting_system
    if definition.targeting is not None and system and system.targeting_settings:
        settings = system.targeting_settings.model_validate(definition.targeting)
        ability.targeting = catalog.world.system(system).targeting(settings)
    spreads = ability.targeting is not None and ability.targeting.spread is not None
    ability.needs_target = bool(ability.target_effects) and not spreads and ability.script is None
    planned = ability.targeting and ability.targeting.run_ends and ability.source_tags is None
    ability.runs_alone = ability.script is not None or (spreads and not planned)


def _add_values(catalog: Catalog, ability: Ability, definition: AbilityDefinition) -> None:
    landed = ability.self_effects + ability.target_effects + ability.while_active
    paid = ability.cost, ability.recharge, ability.cooldown_effect, ability.timing
    used = [effect for effect in (*paid, *landed) if effect]
    wanted = [item for effect in used for item in effect.inputs if not item.is_capture()]
    ability.value_names = sorted({item.key for item in wanted})
    if len(ability.value_names) > MOST_VALUES:
        raise GasError(f"{ability.name}'s effects read more than {MOST_VALUES} SetByCaller values")
    ability.required_values = sorted({item.key for item in wanted if item.default is None})
    ability.defaults = {
        catalog.tag(tag).name: to_floats(value, 1, tag)
        for tag, value in definition.set_by_caller.items()
    }
    if ability.targeting is not None and FALLOFF in ability.value_names:
        ability.defaults.setdefault(FALLOFF, ONE)  # each hit of a spread has its own
    ability.reads_attributes = any(item.attribute for effect in landed for item in effect.inputs)
    ability.runs_alone |= any(effect.has_code for effect in used)
    catalog.engine.runs.values.reserve(len(ability.value_names) if ability.needs_run else 0)
