import pytest
from pytest import approx

from gas import DefinitionError, GasError
from gas.abilities import tag_window
from gas.effects import tune_encumbrance
from gas.movement import Movement, Sprinting


def under_way(world, entity, mover, sprint=False):
    mover.move(1, 0)
    entity.set_tag("State.SprintRequested", sprint)
    world.advance(2)
    return mover.speed


@pytest.mark.parametrize(
    ("tags", "sprint", "speed"),
    [
        (["Staggered"], False, 50),
        (["Blocking"], True, 100),
        (["Swift"], True, 630),
        (["Encumbered"], True, 212.5),
        (["HeavilyEncumbered"], True, 0),
        (["Overburdened"], False, 0),
        (["Staggered", "Blocking"], False, 20),
        (["Blocking", "Blocking", "Blocking.High"], False, 100),
        (["Blocking.High"], True, 100),
    ],
)
def test_a_fighter_really_moves_at_its_scaled_speed(spawn, tags, sprint, speed):
    world, entity, mover = spawn("Fighter", data={"tags": ["State.Blocking.High"]})
    for tag in tags:
        entity.add_tag(f"State.{tag}")
    assert under_way(world, entity, mover, sprint) == approx(speed)


def test_a_runner_has_no_slows(spawn):
    world, entity, mover = spawn()
    entity.add_tag("State.Blocking")
    assert under_way(world, entity, mover, sprint=True) == approx(600)


def test_pace_then_effects_then_override_then_scales(spawn):
    slow = {"duration": "infinite", "modifiers": [{"attribute": "WalkSpeed", "multiply": 0.5}]}
    world, entity, mover = spawn(data={"effects": {"Slow": slow}})
    entity.apply("Slow")
    assert mover.max_walk_speed == 125
    assert under_way(world, entity, mover, sprint=True) == approx(300)
    assert entity["WalkSpeed"] == 125
    mover.override("cutscene", 400, priority=200)
    mover.override("style", 500)
    mover.override("script", 700)
    mover.scale("mud", 0.5)
    speeds = [mover.max_walk_speed]
    for source in ("cutscene", "script", "style", "mud"):
        mover.remove_modifiers(source)
        speeds.append(mover.max_walk_speed)
    assert speeds == [200, 350, 250, 150, 300]


def test_a_modifier_that_leaves_the_walk_alone_still_reaches_a_steady_sprint(spawn):
    cap = {"duration": 2, "modifiers": [{"attribute": "WalkSpeed", "override": 250}]}
    world, entity, mover = spawn(data={"effects": {"Cap": cap}})
    assert under_way(world, entity, mover, sprint=True) == approx(600)
    entity.apply("Cap")
    world.advance(1)
    assert mover.speed == approx(250)
    world.advance(2)
    assert mover.speed == approx(600)


CHANGES = {
    "weight": lambda entity, mover, n: entity.set_base("WalkSpeed", 100 * (n % 4)),
    "stamina": lambda entity, mover, n: entity.set_base("Stamina", 5 * (n % 4)),
    "request": lambda entity, mover, n: entity.set_tag("State.SprintRequested", n % 4),
    "guard": lambda entity, mover, n: entity.set_tag("State.Blocking", n % 3 == 0),
    "crouch": lambda entity, mover, n: entity.set_tag("State.Crouching", n % 2),
    "exhaust": lambda entity, mover, n: entity.set_tag("State.Exhausted", n % 3 == 0),
    "swift": lambda entity, mover, n: entity.set_tag("State.Swift", n % 2),
    "stick": lambda entity, mover, n: mover.move(n % 4 / 3, 0),
    "face": lambda entity, mover, n: mover.face(n % 3 * 50),
    "look": lambda entity, mover, n: mover.look(n % 3 * 50),
    "jump": lambda entity, mover, n: entity.activate("Jump"),
    "lift": lambda entity, mover, n: mover.teleport((0, 0, 30)),
    "pace": lambda entity, mover, n: mover.tune_sprint(multiplier=1 + n % 3),
    "scale": lambda entity, mover, n: mover.scale("mud", n % 3),
    "override": lambda entity, mover, n: mover.override("script", n % 3 * 90),
    "predict": lambda entity, mover, n: mover.predict("stop"),
    "respawn": lambda entity, mover, n: entity.respawn(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_steady_character_notices_every_change(spawn, change):
    """The reference has a `can_sprint` of its own, so its pace is decided on every tick."""
    keys = {"movement": {"facing": "fixed"}, "sprint": {"max_angle": 75, "blend": 0.1}}
    world, entity, mover = spawn("Fighter", **keys, stamina={"recovery_delay": 0})
    under_way(world, entity, mover, sprint=True)
    reference = world.clone()
    reference.system(Sprinting).can_sprint = lambda crowd, allowed: allowed
    twin = reference.entity(entity.id)
    for number in range(6):
        CHANGES[change](entity, mover, number)
        CHANGES[change](twin, type(mover).of(twin), number)
        world.step(20)
        reference.step(20)
        assert world.checksum() == reference.checksum()


def test_an_upgrade_carries_over_to_the_sprint(spawn):
    world, entity, mover = spawn("Fighter")
    entity.set_base("WalkSpeed", 275)
    assert under_way(world, entity, mover) == approx(275)
    assert under_way(world, entity, mover, sprint=True) == approx(660)


def test_scales_by_source_need_no_abilities_and_send_a_signal(spawn):
    world, _, mover = spawn(None, movement={})
    heard = []
    world.system(Movement).speed_scale_changed.connect(lambda e: heard.append((e.old, e.new)))
    assert mover.speed_scale == 1 and not mover.has_modifier("mud")
    mover.scale("mud", 0.9)
    mover.scale("mud", 0.5)
    mover.scale("web", 0.2)
    mover.scale("nothing", 1)
    assert mover.has_modifier("mud") and mover.max_walk_speed == approx(60)
    mover.clear_modifiers()
    assert not mover.has_modifier("web")
    assert heard == [(1, 0.9), (0.9, 0.5), (0.5, 0.1), (0.1, 1)]


def test_a_tags_meaning_changes_in_play_for_one_character(spawn):
    world, entity, mover = spawn("Fighter", data={"tags": ["State.Wet"]})
    other = type(mover).of(world.spawn("Subject"))
    for each in (entity, other.entity):
        each.add_tag("State.Wet")
    mover.set_tag_scale("state.wet", 0.5)
    assert (mover.speed_scale, other.speed_scale) == (0.5, 1)
    entity.remove_tag("State.Wet")
    entity.add_tag("State.Blocking")
    assert mover.speed_scale == 0.4
    mover.remove_tag_scale("State.Blocking")
    assert mover.speed_scale == 1


def test_bad_modifiers_are_errors(spawn):
    _, _, mover = spawn()
    for call in (
        lambda: mover.scale("mud", -1),
        lambda: mover.set_tag_scale("State.Swift", -1),
        lambda: mover.override("script", -600),
        lambda: mover.override("script", "up", "facing"),
        lambda: mover.override("script", 1, priority=0.5),
        lambda: mover.scale("mud", 1, "sped"),
        lambda: mover.scale(None, 1),
    ):
        with pytest.raises(GasError):
            call()


def test_other_values_and_flags_stack_by_source_too(spawn):
    world, entity, mover = spawn(movement={"turn_rate": 360})
    mover.tune(turn_rate=180)
    mover.scale("heavy", 0.5, "turn_rate")
    mover.override("hold", False, "can_turn", priority=1000)
    mover.override("style", True, "can_turn")
    mover.override("hold", False, "can_jump")
    mover.move(0, 1)
    entity.activate("Jump")
    world.advance(0.5)
    assert mover.facing == 0 and mover.on_ground
    mover.remove_modifiers("hold")
    world.advance(0.5)
    assert mover.facing == approx(45)
    mover.clear_modifiers()
    assert mover.settings.turn_rate == 180


def test_combining_and_applying_are_replaceable(spawn):
    world, entity, mover = spawn("Fighter", movement={"combine": "harshest", "turn_rate": 100})
    entity.add_tag("State.Swift")
    assert mover.speed_scale == 1.05
    entity.add_tag("State.Blocking")
    mover.scale("mud", 0.5)
    assert mover.speed_scale == 0.4

    def apply(crowd, scales):
        mover.scale("slows", scales[0], "turn_rate")
        return scales / 2

    system = world.system(Movement)
    system.combine_scales, system.apply_scale = sum, apply
    entity.remove_tag("State.Swift")
    assert (mover.speed_scale, mover.settings.turn_rate) == approx((0.9, 90))
    assert mover.max_walk_speed == approx(250 * 0.45)


@pytest.mark.parametrize(("weight", "scale"), [(69, 1), (70, 0.85), (99, 0.85), (100, 0), (130, 0)])
def test_carried_weight_slows(spawn, weight, scale):
    _, entity, mover = spawn("Fighter", encumbrance={}, attributes={"CarriedWeight": 200})
    assert entity.has_tag("State.Overburdened")
    entity.set_base("CarriedWeight", weight)
    assert mover.speed_scale == scale
    entity.set_base("WeightLimit", 1000)
    assert mover.speed_scale == 1
    tune_encumbrance(entity, levels={"State.Staggered": 0.01})
    assert mover.speed_scale == 0.2


STUMBLE = {"State.Staggered": [0.1, 0.5], "State.Blocking": [0.3, 0.6], "Pose.Down": [0, 0.2]}


def stumble(windows):
    return {"abilities": {"Stumble": {"script": "TagWindows", "params": {"windows": windows}}}}


def test_tag_windows_time_a_slow(spawn):
    world, entity, mover = spawn("Fighter", abilities=["Stumble"], data=stumble(STUMBLE))
    entity.activate("Stumble")
    assert entity.has_tag("Pose.Down")
    scales = []
    for _ in range(7):
        scales.append(mover.speed_scale)
        world.step(6)
    assert scales == approx([1, 0.2, 0.2, 0.08, 0.08, 0.4, 1]) and not entity.is_running("Stumble")
    entity.activate("Stumble")
    world.step(20)
    entity.cancel("Stumble")
    assert mover.speed_scale == 1
    tag_window(entity, "State.Staggered", 0.5)
    world.step(29)
    assert mover.speed_scale == 0.2
    world.step()
    assert mover.speed_scale == 1
    with pytest.raises(DefinitionError, match="end later"):
        spawn(data=stumble({"State.Staggered": [2, 1]}))


def test_a_hook_counts_from_when_it_is_set(spawn):
    """As it does in a clone, and as it must when it is set again after a load."""
    world, _, mover = spawn()
    mover.scale("mud", 0.5)
    mover.scale("net", 0.4)
    mover.move(1, 0)
    world.advance(1)
    system = world.system(Movement)
    for name, hook, speed in [
        ("combine_scales", max, 125),
        ("apply_scale", lambda crowd, scales: scales / 5, 25),
        ("apply_scale", None, 125),
        ("combine_scales", None, 50),
    ]:
        setattr(system, name, hook)
        twin = world.clone()
        for each in (world, twin):
            each.advance(1)
        assert mover.speed == approx(speed) and twin.checksum() == world.checksum()


@pytest.mark.parametrize(
    "mistake",
    [
        lambda world, mover: setattr(world.system(Movement), "combine_scales", "harshest"),
        lambda world, mover: setattr(world.system(Movement), "apply_scale", 2),
        lambda world, mover: setattr(world.system(Sprinting), "can_sprint", False),
        lambda world, mover: mover.tune(tag_scales={1: 2, "State.Swift": 3}),
        lambda world, mover: mover.teleport([(1, (2, 3))]),
        lambda world, mover: mover.teleport([(1, 2), (3,)]),
    ],
)
def test_a_mistake_is_refused_where_it_is_made(spawn, mistake):
    world, _, mover = spawn()
    before = world.checksum()
    with pytest.raises(GasError):
        mistake(world, mover)
    assert world.checksum() == before
