"""Thresholds that are fitted on the labels, and judges that do no better than the commonest label."""

import json
import random

import numpy as np
import pytest
from support.cascades import sure_of
from support.server import number_in, sums, truthful, verdict

from precog.core.tables.reading import Row
from precog.judging.cells.cutoffs import fit_cutoffs
from precog.judging.cells.judgments import Judgment
from precog.judging.prompting.modes import mode_named
from precog.judging.rows.items import read_item


def agreeable(body):
    """It says Correct to everything, and is surer of the right answers."""
    number = number_in(body)
    return sure_of("Correct", "Incorrect", (0.9 if number % 2 == 0 else 0.6) + number / 10_000)


def field(body):
    if body["model"] == "agreeable":
        return agreeable(body)
    if body["model"] == "nodding":
        return "Correct"
    if body["model"] == "fair":
        return verdict((number_in(body) % 2 == 0) != (number_in(body) % 5 == 0))
    return truthful(body)


def test_a_threshold_gives_the_verdicts_of_all_rows(server, judged, exported):
    server.script = agreeable
    rows = sums(60)
    (cell,) = judged(rows[:40] + [row | {"label": None} for row in rows[40:]])
    assert cell["accuracy"] == 100
    assert cell["word_accuracy"] == 50
    assert 0.61 < cell["threshold"] < 0.9
    assert len(server.bodies) == cell["calls"] == 60
    verdicts = exported()
    assert [row["verdict"] for row in verdicts] == ["correct", "incorrect"] * 30
    assert "threshold" in verdicts[-1]["reason"]


def test_words_that_are_right_stand(server, judged):
    server.script = lambda body: sure_of(truthful(body), verdict(number_in(body) % 2), 0.8)
    (cell,) = judged(sums(40))
    assert cell["threshold"] is None
    assert cell["accuracy"] == cell["word_accuracy"] == 100


def test_a_threshold_corrects_a_liking_for_the_first_response(server, judged):
    server.script = lambda body: sure_of("A", "B", 0.9 if "A: good" in body["messages"][-1]["content"] else 0.7)
    pairs = [{"question": f"Say {n}.", "response_a": "good", "response_b": "bad", "label": "A"} for n in range(20)]
    (cell,) = judged(pairs)
    assert cell["word_accuracy"] == cell["commonest_label"] == 50
    assert cell["accuracy"] == cell["consistency"] == 100


def test_probabilities_that_say_nothing_are_not_flattered():
    mode = mode_named("reference", None, None)
    items = [read_item(Row("row", row)) for row in sums(40)]
    truth = np.arange(40) % 2 == 0
    accuracies = []
    for seed in range(200):
        probabilities = np.random.default_rng(seed).uniform(0.5, 1, 40)
        cutoffs = fit_cutoffs(items, mode, [[Judgment("read", 1, probability)] for probability in probabilities])
        levels = [cutoffs.of(item) if cutoffs else 0.5 for item in items]
        accuracies.append(np.mean((probabilities > levels) == truth))
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.015)


def test_a_threshold_does_not_just_learn_the_commoner_label(server, judged):
    server.script = lambda body: sure_of("Correct", "Incorrect", random.Random(number_in(body)).uniform(0.6, 0.9))
    (cell,) = judged([row for row in sums(200) if not row["label"] or int(row["reference"]) % 20 == 0])
    assert cell["threshold"] is None


@pytest.mark.parametrize("seed", range(3))
def test_a_race_is_run_with_thresholds(cli, server, sweep, seed):
    server.script = field
    path = sweep(sums(200), judges=[server.engine("fair"), server.engine("agreeable")], seed=seed)
    result = cli("judge", "run", path, "--race", "--json").json
    (pick,) = result["picks"]
    assert pick["cell"] == 1
    assert result["new_calls"] < 400


def test_a_cascade_keeps_its_cutoff(cli, server, sweep, judged, tmp_path):
    server.script = field
    judges = [{"engine": server.engine(name), "name": name} for name in ("agreeable", "large")]
    frozen = tmp_path / "cascade.json"
    report = cli("judge", "cascade", sweep(sums(200), judges=judges), "-o", frozen, "--json").json
    assert report["performance"]["accuracy"] == 100
    assert report["performance"]["escalated"] == 0
    assert 0.62 < json.loads(frozen.read_text())["tiers"][0]["cutoff"] < 0.9
    unlabelled = [row | {"label": None} for row in sums(220)[200:]]
    (cell,) = judged(unlabelled, judges=judges, strategies=[{"cascade": str(frozen)}])
    assert cell["pass_rate"] == 50
    assert cell["tiers"][0]["decided"] == 20


def test_a_cascade_that_was_fitted_with_the_plain_prompt_keeps_it(cli, server, sweep, judged, tmp_path):
    server.script = field
    judges = [{"engine": server.engine(name), "name": name} for name in ("agreeable", "large")]
    frozen = tmp_path / "cascade.json"
    assert cli("judge", "cascade", sweep(sums(200), {"shots": 4}, judges=judges), "-o", frozen).status == 0
    calls = len(server.bodies)
    (cell,) = judged(sums(200), judges=judges, strategies=[{"cascade": str(frozen)}])
    assert cell["accuracy"] == 100
    assert len(server.bodies) == calls


def test_a_judge_that_passes_everything_is_useless_and_is_not_picked(cli, server, sweep):
    server.script = field
    result = cli("judge", "run", sweep(judges=[server.engine("nodding")]), "--within", 2, "--json").json
    assert result["cells"][0]["useless"] is True
    assert result["picks"] == []
    assert any("one verdict to every row" in warning for warning in result["warnings"])


@pytest.mark.parametrize("racing", [[], ["--race"]])
def test_a_cheap_useless_judge_loses_though_it_is_within_the_margin(cli, server, sweep, racing):
    server.script = field
    mostly_right = [row for row in sums(200) if row["label"] or int(row["reference"]) % 20 == 1]
    judges = [
        {"engine": server.engine("nodding"), "input_price": 1},
        {"engine": server.engine("large"), "input_price": 9},
    ]
    result = cli("judge", "run", sweep(mostly_right, judges=judges), "--within", 12, *racing, "--json").json
    assert [pick["cell"] for pick in result["picks"]] == [1]
    assert result["cells"][1]["useless"] is False
