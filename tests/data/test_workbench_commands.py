"""`gas new`, `gas check` and `gas schema`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

import gas.data
from gas.data import check, load_game
from gas.tools.cli import main

ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(gas.__file__).parent.parent)}


def test_a_new_game_checks_passes_its_test_and_fits_its_schema(write, capsys):
    assert main(["new", "my game"]) == 0
    assert main(["check", "--strict", "my game"]) == 0
    assert capsys.readouterr().out.endswith("No problems\n")
    assert main(["run", "my game"]) == 0
    assert "Goblin" in capsys.readouterr().out
    tested = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd="my game", env=ENVIRONMENT)
    assert tested.returncode == 0
    for file in Path("my game").rglob("*.yaml"):
        named = file.read_text().splitlines()[0].removeprefix("# yaml-language-server: $schema=")
        schema = json.loads((file.parent / named).read_text())
        jsonschema.Draft202012Validator(schema).validate(yaml.safe_load(file.read_text()))
    assert "Burn" in schema["$defs"]["effects.name"]["examples"]


def test_new_overwrites_nothing(write, capsys):
    write("game/README.md", "mine")
    assert main(["new", "game"]) == 1
    assert "already in use" in capsys.readouterr().err
    assert [file.read_text() for file in Path("game").iterdir()] == ["mine"]


def test_check_shows_each_error_over_its_line(write, capsys):
    write("a.yaml", "effects:\n  Glow: {duraton: 2}\n  Dim: {extends: Glwo}")
    assert main(["check"]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "a.yaml:2:10: error: effects.Glow.duraton: unknown key 'duraton'; did you mean 'duration'?",
        "      Glow: {duraton: 2}",
        "             ^",
        "a.yaml:3:18: error: effects.Dim.extends: unknown effect 'Glwo'; did you mean 'Glow'?",
        "      Dim: {extends: Glwo}",
        "                     ^",
        "2 errors",
    ]


def test_a_files_control_codes_do_not_reach_the_terminal(write, capsys):
    write("a.yaml", '"\\e[2J": 1')
    write("b.csv", "Name,1\nA,\x1b[2J")
    assert main(["check"]) == 1
    assert "\x1b" not in capsys.readouterr().out


def test_check_reports_broken_scripts_with_the_rest_and_no_traceback(write, capsys):
    write("scripts/a.py", "def oops(:\n")
    write("scripts/b.py", "from gas import Ability\nclass Zap(Ability):\n    speed: int = nope")
    write("scripts/c.py", "import sys\nsys.exit(3)")
    write("z.yaml", "abilities: {Zap: {params: {speed: 1}, coldown: 1}}")
    assert main(["check"]) == 1
    heads = [line for line in capsys.readouterr().out.splitlines() if "error:" in line]
    assert [head.replace("\\", "/").split(": ")[0::2][:2] for head in heads] == [
        ["scripts/a.py:1:10", "SyntaxError"],
        ["scripts/b.py:3:18", "NameError"],
        ["scripts/c.py:2:1", "SystemExit"],
        ["z.yaml:1:39", "abilities.Zap.coldown"],
    ]


def test_check_reports_a_system_that_raises(write, capsys):
    code = """
        from gas import System
        class Weather(System):
            name = "weather"
            @classmethod
            def check(cls, library):
                return 1 / 0
        """
    write("scripts/weather.py", code)
    assert main(["check"]) == 1
    assert "weather.py:6:16: error: ZeroDivisionError" in capsys.readouterr().out


def test_two_games_keep_their_own_scripts_however_those_import_each_other(write):
    for game, speed in (("one", 1), ("two", 2)):
        base = f"from gas import Ability\nclass Spell(Ability):\n    speed: int = {speed}"
        write(f"{game}/scripts/base.py", base)
        write(f"{game}/scripts/a.py", "from base import Spell\nclass A(Spell): ...")
        write(f"{game}/scripts/b.py", "from scripts.base import Spell\nclass B(Spell): ...")
        write(f"{game}/scripts/more/c.py", "from ..base import Spell\nclass C(Spell): ...")
        write(f"{game}/scripts/d.py", "from gas import Ability\nclass _Hidden(Ability): ...")
    path = list(sys.path)
    for game, speed in (("one", 1), ("two", 2)):
        library = load_game(game)
        assert [library.scripts[name].speed for name in ("A", "B", "C", "Spell")] == [speed] * 4
        assert "_Hidden" not in library.abilities
    assert sys.path == path


def test_load_runs_no_script(write):
    write("game/scripts/a.py", "raise RuntimeError")
    assert gas.data.load("game")


POOL = "attribute_sets: {Magic: {MaxMana: 50, Mana: {max: MaxMana}}}\n"
WARNINGS = {
    "effects: {A: {duration: 1, modifiers: {attribute: MaxHealth, multiply_additive: 0.2}}}": (
        "1:62: effects.A.modifiers[0].multiply_additive: this is a factor, where 1 changes "
        "nothing; for +20% write 1.2"
    ),
    "effects: {A: {duration: 1, period: 2}}": (
        "1:28: effects.A.period: the period, 2 s, is longer than the duration, 1 s"
    ),
    POOL + "abilities: {A: {cost: {Mana: 60}}}": (
        "2:24: abilities.A.cost.Mana: 60 is more than any pool of Mana holds"
    ),
    POOL + "abilities: {A: {cost: {Mana: 40}}}\n"
    "archetypes: {Imp: {attribute_sets: Magic, attributes: {MaxMana: 9}, abilities: A}}": (
        "2:24: abilities.A.cost.Mana: A costs 40 Mana, and Imp holds at most 9"
    ),
    POOL + "abilities: {A: {cost: {Mana: 40}}}\narchetypes: {Imp: {abilities: A}}": (
        "2:24: abilities.A.cost.Mana: A costs 40 Mana, and Imp has none"
    ),
    "tags: [Mood.Calm]\nabilities: {A: {required_tags: [Mood.Calm]}}": (
        "2:33: abilities.A.required_tags[0]: no definition or script grants Mood.Calm"
    ),
    "effects: {A: {duration: 1, granted_tags: [State.Stuned]}}": (
        "1:43: effects.A.granted_tags[0]: nothing asks about State.Stuned; did you mean 'State.Stu"
    ),
    "attribute_sets: {Vitals: {MaxHealth: 5}}": (
        "1:18: attribute_sets.Vitals: replaces the stock Vitals and drops Health"
    ),
}


@pytest.mark.parametrize("text", WARNINGS)
def test_each_warning(write, text):
    (warning,) = check(write("f.yaml", text))
    assert str(warning).startswith(f"f.yaml:{WARNINGS[text]}")


def test_a_folder_with_nothing_in_it_draws_a_warning(write):
    assert "no definitions here" in check(".")[0].message


def test_a_warning_fails_only_a_strict_check(write):
    write("f.yaml", "effects: {A: {duration: 1, period: 2}}")
    assert (main(["check"]), main(["check", "--strict"])) == (0, 1)


def test_what_only_looks_like_those_draws_no_warning(write):
    write("scripts/moods.py", "CALM = 'Mood.Calm'")
    text = """
        tags: [Mood.Calm]
        attribute_sets: {Magic: {MaxMana: 50, Mana: {max: MaxMana}}}
        effects:
          A: {duration: 2, period: 2, granted_tags: [Mood.Cross.Very]}
          B: {duration: 1, modifiers: {attribute: MaxMana, multiply_additive: 0.8}}
        abilities: {A: {cost: {Mana: 60}, required_tags: Mood.Calm, blocked_tags: Mood.Cross}}
        archetypes: {Elder: {attribute_sets: Magic, attributes: {MaxMana: 60}, abilities: A}}
        """
    write("f.yaml", text)
    assert check(".") == []


@pytest.fixture
def schema(write, capsys):
    code = """
        from pydantic import Field
        from gas import Definition, System
        class Recipe(Definition):
            minutes: float = Field(default=1, description="Minutes in the oven.")
        class Cooking(System):
            name = "cooking"
            settings = Recipe
            sections = {"recipes": Recipe}
        """
    write("scripts/cooking.py", code)
    assert main(["schema", "."]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_schema_accepts_the_stock_files_the_recorded_cases_and_short_forms(schema):
    validator = jsonschema.Draft202012Validator(schema)
    for file in (Path(gas.data.__file__).parent / "stock").glob("*.yaml"):
        validator.validate(yaml.safe_load(file.read_text()))
    cases = (Path(__file__).parent.parent / "cases" / "effects.jsonl").read_text().splitlines()
    for line in cases[::10]:
        validator.validate(json.loads(line)["definitions"])
    validator.validate(
        {
            "curves": {"Ramp": {"1": 2}},
            "attribute_sets": {"Vitals": {"extends": "Vitals", "Luck": 3}},
            "effects": {"A": {"granted_tags": "B", "apply_if": ["B"], "on_end": "A"}, "B": None},
            "recipes": {"Stew": {"minutes": 3}},
            "archetypes": {"Cook": {"cooking": {"minutes": 2}, "regeneration": {"Health": 1}}},
        }
    )


def test_the_schema_refuses_mistakes_and_describes_keys(schema):
    validator = jsonschema.Draft202012Validator(schema)
    for wrong in (
        {"efects": {}},
        {"effects": {"A": {"duraton": 1}}},
        {"effects": {"A": {"stacking": {"by": "magic"}}}},
        {"effects": {"A": {"apply_if": {"nome": ["B"]}}}},
        {"recipes": {"Stew": {"minutes": "soon"}}},
        {"archetypes": {"Cook": {"cooking": {"hours": 2}}}},
        {"archetypes": {"Cook": {"cookng": True}}},
    ):
        assert not validator.is_valid(wrong), wrong
    assert schema["$defs"]["Recipe"]["properties"]["minutes"]["description"].startswith("Minutes")


def test_help_imports_nothing_heavy():
    code = "import sys, gas.tools.cli as c; c.main([]); print(set(sys.modules))"
    shown = subprocess.check_output([sys.executable, "-c", code], env=ENVIRONMENT, text=True)
    assert "check" in shown
    assert not [name for name in ("'numpy'", "'pydantic'", "'yaml'") if name in shown]
