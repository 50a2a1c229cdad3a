import math

import numpy as np
import pytest
from pytest import approx

from gas import DefinitionError, GasError, World
from gas.data import load
from gas.movement import CharacterMovementComponent, Contacts, CrowdMovement, Movement, Terrain


@pytest.fixture
def on(spawn):
    def make(terrain, position, *arguments, **keys):
        world, entity, mover = spawn(*arguments, **keys)
        world.system(Movement).terrain = terrain
        mover.teleport(position)
        return world, entity, mover

    return make


def wall_at(column, shape=(40, 40)):
    walls = np.zeros(shape, bool)
    walls[:, column] = True
    return walls


def test_a_wall_blocks_and_slides(on):
    world, _, mover = on(Terrain(100, walls=wall_at(2)), (150, 150), movement={"radius": 30})
    mover.move(0.6, 0.8)
    world.advance(2)
    assert mover.position[0] == approx(170, abs=1e-3) and mover.velocity[0] == 0
    assert mover.velocity[1] > 200 and mover.position[1] > 500


@pytest.mark.parametrize("stick", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_the_edge_is_a_wall(on, stick):
    world, _, mover = on(Terrain(100, walls=np.zeros((3, 3))), (150, 150))
    mover.move(*stick)
    world.advance(2)
    assert mover.position[:2] == approx(150 + 150 * np.array(stick), abs=1e-3)


@pytest.mark.parametrize(("tick_rate", "speed"), [(60, 1200), (5, 1200), (60, 1e12)])
def test_a_dash_cannot_tunnel(on, tick_rate, speed):
    terrain, settings = Terrain(5, walls=wall_at(20)), {"dash_speed": speed}
    world, runner, mover = on(terrain, (52, 52), movement=settings, tick_rate=tick_rate)
    runner.activate("Dash")
    world.advance(1)
    assert mover.position == approx((100, 52, 0), abs=1e-3)


def test_nobody_slips_into_a_wall_or_between_two_corners():
    library = load({"archetypes": {"Wide": {"extends": "Runner", "movement": {"radius": 9}}}})
    random, world = np.random.default_rng(1), World(library, tick_rate=20)
    walls = np.eye(12, dtype=bool) | (random.random((12, 12)) < 0.15)
    walls[8, 2] = False
    terrain = world.system(Movement).terrain = Terrain(20, walls=walls)
    for archetype, radius in (("Runner", 0), ("Wide", 9)):
        crowd = world.spawn_many(archetype, 20, position=(50, 170))
        movers = CrowdMovement.of(crowd)
        for _ in range(40):
            movers.move(*random.integers(-1, 2, (2, 20)))
            crowd[random.random(20) < 0.1].activate("Dash")
            world.step(2)
            x, y, _ = movers.position.T
            assert (y > x).all()
            for dx, dy in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
                assert not terrain.is_blocked(x + dx * radius, y + dy * radius).any()


def test_it_steps_up_low_ledges_and_jumps_on_to_high_ones(on):
    world, runner, mover = on(Terrain(100, heights=[[0, 45, 90, 160, 160, 160]]), (50, 50))
    mover.move(1, 0)
    world.advance(2)
    assert mover.position == approx((300, 50, 90), abs=1e-3) and mover.on_ground
    runner.activate("Jump")
    world.advance(1.5)
    assert mover.position[2] == mover.ground.height == 160 and mover.on_ground


def test_it_steps_down_a_stair_and_falls_off_a_cliff(on):
    world, runner, mover = on(Terrain(100, heights=[[530, 490] + [0] * 8]), (50, 50))
    mover.move(1, 0)
    while mover.on_ground:
        world.step()
    assert 200 <= mover.position[0] < 205 and runner.has_tag("State.Airborne")
    world.advance(0.9)
    assert not mover.on_ground
    world.advance(0.15)
    assert mover.on_ground and mover.position[2] == 0


@pytest.mark.parametrize("way", [1, -1])
def test_a_slope_keeps_the_speed(on, way):
    heights = np.clip(np.arange(40) - 5, 0, 30)[None, :] * 75  # level, 3 in 4, level
    world, _, mover = on(Terrain(100, heights=heights, smooth=True), (2050 - way * 1700, 50))
    mover.move(way, 0)
    world.advance(0.5)
    for _ in range(120):
        world.step()
        assert mover.speed == approx(250) and mover.on_ground
    start = mover.position
    world.advance(1)
    assert np.subtract(mover.position, start) == approx((way * 200, 0, way * 150))
    assert mover.velocity == approx((way * 200, 0, way * 150))
    assert mover.ground.normal == approx((-0.6, 0, 0.8))


def test_steep_ground_cannot_be_climbed_or_stood_on(on):
    heights = np.tile(np.clip(np.arange(20) - 10, 0, None) * 120, (30, 1))
    world, _, mover = on(Terrain(100, heights=heights, smooth=True), (900, 50))
    mover.move(0.5, 0.866)  # a shallow zigzag
    world.advance(3)
    assert mover.position[2] == 0 and mover.position[0] > 1040
    mover.move(0, 0)
    mover.teleport((1500, 50))
    assert mover.state == "air"
    world.advance(4)
    assert mover.position[2] == 0 and mover.on_ground


def test_surfaces_have_friction_and_grip(on):
    def ground(**surface):
        terrain = Terrain(10_000, walls=[[False]], **surface)
        world, _, mover = on(terrain, (50, 50))
        mover.move(1, 0)
        world.step()
        first = mover.speed
        world.advance(5)
        top = mover.speed
        mover.move(0, 0)
        world.step()
        return first, top, top - mover.speed, mover.ground[2:]

    assert ground(friction=0.1, grip=0.2)[:3] == approx((250 / 30, 250, 2.5))
    _, top, _, sensed = ground(friction=3)
    assert top == approx(250 / 6) and sensed == (3, 1)  # friction takes all that each tick gives


ROOM = {
    "terrains": {
        "Room": {
            "cell_size": 16,
            "default": True,
            "map": "#####\n#..~#\n#...#\n#####",
            "legend": {"~": {"friction": 0.1}},
        }
    },
    "archetypes": {
        "Sprite": {
            "extends": "Runner",
            "attributes": {"WalkSpeed": 40},
            "movement": {"radius": 6, "stop_speed": 40},
        }
    },
}


def test_a_y_down_game_in_pixels_with_its_map_in_data():
    world = World(load(ROOM))
    sprite = world.spawn("Sprite", position=(24, 24))
    mover = CharacterMovementComponent.of(sprite)
    mover.move(0, 1)
    sprite.press("Input.Sprint")
    world.step()
    assert mover.max_walk_speed == approx(96)
    copy = world.clone()
    for each in (world, copy):
        each.advance(1)
    assert mover.position == approx((24, 42, 0), abs=1e-3) and copy.checksum() == world.checksum()
    mover.teleport((56, 24))
    assert mover.ground.friction == 0.1
    for place in ((8, 8), (-1, 24), (24, 64)):
        with pytest.raises(GasError, match="in a wall or off the terrain"):
            world.spawn("Sprite", position=place)


@pytest.mark.parametrize(
    "layers",
    [
        {},
        {"walls": [0, 1]},
        {"walls": [[0, 1]], "heights": [[0, 1, 2]]},
        {"heights": [[math.nan]]},
        {"friction": [[-1]]},
        {"walls": [["#"]]},
    ],
)
def test_bad_terrains_are_refused(layers):
    with pytest.raises(GasError, match="terrain"):
        Terrain(100, **layers)


@pytest.mark.parametrize("text", ["", "..\n.", ".x", "## ##\n## ##"])
def test_bad_maps_are_refused(text):
    with pytest.raises(DefinitionError, match="map"):
        load({"terrains": {"Room": {"map": text}}})


def test_pymunk_as_the_collision_hook(stock):
    pymunk = pytest.importorskip("pymunk")
    space, calls = pymunk.Space(), []
    space.add(pymunk.Segment(space.static_body, (-2000, 2300), (2300, -2000), 1))

    def collide(crowd, start, end):
        calls.append(len(crowd))
        for before, after in zip(start, end, strict=True):
            hit = space.segment_query_first((*before[:2],), (*after[:2],), 0, pymunk.ShapeFilter())
            if hit:
                after[:2] += hit.normal * ((hit.point - (*after[:2],)).dot(hit.normal) + 0.01)
        return end

    world = World(stock)
    world.system(Movement).collide = collide
    crowd = world.spawn_many("Runner", 2)
    movers = CrowdMovement.of(crowd)
    movers.move([1, -1], 0)
    world.advance(2)
    crowd.activate("Dash")
    world.advance(2)
    assert calls == [2] * 240
    assert movers.position[0].sum() == approx(300 - math.sqrt(2), abs=0.1)
    assert movers.velocity[0, 0] == approx(-movers.velocity[0, 1]) and movers.speed[0] > 100
    assert movers.velocity[1] == approx((-250, 0, 0))


def test_a_hook_may_have_floors_of_its_own(spawn):
    def platform(crowd, start, end):
        held = (end[:, 0] < 300) & (start[:, 2] >= 200) & (end[:, 2] <= 200)
        end[held, 2] = 200
        return Contacts(end, held)

    world, runner, mover = spawn()
    world.system(Movement).collide = platform
    mover.teleport((0, 0, 250))
    world.advance(1)
    assert mover.position[2] == 200 and mover.on_ground and runner.activate("Jump")
    world.advance(0.5)
    assert mover.position[2] == approx(287.5)
    mover.move(1, 0)
    world.advance(3)
    assert mover.position[2] == 0 and not runner.has_tag("State.Airborne")


def test_a_hook_that_answers_badly_is_an_error(spawn):
    world, _, mover = spawn()
    world.system(Movement).collide = lambda crowd, start, end: end * math.nan
    with pytest.raises(GasError, match="collision hook"):
        world.step()
    assert mover.position == (0, 0, 0)


def test_a_space_in_a_map_is_a_cell():
    room = {"map": "  #  \n## ##\n", "legend": {" ": {}}, "default": True}
    terrain = World(load({"terrains": {"Room": room}})).system(Movement).terrain
    assert terrain.walls.astype(int).tolist() == [[0, 0, 1, 0, 0], [1, 1, 0, 1, 1]]
    assert terrain.is_blocked([50, 250, 550], [50, 50, 50]).tolist() == [False, True, True]


@pytest.mark.parametrize(("start", "way"), [(190, 1), (310, -1)])
def test_a_body_that_starts_partly_in_a_wall_cannot_cross_it(on, start, way):
    world, _, mover = on(Terrain(100, walls=wall_at(2)), (start, 150), movement={"radius": 30})
    mover.move(way, 0)
    world.advance(2)
    assert not 200 <= mover.position[0] < 300 and abs(mover.position[0] - start) <= 10
    mover.move(-way, 0)
    world.advance(0.5)
    assert (start - mover.position[0]) * way > 50
