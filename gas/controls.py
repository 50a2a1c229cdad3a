"""The calls that are the same for one entity and for many."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from librt.vecs import vec
from mypy_extensions import i64

from gas import handles
from gas.arguments import Checked
from gas.engine import (
    attributes,
    batching,
    captures,
    cooldowns,
    equipment,
    events,
    grants,
    inputs,
    population,
    tags,
)
from gas.engine.records import OVERRIDE
from gas.engine.timers import signed_units
from gas.engine.vectors import (
    float_at,
    gather_ints,
    nonzero_at,
    pick_floats,
    pick_ints,
    span,
    to_floats,
)
from gas.errors import GasError
from gas.shared_calls import SharedCalls, as_names

if TYPE_CHECKING:
    from gas.preview import Preview


class Controls(SharedCalls):
    """Where a crowd takes a number, it also takes an array with one for each row."""

    def make_spec(
        self,
        effect: Checked[str],
        level: Any = 1,
        set_by_caller: Mapping[str, Any] | None = None,
        *,
        stacks: Checked[int | None] = None,
        context: object = None,
        asset_tags: Iterable[str] = (),
        granted_tags: Iterable[str] = (),
    ) -> "handles.EffectSpec":
        """Read this source's numbers now, for an effect to `apply` later. It may add tags."""
        engine, rows = self.engine, self.required_rows()
        spec = self.spec_of(rows, effect, self, level, set_by_caller)
        self.add_options(spec, stacks, context)
        extra = [
            tuple([engine.tag(name).name for name in as_names(names)])
            for names in (asset_tags, granted_tags)
        ]
        spec.extra_tags = tuple(extra) if any(extra) else None
        spec.sources = gather_ints(engine.entities.id.v, rows)  # 0 marks a row that has gone
        captures.capture(engine, spec, False)
        return handles.EffectSpec(engine, spec, len(rows))

    def preview(
        self,
        effect: Checked["str | handles.EffectSpec"],
        source: Checked["Controls | None"] = None,
        level: Any = 1,
        set_by_caller: Any = None,
        *,
        stacks: Checked[int | None] = None,
        context: object = None,
        seconds: Any = 0,
    ) -> "Preview":
        """What `apply` would do, at once or after some `seconds`. Nothing changes."""
        options = {
            "level": level,
            "set_by_caller": set_by_caller,
            "stacks": stacks,
            "context": context,
        }
        result: Preview = self.engine.catalog.preview(self, effect, source, seconds, options)
        return result

    def set_base(self, attribute: Checked[str], value: Any) -> None:
        """Set an attribute's base, within its bounds."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "set_base", attribute, value)
        engine, rows = self.engine, self.changeable_rows()
        record = engine.attribute(attribute)
        values = to_floats(value, len(rows), record.name)
        attributes.require(engine, record, rows)
        with engine:
            for run in self.living_runs(rows):
                on, to = gather_ints(rows, run), pick_floats(values, run)
                attributes.change_base(
                    engine, record, on, OVERRIDE, to, None, attributes.NO_ATTRIBUTES
                )

    def set_by_caller(
        self, effect: Checked["str | handles.ActiveEffect"], values: Mapping[str, Any]
    ) -> None:
        """Change SetByCaller values on every active instance of an effect, or on one."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "set_by_caller", effect, values)
        engine, pool, rows = self.engine, self.engine.effects, self.current_rows()
        record = engine.effect(effect.name if isinstance(effect, handles.Owned) else effect)
        given = self.values_of(values, len(rows))
        for tag in given:
            if not any(item.key == tag for item in record.inputs):
                raise GasError(f"{record.name} has no SetByCaller value {tag}")
        changed = [item for item in record.inputs if item.key in given]
        with engine:
            for indices in self.living_runs(rows):
                place_of = {int(rows[i]): int(i) for i in indices}
                slots = pool.in_order(self.effect_slots(effect, gather_ints(rows, indices)))
                for run in batching.effect_runs(engine, slots):
                    places = vec[i64]([place_of[pool.owner.v[slot]] for slot in run])
                    for item in changed:
                        numbers = pick_floats(given[item.key], places)
                        captures.set_value(engine, record, run, item, numbers)

    def add_tag(self, tag: Checked[str]) -> None:
        """Add 1 to the tag's loose count."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "add_tag", tag)
        engine, record = self.engine, self.engine.tag(tag)
        with engine:
            for run in batching.independent(engine, self.changeable_rows(), self.is_distinct()):
                tags.add_loose(engine, record, nonzero_at(engine.entities.token.v, run))

    def remove_tag(self, tag: Checked[str]) -> None:
        """Take 1 from the tag's loose count, if it has any. Effects' grants are not touched."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "remove_tag", tag)
        engine, record = self.engine, self.engine.tag(tag)
        with engine:
            for run in batching.independent(engine, self.required_rows(), self.is_distinct()):
                tags.remove_loose(engine, record, nonzero_at(engine.entities.token.v, run))

    def set_tag(self, tag: Checked[str], on: Any = True) -> None:
        """Make the tag's loose count 1 or 0."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "set_tag", tag, on)
        engine, record, rows = self.engine, self.engine.tag(tag), self.changeable_rows()
        wanted = to_floats(on, len(rows), "on")
        with engine:
            for run in self.living_runs(rows):
                tags.set_loose(engine, record, gather_ints(rows, run), pick_floats(wanted, run))

    def release(self, tag: Checked[str]) -> None:
        """Let go of an input."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "release", tag)
        engine, record = self.engine, self.engine.tag(tag)
        with engine:
            for run in self.separate_rows():
                inputs.release(engine, record, nonzero_at(engine.entities.token.v, run))

    def revoke(self, ability: Checked["str | handles.GrantedAbility"]) -> None:
        """Take away every grant of an ability, or one. Its runs are cancelled."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "revoke", ability)
        engine = self.engine
        with engine:
            for run in self.separate_rows():
                if isinstance(ability, handles.Owned):
                    slots = self.own_slots(ability, engine.grants, run)
                else:
                    slots = grants.of_ability(engine, engine.ability(ability), run)
                grants.revoke(engine, slots)

    def set_level(self, ability: Checked[str], level: Any) -> None:
        """Change the level of every grant of an ability. Runs keep the level that they began at."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "set_level", ability, level)
        engine, rows = self.engine, self.required_rows()
        record, levels = engine.ability(ability), to_floats(level, len(rows), "level")
        for i in range(len(rows)):
            slots = grants.of_ability(engine, record, rows[i : i + 1])
            engine.grants.level.fill(slots, float_at(levels, i))

    def unequip(self, ability_set: Checked["str | handles.Equipped"]) -> None:
        """Take back everything that an ability set gave: every copy of it, or one."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "unequip", ability_set)
        engine, pool = self.engine, self.engine.equipment
        with engine:
            for run in self.separate_rows():
                if isinstance(ability_set, handles.Owned):
                    slots = self.own_slots(ability_set, pool, run)
                else:
                    number: i64 = engine.catalog.ability_set(ability_set).number
                    slots = pool.all_with(run, pool.ability_set, number)
                equipment.unequip(engine, slots)

    def reduce_cooldown(self, ability: Checked[str], seconds: Any) -> None:
        """Take time off a running cooldown; a negative number adds it."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "reduce_cooldown", ability, seconds)
        engine, rows = self.engine, self.required_rows()
        record, amounts = engine.ability(ability), to_floats(seconds, len(rows), "seconds")
        with engine:
            for i in range(len(rows)):
                cooldowns.reduce(engine, record, rows[i], signed_units(float_at(amounts, i)))

    def reset_cooldown(self, ability: Checked[str]) -> None:
        """End a running cooldown, and give every charge back."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "reset_cooldown", ability)
        engine, record = self.engine, self.engine.ability(ability)
        with engine:
            for row in self.required_rows():
                cooldowns.reset(engine, record, row)

    def send_event(
        self,
        tag: Checked[str],
        magnitude: Any = 0,
        *,
        source: Checked["Controls | None"] = None,
        target: Checked["Controls | None"] = None,
        data: object = None,
    ) -> None:
        """Send an event: it triggers abilities, ends waits and reaches listeners."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(
                self, "send_event", tag, magnitude, source=source, target=target, data=data
            )
        engine, rows = self.engine, self.engine.writable(self.current_rows())
        record, count = engine.tag(tag), len(rows)
        sources, targets = (
            self.ids_of(source, count, "source"),
            self.ids_of(target, count, "target"),
        )
        living = self.alive(rows, span(0, count))
        magnitudes = pick_floats(to_floats(magnitude, count, "magnitude"), living)
        frozen = engine.catalog.freeze(data, "the event's data")
        sources, targets = pick_ints(sources, living), pick_ints(targets, living)
        with engine:
            events.send(
                engine, record, gather_ints(rows, living), sources, targets, magnitudes, frozen
            )

    def respawn(self) -> None:
        """Start again: attributes reset, effects and cooldowns cleared, passives restarted."""
        if self.engine.recorder is not None:
            self.engine.recorder.note(self, "respawn")
        engine = self.engine
        with engine:
            for run in batching.independent(engine, self.changeable_rows(), self.is_distinct()):
                population.respawn(engine, nonzero_at(engine.entities.token.v, run))
