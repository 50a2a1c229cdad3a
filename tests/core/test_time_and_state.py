"""The clock, the host's loop, snapshots and handles."""

import numpy as np
import pytest
from core_kit import another, library_of, listen, solo, wait

from gas import GasError, Reason, World

GAME = {
    "effects": """
    Drip: {duration: infinite, period: 0.07, modifiers: {attribute: Power, add: 1}}
    Rare: {duration: infinite, period: 600, modifiers: {attribute: Power, add: 1}}
    Up: {duration: 1, modifiers: {attribute: Speed, add: 5}, granted_tags: X}""",
    "abilities": "Cast: {cast_time: 1, cooldown: 2, target_effects: Up}",
}
LIBRARY = library_of(**GAME)


def dripping(**options):
    hero = World(LIBRARY, **options).spawn("Hero")
    hero.apply("Drip")
    return hero


@pytest.mark.parametrize("tick_rate", [1, 30, 60, 144, 11])
def test_periods_never_drift_at_any_tick_rate(tick_rate):
    hero = dripping(tick_rate=tick_rate)
    hero.world.step(7 * tick_rate)
    assert hero["Power"] == 110 and hero.world.time == pytest.approx(7)


def test_a_timer_fires_on_the_first_tick_at_or_after_its_time():
    hero = dripping()
    assert hero.world.tick_rate == 60
    hero.world.step(4)  # 0.0667 s
    assert hero["Power"] == 10
    hero.world.step()
    assert hero["Power"] == 11


def test_the_frame_rate_never_changes_a_result():
    checksums = set()
    for frames in (1, 3, 60, 144, 1000):
        world = dripping().world
        assert sum(world.advance(2 / frames) for _ in range(frames)) == 120
        checksums.add(world.checksum())
    world = dripping().world
    for _ in range(120):
        world.step()
    assert checksums == {world.checksum()}


def test_a_jump_of_years_costs_only_its_events():
    hero = World(LIBRARY, tick_rate=10_000).spawn("Hero")
    hero.apply("Rare")
    wait(hero, 3600)
    assert hero["Power"] == 16
    hero.remove("Rare")
    wait(hero, 1e8)
    assert hero.world.time == 1e8 + 3600


def test_pause_and_time_scale_shape_advance_and_not_step():
    world = World(LIBRARY, tick_rate=10)
    world.paused = True
    assert world.advance(5) == 0
    world.step(2)
    world.paused, world.time_scale = False, 0.5
    assert (world.advance(1), world.tick) == (5, 7)


def test_time_beyond_the_cap_on_catching_up_is_dropped():
    world = World(LIBRARY, tick_rate=10, max_catch_up=3)
    assert [world.advance(seconds) for seconds in (5.05, 0, 0.05)] == [3, 0, 1]


def test_the_fraction_of_a_tick_is_there_for_drawing_and_is_rewound():
    world = World(LIBRARY, tick_rate=10)
    world.advance(0.125)
    snapshot = world.snapshot()
    world.advance(0.075)
    assert (world.tick, world.tick_fraction) == (2, pytest.approx(0))
    world.restore(snapshot)
    assert (world.tick, world.tick_fraction) == (1, pytest.approx(0.25))


def test_each_entity_has_its_own_seeded_stream_which_is_part_of_its_state():
    def draws(seed, disturb):
        world = World(LIBRARY, seed=seed)
        first, second = world.spawn_many("Hero", 2)
        if disturb:
            second.random()
            snapshot = world.snapshot()
            first.random()
            world.restore(snapshot)
        return [first.random(), first.random(), world.spawn("Hero").random()]

    assert draws(1, False) == draws(1, True) != draws(2, False)
    assert len(set(draws(1, False))) == 3


def test_worlds_that_share_a_library_share_nothing_else():
    first, second = dripping(), dripping()
    wait(first, 1)
    assert (second["Power"], second.world.time) == (10, 0) and first != second


def test_a_restored_world_tracks_the_original_and_sends_no_signal():
    hero = dripping()
    world = hero.world
    hero.activate("Cast", hero)
    wait(hero, 0.5)
    snapshot, futures = world.snapshot(), []
    changes = listen(world.signals.attribute_changed, "time", "new", topic="Speed")
    for _ in range(2):
        another(hero).apply("Drip")
        wait(hero, 1)
        futures.append(world.checksum())
        world.restore(snapshot)
        assert (hero["Speed"], hero.has_tag("X"), len(world.entities())) == (100, False, 1)
    assert futures[0] == futures[1] != world.checksum() and changes == [(1, 105)] * 2


@pytest.mark.parametrize(
    "change",
    [
        lambda hero: hero.set_base("Mana", 99),
        lambda hero: hero.add_tag("Y"),
        lambda hero: hero.press("Y"),
        lambda hero: hero.random(),
        lambda hero: hero.world.step(),
        lambda hero: hero.active_effects("Up")[0].extend(0.01),
        lambda hero: hero.reduce_cooldown("Cast", 0.01),
        lambda hero: hero.set_level("Cast", 2),
        lambda hero: hero.cancel(),
    ],
)
def test_the_checksum_notices(change):
    hero = dripping()
    hero.apply("Up")
    hero.activate("Cast", hero)
    before = hero.world.checksum()
    change(hero)
    assert hero.world.checksum() != before


def test_handles_compare_and_hash_by_identity_in_the_world():
    hero = dripping()
    world, effect, run = hero.world, hero.apply("Up"), hero.activate("Cast", hero)
    assert len({hero, world.entity(hero.id), world.entities()[0], effect.owner}) == 1
    assert {effect, run} == {*hero.active_effects("Up"), *hero.active_abilities()}
    assert effect != hero.apply("Up") and hero != another(hero)
    assert len({world.entities(), world.entities("Hero")}) == 1 != len(world.entities())


def test_a_handle_never_comes_to_mean_something_else():
    hero = dripping()
    effect, other = hero.apply("Up"), another(hero)
    effect.remove()
    hero.world.despawn(other)
    heir, newer = another(hero), hero.apply("Up")
    assert (effect.remove(), hero.remove(effect), effect.stacks, effect.remaining) == (0, 0, 0, 0)
    assert newer.is_active and heir.id != other.id and not other.exists


def test_a_restore_revives_old_handles_and_kills_those_from_the_abandoned_future():
    hero = dripping()
    world, old = hero.world, hero.apply("Up")
    snapshot = world.snapshot()
    ghost, lost = another(hero), hero.apply("Up")
    world.despawn(hero)
    world.restore(snapshot)
    twin, found = another(hero), hero.apply("Up")
    assert hero.exists and old.is_active and twin.id == ghost.id
    assert not ghost.exists and ghost != twin and not lost.is_active and lost != found
    assert hero.activate("Cast", ghost).reason is Reason.DESPAWNED


def test_a_despawned_entity_refuses_changes_and_cannot_be_read():
    hero = dripping()
    gone = another(hero)
    hero.world.despawn(gone)
    refusals = gone.apply("Up"), gone.activate("Cast", hero), hero.activate("Cast", gone)
    assert [refusal.reason for refusal in refusals] == [Reason.DESPAWNED] * 3
    assert gone.remove("Up") == 0 and hero.apply("Up", source=gone)
    for read in (lambda: gone["Health"], lambda: gone.has_tag("X"), gone.active_effects):
        with pytest.raises(GasError, match="no longer exists"):
            read()
    with pytest.raises(GasError, match="no entity has the id"):
        hero.world.entity(gone.id)


def test_a_crowd_keeps_its_length_and_gives_read_only_copies():
    world = solo(**GAME).world
    crowd = world.spawn_many("Hero", 4, {"Power": np.arange(4)})
    before = crowd["Power"]
    world.despawn(crowd[1])
    heir = world.spawn("Hero")
    crowd.set_base("Power", crowd.exists * 7)
    assert crowd.apply("Up").tolist() == [True, False, True, True]
    np.testing.assert_equal(crowd["Power"], [7, np.nan, 7, 7])
    assert before.tolist() == [0, 1, 2, 3] and not before.flags.writeable
    assert heir["Power"] == 10 and heir not in crowd and crowd[-1] in crowd


def test_a_crowd_is_narrowed_by_a_mask_a_slice_or_indices():
    crowd = World(LIBRARY).spawn_many("Hero", 4, {"Power": np.arange(4)})
    for key in (crowd["Power"] > 1, slice(2, None), [2, 3]):
        assert crowd[key]["Power"].tolist() == [2, 3]
    nobody = crowd[crowd["Power"] > 9]
    assert len(nobody.apply("Up")) == len(nobody.activate("Cast", nobody)) == len(nobody.cancel())


def test_an_entity_that_is_in_a_crowd_twice_is_called_twice():
    hero = solo(**GAME)
    twice = hero.world.crowd([hero, hero])
    assert twice.apply("Up").all() and twice.activate("Cast", hero).tolist() == [True, False]
    assert (twice.remove("Up").tolist(), twice.cancel().tolist()) == ([2, 0], [1, 0])


def test_casters_in_one_crowd_that_hit_each_other_do_so_in_turn():
    world = solo(
        effects="""
        Sap: {modifiers: {attribute: Power, add: -1}}
        Hit: {modifiers: {attribute: Health, add: {attribute: Power, of: source, coefficient: -1}}}
        """,
        abilities="Jab: {target_effects: [Sap, Hit]}",
    ).world
    for casters, targets, healths in (
        ([1, 2], [0, 1], [90, 90, 100]),
        ([0, 1], [1, 2], [100, 90, 91]),
    ):
        crowd = world.spawn_many("Hero", 3)
        crowd[casters].activate("Jab", crowd[targets])
        assert crowd["Health"].tolist() == healths
