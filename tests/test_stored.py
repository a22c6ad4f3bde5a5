"""What users have stored still opens. The samples hold made-up data, and are never rewritten.

Each folder of `stored/` is named after a format and its version. Of the three samples of store 3, `store-3-settled` has
an import, a settled forecast, a streamed paper and a weight, `store-3-audit` has an audit, and `store-3-open` has open
forecasts with their replies, which `planning/test_ledger_ids.py` settles. `store-4` is `store-3-settled` after its
upgrade, with a second forecast, a repeated commitment of the first, and the digest of a written file.
"""

import shutil
import sqlite3
from contextlib import closing

import pytest
from support import lab
from support.commands import LAW, ROOT
from support.server import sums

import precog
from precog.core.errors import InputError
from precog.core.io.outputs import check_output
from precog.core.storage import audit_ledger, ledger, store
from precog.engines.calls.caller import Caller
from precog.engines.protocol import Message, Request
from precog.engines.spec import EngineSpec
from precog.forecasting.llm import blend_store as trust_store
from precog.forecasting.llm.settings import LlmSettings
from precog.planning.stream import record as stream_record

SAMPLES = ROOT / "tests" / "stored"
SPEC = EngineSpec(engine="openai:judge@http://127.0.0.1:1/v1")
SETTLED_STORES = ["store-3-settled", "store-4"]


@pytest.fixture
def restore(home):
    return lambda sample: shutil.copytree(SAMPLES / sample, home)


@pytest.mark.parametrize("sample", SETTLED_STORES)
def test_the_ledger_and_the_stream(cli, restore, sample):
    restore(sample)
    assert cli("ledger", "--json").json["mae"] == 11
    assert cli("ledger", "to-corpus", "--json").json["added"] == 1
    record = stream_record.stream_record(stream_record.settled_entries())
    assert record.groups["new"].n == 1
    assert record.statuses == {"settled": 1}


@pytest.mark.parametrize("sample", SETTLED_STORES)
def test_an_import(cli, restore, sample):
    restore(sample)
    (record,) = cli("corpus", "export", "--own-only").lines
    assert (record["model"], record["score"]) == ("Lab-Small", 61.5)


def test_the_index(cli, restore):
    restore("index-1")
    assert cli("index", "search", "baking", "--before", "2025", "--json").json["id"] == "bread"


def test_a_reply_is_found_under_its_key(restore):
    restore("replies-1")
    with Caller(is_dry_run=True) as caller:
        (reply,) = caller.ask(SPEC, [Request((Message("user", "Is 2+2=4?"),), 10, labels=("Correct", "Incorrect"))])
    assert reply.probabilities == {"Correct": 0.9}


@pytest.mark.parametrize("sample", SETTLED_STORES)
def test_a_weight(restore, sample):
    restore(sample)
    fitted, _ = trust_store.find(LlmSettings(engine=SPEC), False, "made up")
    assert fitted.trust.weight > 0.5


def test_an_audit(cli, restore):
    restore("store-3-audit")
    (audit,) = cli("ledger", "--json").json["audits"]
    assert audit["gates"]["gates"]["readable"] == 1
    assert len(audit_ledger.calls(audit["id"])) == 17


def test_a_fit(restore):
    restore("fit-4")
    assert precog.forecast(LAW, ["Lab-Large"]).forecasts[0].score == pytest.approx(70.25, abs=0.1)
    assert precog.forecast(benchmark="menus 0", models=["Lab-Large"]).forecasts[0].basis == "measured"


@pytest.mark.parametrize("sample", ["fit-2", "fit-3"])
def test_an_older_fit_is_made_again_from_the_stored_imports(cli, home, law, restore, write, few_trees, sample):
    restore(sample)
    cli("forecast", law).failed(1, "imports that are gone", "precog fit --reset")
    cli("corpus", "import", write("lab.jsonl", lab.results()))
    assert "earlier precog" in cli("doctor").out
    assert (home / "forecaster.npz").read_bytes() == (SAMPLES / sample / "forecaster.npz").read_bytes()

    first, second = (cli("forecast", law, "--model", "Lab-Large", "--model", "Lab-Tiny", "--json") for _ in range(2))
    assert "being made again" in first.err
    assert "being made again" not in second.err
    assert first.json == second.json
    large, tiny = first.json["forecasts"]
    assert large["score"] > tiny["score"] + 15


@pytest.mark.parametrize("sample", ["store-3-settled", "store-3-audit", "store-3-open"])
def test_store_3_keeps_every_row_when_it_is_upgraded(cli, home, restore, sample):
    def rows_of(table):
        with closing(sqlite3.connect(home / "store.sqlite")) as database:
            return database.execute(f"SELECT * FROM {table}").fetchall()

    restore(sample)
    before = {name: rows_of(name) for kind, name, *_ in rows_of("sqlite_master") if kind == "table"}
    assert len(cli("ledger", "--json").json["entries"]) == len(before["forecasts"])
    assert {name: rows_of(name) for name in before} == before
    assert rows_of("commitments") == [(entry, made) for entry, made, _ in before["forecasts"]]


def test_a_new_store_has_the_schema_of_the_latest_sample(home, restore):
    def schema():
        with store.transaction() as database:
            rows = database.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY name")
            return [statement.split() for (statement,) in rows]

    new = schema()
    shutil.rmtree(home)
    restore("store-4")
    assert schema() == new


def test_store_4_knows_what_was_committed_last(restore):
    restore("store-4")
    assert ledger.entries()[-1].id == "second"
    assert ledger.entries_as_committed()[0].id == "second"


def test_store_4_knows_a_file_that_precog_wrote(restore, write):
    restore("store-4")
    path = write("answers.jsonl", "written by precog\n")
    with pytest.raises(InputError, match="no record"):
        check_output(path)
    with store.transaction() as database:  # The sample's path is a made-up one.
        database.execute("UPDATE written_files SET path = ?", (bytes(path.resolve()),))
    check_output(path)


@pytest.mark.parametrize("sample", ["cascade-1", "cascade-2"])
def test_a_cascade(judged, write, sample):
    write("small.jsonl", [{"id": f"sum-{n}", "verdict": True, "confidence": 0.65 if n else 0.97} for n in range(2)])
    write("large.jsonl", [{"id": "sum-1", "verdict": False}])
    strategies = [{"cascade": str(SAMPLES / sample / "cascade.json")}]
    (cell,) = judged(sums(2), judges=["recorded:small.jsonl", "recorded:large.jsonl"], strategies=strategies)
    assert [tier["decided"] for tier in cell["tiers"]] == [1, 1]
    assert cell["accuracy"] == 100
