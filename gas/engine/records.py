"""Tags and attributes as one world's rules read them: plain records, made by `gas.catalog`."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine.columns import DERIVED, CountColumn, FloatColumn
from gas.engine.tables import Entities
from gas.engine.vectors import NIL, TOLERANCE

if TYPE_CHECKING:
    from gas.engine.ability_records import Ability
    from gas.engine.magnitudes import Input, Magnitude

ADD: Final = 0
MULTIPLY_ADDITIVE: Final = 1
DIVIDE_ADDITIVE: Final = 2
MULTIPLY: Final = 3
ADD_FINAL: Final = 4
OVERRIDE: Final = 5
ACCRUE: Final = 6  # what a rate has added up to: an `add` whose fractions always count
RECOMPUTE: Final = 7  # an `add` of 0, which is no execution
OPERATION_NAMES: Final = [
    *("add", "multiply_additive", "divide_additive", "multiply", "add_final", "override", "add")
]

LAST_CHANNEL: Final = 99


@final
class Tag:
    def __init__(self, entities: Entities, name: str, number: i64, parent: "Tag | None") -> None:
        self.name = name
        self.number = number
        self.total = CountColumn(entities, f"tags/{name}/total", DERIVED)
        self.loose = CountColumn(entities, f"tags/{name}/loose")
        self.blocks = CountColumn(entities, f"tags/{name}/blocks", DERIVED)
        self.pressed = CountColumn(entities, f"tags/{name}/pressed")
        self.children: list[Tag] = []
        self.own_topic = [name]
        # What its coming and going concerns. Each is set once a definition in use mentions it.
        self.gates_effects = False
        self.gates_runs = False
        self.starts: list[Ability] = []
        self.event_starts: list[Ability] = []
        self.watchers: list[Callable[[vec[i64]], None]] = []
        self.topics: list[str] = [name] + (parent.topics if parent else [])
        self.lineage: list[Tag] = list(parent.lineage) if parent else []
        self.lineage.insert(0, self)

    def on(self, row: i64) -> bool:
        """Whether the entity has this tag or a descendant."""
        return self.total.get(row) > 0

    def exact_count(self, row: i64) -> i64:
        count = self.total.get(row)
        for child in self.children:
            count -= child.total.get(row)
        return count


@final
class Query:
    """A tag, or a test made of smaller queries."""

    def __init__(self, tag: Tag | None) -> None:
        self.tag = tag
        self.all_of: list[Query] = []
        self.any_of: list[Query] = []
        self.none_of: list[Query] = []
        self.needs_any = False

    def matches(self, row: i64) -> bool:
        tag = self.tag
        if tag is not None:
            return tag.on(row)
        for term in self.all_of:
            if not term.matches(row):
                return False
        for term in self.none_of:
            if term.matches(row):
                return False
        for term in self.any_of:
            if term.matches(row):
                return True
        return not self.needs_any

    def culprit(self, row: i64) -> Tag | None:
        """A tag whose presence or absence makes the query answer as it does."""
        if self.tag is not None:
            return self.tag
        for term in self.all_of:
            if not term.matches(row):
                return term.culprit(row)
        for term in self.none_of:
            if term.matches(row):
                return term.culprit(row)
        matching = [term for term in self.any_of if term.matches(row)]
        terms = matching + self.any_of + self.all_of + self.none_of
        return terms[0].culprit(row) if terms else None


@final
class Rule:
    """How one attribute set defines one attribute."""

    def __init__(self, present: bool) -> None:
        self.present = present
        self.definition: Any = None
        self.lows = vec[float]([-math.inf])
        self.highs = vec[float]([math.inf])
        self.low_column: FloatColumn | None = None
        self.high_column: FloatColumn | None = None
        self.default = 0.0
        self.starts_at: Attribute | None = None  # in place of the default
        self.persists = False
        self.integer = False
        self.meta = False
        self.holds_modifiers = True
        self.derived: list[Term] = []
        self.filter: Callable[[int, float], set[int]] | None = None
        self.hooks: Any = None
        # Whether the current value is simply the base while no modifier is held.
        self.follows_base = True

    def minimum(self, row: i64) -> float:
        column = self.low_column
        return self.lows[0] if column is None else column.v[row]

    def maximum(self, row: i64) -> float:
        column = self.high_column
        return self.highs[0] if column is None else column.v[row]

    def limit(self, row: i64, value: float) -> float:
        return clamped(value, self.minimum(row), self.maximum(row))

    def minimums(self) -> vec[float]:
        """By row, or one that the rows share."""
        column = self.low_column
        return self.lows if column is None else column.v

    def maximums(self) -> vec[float]:
        column = self.high_column
        return self.highs if column is None else column.v


def clamped(value: float, low: float, high: float) -> float:
    """Where the bounds cross, the minimum wins."""
    if value > high - TOLERANCE:
        value = high
    return low if value < low + TOLERANCE else value


def index_mask(values: vec[float]) -> i64:
    """`values[i & mask]` is `float_at(values, i)`, with the test taken out of the loop."""
    return -1 if len(values) > 1 else 0


@final
class Term:
    """One term of a derived attribute."""

    def __init__(self, capture: "Input", formula: Callable[[float], float]) -> None:
        self.capture = capture
        self.formula = formula


@final
class Attribute:
    def __init__(self, entities: Entities, name: str, rules: list[Rule]) -> None:
        self.name = name
        self.topics = [name]
        self.base = FloatColumn(entities, f"attributes/{name}/base")
        self.current = FloatColumn(entities, f"attributes/{name}/current")
        # How many modifiers are held on it, so that most entities need no aggregation.
        self.held = CountColumn(entities, f"attributes/{name}/held", DERIVED)
        self.rules = rules  # by layout
        self.hooked = False  # in some layout
        # By effect number: the first modifier that the effect holds on it.
        self.holders = vec[Modifier | None]()
        self.folds: dict[int, Fold] = {}  # by row, for the few with a long list of modifiers
        self.owed = vec[float]()  # scratch for summing rates, by row
        self.dependents: list[Attribute] = []  # those that it bounds, or that derive from it
        self.followed = False  # by the live capture of some held modifier
        self.spendable = False  # each effect keeps its own magnitude for it, for a system to use up
        self.refuses_holds = False  # in some layout, as a pool or a meta attribute
        # Each gets the rows whose current value changed, the old values, and the sources' ids.
        self.watchers: list[Callable[[vec[i64], vec[float], vec[i64]], None]] = []
        self.watcher_scopes: list[CountColumn] = []

    def watch(
        self, watcher: Callable[[vec[i64], vec[float], vec[i64]], None], scope: CountColumn
    ) -> None:
        """Add a watcher that can do without any run in which no row is marked in `scope`."""
        if watcher not in self.watchers:
            self.watchers.append(watcher)
            self.watcher_scopes.append(scope)


@final
class Fold:
    """The terms of the formula for channel 0, as they stood after one of an entity's effects.

    Going on from there gives exactly what starting again would, so that a boss's five thousandth
    modifier costs no more than its first. It is only a cache, and holds for one `epoch`.
    """

    def __init__(self, epoch: i64, slot: i64, token: i64, next_channel: i64) -> None:
        self.epoch = epoch
        self.slot = slot
        self.token = token
        self.terms = (0.0, 1.0, 1.0, 1.0, 0.0)  # A, M, D, C and F
        self.override = (0.0, NIL, NIL)  # its magnitude, its priority, and when it switched on
        self.next_channel = next_channel


@final
class Layout:
    """A combination of attribute sets. Layout 0 has none, and is what an empty row has."""

    def __init__(self, number: i64, sets: tuple[str, ...]) -> None:
        self.number = number
        self.sets = sets
        self.attributes: list[Attribute] = []  # each after those that it depends on
        self.hooked = False


@final
class Modifier:
    def __init__(self, attribute: Attribute, op: i64, magnitude: "Magnitude") -> None:
        self.attribute = attribute
        self.op = op
        self.magnitude = magnitude
        self.channel: i64 = 0
        self.priority: i64 = 0
        self.gates: list[Input] = []  # captured tag tests; it is left out where one is 0
        self.spares: list[Attribute] = []  # pools that it bounds and a later modifier changes
        # A held modifier's magnitude is this constant, or is kept as the effect's value `slot`.
        self.constant = 0.0
        self.slot: i64 = -1
        self.scales = False  # with the effect's stacks
        self.place: i64 = 0  # among the effect's held modifiers
        self.sibling: Modifier | None = None  # the effect's next one on the same attribute
