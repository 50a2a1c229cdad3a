"""Recording a run for its report: curves, a timeline and refusals."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from gas.movement import CrowdMovement
from gas.names import lineage
from gas.tools.runs import Result, Run, mean_of

if TYPE_CHECKING:
    from gas import events
    from gas.library import Library

MOST_SAMPLES = 1200
FOLLOWED = 2
"""How many members of each group have a timeline."""
MOST_SPANS = 2000
"""In one lane. Past this, the last span grows to cover the rest."""
KINDS = ("ability", "effect", "tag", "refusal")
SPEED = "speed"


@dataclass
class Lane:
    """When one entity ran an ability, had an effect or a tag, or was refused something."""

    kind: str
    name: str
    spans: list[list[float]] = field(default_factory=list)
    """Start and end, in seconds. They are equal for what took no time."""


@dataclass
class Refusals:
    """Every time that one group was refused one thing for one reason."""

    group: str
    subject: str
    reason: str
    text: str
    """The first one's."""
    first: float
    last: float
    count: int = 0


@dataclass
class Trace:
    """A run, and how it went."""

    result: Result
    description: str
    times: list[float]
    curves: dict[str, dict[str, list[float | None]]]
    """By attribute (or `speed`) and group: the members' mean at each of `times`."""
    timelines: dict[str, list[Lane]]
    refusals: list[Refusals]

    def as_data(self) -> dict[str, Any]:
        data = asdict(self)
        return {**data.pop("result"), **data}

    def rows(self) -> list[dict[str, Any]]:
        """The curves, with a row for each time and group."""
        result = self.result
        return [
            {"scenario": result.scenario, "group": group, "seed": result.seed, "time": time}
            | {
                f"mean_{name}": curve[group][sample]
                for name, curve in self.curves.items()
                if group in curve
            }
            for sample, time in enumerate(self.times)
            for group in result.groups
        ]


def trace_scenario(library: Library, name: str, seed: int = 0) -> Trace:
    """`run_scenario`, keeping what a report shows. Watching does not change the result."""
    return _Recorder(Run(library, name, seed)).record()


class _Recorder:
    def __init__(self, run: Run) -> None:
        self.run, self.world = run, run.world
        self.stride = math.ceil(run.scenario.ticks / MOST_SAMPLES)
        self.times: list[float] = []
        self.curves: dict[str, dict[str, list[float | None]]] = {}
        self.labels: dict[int, str] = {}
        self.lanes: dict[int, dict[tuple[str, str], Lane]] = {}
        self.open: dict[tuple[int, str, str], list[object]] = {}
        """What keeps each lane's last span open."""
        self.refusals: dict[tuple[str, ...], Refusals] = {}
        # Queued, since the first events come before anybody knows who is in which group.
        self.queue: list[tuple[Callable[[Any], None], events.Event]] = []
        signals = self.world.signals
        for signal, note in (
            (signals.tag_changed, self.note_tag),
            (signals.effect_applied, self.note_effect),
            (signals.effect_removed, lambda e: self.end(e, "effect", e.effect, e.handle)),
            (signals.ability_activated, lambda e: self.begin(e, "ability", e.ability, None)),
            (signals.ability_ended, lambda e: self.end(e, "ability", e.ability, None)),
            (signals.ability_refused, self.note_refusal),
            (signals.effect_refused, self.note_refusal),
            (signals.despawned, lambda e: self.close(e.entity.id, e.time)),
        ):
            signal.connect(partial(self.enqueue, note))

    def enqueue(self, note: Callable[[Any], None], event: events.Event) -> None:
        self.queue.append((note, event))

    def record(self) -> Trace:
        result = self.run.play(self.watch)
        if self.times[-1] < result.seconds:
            self.sample()
        for entity in self.lanes:
            self.close(entity, result.seconds)
        timelines = {self.labels[i]: _in_order(lanes) for i, lanes in self.lanes.items()}
        refusals = sorted(self.refusals.values(), key=lambda found: found.first)
        curves = dict(sorted(self.curves.items(), key=lambda item: item[0] == SPEED))
        return Trace(result, self.run.scenario.description, self.times, curves, timelines, refusals)

    def watch(self) -> None:
        if self.world.tick == 0:
            for name, crowd in self.run.groups.items():
                for number, entity in enumerate(crowd.ids[:FOLLOWED].tolist(), 1):
                    several = len(crowd) > 1
                    self.labels[entity] = f"{name} ({number} of {len(crowd)})" if several else name
                    self.lanes[entity] = {}
        for note, event in self.queue:
            note(event)
        self.queue.clear()
        if self.world.tick % self.stride == 0:
            self.sample()

    def sample(self) -> None:
        run = self.run
        self.times.append(self.world.time)
        for name, crowd in run.groups.items():
            means = run.means(name)
            if run.has_body(name):
                means[SPEED] = mean_of(CrowdMovement.of(crowd[crowd.exists]).speed)
            for key, mean in means.items():
                self.curves.setdefault(key, {}).setdefault(name, []).append(mean)

    def begin(self, event: events.Event, kind: str, name: str, holder: object) -> None:
        if (lanes := self.lanes.get(event.entity.id)) is not None:
            spans = lanes.setdefault((kind, name), Lane(kind, name)).spans
            holders = self.open.setdefault((event.entity.id, kind, name), [])
            if not holders and len(spans) < MOST_SPANS:
                spans.append([event.time, event.time])
            if holder is None or holder not in holders:
                holders.append(holder)

    def end(self, event: events.Event, kind: str, name: str, holder: object) -> None:
        holders = self.open.get((event.entity.id, kind, name), [])
        if holder in holders:
            holders.remove(holder)
            self.lanes[event.entity.id][kind, name].spans[-1][1] = event.time

    def mark(self, event: events.Event, kind: str, name: str) -> None:
        self.begin(event, kind, name, None)
        self.end(event, kind, name, None)

    def close(self, entity: int, time: float) -> None:
        for key, lane in self.lanes.get(entity, {}).items():
            if self.open.pop((entity, *key), None):
                lane.spans[-1][1] = time

    def note_tag(self, event: events.TagChanged) -> None:
        (self.begin if event.present else self.end)(event, "tag", event.tag, event.tag)

    def note_effect(self, event: events.EffectEvent) -> None:
        if self.run.library.effects.get(event.effect) is None:
            return  # an ability's own cost or cooldown
        if self.run.library.effects[event.effect].duration is None:
            self.mark(event, "effect", event.effect)
        else:
            self.begin(event, "effect", event.effect, event.handle)

    def note_refusal(self, event: events.Refused) -> None:
        refusal, group = event.refusal, self.run.group_of.get(event.entity.id, "")
        names = group, refusal.subject, refusal.reason.name.lower()
        if (key := (*names, refusal.cause)) not in self.refusals:
            self.refusals[key] = Refusals(*names, str(refusal), event.time, event.time)
        alike = self.refusals[key]
        alike.count, alike.last = alike.count + 1, event.time
        self.mark(event, "refusal", refusal.subject)


def _in_order(lanes: dict[tuple[str, str], Lane]) -> list[Lane]:
    """By kind and name, without the tags that only ever came with a descendant."""
    below: dict[str, set[float]] = {}
    for (kind, name), lane in lanes.items():
        for ancestor in lineage(name)[1:] if kind == "tag" else ():
            below.setdefault(ancestor, set()).update(start for start, _ in lane.spans)
    kept = [
        lane
        for lane in lanes.values()
        if lane.kind != "tag" or {start for start, _ in lane.spans} - below.get(lane.name, set())
    ]
    return sorted(kept, key=lambda lane: (KINDS.index(lane.kind), lane.name.casefold()))
