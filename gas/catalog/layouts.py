"""Combinations of attribute sets, and each set's rule for each of its attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from graphlib import TopologicalSorter
from typing import TYPE_CHECKING

from gas import checks
from gas.attribute_set import AttributeSet
from gas.catalog.inputs import capture_of
from gas.component import component_in
from gas.definitions import AttributeDefinition, AttributeMagnitude
from gas.engine import aggregation
from gas.engine.magnitudes import executed
from gas.engine.records import OVERRIDE, Attribute, Layout, Rule, Term
from gas.errors import GasError
from gas.explanation import describe_held
from gas.hooks import CHANGE_HOOKS, Hooks, overridden

if TYPE_CHECKING:
    from gas.catalog.lookup import Catalog

ABSENT = Rule(False)
"""The rule for an attribute that an entity lacks. It is never changed."""


class Layouts:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.engine = catalog.engine
        self._layouts: dict[tuple[str, ...], Layout] = {(): self.engine.layouts[0]}
        self._rules: dict[tuple[str, str], Rule] = {}
        self._instances: dict[str, AttributeSet] = {}

    def of(self, names: Iterable[str]) -> Layout:
        sets = tuple(dict.fromkeys(map(self.catalog.library.attribute_sets.spelling, names)))
        if sets not in self._layouts:
            self._layouts[sets] = self._build(sets)
        return self._layouts[sets]

    def _build(self, sets: tuple[str, ...]) -> Layout:
        catalog, engine = self.catalog, self.engine
        for fault in checks.layout_faults(catalog.library, sets):
            raise GasError(f"the attribute sets {', '.join(sets)} do not go together: {fault}")
        defined = catalog.library.attributes_of(sets)
        rules = {
            catalog.attribute(name): self._rule(name, *found) for name, found in defined.items()
        }
        reads = {
            a: [catalog.attribute(n) for n in rule.definition.reads] for a, rule in rules.items()
        }
        layout = Layout(len(engine.layouts), sets)
        layout.attributes = list(TopologicalSorter(reads).static_order())
        engine.layouts.append(layout)
        for attribute in set(engine.attributes_by_name.values()):
            attribute.rules.append(rules.get(attribute, ABSENT))
        for attribute, rule in rules.items():
            attribute.base.use()
            attribute.current.use()
            attribute.hooked |= rule.hooks is not None or rule.filter is not None
            attribute.refuses_holds |= not rule.holds_modifiers
            for other in reads[attribute]:
                # Sorted, so that the order of updates never depends on what spawned first.
                other.dependents = sorted({*other.dependents, attribute}, key=lambda a: a.name)
        classes = catalog.library.attribute_set_classes
        layout.hooked = any(rule.hooks for rule in rules.values()) or any(
            overridden(self._instance(name), "filter_modifiers") for name in sets if name in classes
        )
        engine.any_hooks |= layout.hooked
        return layout

    def _instance(self, name: str) -> AttributeSet:
        if name not in self._instances:
            self._instances[name] = (
                self.catalog.library.attribute_set_classes.get(name) or AttributeSet
            )()
        return self._instances[name]

    def _rule(self, name: str, owner: str, definition: AttributeDefinition) -> Rule:
        if (owner, name) in self._rules:
            return self._rules[owner, name]
        rule = self._rules[owner, name] = Rule(True)
        attribute = self.catalog.attribute
        rule.definition = definition
        if isinstance(definition.default, str):
            rule.starts_at = attribute(definition.default)
        else:
            rule.default = definition.default
        if isinstance(definition.min, str):
            rule.low_column = attribute(definition.min).current
        elif definition.min is not None:
            rule.lows[0] = definition.min
        if isinstance(definition.max, str):
            rule.high_column = attribute(definition.max).current
        elif definition.max is not None:
            rule.highs[0] = definition.max
        rule.integer, rule.meta, rule.persists = (
            definition.integer,
            definition.meta,
            definition.persist,
        )
        rule.holds_modifiers = not (definition.is_pool or definition.meta)
        rule.derived = [self._term(term) for term in definition.derived]
        rule.follows_base = not (rule.integer or rule.derived)
        instance = self._instance(owner)
        if any(overridden(instance, hook) for hook in CHANGE_HOOKS):
            rule.hooks = Hooks(self.engine, instance, rule)
        if definition.filter != "all" or overridden(instance, "filter_modifiers"):
            rule.filter = self._filter(attribute(name), definition.filter, instance)
        return rule

    def _term(self, term: AttributeMagnitude) -> Term:
        catalog = self.catalog
        curve = catalog.curve(term.curve) if term.curve else None
        # An entity has no level, so a constant that is a curve is read at level 1.
        coefficient, pre_add, post_add = (
            part if isinstance(part, float) else part.value * catalog.curve(part.curve).at(1.0)
            for part in (term.coefficient, term.pre_add, term.post_add)
        )

        def formula(value: float) -> float:
            return coefficient * ((curve.at(value) if curve else value) + pre_add) + post_add

        return Term(capture_of(catalog, term), formula)

    def _filter(
        self, attribute: Attribute, choice: str, instance: AttributeSet
    ) -> Callable[[int, float], set[int]]:
        """A function that gives the keys of the modifiers to leave out."""
        engine, hook = self.engine, overridden(instance, "filter_modifiers")
        signs = {"all": (), "worst_penalty": (-1,), "best_bonus": (1,), "strongest": (-1, 1)}[
            choice
        ]

        def left_out(row: int, base: float) -> set[int]:
            counted = [
                held
                for held in aggregation.held_on(engine, attribute, row)
                if engine.effects.active.v[held.slot]
                and aggregation.counts(engine, held.modifier, held.slot)
            ]
            # Modifiers of different operations compare by what each would do to the base alone.
            shifts = {
                held.key: executed(held.modifier.op, base, held.magnitude) - base
                for held in counted
                if held.modifier.op != OVERRIDE
            }
            dropped: set[int] = set()
            for sign in signs:
                alike = [key for key, shift in shifts.items() if shift * sign > 0]
                dropped.update(sorted(alike, key=lambda key: -abs(shifts[key]))[1:])
            if hook:
                offered = {h.key: describe_held(engine, h) for h in counted if h.key not in dropped}
                try:
                    given = list(offered.values())
                    kept = {id(m) for m in hook(component_in(engine, row), attribute.name, given)}
                    dropped.update(
                        key for key, modifier in offered.items() if id(modifier) not in kept
                    )
                except BaseException as error:
                    engine.reject(error)
            return dropped

        return left_out
