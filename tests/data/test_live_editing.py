"""Edits reach a running world, which keeps its state."""

import os
import sys
import threading

import pytest

from gas import DefinitionError, GasError, World
from gas.data import Watcher

GAME = """
effects:
  Burn: {duration: 10, period: 1, modifiers: [{attribute: Health, add: -1}]}
abilities: {Zap: {}}
archetypes:
  Imp: {extends: Runner, attribute_sets: [Vitals], abilities: [Zap]}
"""
SCRIPT = """
from gas import Ability
class Zap(Ability):
    def activate(self):
        self.wait(1, then=self.land)
    def land(self):
        self.owner.set_base("Health", 11)
"""


def settle(live, world, is_done):
    """A save may arrive as several changes, of which the last counts."""
    for _ in range(200):
        live.poll(world, timeout=0.1)
        if is_done():
            return
    pytest.fail("the edit never arrived")


def burn_of(world):
    return world.library.effects["Burn"].modifiers[0].add


@pytest.mark.parametrize("source", ["game", "game/a.yaml"])
def test_an_edit_goes_in_and_a_broken_one_does_not(write, capsys, source):
    write("game/a.yaml", GAME)
    with Watcher(source) as live:
        world = World(live.library)
        imp = world.spawn("Imp")
        imp.apply("Burn")
        world.advance(3)
        assert not live.poll(world)

        write("new.tmp", GAME.replace("Health, add: -1", "Helth, add: -5"))
        os.replace("new.tmp", "game/a.yaml")  # as editors save
        settle(live, world, lambda: live.error)
        assert "a.yaml:2:59: error: " in capsys.readouterr().err
        assert "did you mean 'Health'" in str(live.error)
        world.advance(1)
        assert (imp["Health"], live.library) == (96, world.library)

        write("game/a.yaml", GAME.replace("add: -1", "add: -5"))
        settle(live, world, lambda: burn_of(world) == -5)
        assert live.error is None
        world.advance(20)
        assert imp["Health"] == 96 - 6 * 5


def test_an_edit_that_removes_what_is_in_use_is_refused(write):
    write("game/a.yaml", GAME)
    errors = []
    with Watcher("game", on_error=errors.append) as live:
        world = World(live.library)
        imp = world.spawn("Imp")
        imp.apply("Burn")
        before = world.checksum()
        write("game/a.yaml", GAME.replace("Burn", "Other"))
        settle(live, world, lambda: errors)
        assert "Burn" in str(errors[-1])
        assert (world.checksum(), imp.stacks("Burn")) == (before, 1)


def test_a_new_table_and_an_edited_script_go_in_mid_cast(write):
    write("game/a.yaml", GAME)
    write("game/scripts/zap.py", SCRIPT)
    with Watcher("game", game=True) as live:
        world = World(live.library)
        imp = world.spawn("Imp")
        imp.activate("Zap")
        script = live.library.scripts["Zap"]
        write("game/numbers.csv", "Ability,cooldown\nZap,7")
        settle(live, world, lambda: world.library.abilities["Zap"].cooldown == 7)
        assert live.library.scripts["Zap"] is script

        write("game/scripts/zap.py", SCRIPT.replace("11", "22"))
        settle(live, world, lambda: live.library.scripts["Zap"] is not script)
        world.advance(1)
        assert imp["Health"] == 22


def test_a_bad_start_raises_and_leaves_no_thread(write):
    write("game/a.yaml", "efects:")
    threads = threading.active_count()
    with pytest.raises(DefinitionError):
        Watcher("game")
    assert threading.active_count() == threads


def test_without_the_extra(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "watchfiles", None)
    with pytest.raises(GasError, match=r"gameplay-ability-system\[live\]"):
        Watcher(".")
