"""Definitions that are well formed but contradict themselves or each other."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import TYPE_CHECKING, Any, TypeVar

from gas.definitions import (
    AbilityDefinition,
    AbilitySetDefinition,
    ArchetypeDefinition,
    AttributeDefinition,
    AttributeMagnitude,
    CustomMagnitude,
    DiceMagnitude,
    EffectDefinition,
    FollowUpDefinition,
    SetByCaller,
)
from gas.definitions.base import Reference, walk
from gas.definitions.effects import CodeCall
from gas.engine.timers import LONGEST_SECONDS, SHORTEST_SECONDS
from gas.errors import Path
from gas.names import covers

if TYPE_CHECKING:
    from gas.library import Library

T = TypeVar("T")
Fault = tuple[Path, str]

NEED_A_DURATION = (
    *("period", "duration_modifiers", "stacking", "granted_tags", "active_while", "immune_to"),
    *("on_end", "on_expire", "on_remove", "granted_abilities", "block_abilities", "persist"),
)


def own_tag(name: str, ability: AbilityDefinition) -> str:
    """The tag that every ability has by its name. Passives stand apart, so a stun spares them."""
    return f"{'Passive' if ability.passive else 'Ability'}.{name}"


def contradictions(library: Library, section: str, name: str) -> Iterator[Fault]:
    """The faults of one entry, each with the keys that lead to it."""
    if faults_of := _FAULTS.get(section):
        yield from faults_of(library, name, library.sections[section][name])


def dependency_cycle(library: Library, reads: Iterable[tuple[str, Iterable[str]]]) -> str:
    """Name a circle among attributes and what each one reads, if there is one."""
    spell = library.attributes.spelling
    graph: TopologicalSorter[str] = TopologicalSorter()
    for attribute, others in reads:
        graph.add(spell(attribute), *map(spell, others))
    try:
        graph.prepare()
    except CycleError as error:
        return f"{' depends on '.join(reversed(error.args[1]))}; break the cycle"
    return ""


def layout_faults(library: Library, sets: Iterable[str]) -> Iterator[str]:
    """What is wrong with having these attribute sets, and no others, on one entity."""
    attributes = {name: found[1] for name, found in library.attributes_of(sets).items()}
    for name, attribute in attributes.items():
        for needed in attribute.reads:
            if library.attributes.spelling(needed) not in attributes:
                yield f"{name} depends on {needed}, which these sets lack; add a set that has it"
    if cycle := dependency_cycle(library, ((n, a.reads) for n, a in attributes.items())):
        yield cycle


def _attribute_set_faults(
    library: Library, name: str, attributes: Mapping[str, AttributeDefinition]
) -> Iterator[Fault]:
    for key, attribute in attributes.items():
        low = attribute.min if isinstance(attribute.min, float) else float("-inf")
        high = attribute.max if isinstance(attribute.max, float) else float("inf")
        default, given = attribute.default, "default" in attribute.model_fields_set
        if low > high:
            yield (key, "min"), f"the minimum, {low:g}, is above the maximum, {high:g}"
        elif given and isinstance(default, float) and not low <= default <= high:
            yield (key, "default"), f"{default:g} is outside {low:g} to {high:g}"
        if attribute.derived and (attribute.is_pool or attribute.meta):
            yield (key, "derived"), "a pool or a meta attribute cannot be derived; derive a maximum"
        for place, term in enumerate(attribute.derived):
            if term.of == "source" or (term.snapshot and "snapshot" in term.model_fields_set):
                yield (key, "derived", place), "a term always follows the entity's own attribute"
    if cycle := dependency_cycle(library, ((n, a.reads) for n, a in attributes.items())):
        yield (), cycle


def _length_faults(key: str, seconds: object, least: float) -> Iterator[Fault]:
    if isinstance(seconds, float) and not least <= seconds <= LONGEST_SECONDS:
        yield (key,), f"must be from {least:g} to {LONGEST_SECONDS:g} seconds, not {seconds:g}"


def _effect_faults(library: Library, name: str, effect: EffectDefinition) -> Iterator[Fault]:
    yield from _length_faults("duration", effect.duration, SHORTEST_SECONDS)
    yield from _length_faults("period", effect.period, SHORTEST_SECONDS)
    if isinstance(effect.chance, float) and not 0 <= effect.chance <= 1:
        yield ("chance",), f"must be from 0 to 1, not {effect.chance:g}"
    if effect.duration is None:
        for key in NEED_A_DURATION:
            if getattr(effect, key):
                yield (key,), "an instant effect cannot have this; give a duration, or 'infinite'"
    if effect.period is None:
        if effect.execute_on_application:
            yield ("execute_on_application",), "only a periodic effect has this; give a period"
        for place, modifier in enumerate(effect.modifiers):
            if modifier.per_second:
                yield ("modifiers", place, "per_second"), "a rate needs a period to settle at"
    if effect.duration == "infinite" and effect.duration_modifiers:
        yield ("duration_modifiers",), "an infinite duration cannot be modified"
    if effect.stacking and effect.stacking.on_overflow and not effect.stacking.limit:
        yield ("stacking", "on_overflow"), "a stack with no limit never overflows; give a limit"
    if effect.holds_modifiers:
        yield from _held_faults(library, effect)
    if _inhibits_itself(effect):
        message = "its own granted tag breaks this, so it would switch off and on for ever"
        yield ("active_while",), f"{message}; use apply_if to keep out a second one"


def _held_faults(library: Library, effect: EffectDefinition) -> Iterator[Fault]:
    for key in ("executions", "on_execute"):
        if getattr(effect, key):
            yield (key,), "only an instant or periodic effect executes; give a period"
    live_reads = []
    for place, modifier in enumerate(effect.modifiers):
        definitions = library.attributes[modifier.attribute]
        if all(definition.is_pool or definition.meta for definition in definitions):
            yield ("modifiers", place, "attribute"), cannot_hold(modifier.attribute, definitions[0])
        captures = [found for _, found in walk(modifier.magnitude, AttributeMagnitude)]
        # A base, or the channels below the modifier's own, cannot be changed by the modifier.
        followed = [
            capture.attribute
            for capture in captures
            if not capture.snapshot and capture.of == "target" and capture.use != "base"
            if capture.channel is None or capture.channel >= modifier.channel
        ]
        if followed:
            live_reads.append((modifier.attribute, followed))
    if live_reads and (cycle := dependency_cycle(library, live_reads)):
        yield ("modifiers",), f"{cycle}, or use `snapshot: true`"


def cannot_hold(name: str, attribute: AttributeDefinition) -> str:
    """Why a lasting modifier may not be held on a pool or a meta attribute."""
    if attribute.meta:
        return f"{name} is a meta attribute, which holds nothing; make the effect instant"
    return (
        f"{name} is a pool, so a held modifier would be a bonus that nothing can spend; modify "
        f"{attribute.max}, use an absorbing shield, or give the effect a period"
    )


def _inhibits_itself(effect: EffectDefinition) -> bool:
    query = effect.active_while
    if query is None or not effect.granted_tags:
        return False
    asked = list(dict.fromkeys(tag for _, tag in walk(query, Reference)))

    def holds_with(held: Iterable[str]) -> bool:
        return query.holds(lambda tag: any(covers(tag, own) for own in held))

    others = [tag for tag in asked if not any(covers(tag, own) for own in effect.granted_tags)]
    # The search is cut short for a vast query; the limit on reaction chains catches the rest.
    choices = (c for size in range(11) for c in combinations(others[:10], size))
    return len(others) < len(asked) and any(
        holds_with(held) and not holds_with([*held, *effect.granted_tags]) for held in choices
    )


def _instant_among(library: Library, key: str, effects: list[str]) -> Iterator[Fault]:
    for place, effect in enumerate(effects):
        if library.effects[effect].duration is None:
            yield (key, place), f"{effect} is instant and cannot be held; make it 'infinite'"


def _ability_faults(library: Library, name: str, ability: AbilityDefinition) -> Iterator[Fault]:
    for key in ("cooldown", "cast_time", "duration"):
        yield from _length_faults(key, getattr(ability, key), 0)
    if isinstance(ability.cost, str) and library.effects[ability.cost].duration is not None:
        yield ("cost",), f"a cost is paid at once, so {ability.cost} must have no duration"
    cost = library.effects[ability.cost] if isinstance(ability.cost, str) else ability.cost
    if any(_magnitudes_in(library, cost, DiceMagnitude)):
        yield ("cost",), "a cost must be known before it is paid; roll dice in `self_effects`"
    cooldown = ability.cooldown
    if isinstance(cooldown, str) and library.effects[cooldown].duration in (None, "infinite"):
        yield ("cooldown",), f"{cooldown} needs a duration in seconds to serve as a cooldown"
    if ability.charges > 1 and not cooldown:
        yield ("charges",), "charges return with the cooldown; give one"
    if ability.commit == "manual" and library.script_of(name) is None:
        yield ("commit",), "only a script can commit by hand, and this ability has none"
    yield from _instant_among(library, "while_active", ability.while_active)
    for place, required in enumerate(ability.required_tags):
        if any(covers(blocked, required) for blocked in ability.blocked_tags):
            yield ("required_tags", place), f"{required} is also blocked, so it could never start"


def _archetype_faults(library: Library, name: str, kind: ArchetypeDefinition) -> Iterator[Fault]:
    for message in layout_faults(library, kind.attribute_sets):
        yield ("attribute_sets",), message
    attributes = library.attributes_of(kind.attribute_sets)
    for attribute in kind.attributes:
        if library.attributes.spelling(attribute) not in attributes:
            yield ("attributes", attribute), "none of its attribute_sets has this; add the set"
    yield from unfed_among(library, kind.effects)


def _ability_set_faults(library: Library, name: str, item: AbilitySetDefinition) -> Iterator[Fault]:
    yield from _instant_among(library, "effects", item.effects)
    yield from unfed_among(library, item.effects)


def unfed_among(library: Library, effects: list[str], given: Iterable[str] = ()) -> Iterator[Fault]:
    """These effects are applied with only the given values, and so are those that inherit them."""
    for place, first in enumerate(effects):
        chain = [(first.casefold(), frozenset(map(str.casefold, given)))]
        for key, fed in chain:
            name, effect = library.effects.spelling(key), library.effects[key]
            for needed in _magnitudes_in(library, effect, SetByCaller):
                if needed.default is None and (tag := needed.set_by_caller).casefold() not in fed:
                    message = (
                        f"{name} needs the SetByCaller value {tag}, and nothing gives one here"
                    )
                    yield ("effects", place), f"{message}; give that magnitude a `default`"
            for _, follow_up in walk(effect, FollowUpDefinition):
                link = follow_up.effect.casefold(), fed if follow_up.inherit else frozenset()
                if link not in chain:
                    chain.append(link)


def _magnitudes_in(library: Library, definition: object, kind: type[T]) -> Iterator[T]:
    """Those of one kind, with those in the fields of the formulas that it calls."""
    found: Any
    for _, found in walk(definition, (kind, CustomMagnitude, CodeCall)):
        if isinstance(found, kind):
            yield found
        else:
            name = found.name if isinstance(found, CodeCall) else found.calculation
            yield from _magnitudes_in(library, library.formula(name, found.params), kind)


_FAULTS: dict[str, Callable[[Library, str, Any], Iterator[Fault]]] = {
    "attribute_sets": _attribute_set_faults,
    "effects": _effect_faults,
    "abilities": _ability_faults,
    "ability_sets": _ability_set_faults,
    "archetypes": _archetype_faults,
}
