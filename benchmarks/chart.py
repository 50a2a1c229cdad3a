"""Draw the manual's speed chart from `run.py --save FILE`: `python benchmarks/chart.py FILE`."""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "performance.png"
SIZE = 10_000
COLOURS = {"gas": "#1f6fd0", "ModiBuff": "#e07b00", "Forge": "#8a8f98"}


def main():
    results = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["results"]
    shown = [r for r in results if r["size"] == SIZE and r["unit"] == "ns" and len(r["peers"]) == 2]
    measured = json.loads(Path(__file__).with_name("peers.json").read_text(encoding="utf-8"))
    for result in shown:  # as measured, like the page's table
        result["peers"] = measured["figures"][result["workload"]][str(SIZE)]
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    for name, colour in COLOURS.items():
        times = [r["peers"].get(name, r["figure"]) for r in shown]
        axes.scatter(times, range(len(shown)), s=70, color=colour, label=name, zorder=3)
    for place, result in enumerate(shown):
        lead = min(result["peers"].values()) / result["figure"]
        at = (result["figure"], place)
        axes.annotate(
            f"{lead:.1f}x", at, (-9, 0), textcoords="offset points", ha="right", va="center"
        )
    axes.set_yticks(range(len(shown)), [result["workload"] for result in shown])
    axes.set(xscale="log", xlabel="nanoseconds for each entity (log scale; less is better)")
    axes.set_title(f"{SIZE:,} entities; the label is gas's lead over the faster peer", loc="left")
    axes.set_xlim(left=axes.get_xlim()[0] / 2)
    axes.invert_yaxis()
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside lower center", ncols=3)
    figure.savefig(PICTURE, dpi=110)


if __name__ == "__main__":
    main()
