"""An attribute change on an entity whose set has Python hooks, with each hook in its place."""

from functools import partial
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from gas import component, plain
from gas.attribute_set import AttributeSet, ExecutedModifier
from gas.engine import attributes, captures
from gas.engine.aggregation import current_over, rounded
from gas.engine.records import OPERATION_NAMES, Attribute, Modifier, Rule
from gas.engine.spec import Spec
from gas.engine.state import Engine
from gas.engine.vectors import NIL, float_at, int_at, is_finite, to_number

CHANGE_HOOKS: Final = (
    *("pre_effect_execute", "pre_attribute_base_change", "pre_attribute_change"),
    *("post_attribute_change", "post_attribute_base_change", "post_effect_execute"),
)


def overridden(attribute_set: AttributeSet, hook: str) -> Any:
    """The set's own version of a hook, or None."""
    own = getattr(type(attribute_set), hook) is not getattr(AttributeSet, hook)
    return getattr(attribute_set, hook) if own else None


@final
class Hooks:
    """One attribute's hooks. Any of them may despawn the entity, or change the attribute again."""

    def __init__(self, engine: Engine, attribute_set: AttributeSet, rule: Rule) -> None:
        self.engine = engine
        self.rule = rule
        self.set_name = type(attribute_set).__name__
        self.result_names = {hook: f"the result of {self.set_name}.{hook}" for hook in CHANGE_HOOKS}
        found = [overridden(attribute_set, hook) for hook in CHANGE_HOOKS]
        self.pre_execute, self.pre_base, self.pre_change = found[0], found[1], found[2]
        self.post_change, self.post_base, self.post_execute = found[3], found[4], found[5]

    def change_base(
        self,
        attribute: Attribute,
        row: i64,
        op: i64,
        magnitude: float,
        cause: Spec | None,
        index: i64,
        spares: list[Attribute],
    ) -> None:
        engine, rule = self.engine, self.rule
        if not engine.descend(f"{self.set_name} hook for {attribute.name}"):
            return
        entity = component.component_in(engine, row)
        scratch = attribute.base.v[row], attribute.current.v[row]
        try:
            if rule.meta:  # a change that interrupts another must not see that one's amount
                attribute.base.v[row] = attribute.current.v[row] = 0.0
            change = self._executed(attribute, op, magnitude, cause, index)
            if change and self.pre_execute:
                allowed = self.pre_execute(entity, change)
                if allowed is not None and not allowed:
                    return
                magnitude = self._number(change.magnitude, "pre_effect_execute")
            base = attributes.next_base(rule, op, attribute.base.v[row], magnitude)
            if self.pre_base and self._applies(attribute, row):
                wanted = self.pre_base(entity, attribute.name, base)
                base = self._number(wanted, "pre_attribute_base_change")
            source = NIL if cause is None else int_at(cause.sources, index)
            self._store(entity, attribute, base, source, spares)
            if change and self.post_execute:
                self._notify(self.post_execute, entity, change)
        except BaseException as error:
            engine.reject(error)
        finally:
            if rule.meta:
                attribute.base.v[row], attribute.current.v[row] = scratch
            engine.ascend()

    def refresh(self, attribute: Attribute, row: i64) -> None:
        engine = self.engine
        if not engine.descend(f"{self.set_name} hook for {attribute.name}"):
            return
        try:
            entity = component.component_in(engine, row)
            self._store(entity, attribute, attribute.base.v[row], 0, attributes.NO_ATTRIBUTES)
        except BaseException as error:
            engine.reject(error)
            engine.react(self.set_name, partial(self._recover, attribute, row))
        finally:
            engine.ascend()

    def _recover(self, attribute: Attribute, row: i64) -> None:
        """A removal cannot be undone, so if the hook still fails, the value goes on without it."""
        entity, base = component.component_in(self.engine, row), attribute.base.v[row]
        try:
            self._store(entity, attribute, base, 0, attributes.NO_ATTRIBUTES)
        except Exception:
            self._store(entity, attribute, base, 0, attributes.NO_ATTRIBUTES, asks_hook=False)

    def _store(
        self,
        entity: component.AbilitySystemComponent,
        attribute: Attribute,
        base: float,
        source: i64,
        spares: list[Attribute],
        asks_hook: bool = True,
    ) -> None:
        engine, rule, row = self.engine, self.rule, entity.row
        if not self._applies(attribute, row):
            return
        old_base = attribute.base.v[row]
        attribute.base.v[row] = base = rule.limit(row, base)
        try:
            current = self._current(entity, attribute, asks_hook)
        except BaseException:
            attribute.base.v[row] = old_base
            raise
        if not self._applies(attribute, row):
            return
        old = attribute.current.v[row]
        attribute.current.v[row] = current
        rows, before, sources = vec[i64]([row]), vec[float]([old]), vec[i64]([source])
        attributes.pass_on(engine, attribute, rows, before, sources, spares)
        if self.post_change and current != old:
            self._notify(self.post_change, entity, attribute.name, old, current)
        if self.post_base and base != old_base:
            self._notify(self.post_base, entity, attribute.name, old_base, base)

    def _current(
        self, entity: component.AbilitySystemComponent, attribute: Attribute, asks_hook: bool
    ) -> float:
        rule, row = self.rule, entity.row
        current = self._aggregated(attribute, row)
        if not is_finite(current):
            raise attributes.overflow(attribute)
        if self.pre_change and asks_hook:
            wanted = self.pre_change(entity, attribute.name, current)
            if self._applies(attribute, row) and self._aggregated(attribute, row) != current:
                return attribute.current.v[row]  # the hook changed it again, and that is newer
            current = self._number(wanted, "pre_attribute_change")
            current = rule.limit(row, rounded(current) if rule.integer else current)
        return current

    def _aggregated(self, attribute: Attribute, row: i64) -> float:
        return current_over(self.engine, attribute, self.rule, row, attribute.base.v[row])

    def _applies(self, attribute: Attribute, row: i64) -> bool:
        return attribute.rules[self.engine.layout.v[row]] is self.rule

    def _notify(self, hook: Any, entity: Any, *arguments: object) -> None:
        try:
            if entity.exists:
                hook(entity, *arguments)
        except BaseException as error:
            self.engine.fail(error)

    def _number(self, result: object, hook: str) -> float:
        return to_number(result, self.result_names[hook])

    def _executed(
        self, attribute: Attribute, op: i64, magnitude: float, cause: Spec | None, index: i64
    ) -> ExecutedModifier | None:
        if cause is None or not (self.pre_execute or self.post_execute):
            return None
        return ExecutedModifier(
            cause.effect.name,
            attribute.name,
            OPERATION_NAMES[op],
            magnitude,
            component.component_of(self.engine, int_at(cause.sources, index)),
            float_at(cause.levels, index),
            plain.thaw(self.engine, cause.context_at(index)),
        )


@final
class UndoPoint:
    """The values that an execution may change on one entity, in case later code fails."""

    def __init__(self, engine: Engine, row: i64, modifiers: list[Modifier] | None) -> None:
        """With no `modifiers` to go by, it keeps every attribute."""
        self.engine = engine
        self.row = row
        self.posted = len(engine.outbox)
        if modifiers is None:
            touched = list(engine.layouts[engine.layout.v[row]].attributes)
        else:
            touched = list(dict.fromkeys(modifier.attribute for modifier in modifiers))
        for attribute in touched:
            touched += [other for other in attribute.dependents if other not in touched]
        self.values = [(a, a.base.v[row], a.current.v[row]) for a in touched if a.base.in_use]

    def restore(self) -> None:
        engine, row = self.engine, self.row
        for attribute, base, current in self.values:
            attribute.base.v[row], attribute.current.v[row] = base, current
        changed = engine.channels.attribute_changed.signal
        since: list[Any] = engine.outbox[self.posted :]
        engine.outbox[self.posted :] = [
            item for item in since if item[0] is not changed or item[1].entity.row != row
        ]
        for attribute, _, _ in self.values:
            if attribute.followed:
                captures.update_followers(engine, attribute, vec[i64]([row]))
