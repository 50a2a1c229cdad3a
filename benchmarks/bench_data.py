"""Loading definitions, from Python and through the command, and how soon the command starts."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import best, check, workload

from gas import DefinitionError, World
from gas.data import Watcher, load

EFFECT = """\
  Burn{n}:
    duration: {seconds}
    period: 0.5
    modifiers:
      - {{attribute: Health, add: -{seconds}}}
    granted_tags: [State.Burning.Kind{seconds}]
    stacking: {{limit: 3}}
"""
ABILITY = """\
  Spell{n}:
    cost: {{Mana: 20}}
    cooldown: 2
    blocked_tags: [State.Burning]
    target_effects: [Burn{n}, Burn{next}]
"""
ARCHETYPE = """\
  Mage{n}:
    extends: Runner
    attribute_sets: [Vitals, Magic]
    attributes: {{Mana: 25}}
    abilities: [Spell{n}, Spell{next}]
"""


def write_game(folder, size):
    """Six effects, three abilities and one archetype in every ten definitions."""
    parts = ["attribute_sets:\n  Magic: {MaxMana: 50, Mana: {min: 0, max: MaxMana}}\n"]
    for section, form, tenths in (
        ("effects", EFFECT, 6),
        ("abilities", ABILITY, 3),
        ("archetypes", ARCHETYPE, 1),
    ):
        parts.append(f"{section}:\n")
        parts += [
            form.format(n=n, next=n + 1, seconds=n % 7 + 1) for n in range(size * tenths // 10)
        ]
    file = Path(folder, "game.yaml")
    file.write_text("".join(parts), encoding="utf-8")
    return file


def seconds(function, repeats):
    """As `best`, but with the collector left on, since a user's load has it on."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True).stdout


@workload("data_load", sizes=(50, 5_000, 50_000), unit="ms", target={5_000: 2_000, 50_000: 20_000})
def load_yaml(size):
    with tempfile.TemporaryDirectory() as folder:
        write_game(folder, size)
        taken, library = seconds(lambda: load(folder), 1 if size > 5_000 else 3)
    world = World(library)
    mage, other = world.spawn(f"Mage{size // 10 - 1}"), world.spawn("Mage0")
    check(mage.activate(f"Spell{size // 10}", other) and mage["Mana"] == 5, "the last mage casts")
    return taken * 1e3


@workload("data_load_with_100_typos", sizes=(5_000, 50_000), unit="ms")
def load_typos(size):
    def problems():
        try:
            load(folder)
        except DefinitionError as error:
            return error.problems

    with tempfile.TemporaryDirectory() as folder:
        file = write_game(folder, size)
        file.write_text(file.read_text().replace("[Burn", "[Brun", 100))
        taken, found = seconds(problems, 1)
    check(len(found) == 100 and "did you mean 'Burn99'" in found[-1].message, "every typo is found")
    return taken * 1e3


@workload("data_load_curve_table", sizes=(50, 5_000), unit="ms")
def load_table(size):
    rows = [";".join([f"Curve{n}", *(f"{n + k},5" for k in range(20))]) for n in range(size)]
    with tempfile.TemporaryDirectory() as folder:
        header = ";".join(["Name", *map(str, range(20))])
        Path(folder, "curves.csv").write_text("\n".join([header, *rows]))
        taken, library = seconds(lambda: load(folder), 3)
    check(library.curves["Curve9"].points[19] == 28.5, "the table is read")
    return taken * 1e3


@workload("data_check_command", sizes=(50, 5_000), unit="ms")
def check_command(size):
    with tempfile.TemporaryDirectory() as folder:
        write_game(folder, size)
        taken, shown = seconds(lambda: python("-m", "gas", "check", folder), 3)
    check(shown == "No problems\n", "the game is sound")
    return taken * 1e3


@workload("data_live_edit", sizes=(10, 10_000), unit="ms")
def live_edit(entities):
    """The pause in a game of 500 definitions when a saved file goes in."""
    with tempfile.TemporaryDirectory() as folder:
        file = write_game(folder, 500)
        with Watcher(folder) as live:
            world = World(live.library)
            crowd = world.spawn_many("Mage0", entities)
            crowd.apply("Burn0")

            def edit():
                file.write_text(file.read_text().replace("add: -1}", "add: -10}"))
                time.sleep(0.5)

            taken = best(lambda: check(live.poll(world), "the edit goes in"), 3, before=edit)
    world.advance(1)
    check((crowd["Health"] == 80).all(), "the burn has its new strength")
    return taken / 1e6


@workload("start_help", sizes=(1,), unit="ms", target=300)
def start_help(size):
    taken, shown = seconds(lambda: python("-m", "gas", "--help"), 5)
    check("check" in shown, "the commands are listed")
    return taken * 1e3


@workload("start_import_and_load_stock", sizes=(1,), unit="ms", target=500)
def start_and_load(size):
    code = "import gas; from gas.data import load; print('Runner' in load().archetypes)"
    taken, shown = seconds(lambda: python("-c", code), 5)
    check(shown == "True\n", "the stock is loaded")
    return taken * 1e3
