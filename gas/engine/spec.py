"""An effect on its way to a run of rows, with the numbers that it carries."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from gas.engine.effect_records import Effect
from gas.engine.vectors import NIL, NO_INTS, gather_ints, pick_floats, pick_ints

ONE_STACK: Final = vec[i64]([1])
NO_VALUES: Final = vec[vec[float]]()
NO_CONTEXT: Final[list[object]] = [None]


def note_results(results: vec[i64], places: vec[i64], count: i64, slots: vec[i64]) -> None:
    """Write what became of `count` rows at their places in the call; no places means in order."""
    each = i64(-1 if len(slots) > 1 else 0)
    for i in range(count):
        results[places[i] if len(places) else i] = slots[i & each]


@final
@mypyc_attr(acyclic=True, free_list_len=1)  # one is made and dropped in every call
class Spec:
    """Every vector has an item for each row, or one that they share."""

    def __init__(
        self, effect: Effect, rows: vec[i64], sources: vec[i64], levels: vec[float]
    ) -> None:
        self.effect = effect
        self.rows = rows
        self.sources = sources  # ids; 0 is none
        self.levels = levels
        self.stacks = ONE_STACK
        self.values = NO_VALUES  # by `effect.value_names`; an empty one is not known yet
        self.contexts = NO_CONTEXT  # frozen plain data
        self.extra_tags: object = None  # (asset tags, granted tags), as names
        self.durations = NO_INTS
        self.periods = NO_INTS
        self.places = NO_INTS  # where each row stood in the call, once some have been dropped

    def context_at(self, index: i64) -> object:
        return self.contexts[index if len(self.contexts) > 1 else NIL]

    def select(self, indices: vec[i64]) -> "Spec":
        """The same spec for some of its rows. `indices` ascend."""
        if len(indices) == len(self.rows):
            return self
        rows = gather_ints(self.rows, indices)
        part = Spec(self.effect, rows, pick_ints(self.sources, indices), self.levels)
        part.levels = pick_floats(self.levels, indices)
        part.stacks = pick_ints(self.stacks, indices)
        if len(self.values):
            part.values = vec[vec[float]]([pick_floats(value, indices) for value in self.values])
        part.contexts = self.contexts
        if len(self.contexts) > 1:
            part.contexts = [self.contexts[index] for index in indices]
        part.extra_tags = self.extra_tags
        part.durations = pick_ints(self.durations, indices)
        part.periods = pick_ints(self.periods, indices)
        part.places = gather_ints(self.places, indices) if len(self.places) else indices
        return part
