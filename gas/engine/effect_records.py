"""Effects as one world's rules read them: plain records, filled in by `gas.catalog`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine.records import Attribute, Modifier, Query, Tag

if TYPE_CHECKING:
    from gas.engine.ability_records import Grant
    from gas.engine.magnitudes import Input, Magnitude
    from gas.engine.spec import Spec


@final
class Operation:
    def __init__(self, op: i64, magnitude: "Magnitude") -> None:
        self.op = op
        self.magnitude = magnitude


@final
class EffectFilter:
    """Picks effects: `describes` judges a definition, with any tags that its spec added."""

    def __init__(self, describes: Callable[["Effect", Any], bool]) -> None:
        self.describes = describes
        self.source_tags: Query | None = None
        self.same_source = False


@final
class FollowUp:
    def __init__(self, effect: "Effect", gate: "Input | None", inherit: bool) -> None:
        self.effect = effect
        self.gate = gate
        self.inherit = inherit


# What a new stack does to the time left.
REFRESH_DURATION: Final = 0
KEEP_DURATION: Final = 1
EXTEND_DURATION: Final = 2
INDEPENDENT_DURATIONS: Final = 3

# What happens to a stack when its time runs out.
CLEAR_STACK: Final = 0
REMOVE_ONE: Final = 1
REFRESH_STACK: Final = 2


@final
class Stacking:
    def __init__(self) -> None:
        self.by_source = False
        self.limit: i64 = 0
        self.duration: i64 = REFRESH_DURATION
        self.resets_period = False
        self.on_expiry: i64 = CLEAR_STACK
        self.denies_overflow = False
        self.clears_on_overflow = False
        self.on_overflow: list[FollowUp] = []
        self.repeats_cues = True


@final
class Effect:
    def __init__(self, name: str, number: i64, definition: Any) -> None:
        self.name = name
        self.number = number  # its position in the library plus 1
        self.definition = definition
        self.topics = [name]
        self.instant = True
        self.duration: Magnitude | None = None
        self.duration_modifiers: list[Operation] = []
        self.period: Magnitude | None = None
        self.executes_on_application = False
        self.resets_period_on_resume = False
        self.executes_on_resume = False
        self.stacking: Stacking | None = None
        self.scales = False  # with its stacks

        # An active effect keeps a value for each of its inputs, then for each held magnitude.
        self.inputs: list[Input] = []
        self.live_inputs: list[Input] = []
        self.value_names: list[str] = []
        self.reads_source = False
        self.follows_source = False  # a held modifier does
        self.follows: list[tuple[Input, Attribute]] = []  # what held modifiers read, and change

        self.executed: list[Modifier] = []
        self.constants = vec[vec[float]]()  # their magnitudes, once known never to vary
        self.rates: list[Modifier] = []
        self.held: list[Modifier] = []
        self.held_attributes: list[Attribute] = []
        self.executions: list[Callable[[Spec], vec[i64]]] = []
        self.rebounds: Callable[[vec[i64], vec[i64]], vec[i64]] | None = None  # see `Execution`
        self.has_code = False  # users' code runs for it, one row at a time

        self.granted_tags: list[Tag] = []
        self.chance: Magnitude | None = None
        self.apply_if: Query | None = None
        self.active_while: Query | None = None
        self.remove_if: Query | None = None
        self.conditions: list[tuple[str, Callable[[Spec], bool]]] = []
        self.immunities: list[EffectFilter] = []
        self.dispels: list[EffectFilter] = []
        self.on_apply: list[FollowUp] = []
        self.on_execute: list[FollowUp] = []
        self.on_expire: list[FollowUp] = []
        self.on_remove: list[FollowUp] = []
        self.grants: list[Grant] = []
        self.blocks: list[Tag] = []
        self.cancels: list[Tag] = []
        self.cues: list[Tag] = []
        self.persists = False
        self.finished: Any = None  # the handle for every application that is over at once

    def index_held(self) -> None:
        """Let each attribute find this effect's modifiers on it by the effect's number."""
        for place in range(len(self.held) - 1, -1, -1):
            modifier = self.held[place]
            attribute = modifier.attribute
            while len(attribute.holders) <= self.number:
                attribute.holders = append(attribute.holders, None)
            modifier.place, modifier.scales = place, self.scales
            modifier.sibling = attribute.holders[self.number]
            attribute.holders[self.number] = modifier

    def is_conditional(self) -> bool:
        """Whether a change of the target's tags can inhibit or end it."""
        return self.active_while is not None or self.remove_if is not None
