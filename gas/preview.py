"""What an effect would do, found by applying it to copies of its targets and sources.

The copies stand in a spare world of their own, so the real rules and hooks run, nothing can leak
back, and the cost depends on how many take part and not on the size of the world.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from gas import plain
from gas.crowd import Crowd, crowd_in
from gas.engine.packing import pack_all
from gas.engine.timers import LONGEST_SECONDS
from gas.engine.vectors import BoolArray, FloatArray, int_array, to_ints, to_number
from gas.errors import GasError
from gas.handles import EffectSpec
from gas.refusal import Refusal
from gas.saving import installing, worlds
from gas.saving.legend import legend_of
from gas.saving.renaming import Renamer
from gas.saving.translating import Translation
from gas.snapshots import rewind, snapshot_of
from gas.state import State, frozen_data, thaw_data

if TYPE_CHECKING:
    from gas.controls import Controls
    from gas.engine.vectors import IntArray
    from gas.library import Library
    from gas.world import World


class Outcome:
    """How some entities would stand. Results are numbers for one, and arrays for a crowd."""

    def __init__(self, crowd: Crowd, single: bool) -> None:
        self._library: Library = crowd.world.library
        self._single, self._count = single, len(crowd)
        self._before = self._after = _attributes_of(crowd)
        self._tags: dict[str, BoolArray] = {}

    def settle(self, crowd: Crowd) -> None:
        self._after, rows = _attributes_of(crowd), crowd.current_rows()
        in_use = (tag for tag in crowd.engine.tags_by_number if tag and tag.total.in_use)
        self._tags = {tag.name: tag.total.read(rows) > 0 for tag in in_use}

    def __getitem__(self, attribute: str) -> Any:
        """An attribute's current value afterwards; NaN for an entity that lacks it."""
        return self._shown(self._value(self._after, attribute))

    def change(self, attribute: str) -> Any:
        """That value, less the one that it has now."""
        after, before = (self._value(side, attribute) for side in (self._after, self._before))
        return self._shown(after - before)

    @property
    def changes(self) -> dict[str, Any]:
        """Every attribute that would change, with its change."""
        changes = {name: self.change(name) for name in self._after}
        return {name: change for name, change in changes.items() if (np.abs(change) > 0).any()}

    def has_tag(self, tag: str) -> Any:
        """Whether it would have the tag, or a descendant of it."""
        held = self._tags.get(self._library.tags.spelling(tag))
        return self._shown(np.zeros(self._count, np.bool_) if held is None else held)

    def _value(self, values: dict[str, FloatArray], attribute: str) -> FloatArray:
        found = values.get(self._library.attributes.spelling(attribute))
        return np.full(self._count, np.nan) if found is None else found

    def _shown(self, values: Any) -> Any:
        return values[0].item() if self._single else values

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.changes}>"


class Preview(Outcome):
    """The outcome for the targets, and whether the effect would be applied at all."""

    applied: Any = False
    refusal: Refusal | None = None
    """For one entity, why it would not be applied."""
    source: Outcome | None = None
    """The outcome for the sources, which lifesteal or thorns may change."""


def _attributes_of(crowd: Crowd) -> dict[str, FloatArray]:
    engine, rows = crowd.engine, crowd.current_rows()
    layouts, values = engine.layout.read(rows), {}
    for number in np.flatnonzero(np.bincount(layouts)):
        chosen = layouts == number
        for attribute in engine.layouts[number].attributes:
            if attribute.name not in values:
                values[attribute.name] = np.full(len(rows), np.nan)
            np.copyto(values[attribute.name], attribute.current.read(rows), where=chosen)
    return values


class Stage:
    """A spare world, which is empty between previews."""

    def __init__(self, world: World) -> None:
        self.real, self.world = world, type(world)(world.library, world.tick_rate)
        self.world.engine.phases["input"].steps.clear()  # time may pass, but nobody decides
        self._empty = snapshot_of(self.world)
        self._customs: dict[str, Any] = {}
        self._rows: IntArray = np.zeros(1, np.int64)
        self._names = Renamer(world.library, None)

    def set(self, rows: IntArray) -> None:
        """Copy the entities in some rows, which ascend from 0, into the first rows."""
        real, engine = self.real.engine, self.world.engine
        if (customs := worlds.customs_of(self.real)) != self._customs:
            worlds.customise(self.world, customs)
            self._customs = customs
        installing.set_tick(self.world, real.tick)
        engine.now, engine.seed, self._rows = real.now, real.seed, rows
        state = State(real.tick, pack_all(real.entities, real.pools, to_ints(rows[1:])))
        new_ids = engine.entities.id.read(engine.entities.add(len(rows) - 1))
        self._names.ids = dict(zip(state.ids.tolist(), new_ids.tolist(), strict=True))
        if len(rows) > 1:
            translation = Translation(engine, state, legend_of(real, state), self._names)
            installing.place(engine, translation.state(), False)
        thaw_data(self.world, self._names.frozen(frozen_data(self.real)))

    def crowd_for(self, rows: IntArray) -> Crowd:
        return crowd_in(self.world.engine, to_ints(np.searchsorted(self._rows, rows)))

    def copy_of(self, value: object, what: str) -> Any:
        frozen = plain.freeze(value, what, self.real.engine)
        return plain.thaw(self.world.engine, self._names.frozen(frozen))

    def clear(self) -> None:
        rewind(self.world, self._empty)


def preview(
    entities: Controls, effect: Any, source: Any, seconds: object, options: dict[str, Any]
) -> Preview:
    """`options` are the rest of the arguments of `apply`."""
    engine, rows = entities.engine, entities.current_rows()
    spec = entities.spec_of(rows, effect, source, options["level"], options["set_by_caller"])
    if not 0 <= (span := to_number(seconds, "seconds")) <= LONGEST_SECONDS:
        raise GasError(f"seconds must be from 0 to {LONGEST_SECONDS:g}, not {span:g}")
    targets, sources = int_array(rows), int_array(engine.entities.rows_of(spec.sources))
    spares = engine.catalog.stages  # a hook in a preview may ask for another
    stage = spares.pop() if spares else Stage(engine.world)
    try:
        stage.set(np.union1d(np.append(targets, 0), sources))
        copies, givers = stage.crowd_for(targets), stage.crowd_for(sources)
        result = Preview(copies, not isinstance(entities, Crowd))
        if source is not None or isinstance(effect, EffectSpec):
            result.source = Outcome(givers, len(givers) == 1 and not isinstance(source, Crowd))
        options = {**options, "context": stage.copy_of(options["context"], "context")}
        effect, giver = stage.copy_of(effect, "the effect"), None if source is None else givers
        if isinstance(entities, Crowd):
            result.applied = copies.apply(effect, giver, **options)
        else:
            answer = copies[0].apply(effect, giver, **options)
            result.applied = not isinstance(answer, Refusal)
            result.refusal = answer if isinstance(answer, Refusal) else None
        stage.world.advance(span)
        result.settle(copies)
        if result.source is not None:
            result.source.settle(givers)
    finally:
        stage.clear()
        spares.append(stage)
    return result
