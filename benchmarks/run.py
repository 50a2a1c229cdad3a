"""Run the benchmarks, and print each figure beside its peers and its target.

Peers and targets are scaled to this machine by a calibration loop. Install a compiled wheel first.
"""

import argparse
import importlib
import json
import math
import re
from pathlib import Path

from harness import REFERENCE_LOOP_NS, WORKLOADS, calibrate

import gas

HERE = Path(__file__).parent
PEERS = json.loads((HERE / "peers.json").read_text(encoding="utf-8"))
HEADINGS = (
    "workload",
    "size",
    "gas",
    "",
    "ModiBuff",
    "Forge",
    "x best peer",
    "target",
    "of target",
    "x for 10x",
)
ROW = "{:<46}{:>10}{:>14} {:<8}{:>9}{:>9}{:>12}{:>11}{:>10}{:>11}"
MOST_GROWTH = 15
"""Ten times the size should cost at most this many times as much."""


def growth(work, smaller, size, figure):
    """How the whole cost grew since the last size, for each tenfold step."""
    if smaller is None or min(figure, smaller["figure"]) <= 0:
        return None
    steps = math.log10(size / smaller["size"])
    return (figure / smaller["figure"]) ** (1 / steps) * (10 if work.is_for_each else 1)


def measure(work, size, loop_ns, smaller):
    """One workload's figure, with the peers' and the target as they would be on this machine."""

    def here(value, their_loop_ns):
        return value and value * (loop_ns / their_loop_ns if work.scales else 1)

    peers = PEERS["figures"].get(work.name, {}).get(str(size), {})
    figure = work.run(size)
    return {
        "workload": work.name,
        "size": size,
        "figure": figure,
        "growth": growth(work, smaller, size, figure),
        "unit": work.unit,
        "peers": {name: here(value, PEERS["loop_ns"]) for name, value in peers.items()},
        "target": here(work.target.get(size), REFERENCE_LOOP_NS),
    }


def as_row(result):
    figure, target, peers = result["figure"], result["target"], result["peers"]

    def number(value):
        return "" if value is None else f"{value:,.{1 if abs(value) < 100 else 0}f}"

    return ROW.format(
        result["workload"],
        f"{result['size']:,}",
        number(figure),
        result["unit"],
        number(peers.get("ModiBuff")),
        number(peers.get("Forge")),
        f"{min(peers.values()) / figure:.1f}" if peers else "",
        number(target),
        f"{figure / target:.0%}" if target else "",
        number(result["growth"]),
    ).rstrip()


def print_shortfalls(results):
    for title, falls_short in (
        ("Over its target", lambda r: r["target"] and r["figure"] > r["target"]),
        ("Under twice a peer", lambda r: any(p < 2 * r["figure"] for p in r["peers"].values())),
        (f"Over {MOST_GROWTH}x for 10x", lambda r: (r["growth"] or 0) > MOST_GROWTH),
    ):
        rows = [as_row(result) for result in results if falls_short(result)]
        print(f"\n{title}: {len(rows)} of {len(results)} figures", *rows, sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only workloads that match this")
    parser.add_argument("--largest", type=int, default=10**9, help="skip sizes above this")
    parser.add_argument("--save", type=Path, help="also write the results to this JSON file")
    options = parser.parse_args()
    for path in sorted(HERE.glob("bench_*.py"), key=lambda path: (path.stem != "bench_core", path)):
        importlib.import_module(path.stem)
    loop_ns = calibrate()
    build = "compiled" if gas.COMPILED else "INTERPRETED"
    print(f"gas {gas.__version__}, {build}. The calibration loop takes {loop_ns:.1f} ns here,")
    print(f"{loop_ns / REFERENCE_LOOP_NS:.2f} times what it took where the targets were set.\n")
    print(ROW.format(*HEADINGS))
    results = []
    try:
        for work in (work for work in WORKLOADS if re.search(options.pattern, work.name)):
            result = None
            for size in (size for size in work.sizes if size <= options.largest):
                results.append(result := measure(work, size, loop_ns, result))
                print(as_row(result), flush=True)
    finally:  # an interrupted run keeps what it has
        if options.save:
            saved = {"compiled": gas.COMPILED, "loop_ns": loop_ns, "results": results}
            options.save.write_text(json.dumps(saved, indent=1), encoding="utf-8")
    print_shortfalls(results)


if __name__ == "__main__":
    main()
