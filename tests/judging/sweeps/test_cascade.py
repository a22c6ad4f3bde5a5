import json
import re
import runpy

import numpy as np
import pytest
from support.cascades import sure_of, tiers
from support.commands import ROOT, recorded_log
from support.server import asked, error, number_in, sums, truthful, verdict

from precog import InputError
from precog.judging import fit_cascade
from precog.judging.cascade.trials import TierVerdicts
from precog.judging.correction.estimators import prediction_powered
from precog.judging.strategies.cascade_file import Promise


@pytest.fixture
def two(sweep, server):
    server.script = tiers

    def call(items=None, small=None, **keys):
        prices = {"small": 1, "large": 10}
        judges = [{"engine": server.engine(name), "name": name, "input_price": price} for name, price in prices.items()]
        return sweep(items or sums(200), judges=[judges[0] | (small or {}), judges[1]], **keys)

    return call


@pytest.fixture
def fit(cli, two, tmp_path):
    return lambda *flags, **keys: cli("judge", "cascade", two(**keys), "-o", tmp_path / "c.json", "--json", *flags)


@pytest.fixture
def frozen(cli, two, fit):
    assert fit().status == 0
    return lambda *flags, **keys: cli("judge", "run", two(strategies=[{"cascade": "c.json"}], **keys), "--json", *flags)


def test_the_lowest_safe_threshold_is_taken():
    confidence = [0.55] * 50 + [0.85] * 50 + [0.97] * 100
    cheap = [False] * 50 + [True] * 150
    assert fit_cascade(confidence, cheap, [True] * 200).threshold == 0.6
    assert fit_cascade(confidence, cheap, [True] * 200, tolerance=0.5).threshold == 0.5
    assert fit_cascade([None] * 50 + confidence[50:], cheap, np.ones(200)).escalated == 0.25


@pytest.mark.parametrize(
    ("confidence", "cheap", "why"),
    [
        ([0.99] * 100, [False] * 100, "loss could be"),
        ([None] * 100, [True] * 100, "no probabilities"),
        ([], [], "fewer"),
    ],
)
def test_no_safe_threshold_escalates_everything_and_says_why(confidence, cheap, why):
    found = fit_cascade(confidence, cheap, [True] * len(cheap))
    assert found.threshold is None
    assert why in found.reason


@pytest.mark.parametrize(
    "arguments", [([0.9], [True, True], [True]), ([90], [True], [True]), (["a"], [1], [1]), ([1], [1], [1], 2)]
)
def test_bad_arguments(arguments):
    with pytest.raises(InputError):
        fit_cascade(*arguments)


@pytest.mark.parametrize(
    "promise", [Promise(kind="loss", most=0.02, risk=0.05), Promise(kind="error", most=0.15, risk=0.1)]
)
def test_a_promise_holds_through_three_tiers(promise):
    random = np.random.default_rng(0)
    confidence = 1 - 0.5 * random.random((3, 50_000)) ** np.array([[2], [3], [5]])
    right = (random.random(confidence.shape) < confidence).astype(float)
    world = TierVerdicts(
        np.vstack([confidence[:2], confidence[2] ** (promise.kind == "error")]), right, np.ones(3), np.arange(50_000)
    )
    least = 100 * (right[2].mean() if promise.kind == "loss" else 1) - 100 * promise.most
    fits = (world.on(random.choice(50_000, 300)).fit(promise) for _ in range(100))
    results = [world.performance([fit.threshold for fit in own]) for own in fits]
    assert np.mean([(result.accuracy or 100) < least for result in results]) <= 0.1
    assert np.mean([result.escalated for result in results]) < 70


def test_a_promise_of_loss_holds_on_recorded_judges():
    replay = runpy.run_path(ROOT / "benchmarks" / "cascade_replay.py")
    figures = replay["promise_of_loss"](replay["recorded"](recorded_log("trust_or_escalate").parent))
    assert figures["accuracy kept"] >= 0.99
    assert figures["escalated"] < 0.6
    assert figures["splits that lose over 2 points on all"] <= 0.05


def test_a_fit_is_measured_on_other_items_and_plotted(fit, server, tmp_path):
    assert fit("--dry-run").json["calls"] == 400
    assert not server.bodies
    assert not (tmp_path / "c.json").exists()
    fit("--max-calls", 250).failed(1, "--max-calls")
    report = fit("--report", tmp_path / "c.html").json
    assert len(server.bodies) == 400
    assert (report["cascade"]["fitted_on"], report["held_out"]) == (100, 100)
    assert [tier["threshold"] for tier in report["cascade"]["tiers"]] == [0.7, 0]
    own = report["performance"]
    small, large = report["alone"]
    assert own["accuracy"] == large["accuracy"] == 100
    assert small["accuracy"] == pytest.approx(100 - own["escalated"] / 2, abs=4)
    assert own["cost"] == pytest.approx(10 + own["escalated"], abs=0.5)
    assert "<polyline" in (tmp_path / "c.html").read_text()


def test_a_sweep_asks_the_strong_judge_only_what_is_passed_up(frozen, server, exported):
    items = sums(300)[200:]
    server.bodies = []
    estimate = frozen("--dry-run", items=items).json
    assert (estimate["calls"], estimate["debate_calls"]) == (100, 100)
    assert frozen("--max-calls", 60, items=items).status == 1
    assert {body["model"] for body in server.bodies} == {"small"}
    outcome = frozen(items=items)
    (cell,) = outcome.json["cells"]
    assert [tier["decided"] for tier in cell["tiers"]] == [75, 25]
    assert cell["accuracy"] == 100
    assert cell["forecast"]
    assert len(server.bodies) == 125
    assert "drifted" not in outcome.err
    assert [row["decided_by"] for row in exported()[:2]] == ["large", "small"]


def test_a_missing_probability_escalates_and_drift_is_reported(frozen, server):
    server.script = lambda body: truthful(body) if body["model"] == "large" else "Correct"
    outcome = frozen(items=sums(300)[200:])
    assert outcome.json["cells"][0]["tiers"][1]["decided"] == 100
    assert "confidences of small have drifted" in outcome.err


def test_what_a_cheap_tier_refuses_escalates_and_what_fails_waits(frozen, server, exported):
    def script(body):
        status = body["model"] == "small" and faults.get(number_in(body))
        return error(status, "content filtered") if status else tiers(body)

    server.script = script
    faults = {201: 400, 202: 500}
    items = sums(204)[200:]
    assert frozen(items=items).status == 1
    assert sorted(number_in(body) for body in server.bodies[400:] if body["model"] == "large") == [200, 201]
    del faults[202]
    outcome = frozen(items=items)
    assert outcome.json["cells"][0]["statuses"] == {"read": 4}
    assert "1 calls were refused" in outcome.err
    assert [row["decided_by"] for row in exported()] == ["large", "large", "small", "small"]
    faults.clear()
    assert "refused" not in frozen(items=items).err
    assert [row["decided_by"] for row in exported()] == ["large", "small", "small", "small"]


def test_other_judges_or_prompts_are_refused(frozen, write, tmp_path):
    frozen(small={"revision": "new"}).failed(2, "small", "settings differ")
    frozen(dataset={"prompt": str(write("p.txt", "{question} {response} {reference}"))}).failed(2, "another prompt")
    assert frozen(small={"name": "renamed"}).status == 0
    write("c.json", json.loads((tmp_path / "c.json").read_text()) | {"version": 3})
    frozen().failed(2, "upgrade precog")
    write("c.json", "{")
    frozen().failed(2, "not a frozen cascade")


def test_an_overconfident_judge_is_never_asked(fit, cli, two, server):
    server.script = lambda body: truthful(body) if body["model"] == "large" else sure_of("Correct", "Incorrect", 0.99)
    outcome = fit()
    assert "everything escalates" in outcome.err
    assert "loss could be" in outcome.json["cascade"]["tiers"][0]["reason"]
    server.bodies = []
    cli("judge", "run", two(sums(210)[200:], strategies=[{"cascade": "c.json"}]))
    assert [body["model"] for body in server.bodies] == ["large"] * 10


def test_under_a_promise_of_error_it_abstains(fit, cli, two, server):
    server.script = lambda body: tiers(body | {"model": "small"})
    assert fit("--max-error", 10, "--held-out", 20).json["performance"]["accuracy"] == 100
    (cell,) = cli("judge", "run", two(strategies=[{"cascade": "c.json"}]), "--json").json["cells"]
    assert cell["statuses"] == {"read": 150, "abstained": 50}
    assert cell["bounds"] == [75, 100]


def test_both_orders_of_a_pair_are_averaged(fit, server):
    """Alone, each order would be sure of the first response."""

    def script(body):
        first_is_good = bool(re.search("Response A: good", asked(body)))
        if body["model"] == "large":
            return "A" if first_is_good else "B"
        return sure_of("A", "B", 0.99 if first_is_good else 0.75)

    server.script = script
    items = [{"question": str(n), "response_a": "bad", "response_b": "good", "label": "B"} for n in range(110)]
    report = fit("--held-out", 10, items=items).json
    assert report["alone"][0]["accuracy"] == 100
    assert report["cascade"]["tiers"][0]["threshold"] == 0.5
    assert len(server.bodies) == 440


def test_what_cannot_be_fitted(fit):
    fit("--judge", "small").failed(2, "two or more")
    fit(items=sums(200, label=None)).failed(2, "--draw")
    fit("--max-loss", 0.02).failed(2, "points of 100")
    fit("--max-loss", 2, "--max-error", 5).failed(2, "choose one")
    fit(items=sums(20, label=3), dataset={"rubric": {"dimensions": ["worth"]}}).failed(2, "scores")


@pytest.mark.parametrize("complaint", ["maximum context length exceeded", "content filtered"])
def test_what_the_last_judge_cannot_take_counts_against_it_and_stops_nothing(
    fit, cli, server, tmp_path, write, complaint
):
    def script(body):
        if "novel" in asked(body) or (body["model"] == "large" and number_in(body) % 10 == 3):
            return error(400, complaint)
        return tiers(body)

    server.script = script
    outcome = fit("--held-out", 50, items=sums(60))
    assert outcome.json["cascade"]["fitted_on"] + outcome.json["held_out"] == 60
    assert 75 < outcome.json["alone"][1]["accuracy"] < 100
    assert "6 prompts were too long" in outcome.err
    gates = write("gates.yaml", {"gates": {"verdict_agreement": 1}, "repeats": 2})
    flags = ["--judge", "large", "--json"]
    audited = cli("judge", "audit", tmp_path / "sweep.yaml", "--gates", gates, *flags)
    assert audited.status == 1
    assert json.loads(audited.out)["judges"][0]["readable"] < 1
    assert complaint in audited.err
    (effect,) = cli("judge", "bias", tmp_path / "sweep.yaml", "--probe", "persona", *flags).json["judges"][0]["effects"]
    assert effect["unread"] == 6


def test_answers_to_one_question_count_for_less():
    random = np.random.default_rng(0)
    promise = Promise(kind="error", most=0.11, risk=0.1)
    accepted = 0
    for _ in range(300):
        right = random.random(300) > np.repeat(random.beta(0.24, 1.76, 30), 10)  # 12% are wrong
        trials = TierVerdicts(
            np.ones((2, 300)), np.array([right, right], dtype=float), np.ones(2), np.arange(300) // 10
        )
        accepted += trials.fit(promise)[0].threshold is not None
    assert accepted / 300 <= 0.1


def test_no_output_replaces_another_file(fit, cli, two, tmp_path, write):
    cli("judge", "correct", two(), "--draw", 5, "-o", tmp_path / "sample.csv")
    sample = (tmp_path / "sample.csv").read_bytes()
    fit("--report", tmp_path / "sample.csv").failed(2, "a table's name")
    assert (tmp_path / "sample.csv").read_bytes() == sample
    fit("--report", tmp_path / "c.html", "-o", tmp_path / "c.html").failed(2, "two outputs")
    assert not (tmp_path / "c.html").exists()
    write("c.json", "my notes")
    fit().failed(2, "left as it is")
    assert (tmp_path / "c.json").read_text() == "my notes"


def test_a_promise_of_error_covers_what_only_a_cheap_judge_can_take(fit, server):
    def script(body):
        is_long = number_in(body) % 3 == 0
        if body["model"] == "large" and is_long:
            return error(400, "maximum context length exceeded")
        right = (number_in(body) % 2 == 0) != is_long
        return sure_of(verdict(right), verdict(not right), 0.97)

    server.script = script
    assert fit("--max-error", 10, items=sums(240)).json["cascade"]["tiers"][0]["threshold"] is None


def test_a_promise_needs_labels_that_are_a_random_sample(fit, server):
    fit(items=sums(200) + sums(600, label=None)[200:]).failed(2, "no random sample", "--draw")
    assert not server.bodies
    drawn = set(np.random.default_rng(0).permutation(600)[:200])
    items = [item if n in drawn else item | {"label": None} for n, item in enumerate(sums(600))]
    assert fit(items=items).json["cascade"]["fitted_on"] == 100


def test_a_corrected_score_holds_on_the_labels_that_fitted_the_cascade():
    random = np.random.default_rng(0)
    rows = 1000
    labels = 200
    runs = 500
    held = 0
    for _ in range(runs):
        truth = random.random(rows) < 0.6
        confidence = 1 - 0.5 * random.random(rows) ** 3
        cheap = np.where(random.random(rows) < 2 * confidence - 1, truth, True)
        strong = truth != (random.random(rows) < 0.08)
        fitting = slice(labels // 2)
        threshold = fit_cascade(confidence[fitting], (cheap == truth)[fitting], (strong == truth)[fitting]).threshold
        verdicts = np.where(confidence >= (threshold or np.inf), cheap, strong).astype(float)
        corrected = prediction_powered(verdicts, np.where(np.arange(rows) < labels, truth, np.nan), np.arange(rows))
        held += corrected.low <= 0.6 <= corrected.high
    assert held / runs >= 0.93
