"""A save made in mid-cast, mid-jump and mid-poison goes on to one checksum in other processes.

GAS_OTHER_PYTHONS lists more interpreters, separated as in PATH. Each is `PYTHON`, or
`PYTHON=FOLDER` to import gas from that folder: a checkout (interpreted), or a build.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from saga import GOBLIN, HERO, LIBRARY, in_the_thick_of_it

import gas
from gas import World
from gas.movement import CharacterMovementComponent

HERE = f"{sys.executable}={Path(gas.__file__).parents[1]}"
OTHERS = [entry for entry in os.environ.get("GAS_OTHER_PYTHONS", "").split(os.pathsep) if entry]
CHILD = """
import sys, saga, gas
world = gas.World.load(sys.argv[1], saga.LIBRARY)
world.step(7)
world.save(sys.argv[1])
world.step(293)
fresh = saga.in_the_thick_of_it()
fresh.step(300)
print(world.checksum(), fresh.checksum(), gas.saving.fingerprint(saga.LIBRARY))
print(sys.version.split()[0], "compiled" if gas.COMPILED else "interpreted")
"""


@pytest.mark.parametrize(("hash_seed", "python"), list(enumerate([HERE, HERE, *OTHERS], 1)))
def test_a_save_goes_there_and_back(hash_seed, python, tmp_path):
    world, path = in_the_thick_of_it(), tmp_path / "slot.gas"
    hero = world.entity(HERO)
    assert hero.is_running("Fireball") and not CharacterMovementComponent.of(hero).on_ground
    assert world.entity(GOBLIN).has_tag("State.Poisoned")
    world.save(path)
    world.step(300)

    executable, _, folder = python.partition("=")
    search = os.pathsep.join(filter(None, (folder, str(Path(__file__).parent))))
    environment = {**os.environ, "PYTHONHASHSEED": str(hash_seed), "PYTHONPATH": search}
    command = [executable, "-c", CHILD, path]
    child = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert child.returncode == 0, child.stderr
    print(child.stdout)
    assert child.stdout.split()[:3] == [world.checksum()] * 2 + [gas.saving.fingerprint(LIBRARY)]

    returned = World.load(path, LIBRARY)
    returned.step(293)
    assert returned.checksum() == world.checksum()
