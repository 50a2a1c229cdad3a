"""`gas` stays small, and a game's own modules cannot clash with it."""

import subprocess
import sys

import gas

NAMES = """
COMPILED Ability AbilityDefinition AbilitySetDefinition AbilitySystemComponent ActiveAbility
ActiveEffect ArchetypeDefinition Attribute AttributeDefinition AttributeMagnitude AttributeSet
Calculation Condition Context Cooldown Crowd Definition DefinitionError Direction EffectDefinition
EffectQuery EffectSpec EventLog ExecutedModifier Execution Explanation GasError Library Magnitude
ModifierDefinition Point Reason Refusal SetByCaller Snapshot System TagQuery World
""".split()


def test_the_names_are_pinned_and_each_one_is_there():
    assert sorted(gas.__all__) == sorted(NAMES)
    assert [name for name in NAMES if not hasattr(gas, name)] == []


def test_it_runs_beside_a_game_with_modules_of_the_same_names(tmp_path):
    for name in ("effects", "abilities", "movement", "data", "npc", "net", "tools"):
        (tmp_path / f"{name}.py").write_text("OWNER = 'the game'")
    (tmp_path / "main.py").write_text(
        "import abilities, effects, gas, gas.data, gas.net\n"
        "runner = gas.World(gas.data.load()).spawn('Runner')\n"
        "print(abilities.OWNER, effects.OWNER, runner['Stamina'])"
    )
    game = subprocess.run([sys.executable, tmp_path / "main.py"], capture_output=True, text=True)
    assert game.stdout == "the game the game 100.0\n", game.stderr
