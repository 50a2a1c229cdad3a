"""A turn-based duel: one tick is one turn, and the rules are all in duel.yaml."""

from pathlib import Path

from gas import AbilitySystemComponent, World
from gas.data import load
from gas.effects import CombatSystem, Damaged, Died


def take_turn(duelist: AbilitySystemComponent, rival: AbilitySystemComponent) -> str:
    """Use the first ability that can be used."""
    for ability in duelist.abilities():
        if duelist.activate(ability, target=rival):
            return ability.name
    return "nothing"


def describe_hit(hit: Damaged) -> str:
    shielded = f" ({hit.absorbed:.0f} absorbed)" if hit.absorbed else ""
    return f"{hit.entity.archetype} takes {hit.dealt:.0f} {hit.type}{shielded}"


def main() -> None:
    world = World(load(Path(__file__).parent / "duel.yaml"), tick_rate=1)
    duelists = [world.spawn("Knight"), world.spawn("Witch")]
    news: list[str] = []
    deaths: list[Died] = []
    combat = world.system(CombatSystem)
    combat.damaged.connect(lambda hit: news.append(describe_hit(hit)))
    combat.died.connect(deaths.append)

    while not deaths:
        duelist, rival = duelists[world.tick % 2], duelists[1 - world.tick % 2]
        choice = take_turn(duelist, rival)
        world.step()
        healths = " ".join(f"{each['Health']:3.0f}" for each in duelists)
        print(f"{world.tick:2}  {healths}  {duelist.archetype} uses {choice}", *news, sep="; ")
        news.clear()

    for death in deaths:
        print(f"{death.entity} was killed by {death.killer}")


if __name__ == "__main__":
    main()
