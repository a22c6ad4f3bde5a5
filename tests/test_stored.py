"""The samples hold made-up data, and are never rewritten. `test_ledger.py` opens those of `release-1`.

`release-2` has store 2, replies 1 and index 1; `release-3` has store 3, fit 2 and cascade 1.
`release-3-open` has store 3 with open entries, which `test_ledger_ids.py` settles.
"""

import shutil
import sqlite3
from contextlib import closing

import pytest
from support.commands import LAW, ROOT
from support.server import sums

import precog
from precog.core.storage import audit_ledger
from precog.engines.calls.caller import Caller
from precog.engines.protocol import Message, Request
from precog.engines.spec import EngineSpec
from precog.forecasting.llm import blend_store as trust_store
from precog.forecasting.llm.settings import LlmSettings
from precog.planning.stream import record as stream_record

SPEC = EngineSpec(engine="openai:judge@http://127.0.0.1:1/v1")


@pytest.fixture(autouse=True)
def stored(home):
    shutil.copytree(ROOT / "tests" / "stored" / "release-2", home)


def test_the_ledger_and_the_stream(cli):
    assert cli("ledger", "--json").json["mae"] == 11 and cli("ledger", "to-corpus", "--json").json["added"] == 1
    record = stream_record.stream_record(stream_record.settled_entries())
    assert record.groups["new"].n == 1 and record.statuses == {"settled": 1}


def test_the_index(cli):
    assert cli("index", "search", "baking", "--before", "2025", "--json").json["id"] == "bread"


def test_a_reply_is_found_under_its_key():
    with Caller(offline=True) as caller:
        (reply,) = caller.ask(SPEC, [Request((Message("user", "Is 2+2=4?"),), 10, labels=("Correct", "Incorrect"))])
    assert reply.probabilities == {"Correct": 0.9}


def test_a_weight():
    fitted, _ = trust_store.find(LlmSettings(engine=SPEC), False, "made up")
    assert fitted.trust.weight > 0.5


def test_an_audit_and_a_fit(cli, home):
    shutil.copytree(ROOT / "tests" / "stored" / "release-3", home, dirs_exist_ok=True)
    (audit,) = cli("ledger", "--json").json["audits"]
    assert audit["gates"]["gates"]["readable"] == 1 and len(audit_ledger.calls(audit["id"])) == 17
    assert precog.forecast(LAW, ["Lab-Large"]).forecasts[0].score == pytest.approx(49.06, abs=0.1)


@pytest.mark.parametrize("sample", ["release-3", "release-3-open"])
def test_store_3_keeps_every_row_when_it_is_upgraded(cli, home, sample):
    def rows_of(tables):
        with closing(sqlite3.connect(home / "store.sqlite")) as database:
            return {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in tables}

    shutil.copytree(ROOT / "tests" / "stored" / sample, home, dirs_exist_ok=True)
    tables = [name for kind, name, *_ in rows_of(["sqlite_master"])["sqlite_master"] if kind == "table"]
    before = rows_of(tables)
    assert len(cli("ledger", "--json").json["entries"]) == len(before["forecasts"])
    assert rows_of(tables) == before
    assert rows_of(["commitments"])["commitments"] == [(entry, made) for entry, made, _ in before["forecasts"]]


def test_a_cascade(judged, write):
    write("small.jsonl", [{"id": f"sum-{n}", "verdict": True, "confidence": 0.65 if n else 0.97} for n in range(2)])
    write("large.jsonl", [{"id": "sum-1", "verdict": False}])
    strategies = [{"cascade": str(ROOT / "tests" / "stored" / "release-3" / "cascade.json")}]
    (cell,) = judged(sums(2), judges=["recorded:small.jsonl", "recorded:large.jsonl"], strategies=strategies)
    assert [tier["decided"] for tier in cell["tiers"]] == [1, 1] and cell["accuracy"] == 100
