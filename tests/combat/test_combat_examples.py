"""The examples run to their ends."""

import runpy
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_duel_is_fought_to_the_death_without_movement(capsys):
    source = EXAMPLES / "duel" / "main.py"
    runpy.run_path(str(source), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    assert "Witch takes 8 Damage.Physical" in lines[0]
    assert "Witch uses nothing" in lines[1]  # stunned
    assert "was killed by" in lines[-1]
    assert "movement" not in source.read_text(encoding="utf-8")
