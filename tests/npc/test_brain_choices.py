import numpy as np
import pytest
from npc_kit import arena, library_with, mover

from gas import GasError, World
from gas.data import load
from gas.movement import Space
from gas.npc import Brains
from gas.saving import MissingDefinitionsError, Replay
from gas.testing import SyncTest

ANGER, FEAR = ({"attribute": name, "ramp": [0, 100]} for name in ("Anger", "Fear"))
MOODS = {"Fight": {"score": [ANGER]}, "Hide": {"score": [FEAR]}}


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ({}, [0, 1, 1, 1]),
        ({"ramp": [0, 100]}, [0, 0.25, 0.5, 1]),
        ({"ramp": [100, 0]}, [1, 0.75, 0.5, 0]),
        ({"ramp": [0, 100], "shape": "square"}, [0, 0.0625, 0.25, 1]),
        ({"ramp": [0, 100], "shape": "root"}, [0, 0.5, 0.5**0.5, 1]),
        ({"ramp": [0, 100], "shape": "smooth"}, [0, 0.15625, 0.5, 1]),
        ({"above": 25}, [0, 0, 1, 1]),
        ({"above": 0, "below": 50}, [0, 1, 0, 0]),
        ({"below": 60, "ramp": [0, 100]}, [0, 0.25, 0.5, 0]),
        ({"curve": {0: -1, 50: 3, 100: 0}}, [0, 1, 3, 0]),
        ({"curve": "Steps"}, [0.1, 0.1, 0.7, 0.7]),
        ({"per": "MaxHealth"}, [0, 0.25, 0.5, 1]),
        ({"per": "Fear"}, [0, 0, 0, 0]),
    ],
)
def test_responses(response, expected):
    steps = {"curves": {"Steps": {"points": {0: 0.1, 30: 0.7}, "interpolation": "step"}}}
    action = {"weight": 2, "score": [{"attribute": "Anger", **response}]}
    world, brains = arena({"Act": action}, steps)
    bots = world.spawn_many("Bot", 4, {"Anger": [-5, 25, 50, 200]})
    world.step()
    assert [brains.explain(bot).scores["Act"] / 2 for bot in bots] == pytest.approx(expected)
    assert ((brains.action(bots) == "Act") == (np.array(expected) > 0)).all()


def test_every_kind_of_reading():
    readings = [
        {"distance": "target"},
        {"distance": "home"},
        {"attribute": "Health", "of": "target"},
        {"tags": "State.Angry"},
        {"tags": "Role.Leader", "of": "target"},
        {"count": "enemies"},
        {"count": "allies", "within": 150},
        {"count": "anyone", "having": "Role.Leader"},
        {"cooldown": "Mend"},
        {"cooldown": "Poke"},
        {"doing": "Rest"},
    ]
    world, brains = arena({"Rest": {}, "Look": {"weight": 0, "score": readings}}, sight=1000)
    bot = world.spawn("Bot", team=1, home=(0, -70))
    world.spawn("Dummy", {"Health": 42}, position=(300, 400), team=2).add_tag("Role.Leader")
    world.spawn_many("Dummy", 2, position=[(900, 0), (1100, 0)], team=2)
    world.spawn_many("Dummy", 2, position=[(100, 0), (200, 0)], team=1)
    bot.activate("Mend", bot)
    world.step(19)
    taken = [part.reading for part in brains.explain(bot).options["Look"].considerations]
    assert taken == pytest.approx([1, 500, 70, 42, 0, 1, 2, 1, 1, 0.7, 0, 0.3])


def test_random_readings_come_from_each_entitys_own_stream():
    actions = {"Heads": {"score": [{"random": True}]}, "Tails": {"score": [{"random": True}]}}
    results = []
    for count in (200, 300):
        world, brains = arena(actions)
        bots = world.spawn_many("Bot", count)
        world.step()
        results.append(brains.action(bots[:200]) == "Heads")
    assert (results[0] == results[1]).all() and 70 < results[0].sum() < 130


@pytest.mark.parametrize(("commitment", "switches"), [(0, 10), (0.2, 1)])
def test_commitment_stops_dithering(commitment, switches):
    world, brains = arena(MOODS, commitment=commitment)
    bot, changes = world.spawn("Bot", {"Fear": 50}), []
    brains.action_changed.connect(changes.append)
    for anger in [55, 45] * 5:
        bot.set_base("Anger", anger)
        world.step(6)
    assert len(changes) == switches and (changes[0].old, changes[0].new) == (None, "Fight")
    bot.set_base("Anger", 41)  # 41 x 1.2 is less than 50
    world.step(6)
    assert brains.action(bot) == "Hide"


def test_a_hold_lasts_its_time_unless_the_score_falls_to_nothing():
    world, brains = arena({**MOODS, "Fight": {"score": [ANGER], "hold": 1}})
    bots = world.spawn_many("Bot", 2, {"Anger": 10})
    world.step()
    bots.set_base("Fear", 90)
    bots.set_base("Anger", [10, 0])
    world.step(59)
    assert brains.action(bots).tolist() == ["Fight", "Hide"]
    assert [brains.explain(bot).held for bot in bots] == [True, False]
    world.step()
    assert brains.action(bots[0]) == "Hide"


@pytest.mark.parametrize("tick_rate", [60, 25])
def test_thoughts_are_spread_over_the_ticks_at_the_think_rate(tick_rate):
    world = World(library_with({"Rest": {}}, stagger=True, think_rate=10), tick_rate)
    bots, brains = world.spawn_many("Bot", 90), world.system(Brains)
    world.advance(1)
    thinkers = []
    for _ in range(tick_rate // 5):
        began = world.time
        world.step()
        thinkers.append(sum(brains.explain(bot).time == began for bot in bots))
    assert sum(thinkers) == 180 and max(thinkers) < 2 * 900 / tick_rate


def test_targets_by_team_tag_reach_and_rank():
    def target_of(target):
        world, brains = arena({"Watch": {"target": target}})
        bot = world.spawn("Bot", team=1)
        others = world.spawn_many(
            "Dummy",
            5,
            {"Health": [90, 80, 20, 60, 100]},
            position=([100, 200, 300, 400, 500], 0),
            team=[1, 2, 1, 2, 2],
        )
        others[3].add_tag("Role.Leader")
        world.step()
        found = brains.target(bot)
        assert (brains.action(bot) is None) == (found is None)
        return None if found is None else mover(found).position[0]

    assert [target_of(who) for who in ("enemy", "ally", "anyone", "self")] == [200, 100, 100, 0]
    assert target_of({"tags": "Role.Leader"}) == 400
    assert target_of({"within": 150}) is None
    assert target_of({"who": "ally", "lowest": "Health"}) == 300
    assert target_of({"highest": "Health"}) == 500


def test_it_keeps_its_target_until_another_is_clearly_nearer_or_it_is_unfit():
    world, brains = arena({"Watch": {"target": "enemy"}})
    bot = world.spawn("Bot", team=1)
    first, second = world.spawn_many("Dummy", 2, position=[(100, 0), (0, 200)], team=2)

    def target_with(one, distance):
        mover(one).teleport((distance, 0))
        world.step(6)
        return brains.target(bot)

    assert [target_with(first, d) for d in (100, 235, 245)] == [first, first, second]
    assert target_with(first, 190) == second
    world.system(Space).set_team(second, 1)
    assert target_with(first, 190) == first
    world.system(Space).set_team(second, 2)
    first.set_base("Health", 0)
    assert target_with(first, 190) == second


def test_abilities_keep_their_range_and_cooldown_and_casts_are_not_restarted():
    world, brains = arena({"Poke": {"ability": "Poke"}, "Rest": {"weight": 0.1}})
    bot, foe = world.spawn("Bot"), world.spawn("Dummy", position=(201, 0))
    world.advance(1)
    assert foe["Health"] == 100 and brains.action(bot) == "Rest"
    mover(foe).teleport((200, 0))
    world.advance(2.5)
    assert foe["Health"] == 70

    world, brains = arena({"Slam": {"ability": "Slam"}})
    bot, foe = world.spawn("Bot"), world.spawn("Dummy")
    world.advance(1.2)
    assert foe["Health"] == 80 and brains.action(bot) == "Slam"


def test_a_dash_follows_the_same_thoughts_steering():
    world, _ = arena({"Dodge": {"ability": "Dash", "steer": "flee"}})
    bot = world.spawn("Bot")
    world.spawn("Dummy", position=(0, 100))
    world.step(3)
    assert mover(bot).velocity[0] == 0 and mover(bot).velocity[1] < -600


HOLDING = {
    "Sneak": {"when": "State.Angry", "press": "Input.Crouch", "sprint": True, "steer": "wander"}
}


@pytest.mark.parametrize("end", ["mood", "death", "unassign", "reassign", "respawn", "edit"])
def test_what_an_action_holds_is_let_go_however_it_ends(end):
    world, brains = arena(HOLDING, {"brains": {"Blank": {}}})
    bot = world.spawn("Bot")
    bot.add_tag("State.Angry")
    bot.add_tag("State.SprintRequested")
    world.step(20)
    assert bot.has_tag("State.Crouching") and bot.tag_count("State.SprintRequested") == 2
    {
        "mood": lambda: bot.remove_tag("State.Angry"),
        "death": lambda: bot.set_base("Health", 0),
        "unassign": lambda: brains.assign(bot, None),
        "reassign": lambda: brains.assign(bot, "Blank"),
        "respawn": bot.respawn,
        "edit": lambda: world.reload(library_with({})),
    }[end]()
    world.step(0 if end == "respawn" else 6)
    assert not bot.is_pressed("Input.Crouch") and bot.tag_count("State.SprintRequested") == 1
    assert mover(bot).stick == (0, 0) and brains.action(bot) is None


def test_any_walker_can_be_given_a_brain_and_it_all_replays(tmp_path):
    world, brains = arena(MOODS)
    with world.record(tmp_path / "play"):
        plain, guest = world.spawn("Dummy"), world.spawn("Dummy", brain="prey")
        own, bare = world.spawn("Bot", {"Fear": 5}), world.spawn("Bot", brain=None)
        everyone = world.entities()
        assert brains.brain(everyone).tolist() == [None, "Prey", "Test", None]
        brains.think(own)
        assert brains.action(own) == "Hide"
        world.step(7)
        brains.assign(world.crowd([plain, own, own, None]), "Hunter")
        brains.assign(guest, None)
        brains.set_home(plain, (5, 5))
        world.step(7)
    assert brains.brain(everyone).tolist() == ["Hunter", None, "Hunter", None]
    assert brains.target(everyone).exists.tolist() == [True, False, True, False]
    assert Replay(tmp_path / "play", world.library).run() is None
    with SyncTest(world, save_every=1):
        brains.assign(bare, "Caster")
        world.step(7)


def test_bad_calls_change_nothing():
    world, brains = arena(MOODS, {"archetypes": {"Rock": {}}})
    bot, dummy, rock = world.spawn("Bot"), world.spawn("Dummy"), world.spawn("Rock")
    before = world.checksum()
    for words, call in [
        ("Hunter", lambda: brains.assign(bot, "Huntr")),
        ("Hunter", lambda: world.spawn("Bot", brain="Huntr")),
        ("brain", lambda: world.spawn("Rock", brain="Hunter")),
        ("movement", lambda: brains.assign(world.crowd([bot, rock]), "Hunter")),
        ("no brain", lambda: brains.explain(dummy)),
        ("no brain", lambda: brains.think(world.crowd([bot, dummy]))),
        ("one entity", lambda: brains.explain(world.entities())),
        ("finite", lambda: brains.set_home(bot, (np.nan, 0))),
        ("this world", lambda: brains.assign(world.clone().entity(bot.id), None)),
        ("movement", lambda: brains.way_to(bot, rock)),
    ]:
        with pytest.raises(GasError, match=words):
            call()
    assert world.checksum() == before


def test_an_explanation_reads_well_and_rewinds():
    actions = {"Poke": {"weight": 2, "score": [ANGER], "ability": "Poke"}, "Hide": MOODS["Hide"]}
    world, brains = arena(actions)
    bot = world.spawn("Bot", {"Anger": 25, "Fear": 30})
    world.spawn("Dummy")
    assert str(brains.explain(bot)) == "Bot #1, as Test, chose nothing"
    world.step()
    first = world.snapshot()
    bot.set_base("Fear", 10)
    world.step(6)
    assert brains.explain(bot).scores == {"Poke": 0, "Hide": 0.1}
    world.restore(first)
    assert str(brains.explain(bot)).splitlines() == [
        "Bot #1, as Test, chose Poke on Dummy #2 at 0 s",
        "  0.5    Poke, weight 2",
        "         x 1      sees its enemy: 1",
        "         x 0.25   Anger: 25",
        "         x 1      can use Poke: 1",
        "  0.3    Hide, weight 1",
        "         x 0.3    Fear: 30",
    ]


def test_a_save_outlives_changes_to_its_brains(tmp_path):
    world, _ = arena(MOODS, {"brains": {"Old": {"extends": "Test"}}})
    bot, guest = world.spawn("Bot", {"Fear": 9}), world.spawn("Dummy", {"Anger": 9}, brain="Old")
    world.step()
    world.save(tmp_path / "save")
    actions = {"Nap": {"weight": 0.01}, "Hide": MOODS["Hide"], "Fight": MOODS["Fight"]}
    library = library_with(actions, {"brains": {"Aaa": {"extends": "Test"}}})
    with pytest.raises(MissingDefinitionsError, match="Old"):
        World.load(tmp_path / "save", library)
    for options, doing in [
        ({"renamed": {"brains": {"Old": "Aaa"}}}, "Fight"),
        ({"drop_missing": True}, None),
    ]:
        loaded = World.load(tmp_path / "save", library, **options)
        for _ in range(2):
            actions = loaded.system(Brains).action(loaded.crowd([bot.id, guest.id]))
            assert actions.tolist() == ["Hide", doing]
            loaded.step(6)


FAULTS = {
    "ability: Strke": "did you mean 'Strike'",
    "when: State.Stuned": "State.Stunned",
    "press: Input.Sprnt": "Input.Sprint",
    "score: [{attribute: Stamna}]": "Stamina",
    "score: [{cooldown: Dsh}]": "Dash",
    "score: [{count: allies, having: State.Ded}]": "State.Dead",
    "score: [{attribute: Stamina, curve: Nope}]": "curve",
    "score: [{doing: Acts}]": "did you mean 'Act'",
    "score: [{sense: Smell}]": "calculations=",
    "score: [{attribute: Stamina, distance: home}]": "exactly one",
    "score: [{distance: home, per: Stamina}]": "goes with attribute",
    "score: [{distance: home, ramp: [1, 1]}]": "two different ends",
    "score: [{distance: home, above: 2, below: 1}]": "nothing is above",
    "target: {lowest: Helth}": "Health",
    "steer: keep_range": "needs `range",
    "steer: {move: flee, leash: 5}": "goes with wander",
    "steer: {move: seek, speed: 2}": "less than or equal to 1",
}


@pytest.mark.parametrize("line", FAULTS)
def test_a_faulty_brain_fails_at_load_with_its_file_and_line(tmp_path, line):
    path = tmp_path / "wits.yaml"
    path.write_text(
        f"brains:\n  Dim:\n    actions:\n      Act:\n        weight: 1\n        {line}\n"
    )
    with pytest.raises(GasError) as caught:
        load(path)
    (problem,) = caught.value.problems
    assert "wits.yaml:6:" in problem.location and FAULTS[line].lower() in problem.message.lower()
