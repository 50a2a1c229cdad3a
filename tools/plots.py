"""Pictures of a run and of a sweep, drawn with matplotlib."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gas.errors import GasError, import_extra, unknown_name
from gas.tools.output import COLOURS, outcome, shown

if TYPE_CHECKING:
    from gas.tools.sweeps import Sweep
    from gas.tools.traces import Trace

FORMATS = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
MOST_PANELS = 24
STYLE = {
    "text.parse_math": False,  # a name may hold dollar signs
    "text.usetex": False,
    "axes.grid": True,
    "grid.color": "#e3e6eb",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def require_plottable(path: str | Path) -> None:
    """Raise now, rather than after the work that the picture is of."""
    import_extra("matplotlib", "plot")
    if Path(path).suffix.lower() not in FORMATS:
        raise GasError(unknown_name("kind of picture", Path(path).suffix, FORMATS))


@contextmanager
def _figure(path: str | Path, title: str, size: tuple[float, float]) -> Iterator[Any]:
    require_plottable(path)
    import matplotlib
    from matplotlib.figure import Figure

    style: Any = STYLE
    with matplotlib.rc_context(style):
        figure = Figure(size, layout="constrained")
        # Its own wrapping would read dollar signs as mathematics.
        figure.suptitle(textwrap.fill(shown(title), int(9 * size[0])), fontweight="bold")
        yield figure
        figure.savefig(path, dpi=120)


def _legend(figure: Any, lines: dict[str, Any]) -> None:
    labels = [shown(label) for label in lines]
    columns = max(min(len(lines), 100 // (max(map(len, labels), default=0) + 8)), 1)
    figure.legend(lines.values(), labels, loc="outside lower center", ncols=columns, frameon=False)


def plot_trace(trace: Trace, path: str | Path) -> None:
    """A panel for each attribute, and for speed."""
    result, curves = trace.result, list(trace.curves.items())[:MOST_PANELS]
    if not curves:
        raise GasError(f"{result.scenario} has nothing to plot; name attributes in its `measure`")
    colours, lines = dict(zip(result.groups, cycle(COLOURS))), {}
    with _figure(path, f"{result.scenario}: {outcome(result)}", (9, 1.2 + 2 * len(curves))) as page:
        panels = page.subplots(len(curves), sharex=True, squeeze=False)[:, 0]
        for panel, (name, by_group) in zip(panels, curves, strict=True):
            for group, curve in by_group.items():
                values = [math.nan if value is None else value for value in curve]
                (lines[group],) = panel.plot(trace.times, values, color=colours[group])
            panel.set_ylabel(shown(name))
        panels[-1].set_xlabel("seconds")
        _legend(page, lines)


def plot_sweep(sweep: Sweep, path: str | Path) -> None:
    """A panel for each headline measure, along the first varied value, with its interval."""
    summary, measures = sweep.summary(), sweep.headlines()[:MOST_PANELS]
    across, *others = list(sweep.varied) or [""]
    steps = sweep.varied.get(across, [""])
    numeric = all(type(step) in (int, float) for step in steps)
    places = steps if numeric else range(len(steps))
    series: dict[str, list[dict[str, Any]]] = {}
    for row in summary:
        parts = [row["group"], *(f"{key} = {shown(row[key])}" for key in others)]
        series.setdefault(", ".join(parts), []).append(row)
    # Side by side, so that one series' interval does not hide another's.
    nudge = (max(places) - min(places) or 1) * min(0.02, 0.4 / len(steps) / len(series))
    columns = min(len(measures), 2 if len(measures) == 4 else 3)
    rows, lines = math.ceil(len(measures) / columns), {}
    title = f"{sweep.scenario}: means of {summary[0]['runs']} runs, with 95% intervals"
    with _figure(path, title, (max(4 * columns, 7), 1 + 3 * rows + len(series) / 8)) as page:
        for place, measure in enumerate(measures, 1):
            panel = page.add_subplot(rows, columns, place)
            for number, (label, points) in enumerate(series.items()):
                x = [at + nudge * (number - (len(series) - 1) / 2) for at in places]
                mean, low, high = (
                    [math.nan if (v := point.get(measure + end)) is None else v for point in points]
                    for end in ("", "_low", "_high")
                )
                colour = COLOURS[number % len(COLOURS)]
                (lines[label],) = panel.plot(x, mean, "o-" if numeric else "o", color=colour)
                panel.vlines(x, low, high, color=colour, alpha=0.3, linewidth=4)
            if not numeric:
                panel.set_xticks(range(len(steps)), [shown(step) for step in steps])
                panel.set_xlim(-0.5, len(steps) - 0.5)
            if measure == "win_rate":
                panel.set_ylim(-0.04, 1.04)
            panel.set_title(shown(measure.replace("_", " ")))
            panel.set_xlabel(shown(across), fontsize="small")
        _legend(page, lines)
