"""One effect's magnitudes, and the inputs that they and its follow-ups need."""

from __future__ import annotations

from bisect import insort
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gas import plain
from gas.calculations import Context, Formula
from gas.component import component_in, component_of
from gas.definitions import (
    AttributeMagnitude,
    CurveMagnitude,
    CustomMagnitude,
    DiceMagnitude,
    SetByCaller,
    TagQuery,
)
from gas.definitions.magnitudes import parts_of_dice
from gas.engine import magnitudes
from gas.engine.effect_records import Effect
from gas.engine.magnitudes import Constant, Input, Linear, Magnitude
from gas.engine.spec import Spec
from gas.engine.vectors import float_at, int_at, to_floats, to_number

if TYPE_CHECKING:
    from gas.catalog.lookup import Catalog

USES = {"current": magnitudes.CURRENT, "base": magnitudes.BASE, "bonus": magnitudes.BONUS}


def capture_of(catalog: Catalog, magnitude: AttributeMagnitude) -> Input:
    attribute = catalog.attribute(magnitude.attribute)
    reading = (magnitude.use, "snapshot" if magnitude.snapshot else "live", magnitude.channel)
    item = Input(
        " ".join(str(p) for p in (magnitude.of, attribute.name, *reading) if p is not None)
    )
    item.attribute, item.default = attribute, magnitude.default
    item.of_source, item.live = magnitude.of == "source", not magnitude.snapshot
    item.use = USES[magnitude.use]
    if magnitude.channel is not None:
        item.last_channel = magnitude.channel
    return item


class Inputs:
    """Builds magnitudes for an effect, and adds what they read to its inputs."""

    def __init__(self, catalog: Catalog, effect: Effect) -> None:
        self.catalog = catalog
        self.effect = effect
        self.used: list[Input] = []  # every use, in order
        self._by_name: dict[str, Input] = {}

    def add(self, item: Input) -> Input:
        name = item.key if item.default is None else f"{item.key} or {item.default!r}"
        if name not in self._by_name:
            self._by_name[name] = item
            item.slot = self.reserve(name)
            # Dice come last, so that an attribute which cannot be read raises before any is rolled.
            insort(self.effect.inputs, item, key=lambda other: other.dice != 0)
            self.effect.reads_source |= item.of_source
            if item.live:
                self.effect.live_inputs.append(item)
        self.used.append(self._by_name[name])
        return self._by_name[name]

    def reserve(self, name: str) -> int:
        """A slot among the values that an active effect keeps."""
        self.effect.value_names.append(name)
        return len(self.effect.value_names) - 1

    def gate(self, query: TagQuery | None, side: str) -> Input | None:
        """A tag test that is made once, and kept as 1 or 0."""
        if query is None or query.is_empty:
            return None
        item = Input(f"{side} tags {query.model_dump_json(exclude_none=True)}")
        item.query, item.of_source = self.catalog.query(query), side == "source"
        return self.add(item)

    def magnitude(self, given: Any) -> Magnitude:
        if isinstance(given, float):
            return Constant(given)
        if isinstance(given, CurveMagnitude):
            by_level = magnitudes.Mapped(magnitudes.Level(), self.catalog.curve(given.curve))
            return scaled(by_level, given.value)
        if isinstance(given, SetByCaller):
            item = Input(self.catalog.tag(given.set_by_caller).name)
            item.default = given.default
            return self._formula(magnitudes.Carried(self.add(item).slot), given)
        if isinstance(given, AttributeMagnitude):
            value = magnitudes.Carried(self.add(capture_of(self.catalog, given)).slot)
            return self._formula(self._mapped(value, given.curve), given)
        if isinstance(given, DiceMagnitude):
            return self._formula(self._rolled(given.dice), given)
        return self._mapped(self._formula(self._custom(given), given), given.curve)

    def _mapped(self, inner: Magnitude, curve: Any) -> Magnitude:
        return inner if curve is None else magnitudes.Mapped(inner, self.catalog.curve(curve))

    def _formula(self, inner: Magnitude, given: Any) -> Magnitude:
        constants = given.coefficient, given.pre_add, given.post_add
        return inner if constants == (1, 0, 0) else Linear(inner, *map(self.magnitude, constants))

    def _rolled(self, dice: str) -> Magnitude:
        """A roll is an input, so an active effect keeps it, and evaluating it draws nothing."""
        count, sides, bonus = parts_of_dice(dice)
        earlier = sum((item.dice, item.sides) == (count, sides) for item in self.effect.inputs)
        item = Input(f"roll {count}d{sides} {earlier}")
        item.dice, item.sides = count, sides
        item.live = getattr(self.effect.definition, "period", None) is not None
        roll = magnitudes.Carried(self.add(item).slot)
        return Linear(roll, Constant(1.0), Constant(0.0), Constant(float(bonus))) if bonus else roll

    def _custom(self, given: CustomMagnitude) -> Magnitude:
        calculation: Any = self.catalog.library.formula(given.calculation, given.params)
        contexts, what = self.contexts(calculation), f"the result of {given.calculation}"

        def calculate(spec: Spec) -> Any:
            results = [
                to_number(calculation.calculate(context), what) for context in contexts(spec)
            ]
            return to_floats(results[0] if len(results) == 1 else results, len(results), what)

        return magnitudes.Custom(calculate)

    def contexts(self, formula: Formula) -> Callable[[Spec], list[Context]]:
        """A function that gives what a formula is told about each row of a spec."""
        fields = {name: self.magnitude(given) for name, given in formula.magnitudes().items()}
        engine = self.catalog.engine
        self.effect.has_code = True

        def contexts(spec: Spec) -> list[Context]:
            values = {name: magnitude.evaluate(spec) for name, magnitude in fields.items()}
            return [
                Context(
                    spec.effect.name,
                    component_in(engine, row),
                    component_of(engine, int_at(spec.sources, i)),
                    float_at(spec.levels, i),
                    int_at(spec.stacks, i),
                    plain.thaw(engine, spec.context_at(i)),
                    {name: float_at(value, i) for name, value in values.items()},
                )
                for i, row in enumerate(spec.rows)
            ]

        return contexts


def scaled(magnitude: Magnitude, factor: float) -> Magnitude:
    if isinstance(magnitude, Constant):
        return Constant(magnitude.value[0] * factor)
    if factor == 1:
        return magnitude
    return Linear(magnitude, Constant(factor), Constant(0.0), Constant(0.0))
