import pytest

from gas.tools.cli import main

GAME = """
attribute_sets:
  Energy:
    MaxMana: 50
    Mana: {default: MaxMana, min: 0, max: MaxMana}
effects:
  Zap: {executions: [{Damage: {amount: 30}}]}
  Singe:
    duration: 2
    period: 1
    modifiers: [{attribute: Health, add: -5}]
    granted_tags: [State.Singed]
  Gamble: {chance: 0.5, executions: [{Damage: 100}]}
abilities:
  Zap: {cost: {Mana: 10}, cooldown: 1, target_effects: [Zap], targeting: {range: 500}}
  Ignite: {cast_time: 0.5, target_effects: [Singe]}
  Gamble: {target_effects: [Gamble]}
archetypes:
  Wizard:
    extends: Runner
    attribute_sets: [Energy]
    abilities: [Zap, Ignite, Gamble]
    combat: true
  Dummy: {movement: true, combat: true}
scenarios:
  Practice:
    duration: 10
    tick_rate: 10
    groups:
      Hero:
        archetype: Wizard
        player: true
        inputs: [{at: 1, every: 0.5, activate: Zap, target: Dummy}]
      Dummy: {archetype: Dummy, position: [300, 0]}
  Toss:
    extends: Practice
    duration: 1
    groups:
      Hero: {archetype: Wizard, inputs: [{at: 0.5, activate: Gamble, target: Dummy}]}
"""
"""In Practice, Zap lands at 1, 2, 3 and 4 s, and is refused in between."""


@pytest.fixture
def game(tmp_path, monkeypatch):
    folder = tmp_path / "game"
    folder.mkdir()
    (folder / "game.yaml").write_text(GAME)
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def gas_command(capsys):
    def run(*arguments, status=0):
        found = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed.err if status else printed.out

    return run
