"""A loaded world has the ground that the saved one had."""

import numpy as np
import pytest

from gas import GasError, World
from gas.data import load
from gas.movement import CharacterMovementComponent, Movement, Terrain

LIBRARY = load({"terrains": {"Cell": {"map": "..#"}, "Hall": {"map": "......#", "default": True}}})
BY_HAND = Terrain(100, walls=np.array([[0, 0, 0, 1]]), heights=np.array([[0, 10, 20, 0]]))


def saved_on(terrain, path):
    world = World(LIBRARY)
    world.system(Movement).terrain = terrain
    runner = world.spawn("Runner", position=(50, 50))
    CharacterMovementComponent.of(runner).move(1, 0)
    world.save(path)
    return runner.id


@pytest.mark.parametrize(
    ("terrain", "x", "z"), [("Cell", 200, 0), (BY_HAND, 300, 20), (None, 1285, 0)]
)
def test_walls_and_heights_are_there_after_a_load(terrain, x, z, tmp_path):
    runner = saved_on(terrain, tmp_path / "save")
    world = World.load(tmp_path / "save", LIBRARY)
    world.advance(5)
    position = CharacterMovementComponent.of(world.entity(runner)).position
    assert position[0] == pytest.approx(x, rel=0.01) and position[2] == z


def test_a_terrain_that_a_patch_removed_stops_the_load(tmp_path):
    saved_on("Cell", tmp_path / "save")
    with pytest.raises(GasError, match="unknown terrain 'Cell'"):
        World.load(tmp_path / "save", load())
