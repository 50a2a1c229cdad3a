import numpy as np
import pytest
from pytest import approx

from gas import GasError
from gas.effects import has_enough_stamina, stamina_percent, tune_stamina
from gas.movement import CharacterMovementComponent, MotionAttributeSet

DEFAULTS = {
    "WalkSpeed": 600,
    "JumpVelocity": 420,
    "Stamina": 5,
    "MaxStamina": 5,
    "StaminaRegenRate": 1,
    "StaminaDrainRate": 1,
}


def zone(entity, rate):
    return entity.apply("StaminaFlow", set_by_caller={"Data.Stamina.Rate": rate})


def test_the_set_is_made_when_it_is_missing_and_clamps(spawn):
    _, entity, mover = spawn(None, movement={})
    assert entity.attributes() == DEFAULTS
    for name in DEFAULTS:
        entity.set_base(name, -7)
    floors = {"WalkSpeed": 0, "JumpVelocity": 0.1, "Stamina": 0}
    assert entity.attributes() == {**dict.fromkeys(DEFAULTS, -7), **floors}
    assert (mover.max_walk_speed, mover.jump_velocity, stamina_percent(entity)) == (0, 0.1, 0)


def test_the_maximum_bounds_stamina_and_the_helpers_read_it(spawn):
    world, entity, _ = spawn("Scout")
    entity.set_base("Stamina", 9)
    entity.set_base("MaxStamina", 4)
    assert entity["Stamina"] == 4
    entity.set_base("Stamina", 1)
    assert stamina_percent(entity) == 0.25
    assert has_enough_stamina(entity, 1) and not has_enough_stamina(entity, 1.01)
    crowd = world.spawn_many("Scout", 2, {"MaxStamina": np.array([0, 8]), "Stamina": 2})
    assert stamina_percent(crowd).tolist() == [0, 0.25]
    assert has_enough_stamina(crowd, 2).tolist() == [False, True]


def test_a_games_own_set_is_found_by_name(spawn):
    own = {
        "attribute_sets": {"Legs": {"walkspeed": {"default": 90, "max": 150}, "JumpVelocity": 9}}
    }
    world, entity, mover = spawn(None, data=own, attribute_sets=["Legs"], sprint={})
    assert len(entity.attributes()) == 2 and mover.max_walk_speed == 90
    mover.move(1, 0)
    entity.add_tag("State.SprintRequested")
    world.advance(1)
    assert mover.speed == approx(150)


def test_the_sets_hooks_run_before_the_mover_sees_a_change(spawn):
    seen = []

    class Capped(MotionAttributeSet):
        def pre_attribute_change(self, entity, attribute, value):
            return min(value, 700) if attribute == "WalkSpeed" else value

        def post_attribute_change(self, entity, attribute, old, new):
            seen.append(CharacterMovementComponent.of(entity).max_walk_speed)

    keys = {"attribute_sets": ["Capped"], "movement": {}}
    _, entity, _ = spawn(None, code={"attribute_sets": [Capped]}, **keys)
    entity.apply("SprintBoost", set_by_caller={"Data.Sprint.Speed": 300})
    assert seen == [700]


def test_a_sprint_can_spend_another_pool_and_leaves_the_rest_alone(spawn):
    rate = {"attribute": "Mana", "add": {"set_by_caller": "Data.Stamina.Rate"}, "per_second": True}
    data = {
        "attribute_sets": {"Magic": {"Mana": {"default": 50, "min": 0, "max": 50}}},
        "effects": {"ManaFlow": {"duration": "infinite", "period": 0.5, "modifiers": [rate]}},
    }
    world, entity, mover = spawn(data=data, attribute_sets=["Magic"])
    mover.move(1, 0)
    entity.press("Input.Sprint")
    world.advance(1)
    assert (entity["Stamina"], entity["Mana"]) == approx((97, 50))
    tune_stamina(entity, effect="ManaFlow", drain=10)
    world.advance(1)
    assert (entity["Stamina"], entity["Mana"]) == approx((97, 40))


def test_the_rate_changes_in_place_and_listeners_hear_each_period(spawn):
    world, entity, mover = spawn()
    (effect,), heard = entity.active_effects(), []
    world.signals.attribute_changed.connect(lambda event: heard.append(event.new), topic="Stamina")
    mover.move(1, 0)
    entity.press("Input.Sprint")
    world.advance(0.3)
    assert heard == approx([99.7, 99.4, 99.1]) and entity.active_effects() == [effect]


def test_two_effects_in_a_zone_and_one_outside_over_100_crossings(spawn):
    world, entity, _ = spawn()
    entity.set_base("Stamina", 20)
    for _ in range(100):
        inside = zone(entity, 5)
        world.step(3)
        assert len(entity.active_effects()) == 2
        entity.remove(inside)
        world.step(3)
        assert len(entity.active_effects()) == 1
    assert entity["Stamina"] == approx(20 + 2 * 10 + 5 * 5)


def test_a_zone_that_outpaces_the_drain_prevents_exhaustion(spawn):
    world, entity, mover = spawn()
    entity.set_base("Stamina", 0.1)
    zone(entity, 4)
    mover.move(1, 0)
    entity.press("Input.Sprint")
    world.advance(2)
    assert mover.is_sprinting and entity["Stamina"] == approx(2.1)


def test_rates_are_summed_before_the_bounds_throughout_a_large_crowd(spawn):
    world, _, _ = spawn(None, movement={})
    crowd = world.spawn_many("Subject", 1400)  # 4,200 effects fall due at once
    for rate in (9, -4, -4):
        zone(crowd, rate)
    world.advance(0.1)
    assert (crowd["Stamina"] == 5).all()


def test_its_own_effect_comes_back_if_it_is_removed(spawn):
    world, entity, _ = spawn()
    entity.set_base("Stamina", 50)
    entity.remove("StaminaFlow")
    world.advance(1)
    assert entity["Stamina"] == approx(52) and entity.stacks("StaminaFlow") == 1


def test_recovery_waits_for_its_delay_after_any_decrease(spawn):
    world, fighter, _ = spawn("Fighter")
    fighter.activate("Dash")
    world.advance(1)
    fighter.activate("Dash")
    world.advance(1.5)
    assert fighter["Stamina"] == 50
    world.advance(1)
    assert fighter["Stamina"] == approx(65)


def test_flicking_does_not_beat_the_delay(spawn):
    world, fighter, mover = spawn("Fighter")
    mover.move(1, 0)
    for tick in range(60):
        fighter.set_tag("State.SprintRequested", tick % 2 == 0)
        world.step()
    assert fighter["Stamina"] == approx(95)


def test_exhaustion_need_not_be_at_zero(spawn):
    world, scout, mover = spawn("Scout", stamina={"stop_at": 2.05, "resume_at": 4})
    mover.move(1, 0)
    scout.press("Input.Sprint")
    world.advance(2.95)
    assert scout.has_tag("State.Exhausted") and scout["Stamina"] == approx(2.05)
    world.advance(1.95)
    assert not scout.has_tag("State.Exhausted") and scout["Stamina"] == approx(4)


def test_effects_change_the_rates_and_can_block_recovery(spawn):
    block = {"duration": 2, "modifiers": [{"attribute": "StaminaRegenRate", "override": 0}]}
    world, scout, _ = spawn("Scout", data={"effects": {"Winded": block}})
    scout.set_base("Stamina", 1)
    scout.apply("Winded")
    world.advance(3)
    assert scout["Stamina"] == approx(2)


def test_items_restore_stamina(spawn):
    world, runner, _ = spawn(stamina={"recovery": 0})
    runner.set_base("Stamina", 0)
    runner.apply("StaminaPotion")
    assert runner["Stamina"] == 50 and not runner.has_tag("State.Exhausted")
    runner.apply("StaminaSnack")
    world.advance(4)
    assert runner["Stamina"] == approx(70)


def test_a_shrunken_pool_still_recovers_and_a_high_threshold_is_refused(spawn):
    world, runner, _ = spawn()
    with pytest.raises(GasError, match="above Stamina's maximum"):
        tune_stamina(runner, start_at=150)
    runner.set_base("MaxStamina", 2)
    runner.set_base("Stamina", 0)
    world.advance(1)
    assert not runner.has_tag("State.Exhausted")


@pytest.mark.parametrize("archetype", ["Runner", "Fighter", "Scout"])
def test_the_owner_outlives_its_body(spawn, archetype):
    world, entity, mover = spawn(archetype)
    fresh = entity.attributes()
    mover.tune(gravity=500)
    mover.scale("mud", 0.5)
    mover.move(1, 0)
    zone(entity, 0.1)
    entity.press("Input.Sprint")
    world.advance(1)
    entity.set_base("Stamina", 0)
    entity.respawn()
    assert entity.attributes() == fresh and entity.tags() == {}
    assert [effect.name for effect in entity.active_effects()] == ["StaminaFlow"]
    assert (mover.speed, mover.max_walk_speed) == (0, fresh["WalkSpeed"])
    assert mover.settings.gravity == 500
