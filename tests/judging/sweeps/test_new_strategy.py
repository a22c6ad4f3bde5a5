"""A new strategy takes one file, and one line in `STRATEGIES`."""

import re
import sys
from collections import Counter

import pytest
from support.commands import ROOT
from support.server import number_in, sums, truthful

from precog.judging.strategies import registry

PAGE = (ROOT / "docs" / "extending.md").read_text()
TWICE = re.search(r'(?s)```python\n("""Ask each judge twice.*?)```', PAGE)[1]

FUSSY = """
from precog.judging.cells.strategy import ExtraFigures, Strategy


class Rejections(ExtraFigures):
    count = 0

    def add(self, judgments):
        self.count += judgments[0].value == 0

    def figures(self, usage):
        return {"rejections": self.count}


class Fussy(Strategy):
    name = "fussy"
    stamp: str = "seen"

    def extra_figures(self, cell):
        return Rejections()

    def extra_columns(self, cell, judgments):
        return {"stamp": self.stamp}
"""


@pytest.fixture(autouse=True)
def added(write, monkeypatch):
    write("strategies/fussy.py", FUSSY)
    monkeypatch.syspath_prepend(write("strategies/twice.py", TWICE).parent)
    monkeypatch.setattr(registry, "STRATEGIES", [*registry.STRATEGIES, "twice:Twice", "fussy:Fussy"])
    yield
    sys.modules.pop("twice", None)
    sys.modules.pop("fussy", None)


def test_it_is_estimated_capped_resumed_forecast_and_exported(cli, server, sweep, exported):
    times_asked = Counter()

    def lenient_at_first(body):
        times_asked[number_in(body)] += 1
        return "Correct" if times_asked[number_in(body)] == 1 else truthful(body)

    server.script = lenient_at_first
    path = sweep(sums(4), strategies=["twice"])
    assert cli("judge", "run", path, "--dry-run", "--json").json["calls"] == 8
    assert cli("judge", "run", path, "--max-calls", 5).status == 1
    (cell,) = cli("judge", "run", path, "--json").json["cells"]
    assert len(server.bodies) == 8
    assert cell["strategy"] == "twice"
    assert cell["accuracy"] == 100
    assert cell["forecast"] is not None
    assert [row["verdict"] for row in exported()] == ["correct", "incorrect", "correct", "incorrect"]


def test_it_may_have_settings_figures_and_columns_of_its_own(judged, exported):
    (cell,) = judged(sums(4), strategies=[{"fussy": None, "stamp": "checked", "budgets": [12]}])
    assert cell["budget"] == 12
    assert cell["rejections"] == 2
    assert [row["stamp"] for row in exported()] == ["checked"] * 4


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("twise", "twice"),
        ({"twise": None}, "twice"),
        ({"fussy": None, "stmp": "x"}, "stamp"),
        ({"twice": None, "vote": "all"}, "exclude each other"),
        ({"debate": "all", "rounds": 0}, "strategies entry 1, rounds"),
    ],
)
def test_a_mistake_in_an_entry_is_named(cli, sweep, entry, words):
    cli("judge", "run", sweep(strategies=[entry])).failed(2, words)
