"""Effect queries as records."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from gas.definitions import EffectQuery, TagQuery
from gas.engine.effect_records import Effect, EffectFilter
from gas.names import covers

if TYPE_CHECKING:
    from gas.catalog.lookup import Catalog


def build(catalog: Catalog, query: EffectQuery) -> EffectFilter:
    library = catalog.library
    names = {library.effects.spelling(name) for name in query.effects}
    attribute = query.attribute and library.attributes.spelling(query.attribute)
    tags = [tag.name for tag in catalog.tags(query.tags)]
    catalog.requirement(query.asset_tags)  # these raise for a misspelt tag
    catalog.requirement(query.granted_tags)

    @cache
    def describes(effect: Effect, extra: Any) -> bool:
        if effect.number == 0:  # a cost that is written in its ability
            return False
        definition = effect.definition
        asset = [*definition.asset_tags, *(extra[0] if extra else ())]
        granted = [*definition.granted_tags, *(extra[1] if extra else ())]
        modified = {library.attributes.spelling(m.attribute) for m in definition.modifiers}
        return (
            (not names or effect.name in names)
            and (not attribute or attribute in modified)
            and (not tags or any(_has(asset + granted, tag) for tag in tags))
            and _allows(query.asset_tags, asset)
            and _allows(query.granted_tags, granted)
        )

    record = EffectFilter(describes)
    record.source_tags = catalog.requirement(query.source_tags)
    record.same_source = query.same_source
    return record


def _has(held: list[str], tag: str) -> bool:
    return any(covers(tag, own) for own in held)


def _allows(query: TagQuery | None, held: list[str]) -> bool:
    return query is None or query.is_empty or query.holds(lambda tag: _has(held, tag))
