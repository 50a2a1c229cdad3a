"""`Crowd`: a handle on many entities, read and driven with arrays."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, final, overload

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from gas import choices, handles
from gas.arguments import Checked
from gas.component import AbilitySystemComponent
from gas.controls import Controls
from gas.cooldown import Cooldown
from gas.engine import activation, application, attributes, batching, cooldowns, randomness
from gas.engine.aggregation import base_of, rule_of, value_over
from gas.engine.records import LAST_CHANNEL, Attribute, Query
from gas.engine.tables import ROW_MASK
from gas.engine.vectors import (
    NO_INTS,
    BoolArray,
    FloatArray,
    IntArray,
    bool_array,
    float_array,
    float_at,
    gather_ints,
    int_array,
    picked,
    to_floats,
    to_ints,
)

if TYPE_CHECKING:
    from gas.definitions import EffectQuery, TagQuery
    from gas.engine.state import Engine


def crowd_in(engine: "Engine", rows: vec[i64]) -> "Crowd":
    """The handle of the entities in some rows. Row 0 gives a place that is empty."""
    entities = engine.entities
    return Crowd(engine, gather_ints(entities.id.v, rows), gather_ints(entities.token.v, rows))


def crowd_of(engine: "Engine", given: Any) -> "Crowd":
    """The handle for some ids, even of entities that have gone."""
    ids, entities = to_ints(given), engine.entities
    return Crowd(engine, ids, gather_ints(entities.token.v, entities.rows_of(ids)))


def _truths(values: vec[i64]) -> BoolArray:
    truths = vec[bool]([False] * len(values))
    for i in range(len(values)):
        truths[i] = values[i] != 0
    return bool_array(truths)


@final
class Crowd(Controls):
    """Many entities, with the calls of an `AbilitySystemComponent`; results are read-only arrays.

    A call has the same outcome as calling each entity in turn, except that the triggers, waits and
    listeners that it sets off run after its last row. A crowd keeps its length: an entity that has
    gone is skipped, and reads as NaN, 0 or False.
    """

    def __init__(self, engine: "Engine", ids: vec[i64], tokens: vec[i64]) -> None:
        super().__init__(engine)
        self._ids = ids
        self._tokens = tokens
        self._rows = NO_INTS
        self._version: i64 = -1
        self._distinct: bool | None = None

    def current_rows(self) -> vec[i64]:
        entities = self.engine.entities
        if self._version != entities.version:
            self._version = entities.version
            rows, tokens, size = vec[i64]([0] * len(self._ids)), entities.token.v, entities.size
            for i in range(len(rows)):
                row = self._ids[i] & ROW_MASK
                if row < size and tokens[row] == self._tokens[i] and tokens[row] != 0:
                    rows[i] = row
            self._rows = rows
        return self._rows

    def required_rows(self) -> vec[i64]:
        return self.current_rows()

    def references(self) -> vec[i64]:
        rows, ids, entities = self.current_rows(), self._ids, self.engine.entities
        if 0 not in rows:
            return ids
        return vec[i64](
            [ids[i] if rows[i] or not entities.row_of(ids[i]) else -1 for i in range(len(ids))]
        )

    def is_distinct(self) -> bool:
        if self._distinct is None:
            self._distinct = not batching.has_repeats(self.engine, self._ids)
        return bool(self._distinct)

    @property
    def ids(self) -> IntArray:
        return int_array(self._ids)

    @property
    def exists(self) -> BoolArray:
        return _truths(self.current_rows())

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[AbilitySystemComponent]:
        return iter([self._member(i) for i in range(len(self._ids))])

    def __contains__(self, entity: object) -> bool:
        if not isinstance(entity, AbilitySystemComponent) or entity.engine is not self.engine:
            return False
        return entity.token != 0 and entity.token in self._tokens

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Crowd) or other.engine is not self.engine:
            return False
        return self._ids == other._ids and self.current_rows() == other.current_rows()

    def __hash__(self) -> int:
        return hash(self.ids.tobytes())

    def __repr__(self) -> str:
        gone = len(self._ids) - int(self.exists.sum())
        return f"<Crowd of {len(self._ids)}{f', {gone} despawned' if gone else ''}>"

    def _member(self, index: i64) -> AbilitySystemComponent:
        return AbilitySystemComponent(self.engine, self._ids[index], self._tokens[index])

    @overload
    def __getitem__(self, key: str) -> FloatArray: ...
    @overload
    def __getitem__(self, key: int) -> AbilitySystemComponent: ...
    @overload
    def __getitem__(self, key: slice | list[int] | BoolArray | IntArray) -> "Crowd": ...
    def __getitem__(self, key: Any) -> Any:
        """An attribute's current values; one entity; or, by a slice, mask or indices, a crowd."""
        if isinstance(key, str):
            current, rows = self._attribute(key).current.v, self.current_rows()
            values = vec[float]([0.0] * len(rows))
            for i in range(len(rows)):
                values[i] = current[rows[i]] if rows[i] else math.nan
            return float_array(values)
        if isinstance(key, (int, np.integer)) and -len(self) <= int(key) < len(self):
            return self._member(int(key))
        return Crowd(self.engine, picked(self._ids, key), picked(self._tokens, key))

    # Attributes.

    def _attribute(self, name: Checked[str]) -> Attribute:
        attribute = self.engine.attribute(name)
        attributes.require(self.engine, attribute, self.current_rows())
        return attribute

    def base(self, attribute: Checked[str]) -> FloatArray:
        engine, record, rows = self.engine, self._attribute(attribute), self.current_rows()
        return float_array(
            vec[float]([base_of(engine, record, r) if r else math.nan for r in rows])
        )

    def value_over(self, attribute: Checked[str], base: Any) -> FloatArray:
        record, rows = self._attribute(attribute), self.current_rows()
        bases, values = to_floats(base, len(rows), "base"), vec[float]([math.nan] * len(rows))
        with self.engine:  # a filter hook may raise
            for i in range(len(rows)):
                if rows[i]:
                    values[i] = value_over(
                        self.engine, record, rows[i], float_at(bases, i), LAST_CHANNEL
                    )
        return float_array(values)

    def has_attribute(self, attribute: Checked[str]) -> BoolArray:
        engine, record = self.engine, self.engine.attribute(attribute)
        return bool_array(
            vec[bool]([rule_of(engine, record, r).present for r in self.current_rows()])
        )

    # Tags.

    def has_tag(self, tag: Checked[str], exact: Checked[bool] = False) -> BoolArray:
        return _truths(self._tag_counts(tag, exact))

    def tag_count(self, tag: Checked[str], exact: Checked[bool] = False) -> IntArray:
        return int_array(self._tag_counts(tag, exact))

    def _tag_counts(self, tag: Checked[str], exact: Checked[bool]) -> vec[i64]:
        record, rows = self.engine.tag(tag), self.current_rows()
        if exact:
            return vec[i64]([record.exact_count(row) for row in rows])
        return record.total.gather(rows)

    def matches(self, query: Checked["TagQuery | Mapping[str, Any]"]) -> BoolArray:
        record: Query = self.engine.catalog.caller_query(query)
        return bool_array(vec[bool]([r != 0 and record.matches(r) for r in self.current_rows()]))

    # Effects.

    def apply(
        self,
        effect: Checked["str | handles.EffectSpec"],
        source: Checked[Controls | None] = None,
        level: Any = 1,
        set_by_caller: Any = None,
        *,
        stacks: Checked[int | None] = None,
        context: object = None,
    ) -> BoolArray:
        """`source` may be a crowd of the same length. Says where the effect was applied."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(
                self, "apply", effect, source, level, set_by_caller, stacks=stacks, context=context
            )
        spec = self.spec_of(self.current_rows(), effect, source, level, set_by_caller)
        self.add_options(spec, stacks, context)
        with self.engine:
            results = application.apply(self.engine, spec, self.is_distinct())
        return _truths(results)

    def remove(
        self, effect: Checked["str | EffectQuery"], stacks: Checked[int | None] = None
    ) -> IntArray:
        """How many instances it touched on each row."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "remove", effect, stacks)
        return int_array(self.remove_effects(effect, stacks))

    def stacks(self, effect: Checked["str | EffectQuery"]) -> IntArray:
        return int_array(self.stack_counts(effect, self.current_rows()))

    def active_effects(
        self, effect: Checked["str | EffectQuery | None"] = None
    ) -> "list[list[handles.ActiveEffect]]":
        return [entity.active_effects(effect) if entity.exists else [] for entity in self]

    # Abilities.

    def activate(
        self, ability: Checked[str], target: object = None, set_by_caller: Any = None
    ) -> BoolArray:
        """`target` may be a crowd of the same length, or a `Point` or `Direction` of arrays."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "activate", ability, target, set_by_caller)
        attempt = self.attempt_of(ability, target, set_by_caller)
        with self.engine:
            results = activation.activate(self.engine, attempt, self.is_distinct())
        return _truths(results)

    def can_activate(
        self, ability: Checked[str], target: object = None, set_by_caller: Any = None
    ) -> BoolArray:
        allowed = vec[bool]([False] * len(self._ids))
        attempt = self.attempt_of(ability, target, set_by_caller)
        with self.engine:
            for place in activation.ask(self.engine, attempt):
                allowed[place] = True
        return bool_array(allowed)

    def usable(self, abilities: Any, target: object = None, set_by_caller: Any = None) -> BoolArray:
        """`can_activate` for a list of abilities: a row for each entity, a column for each."""
        return choices.usable(self, abilities, target, set_by_caller)

    def activate_each(
        self, abilities: Any, choice: Any, target: object = None, set_by_caller: Any = None
    ) -> BoolArray:
        """Each row starts `abilities[choice]`, or nothing for -1. Abilities go in the list's order.

        An empty place in a `target` crowd is no target.
        """
        if self.engine.recorder is not None:
            self.engine.recorder.note(
                self, "activate_each", abilities, choice, target, set_by_caller
            )
        return choices.activate_each(self, abilities, choice, target, set_by_caller)

    def cooldown(self, ability: Checked[str]) -> Cooldown:
        engine, record, rows = self.engine, self.engine.ability(ability), self.current_rows()
        remaining, total = vec[float]([0.0] * len(rows)), vec[float]([0.0] * len(rows))
        charges = vec[i64]([0] * len(rows))
        for i in range(len(rows)):
            if rows[i]:
                remaining[i], total[i] = cooldowns.time_left(engine, record, rows[i])
                charges[i] = cooldowns.charges_of(engine, record, rows[i])
        return Cooldown(float_array(remaining), float_array(total), int_array(charges))

    def grant(
        self, ability: Checked[str], level: Any = 1, input: Checked[str | None] = None
    ) -> None:
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "grant", ability, level, input)
        with self.engine:
            self.give_ability(ability, level, input)

    def equip(
        self, ability_set: Checked[str], level: Any = 1, slot: Checked[str | None] = None
    ) -> None:
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "equip", ability_set, level, slot)
        with self.engine:
            self.equip_set(ability_set, level, slot)

    def is_running(self, ability: Checked[str]) -> BoolArray:
        pool, number = self.engine.runs, self.engine.ability(ability).number
        return _truths(pool.find_each(self.current_rows(), pool.ability, number))

    def cancel(
        self,
        ability: Checked[str | None] = None,
        *,
        with_tags: Iterable[str] | None = None,
        without_tags: Iterable[str] | None = None,
    ) -> IntArray:
        if self.engine.recorder is not None:
            self.engine.recorder.note(
                self, "cancel", ability, with_tags=with_tags, without_tags=without_tags
            )
        return int_array(self.cancel_runs(ability, with_tags, without_tags))

    def press(self, tag: Checked[str], target: object = None) -> BoolArray:
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "press", tag, target)
        return bool_array(self.press_input(tag, target))

    def is_pressed(self, tag: Checked[str]) -> BoolArray:
        return _truths(self.engine.tag(tag).pressed.gather(self.current_rows()))

    def random(self) -> FloatArray:
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "random")
        engine, rows = self.engine, self.current_rows()
        return float_array(
            vec[float]([randomness.draw(engine, r) if r else math.nan for r in rows])
        )
