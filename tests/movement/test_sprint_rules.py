import pytest
from pytest import approx

from gas import EventLog, GasError, Reason
from gas.movement import CharacterMovementComponent, Sprinting


@pytest.fixture
def fighter(spawn):
    """A Fighter at a full sprint, with the button down."""
    world, entity, mover = spawn("Fighter")
    mover.move(1, 0)
    entity.press("Input.Sprint")
    world.advance(1)
    return world, entity, mover


def tap(world, entity, ticks=3):
    entity.press("Input.Sprint")
    world.step(ticks)
    entity.release("Input.Sprint")


def test_a_fighters_defaults(spawn):
    _, entity, mover = spawn("Fighter")
    sprint = mover.sprint_settings
    assert (sprint.blend, sprint.min_strength, sprint.max_angle) == (0.35, 0.5, 180)
    assert (sprint.latch_seconds, mover.settings.stop_grace) == (0.25, 0.2)
    assert sprint.blocked_tags == ["State.Blocking", "State.Encumbered", "State.Overburdened"]
    assert {a.name for a in entity.abilities()} == {"Sprint", "Dash", "Jump", "Crouch"}


def test_the_checks_come_in_order(spawn):
    world, entity, mover = spawn("Fighter", sprint={"max_angle": 75}, movement={"facing": "fixed"})
    entity.set_base("Stamina", 0)
    entity.add_tag("State.Blocking")
    mover.teleport((0, 0, 5000))
    mover.move(0, 0.3)
    for reason, mend in (
        ("lacks State.SprintRequested", lambda: entity.press("Input.Sprint")),
        ("in the air", lambda: mover.teleport((0, 0))),
        ("stick is at 0.3", lambda: mover.move(0, 0.5)),
        ("more than 75 degrees", lambda: mover.face(15)),
        ("has State.Blocking", lambda: entity.remove_tag("State.Blocking")),
        ("exhausted", lambda: [entity.set_base("Stamina", value) for value in (10, 9)]),
        ("too little stamina", lambda: entity.set_base("Stamina", 10)),
    ):
        world.step()
        assert reason in mover.why_not_sprinting() and not mover.is_sprinting
        assert mover.is_sprint_requested == ("lacks" not in reason)
        mend()
    world.step()
    assert mover.is_sprinting and mover.why_not_sprinting() is None


def test_it_sprints_at_once_and_eases_up_and_down_in_a_line(spawn):
    world, entity, mover = spawn("Fighter")
    mover.move(1, 0)
    entity.add_tag("State.SprintRequested")
    world.step(7)
    assert entity.has_tag("State.Sprinting") and mover.pace == approx(250 + 350 / 3)
    world.step(14)
    assert mover.max_walk_speed == 600
    entity.remove_tag("State.SprintRequested")
    world.step(7)
    assert not entity.has_tag("State.Sprinting") and mover.pace == approx(600 - 350 / 3)


def test_a_root_costs_nothing_and_the_ease_goes_on_beneath_it(spawn):
    world, entity, mover = spawn("Fighter")
    mover.move(1, 0)
    mover.scale("attack", 0)
    entity.press("Input.Sprint")
    world.step(14)
    assert (mover.speed, entity["Stamina"]) == (0, 100)
    assert mover.why_not_sprinting() == "it is held at speed 0"
    mover.remove_modifiers("attack")
    assert mover.max_walk_speed == approx(250 + 350 * 2 / 3)


def test_a_quick_tap_latches_until_a_stop(spawn):
    world, entity, mover = spawn("Fighter")
    stops = []
    world.signals.event.connect(lambda e: stops.append(e.time), topic="Event.Movement.Stopped")
    mover.move(1, 0)
    tap(world, entity, 14)
    mover.move(0, 0)
    world.step(11)  # within the grace
    mover.move(1, 0)
    world.step(35)
    assert mover.is_sprinting and not mover.has_stopped
    mover.move(0, 0)
    world.step(12)
    assert mover.has_stopped and not mover.is_sprint_requested and stops == approx([1.2])


def test_a_second_press_ends_a_latched_sprint_and_a_restart_does_not(spawn):
    world, entity, mover = spawn("Fighter")
    mover.move(1, 0)
    tap(world, entity)
    assert entity.activate("Sprint").reason is Reason.RUNNING
    world.advance(1)
    assert mover.is_sprinting
    tap(world, entity)
    world.step()
    assert not mover.is_sprinting and not entity.is_running("Sprint")


@pytest.mark.parametrize(("archetype", "ticks"), [("Fighter", 15), ("Runner", 0), ("Scout", 1)])
def test_a_hold_or_a_tap_with_no_latch_ends_on_release(spawn, archetype, ticks):
    world, entity, mover = spawn(archetype)
    mover.move(1, 0)
    tap(world, entity, ticks)
    assert not mover.is_sprint_requested


@pytest.mark.parametrize(("pause", "latched"), [(6, True), (13, False)])
def test_a_tap_from_rest_waits_one_grace_for_the_stick(spawn, pause, latched):
    world, entity, mover = spawn("Fighter")
    tap(world, entity)
    world.step(pause)
    mover.move(1, 0)
    world.advance(1)
    assert mover.is_sprinting == latched


def test_latch_tap_serves_other_abilities_and_equipment_can_grant_it(spawn):
    guard = {"script": "LatchTap", "input": "Input.Guard", "owned_tags": ["State.Blocking"]}
    data = {
        "abilities": {"Guard": {**guard, "params": {"ends_on_stop": False}}},
        "ability_sets": {"Buckler": {"abilities": ["Guard"]}},
    }
    world, entity, mover = spawn("Fighter", data=data)
    entity.equip("Buckler")
    for stick in (1, 0):
        mover.move(stick, 0)
    for latched in (True, False):
        entity.press("Input.Guard")
        entity.release("Input.Guard")
        world.advance(1)
        assert entity.has_tag("State.Blocking") == latched


def test_a_style_can_always_ask_under_other_tags(spawn):
    names = {"request_tag": "Style.Freeflow", "sprinting_tag": "Gait.Run"}
    world, entity, mover = spawn(sprint=names, tags=["Style.Freeflow"])
    mover.move(1, 0)
    world.advance(1)
    assert entity.has_tag("Gait.Run") and not entity.has_tag("State.Sprinting")
    mover.tune_sprint(sprinting_tag="State.Sprinting")
    assert entity.has_tag("State.Sprinting") and not entity.has_tag("Gait.Run")
    entity.remove_tag("Style.Freeflow")
    entity.press("Input.Sprint")
    assert entity.has_tag("Style.Freeflow")


@pytest.mark.parametrize(("drains", "paid"), [(True, 2.4), (False, 0)])
def test_600_holds_through_a_jump(spawn, drains, paid):
    world, entity, mover = spawn(stamina={"drains_in_air": drains})
    mover.move(1, 0)
    entity.press("Input.Sprint")
    world.advance(1)
    entity.press("Input.Jump")
    mover.move(0, 0)
    for _ in range(48):
        world.step()
        assert (mover.speed, mover.max_walk_speed) == approx((600, 600))
        assert mover.is_sprinting and not mover.on_ground
    assert entity["Stamina"] == approx(97 - paid)


def test_the_take_off_pace_holds_whatever_the_button_does(fighter):
    world, entity, mover = fighter
    entity.activate("Jump")
    entity.release("Input.Sprint")
    world.advance(0.8)
    assert (mover.speed, mover.max_walk_speed) == approx((600, 600))
    world.advance(2)
    entity.activate("Jump")
    entity.press("Input.Sprint")
    world.advance(0.8)
    assert mover.speed == approx(250) and not mover.is_sprinting
    world.advance(0.2)
    assert mover.is_sprinting


def test_a_sprint_runs_to_empty_and_starts_again_at_10(fighter):
    world, entity, mover = fighter
    changes = []
    world.system(Sprinting).sprint_changed.connect(lambda e: changes.append((e.sprinting, e.time)))
    world.advance(12)
    assert [on for on, _ in changes] == [False, True]
    assert [time for _, time in changes] == approx([10, 10 + 1.5 + 10 / 15])
    assert mover.is_sprinting and 0 < entity["Stamina"] < 10


def test_the_event_log_shows_a_sprints_story(fighter):
    world, entity, _ = fighter
    with EventLog(world) as log:
        entity.add_tag("State.Blocking")
        world.step()
    assert "speed_scale_changed" in str(log) and "sprint_changed" in str(log)


def test_without_stamina_a_sprint_is_free(spawn):
    world, entity, mover = spawn(stamina=False, sprint={"speed": 700})
    mover.move(1, 0)
    entity.press("Input.Sprint")
    world.advance(2)
    assert (mover.speed, entity["Stamina"]) == approx((700, 100))


def test_can_sprint_is_replaceable(fighter):
    world, entity, mover = fighter
    other = world.spawn("Runner")
    CharacterMovementComponent.of(other).move(0.1, 0)
    other.press("Input.Sprint")
    world.system(Sprinting).can_sprint = lambda crowd, allowed: ~allowed
    world.step()
    assert other.has_tag("State.Sprinting") and "can_sprint" in mover.why_not_sprinting()
    world.system(Sprinting).can_sprint = None
    world.step()
    assert entity.has_tag("State.Sprinting") and not other.has_tag("State.Sprinting")


def test_a_scout_sprints_by_an_effect(spawn):
    world, scout, mover = spawn("Scout")
    mover.move(1, 0)
    scout.press("Input.Sprint")
    world.advance(2)
    assert (scout["WalkSpeed"], mover.speed, scout["Stamina"]) == approx((900, 900, 3))
    mover.tune_sprint(bonus=400)
    assert scout["WalkSpeed"] == 1000
    assert scout.activate("Dash") and scout["Stamina"] == approx(1.75)
    world.advance(2.25)
    assert (scout["WalkSpeed"], scout["Stamina"]) == approx((600, 0.45))
    world.advance(0.6)
    assert mover.is_sprinting


def test_a_bad_change_in_play_changes_nothing(fighter):
    world, _, mover = fighter
    before = world.checksum()
    for settings in ({"blend": -1}, {"blnd": 1}, {"blocked_tags": ["Nope"]}, {"effect": "Nope"}):
        with pytest.raises(GasError):
            mover.tune_sprint(**settings)
    for settings in ({"friction": 10}, {"gravity": float("nan")}, {"radius": object()}):
        with pytest.raises(GasError):
            mover.tune(**settings)
    assert world.checksum() == before
