"""The engine's way to everything that is not compiled."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Container, Mapping, ValuesView
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from gas import checks, component, plain, preview, targets
from gas.catalog import abilities, effects, filters
from gas.catalog.layouts import ABSENT, Layouts
from gas.definitions import CurveDefinition, EffectQuery, GrantDefinition, TagQuery
from gas.definitions.base import Definition, problems_of
from gas.engine import ability_records, effect_records, magnitudes, records
from gas.engine.vectors import to_floats
from gas.errors import DefinitionError, GasError, UnknownNameError
from gas.explanation import Explanation, explain
from gas.hooks import UndoPoint
from gas.names import Names

if TYPE_CHECKING:
    from gas.world import World

REMOVALS = {
    "cancel": ability_records.REVOKE_NOW,
    "finish": ability_records.REVOKE_WHEN_IDLE,
    "keep": ability_records.KEEP_GRANT,
}
MEANINGS = {
    "abilities": "an ability, for `grant` and `activate`",
    "effects": "an effect, for `apply`",
    "ability_sets": "an ability set, for `equip`",
    "archetypes": "an archetype, for `spawn`",
}
"""For someone who gives one kind of name where another belongs."""
MOST_SPELLINGS = 100_000

KEPT_QUERIES = 256
DEEPEST_QUERY = 64
TOO_DEEP = f"a query is nested more than {DEEPEST_QUERY} deep, or contains itself"


class Catalog:
    """A record's number is its position in the library plus 1, whatever the order of use."""

    component_of = staticmethod(component.component_of)
    aim_at_place = staticmethod(targets.aim_at_place)
    preview = staticmethod(preview.preview)

    def __init__(self, world: World) -> None:
        self.world = world
        self.engine = engine = world.engine
        self.library = library = world.library
        engine.tags_by_number = [None] * (len(library.tags) + 1)
        engine.ability_sets_by_number = {}
        engine.effects_by_number = [None] * (len(library.effects) + 1)
        engine.abilities_by_number = [None] * (len(library.abilities) + 1)
        self.layouts = Layouts(self)
        self.stages: list[Any] = []  # spare worlds for previews
        self._ability_sets: dict[str, ability_records.AbilitySet] = {}
        self._archetypes: dict[str, ability_records.Archetype] = {}
        self._asked: dict[int | str, tuple[records.Query, object]] = {}
        self._filters: dict[str, effect_records.EffectFilter] = {}
        self._unfinished: deque[Callable[[], None]] = deque()

    def _record(self, names: Names[Any], cache: dict[str, Any], name: object, make: Any) -> Any:
        if name not in names:
            raise UnknownNameError(self._why_not(names, name))
        position = names.position(name)
        spelling = names.spellings[position]
        if spelling not in cache:
            cache[spelling] = make(spelling, position + 1)
        record = cache[spelling]
        if len(cache) < MOST_SPELLINGS:
            cache[str(name)] = record
        return record

    def _why_not(self, names: Names[Any], name: object) -> str:
        if not isinstance(name, str):
            return f"{names.why_not(name)} (a name is text)"
        for section, meaning in MEANINGS.items():
            if name in self.library.sections[section]:
                return f"{names.why_not(name)} ({name} is {meaning})"
        return names.why_not(name)

    def _finish(self, work: Callable[[], None]) -> None:
        """Fill in a record's links to others. A queue, since those may run in circles."""
        self._unfinished.append(work)
        if len(self._unfinished) > 1:
            return
        errors = []
        while self._unfinished:
            try:
                self._unfinished[0]()
            except BaseException as error:  # the others are in use already, and must be whole
                errors.append(error)
            self._unfinished.popleft()
        if errors:
            raise errors[0]

    def tag(self, name: object) -> records.Tag:
        def make(spelling: str, number: int) -> records.Tag:
            above = spelling.rpartition(".")[0]
            parent = self.tag(above) if above else None
            tag = records.Tag(self.engine.entities, spelling, number, parent)
            if parent:
                parent.children.append(tag)
            self.engine.tags_by_number[number] = tag
            return tag

        tag: records.Tag = self._record(self.library.tags, self.engine.tags_by_name, name, make)
        return tag

    def tags(self, names: list[str]) -> list[records.Tag]:
        return list(dict.fromkeys(map(self.tag, names)))

    def attribute(self, name: object) -> records.Attribute:
        def make(spelling: str, number: int) -> records.Attribute:
            rules = [ABSENT] * len(self.engine.layouts)
            return records.Attribute(self.engine.entities, spelling, rules)

        cache = self.engine.attributes_by_name
        attribute: records.Attribute = self._record(self.library.attributes, cache, name, make)
        return attribute

    def effect(self, name: object) -> effect_records.Effect:
        def make(spelling: str, number: int) -> effect_records.Effect:
            effect, link = effects.build(self, spelling, number, self.library.effects[spelling])
            self.engine.effects_by_number[number] = cache[spelling] = effect
            self._finish(link)
            return effect

        cache = self.engine.effects_by_name
        effect: effect_records.Effect = self._record(self.library.effects, cache, name, make)
        return effect

    def ability(self, name: object) -> ability_records.Ability:
        def make(spelling: str, number: int) -> ability_records.Ability:
            ability = ability_records.Ability(spelling, number, self.library.abilities[spelling])
            self.engine.abilities_by_number[number] = cache[spelling] = ability
            self._finish(lambda: fill(ability))
            return ability

        def fill(ability: ability_records.Ability) -> None:
            try:
                abilities.fill(self, ability)
            except BaseException:  # asking again must raise again, not give half an ability
                for spelling in [key for key, found in cache.items() if found is ability]:
                    del cache[spelling]
                raise

        cache = self.engine.abilities_by_name
        ability: ability_records.Ability = self._record(self.library.abilities, cache, name, make)
        return ability

    def grant(self, grant: GrantDefinition) -> ability_records.Grant:
        on_removal = REMOVALS[getattr(grant, "on_removal", "cancel")]
        input_tag = self.tag(grant.input) if grant.input else None
        return ability_records.Grant(
            self.ability(grant.ability), grant.level, input_tag, on_removal
        )

    def ability_set(self, name: object) -> ability_records.AbilitySet:
        def make(spelling: str, number: int) -> ability_records.AbilitySet:
            definition, item = (
                self.library.ability_sets[spelling],
                ability_records.AbilitySet(spelling, number),
            )
            item.grants = [self.grant(grant) for grant in definition.abilities]
            item.effects = [self.effect(effect) for effect in definition.effects]
            item.tags, item.places = self.tags(definition.tags), self.tags(definition.slot)
            item.attribute_sets = tuple(definition.attribute_sets)
            return item

        names = self.library.ability_sets
        item: ability_records.AbilitySet = self._record(names, self._ability_sets, name, make)
        return item

    def archetype(self, name: object) -> ability_records.Archetype:
        def make(spelling: str, number: int) -> ability_records.Archetype:
            definition, settings = (
                self.library.archetypes[spelling],
                self.library.settings[spelling],
            )
            kind = ability_records.Archetype(
                spelling, number, self.layouts.of(definition.attribute_sets)
            )
            kind.starting_values = {
                self.attribute(attribute).name: to_floats(value, 1, attribute)
                for attribute, value in definition.attributes.items()
            }
            kind.tags = self.tags(definition.tags)
            kind.grants = [self.grant(grant) for grant in definition.abilities]
            kind.ability_sets = [self.ability_set(item) for item in definition.ability_sets]
            kind.effects = [self.effect(effect) for effect in definition.effects]
            kind.systems = [(s, settings[s.name]) for s in self.world.systems if s.name in settings]
            return kind

        kind: ability_records.Archetype = self._record(
            self.library.archetypes, self._archetypes, name, make
        )
        return kind

    def archetype_numbered(self, number: int) -> ability_records.Archetype:
        return self.archetype(self.library.archetypes.spellings[number - 1])

    def layout_of(
        self, row: int, adding: ability_records.AbilitySet | None, without: Container[int] = ()
    ) -> records.Layout:
        """The layout that an entity's archetype and equipment give, with items more or less."""
        pool = self.engine.equipment
        slots = [slot for slot in pool.of(row) if slot not in without]
        items = [self.engine.ability_set_numbered(pool.ability_set.v[slot]) for slot in slots]
        own = self.archetype_numbered(self.engine.archetype.v[row]).layout.sets
        extra = [name for item in (*items, adding) if item for name in item.attribute_sets]
        return self.layouts.of([*own, *extra])

    def curve(self, curve: str | CurveDefinition) -> magnitudes.Curve:
        definition = self.library.curves[curve] if isinstance(curve, str) else curve
        keys, values = zip(*sorted(definition.points.items()), strict=True)
        return magnitudes.Curve(
            to_floats(keys, len(keys), "a curve"),
            to_floats(values, len(keys), "a curve"),
            definition.interpolation == "step",
        )

    def query(self, query: TagQuery | str) -> records.Query:
        if isinstance(query, str):
            return records.Query(self.tag(query))
        record = records.Query(None)
        record.all_of = [self.query(term) for term in query.all or ()]
        record.any_of = [self.query(term) for term in query.any or ()]
        record.none_of = [self.query(term) for term in query.none or ()]
        record.needs_any = query.any is not None or query.is_empty
        return record

    def requirement(self, query: TagQuery | None) -> records.Query | None:
        """A query that need not be asked if it is absent or empty."""
        return None if query is None or query.is_empty else self.query(query)

    def caller_query(self, query: object) -> records.Query:
        """Checking one takes a hundred times as long as asking it, so recent ones are kept."""
        try:
            key = id(query) if isinstance(query, TagQuery) else repr(query)
        except RecursionError:
            raise GasError(TOO_DEEP) from None
        if key not in self._asked:
            if "<" in str(key):  # an object that does not show what it holds, which may change
                return self.query(_validated(TagQuery, query))
            if len(self._asked) == KEPT_QUERIES:
                self._asked.clear()
            self._asked[key] = self.query(_validated(TagQuery, query)), query  # keeps its id taken
        return self._asked[key][0]

    def effect_query_text(self, query: object) -> str:
        """A caller's effect query, checked, in the form that a wait keeps."""
        self.effect_filter(text := _validated(EffectQuery, query).model_dump_json())
        return str(text)

    def effect_filter(self, query: object) -> effect_records.EffectFilter:
        """From an `EffectQuery`, its keys, or its `effect_query_text`."""
        text = query if isinstance(query, str) else _validated(EffectQuery, query).model_dump_json()
        if text not in self._filters:
            self._filters[text] = filters.build(self, EffectQuery.model_validate_json(text))
        return self._filters[text]

    def freeze(self, value: object, what: str) -> Any:
        return plain.freeze(value, what, self.engine)

    def describe(self, row: int) -> str:
        name = self.archetype_numbered(self.engine.archetype.v[row]).name
        return f"{name} #{self.engine.entities.id.v[row]}"

    def depends_on(self, row: int, dependent: records.Attribute, other: records.Attribute) -> bool:
        """Whether, on this entity, one attribute is bounded by or derived from another."""
        rule = dependent.rules[self.engine.layout.v[row]]
        return rule.present and other in map(self.attribute, rule.definition.reads)

    def cannot_hold(self, attribute: records.Attribute, rule: records.Rule) -> str:
        return checks.cannot_hold(attribute.name, rule.definition)

    def undo_point(self, row: int, modifiers: list[records.Modifier] | None) -> UndoPoint:
        return UndoPoint(self.engine, row, modifiers)

    def explain(self, attribute: records.Attribute, row: int) -> Explanation:
        return explain(self.engine, attribute, row)


def _validated(model: type[Definition], value: object) -> Any:
    level = [value]
    for _ in range(DEEPEST_QUERY):
        groups = (item.values() if isinstance(item, Mapping) else item for item in level)
        nests = (group for group in groups if isinstance(group, list | tuple | ValuesView))
        if not (level := list({id(item): item for nest in nests for item in nest}.values())):
            break
    else:
        raise GasError(TOO_DEEP)
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise DefinitionError(problems_of(error, (model.__name__,))) from None
