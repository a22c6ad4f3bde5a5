"""The ledger's figures for each kind of forecast."""

import numpy as np
import pytest

from precog.core.storage import ledger
from precog.core.storage.ledger import Entry


def record(kind, results, items=None, metric="accuracy"):
    """Commit and settle a forecast for each result, which is a score, its interval's ends and what was measured."""
    facts = {"kind": kind, "name": "task", "model": "Lab-7B", "description": "A task.", "metric": metric}
    entries = [
        Entry(id=f"{kind} {number}", score=score, low=low, high=high, confidence=0.5, **facts)
        for number, (score, low, high, _) in enumerate(results)
    ]
    ledger.commit_all(entries)
    ledger.settle_all([(entry.id, result[-1], items) for entry, result in zip(entries, results, strict=True)])


def test_each_kind_stands_beside_its_own_constant(cli, serving):
    record("plan", [(50, 40, 60, 20), (50, 40, 60, 30)])
    record("paper", [(70, 60, 80, 72), (90, 80, 100, 88)])
    kinds = cli("ledger", "--json").json["kinds"]
    figures = {name: (kind["mae"], kind["constant_mae"], kind["coverage"]) for name, kind in kinds.items()}
    assert figures == {"plans": (25, 5, 0), "papers": (2, 8, 1)}
    assert kinds["plans"]["noise_mae"] is None
    assert ["papers", "2", "2.0", "8.0"] in [line.split()[:4] for line in cli("ledger").out.splitlines()]

    papers = cli("ledger", "--kind", "papers", "--json").json
    assert (papers["mae"], len(papers["entries"]), list(papers["kinds"])) == (2, 2, ["papers"])
    assert serving().get("/v1/ledger?kind=papers").json() == papers
    cli("ledger", "--kind", "paper").failed(2, "did you mean 'papers'")


def test_a_sweep_is_among_the_judges(cli, judged):
    judged()
    assert cli("ledger", "--json").json["kinds"]["judges"]["settled"] == 1


@pytest.mark.parametrize("items", [10, 50, 1000])
def test_calibrated_forecasts_hold_four_times_in_five_however_small_the_pilots(cli, items):
    random = np.random.default_rng(0)
    forecasts = random.uniform(20, 80, 1500)
    truths = random.normal(forecasts, 5).clip(0, 100)
    measured = 100 * random.binomial(items, truths / 100) / items
    half_width = 1.2816 * 5
    record("pilot", np.column_stack([forecasts, forecasts - half_width, forecasts + half_width, measured]), items)
    pilots = cli("ledger", "--json").json["kinds"]["pilots"]
    assert pilots["coverage_with_noise"] == pytest.approx(0.8, abs=0.04)
    assert pilots["noise_mae"] == pytest.approx(np.abs(measured - truths).mean(), rel=0.1)


def test_noise_is_not_allowed_for_twice_nor_where_a_score_is_no_share(cli):
    near_miss = [(50, 45, 55, 60)]
    record("pilot", near_miss, 10)
    record("judge cell", near_miss, 10)
    record("plan", near_miss, 10, metric="BLEU")
    kinds = cli("ledger", "--json").json["kinds"]
    held = {name: kind["coverage_with_noise"] for name, kind in kinds.items()}
    assert held == {"plans": None, "pilots": 1, "judges": 0}
