import numpy as np
import pytest

from gas import AttributeSet, GasError, Point, Reason, World
from gas.attribute_set import Attribute
from gas.data import load
from gas.testing import SyncTest

GAME = {
    "attribute_sets": {"Magic": {"Mana": {"default": 30, "min": 0}, "Power": 10}},
    "effects": {
        "Cut": {"executions": [{"Damage": {"amount": {"attribute": "Power", "of": "source"}}}]},
        "Mend": {"modifiers": [{"attribute": "Health", "add": 25}]},
        "Burn": {
            "duration": 3,
            "period": 1,
            "executions": [{"Damage": 7}],
            "granted_tags": ["State.Burning"],
            "apply_if": {"none": ["State.Wet"]},
        },
        "Gamble": {"chance": 0.5, "modifiers": [{"attribute": "Health", "add": -1}]},
        "Barrier": {"duration": 9, "modifiers": [{"attribute": "Shield", "add": 4}]},
        "Tithe": {"modifiers": [{"attribute": "Mana", "add": {"set_by_caller": "Data.Tithe"}}]},
    },
    "tags": ["State.Wet"],
    "abilities": {
        "Cut": {"target_effects": ["Cut"], "cooldown": 1},
        "Mend": {"self_effects": ["Mend"], "cost": {"Mana": 20}},
        "Tithe": {"self_effects": ["Tithe"]},
    },
    "archetypes": {
        "Monk": {"attribute_sets": ["Magic"], "combat": True, "abilities": ["Cut", "Mend", "Tithe"]}
    },
}
LIBRARY = load(GAME)
BOTH = ["Cut", "Mend"]


@pytest.fixture
def world():
    return World(LIBRARY)


def test_the_mask_says_who_can_use_what_and_changes_nothing(world):
    monks = world.spawn_many("Monk", 4, {"Mana": [30, 10, 30, 30]})
    monks[2].activate("Cut", monks[0])
    world.despawn(monks[3])
    heard = []
    world.signals.ability_refused.connect(heard.append)
    before = world.checksum()
    assert monks.usable(BOTH).tolist() == [[1, 1], [1, 0], [0, 1], [0, 0]]
    assert monks[1].usable(BOTH).tolist() == [True, False]
    assert monks.usable([]).shape == (4, 0)
    targets = world.crowd([None, monks[0], monks[0], None])
    assert monks.usable(BOTH, targets).tolist() == [[0, 1], [1, 0], [0, 1], [0, 0]]
    assert world.checksum() == before and not heard


def test_each_row_uses_its_own_ability_on_its_own_target(world):
    monks = world.spawn_many("Monk", 5, {"Health": 50, "Power": [1, 2, 3, 4, 5]})
    targets = world.crowd([monks[2], None, monks[0], monks[2], None])
    with SyncTest(world):
        started = monks.activate_each(BOTH, np.array([0, 1, -1, 0, 0]), targets)
        world.step()
    assert started.tolist() == [True, True, False, True, False]
    assert monks["Health"].tolist() == [50, 75, 45, 50, 50]
    assert monks[:0].activate_each(BOTH, []).tolist() == []
    assert monks.activate_each(["Mend"], 0, Point(0, 0)).tolist() == [1, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("abilities", "choice", "words"),
    [
        (BOTH, [1, 2], "index into the 2 abilities"),
        (BOTH, [1, 0.5], "not 0.5"),
        (BOTH, [1, 1, 1], "shape"),
        ("Mend", 0, "list of names"),
        (["Mend", "Cutt"], [0, 1], "Cut"),
        (["Mend", "Tithe"], [0, 1], "Data.Tithe"),
    ],
)
def test_a_bad_choice_changes_nothing(world, abilities, choice, words):
    monks = world.spawn_many("Monk", 2)
    before = world.checksum()
    with pytest.raises(GasError, match=words):
        monks.activate_each(abilities, choice)
    assert world.checksum() == before


def test_a_preview_counts_armour_shields_lifesteal_and_thorns(world):
    world.spawn_many("Monk", 50)
    attacker = world.spawn("Monk", {"Power": 40, "Lifesteal": 0.5, "Health": 50})
    victim = world.spawn("Monk", {"Armor": 100, "Thorns": 3})
    victim.apply("Barrier")
    heard = []
    world.signals.attribute_changed.connect(heard.append)
    before = world.checksum()
    for _ in range(2):
        seen = victim.preview("Cut", attacker)
        assert seen.applied and seen.changes == {"Health": -16, "Shield": -4}
        assert (seen["health"], seen.source.change("Health")) == (84, 8 - 3)
    assert world.checksum() == before and not heard
    spec = attacker.make_spec("Cut")
    attacker.set_base("Power", 0)
    assert victim.preview(spec).change("Health") == -16


def test_a_preview_looks_ahead_and_gives_refusals(world):
    world.advance(10)
    monk = world.spawn("Monk", {"Health": 20})
    now, later = monk.preview("Burn"), monk.preview("Burn", seconds=3)
    assert now.changes == {} and now.has_tag("State.Burning") and now.source is None
    assert later["Health"] == 0 and later.has_tag("State.Dead") and not now.has_tag("State.Dead")
    monk.add_tag("State.Wet")
    wet = monk.preview("Burn")
    assert not wet.applied and wet.refusal.reason is Reason.BLOCKED_TAG
    world.despawn(monk)
    assert monk.preview("Burn").refusal.reason is Reason.DESPAWNED


def test_a_crowds_preview_is_what_then_happens(world):
    monks = world.spawn_many("Monk", 40, {"Power": np.arange(40)})
    world.despawn(monks[3])
    seen = monks.preview("Gamble")
    assert 5 < seen.applied.sum() < 35
    assert (monks.apply("Gamble") == seen.applied).all()
    np.testing.assert_array_equal(monks["Health"], seen["Health"])
    twice = monks[[5, 5, 6]].preview("Cut", monks[[10, 20, 30]])
    assert twice.change("Health").tolist() == [-30, -30, -30]


def test_a_preview_runs_hooks_and_survives_their_errors():
    class Stubborn(AttributeSet):
        Health = Attribute(100)

        def pre_attribute_base_change(self, entity, attribute, value):
            if entity.world.data["broken"]:
                raise KeyError("broken")
            return min(value, 110)

    game = {**GAME, "archetypes": {"Mule": {"attribute_sets": ["Stubborn"]}}}
    world = World(load(game, attribute_sets=[Stubborn]))
    world.data["broken"] = True
    mule = world.spawn("Mule")
    with pytest.raises(KeyError):
        mule.preview("Mend")
    world.data["broken"] = False
    assert (mule.preview("Mend")["Health"], mule["Health"]) == (110, 100)
    for wrong in ({"effect": "Mnd"}, {"effect": "Mend", "seconds": -1}, {"effect": "Tithe"}):
        with pytest.raises(GasError):
            mule.preview(**wrong)
