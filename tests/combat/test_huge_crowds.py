"""Past some tens of thousands, questions are answered by place. The answers keep their order."""

import numpy as np

from gas import World
from gas.data import load
from gas.movement import Space


def test_each_asker_gets_its_own_neighbours():
    world = World(load({"archetypes": {"Post": {"movement": True, "space": True}}}))
    # Rows of four, 1 apart, on spots that are 100 apart and in no order.
    spots = np.repeat(np.random.default_rng(0).permutation(15_200), 4)
    places = np.column_stack([spots % 125 * 100 + np.arange(len(spots)) % 4, spots // 125 * 100])
    crowd = world.spawn_many("Post", len(spots), position=places)
    askers, space = crowd[::8], world.system(Space)
    near = space.within(askers, 10, limit=2)
    assert near.asker.tolist() == np.repeat(np.arange(len(askers)), 2).tolist()
    assert near.found.ids.tolist() == (askers.ids[:, None] + [1, 2]).ravel().tolist()
    assert near.distance.tolist() == [1, 2] * len(askers)
