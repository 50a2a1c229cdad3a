"""Tags: hierarchy, counts and queries."""

import pytest
from core_kit import listen, solo, wait

from gas import GasError, Reason, TagQuery


def test_a_tag_answers_for_its_ancestors_and_not_its_descendants(play):
    hero = play()
    hero.add_tag("A.B")
    assert [hero.has_tag(tag) for tag in ("A", "A.B", "A.B.C", "A.D")] == [True, True, False, False]
    assert [hero.has_tag(tag, exact=True) for tag in ("A", "A.B")] == [False, True]


def test_a_total_is_the_own_count_plus_the_descendants(play):
    hero = play()
    for tag in ("A", "A.B.C", "A.B.C", "A.D"):
        hero.add_tag(tag)
    assert [hero.tag_count(tag) for tag in ("A", "A.B", "A.B.C")] == [4, 2, 2]
    assert [hero.tag_count(tag, exact=True) for tag in ("A", "A.B", "A.B.C")] == [1, 0, 2]


def test_effects_abilities_equipment_and_loose_grants_feed_one_count(play):
    hero = play(
        effects="Mark: {duration: 1, granted_tags: X}",
        abilities="Pose: {duration: 2, owned_tags: X}",
        ability_sets="Hat: {tags: X}",
    )
    hero.apply("Mark")
    hero.activate("Pose")
    hero.equip("Hat")
    hero.add_tag("X")
    assert hero.tag_count("X") == 4
    hero.remove_tag("X")
    hero.remove_tag("X")  # there is no loose one left, and the others are not its to take
    assert hero.tag_count("X") == 3
    wait(hero, 2)
    assert hero.tag_count("X") == 1


def test_removing_a_tag_with_no_count_of_its_own_does_nothing(play):
    hero = play()
    hero.add_tag("A.B.C")
    hero.remove_tag("A.B")
    hero.remove_tag("X")
    hero.add_tag("X")
    assert (hero.tag_count("A.B"), hero.tag_count("X")) == (1, 1)


def test_set_tag_makes_the_loose_count_one_or_none(play):
    hero = play()
    for on, count in ((True, 1), (False, 0)):
        for _ in range(3):
            hero.add_tag("X")
        hero.set_tag("X", on)
        assert hero.tag_count("X") == count


def test_tags_are_declared_in_advance_and_match_in_any_case(play):
    hero = play()
    hero.add_tag("a.b.c")
    assert hero.has_tag("A.B")
    with pytest.raises(GasError, match=r"did you mean 'Event\.Ping'"):
        hero.add_tag("Event.Pling")


def test_listeners_choose_every_count_or_only_presence_and_hear_of_ancestors():
    hero = solo()
    counts = listen(hero.world.signals.tag_count_changed, "count", topic="A")
    presence = listen(hero.world.signals.tag_changed, "present", topic="A")
    hero.add_tag("A.B.C")
    hero.add_tag("A.D")
    hero.remove_tag("A.B.C")
    hero.remove_tag("A.D")
    assert (counts, presence) == ([1, 2, 1, 0], [True, False])


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ({"all": []}, True),
        ({"any": []}, False),
        ({"none": []}, True),
        ({}, False),
        ({"all": ["A", "X"]}, True),
        ({"all": ["A", "Y"]}, False),
        ({"any": ["Y", "A.B"]}, True),
        ({"any": ["Y", "A.D"]}, False),
        ({"none": ["Y", "A"]}, False),
        ({"all": ["X"], "none": ["A"]}, False),
        ({"all": [{"any": ["Y", "X"]}, {"none": [{"all": ["X", "Z"]}]}]}, True),
        (TagQuery(none=["Z"]), True),
    ],
)
def test_queries(play, query, answer):
    hero = play()
    hero.add_tag("A.B.C")
    hero.add_tag("X")
    assert hero.matches(query) is answer


def test_a_requirement_needs_all_of_its_parts_and_an_empty_one_is_met(play):
    hero = play(effects="{Picky: {apply_if: {all: A, none: X, any: [Y, Z]}}, Any: {apply_if: {}}}")
    assert hero.apply("Any")
    hero.add_tag("A.D")
    assert hero.apply("Picky").reason is Reason.MISSING_TAG
    hero.add_tag("Z")
    assert hero.apply("Picky")
    hero.add_tag("X")
    assert hero.apply("Picky").reason is Reason.BLOCKED_TAG
