"""Counting tags, and what follows when one comes or goes."""

from functools import partial
from typing import TYPE_CHECKING, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import grants, lifetime, runs
from gas.engine.records import Tag
from gas.engine.vectors import NIL, float_at

if TYPE_CHECKING:
    from gas.engine.state import Engine


@final
class Flip:
    """The rows on which one tag came or went."""

    def __init__(self, tag: Tag, rows: vec[i64], following: "Flip | None") -> None:
        self.tag = tag
        self.rows = rows
        self.following = following


def count(
    engine: "Engine", tag: Tag, rows: vec[i64], change: i64, flips: Flip | None
) -> Flip | None:
    """Change a tag's count by 1 or -1, and its ancestors'. Returns `flips` with any new ones.

    Nothing reacts until `react`, so that all of one effect's tags arrive together.
    """
    channels = engine.channels
    for own in tag.lineage:
        own.total.add(rows, change)
        if channels.tag_count_changed.listening:
            engine.report.tag_changed(channels.tag_count_changed, own, rows)
        if is_watched(engine, own):
            flipped = own.total.those_at(rows, 1 if change > 0 else 0)
            if len(flipped):
                flips = Flip(own, flipped, flips)
                if channels.tag_changed.listening:
                    engine.report.tag_changed(channels.tag_changed, own, flipped)
    return flips


def is_watched(engine: "Engine", tag: Tag) -> bool:
    """Whether anything follows from its coming and going."""
    if tag.gates_effects or tag.gates_runs or tag.starts or tag.watchers:
        return True
    return engine.channels.tag_changed.has_audience(tag.own_topic)


def count_all(
    engine: "Engine", tags: list[Tag], rows: vec[i64], change: i64, flips: Flip | None
) -> Flip | None:
    for tag in tags:
        flips = count(engine, tag, rows, change, flips)
    return flips


def react(engine: "Engine", flips: Flip | None) -> None:
    """Let everything that depends on these tags look at them as they now stand."""
    while flips is not None:
        tag, rows = flips.tag, flips.rows
        flips = flips.following
        if not engine.descend(tag.name):
            return
        try:
            if tag.gates_effects:
                lifetime.retest(engine, rows)
            if tag.gates_runs:
                runs.cancel_unfit(engine, rows)
            for ability in tag.starts:
                grants.tag_flipped(engine, ability, tag, rows)
            for watcher in tag.watchers:
                watcher(rows)
        finally:
            engine.ascend()


def change(engine: "Engine", tag: Tag, rows: vec[i64], by: i64) -> None:
    """Count a tag for something that will take it back itself. No row may come twice."""
    if len(rows):
        react(engine, count(engine, tag, rows, by, None))


def add_loose(engine: "Engine", tag: Tag, rows: vec[i64]) -> None:
    tag.loose.add(rows, 1)
    change(engine, tag, rows, 1)


def remove_loose(engine: "Engine", tag: Tag, rows: vec[i64]) -> None:
    holders = tag.loose.nonzero_among(rows)
    tag.loose.add(holders, -1)
    change(engine, tag, holders, -1)


def set_loose(engine: "Engine", tag: Tag, rows: vec[i64], wanted: vec[float]) -> None:
    """Make each row's loose count 1 or 0. `wanted` has an item for each row, or one for all."""
    gaining, losing = vec[i64]([0] * len(rows)), vec[i64]([0] * len(rows))
    gained, lost, tokens = NIL, NIL, engine.entities.token.v
    for i in range(len(rows)):  # with no branch on what is wanted, which is often as good as random
        row, target = rows[i], i64(float_at(wanted, i) != 0.0)
        while tag.loose.get(row) > 1:
            remove_loose(engine, tag, vec[i64]([row]))
        loose, gaining[gained], losing[lost] = tag.loose.get(row), row, row
        gained += i64(loose < target) & i64(tokens[row] != 0)
        lost += i64(loose > target)
    if gained:
        add_loose(engine, tag, gaining[:gained])
    if lost:
        remove_loose(engine, tag, losing[:lost])


def block(engine: "Engine", tags: list[Tag], rows: vec[i64], by: i64) -> None:
    """Count a block on the abilities that have one of `tags`."""
    for tag in tags:
        engine.any_blocks = True
        tag.blocks.add(rows, by)
        for ability in tag.starts:
            if ability.passive or ability.kept_by:
                engine.react(ability.name, partial(grants.start_eligible, engine, ability, rows))
