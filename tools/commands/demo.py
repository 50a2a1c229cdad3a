"""Take a Runner through walking, sprinting, exhaustion and a refused dash, then time a crowd."""

from __future__ import annotations

import argparse
import statistics
import time
from collections.abc import Callable

import numpy as np

import gas
from gas.data import load
from gas.errors import GasError
from gas.movement import CharacterMovementComponent, CrowdMovement

LONGEST_WAIT = 120
"""Seconds of play that any one stage of the story may take."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--crowd", type=int, default=100_000, help="how many Runners to time")


def run(options: argparse.Namespace) -> None:
    if not 1 <= options.crowd <= 2_000_000:
        raise GasError(f"--crowd must be from 1 to 2,000,000, not {options.crowd}")
    library = load()
    Story(library).tell()
    print(flush=True)
    time_crowd(library, options.crowd)


class Story:
    """Every figure that it prints is read from the world."""

    def __init__(self, library: gas.Library) -> None:
        self.world = gas.World(library)
        self.runner = self.world.spawn("Runner")
        self.mover = CharacterMovementComponent.of(self.runner)

    def tell(self) -> None:
        runner, mover = self.runner, self.mover
        print(f"One Runner, at {self.world.tick_rate} ticks a second\n")
        print(f"{'time':>8}  {'stamina':>7}  {'speed':>9}  {'rate':>6}")
        mover.move(1, 0)
        self.measure("walks; its stamina is already full")
        runner.press("Input.Sprint")
        started = self.world.time
        self.measure("sprints")
        self.wait_until(lambda: runner.has_tag("State.Exhausted"))
        self.measure(f"is exhausted after {self.world.time - started:.1f} s, and walks")
        self.wait_until(lambda: mover.is_sprinting)
        self.measure("sprints again, since the button is still down")
        runner.release("Input.Sprint")
        mover.move(0, 0)
        self.measure("stands and recovers")
        self.note(f"tries to dash. {runner.activate('Dash')}")
        self.wait_until(lambda: runner["Stamina"] >= 30)
        start, before = mover.position[0], runner["Stamina"]
        runner.activate("Dash")
        paid = before - runner["Stamina"]
        self.wait_until(lambda: not runner.is_running("Dash"))
        self.note(f"has dashed {mover.position[0] - start:.0f} cm, for {paid:.0f} stamina")

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = self.world.time + LONGEST_WAIT
        while not condition():
            if self.world.time > deadline:
                raise GasError(f"the Runner's next stage did not come in {LONGEST_WAIT} s")
            self.world.step()

    def measure(self, what: str) -> None:
        """Report a stage as it begins, with the speed and the rate that it settles to."""
        moment = self.moment()
        self.world.advance(1)
        before = self.runner["Stamina"]
        self.world.advance(1)
        rate = self.runner["Stamina"] - before
        print(f"{moment}  {self.mover.speed:4.0f} cm/s  {rate:+4.1f}/s  {what}")

    def note(self, what: str) -> None:
        print(f"{self.moment()}  {'':17}  {what}")

    def moment(self) -> str:
        return f"{self.world.time:6.1f} s  {self.runner['Stamina']:7.1f}"


def time_crowd(library: gas.Library, count: int) -> None:
    world = gas.World(library)
    crowd = world.spawn_many("Runner", count)
    movers = CrowdMovement.of(crowd)
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    movers.move(np.cos(angles), np.sin(angles))
    crowd.set_tag("State.SprintRequested", np.arange(count) % 2 == 0)
    world.step()
    seconds = []
    # One stamina period is 6 ticks, which is as long as anybody would wait for the interpreter.
    for _ in range(120 if gas.COMPILED else 6):
        start = time.perf_counter()
        world.step()
        seconds.append(time.perf_counter() - start)
    tick = statistics.fmean(seconds)
    build = "compiled" if gas.COMPILED else "interpreted; install a wheel for full speed"
    print(f"{count:,} Runners, {int(movers.is_sprinting.sum()):,} of them sprinting ({build})")
    print(f"{tick * 1e3:.2f} ms a tick, or {tick / count * 1e9:.0f} ns for each")
