import re
import runpy
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "train_policy" / "main.py"


def test_a_short_training_beats_chance_on_a_new_seed(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["main.py", "--arenas=32", "--generations=3"])
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    rewards = dict(re.findall(r"(random|trained): reward (\S+),", capsys.readouterr().out))
    assert float(rewards["trained"]) > float(rewards["random"]) + 0.5
