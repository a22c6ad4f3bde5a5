"""`precog judge correct` where the labels are no plain random sample of the rows."""

import csv
import hashlib
import json
import re
from pathlib import Path

import numpy as np
import pytest
from support.server import number_in, sums, truthful

from precog.judging.correction.sampling import DrawnLabels
from precog.judging.correction.scores import corrected_scores
from precog.judging.correction.verdict_tables import JudgedRows
from precog.judging.datasets.draw_order import draw_order
from precog.judging.datasets.label_files import KeyedRow
from precog.judging.prompting.modes import mode_named


def answers(count, score, start=0, seed=0):
    """A lenient judge accepts every right answer, and half of the wrong ones."""
    random = np.random.default_rng([seed, start])
    rows = []
    for number in range(start, start + count):
        is_right = random.random() < score
        response = f"{'right' if is_right else 'wrong'} {number}"
        verdict = is_right or random.random() < 0.5
        rows.append({"id": f"a{number}", "question": f"Q{number}", "response": response, "verdict": verdict})
    return rows


def is_right(row):
    return row["response"].startswith("right")


def truth(rows):
    return 100 * np.mean([is_right(row) for row in rows])


def read(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def save(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def label(path, wanted=lambda place, row: True):
    rows = read(path)
    for place, row in enumerate(rows):
        if wanted(place, row):
            row["label"] = is_right(row)
    save(path, rows)


def shuffled_sample(path, rows, size, seed=0, shown="response"):
    """A sample whose keys have no seed, as version 0.1 drew them."""
    sample = []
    for place in np.random.default_rng(seed).permutation(len(rows))[:size]:
        row = rows[place]
        content = [[row["id"]], row.get("response", "").split(), [], [], []]
        key = "k" + hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]
        sample.append({"id": row["id"], "response": row[shown], "label": None, "row_key": key})
    return save(path, sample)


def holds(score, value):
    return score["interval"][0] <= value <= score["interval"][1]


def width(score):
    return score["interval"][1] - score["interval"][0]


@pytest.fixture
def correct(cli, tmp_path):
    """The score of all the rows, with the warnings in one text."""

    def call(rows, *arguments):
        result = cli("judge", "correct", save(tmp_path / "judged.csv", rows), *arguments, "--json").json
        return result["scores"][0] | {"warnings": " ".join(result["warnings"])}

    return call


@pytest.fixture(params=["drawn", "shuffled"])
def draw(request, cli, tmp_path):
    def call(rows, size):
        sample = tmp_path / "sample.csv"
        if request.param == "shuffled":
            return shuffled_sample(sample, rows, size)
        assert cli("judge", "correct", save(tmp_path / "judged.csv", rows), "--draw", size, "-o", sample).status == 0
        return sample

    return call


def test_the_top_of_a_sample_is_a_sample(correct, draw):
    rows = answers(600, 0.7)
    sample = draw(rows, 200)
    label(sample, lambda place, row: place < 120)
    score = correct(rows, "--labels", sample)
    assert (score["labelled"], score["unknown"], score["warnings"]) == (120, 0, "")
    assert holds(score, truth(rows))
    assert width(score) < 17


def test_sorting_the_rows_or_the_sample_changes_nothing(correct, draw):
    rows = answers(600, 0.7)
    sample = draw(rows, 150)
    label(sample)
    before = correct(rows, "--labels", sample)
    save(sample, sorted(read(sample), key=lambda row: row["response"]))
    assert correct(rows, "--labels", sample) == before
    assert correct(rows[::-1], "--labels", sample) == before


@pytest.mark.parametrize("are_appended", [True, False])
def test_a_file_that_grew_is_bounded_until_the_sample_is_topped_up(cli, correct, draw, tmp_path, are_appended):
    old = answers(400, 0.9)
    new = answers(800, 0.2, start=400)
    rows = old + new if are_appended else new + old
    sample = draw(old, 150)
    label(sample)
    written = read(sample)
    score = correct(rows, "--labels", sample)
    assert score["score"] is None
    assert score["unknown"] == pytest.approx(67, abs=6)
    assert holds(score, truth(rows))
    assert f"--draw 150 -o {sample}" in score["warnings"]

    cli("judge", "correct", tmp_path / "judged.csv", "--draw", 150, "-o", sample)
    assert [{name: row[name] for name in written[0]} for row in read(sample)[:150]] == written
    label(sample)
    score = correct(rows, "--labels", sample)
    assert (score["unknown"], score["warnings"]) == (0, "")
    assert holds(score, truth(rows))
    assert width(score) < 16


def test_growth_is_told_in_rows_of_the_draw_and_one_top_up_is_enough(cli, correct, tmp_path):
    rows = answers(600, 0.7)
    sample = tmp_path / "sample.csv"
    cli("judge", "correct", save(tmp_path / "judged.csv", rows[:400]), "--draw", 100, "-o", sample)
    label(sample)
    warnings = correct(rows, "--labels", sample)["warnings"]
    drawn, lacking = map(int, re.search(r"a draw of (\d+) would now hold (\d+) that it lacks", warnings).groups())
    assert drawn - lacking == 100
    assert "%" not in warnings
    cli("judge", "correct", tmp_path / "judged.csv", "--draw", 100, "-o", sample)
    warnings = correct(rows, "--labels", sample)["warnings"]
    assert "label them" in warnings
    assert "Top it up" not in warnings


def test_a_little_growth_costs_little(correct, draw):
    old = answers(500, 0.9)
    sample = draw(old, 250)
    label(sample)
    rows = old + answers(12, 0, start=500)
    score = correct(rows, "--labels", sample)
    assert 0 < score["unknown"] < 5
    assert score["score"] == pytest.approx(truth(rows), abs=4)


@pytest.mark.parametrize("are_deleted", [False, True])
def test_skipped_rows_may_be_right_or_wrong(correct, draw, are_deleted):
    rows = answers(600, 0.75)
    sample = draw(rows, 200)
    label(sample, lambda place, row: is_right(row) or place % 3 == 0)
    if are_deleted:
        save(sample, [row for row in read(sample) if row["label"]])
    score = correct(rows, "--labels", sample)
    assert score["score"] is None
    assert holds(score, truth(rows))
    assert ("taken out" if are_deleted else "skipped") in score["warnings"]


def test_changed_responses_lose_their_labels_until_they_are_labelled_again(cli, correct, draw, tmp_path):
    old = answers(600, 0.6)
    sample = draw(old, 200)
    label(sample)
    rows = [row | {"response": "wrong now"} if number % 3 == 0 else row for number, row in enumerate(old)]
    score = correct(rows, "--labels", sample)
    assert score["unknown"] == pytest.approx(33, abs=8)
    assert holds(score, truth(rows))
    cli("judge", "correct", tmp_path / "judged.csv", "--draw", 200, "-o", sample)
    label(sample)
    score = correct(rows, "--labels", sample)
    assert (score["labelled"], score["unknown"]) == (200, 0)
    assert holds(score, truth(rows))


def test_a_shuffled_sample_of_responses_under_a_usual_name(correct, tmp_path):
    rows = [{"id": row["id"], "output": row["response"], "verdict": row["verdict"]} for row in answers(300, 0.7)]
    sample = shuffled_sample(tmp_path / "sample.csv", rows, 100, seed=5, shown="output")
    label(sample)
    score = correct(rows, "--labels", sample)
    assert (score["labelled"], score["warnings"]) == (100, "")


def test_labels_by_id_are_of_the_response_that_they_show(cli, correct, tmp_path):
    rows = answers(100, 0.5)
    labels = [{"id": row["id"], "response": f" {row['response']}\n", "label": is_right(row)} for row in rows]
    path = save(tmp_path / "labels.csv", labels)
    assert correct(rows, "--labels", path)["score"] == truth(rows)
    mended = [row | {"response": "right now"} if not is_right(row) else row for row in rows]
    score = correct(mended, "--labels", path)
    assert (score["labelled"], score["score"], score["interval"][1]) == (truth(rows), None, 100)
    table = save(tmp_path / "new.csv", [row | {"response": "another"} for row in rows])
    cli("judge", "correct", table, "--labels", path).failed(2, "100 labels were left out", "response differs")


PICKS = {
    "the top": lambda number, row: number < 150,
    "both ends": lambda number, row: number < 100 or number >= 950,
    "mostly the top": lambda number, row: number % (2 if number < 400 else 20) == 0,
    "the rejected": lambda number, row: not row["verdict"],
    "one domain": lambda number, row: row["domain"] == "law" and number % 2 == 0,
    "all but some wrong ones": lambda number, row: is_right(row) or number % 3 > 0,
}


@pytest.mark.parametrize("pick", PICKS)
def test_labels_that_were_picked_speak_only_for_themselves(correct, pick):
    rows = answers(400, 0.95) + answers(600, 0.3, start=400)
    rows = [row | {"domain": "law" if number % 3 == 0 else "art"} for number, row in enumerate(rows)]
    score = correct([row | {"label": is_right(row) if PICKS[pick](n, row) else None} for n, row in enumerate(rows)])
    assert score["score"] is None
    assert holds(score, truth(rows))


def test_labels_on_whole_questions_are_a_sample(correct):
    rows = [row | {"question": f"Q{number // 8}"} for number, row in enumerate(answers(1600, 0.6))]
    chosen = np.random.default_rng(0).random(200) < 0.2
    score = correct([row | {"label": is_right(row) if chosen[n // 8] else None} for n, row in enumerate(rows)])
    assert (score["unknown"], score["warnings"]) == (0, "")


@pytest.mark.parametrize("label_when_cut", [None, False])
def test_answers_that_were_cut_off_are_misses(correct, label_when_cut):
    rows = [row | {"reference": "7", "student": "small", "finish": "stop", "label": True} for row in answers(200, 1)]
    for row in rows[:60]:
        row |= {"finish": "length", "label": label_when_cut}
    score = correct(rows)
    assert (score["score"], score["cut_off"], score["labelled"]) == (70, 60, 140)
    assert score["interval"] == pytest.approx([63, 76], abs=1)
    assert "60 of 200 answers were cut off" in score["warnings"]
    assert correct(rows, "--sensitivity", "100/100", "--specificity", "90/100")["score"] == 70
    every = correct([row | {"finish": "length"} for row in rows])
    assert (every["score"], every["interval"]) == (0, [0, pytest.approx(1.9, abs=0.1)])


def test_rows_that_the_oracle_left_open_widen_the_interval(correct):
    rows = [row | {"reference": "7", "student": "small", "finish": "stop"} for row in answers(300, 1)]
    score = correct([row | {"label": True if number % 2 else None} for number, row in enumerate(rows)])
    assert (score["score"], score["unknown"]) == (None, 50)
    assert score["interval"] == pytest.approx([44, 100], abs=1)


@pytest.mark.parametrize(("shuffle", "words"), [(True, "random 40 of 100"), (False, "first 40 of 100")])
def test_a_limit_is_named(cli, sweep, shuffle, words):
    path = sweep(sums(100), limit=40, shuffle=shuffle)
    cli("judge", "run", path)
    shown = cli("judge", "correct", path)
    assert words in shown.out
    assert " all " not in shown.out
    assert ("may be anything from" in shown.err) is not shuffle
    result = cli("judge", "correct", path, "--json").json
    assert (result["rows_read"], result["rows_in_file"], result["is_random"]) == (40, 100, shuffle)


def test_an_export_of_several_judges_gives_what_its_sweep_does(cli, sweep, server, tmp_path):
    server.script = lambda body: "Correct" if body["model"] == "kind" and number_in(body) % 10 == 1 else truthful(body)
    items = [item | {"verdict": "the user's own"} for item in sums(60)]
    path = sweep(items, judges=[{"engine": server.engine(name), "name": f"{name}, v2"} for name in ("kind", "fair")])
    cli("judge", "run", path)
    cli("judge", "report", path, "-o", tmp_path / "page.html", "--export", tmp_path / "judged.csv")
    scores = cli("judge", "correct", tmp_path / "judged.csv", "--json").json["scores"]
    assert [(score["judge"], score["judged"]) for score in scores] == [("kind, v2", 60), ("fair, v2", 50)]
    assert scores == cli("judge", "correct", path, "--json").json["scores"]


@pytest.mark.parametrize("history", ["grown", "topped up", "skipped", "overruled", "own ids"])
def test_an_export_is_corrected_as_its_sweep_is_whatever_befell_the_sample(cli, write, tmp_path, history):
    rows = answers(120, 0.9) + answers(60, 0.1, start=120)
    save(tmp_path / "log.csv", [{"id": row["id"], "verdict": row.pop("verdict")} for row in rows])
    if history == "overruled":
        rows = [row | {"label": True} for row in rows]
    dataset = {"path": "answers.csv", "label_file": "sample.csv", "criteria": "It is right."}
    path = write("sweep.yaml", {"judges": ["recorded:log.csv"], "datasets": [dataset]})
    sample = tmp_path / "sample.csv"
    save(tmp_path / "answers.csv", rows[:120] if history in ("grown", "topped up") else rows)
    cli("judge", "correct", path, "--draw", 60, "-o", sample)
    save(tmp_path / "answers.csv", rows)
    if history == "topped up":
        cli("judge", "correct", path, "--draw", 60, "-o", sample)
    label(sample, lambda place, row: is_right(row) or history not in ("skipped", "own ids"))
    if history == "own ids":
        save(sample, [{"id": row["id"], "label": row["label"]} for row in read(sample)])
    cli("judge", "report", path, "-o", tmp_path / "page.html", "--export", tmp_path / "judged.csv")
    (of_sweep,) = cli("judge", "correct", path, "--json").json["scores"]
    (of_export,) = cli("judge", "correct", tmp_path / "judged.csv", "--json").json["scores"]
    assert of_export == of_sweep | {"judge": "judged.csv"}
    assert holds(of_export, truth(rows))


def test_an_export_keeps_labels_that_had_another_name(cli, sweep, tmp_path):
    items = [item | {"approved": number % 2 == 0} for number, item in enumerate(sums(40))]
    for item in items:
        del item["label"]
    path = sweep(items, {"columns": {"label": "approved"}})
    cli("judge", "run", path)
    cli("judge", "report", path, "-o", tmp_path / "page.html", "--export", tmp_path / "judged.csv")
    (score,) = cli("judge", "correct", tmp_path / "judged.csv", "--json").json["scores"]
    assert (score["labelled"], score["score"]) == (40, 50)


def test_an_export_keeps_the_oracle_s_labels(cli, sweep, tmp_path):
    path = sweep(sums(40, label=None), {"labels": "oracle"})
    cli("judge", "run", path)
    cli("judge", "report", path, "-o", tmp_path / "page.html", "--export", tmp_path / "judged.csv")
    (score,) = cli("judge", "correct", tmp_path / "judged.csv", "--json").json["scores"]
    assert (score["labelled"], score["score"]) == (40, 50)


def test_a_judge_that_an_export_has_only_on_the_labelled_rows_is_left_out(correct):
    rows = []
    for number, row in enumerate(answers(300, 0.7)):
        verdict = row.pop("verdict")
        is_labelled = number % 3 == 0
        row["label"] = is_right(row) if is_labelled else None
        row["verdict (raced, 10, single)"] = verdict if is_labelled else None
        row["status (raced, 10, single)"] = "read" if is_labelled else "not run"
        rows.append(row | {"verdict (done, 10, single)": verdict, "status (done, 10, single)": "read"})
    score = correct(rows)
    assert (score["judge"], score["warnings"]) == ("done", "raced is unfinished, and was left out")


def study(seed, fault):
    """200 of 400 rows are labelled. The score of items like these is 60."""
    random = np.random.default_rng(seed)
    total = 400
    is_old = random.random(total) < 0.5
    rights = random.random(total) < np.where(is_old, 0.9, 0.3)
    verdicts = (rights | (random.random(total) < 0.5)).astype(float)
    cut_off = ~rights & (random.random(total) < 0.5) if fault == "cut off" else np.zeros(total, dtype=bool)
    order = draw_order([KeyedRow("", f"{number}", "") for number in range(total)], seed, [], [])
    drawn = order.places[:200]
    if fault in ("grown", "topped up"):
        drawn = order.places[is_old[order.places]][:100]
    if fault == "topped up":
        drawn = [*drawn, *order.places[:100]]
    listed = np.isin(np.arange(total), drawn)
    labelled = listed & ~cut_off
    if fault == "skipped":
        labelled &= rights | (random.random(total) < 0.3)
    judged = JudgedRows(
        mode=mode_named("criteria", None, None),
        verdicts={"lenient": verdicts},
        labels=np.where(labelled, rights, np.nan),
        listed=listed,
        cut_off=cut_off,
        clusters=np.arange(total),
        authors=[None] * total,
        domains=[None] * total,
        drawn=None if fault == "own labels" else DrawnLabels(Path("sample.csv"), len(drawn), order),
        is_oracle_labelled=False,
        stale=0,
        total=total,
        is_random=True,
        warnings=[],
    )
    (score,) = corrected_scores(judged, None, 5).scores
    return score.model_dump()


@pytest.mark.parametrize(
    ("fault", "widest"),
    [("none", 14), ("own labels", 14), ("cut off", 14), ("topped up", 19), ("skipped", 45), ("grown", 65)],
)
def test_intervals_hold_the_truth(fault, widest):
    scores = [study(seed, fault) for seed in range(300)]
    assert np.mean([holds(score, 60) for score in scores]) >= 0.92
    assert np.mean([width(score) for score in scores]) < widest


@pytest.mark.parametrize("column", ["question", "prompt", "input"])
@pytest.mark.parametrize("is_chat", [False, True])
def test_a_shuffled_sample_of_rows_without_ids_still_matches(correct, tmp_path, column, is_chat):
    """Version 0.1 hashed a cell as it was written, and knew a question only under the name `question`."""
    rows = []
    sample = []
    for number, row in enumerate(answers(120, 0.7), 1):
        response = json.dumps([{"role": "assistant", "content": row["response"]}]) if is_chat else row["response"]
        rows.append({column: row["question"], "response": response, "verdict": row["verdict"]})
        content = [[row["question"]] if column == "question" else [], response.split(), [], [], []]
        key = "k" + hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]
        sample.append({"id": number, "response": response, "label": is_right(row), "row_key": key})
    drawn = [sample[place] for place in np.random.default_rng(0).permutation(120)[:60]]
    score = correct(rows, "--labels", save(tmp_path / "sample.csv", drawn))
    assert (score["labelled"], score["unknown"], score["warnings"]) == (60, 0, "")
