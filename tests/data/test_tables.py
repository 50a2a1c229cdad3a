"""Tables as spreadsheets and Unreal save them."""

import json

import pytest

from gas import World
from gas.data import check, load

CURVES = {
    "plain": "Name,0,1.5,10\nHero.Power,0.25,,1200\n",
    "unreal": '---,0,1.5,10\r\nHero.Power,"0.250000",,"1200.000000"',
    "no corner": ",0,1.5,10\nHero.Power,0.25,,1200\n",
    "german": "Name;0;1,5;10\nHero.Power;0,25;;1.200\n",
    "french": "Name;0;1,5;10\nHero.Power;25 %;;1\u202f200\n",
    "quoted commas": 'Name,0,"1,5",10\nHero.Power,"0,25",,1200\n',
    "thousands": 'Name,0,1.5,10\nHero.Power,0.25,,"1,200"\n',
    "tabs": "Name\t0\t1.5\t10\nHero.Power\t0.25\t\t1.2E+03\n",
    "stated": "sep=;\nName;0;1.5;10\nHero.Power;0.25;;1200\n",
    "title": "Balance, second pass;;;\n;;;\nName;0;1,5;10\n\nHeroes;;;\nHero.Power;0,25;;1200\n;;;",
    "margins": ',,,,,,\n,Name,0,1.5,10,Notes,\n, Hero.Power , 0.25,,1200,"two\nlines",\n# end',
    "wrapped heading": '"Curve\nname",0,1.5,10\nHero.Power,0.25,,\uff11\uff12\uff10\uff10',
    "in columns": "Curves\nLevel,Hero.Power,Other\n0,0.25,1\n1.5,,2\n10,1200,3\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", CURVES)
def test_every_form_of_a_curve_table(write, form, encoding):
    library = load(write("t.csv", CURVES[form].encode(encoding)))
    assert library.curves["Hero.Power"].points == {0: 0.25, 10: 1200}


def test_a_curve_from_a_table_drives_an_effect(write):
    write("game/hits.csv", "Name,1,5,Interpolation\nHit,10,50,\nStairs,10,50,step")
    write("game/constants.csv", "Name,Value\nFlat,7")
    write("game/rows.json", json.dumps([{"1": 2, "3": 1.125, "Name": "Exported"}]))
    effects = {
        name: {"modifiers": {"attribute": "Health", "add": {"curve": name, "value": -1}}}
        for name in ("Hit", "Stairs", "Flat", "Exported")
    }
    dummy = {"Dummy": {"attribute_sets": "Vitals"}}
    world = World(load("game", {"effects": effects, "archetypes": dummy}))
    for name, lost in {"Hit": 30, "Stairs": 10, "Flat": 7, "Exported": 1.125}.items():
        target = world.spawn("Dummy")
        target.apply(name, level=3)
        assert target["Health"] == 100 - lost


STATS = (
    "---,BaseValue,MinValue,MaxValue,DerivedAttributeInfo,bCanStack\r\n"
    'Vitals.Health,"500.000000","0.000000","1.000000","","False"\r\n'
    'Vitals.MaxHealth,"400.000000","0.000000","1.000000","","False"\r\n'
    'Magic.Focus,"99.000000","0.000000","1.000000","","False"\r\n'
    'Luck.Charm,"3.000000","0.000000","1.000000","","False"'
)
STATS_AS_JSON = json.dumps(
    [
        {"Name": name, "BaseValue": value, "MaxValue": 1, "bCanStack": False}
        for name, value in [
            ("Vitals.Health", 500),
            ("Vitals.MaxHealth", 400),
            ("Magic.Focus", 99),
            ("Luck.Charm", 3),
        ]
    ]
)


@pytest.mark.parametrize(("name", "text"), [("t.csv", STATS), ("t.json", STATS_AS_JSON)])
def test_unreals_attribute_table_sets_values_within_our_bounds_not_its_own(write, name, text):
    data = {
        "attribute_sets": {"Magic": {"Focus": {"max": 10}, "Will": 4}},
        "archetypes": {"Hero": {"attribute_sets": ["Vitals", "Magic", "Luck"]}},
    }
    hero = World(load(write(name, text.encode("utf-16")), data)).spawn("Hero")
    values = [hero[name] for name in ("Health", "MaxHealth", "Focus", "Will", "Charm")]
    assert values == [400, 400, 10, 4, 3]
    assert load().attribute_sets["Vitals"]["MaxHealth"].default == 100


def test_tables_lay_numbers_over_abilities_and_archetypes(write):
    write(
        "game/rules.yaml",
        """
        attribute_sets: {Magic: {Mana: 50}}
        abilities: {Zap: {cooldown: 9, cost: {Health: 1}, charges: 2}}
        archetypes: {Mage: {attribute_sets: [Vitals, Magic], abilities: Zap}}
        """,
    )
    write(
        "game/abilities.csv",
        "Spells;March;;;\n\nAbility;Cooldown (s);cost.Mana;Cast time;extends;Notes\n"
        "zap;1,5;20;;;too strong?\nBigZap;;30;0,25;Zap;\n",
    )
    write(
        "game/cast.csv",
        'Archetype,Mana,Vitals.Health,extends,abilities\nMage,80,,,\nElder,,40,Mage,"BigZap, Zap"',
    )
    world = World(load("game"))
    elder = world.spawn("Elder")
    assert elder.activate("BigZap") and elder.activate("Zap")
    assert (elder["Mana"], elder["Health"]) == (30, 38)
    assert world.library.abilities["BigZap"].cast_time == 0.25
    assert world.library.abilities["BigZap"].cooldown == 1.5


TAG_LIST = r"""
[/Script/GameplayTags.GameplayTagsSettings]
InvalidTagCharacters="\"\',"
+CommonlyReplicatedTags=Not.Listed
+GameplayTagList=(Tag="Mood.Calm.Deeply",DevComment="quiet, (mostly) \"Tag=X\"")
GameplayTagList=(DevComment="Tag=\"Wrong\"", Tag="Mood.Cross")
;+GameplayTagList=(Tag="Commented.Out",DevComment="")
+GameplayTagList=(Tag="Taken.Back",DevComment="")
-GameplayTagList=(Tag="Taken.Back",DevComment="")
+GameplayTagRedirects=(OldTagName="Temper.Hot",NewTagName="Temper.Angry")
+GameplayTagRedirects=(OldTagName="Temper.Angry",NewTagName="Mood.Cross")"""


def test_unreals_tag_list_declares_and_renames_tags(write):
    data = {
        "effects": {"Fume": {"duration": 1, "granted_tags": "Temper.Hot"}},
        "archetypes": {"Imp": {"effects": "Fume"}},
    }
    library = load(write("Tags.ini", TAG_LIST.replace("\n", "\r\n").encode("utf-8-sig")), data)
    assert set(library.tags) - set(load().tags) == {
        "Mood",
        "Mood.Calm",
        "Mood.Calm.Deeply",
        "Mood.Cross",
    }
    imp = World(library).spawn("Imp")
    assert imp.has_tag("Mood.Cross") and imp.has_tag("Temper.Angry")


def test_unreals_tag_table(write):
    library = load(write("t.csv", ',Tag,DevComment\n0,Mood.Calm,"a, b"\n1,Mood.Cross,'))
    assert set(library.tags) - set(load().tags) == {"Mood", "Mood.Calm", "Mood.Cross"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Name,1,2\nA,1,lots", "2:5: expected a number, not 'lots'"),
        ("Name,1,two,3\nA,1,2,3\nB,4,5,6", "1:8: expected a number, not 'two'"),
        ('Name,1\nA,"1,250"', "2:4: '1,250' may be a fraction or thousands; write 1,2500 or 1250"),
        ("Name;1\nA;1.250", "2:3: '1.250' may be a fraction or thousands"),
        ("Name,#REF!,2\nA,1,2", "1:6: expected a number, not '#REF!'"),
        ("1,2\n10,20", "1:1: the first column must hold the curves' names"),
        ("Name,1\nA,1,5", "2:5: this cell has no heading"),
        ("Name,1\nA,1\n,2", "3:1: this row has no name"),
        ("Name,1\nA,1\na,2", "3:1: 'a' already has a row, on line 2"),
        ("Name,1,1.0\nA,1,2", "2:5: A.points.1.0 is already given on line 2"),
        ('Name,1\nA,"1\nB,2\n', "2:1: not valid CSV: a quote is never closed"),
        ("Who,What,Where\na,b,c", "1:1: this header is of no known table; head the first column"),
        ("Name,BaseValue\nHealth,1", "2:1: write 'Health' as Set.Attribute"),
        ("Name,BaseValue\nVitals.Helth,1", "2:1: attribute_sets.Vitals.Helth: unknown attribute"),
        ("Ability,cooldown\nZpa,1", "2:1: abilities.Zpa: unknown ability 'Zpa'; did you mean 'Z"),
        ("Ability,cooldwn\nZap,1", "2:5: abilities.Zap.cooldwn: unknown key 'cooldwn'; did you"),
        ("Ability,cooldown\nZap,-1", "2:5: abilities.Zap.cooldown: must be from 0"),
        ("Ability,cost.Helth\nZap,1", "2:5: abilities.Zap.cost.Helth: unknown attribute 'Helth'"),
        ("Tag,DevComment\nA,\nB..C,", "3:1: tags[1]: 'B..C' is not a name"),
        pytest.param("," * 2_000_001, "1:1: the table has more than the limit", id="vast"),
    ],
)
def test_each_fault_of_a_table(write, faults, text, expected):
    (fault,) = faults({"abilities": {"Zap": {}}}, write("t.csv", text))
    assert fault.startswith(f"t.csv:{expected}")


def test_results_saved_in_a_games_folder_are_passed_over_with_a_warning(write, faults):
    write("game/out.csv", "group,won,damage\nHero,1,60")
    write("game/out.json", '{"scenario": "Duel", "seed": 0, "groups": {}}')
    with pytest.warns(UserWarning, match="passed over") as caught:
        load("game")
    assert len(caught) == len(check("game")) == 2
    write("game/slip.csv", "Abilty,cooldown,charges\nDash,1,2")
    write("game/slip.json", '{"efects": {}}')
    assert [fault.split("; ")[1] for fault in faults("game")] == [
        "did you mean 'Ability'?",
        "did you mean 'effects'?",
    ]


def test_the_names_need_not_come_first(write):
    write("game/a.csv", "effects,Archetype\nStun,Runner")
    write("game/b.csv", "BaseValue,---\n7,Vitals.MaxHealth")
    library = load("game")
    assert library.archetypes["Runner"].effects == ["Stun"]
    assert library.attribute_sets["Vitals"]["MaxHealth"].default == 7


def test_two_tables_may_not_give_one_value(write, faults):
    write("game/a.csv", "Ability,cooldown,charges\nZap,1,2")
    write("game/b.csv", "Ability,cast_time,Cooldown\nZap,1,2")
    assert faults("game", {"abilities": {"Zap": {}}}) == [
        "game/b.csv:2:7: abilities.Zap.cooldown: already given at game/a.csv:2:5; keep one"
    ]


def test_the_faults_of_a_tag_list(write, faults):
    text = '+GameplayTagList=(Name="A")\n+GameplayTagRedirects=(OldTagName="A",NewTagName="a")'
    assert faults(write("t.ini", text)) == [
        't.ini:1:18: expected (Tag="...")',
        "t.ini:2:23: tag_redirects.A: it leads round in a circle",
    ]


def test_a_json_row_may_hold_a_list(write):
    library = load(write("a.json", '[{"Archetype": "Zone", "tags": ["One.A", "Two"]}]'))
    assert library.archetypes["Zone"].tags == ["One.A", "Two"]


def test_the_column_of_levels_need_not_be_first(write):
    library = load(write("a.csv", "Shock,Level,Heal\n10,1,2\n50,5,3\n"))
    assert library.curves["Shock"].points == {1: 10, 5: 50}
    assert library.curves["Heal"].points == {1: 2, 5: 3}
