"""An ogre with a py_trees behaviour tree, against a party with stock brains.

It needs the extra `trees`.
"""

from pathlib import Path

from py_trees.behaviour import Behaviour
from py_trees.composites import Selector, Sequence
from py_trees.display import ascii_tree

from gas import AbilitySystemComponent, World
from gas.data import load
from gas.effects import CombatSystem
from gas.npc.trees import Activate, AttributeIs, InRange, MoveTo, nearest

LAIR = (1900, 500)


def ogre_tree(ogre: AbilitySystemComponent) -> Behaviour:
    """The first branch that can run does, and cuts short any below it."""
    foe = nearest(ogre, 2500)
    hurt = AttributeIs(ogre, "Health", per="MaxHealth", below=0.5)
    return Selector(
        "Ogre",
        memory=False,
        children=[
            Sequence("Enrage", memory=True, children=[hurt, Activate(ogre, "Roar")]),
            Sequence("Stomp", True, [InRange(ogre, foe, 250), Activate(ogre, "Stomp")]),
            Activate(ogre, "Swipe", foe),
            MoveTo(ogre, foe, distance=120),
            MoveTo(ogre, LAIR),
        ],
    )


def main() -> None:
    world = World(load(Path(__file__).parent / "boss.yaml"), tick_rate=30)
    ogre = world.spawn("Ogre", position=LAIR, team=1)
    hunters = world.spawn_many("Hunter", 2, position=[(600, 400), (600, 600)], team=2)
    casters = world.spawn_many("Caster", 2, position=[(500, 200), (500, 800)], team=2)
    party = world.crowd([*hunters, *casters])

    def say(news: str) -> None:
        print(f"{world.time:5.1f} s  ogre at {ogre['Health']:3.0f}  {news}")

    world.signals.ability_activated.connect(lambda event: say(f"uses {event.ability}"), ogre)
    world.system(CombatSystem).died.connect(lambda death: say(f"{death.entity} dies"))

    tree = ogre_tree(ogre)
    while world.time < 120 and ogre["Health"] > 0 and (party["Health"] > 0).any():
        tree.tick_once()
        world.advance(0.1)
    print(ascii_tree(tree, show_status=True))
    print("The ogre", "wins" if ogre["Health"] > 0 else "is slain")


if __name__ == "__main__":
    main()
