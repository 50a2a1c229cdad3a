"""Abilities, their sets and archetypes as one world's rules read them. See `gas.catalog`."""

from typing import TYPE_CHECKING, Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine.columns import CountColumn
from gas.engine.effect_records import Effect
from gas.engine.records import Attribute, Layout, Query, Tag
from gas.refusal import Reason

if TYPE_CHECKING:
    from gas.engine.aim import Targeting
    from gas.engine.magnitudes import Magnitude


@final
class Grant:
    def __init__(
        self, ability: "Ability", level: float, input: Tag | None, on_removal: i64
    ) -> None:
        self.ability = ability
        self.level = level
        self.input = input
        self.on_removal = on_removal


# What becomes of a grant when the effect that gave it goes.
REVOKE_NOW: Final = 0
REVOKE_WHEN_IDLE: Final = 1
KEEP_GRANT: Final = 2


# What a second activation does.
REFUSE_SECOND: Final = 0
RESTART: Final = 1
OVERLAP: Final = 2

# What a run is doing, apart from its script.
IDLE: Final = 0
CASTING: Final = 1
LASTING: Final = 2
HELD: Final = 3
ENDLESS: Final = 4


@final
class Gate:
    """A count, of a tag or of the blocks on one, that must be there or must not."""

    def __init__(self, counts: CountColumn, reason: Reason, name: str) -> None:
        self.counts = counts
        self.required = reason is Reason.MISSING_TAG
        self.reason = reason
        self.name = name

    def could_stop(self) -> bool:
        return self.required or self.counts.in_use

    def stops(self, row: i64) -> bool:
        return (self.counts.get(row) > 0) != self.required


@final
class Ability:
    def __init__(self, name: str, number: i64, definition: Any) -> None:
        self.name = name
        self.number = number  # its position in the library plus 1
        self.definition = definition
        self.topics = [name]
        self.script: Any = None
        self.cost: Effect | None = None
        self.cost_attributes: list[Attribute] = []
        self.recharge: Effect | None = None  # its duration is the time for one charge to return
        self.cooldown_effect: Effect | None = None
        self.charges: i64 = 1
        self.usual_cooldown = 0.0  # seconds, if its length is a plain number
        self.fixed_cooldown = vec[i64]()  # the same in units, or empty
        self.commits = True
        self.timing: Effect | None = None  # holds the inputs of `cast_time` and `duration`
        self.cast_time: Magnitude | None = None
        self.duration: Magnitude | None = None
        self.after_landing: i64 = IDLE
        self.needs_run = False  # without one, it is over as soon as it has landed
        self.needs_target = False
        self.reads_attributes = False  # an effect that it lands captures one
        self.runs_alone = False  # one row could affect any other
        self.defaults: dict[str, vec[float]] = {}
        self.value_names: list[str] = []  # the SetByCaller values that its effects read
        self.required_values: list[str] = []

        self.tags: list[Tag] = []  # with their ancestors
        self.blockable = True
        self.gates: list[Gate] = []  # in the order that they are asked
        self.source_tags: Query | None = None
        self.target_tags: Query | None = None
        self.owned: list[Tag] = []
        self.cancels: list[Tag] = []
        self.blocks: list[Tag] = []
        self.cancel_if: Query | None = None
        self.cancellable = True
        self.if_running: i64 = REFUSE_SECOND

        self.self_effects: list[Effect] = []
        self.target_effects: list[Effect] = []
        self.while_active: list[Effect] = []
        self.targeting: Targeting | None = None

        self.passive = False
        self.started_by: list[Tag] = []
        self.kept_by: list[Tag] = []
        self.input: Tag | None = None
        self.input_buffer: i64 = 0
        self.repeats = False


@final
class AbilitySet:
    def __init__(self, name: str, number: i64) -> None:
        self.name = name
        self.number = number
        self.grants: list[Grant] = []
        self.effects: list[Effect] = []
        self.tags: list[Tag] = []
        self.attribute_sets: tuple[str, ...] = ()
        self.places: list[Tag] = []  # its equipment slots; here a slot is a pool's


@final
class Archetype:
    def __init__(self, name: str, number: i64, layout: Layout) -> None:
        self.name = name
        self.number = number
        self.layout = layout
        self.starting_values: dict[str, vec[float]] = {}
        self.tags: list[Tag] = []
        self.grants: list[Grant] = []
        self.ability_sets: list[AbilitySet] = []
        self.effects: list[Effect] = []
        self.systems: list[tuple[Any, Any]] = []  # each with its settings
