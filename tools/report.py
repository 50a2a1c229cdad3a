"""A run as one self-contained page.

It is built as a tree of elements, so that a name from data can only ever be text.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import cycle, groupby
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from gas.tools.output import COLOURS, measure_rows, outcome, shown
from gas.tools.traces import KINDS, SPEED, Lane, Trace

PAGE = Path(__file__).with_name("report.html")
# The charts' geometry, in their own units. Curves and timelines share one axis of time.
WIDTH, LEFT, RIGHT = 1100, 170, 1080
TOP, CURVE_HEIGHT, LANE_HEIGHT, AXIS_HEIGHT = 8, 104, 17, 22
LONGEST_LABEL = 24


def report_page(trace: Trace) -> str:
    """The page. It has no script, and loads nothing."""
    result, main = trace.result, Element("main")
    _add(main, "h1", result.scenario)
    _add(main, "p", outcome(result), kind="outcome")
    if trace.description:
        _add(main, "p", trace.description, kind="note")
    colours = dict(zip(result.groups, cycle(COLOURS)))
    summary = _add(main, "div", kind="columns")
    results, charts = _add(summary, "section"), _add(summary, "div", kind="wide")
    _add(results, "h2", "Results")
    _table(results, measure_rows(result), text_columns=1)
    curves = _add(charts, "section")
    _add(curves, "h2", "Attributes and speed")
    _key(curves, ((name, f"background:{colour}") for name, colour in colours.items()))
    for name, by_group in trace.curves.items():
        _curves(curves, trace, "Speed" if name == SPEED else name, by_group, colours)
    timeline = _add(charts, "section")
    _add(timeline, "h2", "Timeline")
    _key(timeline, ((kind, f"background:var(--{kind})") for kind in KINDS))
    for label, lanes in trace.timelines.items():
        _add(timeline, "h3", label)
        _lanes(timeline, trace, label, lanes)
    _refusals(_add(charts, "section"), trace)
    title = Element("title")
    title.text = f"{result.scenario}, seed {result.seed}"
    before, between, after = PAGE.read_text(encoding="utf-8").split("<!-- filled in -->")
    return "".join([before, _html(title), between, _html(main), after])


def _html(element: Element) -> str:
    return tostring(element, encoding="unicode", method="html")


def _add(parent: Element, tag: str, text: str = "", kind: str = "", **given: object) -> Element:
    values = {k: f"{v:.1f}" if isinstance(v, float) else str(v) for k, v in given.items()}
    element = SubElement(parent, tag, values | ({"class": kind} if kind else {}))
    element.text = text
    return element


def _table(parent: Element, rows: Sequence[Sequence[object]], text_columns: int) -> None:
    table = _add(_add(parent, "div", kind="scroll"), "table")
    for number, row in enumerate(rows):
        line = _add(table, "tr")
        for place, value in enumerate(row):
            kind = "number" if place >= text_columns else ""
            _add(line, "td" if number else "th", shown(value), kind)


def _key(parent: Element, entries: Iterable[tuple[str, str]]) -> None:
    key = _add(parent, "p", kind="key")
    for name, style in entries:
        _add(_add(key, "span"), "i", style=style).tail = name


def _refusals(parent: Element, trace: Trace) -> None:
    _add(parent, "h2", "Refusals")
    rows = [[r.group, r.reason, r.text, r.count, r.first, r.last] for r in trace.refusals]
    if rows:
        heads = ["Group", "Reason", "The first of them", "Times", "First (s)", "Last (s)"]
        _table(parent, [heads, *rows], text_columns=3)
    else:
        _add(parent, "p", "Nothing was refused.", kind="note")


def _round_numbers(low: float, high: float, most: int) -> list[float]:
    """Evenly spaced round numbers that reach from `low` to `high`."""
    rough = max(high - low, 1e-9) / most
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 2.5, 5, 10, 20) if power * factor >= rough)
    first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
    return [index * step for index in range(first, max(last, first + 1) + 1)]


def _x(trace: Trace, time: float) -> float:
    return LEFT + (RIGHT - LEFT) * time / (trace.result.seconds or 1)


def _chart(parent: Element, trace: Trace, label: str, height: float) -> Element:
    """An empty chart over the axis of time."""
    bottom, seconds = TOP + height, trace.result.seconds or 1
    chart = _add(parent, "svg", viewBox=f"0 0 {WIDTH} {bottom + AXIS_HEIGHT}", role="img")
    chart.set("aria-label", label)
    for time in _round_numbers(0, seconds, 12):
        if time <= seconds:
            x = _x(trace, time)
            _add(chart, "line", kind="grid", x1=x, x2=x, y1=TOP, y2=bottom)
            _add(chart, "text", f"{time:g} s", "time", x=x, y=bottom + 15)
    return chart


def _label(chart: Element, text: str, kind: str, x: float, y: float, longest: int) -> None:
    short = text if len(text) <= longest else f"{text[: longest - 1]}\u2026"
    _add(_add(chart, "text", short, kind, x=x, y=y), "title", text)


def _curves(
    parent: Element,
    trace: Trace,
    name: str,
    by_group: dict[str, list[float | None]],
    colours: dict[str, str],
) -> None:
    chart = _chart(parent, trace, name, CURVE_HEIGHT)
    _label(chart, name, "name", 0, TOP + CURVE_HEIGHT / 2 + 4, 15)
    known = [0.0, *(value for curve in by_group.values() for value in curve if value is not None)]
    marks = _round_numbers(min(known), max(known) if any(known) else 1, 4)

    def y(value: float) -> float:
        return TOP + CURVE_HEIGHT * (marks[-1] - value) / (marks[-1] - marks[0])

    for mark in marks:
        _add(chart, "line", kind="grid", x1=LEFT, x2=RIGHT, y1=y(mark), y2=y(mark))
        _add(chart, "text", shown(mark), "label", x=LEFT - 8, y=y(mark) + 4)
    for group, curve in by_group.items():
        points = [(t, v) for t, v in zip(trace.times, curve, strict=True) if v is not None]
        corners: list[tuple[float, float]] = []
        for _, level in groupby(points, key=lambda point: point[1]):
            first, *rest = level
            corners += [first, *rest[-1:]]
        path = " ".join(f"{_x(trace, time):.1f},{y(value):.1f}" for time, value in corners)
        line = _add(chart, "polyline", points=path, stroke=colours[group])
        _add(line, "title", f"{group}: {name}")


def _lanes(parent: Element, trace: Trace, label: str, lanes: list[Lane]) -> None:
    if not lanes:
        _add(parent, "p", "It had no ability, effect or tag.", kind="note")
        return
    chart = _chart(parent, trace, label, LANE_HEIGHT * len(lanes))
    for place, lane in enumerate(lanes):
        top = TOP + LANE_HEIGHT * place
        _label(chart, lane.name, "label", LEFT - 8, top + 12, LONGEST_LABEL)
        for start, end in lane.spans:
            x, when = _x(trace, start), f"{start:.2f} s" + f" to {end:.2f} s" * (end > start)
            width = max(_x(trace, end) - x, 2.5)
            bar = _add(chart, "rect", kind=lane.kind, x=x, y=top + 2, width=width, height=12, rx=2)
            _add(bar, "title", f"{lane.name}: {when}")
