import numpy as np
import pytest
from support.labels import fill_in, is_right
from support.server import error, number_in, sums, truthful

from precog.judging.correction.estimators import Count, labels_needed, prediction_powered, rogan_gladen

DRAWS = 2000


def judged_by(random, truth, sensitivity, specificity):
    return (random.random(len(truth)) < np.where(truth, sensitivity, 1 - specificity)).astype(float)


@pytest.mark.parametrize(
    ("score", "sensitivity", "specificity", "rows", "labels"),
    [
        (0.6, 0.9, 0.7, 2000, 100),
        (0.85, 0.95, 0.6, 2000, 200),
        (0.5, 0.5, 0.5, 1000, 100),
        (0.3, 0.95, 0.95, 2000, 200),
        (0.7, 0.9, 0.9, 300, 200),
    ],
)
def test_prediction_powered_intervals_cover(score, sensitivity, specificity, rows, labels):
    random = np.random.default_rng(0)
    held = 0
    for _ in range(DRAWS):
        truth = random.random(rows) < score
        known = np.where(np.arange(rows) < labels, truth, np.nan)
        found = prediction_powered(judged_by(random, truth, sensitivity, specificity), known, np.arange(rows))
        held += found.low <= score <= found.high
    assert 0.93 <= held / DRAWS <= 0.97


@pytest.mark.parametrize(
    ("score", "sensitivity", "specificity", "labels"), [(0.6, 0.9, 0.7, 100), (0.25, 0.85, 0.9, 200)]
)
def test_rogan_gladen_intervals_cover(score, sensitivity, specificity, labels):
    random = np.random.default_rng(0)
    held = 0
    shares = {1000: score * sensitivity + (1 - score) * (1 - specificity), labels: sensitivity, labels + 1: specificity}
    for _ in range(DRAWS):
        found = rogan_gladen(*(Count(random.binomial(n, share), n) for n, share in shares.items()))
        held += found.low <= score <= found.high
    assert 0.93 <= held / DRAWS <= 0.97


def test_the_labels_needed_give_the_wanted_width():
    random = np.random.default_rng(1)
    truth = random.random(50_000) < 0.6
    verdicts = judged_by(random, truth, 0.9, 0.8)
    rows = np.arange(50_000)
    needed = labels_needed(prediction_powered(verdicts, np.where(rows < 400, truth, np.nan), rows), 0.05)
    found = prediction_powered(verdicts, np.where(rows < needed, truth, np.nan), rows)
    assert found.high - found.low == pytest.approx(0.05, rel=0.1)
    assert labels_needed(found, 0.002) is None


def test_rows_of_one_question_widen_the_interval():
    random = np.random.default_rng(2)
    truth = np.repeat(random.random(50) < 0.5, 20)
    labels = np.where(random.random(1000) < 0.3, truth, np.nan)
    apart, together = (prediction_powered(truth * 1.0, labels, np.arange(1000) // size) for size in (1, 20))
    assert together.high - together.low > 3 * (apart.high - apart.low)


def test_the_worked_example_of_rogan_gladen(cli, write):
    table = write("judged.csv", "Grade\n" + "yes\n" * 400 + "no\n" * 600)
    rates = ["--sensitivity", "180/200", "--specificity", "140/200", "--column", "verdict=Grade"]
    (score,) = cli("judge", "correct", table, *rates, "--json").json["scores"]
    assert (score["score"], *score["interval"]) == pytest.approx((16.7, 5.6, 26.3), abs=0.06)
    cli("judge", "correct", table, *rates[:2]).failed(2, "--specificity is missing")
    cli("judge", "correct", table, "--sensitivity", "1/2", "--specificity", "1/2", *rates[4:]).failed(2, "say nothing")


def test_draw_label_and_correct_a_lenient_judge(cli, sweep, server, tmp_path):
    server.script = lambda body: "Correct" if number_in(body) % 10 == 1 else truthful(body)
    items = [item | {"id": f"{n:05}", "student": f"model-{n // 300}"} for n, item in enumerate(sums(600, label=None))]
    path = sweep(items, {"label_file": "sample.csv"})
    sample = tmp_path / "sample.csv"
    assert cli("judge", "correct", path, "--draw", 120, "-o", sample, "--json").json["rows"] == 120
    assert "verdict" not in sample.read_text()
    first = fill_in(sample, is_right, dialect="excel-tab")
    cli("judge", "correct", path).failed(2, "precog judge run")
    cli("judge", "run", path)
    everyone, *students = cli("judge", "correct", path, "--json").json["scores"]
    assert everyone["judged"] == 60
    assert everyone["interval"][0] < 50 < everyone["interval"][1] < 60
    assert np.ptp(everyone["interval"]) < 0.8 * np.ptp(everyone["labels_alone"])
    assert everyone["labelled"] == 120
    assert [score["student"] for score in students] == ["model-0", "model-1"]
    assert "corrected" in cli("judge", "correct", path).out
    assert len(server.bodies) == 600

    assert cli("judge", "correct", path, "--draw", 150, "-o", sample, "--json").json["new"] == 30
    assert fill_in(sample, is_right, 0)[:120] == [row | {"id": row["id"].lstrip("0")} for row in first]
    before = sample.read_bytes()
    cli("judge", "correct", path, "--draw", 150, "-o", sample, "--seed", 1).failed(2, "other rows")
    rows = (tmp_path / "items.jsonl").read_bytes()
    cli("judge", "correct", path, "--draw", 5, "-o", tmp_path / "items.jsonl").failed(2, "left as it is")
    assert (tmp_path / "items.jsonl").read_bytes() == rows
    assert sample.read_bytes() == before


def test_a_table_from_elsewhere_and_a_sample_that_is_not_random(cli, write, tmp_path):
    rows = [item | {"verdict": item["label"] if n % 50 else None} for n, item in enumerate(sums(400))]
    table = write("judged.jsonl", [row | {"label": None} for row in rows])
    sample = tmp_path / "sample.csv"
    cli("judge", "correct", table).failed(2, "0 rows have a label", "--draw")
    cli("judge", "correct", table, "--draw", 100, "-o", sample)
    fill_in(sample, is_right, 60)
    (score,) = cli("judge", "correct", table, "--labels", sample, "--json").json["scores"]
    assert (score["labelled"], score["unread"]) == (60, 8)
    assert score["score"] == pytest.approx(50, abs=3)
    picked = write("picked.jsonl", [row | {"label": row["label"] if row["verdict"] else None} for row in rows])
    assert "no random sample" in cli("judge", "correct", picked).err


def test_labels_by_id_in_a_workbook(cli, judged, tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in [("ID", "Label"), *((n, n % 2 == 0) for n in range(6)), (99, True)]:
        book.active.append(row)
    book.save(tmp_path / "labels.xlsx")
    items = [item | {"id": f"{n:03}"} for n, item in enumerate(sums(10, label=None))]
    (cell,) = judged(items, {"label_file": "labels.xlsx"})
    assert (cell["scored"], cell["accuracy"]) == (6, 100)


@pytest.mark.parametrize(("questions", "answers"), [(100, 16), (40, 50)])
def test_intervals_cover_where_questions_differ_in_difficulty(questions, answers):
    random = np.random.default_rng(0)
    held = 0
    rows = questions * answers
    for _ in range(DRAWS):
        truth = random.random(rows) < np.repeat(random.beta(1.2, 0.8, questions), answers)
        known = np.where(random.random(rows) < 400 / rows, truth, np.nan)
        found = prediction_powered(judged_by(random, truth, 0.85, 0.8), known, np.arange(rows) // answers)
        held += found.low <= 0.6 <= found.high
    assert 0.93 <= held / DRAWS <= 0.97


def test_rows_that_the_server_refuses_are_counted(cli, sweep, server):
    server.script = lambda body: error(400, "content filtered") if number_in(body) % 25 == 0 else truthful(body)
    assert cli("judge", "run", path := sweep(sums(200))).status == 1
    assert cli("judge", "correct", path, "--json").json["scores"][0]["unread"] == 8
