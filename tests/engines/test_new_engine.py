"""A new kind of engine takes one file, and one line in `KINDS`."""

import sys

import pytest
from support.commands import LAW
from support.server import sums

from precog.engines.kinds import KINDS, Kind

PARROT = '''
"""The `parrot:` engine, which answers every request with its own name: `parrot:Correct` always says "Correct"."""

from precog.engines.protocol import Reply, Request
from precog.engines.simple import SimpleEngine


class ParrotEngine(SimpleEngine):
    def reply(self, request: Request) -> Reply:
        return Reply(self.spec.model)
'''


@pytest.fixture
def parrot(write, monkeypatch):
    file = write("engines/parrot.py", PARROT)
    monkeypatch.syspath_prepend(file.parent)
    monkeypatch.setitem(KINDS, "parrot", Kind("parrot:ParrotEngine"))
    yield file
    sys.modules.pop("parrot", None)


@pytest.fixture
def judge_run(cli, write):
    def call(judge, *flags):
        write("items.jsonl", sums(5))
        return cli("judge", "run", write("sweep.yaml", {"judges": [judge], "datasets": ["items.jsonl"]}), *flags)

    return call


def test_it_judges_within_the_cap_and_resumes_from_the_cache(parrot, judge_run):
    assert judge_run("parrot:Correct", "--dry-run").status == 0
    assert judge_run("parrot:Correct", "--max-calls", 2).status == 1
    result = judge_run("parrot:Correct", "--json").json
    assert result["new_calls"] == 3
    assert result["cells"][0]["accuracy"] == 60
    assert judge_run("parrot:Incorrect", "--json").json["cells"][0]["accuracy"] == 40


def test_a_change_to_its_file_is_not_hidden_by_the_cache(parrot, judge_run):
    assert judge_run("parrot:Correct", "--json").json["cells"][0]["accuracy"] == 60
    parrot.write_text(PARROT.replace("self.spec.model", '"Incorrect"'))
    del sys.modules["parrot"]
    assert judge_run("parrot:Correct", "--json").json["cells"][0]["accuracy"] == 40


def test_it_forecasts(parrot, cli, write):
    flags = ["--model", "GPT-4o", "--forecaster", "llm", "--json"]
    low, high = (
        cli("forecast", write("task.txt", LAW), "--llm", f"parrot:Score: {score}", *flags).json["forecasts"][0]["score"]
        for score in (20, 90)
    )
    assert low < high


def test_it_takes_options_and_prices_but_no_other_kinds_settings(parrot, judge_run):
    judge = {"engine": "parrot:Correct", "options": {"loud": True}, "output_price": 1}
    assert judge_run(judge).status == 0
    judge_run(judge | {"device": "cpu"}).failed(2, "device doesn't apply to parrot")
    judge_run("parot:Correct").failed(2, "parrot:MODEL")


@pytest.mark.parametrize(("opener", "words"), [("parot:ParrotEngine", "kinds.py"), ("parrot:Parot", "Parot")])
def test_a_mistake_in_its_line_is_named(parrot, judge_run, monkeypatch, opener, words):
    monkeypatch.setitem(KINDS, "parrot", Kind(opener))
    outcome = judge_run("parrot:Correct")
    assert outcome.status == 1
    assert words in outcome.err
