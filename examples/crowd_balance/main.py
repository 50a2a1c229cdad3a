"""How hard may a ghoul hit, if 1,000 guards are to have an even fight with 4,000 of them?

A sweep plays the siege at each damage, over a few seeds. The command line does it on every core:

    gas sweep Siege examples/crowd_balance --vary effects.Claw.executions.0.Damage.amount=1:5:1
"""

import argparse
from pathlib import Path

from gas import COMPILED
from gas.tools.sweeps import sweep

DAMAGE = "effects.Claw.executions.0.Damage.amount"


def main() -> None:
    parser = argparse.ArgumentParser(description="Balance guards against ghouls.")
    default = "Siege" if COMPILED else "Raid"  # interpreted, 5,000 would take many minutes
    parser.add_argument("scenario", nargs="?", choices=["Siege", "Raid"], default=default)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()

    game, vary = Path(__file__).parent, {DAMAGE: [2, 4, 6, 8]}
    swept = sweep(options.scenario, game, vary=vary, seeds=options.seeds, workers=options.workers)
    guards = [row for row in swept.summary() if row["group"] == "Guards"]
    print(f"{options.scenario}: a ghoul's damage, and how often the guards win")
    for row in guards:
        print(f"{row[DAMAGE]:3}  {row['win_rate']:4.0%}")
    held = [row[DAMAGE] for row in guards if row["win_rate"] >= 0.5]
    print(f"The guards hold up to {max(held)} damage" if held else "The guards never hold")


if __name__ == "__main__":
    main()
