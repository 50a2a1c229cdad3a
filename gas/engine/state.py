"""`Engine`: all of one world's state, and the bookkeeping around each call that changes it."""

from collections.abc import Callable
from functools import partial
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import inputs, lifetime, periods, runs
from gas.engine.ability_records import Ability, AbilitySet
from gas.engine.channels import Channels
from gas.engine.columns import DERIVED
from gas.engine.effect_records import Effect
from gas.engine.loose_ends import LooseEnds
from gas.engine.pools import Cooldowns, Effects, Equipment, Grants, Holds, Retries, Runs, Waits
from gas.engine.records import Attribute, Layout, Tag
from gas.engine.schedule import Phase
from gas.engine.stack_index import StackIndex
from gas.engine.tables import Entities, Pool, TableCopy
from gas.engine.timers import Timer
from gas.engine.vectors import NIL
from gas.errors import ReactionChainError
from gas.refusal import Refusal

DEEPEST_CHAIN: Final = 32
"""How deeply effects, abilities and hooks may set each other off within one call."""
LONGEST_RELAY: Final = 1000
"""How many rounds of triggers, steps and listeners one call may set off."""


@final
class Engine:
    """Wrap any change in `with engine:`. Leaving the outermost one runs what the change set off."""

    def __init__(self, world: Any, tick_length: i64, seed: i64) -> None:
        self.tick_length = tick_length
        self.tick: i64 = 0
        self.now: i64 = 0
        self.seed = seed

        self.entities = Entities()
        self.archetype = self.entities.ints("archetype", "archetypes")
        self.layout = self.entities.ints("layout", DERIVED)
        self.random_key = self.entities.ints("random.key")
        self.random_count = self.entities.ints("random.count")
        self.effects = Effects(self.entities)
        self.grants = Grants(self.entities)
        self.cooldowns = Cooldowns(self.entities)
        self.runs = Runs(self.entities)
        self.waits = Waits(self.entities)
        self.holds = Holds(self.entities)
        self.retries = Retries(self.entities)
        self.equipment = Equipment(self.entities)
        self.pools: list[Pool] = [self.effects, self.grants, self.cooldowns, self.runs, self.waits]
        self.pools += [self.holds, self.retries, self.equipment]

        # Records are made on first use, and kept under each spelling that has been asked for.
        self.tags_by_name: dict[str, Tag] = {}
        self.attributes_by_name: dict[str, Attribute] = {}
        self.effects_by_name: dict[str, Effect] = {}
        self.abilities_by_name: dict[str, Ability] = {}
        self.effects_by_number: list[Any] = []
        self.abilities_by_number: list[Any] = []
        self.tags_by_number: list[Any] = []
        self.ability_sets_by_number: dict[int, AbilitySet] = {}
        self.layouts: list[Layout] = [Layout(0, ())]
        self.any_hooks = False
        self.any_blocks = False  # whether any ability has ever been blocked

        # The interpreted parts, which the world sets.
        self.world = world
        self.catalog: Any = None
        self.report: Any = None
        self.scripts: Any = None
        self.recorder: Any = None  # see gas.saving.commands
        # A client's world has no authority: it steps and changes one row, and mirrors the rest.
        self.has_authority = True
        self.predicted_row: i64 = 0

        self.depth: i64 = 0
        self.ticking = False
        self.delivering = False
        self.unsettled = False
        self.halted = False
        self.chain: list[str] = [""] * DEEPEST_CHAIN
        self.chain_length: i64 = 0
        self.reactions: list[tuple[str, Callable[[], object]]] = []
        self.outbox: list[tuple[Any, object]] = []
        self.error: BaseException | None = None
        self.rejections: i64 = 0
        self.refusal: Refusal | None = None  # the latest
        self.marks = vec[i64]()  # scratch for `batching`
        self.last_mark: i64 = 0
        self.stack_indexes: dict[int, StackIndex] = {}  # by row, for the few with a long list

        self.channels = Channels(self)
        self.phases = {name: Phase(self) for name in ("input", "rules", "movement", "late")}
        self.period_timer = Timer(self.effects, "next_period", partial(periods.fire, self))
        self.expiry_timer = Timer(self.effects, "ends_at", partial(lifetime.expire, self))
        self.stage_timer = Timer(self.runs, "stage_ends_at", partial(runs.finish_stage, self))
        self.wait_timer = Timer(self.waits, "times_out_at", self._time_out)
        self.loose_ends = LooseEnds(self)
        # At one instant they fire in this order: a period due at expiry still executes.
        self.timers = [self.period_timer, self.expiry_timer, self.stage_timer, self.wait_timer]

    def _time_out(self, slots: vec[i64]) -> None:
        self.scripts.time_out(slots)

    def retry_inputs(self) -> None:
        if self.retries.live:
            self.run_guarded(partial(inputs.retry, self), self.retries.live_slots())
            self.deliver()

    def writable(self, rows: vec[i64]) -> vec[i64]:
        """`rows`, with 0 in place of each that only the server may change."""
        if self.has_authority:
            return rows
        return vec[i64]([row if row == self.predicted_row else NIL for row in rows])

    def copy_tables(self) -> list[TableCopy]:
        return [self.entities.copy()] + [pool.copy() for pool in self.pools]

    def adopt_tables(self, copies: list[TableCopy], tick: i64) -> None:
        self.entities.adopt(copies[0])
        for place, pool in enumerate(self.pools):
            pool.adopt(copies[place + 1])
        self.tick, self.now = tick, tick * self.tick_length
        for timer in self.timers:
            timer.rebuild()

    # Records.

    def tag(self, name: object) -> Tag:
        found = self.tags_by_name.get(name) if isinstance(name, str) else None
        return self.catalog.tag(name) if found is None else found

    def attribute(self, name: object) -> Attribute:
        found = self.attributes_by_name.get(name) if isinstance(name, str) else None
        return self.catalog.attribute(name) if found is None else found

    def effect(self, name: object) -> Effect:
        found = self.effects_by_name.get(name) if isinstance(name, str) else None
        return self.catalog.effect(name) if found is None else found

    def ability(self, name: object) -> Ability:
        found = self.abilities_by_name.get(name) if isinstance(name, str) else None
        return self.catalog.ability(name) if found is None else found

    def effect_in(self, slot: i64) -> Effect:
        """The definition of an active effect."""
        effect: Effect = self.effects_by_number[self.effects.effect.v[slot]]
        return effect

    def ability_numbered(self, number: i64) -> Ability:
        ability: Ability = self.abilities_by_number[number]
        return ability

    def ability_set_numbered(self, number: i64) -> AbilitySet:
        if number not in self.ability_sets_by_number:
            name = self.catalog.library.ability_sets.spellings[number - 1]
            self.ability_sets_by_number[number] = self.catalog.ability_set(name)
        return self.ability_sets_by_number[number]

    def tag_numbered(self, number: i64) -> Tag:
        tag: Tag = self.tags_by_number[number]
        return tag

    # Calls.

    def __enter__(self) -> None:
        self.enter()

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.leave()

    def enter(self) -> None:
        self.depth += 1

    def leave(self) -> None:
        if self.depth == 1 and (self.unsettled or self.entities.retiring):
            self._settle()
        else:
            self.depth -= 1

    def run_guarded(self, run: Callable[[vec[i64]], None], slots: vec[i64]) -> None:
        """One call in a tick. If it raises, the tick goes on and raises at its end."""
        self.depth += 1
        try:
            run(slots)
        except BaseException as error:
            self.fail(error)
        self.leave()

    def fail(self, error: BaseException) -> None:
        """Keep the first error, to raise once the world is consistent again."""
        self.unsettled = True
        if self.error is None:
            self.error = error

    def reject(self, error: BaseException) -> None:
        """`fail`, for a value that could not be stored. The application behind it is undone."""
        self.rejections += 1
        self.fail(error)

    def react(self, name: str, reaction: Callable[[], object]) -> None:
        """Run something as soon as the outermost call's own work is done."""
        self.reactions.append((name, reaction))
        self.unsettled = True

    def descend(self, name: str) -> bool:
        """Begin a link of a reaction chain; `ascend` ends it. False means: do nothing."""
        if self.chain_length == DEEPEST_CHAIN and not self.halted:
            self.halted = True
            self.fail(_endless(f"{DEEPEST_CHAIN} deep", [*self.chain[-5:], name]))
        if self.halted:
            return False
        self.chain[self.chain_length] = name
        self.chain_length += 1
        return True

    def ascend(self) -> None:
        self.chain_length -= 1

    def _settle(self) -> None:
        relay = Relay(self)
        while self.reactions:
            reactions, self.reactions = self.reactions, []
            # When halted, nothing new starts; what is queued still runs, since it may clean up.
            self.halted = not relay.allows(len(reactions), reactions[0][0])
            for _, reaction in reactions:
                try:
                    reaction()
                except BaseException as error:
                    self.fail(error)
        self.halted = self.unsettled = False
        if self.entities.retiring:
            self.entities.retiring = False
            for pool in self.pools:
                if len(pool.retired):
                    pool.reclaim()
            if len(self.entities.retired):
                self.entities.reclaim()
        self.depth = 0
        if not self.ticking and not self.delivering:
            self.deliver()
            self.raise_error()

    def deliver(self) -> None:
        if self.recorder is not None and self.ticking:
            self.recorder.deliver()
        else:
            self.send_outbox()

    def send_outbox(self) -> None:
        """Send the queued signals, and those that their listeners cause."""
        if not self.outbox:
            return
        self.delivering = True
        relay = Relay(self)
        while self.outbox:
            outbox, self.outbox = self.outbox, []
            if relay.allows(len(outbox), f"a listener of {outbox[0][0].name}"):
                for signal, event in outbox:
                    signal.deliver(event)
        self.delivering = False

    def raise_error(self) -> None:
        error, self.error = self.error, None
        if error is not None:
            raise error


@final
class Relay:
    """Counts the rounds of a queue that feeds itself, to stop one that would never drain."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.names: list[str] = []
        # The first rounds may be any size; a chain that keeps branching soon spends this.
        self.budget: i64 = 100_000 + 8 * engine.entities.live

    def allows(self, size: i64, name: str) -> bool:
        self.names.append(name)
        if len(self.names) > 8:
            self.budget -= size
        if len(self.names) <= LONGEST_RELAY and self.budget >= 0:
            return True
        self.engine.fail(_endless(f"{len(self.names)} rounds", self.names[-4:]))
        return False


def _endless(size: str, names: list[str]) -> ReactionChainError:
    return ReactionChainError(
        f"a chain of reactions was stopped at {size}: ... {' -> '.join(names)}. "
        "Break the loop, for instance with a tag that one of its links refuses"
    )
