import csv
import io
import json
from html.parser import HTMLParser
from pathlib import Path

import pytest
import yaml

from gas.data import load
from gas.tools.runs import run_scenario
from gas.tools.traces import trace_scenario


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.texts.append(data)


def test_it_prints_the_results(game, gas_command):
    printed = gas_command("run", "Practice", game)
    assert printed.startswith("Practice: Hero won after 4.00 s (seed 0)")
    assert ["damage", "per", "second", "25", "0"] in [line.split() for line in printed.splitlines()]


def test_finding_the_scenario(game, gas_command, monkeypatch):
    assert gas_command("run", game, "toss").startswith("Toss")
    assert "Practice, Toss" in gas_command("run", game, status=1)
    assert "did you mean 'Practice'" in gas_command("run", "Practise", game, status=1)
    assert "no such file" in gas_command("run", "nowhere.yaml", status=1)
    Path("one.yaml").write_text("scenarios: {Only: {duration: 0.1, groups: {A: Runner}}}")
    assert gas_command("run", "one.yaml").startswith("Only")
    Path("stray.yaml").write_text("archetypes: {Broken: {extends: Nothing}}")
    assert "Hunter" in gas_command("run", "Arena")  # this folder is no game
    monkeypatch.chdir(game)
    assert gas_command("run", "Toss").startswith("Toss")
    Path("duel.yaml").write_text("scenarios: {Duel: {duration: 0.1, groups: {Mine: Runner}}}")
    assert "Mine" in gas_command("run", "Duel")  # not the stock one


def test_json_has_curves_a_timeline_and_refusals(game, gas_command):
    data = json.loads(gas_command("run", "Practice", game, "--json"))
    health = dict(zip(data["times"], data["curves"]["Health"]["Dummy"], strict=True))
    assert [health[time] for time in (0.9, 1, 2, 3, 4)] == [100, 70, 40, 10, 0]
    lanes = {(lane["kind"], lane["name"]): lane["spans"] for lane in data["timelines"]["Hero"]}
    assert lanes["ability", "Zap"] == [[1, 1], [2, 2], [3, 3], [4, 4]]
    (refusal,) = data["refusals"]
    assert (refusal["reason"], refusal["count"], refusal["first"]) == ("cooldown", 3, 1.5)
    assert refusal["text"] == "Zap was refused: it is on cooldown for another 0.5 s"


def test_spans_last_as_long_as_their_causes(game):
    hero = {"archetype": "Wizard", "inputs": {"at": 1, "activate": "Ignite", "target": "B"}}
    entry = {"duration": 5, "tick_rate": 10, "groups": {"A": hero, "B": "Dummy"}}
    library = load(game, {"scenarios": {"Test": entry}})
    trace = trace_scenario(library, "Test")
    found = {n: [(x.name, x.spans) for x in lanes] for n, lanes in trace.timelines.items()}
    assert ("Ignite", [[1, 1.5]]) in found["A"]
    assert found["B"] == [("Singe", [[1.5, 3.5]]), ("State.Singed", [[1.5, 3.5]])]
    assert trace.result == run_scenario(library, "Test")


def test_results_beside_the_data_do_not_disturb_it(game, gas_command):
    gas_command("run", "Practice", game, "--csv", game / "a.csv", "--json", game / "a.json")
    rows = list(csv.DictReader(io.StringIO((game / "a.csv").read_text())))
    assert [r["mean_Mana"] for r in rows if r["time"] == "2.0"] == ["30.0", ""]
    assert "a.csv" not in (printed := gas_command("check", game)) and "a.json" not in printed


def test_the_report_stands_alone(game, gas_command):
    gas_command("run", "Practice", game, "--report", "out.html")
    page = Page("out.html")
    assert {"Health", "Mana", "Speed", "Zap", "State.Dead", "cooldown"} <= set(page.texts)
    assert {"polyline", "rect"} <= page.tags and not {"src", "href"} & page.attributes


@pytest.mark.parametrize(
    "name", ['</title><script>alert(1)</script>"onload="x', "=1+2;@SUM(A1)", r"-$\nope{$ _x"]
)
def test_names_stay_text(game, gas_command, name):
    pytest.importorskip("matplotlib")
    hero = {"archetype": name, "inputs": {"every": 0.1, "activate": name}}
    data = {
        "attribute_sets": {"Odd": {name: 1}},
        "abilities": {name: {"cooldown": 1, "duration": 1, "owned_tags": [name]}},
        "archetypes": {name: {"attribute_sets": ["Odd"], "abilities": [name]}},
        "scenarios": {
            name: {"duration": 0.2, "description": name, "measure": [name], "groups": {name: hero}}
        },
    }
    Path("odd.yaml").write_text(yaml.safe_dump(data))
    gas_command(
        "run", "odd.yaml", "--report=r.html", "--csv=r.csv", "--json=r.json", "--plot=r.svg"
    )
    gas_command("sweep", "odd.yaml", "--seeds=1", "--csv=s.csv", "--runs=t.csv", "--plot=s.svg")
    for page in map(Page, ("r.html", "r.svg", "s.svg")):
        assert "script" not in page.tags and "onload" not in page.attributes
    assert Page("r.html").texts.count(name) >= 5
    assert json.loads(Path("r.json").read_text())["scenario"] == name
    for file in ("r.csv", "s.csv", "t.csv"):
        cells = [cell for row in csv.reader(io.StringIO(Path(file).read_text())) for cell in row]
        assert name in [cell.replace("'", "") for cell in cells]
        assert not [p for cell in cells for p in cell.split(";") if p.startswith(tuple("=+-@"))]


def test_a_plot_is_a_picture(game, gas_command):
    image = pytest.importorskip("matplotlib.image")
    gas_command("run", "Practice", game, "--plot")
    pixels = (image.imread("plot.png")[..., :3] * 255).round()
    assert (pixels == (0xE8, 0x71, 0x0A)).all(axis=2).sum() > 500  # the second group's line


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--json", "--csv"], "two results would go to standard output"),
        (["--report", "missing/out.html"], "a folder that exists"),
        (["--plot", "out.txt"], "kind of picture"),
    ],
)
def test_bad_destinations(game, gas_command, options, message):
    pytest.importorskip("matplotlib")
    assert message in gas_command("run", "Practice", game, *options, status=1)
