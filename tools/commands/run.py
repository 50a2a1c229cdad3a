"""Play a scenario once, and print what each group did.

A folder's scripts/ is imported, which runs that code.
"""

from __future__ import annotations

import argparse

from gas.tools import output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_arguments(parser)
    parser.add_argument("--seed", type=int, default=0, help="for every random choice; default: 0")
    parser.add_argument("--report", metavar="FILE", help="write a page of charts and a timeline")
    add_output_arguments(parser, "all that the report shows", "the charts' curves")


def add_scenario_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scenario", nargs="?", metavar="SCENARIO", help="a name, or a file or folder that has one")
    add("paths", nargs="*", metavar="PATH", help="the game's files and folders; default: here")


def add_output_arguments(parser: argparse.ArgumentParser, in_json: str, in_csv: str) -> None:
    add = parser.add_argument
    add("--plot", nargs="?", const="plot.png", metavar="FILE", help="draw a .png, .svg or .pdf")
    for option, content in (("--json", in_json), ("--csv", in_csv)):
        where = f"write {content}; with no FILE, to standard output"
        add(option, nargs="?", const=output.STANDARD_OUTPUT, metavar="FILE", help=where)


def run(options: argparse.Namespace) -> None:
    from gas.tools import games, plots, report, runs, traces  # not for --help

    destinations = options.report, options.json, options.csv, options.plot
    output.require_writable(*destinations)
    if options.plot:
        plots.require_plottable(options.plot)
    _, library, name = games.find_scenario(options.scenario, *options.paths)
    if any(destinations):
        trace = traces.trace_scenario(library, name, options.seed)
        result = trace.result
    else:
        result = runs.run_scenario(library, name, options.seed)
    if options.report:
        output.write(options.report, report.report_page(trace))
    if options.json:
        output.write(options.json, output.json_text(trace.as_data()))
    if options.csv:
        output.write(options.csv, output.csv_text(trace.rows()))
    if options.plot:
        plots.plot_trace(trace, options.plot)
    # Last, since a closed pipe must not cost the files.
    if output.STANDARD_OUTPUT not in destinations:
        print(f"{name}: {output.outcome(result)}\n\n{output.table(output.measure_rows(result))}")
