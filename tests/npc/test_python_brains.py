import runpy
from pathlib import Path

import pytest
from npc_kit import GAME, arena, mover, place
from py_trees.common import Status
from py_trees.composites import Selector, Sequence

from gas import GasError, World
from gas.data import load, load_game
from gas.definitions import AttributeName
from gas.movement import CrowdMovement, Space
from gas.npc import Brain, Brains, Sense, brain, trees
from gas.testing import sync_test


@brain(think_rate=5)
def bully(crowd):
    foes = crowd.world.system(Space).nearest(crowd, 1000, who="enemies")
    CrowdMovement.of(crowd).move(*crowd.world.system(Brains).way_to(crowd, foes))
    kills = foes.preview("Poke", crowd)["Health"] == 0
    crowd.activate_each(["Poke", "Mend"], kills.astype(int), foes)


class Counter(Brain):
    attribute: AttributeName = "Anger"
    definition = {"stagger": False}

    def think(self, crowd):
        crowd.set_base(self.attribute, crowd[self.attribute] + 1)


def world_with(*classes, **brains):
    return World(load(GAME, {"brains": {"Test": {}, **brains}}, calculations=classes), 20)


def test_a_function_is_a_brain_that_saves_and_rewinds():
    world = world_with(bully)
    bot = world.spawn("Bot", brain="bully")
    foe = world.spawn("Dummy", {"Health": 20}, position=(300, 0))
    healths = []
    world.signals.attribute_changed.connect(lambda event: healths.append(event.new), foe)
    sync_test(world, 40)
    assert place(bot)[0] > 250
    assert healths == [10, 20, 10, 20]  # it mends whom a poke would kill


def test_data_sets_a_scripts_rate_and_parameters_and_the_dead_do_not_think():
    slow = {"extends": "Counter", "think_rate": 2, "params": {"attribute": "Fear"}}
    world = world_with(Counter, Slow=slow)
    quick, dead = world.spawn_many("Dummy", 2, {"Health": [100, 0]}, brain="Counter")
    sluggard = world.spawn("Dummy", brain="Slow")
    world.advance(2)
    assert (quick["Anger"], dead["Anger"], sluggard["Anger"], sluggard["Fear"]) == (20, 0, 0, 4)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"script": "Countr"}, "Counter"),
        ({"script": "Counter", "params": {"attribute": "Angr"}}, "Anger"),
        ({"script": "Counter", "params": {"atribute": "Anger"}}, "unknown key"),
        ({"script": "Counter", "actions": {"Rest": {}}}, "not both"),
        ({"params": {"a": 1}}, "no script"),
    ],
)
def test_a_faulty_script_entry_fails_at_load(entry, words):
    with pytest.raises(GasError, match=words):
        world_with(Counter, Faulty=entry)


def test_a_brain_that_raises_or_meddles_leaves_the_others_sound():
    @brain(stagger=False)
    def anarchist(crowd):
        world = crowd.world
        world.despawn(victim)
        world.system(Brains).assign(convert, None)
        world.spawn_many("Dummy", 500, position=(9000, 0))
        raise KeyError("chaos")

    world = world_with(anarchist, Counter)
    world.spawn("Dummy", brain="anarchist")
    victim, convert, spared = world.spawn_many("Dummy", 3, brain="Counter")
    with pytest.raises(KeyError, match="chaos"):
        world.step()
    assert (victim.exists, convert["Anger"], spared["Anger"], world.tick) == (False, 0, 1, 1)


def test_a_sense_adds_a_reading():
    class Edge(Sense):
        scale: float = 1

        def read(self, crowd, targets):
            return (crowd["Health"] - targets["Health"]).clip(0) * self.scale

    score = [{"sense": "Edge", "params": {"scale": 0.01}}]
    world, brains = arena({"Taunt": {"target": "enemy", "score": score}}, calculations=[Edge])
    strong, weak = world.spawn_many("Bot", 2, {"Health": [90, 50]})
    loner = world.spawn("Bot", position=(9000, 0))
    world.step()
    assert [brains.explain(bot).scores["Taunt"] for bot in (strong, weak, loner)] == [0.4, 0, 0]


def test_a_games_scripts_folder_supplies_brains(tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts" / "wits.py").write_text(
        "from gas.npc import brain\n@brain()\ndef jumpy(crowd):\n    crowd.activate('Jump')\n"
    )
    (tmp_path / "frog.yaml").write_text("archetypes: {Frog: {extends: Runner, brain: jumpy}}")
    world = World(load_game(tmp_path))
    frog = world.spawn("Frog")
    world.step(7)
    assert mover(frog).position[2] > 0


@pytest.fixture
def duel():
    world = world_with()
    return world, world.spawn("Bot", brain=None), world.spawn("Dummy", position=(700, 0))


def play(world, tree, most=200):
    for _ in range(most):
        tree.tick_once()
        if tree.status != Status.RUNNING:
            break
        world.step()
    return tree.status


def test_leaves_close_in_strike_wait_and_back_off(duel):
    world, boss, foe = duel
    target = trees.nearest(boss)
    poke = trees.Activate(boss, "Poke", target)
    assert play(world, poke) == Status.FAILURE and "700 away" in poke.feedback_message
    steps = [
        trees.MoveTo(boss, target, 150),
        trees.InRange(boss, foe, 150),
        trees.CanActivate(boss, "Poke", foe),
        poke,
        trees.Activate(boss, "Slam", foe),
        trees.AttributeIs(foe, "Health", per="MaxHealth", above=0.79, below=0.81),
        trees.MoveAway(boss, foe, 400),
    ]
    assert play(world, Sequence("", True, steps)) == Status.SUCCESS
    assert 280 < place(boss)[0] <= 300 and mover(boss).stick == (0, 0)
    tick = world.tick
    assert play(world, trees.Wait(boss, 0.5)) == Status.SUCCESS and world.tick == tick + 10


def test_a_tree_that_turns_elsewhere_cancels_and_lets_go(duel):
    world, boss, foe = duel
    for leaf, busy in [
        (trees.Activate(boss, "Slam", foe), lambda: boss.is_running("Slam")),
        (trees.Press(boss, "Input.Crouch", 5), lambda: boss.has_tag("State.Crouching")),
        (trees.MoveTo(boss, foe), lambda: mover(boss).stick[0] > 0),
    ]:
        flee = Sequence(
            "", True, [trees.HasTag(boss, "State.Angry"), trees.MoveAway(boss, foe, 2e3)]
        )
        tree = Selector("", False, [flee, leaf])
        boss.set_tag("State.Angry", False)
        assert play(world, tree, 3) == Status.RUNNING and busy()
        boss.set_tag("State.Angry")
        tree.tick_once()
        assert not busy() and mover(boss).stick[0] == -1


def test_leaves_fail_on_a_cancel_and_on_the_departed(duel):
    world, boss, foe = duel
    slam = trees.Activate(boss, "Slam", foe)
    slam.tick_once()
    boss.cancel("Slam")
    assert play(world, slam) == Status.FAILURE and "cancelled" in slam.feedback_message
    leaves = [slam, trees.MoveTo(boss, foe), trees.Press(boss, "Input.Crouch", 1, foe)]
    assert [play(world, leaf, 1) for leaf in leaves] == [Status.RUNNING] * 3
    world.despawn(boss)
    assert [play(world, leaf) for leaf in leaves] == [Status.FAILURE] * 3
    assert play(world, trees.MoveTo(foe, boss)) == Status.FAILURE
    with pytest.raises(GasError, match="Slam"):
        trees.Activate(foe, "Slm")


def test_the_boss_example_is_fought_to_an_end(capsys):
    source = Path(__file__).parents[2] / "examples" / "boss" / "main.py"
    runpy.run_path(str(source), run_name="__main__")
    out = capsys.readouterr().out
    assert all(f"uses {ability}" in out for ability in ("Swipe", "Stomp", "Roar"))
    assert out.count(" dies") == 4 and out.endswith("The ogre wins\n")
