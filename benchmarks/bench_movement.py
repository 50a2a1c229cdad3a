"""Characters in motion: the plain Runner, and each feature that adds to its cost."""

import statistics

import numpy as np
from harness import SIZES, best, check, timed, workload

import gas
from gas import World
from gas.data import load
from gas.movement import CharacterMovementComponent, CrowdMovement, Movement, MovementState, Terrain

TICKS = 30
"""Five stamina periods."""


class Glide(MovementState):
    name = "glide"
    priority = 25

    def wants(self, movers):
        return True

    def steer(self, movers, seconds):
        movers.set_velocity((300, 0, 0))


LIBRARY = load(
    {
        "archetypes": {
            "Glider": {"extends": "Runner", "glide": {}},
            "Porter": {"extends": "Fighter", "encumbrance": {}},
            "Turner": {"extends": "Runner", "movement": {"turn_rate": 90}},
            "Wide": {"extends": "Runner", "movement": {"radius": 30}},
        }
    },
    systems=[Glide],
)
STOCK = load()


def running(size, archetype="Runner", terrain=None):
    """A crowd under way in every direction, with half of it sprinting."""
    world = World(LIBRARY if archetype not in STOCK.archetypes else STOCK)
    world.system(Movement).terrain = terrain
    spots = np.random.default_rng(0).integers(-10, 10, (size, 2)) * 400 + 150
    crowd = world.spawn_many(archetype, size, position=spots)
    movers, angles = CrowdMovement.of(crowd), np.linspace(0, 2 * np.pi, size, endpoint=False)
    movers.move(np.cos(angles), np.sin(angles))
    crowd.set_tag("State.SprintRequested", np.arange(size) % 2 == 0)
    world.step(TICKS)
    return world, crowd, movers


def per_character_tick(world, size, before=None):
    return best(lambda: world.step(TICKS), 2 if size > 100_000 else 6, before) / TICKS / size


def check_speeds(movers, sprint, walk):
    check(np.allclose(movers.speed[::2], sprint), f"sprinters move at {sprint}")
    check(np.allclose(movers.speed[1::2], walk), f"walkers move at {walk}")


@workload("runner", target=25)
def runner(size):
    world, crowd, movers = running(size)
    figure = per_character_tick(world, size)
    check_speeds(movers, 600, 250)
    check(np.allclose(crowd["Stamina"][::2], 100 - 3 * world.time), "sprinters pay 3 a second")
    return figure


@workload("runner, slowest tick in 100", sizes=(100_000,), unit="x median", target=3, scales=False)
def runner_spikes(size):
    world, _, movers = running(size)
    # The least of three at each place in the cycle, so that the machine's own pauses drop out.
    times = np.array([timed(world.step) for _ in range(360)]).reshape(3, 120).min(axis=0)
    check_speeds(movers, 600, 250)
    return np.percentile(times, 99) / statistics.median(times)


@workload("a world of one Runner, a tick", sizes=(1,), target=2_000)
def lone_runner(size):
    world, _, movers = running(size)
    figure = best(lambda: [world.step() for _ in range(300)]) / 300
    check_speeds(movers, 600, 250)
    return figure


@workload("200 Runners, a tick", sizes=(200,), unit="us", target=None if gas.COMPILED else 2_000)
def few_runners(size):
    world, _, movers = running(size)
    figure = per_character_tick(world, 1) / 1e3
    check_speeds(movers, 600, 250)
    return figure


@workload("spawn a Runner", sizes=SIZES)
def spawn_runners(size):
    world, crowds = World(STOCK), []

    def spawn():
        crowds.append(world.spawn_many("Runner", size, position=(5, 7)))

    figure = best(spawn, 3, lambda: world.despawn(world.entities())) / size
    check((CrowdMovement.of(crowds[-1]).position == (5, 7, 0)).all(), "they are in place")
    return figure


@workload("fighter, blocking", sizes=SIZES)
def fighter(size):
    world, crowd, movers = running(size, "Fighter")
    crowd.add_tag("State.Blocking")
    figure = per_character_tick(world, size)
    check_speeds(movers, 100, 100)
    return figure


@workload("scout", sizes=SIZES)
def scout(size):
    world, _, movers = running(size, "Scout")
    figure = per_character_tick(world, size)
    check_speeds(movers, 900, 600)
    return figure


@workload("runner, turning", sizes=SIZES)
def turning(size):
    world, _, movers = running(size, "Turner")
    figure = per_character_tick(world, size, lambda: movers.look(world.time * 180))
    check((movers.speed > 200).all(), "they keep moving")
    return figure


@workload("runner, in the air", sizes=SIZES)
def jumping(size):
    world, crowd, movers = running(size)
    figure = per_character_tick(world, size, lambda: (world.step(30), crowd.activate("Jump")))
    check(not movers.on_ground.any(), "they are still in the air")
    check_speeds(movers, 600, 250)
    return figure


@workload("runner, among walls", sizes=SIZES)
def walled(size):
    walls = np.zeros((200, 200), bool)
    walls[::4, ::4] = True
    terrain = Terrain(100, walls=walls, origin=(-10_000, -10_000))
    world, _, movers = running(size, "Wide", terrain)
    figure = per_character_tick(world, size)
    check(not terrain.is_blocked(*movers.position[:, :2].T).any(), "nobody is in a wall")
    return figure


@workload("runner, on hills", sizes=SIZES)
def hills(size):
    waves = np.sin(np.arange(200) / 4)
    heights = 100 * np.outer(waves, waves)
    terrain = Terrain(100, heights=heights, origin=(-10_000, -10_000), smooth=True)
    world, _, movers = running(size, terrain=terrain)
    figure = per_character_tick(world, size)
    check(np.allclose(movers.position[:, 2], movers.ground.height), "they follow the ground")
    check_speeds(movers, 600, 250)
    return figure


@workload("runner, with a collision hook", sizes=SIZES)
def fenced(size):
    world, _, movers = running(size)
    world.system(Movement).collide = lambda crowd, start, end: end.clip(-4000, 4000)
    figure = per_character_tick(world, size)
    check(abs(movers.position).max() <= 4000, "they stay inside the fence")
    return figure


@workload("runner, in a game's own state", sizes=SIZES)
def gliding(size):
    world, _, movers = running(size, "Glider")
    figure = per_character_tick(world, size)
    check_speeds(movers, 300, 300)
    return figure


@workload("move, for a crowd", sizes=SIZES)
def steering(size):
    _, _, movers = running(size)
    x = np.linspace(0.1, 0.5, size)
    figure = best(lambda: (movers.move(x, 0.5), movers.move(0.5, x))) / 2 / size
    check(np.array_equal(movers.stick[:, 1], x), "the sticks are set")
    return figure


@workload("move and position, one character", sizes=(1,))
def steering_one(size):
    mover = CharacterMovementComponent.of(World(STOCK).spawn("Runner"))
    figure = best(lambda: [(mover.move(i / 1e3, 0.0), mover.position) for i in range(1000)]) / 1000
    check(mover.stick == (0.999, 0), "the stick is set")
    return figure


@workload("dash, an activation", sizes=SIZES)
def dash(size):
    world, crowd, movers = running(size)

    def rest():
        world.step(13)
        crowd.set_base("Stamina", 100)

    figure = best(lambda: crowd.activate("Dash"), before=rest) / size
    world.step()
    check_speeds(movers, 1200, 1200)
    return figure


@workload("sprint button, down and up", sizes=(1, 10_000))
def sprint_button(size):
    _, crowd, _ = running(size)
    started = []
    figure = best(
        lambda: (started.append(crowd.press("Input.Sprint")), crowd.release("Input.Sprint"))
    )
    check(np.all(started) and not crowd.is_running("Sprint").any(), "each run came and went")
    return figure / size


@workload("speed scale, on and off", sizes=SIZES)
def scaling(size):
    _, _, movers = running(size)
    figure = best(lambda: (movers.remove_modifiers("mud"), movers.scale("mud", 0.5))) / size
    check(np.allclose(movers.max_walk_speed[::2], 300), "the scale shows")
    return figure


@workload("encumbrance, on and off", sizes=SIZES)
def burden(size):
    _, crowd, movers = running(size, "Porter")
    figure = best(lambda: [crowd.set_base("CarriedWeight", weight) for weight in (0, 70)]) / size
    check(np.allclose(movers.speed_scale, 0.85), "they are slowed")
    return figure


@workload("predict a stop", sizes=SIZES)
def predicting(size):
    world, _, movers = running(size)
    figure, stops = best(lambda: movers.predict("stop")) / size, movers.predict("stop")
    movers.move(0, 0)
    world.step(TICKS)
    check(np.array_equal(movers.position, stops), "they stop where predicted")
    return figure
