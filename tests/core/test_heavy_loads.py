"""Long lists of effects and a duration for each row take shortcuts, which must never show."""

import gc
import math
import tracemalloc

import numpy as np
import pytest

from gas import World
from gas.data import load

AMOUNT = {"set_by_caller": "Data.Amount"}
LIBRARY = load(
    {
        "attribute_sets": {"Stats": {"Power": 10, "Stored": 0}},
        "effects": {
            "Plus": {
                "duration": {"set_by_caller": "Data.Seconds"},
                "modifiers": [{"attribute": "Power", "add": AMOUNT}],
                "granted_tags": ["Buffed"],
            },
            "Double": {
                "duration": "infinite",
                "modifiers": [{"attribute": "Power", "multiply": 2}],
            },
            "Late": {
                "duration": "infinite",
                "modifiers": [{"attribute": "Power", "add": 1000, "channel": 1}],
                "active_while": {"none": ["Muted"]},
            },
            "Sample": {
                "duration": "infinite",
                "period": 0.25,
                "modifiers": [
                    {"attribute": "Stored", "add": {"attribute": "Power", "snapshot": False}}
                ],
            },
        },
        "tags": ["Muted"],
        "archetypes": {"Unit": {"attribute_sets": ["Stats"]}},
    }
)


def plus(unit, amount, seconds):
    return unit.apply("Plus", set_by_caller={"Data.Amount": amount, "Data.Seconds": seconds})


def test_a_long_list_of_modifiers_is_right_after_every_kind_of_change():
    world, random = World(LIBRARY), np.random.default_rng(0)
    boss, amounts, saved = world.spawn("Unit"), {}, None
    boss.apply("Late")
    for _ in range(600):
        move, amount = random.integers(12), float(random.integers(1, 50))
        chosen = list(amounts)[random.integers(len(amounts))] if amounts else None
        if move == 0 and chosen:
            chosen.remove()
            del amounts[chosen]
        elif move == 1 and chosen:
            chosen.set_by_caller({"Data.Amount": amount})
            amounts[chosen] = amount
        elif move == 2:
            boss.remove("Double") or boss.apply("Double")
        elif move == 3:
            boss.set_tag("Muted", not boss.has_tag("Muted"))
        elif move == 4:
            boss.set_base("Power", amount)
        elif move == 5 and saved and random.random() < 0.3:
            world.restore(saved[0])
            amounts = dict(saved[1])
        elif move == 5:
            saved = world.snapshot(), dict(amounts)
        else:
            amounts[plus(boss, amount, 100)] = amount
        doubled = (boss.base("Power") + sum(amounts.values())) * 2 ** boss.stacks("Double")
        assert boss["Power"] == doubled + (0 if boss.has_tag("Muted") else 1000)
    assert len(amounts) > 100


@pytest.mark.parametrize("listened", [False, True])
@pytest.mark.parametrize("tick_rate", [1, 60])
def test_each_row_expires_at_its_own_time_between_periods(tick_rate, listened):
    world = World(LIBRARY, tick_rate)
    crowd, removals = world.spawn_many("Unit", 200), []
    seconds = np.append(np.random.default_rng(1).uniform(0.01, 3, 196), [0.25, 1, 1.5, 2])
    if listened:
        world.signals.effect_removed.connect(removals.append)
    crowd.apply("Sample")
    plus(crowd, 1, seconds)
    world.advance(2)
    assert crowd.has_tag("Buffed").tolist() == (seconds > 2).tolist()
    world.advance(2)
    # Sixteen samples of 10, and 1 more for each that fell within the buff.
    assert crowd["Stored"].tolist() == [160 + math.floor(length / 0.25) for length in seconds]
    assert [event.time for event in removals] == pytest.approx(sorted(seconds) * listened)


def test_a_jump_in_time_stops_for_expiries_between_ticks():
    world = World(LIBRARY)
    crowd = world.spawn_many("Unit", 3)
    plus(crowd, 1, [100.003, 200.007, 5000])
    world.advance(3600)
    assert crowd["Power"].tolist() == [10, 10, 11]


def test_memory_stays_flat_under_churn():
    world = World(LIBRARY)

    def churn(rounds):
        for _ in range(rounds):
            crowd = world.spawn_many("Unit", 20)
            crowd.apply("Sample")
            plus(crowd, 1, np.linspace(0.1, 500, 20))
            world.advance(0.5)
            world.restore(world.snapshot())
            world.despawn(crowd)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        settled = churn(40)
        assert churn(160) - settled < 20_000
    finally:
        tracemalloc.stop()
