import pytest
from support.commands import recorded_log
from support.server import sums


@pytest.fixture
def replayed(cli, write):
    def call(log, name="log.jsonl", judge=None, items=None):
        write("items.jsonl", items or sums(4))
        write(name, log)
        path = write("sweep.yaml", {"judges": [judge or f"recorded:{name}"], "datasets": ["items.jsonl"]})
        return cli("judge", "run", path, "--json")

    return call


def test_a_log_in_its_own_columns_and_with_gaps(replayed, cli):
    log = "Item;Reply\nsum-0;That is correct.\nsum-1;Verdict: Correct\nsum-2;Hm\n"
    result = replayed(log, "log.csv", {"engine": "recorded:log.csv", "columns": {"id": "Item", "text": "Reply"}}).json
    (cell,) = result["cells"]
    assert cell["statuses"] == {"read": 2, "unreadable": 1, "not recorded": 1}
    assert cell["accuracy"] == 33.33
    assert result["new_calls"] == 0
    (entry,) = cli("ledger", "--json").json["entries"]
    assert entry["score"] == cell["forecast"]


def test_a_log_of_several_judges_needs_a_name(replayed):
    log = [{"id": f"sum-{n}", "judge": name, "verdict": name == "kind"} for n in range(4) for name in ("kind", "harsh")]
    replayed(log).failed(2, "#kind", "#harsh")
    assert replayed(log, judge="recorded:log.jsonl#harsh").json["cells"][0]["pass_rate"] == 0
    replayed([{"id": "sum-0", "probability": 7}]).failed(2, "row 1", "from 0 to 1")


def test_a_swapped_text_speaks_of_the_order_shown_and_a_verdict_of_the_row(replayed):
    items = [{"id": name, "question": "Q", "response_a": "x", "response_b": "y", "label": "B"} for name in "pq"]
    log = [{"id": "p", "swapped": True, "text": "[[A]]"}, {"id": "q", "swapped": True, "verdict": "B"}]
    assert replayed(log, items=items).json["cells"][0]["accuracy"] == 100


def test_real_logs_give_their_stated_accuracy(cli, write):
    log = recorded_log("trust_or_escalate")
    judges = [f"recorded:{log}#{name}" for name in ("mistral-7b-instruct", "gpt-4-turbo")]
    cells = cli("judge", "run", write("sweep.yaml", {"judges": judges, "datasets": [str(log.parent)]}), "--json").json[
        "cells"
    ]
    assert [cell["accuracy"] for cell in cells] == [75, 78.4]
