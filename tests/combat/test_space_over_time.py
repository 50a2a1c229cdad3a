"""Queries stay exact while the entities move, whatever was worked out in earlier ticks."""

import numpy as np
import pytest

from gas import World
from gas.data import load
from gas.movement import CrowdMovement, Space


@pytest.mark.parametrize("radius", [60, 400])
def test_queries_follow_a_moving_crowd(radius):
    world, random = World(load()), np.random.default_rng(3)
    crowd = world.spawn_many("Runner", 150, position=random.uniform(0, 1500, (150, 2)))
    movers, space = CrowdMovement.of(crowd), world.system(Space)
    movers.move(*random.normal(size=(2, 150)))
    crowd.set_tag("State.SprintRequested")
    for tick in range(30):
        world.step()
        if tick == 20:
            CrowdMovement.of(crowd[:3]).teleport(movers.position[-3:] + 5)
        places = movers.position[:, :2]
        gaps = np.linalg.norm(places[:, None] - places, axis=2) + np.diag([np.inf] * 150)
        nearest = np.where(gaps.min(axis=1) <= radius, crowd.ids[gaps.argmin(axis=1)], 0)
        assert (space.nearest(crowd, radius).ids == nearest).all()
        assert (space.count(crowd, radius) == (gaps <= radius).sum(axis=1)).all()


def test_a_crowd_too_large_for_the_cache_finds_its_own_neighbours():
    """Groups of any size, each far from the next, in no order."""
    world = World(load({"archetypes": {"Post": {"movement": True}}}))
    group = np.random.default_rng(0).integers(50_000, size=152_000)
    places = np.column_stack([group % 250, group // 250]) * 1000.0 + 10
    posts = world.spawn_many("Post", len(group), position=places)
    counts = world.system(Space).count(posts[:20_000], 100)
    assert (counts == np.bincount(group)[group[:20_000]] - 1).all()
