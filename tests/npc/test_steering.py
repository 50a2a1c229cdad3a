from itertools import combinations

import numpy as np
import pytest
from npc_kit import apart, arena, mover, place

from gas import World
from gas.data import load
from gas.movement import CrowdMovement, Movement, Terrain
from gas.npc import Brains

MAZE = """
    ...#.....
    .#.#.###.
    .#.#.#...
    .#...#.##
    .#####...
"""


def steered(steer, *more, target=None, **keys):
    return arena({"Go": {"steer": steer, "target": target}}, *more, **keys)


def track(world, entity, seconds):
    places = []
    for _ in range(round(seconds * 10)):
        world.advance(0.1)
        places.append(place(entity))
    return np.array(places)


def terrain(text, **legend):
    return {"terrains": {"Map": {"default": True, "map": text, "legend": legend}}}


@pytest.mark.parametrize(("move", "sign"), [("seek", 1), ("flee", -1)])
def test_seek_and_flee_go_along_the_line_whatever_the_camera(move, sign):
    world, _ = steered({"move": move, "speed": 0.5})
    bot = world.spawn("Bot")
    mover(bot).look(77)
    world.spawn("Dummy", position=(600, 800))
    world.advance(2)
    assert mover(bot).velocity[:2] == pytest.approx((75 * sign, 100 * sign))


def test_it_follows_its_target_between_thoughts_and_stands_once_that_has_gone():
    world, _ = steered("seek", think_rate=0.1)
    bot, foe = world.spawn("Bot"), world.spawn("Dummy", position=(500, 0))
    world.step()
    mover(foe).teleport((mover(bot).position[0], 500))
    world.step(6)
    assert mover(bot).stick == pytest.approx((0, 1), abs=0.05)
    world.despawn(foe)
    world.step(6)
    assert mover(bot).stick == (0, 0)


def test_arrive_slows_and_stops_without_overshooting():
    world, _ = steered("arrive", target="home")
    bot = world.spawn("Bot", home=(700, 0))
    xs = track(world, bot, 7)[:, 0]
    assert 690 <= xs[-1] == xs.max() <= 700 and mover(bot).speed == 0


@pytest.mark.parametrize(("start", "least", "most"), [(100, 400, 430), (1200, 570, 600)])
def test_keep_range_settles_inside_its_band(start, least, most):
    world, _ = steered({"move": "keep_range", "range": [400, 600]})
    bot, foe = world.spawn("Bot"), world.spawn("Dummy", position=(start, 0))
    world.advance(4)
    assert least <= apart(bot, foe) <= most and mover(bot).speed == 0


def test_a_patrol_goes_round_its_points_from_home():
    points = [[0, 0], [400, 0], [400, 400]]
    world, _ = steered({"move": "patrol", "points": points})
    places = track(world, world.spawn("Bot", position=(1000, 1000)), 11) - 1000
    gaps = np.linalg.norm(places[:, None] - points, axis=2)
    visits = gaps.argmin(axis=1)[gaps.min(axis=1) < 70]
    assert visits[np.diff(visits, prepend=-1) != 0][:6].tolist() == [0, 1, 2, 0, 1, 2]


def test_wanderers_go_all_ways_and_keep_to_their_leash():
    world, _ = steered({"move": "wander", "leash": 500})
    bots = CrowdMovement.of(world.spawn_many("Bot", 24, position=(2000, 0)))
    world.advance(1)
    assert len({(x > 2000, y > 0) for x, y, _ in bots.position}) == 4
    for _ in range(10):
        world.advance(0.5)
        assert np.linalg.norm(bots.position - (2000, 0, 0), axis=1).max() < 540
    assert np.median(bots.speed) > 200


@pytest.mark.parametrize(("separate", "least", "most"), [(0, 0, 0), (100, 80, 300)])
def test_separation_spreads_a_heap(separate, least, most):
    world, _ = steered({"separate": separate})
    bots = world.spawn_many("Bot", 8)
    world.advance(4)
    assert least <= min(apart(*pair) for pair in combinations(bots, 2)) <= most


@pytest.mark.parametrize(("radius", "think_rate"), [(0, 10), (45, 10), (20, 0.01)])
def test_it_finds_its_way_through_a_maze(radius, think_rate):
    world, _ = steered("arrive", terrain(MAZE), target="home", think_rate=think_rate)
    bot = world.spawn("Bot", position=(50, 450), home=(850, 450))
    mover(bot).tune(radius=radius)
    world.advance(13)  # the way is 26 cells, at 2.5 a second
    assert np.linalg.norm(place(bot) - (850, 450)) < 20


def test_it_goes_round_by_the_stairs_but_jumps_down():
    heights = {"1": {"height": 40}, "2": {"height": 80}}
    world, _ = steered("arrive", terrain("..22 ..22 ..22 .122", **heights), target="home")
    climber = world.spawn("Bot", position=(50, 50), home=(350, 50))
    jumper = world.spawn("Bot", position=(350, 50), home=(50, 50))
    assert track(world, climber, 6)[:, 1].max() > 300
    assert mover(climber).position == pytest.approx((350, 50, 80), abs=15)
    assert mover(jumper).position == pytest.approx((50, 50, 0), abs=15)


@pytest.mark.parametrize(("text", "limit"), [(".#. .#. .#.", 200), (".#. .#. ...", 5)])
def test_with_no_way_in_reach_it_walks_up_to_the_wall(text, limit):
    world, _ = steered("seek", terrain(text), target="home", path_limit=limit)
    bot = world.spawn("Bot", position=(50, 50), home=(250, 50))
    world.advance(2)
    assert place(bot) == pytest.approx((100, 50), abs=0.01)


def test_it_flees_along_a_wall_and_not_into_it():
    world, _ = steered("flee", terrain("... " * 12))
    bot = world.spawn("Bot", position=(250, 150))
    world.spawn("Dummy", position=(50, 150))
    world.advance(2)
    assert place(bot)[1] > 500


@pytest.mark.parametrize("seed", range(2))
def test_ways_lead_to_every_reachable_cell_whoever_asked_before(seed):
    random = np.random.default_rng(seed)
    walls = random.random((12, 15)) < 0.3
    walls[6, 7] = False
    steps = np.full((14, 17), np.inf)
    steps[7, 8] = 0
    for _ in range(walls.size):
        around = np.min([steps[:-2, 1:-1], steps[2:, 1:-1], steps[1:-1, :-2], steps[1:-1, 2:]], 0)
        steps[1:-1, 1:-1] = np.where(walls, np.inf, np.minimum(steps[1:-1, 1:-1], around + 1))
    starts = np.argwhere(np.isfinite(steps))[:, ::-1] * 100.0 - 50
    world = World(load(), tick_rate=20)
    world.system(Movement).terrain = Terrain(100, walls=walls)
    walkers, brains = world.spawn_many("Runner", len(starts), position=starts), world.system(Brains)
    twin = world.clone()
    backwards = twin.system(Brains).way_to(twin.entities()[::-1], (750, 650))
    np.testing.assert_array_equal(brains.way_to(walkers, (750, 650)), np.fliplr(backwards))
    for _ in range(int(steps[np.isfinite(steps)].max() * 8) + 20):
        CrowdMovement.of(walkers).move(*brains.way_to(walkers, (750, 650)))
        world.step()
    assert len(starts) > 20 and abs(CrowdMovement.of(walkers).position - (750, 650, 0)).max() < 30
