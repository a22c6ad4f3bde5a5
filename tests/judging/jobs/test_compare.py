"""Versions are compared on the items that they share."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from support.server import asked
from support.tickets import POLITE, fair, load, save, ticket

from precog.judging.comparison.differences import VersionLabels, VersionRows, corrected_difference, judged_difference


@pytest.fixture
def compare(cli, tmp_path, monkeypatch):
    """Compare the versions in some rows that have their verdicts, and return the exit status and the comparisons."""
    monkeypatch.chdir(tmp_path)

    def call(rows, *flags):
        arguments = [save("judged.csv", rows), "--by", "version", "--baseline", "old", "--json", *flags]
        outcome = cli("judge", "compare", *arguments)
        assert outcome.out, outcome.err
        return outcome.status, *json.loads(outcome.out)["comparisons"]

    return call


def version(name, numbers, passes, **columns):
    return [
        ticket(number, version=name, verdict=passes(number), **{key: cell(number) for key, cell in columns.items()})
        for number in numbers
    ]


def test_a_table_or_a_sweep_is_judged_and_compared_in_one_command(cli, server, write, tmp_path):
    server.script = fair
    polite_below = {"old": 20, "new": 30, "worst": 5}
    rows = [ticket(n, n < most, id=n, version=name) for name, most in polite_below.items() for n in range(40)]
    table = save(tmp_path / "answers.csv", rows)
    sweep = write("sweep.yaml", {"judges": [server.engine()], "datasets": [{"path": table.name, "criteria": POLITE}]})
    export = tmp_path / "judged.csv"
    for arguments in ([table, "--judge", server.engine(), "--criteria", POLITE, "-o", export], [sweep], [export]):
        found = cli("judge", "compare", *arguments, "--by", "version", "--baseline", "old", "--json").json
        assert [(row["version"], row["difference"]) for row in found["comparisons"]] == [("new", 25), ("worst", -37.5)]
        assert 10 < found["comparisons"][0]["low"] < 25 < found["comparisons"][0]["high"] < 40
    assert len(load(export)) == len(rows)


def test_pairing_shows_a_small_gain_that_two_separate_scores_would_hide(compare):
    rows = version("old", range(200), lambda n: n < 100) + version("new", range(200), lambda n: n < 110)
    random.Random(0).shuffle(rows)
    _, found = compare(rows)
    assert (found["difference"], found["paired_by"]) == (5, "question")
    assert 0 < found["low"] < found["high"] < 9


def test_items_that_one_version_lacks_are_left_out_and_counted(compare):
    """The new version has only easy items, and its ids merely count its rows."""
    old = version("old", range(100), lambda n: n >= 50, id=lambda n: n)
    new = version("new", range(40, 120), lambda n: n >= 50, id=lambda n: n - 40)
    _, found = compare(old + new)
    assert (found["difference"], found["pairs"], found["only_in_version"], found["only_in_baseline"]) == (0, 60, 20, 40)


def test_an_id_pairs_questions_that_were_reworded_and_repeats_count_once(compare):
    old = version("old", range(10), lambda n: n < 5, Ticket_ID=str)
    new = [
        row | {"question": f"Please: {row['question']}"}
        for row in version("new", range(10), lambda n: n < 6, Ticket_ID=str)
    ]
    _, found = compare(old + new + [new[5]] * 30)
    assert (found["difference"], found["pairs"], found["paired_by"]) == (10, 10, "Ticket_ID")


def test_one_question_about_many_passages_is_many_items(compare):
    rows = version("old", range(20), lambda n: n < 10, context=str) + version(
        "new", range(5, 20), lambda n: n < 10, context=str
    )
    _, found = compare([row | {"question": "Sum it up."} for row in rows])
    assert (found["difference"], found["pairs"]) == (0, 15)


def test_what_cannot_be_compared_is_refused(cli, tmp_path):
    table = save(tmp_path / "judged.csv", version("old", range(5), bool) + version("new", range(5, 10), bool))
    cli("judge", "compare", table, "--by", "version", "--baseline", "old").failed(2, "nothing can be paired")
    cli("judge", "compare", table, "--by", "version", "--baseline", "olt").failed(2, "did you mean 'old'")
    table = save(tmp_path / "answers.csv", [ticket(1, version="old"), ticket(1, version="new")])
    cli("judge", "compare", table, "--by", "version", "--baseline", "old").failed(2, "--judge ENGINE")


def flattered(is_labelled):
    """Both versions are right on half of the items, but the judge also passes half of the new one's wrong answers."""

    def label(number):
        return number % 2 == 0 if is_labelled(number) else ""

    return version("old", range(400), lambda n: n % 2 == 0, label=label) + version(
        "new", range(400), lambda n: n % 4 != 3, label=label
    )


@pytest.mark.parametrize(
    ("is_labelled", "pairs"), [(lambda n: n % 3 == 0, 400), (lambda n: n < 120, 120), (lambda n: True, 400)]
)
def test_labels_correct_a_judge_that_favours_one_version(compare, is_labelled, pairs):
    _, found = compare(flattered(is_labelled))
    assert found["judged"]["difference"] == 25
    assert (found["corrected"], found["pairs"]) == (True, pairs)
    assert found["difference"] == pytest.approx(0, abs=2)
    assert -12 < found["low"] < 0 < found["high"] < 12


def test_labels_on_rows_that_are_unlike_the_rest_give_only_bounds(compare):
    _, found = compare(flattered(lambda n: n % 4 == 0))
    assert found["difference"] is None
    assert found["low"] < -25 < 25 < found["high"]


def test_labels_of_one_version_correct_nothing(compare):
    rows = [row | {"label": ""} if row["version"] == "new" else row for row in flattered(lambda n: n % 3 == 0)]
    _, found = compare(rows)
    assert (found["difference"], found["corrected"]) == (25, False)


def test_a_file_of_labels_tells_rows_with_one_id_apart(compare, cli):
    rows = [row | {"id": place % 400} for place, row in enumerate(flattered(lambda n: True))]
    unlabelled = [row | {"label": ""} for row in rows]
    labels = save("labels.csv", [{name: row[name] for name in ("id", "version", "label")} for row in rows])
    assert compare(unlabelled, "--labels", labels)[1]["difference"] == 0
    save(labels, [{"id": 1, "label": "yes"}])
    cli("judge", "correct", "judged.csv", "--labels", labels).failed(2, "2 rows have the id")


@pytest.mark.parametrize(
    ("passes", "status"),
    [
        (lambda n: n < 90, 0),
        (lambda n: 3 <= n < 82, 0),
        (lambda n: n < 65, 1),
        (lambda n: "" if 50 <= n < 80 else n < 80, 1),
        (lambda n: "", 1),
    ],
    ids=["better", "noise", "worse", "partly unjudged", "unjudged"],
)
def test_the_gate_fails_a_version_that_is_worse_or_was_not_scored(compare, passes, status):
    rows = version("old", range(100), lambda n: n < 80) + version("new", range(100), passes)
    assert compare(rows, "--fail-if-worse")[0] == status
    assert compare(rows)[0] == 0


def test_only_enough_labels_overturn_the_judge_at_the_gate(compare):
    def swapped(rows):
        return [row | {"version": "old" if row["version"] == "new" else "new"} for row in rows]

    assert compare(swapped(flattered(lambda n: n % 3 == 0)), "--fail-if-worse")[0] == 0
    assert compare(swapped(flattered(lambda n: n % 37 == 0)), "--fail-if-worse")[0] == 1


def test_the_versions_must_reach_the_score_and_the_baseline_need_not(compare):
    rows = version("old", range(10), lambda n: n < 2) + version("new", range(10), lambda n: n < 8)
    assert compare(rows, "--fail-under", 80)[0] == 0
    assert compare(rows, "--fail-under", 81)[0] == 1


def simulated(random, items, old, new):
    """Return true labels of two versions that mostly find the same items hard."""
    hardness = random.random(items)
    of_new = np.where(random.random(items) < 0.7, hardness, random.random(items))
    return (of_new < new).astype(float), (hardness < old).astype(float)


def held(found, truth):
    return found.low <= truth <= found.high


@pytest.mark.parametrize(("items", "old", "new"), [(20, 0.5, 0.6), (100, 0.95, 0.98), (300, 0.7, 0.6)])
def test_the_interval_holds_the_true_difference(items, old, new):
    random = np.random.default_rng(0)
    numbers = np.arange(items)
    found = [
        judged_difference(*(VersionRows(numbers, truth) for truth in simulated(random, items, old, new)), numbers)
        for _ in range(500)
    ]
    assert 0.93 <= np.mean([held(one, new - old) for one in found]) <= 0.995


@pytest.mark.parametrize("is_paired", [True, False], ids=["both of an item", "any rows"])
@pytest.mark.parametrize(("labelled", "old", "new"), [(15, 0.6, 0.6), (60, 0.7, 0.55), (150, 0.92, 0.96)])
def test_the_corrected_interval_holds_though_the_judge_favours_one_version(is_paired, labelled, old, new):
    random = np.random.default_rng(0)
    numbers = np.arange(400)
    everything = np.ones(400, dtype=bool)
    found = []
    for _ in range(400):
        sides = []
        sampled = random.permutation(numbers) < labelled
        for truth, false_accepts in zip(simulated(random, 400, old, new), (0.5, 0.1), strict=True):
            verdicts = (random.random(400) < np.where(truth, 0.95, false_accepts)).astype(float)
            sampled = sampled if is_paired else random.permutation(sampled)
            labels = VersionLabels(np.where(sampled, truth, np.nan), sampled, everything, ~everything)
            sides.append((VersionRows(numbers, verdicts), labels))
        found.append(corrected_difference(*sides, numbers))
    assert 0.93 <= np.mean([held(one, new - old) for one in found]) < 1
    assert np.mean([one.estimate for one in found]) == pytest.approx(new - old, abs=0.02)


def test_the_page_filters_disagreements_and_has_no_empty_section(cli, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.script = lambda body: "Pass" if body["model"] == "kind" and "order 1" in asked(body) else fair(body)
    rows = [ticket(n, n % 2 == 0, label=n % 2 == 0, version=name) for name in ("old", "new") for n in range(10)]
    judges = ["--judge", server.engine("kind"), "--judge", server.engine("fair"), "--engine", "input_price=2"]
    flags = ["--criteria", POLITE, "--by", "version", "--baseline", "old", "--report", "page.html"]
    assert cli("judge", "compare", save("answers.csv", rows), *judges, *flags).status == 0
    page = Path("page.html").read_text()
    assert 'value="0"> The judges disagree\n<small>2</small>' in page
    assert page.count('class="item kind-0') == 2
    for words in ("Versions compared", "corrected", "For 1,000 rows", POLITE, "version: new"):
        assert words in page
    for section in ("Personas", "Quick against reasoned", "By domain", "By dimension"):
        assert section not in page
