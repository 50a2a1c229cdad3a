"""Scripts: steps, fields, committing, ending and errors."""

import math

import pytest
from core_kit import another, library_of, listen, solo, wait

from gas import Ability, Definition, DefinitionError, Direction, GasError, Point, Reason

EFFECTS = """
Hit: {modifiers: {attribute: Health, add: -10}}
Swift: {duration: infinite, modifiers: {attribute: Speed, add: 5}}
Picky: {duration: infinite, apply_if: Z}
"""


def script(activate, /, *, keys=None, fields=None, **members):
    """A script named Cast."""
    for name, member in {"activate": activate, **members}.items():
        if member.__name__ == "<lambda>":
            member.__name__ = name
    namespace = {"activate": activate, "__annotations__": dict.fromkeys(fields or (), object)}
    return type("Cast", (Ability,), {**namespace, **(fields or {}), **members}, **keys or {})


class Volley(Ability):
    shots: int = 2
    gap: float = 1.0
    fired: list[float] = []

    def activate(self):
        self.fired.append(self.elapsed)
        self.target.apply("Hit", source=self.owner)
        if len(self.fired) < self.shots:
            self.wait(self.gap, then=self.activate)

    def on_end(self, cancelled):
        self.owner.set_base("Power", sum(self.fired))


def test_fields_last_between_steps_and_each_run_starts_afresh(play):
    hero = play(scripts=[Volley], effects=EFFECTS)
    target = another(hero)
    for health in (80, 60):
        hero.activate("Volley", target)
        wait(hero, 1)
        assert (target["Health"], hero["Power"], hero.is_running("Volley")) == (health, 1, False)


def test_data_sets_a_scripts_fields_and_may_share_the_script(play):
    hero = play(
        scripts=[Volley],
        effects=EFFECTS,
        abilities="""
        Volley: {params: {shots: 3}}
        Rapid: {extends: Volley, params: {gap: 0.5}}
        Once: {script: Volley, params: {SHOTS: 1}}""",
    )
    for ability, power in (("Volley", 3), ("Rapid", 1.5), ("Once", 0)):
        hero.activate(ability, hero)
        wait(hero, 5)
        assert hero["Power"] == power


@pytest.mark.parametrize(
    ("params", "message"), [("{shot: 1}", "did you mean 'shots'"), ("{gap: .nan}", "finite")]
)
def test_params_are_checked_against_the_fields(params, message):
    with pytest.raises(DefinitionError, match=message):
        library_of(scripts=[Volley], abilities=f"Volley: {{params: {params}}}")


class Stage(Definition):
    power: float


class Staged(Ability):
    stages: list[Stage] = []

    def activate(self):
        self.owner.set_base("Power", self.stages[-1].power)


def test_params_may_hold_models():
    hero = solo(scripts=[Staged], abilities="Staged: {params: {stages: [power: 1, power: 2]}}")
    assert hero.activate("Staged") and hero["Power"] == 2


def test_a_run_is_rewound_with_the_world():
    hero = solo(scripts=[Volley], effects=EFFECTS, abilities="Volley: {params: {shots: 3}}")
    hero.activate("Volley", hero)
    wait(hero, 1.5)
    snapshot = hero.world.snapshot()
    for _ in range(2):
        hero.world.restore(snapshot)
        assert hero["Health"] == 80
        wait(hero, 0.5)
        assert (hero["Health"], hero["Power"]) == (70, 3)


def test_a_field_can_hold_plain_data_handles_and_specs():
    stored, loaded = [], []

    def activate(self):
        owner = self.owner
        plain = [None, True, 1, math.inf, "text", (1, [2]), {3}, {"at": Point(1, 2)}]
        handles = [self.hold("Swift"), *owner.active_abilities(), *owner.abilities()]
        stored.extend([*plain, owner, self.world.entities(), *handles])
        self.kept = [*stored, owner.make_spec("Hit"), self.hold("Picky")]
        self.wait(1, then=self.later)

    def later(self):
        loaded.extend(self.kept)

    hero = solo(scripts=[script(activate, fields={"kept": None}, later=later)], effects=EFFECTS)
    hero.activate("Cast")
    wait(hero, 1)
    *same, spec, refusal = loaded
    assert same == stored
    assert hero.apply(spec) and str(refusal) == "Picky was refused: the entity lacks Z"


def test_targets_are_entities_points_or_directions_and_differ_by_row():
    seen = []

    def look(self):
        seen.append((self.has_target and self.target, self.point, self.direction))

    hero = solo(scripts=[script(lambda self: self.wait(1, then=self.look), look=look)])
    pair = hero.world.crowd([hero, another(hero)])
    for target in (pair[::-1], Point([1, 2], 3), Direction([3, 0], [4, -2]), (7, 8, 9), None):
        pair.activate("Cast", target)
        wait(hero, 1)
    assert seen == [
        *[(pair[1], None, None), (hero, None, None)],
        *[(False, (1, 3, 0), None), (False, (2, 3, 0), None)],
        *[(False, None, (0.6, 0.8, 0)), (False, None, (0, -1, 0))],
        *[(False, (7, 8, 9), None)] * 2,
        *[(False, None, None)] * 2,
    ]


MANUAL = {"commit": "manual", "cost": {"Mana": 60}, "cooldown": 5, "self_effects": "Hit"}


@pytest.mark.parametrize(("mana", "after"), [(100, (40, 5, 90)), (59, (59, 0, 100))])
def test_a_manual_commit_checks_again_and_then_pays_and_lands(play, mana, after):
    results = []
    cast = script(
        lambda self: self.wait(1, then=self.pay),
        keys=MANUAL,
        pay=lambda self: results.append(self.commit()),
    )
    hero = play(scripts=[cast], effects=EFFECTS)
    hero.activate("Cast")
    assert (hero["Mana"], hero.cooldown("Cast").remaining, hero["Health"]) == (100, 0, 100)
    hero.set_base("Mana", mana)
    wait(hero, 1)
    assert (hero["Mana"], hero.cooldown("Cast").remaining, hero["Health"]) == after
    assert results[0] is True if mana == 100 else results[0].reason is Reason.COST


def test_cost_and_cooldown_can_be_committed_apart_and_the_effects_land_once(play):
    def activate(self):
        assert self.commit(cooldown=False)
        self.wait(1, then=self.finish)

    def finish(self):
        self.owner.set_base("Mana", 61)
        assert self.commit(cooldown=False) and self.commit(cost=False)
        assert self.commit(cost=False).reason is Reason.COOLDOWN

    hero = play(scripts=[script(activate, keys=MANUAL, finish=finish)], effects=EFFECTS)
    hero.activate("Cast")
    assert (hero["Mana"], hero.cooldown("Cast").remaining) == (40, 0)
    wait(hero, 1)
    assert (hero["Mana"], hero.cooldown("Cast").remaining, hero["Health"]) == (1, 5, 90)


def test_land_applies_the_effects_once_more(play):
    hero = play(scripts=[script(Ability.land, keys={"self_effects": "Hit"})], effects=EFFECTS)
    hero.activate("Cast")
    assert hero["Health"] == 80


ENDINGS = {
    "time": (lambda hero, run: wait(hero, 1), False),
    "end": (lambda hero, run: run.end(), False),
    "cancel": (lambda hero, run: run.cancel(), True),
    "revoke": (lambda hero, run: hero.revoke("Cast"), True),
    "respawn": (lambda hero, run: hero.respawn(), True),
    "despawn": (lambda hero, run: hero.world.despawn(hero), True),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_on_end_runs_once_after_the_engine_has_withdrawn_what_the_run_held(ending):
    ends = []

    def activate(self):
        self.hold("Swift")
        self.hold("Swift", on=self.target)
        self.hold_tag("X")
        self.wait(1)

    def on_end(self, cancelled):
        ends.append((cancelled, self.owner["Speed"], self.owner.tags(), self.target["Speed"]))

    hero = solo(scripts=[script(activate, on_end=on_end)], effects=EFFECTS)
    target = another(hero)
    run = hero.activate("Cast", target)
    assert (hero["Speed"], hero.tags(), target["Speed"]) == (105, {"X": 1}, 105)
    finish, cancelled = ENDINGS[ending]
    finish(hero, run)
    run.end()
    wait(hero, 5)
    assert ends == [(cancelled, 100, {}, 100)]


@pytest.mark.parametrize("how", ["end", "cancel", "outside"])
def test_an_end_that_reaches_a_step_takes_effect_when_the_step_returns(how):
    log = []

    def activate(self):
        self.owner.cancel() if how == "outside" else getattr(self, how)()
        self.wait(1, then=self.never)
        log.append(self.owner.has_tag("X"))

    cast = script(
        activate,
        keys={"owned_tags": "X"},
        never=lambda self: log.append("resumed"),
        on_end=lambda self, cancelled: log.append(f"cancelled: {cancelled}"),
    )
    hero = solo(scripts=[cast])
    hero.activate("Cast")
    wait(hero, 2)
    assert log == [True, f"cancelled: {how != 'end'}"] and not hero.has_tag("X")


def test_a_step_may_despawn_its_own_owner():
    def activate(self):
        self.hold("Swift", on=self.target)
        self.world.despawn(self.owner)
        self.wait(1)

    ends = []
    cast = script(activate, on_end=lambda self, cancelled: ends.append(cancelled))
    hero = solo(scripts=[cast], effects=EFFECTS)
    target, heard = another(hero), listen(hero.world.signals.ability_ended, "cancelled")
    hero.activate("Cast", target)
    assert (ends, heard, target["Speed"]) == ([True], [True], 100)


def test_a_restarted_run_cleans_up_before_the_new_one_begins():
    log = []
    cast = script(
        lambda self: (log.append("start"), self.wait(1))[1],
        keys={"if_running": "restart"},
        on_end=lambda self: log.append("end"),
    )
    hero = solo(scripts=[cast])
    hero.activate("Cast")
    hero.activate("Cast")
    assert log == ["start", "end", "start"]


def test_a_run_can_be_uncancellable_for_a_time(play):
    def activate(self):
        self.set_cancellable(False)
        self.wait(1, then=self.relent)
        self.wait(9)

    cast = script(activate, keys={"cancel_if": "X"}, relent=lambda self: self.set_cancellable(True))
    hero = play(scripts=[cast])
    hero.activate("Cast")
    hero.add_tag("X")
    assert hero.cancel() == 0 and hero.is_running("Cast")
    wait(hero, 1)
    assert not hero.is_running("Cast")


def generator(self):
    yield


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda self: setattr(self, "hits", 1), "declare it in the class: `hits: int = "),
        (lambda self: setattr(self, "kept", object()), "Cast.kept holds a object, which cannot be"),
        (lambda self: setattr(self, "kept", [math.nan]), "Cast.kept is NaN"),
        (lambda self: self.wait(1, then=lambda: None), r"then=self\.release"),
        (lambda self: self.wait(1, then=self.owner.cancel), r"then=self\.release"),
        (lambda self: self.wait(1, then=self.generator), "Cast.generator is a generator"),
        (lambda self: self.wait(-1), "wait of Cast must be from 0"),
        (lambda self: self.wait(math.nan), "finite"),
        (lambda self: self.wait_tag("Ghost"), "unknown tag 'Ghost'"),
        (lambda self: self.wait_attribute("Mana", at_least=2, at_most=1), "no value is"),
        (lambda self: self.wait_press(), "Cast has no input"),
        (lambda self: self.target, "not aimed at an entity"),
        (lambda self: self.hold("Hit"), "Hit is instant"),
        (lambda self: self.commit(), "commit: manual"),
        (lambda self: self.world.step(), "from inside"),
        (lambda self: self.world.snapshot(), "from inside"),
    ],
)
def test_a_mistake_in_a_step_shows_the_right_form_and_cancels_the_run(step, message):
    def activate(self):
        self.hold_tag("X")
        self.wait(1)
        step(self)

    cast = script(activate, fields={"kept": None}, generator=generator)
    hero = solo(scripts=[cast], effects=EFFECTS)
    with pytest.raises(GasError, match=message):
        hero.activate("Cast")
    assert (hero.active_abilities(), hero.tags()) == ([], {})


async def coroutine(self):
    pass


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"activate": coroutine}, "async or a generator"),
        ({"activate": generator}, "async or a generator"),
        ({"__init__": lambda self: None}, "declare fields instead"),
        ({"__annotations__": {"target": int}}, "hides Ability.target"),
    ],
)
def test_a_mistake_in_a_class_is_found_as_it_is_defined(members, message):
    with pytest.raises(GasError, match=message):
        type("Cast", (Ability,), members)


def test_a_script_cannot_be_used_after_its_step_has_returned():
    leaked = []
    hero = solo(scripts=[script(lambda self: (leaked.append(self), self.wait(1))[1])])
    hero.activate("Cast")
    with pytest.raises(GasError, match="after its step had returned"):
        leaked[0].end()


def test_a_step_that_raises_in_a_tick_is_cleaned_up_and_the_tick_finishes():
    ends = []
    cast = script(
        lambda self: (self.hold("Swift"), self.wait(1, then=self.divide))[1],
        divide=lambda self: self.owner.set_base("Mana", 100 / self.owner["Power"]),
        on_end=lambda self, cancelled: ends.append(cancelled),
    )
    broken = solo(scripts=[cast], effects=EFFECTS)
    sound = another(broken)
    broken.set_base("Power", 0)
    broken.world.entities().activate("Cast")
    with pytest.raises(ZeroDivisionError):
        wait(broken, 5)
    assert (broken.world.time, broken["Speed"], sound["Mana"], ends) == (1, 100, 10, [True, False])


@pytest.mark.parametrize(
    "cast",
    [
        script(lambda self: self.wait_tag("X", present=False, then=self.activate)),
        script(lambda self: self.owner.activate("Cast") and None, keys={"if_running": "overlap"}),
        script(lambda self: None, on_end=lambda self: self.owner.activate("Cast")),
    ],
    ids=["waits", "starts", "ends"],
)
def test_a_script_that_never_lets_time_pass_is_stopped(cast):
    hero = solo(scripts=[cast])
    with pytest.raises(GasError, match="chain of reactions"):
        hero.activate("Cast")
    assert hero.active_abilities() == []
    wait(hero, 1)
