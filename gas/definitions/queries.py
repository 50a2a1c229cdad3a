"""Questions about tags and about effects."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from gas.definitions.base import (
    AttributeName,
    Definition,
    EffectName,
    Many,
    TagName,
    branch,
    chosen_by,
)

Term = Annotated[
    Annotated[TagName, branch("tag")] | Annotated["TagQuery", branch("query")],
    chosen_by(lambda term: "tag" if isinstance(term, str) else "query", "a tag or a query"),
]


class TagQuery(Definition):
    """A test of tags. Every key given must hold. A tag or a list alone stands for `all`."""

    shorthand = "all"

    all: Many[Term] | None = Field(default=None, description="Each of these is present.")
    any: Many[Term] | None = Field(default=None, description="At least one of these is present.")
    none: Many[Term] | None = Field(default=None, description="None of these is present.")

    @property
    def is_empty(self) -> bool:
        """Whether it asks nothing: as a requirement it is met, and as a test it matches nothing."""
        return self.all is None and self.any is None and self.none is None

    def holds(self, has_tag: Callable[[str], bool]) -> bool:
        """Answer the query for tags that no entity carries, such as a definition's own."""

        def answers(terms: list[Term] | None) -> list[bool]:
            return [has_tag(t) if isinstance(t, str) else t.holds(has_tag) for t in terms or ()]

        return (
            not self.is_empty
            and all(answers(self.all))
            and (self.any is None or any(answers(self.any)))
            and not any(answers(self.none))
        )


class EffectQuery(Definition):
    """Picks effects. Every key given must hold. A tag or a list alone stands for `tags`."""

    shorthand = "tags"

    effects: Many[EffectName] = Field(
        default_factory=list, description="It is one of these effects."
    )
    tags: Many[TagName] = Field(
        default_factory=list, description="Its asset or granted tags include one of these."
    )
    asset_tags: TagQuery | None = Field(default=None, description="Its asset tags match.")
    granted_tags: TagQuery | None = Field(default=None, description="Its granted tags match.")
    source_tags: TagQuery | None = Field(
        default=None, description="The tags that its source has now match."
    )
    attribute: AttributeName | None = Field(default=None, description="It modifies this attribute.")
    same_source: bool = Field(
        default=False, description="It has the same source as the effect that asks."
    )
