"""`AbilitySystemComponent`: a handle on one entity."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, final

from librt.vecs import vec
from mypy_extensions import i64

from gas import choices, handles
from gas.arguments import Checked
from gas.controls import Controls
from gas.cooldown import Cooldown
from gas.engine import activation, application, attributes, cooldowns, equipment, randomness
from gas.engine.aggregation import base_of, rule_of, value_over
from gas.engine.records import LAST_CHANNEL, Attribute
from gas.engine.tables import ROW_MASK
from gas.engine.vectors import NOBODY, BoolArray, to_number
from gas.errors import GasError
from gas.refusal import Reason, Refusal

if TYPE_CHECKING:
    from gas.definitions import EffectQuery, TagQuery
    from gas.engine.state import Engine
    from gas.explanation import Explanation


def component_in(engine: "Engine", row: i64) -> "AbilitySystemComponent":
    """The handle of the entity in a row."""
    return AbilitySystemComponent(engine, engine.entities.id.v[row], engine.entities.token.v[row])


def component_of(engine: "Engine", entity: i64) -> "AbilitySystemComponent | None":
    """The handle for an id, even of an entity that has gone. 0 is nobody."""
    if entity == 0:
        return None
    return AbilitySystemComponent(
        engine, entity, engine.entities.token.v[engine.entities.row_of(entity)]
    )


@final
class AbilitySystemComponent(Controls):
    """One entity's attributes, tags, effects and abilities. `world.spawn` makes one."""

    def __init__(self, engine: "Engine", entity: i64, token: i64) -> None:
        super().__init__(engine)
        self.id = entity
        self.token = token
        self.row = entity & ROW_MASK
        self._rows = vec[i64]([self.row])
        self._ids = vec[i64]([entity])

    @property
    def exists(self) -> bool:
        """False once it is despawned, or once a restore has undone its spawn."""
        entities = self.engine.entities
        return (
            self.token != 0
            and self.row < entities.size
            and entities.token.v[self.row] == self.token
        )

    def live_row(self) -> i64:
        if not self.exists:
            raise GasError(f"entity {self.id} no longer exists; check `exists` before using it")
        return self.row

    def current_rows(self) -> vec[i64]:
        return self._rows if self.exists else NOBODY

    def required_rows(self) -> vec[i64]:
        self.live_row()
        return self._rows

    def reference(self) -> i64:
        return self.id if self.exists or self.engine.entities.row_of(self.id) == 0 else -1

    def references(self) -> vec[i64]:
        return self._ids if self.exists else vec[i64]([self.reference()])

    @property
    def archetype(self) -> str:
        number = self.engine.archetype.v[self.live_row()]
        name: str = self.engine.catalog.archetype_numbered(number).name
        return name

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, AbilitySystemComponent):
            return False
        if self.engine is not other.engine or self.id != other.id:
            return False
        if self.token and other.token:
            return self.token == other.token
        return not self.exists and not other.exists

    def __hash__(self) -> int:
        return hash(self.id)

    def __str__(self) -> str:
        return f"{self.archetype} #{self.id}" if self.exists else f"despawned #{self.id}"

    def __repr__(self) -> str:
        return f"<AbilitySystemComponent {self}>"

    # Attributes.

    def _attribute(self, name: Checked[str]) -> Attribute:
        attribute, row = self.engine.attribute(name), self.live_row()
        if not rule_of(self.engine, attribute, row).present:
            raise attributes.missing(self.engine, attribute, row)
        return attribute

    def __getitem__(self, attribute: Checked[str]) -> float:
        """An attribute's current value."""
        return self._attribute(attribute).current.v[self.row]

    def __setitem__(self, attribute: object, value: object) -> None:
        raise GasError(
            f"a current value cannot be assigned; apply an effect, or set_base({attribute!r}, ...)"
        )

    def __contains__(self, attribute: object) -> bool:
        return rule_of(self.engine, self.engine.attribute(attribute), self.live_row()).present

    def base(self, attribute: Checked[str]) -> float:
        """An attribute's value before the modifiers that are held on it."""
        return base_of(self.engine, self._attribute(attribute), self.row)

    def value_over(self, attribute: Checked[str], base: Checked[float]) -> float:
        """What an attribute's current value would be over another base."""
        record = self._attribute(attribute)
        with self.engine:  # a filter hook may raise
            return value_over(self.engine, record, self.row, to_number(base, "base"), LAST_CHANNEL)

    def has_attribute(self, attribute: Checked[str]) -> bool:
        return rule_of(self.engine, self.engine.attribute(attribute), self.live_row()).present

    def attributes(self) -> dict[str, float]:
        """Every attribute's current value."""
        layout = self.engine.layouts[self.engine.layout.v[self.live_row()]]
        return {attribute.name: attribute.current.v[self.row] for attribute in layout.attributes}

    def explain(self, attribute: Checked[str]) -> "Explanation":
        """How an attribute comes by its value. Print it, or read its parts."""
        with self.engine:  # a filter hook may raise
            parts: Explanation = self.engine.catalog.explain(self._attribute(attribute), self.row)
        return parts

    # Tags.

    def has_tag(self, tag: Checked[str], exact: Checked[bool] = False) -> bool:
        """Whether it has the tag or, unless `exact`, a descendant of it."""
        return self.tag_count(tag, exact) > 0

    def tag_count(self, tag: Checked[str], exact: Checked[bool] = False) -> int:
        record, row = self.engine.tag(tag), self.live_row()
        return record.exact_count(row) if exact else record.total.get(row)

    def matches(self, query: Checked["TagQuery | Mapping[str, Any]"]) -> bool:
        """Whether its tags answer a query, such as `{"any": [...], "none": [...]}`."""
        return bool(self.engine.catalog.caller_query(query).matches(self.live_row()))

    def tags(self) -> dict[str, int]:
        """The exact count of every tag that it has."""
        row = self.live_row()
        known = [tag for tag in self.engine.tags_by_number if tag is not None]
        return {tag.name: tag.exact_count(row) for tag in known if tag.exact_count(row)}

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
    ) -> "handles.ActiveEffect | Refusal":
        """Apply an effect to this entity. `context` is plain data for hooks and cues."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(
                self, "apply", effect, source, level, set_by_caller, stacks=stacks, context=context
            )
        engine = self.engine
        spec = self.spec_of(self.current_rows(), effect, source, level, set_by_caller)
        self.add_options(spec, stacks, context)
        engine.enter()
        try:
            slot, record = application.apply(engine, spec, True)[0], spec.effect
            return handles.applied(engine, record, slot) if slot else self.last_refusal(record.name)
        finally:
            engine.leave()

    def last_refusal(self, subject: str) -> Refusal:
        refusal, self.engine.refusal = self.engine.refusal, None
        if refusal is None or refusal.subject != subject:
            return Refusal(Reason.CONDITION, subject, "an error in a reaction")
        return refusal

    def remove(
        self,
        effect: Checked["str | handles.ActiveEffect | Refusal | EffectQuery"],
        stacks: Checked[int | None] = None,
    ) -> int:
        """End the effects of a name, a handle or a query, or take stacks from each.

        Returns how many it touched.
        """
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "remove", effect, stacks)
        return 0 if isinstance(effect, Refusal) else self.remove_effects(effect, stacks)[0]

    def stacks(self, effect: Checked["str | handles.ActiveEffect | EffectQuery"]) -> int:
        """The stacks of every instance together."""
        return self.stack_counts(effect, self.required_rows())[0]

    def active_effects(
        self, effect: Checked["str | EffectQuery | None"] = None
    ) -> "list[handles.ActiveEffect]":
        """Its effects, oldest first: all of them, or those of a name or a query."""
        engine = self.engine
        slots = self.effect_slots(effect, self.required_rows())
        return [handles.ActiveEffect(engine, engine.effect_in(slot).name, slot) for slot in slots]

    # Abilities.

    def activate(
        self,
        ability: Checked["str | handles.GrantedAbility"],
        target: object = None,
        set_by_caller: Any = None,
    ) -> "handles.ActiveAbility | Refusal":
        """Start an ability, aimed at an entity, a `Point` or a `Direction`."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "activate", ability, target, set_by_caller)
        engine, attempt = self.engine, self.attempt_of(ability, target, set_by_caller)
        engine.enter()
        try:
            slot = activation.activate(engine, attempt, True)[0]
            name = attempt.ability.name
            return handles.ActiveAbility(engine, name, slot) if slot else self.last_refusal(name)
        finally:
            engine.leave()

    def can_activate(
        self,
        ability: Checked["str | handles.GrantedAbility"],
        target: object = None,
        set_by_caller: Any = None,
    ) -> bool | Refusal:
        """True, or the refusal that `activate` would give. With no target, aim is not judged."""
        attempt = self.attempt_of(ability, target, set_by_caller)
        with self.engine:
            allowed = len(activation.ask(self.engine, attempt)) > 0
            return allowed or self.last_refusal(attempt.ability.name)

    def usable(self, abilities: Any, target: object = None, set_by_caller: Any = None) -> BoolArray:
        """`can_activate` for a list of abilities, as an array of truths."""
        allowed: BoolArray = choices.usable(self, abilities, target, set_by_caller)[0]
        return allowed

    def cooldown(self, ability: Checked[str]) -> Cooldown:
        record, row = self.engine.ability(ability), self.live_row()
        remaining, total = cooldowns.time_left(self.engine, record, row)
        return Cooldown(remaining, total, cooldowns.charges_of(self.engine, record, row))

    def grant(
        self, ability: Checked[str], level: Any = 1, input: Checked[str | None] = None
    ) -> "handles.GrantedAbility":
        """Give an ability, optionally on another input than its own."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "grant", ability, level, input)
        engine = self.engine
        engine.enter()
        try:
            slot = self.give_ability(ability, level, input)[0]
            return handles.GrantedAbility(engine, engine.ability(ability).name, slot)
        finally:
            engine.leave()

    def equip(
        self, ability_set: Checked[str], level: Any = 1, slot: Checked[str | None] = None
    ) -> "handles.Equipped":
        """Give an ability set's abilities, effects, tags and attribute sets.

        It takes off whatever is in its slots, or in `slot` if that is given instead.
        """
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "equip", ability_set, level, slot)
        engine = self.engine
        engine.enter()
        try:
            worn = self.equip_set(ability_set, level, slot)[0]
            return handles.Equipped(engine, engine.catalog.ability_set(ability_set).name, worn)
        finally:
            engine.leave()

    def abilities(self) -> "list[handles.GrantedAbility]":
        """Its grants, oldest first."""
        engine, pool = self.engine, self.engine.grants
        return [
            handles.GrantedAbility(engine, engine.ability_numbered(pool.ability.v[slot]).name, slot)
            for slot in pool.of(self.live_row())
        ]

    def equipment(self, slot: Checked[str | None] = None) -> "list[handles.Equipped]":
        """Its equipped ability sets, oldest first; or just what is in one slot."""
        engine, pool, row = self.engine, self.engine.equipment, self.live_row()
        named = engine.ability_set_numbered
        worn = pool.of(row) if slot is None else equipment.worn_in(engine, row, [engine.tag(slot)])
        return [handles.Equipped(engine, named(pool.ability_set.v[i]).name, i) for i in worn]

    def active_abilities(self) -> "list[handles.ActiveAbility]":
        """Its runs, oldest first."""
        engine, pool = self.engine, self.engine.runs
        return [
            handles.ActiveAbility(engine, engine.ability_numbered(pool.ability.v[slot]).name, slot)
            for slot in pool.of(self.live_row())
        ]

    def is_running(self, ability: Checked[str]) -> bool:
        pool = self.engine.runs
        return pool.find(self.live_row(), pool.ability, self.engine.ability(ability).number) != 0

    def cancel(
        self,
        ability: Checked["str | handles.ActiveAbility | handles.GrantedAbility | None"] = None,
        *,
        with_tags: Iterable[str] | None = None,
        without_tags: Iterable[str] | None = None,
    ) -> int:
        """Cancel the runs of one ability, those with or without tags, or all. Returns how many."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(
                self, "cancel", ability, with_tags=with_tags, without_tags=without_tags
            )
        return self.cancel_runs(ability, with_tags, without_tags)[0]

    def press(self, tag: Checked[str], target: object = None) -> bool:
        """Press an input. Says whether that started an ability."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "press", tag, target)
        return self.press_input(tag, target)[0]

    def is_pressed(self, tag: Checked[str]) -> bool:
        return self.engine.tag(tag).pressed.get(self.live_row()) > 0

    def random(self) -> float:
        """The next number of this entity's own stream, from 0 up to 1. It saves and rewinds."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "random")
        return randomness.draw(self.engine, self.live_row())
