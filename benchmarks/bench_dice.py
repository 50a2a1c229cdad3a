"""A hit of 2d6+1, on a crowd and one call at a time."""

from harness import best, check, workload

from gas import Library, World

SWORD = {"attribute": "Wounds", "add": {"dice": "2d6+1"}}
LIBRARY = Library(
    {
        "attribute_sets": {"Body": {"Wounds": 0}},
        "effects": {"Sword": {"modifiers": [SWORD]}},
        "archetypes": {"Troll": {"attribute_sets": ["Body"]}},
    }
)
HITS = 10


def check_wounds(trolls):
    wounds = trolls["Wounds"] / HITS
    check(3 <= wounds.min() < wounds.max() <= 13 and abs(wounds.mean() - 8) < 0.3, "the rolls")


@workload("dice: hit")
def crowd_hit(size):
    trolls = World(LIBRARY).spawn_many("Troll", size)
    figure = best(lambda: trolls.apply("Sword"), HITS) / size
    check_wounds(trolls)
    return figure


@workload("dice: hit, one call each", (100, 10_000))
def single_hit(size):
    trolls = World(LIBRARY).spawn_many("Troll", size)
    each = list(trolls)
    figure = best(lambda: [troll.apply("Sword") for troll in each], HITS) / size
    check_wounds(trolls)
    return figure
