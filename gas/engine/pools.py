"""The columns of everything that an entity owns."""

from typing import final

from mypy_extensions import i64

from gas.engine.aim import AimColumns
from gas.engine.columns import (
    DERIVED,
    ENTITY,
    TIME,
    CountColumn,
    FloatColumn,
    IntColumn,
    ObjectColumn,
)
from gas.engine.tables import Chain, Entities, Pool, Table


@final
class ValueColumns:
    """Numbers whose meaning each slot's definition gives, in its `value_names`."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns: list[FloatColumn] = []

    def reserve(self, count: i64) -> None:
        while len(self.columns) < count:
            self.columns.append(self.table.floats(f"value.{len(self.columns)}"))


@final
class Effects(Pool):
    def __init__(self, entities: Entities) -> None:
        super().__init__(entities, "effects")
        self.effect = self.ints("effect", "effects")
        self.source = self.ints("source", ENTITY)
        self.level = self.floats("level", 1.0)
        self.stacks = self.ints("stacks", default=1)
        # The serial at which it last switched on, which orders overrides; 0 while inhibited.
        self.active = self.ints("active")
        self.duration = self.ints("duration")
        self.period = self.ints("period")
        self.settled_at = self.ints("settled_at", TIME)  # rates have been paid up to this time
        self.values = ValueColumns(self)
        # Independent stacks: how long after the first each later one expires.
        self.later_ends = ObjectColumn(self, "later_ends")
        self.extra_tags = ObjectColumn(self, "extra_tags")
        self.context = ObjectColumn(self, "context")
        self.holders = CountColumn(self, "holders")  # runs and equipment; kept only for a stack
        # For each entity, the effects that hold a modifier which follows it as their source.
        self.followers = Chain(entities, self, "followers")
        # For each entity, how many of its effects need a look when tags change or effects arrive.
        self.conditional = CountColumn(entities, "effects.conditional", DERIVED)
        self.immunities = CountColumn(entities, "effects.immunities", DERIVED)


@final
class Grants(Pool):
    def __init__(self, entities: Entities) -> None:
        super().__init__(entities, "grants")
        self.ability = self.ints("ability", "abilities")
        self.level = self.floats("level", 1.0)
        self.input = self.ints("input", "tags")
        self.origin = self.ints("origin")  # the serial of the effect or equipment that gave it
        self.leaving = CountColumn(self, "leaving")  # to be revoked once its runs have ended
        self.eligible = CountColumn(self, "eligible")  # its tags allowed it when last looked at


@final
class Cooldowns(Pool):
    """Apart from the grants, so that revoking and granting again does not reset one."""

    def __init__(self, entities: Entities) -> None:
        super().__init__(entities, "cooldowns")
        self.ability = self.ints("ability", "abilities")
        self.spent = self.ints("spent")  # charges, as of the last use
        self.ready_at = self.ints("ready_at", TIME)  # when the first of those returns
        self.length = self.ints("length")  # each of the others returns this much later


@final
class Runs(Pool):
    def __init__(self, entities: Entities) -> None:
        super().__init__(entities, "runs")
        self.ability = self.ints("ability", "abilities")
        self.grant = self.ints("grant")  # a serial
        self.input = self.ints("input", "tags")
        self.level = self.floats("level", 1.0)
        self.started_at = self.ints("started_at", TIME)
        self.stage = self.ints("stage")
        self.cancellable = self.ints("cancellable")
        self.waits = self.ints("waits")
        self.paid = self.ints("paid")  # whether a manual commit has paid the cost
        self.stepping = self.ints("stepping", DERIVED)
        self.aim = AimColumns(self)
        self.values = ValueColumns(self)
        self.given = self.ints("given")  # bits: which of the values the activation had
        self.fields = ObjectColumn(self, "fields")
        self.event = ObjectColumn(self, "event")


@final
class Waits(Pool):
    def __init__(self, entities: Entities) -> None:
        super().__init__(entities, "waits")
        self.run = self.ints("run")  # a serial
        self.watched = self.ints("watched", ENTITY)
        # (kind, topic, detail, the step to run, the step to run on a timeout)
        self.terms = ObjectColumn(self, "terms")
        self.watching = Chain(entities, self, "watching")


@final
class Holds(Pool):
    """What a run or a piece of equipment takes back as it goes: a tag, or a stack of an effect."""

    def __init__(self, entities: Entities) -> None:
        super().__init__(entities, "holds")
        self.holder = self.ints("holder")  # a serial
        self.tag = self.ints("tag", "tags")
        self.target = self.ints("target", ENTITY)
        self.effect = self.ints("effect")  # a serial of the target's


@final
class Retries(Pool):
    """Presses that are tried again each tick: buffered, or held down."""

    def __init__(self, entities: Entities) -> None:
        super().__init__(entities, "retries")
        self.grant = self.ints("grant")  # a serial
        self.not_before = self.ints("not_before", TIME)  # a press gets one try in its own tick
        self.until = self.ints("until", TIME)  # the end of the buffer
        self.aim = AimColumns(self)


@final
class Equipment(Pool):
    def __init__(self, entities: Entities) -> None:
        super().__init__(entities, "equipment")
        self.ability_set: IntColumn = self.ints("ability_set", "ability_sets")
        self.place = IntColumn(self, "place", 0, "tags")  # an equipment slot, if not the set's own
        self.level: FloatColumn = self.floats("level", 1.0)
