"""A hero shows off its kit against some ogres. The kit is hero.yaml, and scripts/gun.py."""

from pathlib import Path

from gas import Crowd, Point, World
from gas.data import load_game
from gas.effects import CombatSystem
from gas.movement import CharacterMovementComponent


def healths(crowd: Crowd) -> str:
    return " ".join(f"{health:.0f}" for health in crowd["Health"])


def main() -> None:
    world = World(load_game(Path(__file__).parent))
    hero, squire = world.spawn("Hero"), world.spawn("Squire", position=(-200, 0))
    ogres = world.spawn_many("Ogre", 4, position=[(600, 0), (700, 150), (1000, 300), (1300, 500)])
    body, ogre = CharacterMovementComponent.of(hero), ogres[0]
    world.system(CombatSystem).died.connect(lambda d: print(f"{d.killer} kills {d.entity}"))

    hero.press("Input.Fire")
    world.advance(0.6)
    hero.release("Input.Fire")
    print(f"Gun: {30 - hero['Ammo']:.0f} shots, {len(world.entities('Bullet'))} still flying")
    world.advance(0.4)
    print(f"  ogres: {healths(ogres)}")

    hero.press("Input.Aim")
    print(f"Aim down sights: speed {body.max_walk_speed:.0f}")
    hero.activate("Gun")
    hero.release("Input.Aim")  # the bullet keeps the bonus that it left with
    world.advance(0.5)
    print(f"  ogres: {healths(ogres)}")

    print(hero.activate("Meteor", target=Point(2000, 0)))
    hero.activate("Meteor", target=Point(650, 50))
    world.advance(1)
    print(f"Meteor: {ogres.has_tag('State.Stunned').sum()} stunned")
    print(f"  ogres: {healths(ogres)}")

    hero.activate("ChainLightning")
    print(f"Chain lightning\n  ogres: {healths(ogres)}")

    world.advance(2)
    print(hero.explain("Armor"))
    CharacterMovementComponent.of(ogre).teleport((100, 0))
    hero.activate("Barrier")
    for _ in range(3):
        ogre.activate("Club", target=hero)
        stats = ", ".join(f"{name} {hero[name]:.0f}" for name in ("Shield", "Health", "Armor"))
        print(f"Clubbed: {stats}")

    hero.activate("Bloodlust")
    for _ in range(3):
        hero.press("Input.Melee")
        hero.release("Input.Melee")
        print(f"Combo: ogre {ogre['Health']:.0f}, hero {hero['Health']:.1f}")
        world.advance(0.4)

    hero.activate("RaiseBanner")
    world.step()
    print(f"Banner: the squire walks at {squire['WalkSpeed']:.0f}")
    world.advance(5)
    print(f"  and then at {squire['WalkSpeed']:.0f}")


if __name__ == "__main__":
    main()
