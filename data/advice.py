"""Warnings: what is legal in a game's definitions, but probably not what was meant."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from gas.data.layering import Layering, stock_library
from gas.definitions import (
    AbilityDefinition,
    AbilitySetDefinition,
    ArchetypeDefinition,
    EffectDefinition,
)
from gas.definitions.base import DECLARED_TAGS, Reference, walk
from gas.errors import Path, Problem, nearest
from gas.library import Library

Holder = ArchetypeDefinition | AbilitySetDefinition


def advice(library: Library, layering: Layering, code: str = "") -> Iterator[Problem]:
    """Warnings about the game's own entries. `code` is the text of its scripts."""
    for key, entry in layering.entries.items():
        if key in layering.stock or key[0] not in library.sections:
            continue
        section, name = key[0], entry.name
        definition = library.sections[section][name]
        if isinstance(definition, EffectDefinition):
            yield from _effect_doubts((section, name), definition, library)
        if isinstance(definition, ArchetypeDefinition):
            yield from _starts_too_high((section, name), definition, library)
        if key in layering.lost_code:
            yield from _lost_code(section, name, library)
    yield from _costs_too_high(library, layering)
    yield from _idle_tags(library, layering, code.casefold())
    holders: list[Holder] = [*library.archetypes.values(), *library.ability_sets.values()]
    used = {name.casefold() for holder in holders for name in holder.attribute_sets}
    for name in layering.sets_from_tables:
        if name.casefold() not in used:
            near = nearest(name, (other for other in library.attribute_sets if other != name))
            message = f"no archetype has this set{f'; did you mean {near!r}?' if near else ''}"
            yield Problem(("attribute_sets", name), message)


def _effect_doubts(path: Path, effect: EffectDefinition, library: Library) -> Iterator[Problem]:
    parent = library.effects[effect.extends] if effect.extends else None
    own = effect.modifiers[len(parent.modifiers) if parent else 0 :]
    for place, modifier in enumerate(own):
        factor = modifier.magnitude
        is_factor = modifier.operation in ("multiply_additive", "divide_additive")
        if is_factor and isinstance(factor, float) and factor and -1 < factor < 0.5:
            message = f"this is a factor, where 1 changes nothing; for {factor:+.0%} write "
            message += f"{1 + factor:g}"
            yield Problem((*path, "modifiers", place, modifier.operation), message)
    period, duration = effect.period, effect.duration
    is_inherited = parent and (parent.period, parent.duration) == (period, duration)
    if isinstance(period, float) and isinstance(duration, float) and not is_inherited:
        if period > duration and not effect.duration_modifiers:
            message = f"the period, {period:g} s, is longer than the duration, {duration:g} s"
            yield Problem((*path, "period"), f"{message}, so no period is ever completed")


def _lost_code(section: str, name: str, library: Library) -> Iterator[Problem]:
    stock = stock_library()
    if section == "abilities":
        if "script" not in library.abilities[name].model_fields_set:
            message = f"replaces the stock {name} and drops its script; to keep that, add "
            message += f"`extends: {name}`, or add `script: null` to say that you mean it"
            yield Problem((section, name), message)
        return
    own = {attribute.casefold() for attribute in library.attribute_sets[name]}
    had = {attribute.casefold(): attribute for attribute in stock.attribute_sets[name]}
    if own < had.keys():
        lost = ", ".join(had[key] for key in had if key not in own)
        message = f"replaces the stock {name} and drops {lost}; to retune it, add `extends: {name}`"
        yield Problem((section, name), message)


def _amounts(library: Library, ability: AbilityDefinition) -> Mapping[str, object]:
    if isinstance(ability.cost, str):
        modifiers = library.effects[ability.cost].modifiers
        return {m.attribute: -m.add for m in modifiers if isinstance(m.add, float)}
    return ability.cost or {}


def _capacity(library: Library, kind: ArchetypeDefinition, name: str) -> float | None:
    """The most of an attribute that the archetype can hold at spawn. None if it has none."""
    spell = library.attributes.spelling
    attributes = library.attributes_of(
        s for h in _with_items(library, kind) for s in h.attribute_sets
    )
    starts = {spell(attribute): value for attribute, value in kind.attributes.items()}
    if spell(name) not in attributes:
        return None
    most = attributes[spell(name)][1].max
    while isinstance(most, str) and spell(most) in attributes:
        limit = attributes[spell(most)][1]
        most = None if limit.derived else starts.get(spell(most), limit.default)
    return most if isinstance(most, float) else float("inf")


def _starts_too_high(path: Path, kind: ArchetypeDefinition, library: Library) -> Iterator[Problem]:
    if any(holder.effects for holder in _with_items(library, kind)):
        return  # one of them may raise the maximum
    for name, start in kind.attributes.items():
        most = _capacity(library, kind, name)
        if most is not None and start > most:
            message = f"{start:g} is above its maximum, so it starts at {most:g}; raise that too"
            yield Problem((*path, "attributes", name), message)


def _with_items(library: Library, kind: ArchetypeDefinition) -> list[Holder]:
    return [kind, *(library.ability_sets[name] for name in kind.ability_sets)]


def _costs_too_high(library: Library, layering: Layering) -> Iterator[Problem]:
    holders: dict[str, list[str]] = {}
    for name, kind in library.archetypes.items():
        for holder in _with_items(library, kind):
            for grant in holder.abilities:
                holders.setdefault(grant.ability.casefold(), []).append(name)
    for name, ability in library.abilities.items():
        is_own = ("abilities", name.casefold()) not in layering.stock
        for attribute, amount in _amounts(library, ability).items():
            place: Path = ("abilities", name, "cost", attribute)
            cost = amount if isinstance(amount, float) else 0.0
            for holder_name in holders.get(name.casefold(), ()):
                most = _capacity(library, library.archetypes[holder_name], attribute)
                is_own_holder = ("archetypes", holder_name.casefold()) not in layering.stock
                if (is_own or is_own_holder) and (most is None or cost > most):
                    has = "has none" if most is None else f"holds at most {most:g}"
                    message = f"{name} costs {f'{cost:g} ' * bool(cost)}{attribute}, and "
                    message += f"{holder_name} {has}, so it could never pay"
                    yield Problem(place if is_own else ("archetypes", holder_name), message)
                    break
            if (
                is_own
                and name.casefold() not in holders
                and not _is_affordable(library, attribute, cost)
            ):
                yield Problem(place, f"{cost:g} is more than any pool of {attribute} holds")


def _is_affordable(library: Library, attribute: str, cost: float) -> bool:
    def kinds() -> Iterator[ArchetypeDefinition]:
        for name in library.attribute_sets:
            if f"{name}.{attribute.rpartition('.')[2]}" in library.attributes:
                yield ArchetypeDefinition(attribute_sets=[name])
        yield from library.archetypes.values()

    return any(cost <= (_capacity(library, kind, attribute) or 0) for kind in kinds())


def _idle_tags(library: Library, layering: Layering, code: str) -> Iterator[Problem]:
    """Tags that are asked about and never given, and given ones that look like a slip for those."""
    firsts: dict[str, dict[str, tuple[Path, Reference]]] = {"tags": {}, DECLARED_TAGS: {}}
    for key, entry in layering.entries.items():
        if key in layering.stock or key[0] not in library.sections:
            continue
        definition = library.sections[key[0]][entry.name]
        settings = library.settings.get(entry.name) if key[0] == "archetypes" else None
        for path, name in walk([definition, settings], Reference):
            place = (key[0], entry.name, *path[1:])
            firsts.get(name.section, {}).setdefault(name.casefold(), (place, name))
    idle = {
        tag: use
        for tag, use in firsts["tags"].items()
        if tag not in library.granted_tags and tag not in code
    }
    for path, name in idle.values():
        yield Problem(path, f"no definition or script grants {name}", missing=name)
    expected = [*stock_library().tags, *(name for _, name in idle.values())]
    folded = {name.casefold() for name in expected}
    for tag, (path, name) in firsts[DECLARED_TAGS].items():
        if tag not in folded and tag not in firsts["tags"] and not any(map(str.isdigit, tag)):
            if near := nearest(name, expected, likeness=92):
                message = f"nothing asks about {name}; did you mean {near!r}?"
                yield Problem(path, message, missing=name)
