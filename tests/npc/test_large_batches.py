"""Thousands of brains that start together."""

import numpy as np
from npc_kit import arena


def test_they_take_their_first_turns_in_order_and_evenly():
    world, brains = arena({"Wait": {}}, stagger=True, think_rate=15)  # a thought in four ticks
    crowd = world.spawn_many("Bot", 4096)
    for tick in range(1, 5):
        world.step()
        has_thought = np.array(brains.action(crowd)) == "Wait"
        assert has_thought.tolist() == (np.arange(4096) < 1024 * tick).tolist()
