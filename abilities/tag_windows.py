"""Tags that last for part of a move, as an animation's timeline would mark them."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import AfterValidator

from gas.ability import Ability
from gas.definitions.base import DeclaredTag, Seconds
from gas.engine.timers import SHORTEST_SECONDS
from gas.handles import EffectSpec


def _opens_first(window: tuple[float, float]) -> tuple[float, float]:
    if window[1] - window[0] < SHORTEST_SECONDS:
        raise ValueError(f"a window is [start, end], with the end later, not {list(window)}")
    return window


def _window(entities: Any, tag: str, seconds: Any) -> EffectSpec:
    spec: EffectSpec = entities.make_spec(
        "TagWindow", set_by_caller={"Data.Duration": seconds}, granted_tags=[tag]
    )
    return spec


def tag_window(entities: Any, tag: str, seconds: Any) -> Any:
    """Give an entity or a crowd a tag for a time. Returns what `apply` does."""
    return entities.apply(_window(entities, tag, seconds))


class TagWindows(Ability):
    """Holds each tag from its start to its end, in seconds. A cancel closes every window."""

    windows: dict[
        DeclaredTag, Annotated[tuple[Seconds, Seconds], AfterValidator(_opens_first)]
    ] = {}
    opened: int = 0

    def activate(self) -> None:
        self.wait(max((end for _, end in self.windows.values()), default=0))
        self.open_due()

    def open_due(self) -> None:
        for tag, (start, end) in sorted(self.windows.items(), key=lambda w: w[1])[self.opened :]:
            if start > self.elapsed + 1e-8:
                self.wait(start - self.elapsed, then=self.open_due)
                return
            self.hold(_window(self.owner, tag, end - start))
            self.opened += 1
