"""The samples hold made-up data, in the formats of store 2, replies 1 and index 1. They are never rewritten."""

import shutil

import pytest
from conftest import ROOT

from precog.engines.caller import Caller
from precog.engines.protocol import Message, Request
from precog.engines.spec import EngineSpec
from precog.forecasting.reasoning import trust_store
from precog.forecasting.reasoning.settings import LlmSettings
from precog.planning import stream_record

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
