import csv
import io
import json
import os
import subprocess
import sys
from concurrent.futures import Future
from pathlib import Path
from types import SimpleNamespace

import pytest

import gas
from gas import GasError
from gas.tools.intervals import mean_interval, rate_interval
from gas.tools.sweeps import sweep
from gas.tools.variations import Variations

AMOUNT = "effects.Zap.executions.0.Damage.amount"
SCRIPT = """
import os
from pathlib import Path
from gas import Ability

class Gamble(Ability):
    definition = {"triggers": ["Event.Luck"]}

    def activate(self):
        if tally := os.environ.get("TALLY"):
            Path(tally).write_text(Path(tally).read_text() + "x")
            if len(Path(tally).read_text()) == 4:
                raise KeyboardInterrupt
        self.target.apply("Zap", source=self.owner)
"""


@pytest.fixture
def scripted(game):
    (game / "scripts").mkdir()
    (game / "scripts" / "gamble.py").write_text(SCRIPT)
    return game


def test_a_grid(game):
    vary = {AMOUNT: [20, 50], "abilities.zap.COOLDOWN": [1, 2]}
    swept = sweep("Practice", game, vary=vary, seeds=2, workers=1)
    hero = [row for row in swept.summary() if row["group"] == "Hero"]
    assert [row["time_to_kill"] for row in hero] == [4, 8, 1, 2]
    assert [row["damage_per_Mana"] for row in hero] == [2, 2, 5, 5]
    assert len(swept.rows()) == 4 * 2 * 2


def test_seeds_give_a_rate_and_its_interval(game):
    swept = sweep("Toss", game, seeds=40, workers=1)
    wins = sum(row["won"] for row in swept.rows() if row["group"] == "Hero")
    hero = swept.summary()[0]
    assert 10 < wins < 30 and hero["win_rate"] == wins / 40 and hero["runs_with_a_kill"] == wins
    assert hero["win_rate_high"] - hero["win_rate_low"] == pytest.approx(0.29, abs=0.01)


def test_intervals_match_the_tables():
    assert rate_interval(81, 263) == pytest.approx((0.308, 0.2553, 0.3662), abs=1e-4)
    assert rate_interval(0, 20) == pytest.approx((0, 0, 0.1611), abs=1e-4)
    assert mean_interval([]) == (None, None, None) and mean_interval([3]) == (3, None, None)
    for pairs, t in ((1, 12.7062), (5, 2.2622), (15, 2.0452), (5000, 1.9602)):
        _, _, high = mean_interval([-1, 1] * pairs)
        assert high * (2 * pairs - 1) ** 0.5 == pytest.approx(t, abs=1e-3)


def test_any_definitions_value_can_change(scripted):
    game = Variations([scripted])
    library = game.changed(
        {
            "archetypes.Wizard.attributes.MaxMana": 70,
            "archetypes.Runner.sprint.multiplier": 3,
            "archetypes.Runner.movement.tag_scales.State.Singed": 0.5,
            "attribute_sets.Vitals.MaxHealth.default": 120,
            "damage_types.Damage.True.armor_scale": 7,
            "effects.Singe.modifiers[0].add": -9,
            "abilities.Gamble.cost.Mana": 4,
            "abilities.Dash.duration": 0.5,
            "scenarios.Practice.groups.Dummy.count": 3,
        }
    )
    wizard = gas.World(library).spawn("Wizard")
    assert (wizard["Mana"], wizard["MaxHealth"]) == (70, 120)
    settings = library.settings["Wizard"]
    assert settings["sprint"].multiplier == 3
    assert settings["movement"].tag_scales == {"State.Singed": 0.5}
    assert library.sections["damage_types"]["Damage.True"].armor_scale == 7
    assert [modifier.magnitude for modifier in library.effects["Singe"].modifiers] == [-9]
    gamble = library.abilities["Gamble"]
    assert (gamble.cost, len(gamble.triggers)) == ({"Mana": 4}, 1) and library.script_of("Gamble")
    assert library.sections["scenarios"]["Toss"].groups["Dummy"].count == 3
    assert game.changed({"abilities.Zap.charges": 2}).abilities["Dash"].duration == 0.2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--vary=abilitys.Zap.cooldown=1", "did you mean 'abilities'"),
        ("--vary=abilities.Zapp.cooldown=1", "did you mean 'Zap'"),
        ("--vary=abilities.Zap.cooldwn=1", "did you mean 'cooldown'"),
        ("--vary=abilities.Zap.cooldown=1,-2", "with abilities.Zap.cooldown = -2"),
        ("--vary=abilities.Zap=1", "go on to the key"),
        ("--vary=effects.Singe.modifiers.3.add=1", "a list of 1"),
        ("--vary=abilities.Zap.cooldown", "PATH=VALUES"),
        ("--vary=abilities.Zap.cooldown=1:2:0", "must step"),
        ("--vary=abilities.Zap.cooldown=0:1e99:1", "must step"),
        ("--vary=abilities.Zap.cooldown=NaN", "plain data"),
        ("--vary=abilities.Zap.charges=1:9000:1 --seeds=9000", "at most 1,000,000"),
        ("--seeds=0", "seeds needs from 1"),
        ("--ray=game", "a Ray address is"),
        ("--workers=0", "workers must be"),
        ("--journal=game/game.yaml", "not a sweep's journal"),
    ],
)
def test_bad_sweeps_are_refused(game, gas_command, options, message):
    before = (game / "game.yaml").read_text()
    assert message in gas_command("sweep", "Practice", game, *options.split(), status=1)
    assert os.listdir() == ["game"] and (game / "game.yaml").read_text() == before


def test_the_command_gives_a_table_and_csv(game, gas_command):
    options = "--vary=abilities.Zap.cooldown=0.5:1.5:0.5", "--seeds=4", "--workers=1"
    printed = gas_command("sweep", "Practice", game, *options, "--csv=out.csv")
    assert printed.splitlines()[3].split()[:6] == ["0.5", "Hero", "100%", "(51-100%)", "1.5", "+-0"]
    rows = list(csv.DictReader(io.StringIO(Path("out.csv").read_text())))
    assert [row["time_to_kill"] for row in rows[::2]] == ["1.5", "3.0", "4.5"]


def test_an_interrupted_sweep_resumes(scripted, gas_command, monkeypatch, tmp_path):
    tally, command = tmp_path / "tally", ("sweep", "Toss", scripted, "--seeds=6", "--workers=1")
    whole = json.loads(gas_command(*command, "--json"))
    tally.write_text("")
    monkeypatch.setenv("TALLY", str(tally))
    assert "again to resume" in gas_command(*command, status=130)
    (journal,) = tmp_path.glob(".gas-sweep-*")
    journal.write_bytes(journal.read_bytes() + b'["cut sh')
    assert json.loads(gas_command(*command, "--json")) == whole
    assert len(tally.read_text()) == 6 + 1 and not journal.exists()


def test_a_journal_serves_only_the_game_that_it_was_made_from(game):
    def resumed(seeds):
        return sweep("Toss", game, seeds=seeds, workers=1, journal="kept").resumed

    assert [resumed(2), resumed(3), resumed(1)] == [0, 2, 1]
    (game / "more.yaml").write_text("tags: [New]")
    assert resumed(3) == 0


def test_a_failed_run_says_which_it_was(game):
    needy = {"executions": [{"Damage": {"amount": {"set_by_caller": "Data.Duration"}}}]}
    with pytest.raises(GasError) as caught:
        sweep("Toss", game, vary={"effects.Gamble.executions": [needy["executions"]]}, workers=1)
    assert "seed 0" in caught.value.__notes__[-1]


def test_processes_and_ray_give_the_same_rows(scripted, tmp_path):
    pytest.importorskip("ray")
    here = sweep("Toss", scripted, vary={AMOUNT: [20, 100]}, seeds=8, workers=1).rows()
    assert {row["damage"] for row in here} == {0, 20, 100}  # the 20 is the script's doing
    # In processes of their own, with a home for what Ray keeps there.
    root = str(Path(gas.__file__).parent.parent)
    path = os.pathsep.join([root, *filter(None, sys.path)])
    environment = {**os.environ, "HOME": str(tmp_path), "PYTHONPATH": path}
    command = [sys.executable, "-m", "gas", "sweep", "Toss", "game", f"--vary={AMOUNT}=20,100"]
    for option in ("--quiet", "--ray"):
        arguments = [*command, "--seeds=8", "--workers=2", "--json", option]
        done = subprocess.run(arguments, env=environment, capture_output=True, timeout=300)
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)["runs"] == here


def test_a_time_to_kill_of_nothing_is_still_a_headline(game):
    assert "time_to_kill" in sweep("Toss", game, seeds=8, workers=1).headlines()


def test_a_journal_that_cannot_be_opened_is_an_error(game):
    with pytest.raises(GasError, match="cannot keep a journal"):
        sweep("Toss", game, journal=game / "nowhere" / "journal", workers=1)


def test_a_ray_that_cannot_be_kept_private_is_never_started(game, monkeypatch):
    started = []
    stand_in = SimpleNamespace(is_initialized=bool, init=lambda *a, **k: started.append(a))
    for name in [name for name in sys.modules if name.startswith("ray.")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "ray", stand_in)
    with pytest.raises(GasError, match="cannot be kept private"):
        sweep("Toss", game, ray="local")
    assert not started


def test_a_run_that_fails_on_ray_raises_its_own_error(game, monkeypatch):
    ray = pytest.importorskip("ray")
    cause, failed = GasError("no such luck"), Future()
    failed.set_exception(ray.exceptions.RayTaskError("play", "Traceback...", cause))
    task = SimpleNamespace(remote=lambda *_: SimpleNamespace(future=lambda: failed))
    stand_in = SimpleNamespace(
        is_initialized=lambda: True,
        remote=lambda _: task,
        put=list,
        cluster_resources=dict,
        exceptions=ray.exceptions,
    )
    monkeypatch.setitem(sys.modules, "ray", stand_in)
    with pytest.raises(GasError) as caught:
        sweep("Toss", game, ray="local")
    assert caught.value is cause
