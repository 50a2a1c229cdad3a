"""Run the benchmarks, and print each figure beside its peers and its target."""

import argparse
import importlib
import re
from pathlib import Path

from harness import REFERENCE_LOOP_NS, WORKLOADS, calibrate

import gas

HERE = Path(__file__).parent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only workloads that match this")
    parser.add_argument("--largest", type=int, default=10**9, help="skip sizes above this")
    options = parser.parse_args()
    for path in sorted(HERE.glob("bench_*.py")):
        importlib.import_module(path.stem)
    slowness = calibrate() / REFERENCE_LOOP_NS
    print(f"{'compiled' if gas.COMPILED else 'interpreted'}; calibration x{slowness:.2f}")
    for work in WORKLOADS:
        for size in work.sizes if re.search(options.pattern, work.name) else ():
            if size <= options.largest:
                figure, target = work.run(size), work.target.get(size)
                print(f"{work.name:34}{size:>9,}{figure:>12,.1f} {work.unit:8} target {target}")


if __name__ == "__main__":
    main()
