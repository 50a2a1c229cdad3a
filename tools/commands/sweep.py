"""Play a scenario over seeds and a grid of values, and report means with 95% intervals.

An interrupted sweep resumes when it is run again. A folder's scripts/ is imported, which runs that
code.
"""

from __future__ import annotations

import argparse
import json
import sys
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from gas.errors import GasError
from gas.tools import output
from gas.tools.commands.run import add_output_arguments, add_scenario_arguments

if TYPE_CHECKING:
    from gas.tools.sweeps import Sweep

MOST_STEPS = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_arguments(parser)
    add = parser.add_argument
    add(
        "--vary",
        action="append",
        default=[],
        metavar="PATH=VALUES",
        help="such as abilities.Bolt.cooldown=1,2,4, or =FIRST:LAST:STEP; repeat it for a grid",
    )
    add("--seeds", type=int, default=20, metavar="N", help="runs at each point; default: 20")
    add("--seed", type=int, default=0, help="the first seed; default: 0")
    add("--workers", type=int, metavar="N", help="local processes; default: one for each core")
    add(
        "--ray",
        nargs="?",
        const="local",
        metavar="ADDRESS",
        help="run on the Ray cluster there; with no ADDRESS, on a private instance",
    )
    add("--journal", metavar="FILE", help="keep finished runs here, for later sweeps too")
    add_output_arguments(parser, "the summary and every run", "the summary")
    add("--runs", metavar="FILE", help="write every run as CSV")
    add("--quiet", action="store_true", help="show no progress bar")


def run(options: argparse.Namespace) -> int:
    from gas.tools import games, plots, sweeps  # not for --help

    destinations = options.json, options.csv, options.runs, options.plot
    output.require_writable(*destinations, options.journal)
    if options.plot:
        plots.require_plottable(options.plot)
    vary = dict(map(axis_of, options.vary))
    if len({path.casefold() for path in vary}) < len(options.vary):
        raise GasError("one path is varied twice; give all its values at once")
    paths, _, name = games.find_scenario(options.scenario, *options.paths)
    try:
        swept = sweeps.sweep(
            name,
            *paths,
            vary=vary,
            seeds=range(options.seed, options.seed + options.seeds),
            workers=options.workers,
            ray=options.ray,
            journal=options.journal or True,
            progress=not options.quiet,
        )
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again to resume.", file=sys.stderr)
        raise
    except GasError as error:
        sys.stderr.writelines(f"{note}:\n" for note in getattr(error, "__notes__", ()))
        raise
    if options.json:
        content = {"scenario": name, "summary": swept.summary(), "runs": swept.rows()}
        output.write(options.json, output.json_text(content))
    if options.csv:
        output.write(options.csv, output.csv_text(swept.summary()))
    if options.runs:
        output.write(options.runs, output.csv_text(swept.rows()))
    if options.plot:
        plots.plot_sweep(swept, options.plot)
    # Last, since a closed pipe must not cost the files.
    if output.STANDARD_OUTPUT not in destinations:
        print(described(swept))
    return 0


def axis_of(text: str) -> tuple[str, list[Any]]:
    """The path and the values of one `--vary`."""
    path, _, given = (part.strip() for part in text.partition("="))
    if not (path and given):
        raise GasError(f"--vary takes PATH=VALUES, as in abilities.Bolt.cooldown=1,2; not {text!r}")
    try:
        first, last, step = map(Decimal, given.split(":"))
    except (ValueError, ArithmeticError):
        whole = _value_of(f"[{given}]")
        return path, whole if isinstance(whole, list) else [*map(_value_of, given.split(","))]
    try:
        steps = (last - first) // step if (last - first) * step >= 0 else -1
        numbers = [first + step * i for i in range(int(steps) + 1 if steps < MOST_STEPS else 0)]
    except ArithmeticError:
        numbers = []
    if not numbers:
        raise GasError(f"{given} must step from FIRST to LAST in at most {MOST_STEPS:,} values")
    return path, [_value_of(str(number)) for number in numbers]


def _value_of(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text.strip()


def described(swept: Sweep) -> str:
    summary, measures = swept.summary(), swept.headlines()
    labels = [*swept.varied, "group"]
    rows: list[list[object]] = [[*labels, *(measure.replace("_", " ") for measure in measures)]]
    rows += [[*(row[k] for k in labels), *(_cell(row, m) for m in measures)] for row in summary]
    runs = sum(len(results) for _, results in swept.points)
    heading = f"{swept.scenario}: {runs:,} runs"
    heading += f", {swept.resumed:,} of them from the journal" if swept.resumed else ""
    return f"{heading}; means and 95% intervals\n\n{output.table(rows, len(labels))}"


def _cell(row: dict[str, Any], measure: str) -> str:
    mean, low, high = (row.get(measure + end) for end in ("", "_low", "_high"))
    if mean is None or low is None or high is None:
        return output.shown(mean)
    if measure == "win_rate":
        return f"{mean:.0%} ({low * 100:.0f}-{high:.0%})"
    return f"{output.shown(mean)} +-{output.shown(float(f'{high - mean:.2g}'))}"
