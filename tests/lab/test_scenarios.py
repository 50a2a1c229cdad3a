import numpy as np
import pytest

from gas import DefinitionError, World
from gas.data import load
from gas.movement import CrowdMovement, Movement, Space
from gas.npc import Scenarios, open_scenario
from gas.tools.runs import Run, run_scenario

YARD = {"Yard": {"map": "#####\n#...#\n#.#.#\n#...#\n#####"}}


def scenario(game, groups, sections=None, **keys):
    entry = {"tick_rate": 10, "duration": 5, "groups": groups, **keys}
    return load(game, {"scenarios": {"Test": entry}, **(sections or {})})


def groups_of(world, name="Test"):
    return world.system(Scenarios).groups(name)


def test_a_run_measures_what_happened(game):
    result = run_scenario(load(game), "practice")
    hero, dummy = result.groups["Hero"], result.groups["Dummy"]
    assert (result.scenario, result.seconds, result.winners) == ("Practice", 4, ["Hero"])
    assert (hero["won"], hero["kills"], hero["time_to_kill"], hero["damage"]) == (1, 1, 3, 100)
    assert (hero["damage_per_second"], hero["Mana_spent"], hero["damage_per_Mana"]) == (25, 40, 2.5)
    assert (hero["final_Mana"], hero["damage_per_Stamina"]) == (10, None)
    assert (dummy["alive"], dummy["deaths"], dummy["damage_taken"]) == (0, 1, 100)


def test_plain_modifiers_count_as_damage_and_time_runs_out(game):
    hero = {"archetype": "Wizard", "inputs": {"activate": "Ignite", "target": "b"}}
    result = run_scenario(scenario(game, {"A": hero, "B": "Dummy"}), "Test")
    assert (result.seconds, result.winners, result.groups["A"]["damage"]) == (5, [], 10)


def test_until_time_plays_on_after_a_victory(game):
    library = load(game, {"scenarios": {"Long": {"extends": "Practice", "until": "time"}}})
    assert run_scenario(library, "Long").seconds == 10


def test_a_despawned_side_has_lost(game):
    ghost = {"archetypes": {"Ghost": {"movement": True, "combat": {"despawn_after": 0}}}}
    hero = {"archetype": "Wizard", "inputs": {"activate": "Zap", "target": "B"}}
    groups = {"A": hero, "B": {"archetype": "Ghost", "attributes": {"Health": 1}}}
    result = run_scenario(scenario(game, groups, ghost, until="time"), "Test")
    assert result.winners == ["A"] and result.groups["B"]["final_Health"] is None


def test_teams(game):
    groups = {"A": "Dummy", "B": {"archetype": "Dummy", "team": 1}, "C": "Dummy"}
    world = open_scenario(scenario(game, groups), "Test")
    assert [world.system(Space).team(crowd[0]) for crowd in groups_of(world).values()] == [2, 1, 3]


def test_each_verb_and_its_times(game):
    inputs = [
        {"at": 0.5, "every": 1, "until": 2.5, "add_tag": "Mark"},
        {"at": 3, "remove_tag": "Mark"},
        {"at": 1, "move": [0, 1]},
        {"at": 1, "press": "Input.Sprint"},
        {"at": 2, "release": "Input.Sprint"},
        {"at": 2, "apply": "Stun", "set_by_caller": {"Data.Duration": 9}},
        {"at": 4, "remove": "Stun"},
        {"at": 4, "tap": "Input.Dash"},
    ]
    world = open_scenario(scenario(game, {"A": {"archetype": "Wizard", "inputs": inputs}}), "Test")
    hero, seen = groups_of(world)["A"][0], []
    for _ in range(4):
        world.step(10)
        flags = hero.is_pressed("Input.Sprint"), hero.has_tag("State.Stunned")
        seen.append((hero.tag_count("Mark"), *flags))
    assert seen == [(1, True, False), (2, False, True), (2, False, True), (2, False, False)]
    assert hero.is_running("Dash") and not hero.is_pressed("Input.Dash")
    assert CrowdMovement.of(groups_of(world)["A"]).position[0, 1] > 250


def test_each_aims_at_the_nearest_living_member(game):
    hero = {"archetype": "Wizard", "inputs": {"every": 1, "activate": "Zap", "target": "B"}}
    pack = {"archetype": "Dummy", "count": 4, "spread": 400, "attributes": {"Health": 30}}
    world = open_scenario(scenario(game, {"A": hero, "B": pack}), "Test", seed=3)
    dummies = groups_of(world)["B"]
    order = np.argsort(np.linalg.norm(CrowdMovement.of(dummies).position, axis=1))
    world.step(10)
    assert dummies["Health"][order].tolist() == [0, 0, 30, 30]


def test_bodiless_entities_take_part(game):
    card = {"archetypes": {"Card": {"combat": True, "abilities": ["Ignite"]}}}
    hero = {"archetype": "Card", "inputs": {"activate": "Ignite", "target": "B"}}
    result = run_scenario(scenario(game, {"A": hero, "B": "Card"}, card), "Test")
    assert result.groups["B"]["final_Health"] == 90 and "displacement" not in result.groups["B"]


def test_spread_is_seeded_and_keeps_out_of_walls(game):
    pack = {"archetype": "Dummy", "count": 200, "position": [150, 250], "spread": 180}
    library = scenario(game, {"A": pack}, {"terrains": YARD}, terrain="Yard")
    worlds = [open_scenario(library, "Test", seed) for seed in (1, 1, 2)]
    first, same, other = (CrowdMovement.of(groups_of(w)["A"]).position[:, :2] for w in worlds)
    assert (first == same).all() and (first != other).all()
    assert not worlds[0].system(Movement).terrain.is_blocked(*first.T).any()
    assert 150 < np.linalg.norm(first - [150, 250], axis=1).max() <= 180


def test_timed_inputs_rewind_save_and_clone(game, tmp_path):
    library = load(game)
    world = open_scenario(library, "Practice")
    world.step(15)
    snapshot, twin = world.snapshot(), world.clone()
    world.save(tmp_path / "mid.save")
    world.step(20)
    expected = world.checksum()
    world.restore(snapshot)
    for copy in (world, twin, World.load(tmp_path / "mid.save", library)):
        copy.step(20)
        assert copy.checksum() == expected
        assert groups_of(copy, "Practice")["Dummy"][0]["Health"] == 10


def test_a_scenarios_terrain_comes_back_with_a_save(game, tmp_path):
    runner = {"archetype": "Runner", "position": [150, 150], "inputs": {"move": [1, 0]}}
    library = scenario(game, {"A": runner}, {"terrains": YARD}, terrain="Yard")
    world = open_scenario(library, "Test")
    world.save(tmp_path / "start.save")
    loaded = World.load(tmp_path / "start.save", library)
    for each in (world, loaded):
        each.step(30)
        assert 390 < CrowdMovement.of(groups_of(each)["A"]).position[0, 0] <= 400
    assert loaded.checksum() == world.checksum()


def test_taking_over_and_joining(game):
    world = open_scenario(load(game), "Practice", take_over=True)
    world.system(Scenarios).spawn("Practice", "hero", take_over=True)
    world.step(50)
    groups = groups_of(world, "Practice")
    assert len(groups["Hero"]) == 2 and groups["Dummy"][0]["Health"] == 100


@pytest.mark.parametrize(
    ("group", "message"),
    [
        ("{archetype: Runer}", "did you mean 'Runner'"),
        ("{archetype: Runner, inputs: [{activate: Dahs}]}", "did you mean 'Dash'"),
        ("{archetype: Runner, inputs: [{at: 1}]}", "exactly one of"),
        ("{archetype: Runner, inputs: [{activate: Dash, target: Hreo}]}", "did you mean 'Hero'"),
        ("{archetype: Runner, inputs: [{move: [1, 0], until: 3}]}", "give `every` too"),
        ("{archetype: Runner, inputs: [{move: [1, 0], every: 0}]}", "greater than or equal"),
        ("{archetype: Runner, attributes: {Armor: 1}}", "no set with this attribute"),
        ("{archetype: Runner, count: 1e9}", "2000000"),
        ("{archetype: Runner, position: [50, 50]}", "in a wall of Yard"),
        ("{archetype: Card, spread: 5}", "has no body"),
    ],
)
def test_faults_have_a_file_and_a_line(tmp_path, group, message):
    file = tmp_path / "bad.yaml"
    file.write_text(f"scenarios:\n  Bad:\n    groups:\n      Hero: {group}\n")
    yard = {"Yard": {**YARD["Yard"], "default": True}} if "wall" in message else {}
    with pytest.raises(DefinitionError) as caught:
        load(file, {"archetypes": {"Card": {}}, "terrains": yard})
    (problem,) = caught.value.problems
    assert problem.location.startswith(f"{file}:4:") and message in problem.message


def test_brains_are_kept_replaced_or_taken_away():
    groups = {
        "Own": {"archetype": "Hunter", "player": True},
        "Other": {"archetype": "Runner", "brain": "Prey", "position": [400, 0]},
        "None": {"archetype": "Hunter", "brain": None, "position": [-400, 0]},
    }
    library = load({"scenarios": {"Test": {"groups": groups}}})
    for take_over, expected in ((False, [True, True, False]), (True, [False, True, False])):
        world = open_scenario(library, "Test", take_over=take_over)
        world.step(15)
        assert [CrowdMovement.of(c).speed[0] > 0 for c in groups_of(world).values()] == expected


@pytest.mark.parametrize("name", load().sections["scenarios"])
def test_the_stock_scenarios_play(name):
    library = load({"scenarios": {name: {"extends": name, "duration": 1}}})
    assert all(group["displacement"] > 0 for group in run_scenario(library, name).groups.values())


@pytest.mark.parametrize("count", [1, 50])
def test_the_time_to_kill_is_one_victims_however_many_fight(game, count):
    zap = {"at": 1, "every": 1, "activate": "Zap", "target": "Dummy"}
    pairs = {
        "Hero": {"archetype": "Wizard", "count": count, "inputs": zap},
        "Dummy": {"archetype": "Dummy", "count": count},
    }
    run = Run(scenario(game, pairs), "Test")

    def pair_off():
        if run.world.tick == 0:
            for crowd in run.groups.values():
                CrowdMovement.of(crowd).teleport([(1000 * i, 0) for i in range(count)])

    hero = run.play(pair_off).groups["Hero"]
    assert (hero["kills"], hero["time_to_kill"]) == (count, 3)  # hit at 1, 2, 3 and 4 s


def test_the_time_to_kill_starts_again_once_the_victim_has_recovered(game):
    mend = {"effects": {"Mend": {"modifiers": [{"attribute": "Health", "add": 30}]}}}
    zap = {"at": 1, "every": 1, "activate": "Zap", "target": "B"}
    healer = {"archetype": "Dummy", "inputs": {"at": 1.5, "apply": "Mend"}}
    groups = {"A": {"archetype": "Wizard", "inputs": zap}, "B": healer}
    result = run_scenario(scenario(game, groups, mend), "Test")
    assert (result.seconds, result.groups["A"]["time_to_kill"]) == (5, 3)


def test_attributes_from_starting_equipment_are_measured(game):
    sections = {
        "ability_sets": {"Wand": {"attribute_sets": ["Energy"], "abilities": ["Zap"]}},
        "archetypes": {"Novice": {"extends": "Dummy", "ability_sets": ["Wand"]}},
    }
    novice = {"archetype": "Novice", "inputs": {"activate": "Zap", "target": "B"}}
    library = scenario(game, {"A": novice, "B": "Dummy"}, sections, measure="Mana")
    measures = run_scenario(library, "Test").groups["A"]
    assert (measures["Mana_spent"], measures["final_Mana"]) == (10, 40)


@pytest.mark.parametrize("target", ["A", "B"])
def test_each_of_a_crowd_aims_at_the_nearest_other_in_its_own_copy(game, target):
    tap = {"activate": "Ignite", "target": target}
    groups = {
        "A": {"archetype": "Wizard", "count": 60, "spread": 900, "inputs": tap},
        "B": {"archetype": "Dummy", "count": 70, "spread": 900},
    }
    world, aims = World(scenario(game, groups)), {}
    world.signals.ability_activated.connect(lambda e: aims.update({e.entity.id: e.target.id}))
    crowds = world.system(Scenarios).spawn_copies("Test", np.zeros((2, 2)), numbers=[0, 1])
    here, there = (CrowdMovement.of(crowds[key]).position for key in ("A", target))
    gaps = np.linalg.norm(here[:, None] - there, axis=2)
    copies = [np.repeat([0, 1], len(places) // 2) for places in (here, there)]
    gaps[(gaps == 0) | (copies[0][:, None] != copies[1])] = np.inf
    assert aims == dict(zip(crowds["A"].ids, crowds[target].ids[gaps.argmin(1)], strict=True))
