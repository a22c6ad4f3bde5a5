import csv
import os
import re
from pathlib import Path

import pytest
from support import lab
from support import paper_samples as samples
from support.arxiv import entry, feed
from support.cascades import sure_of
from support.guide import Guide
from support.labels import fill_in, is_right
from support.server import asked, completion, number_in, sums, verdict
from support.tickets import ticket


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, rows):
    """As a spreadsheet in much of Europe would."""
    with open(name, "w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


def test_design_a_benchmark(server):
    server.script = lambda body: f"\\boxed{{{number_in(body) + 100 + (number_in(body) % 5 > 1)}}}"
    save("questions.csv", [{"question": item["question"], "reference": item["reference"]} for item in sums(50)])
    guide = Guide("design-a-benchmark", server)
    assert "4 options" in guide.run("forecast")
    assert re.search(r"birds +redesign", guide.run("plan"))
    assert "options" not in guide.run("forecast").splitlines()[0]
    assert "20/50" in guide.run("pilot")
    guide.run("plan")
    assert "78.0" in guide.run("ledger settle")
    assert "3 settled, 0 open" in guide.run("ledger")
    assert not guide.steps


@pytest.mark.slow
def test_judge_your_answers(server):
    """The new version is polite on ten more items in a hundred, but the judge also passes its useful replies."""
    server.script = lambda body: "Pass" if re.search("Thank you|press Return", asked(body)) else "Fail"
    rows = [
        {"question": row["question"], "answer": row["response"], "version": version}
        for number in range(300)
        for version, row in [
            ("old", ticket(number, polite=number % 10 < 5, useful=False)),
            ("new", ticket(number, polite=number % 10 < 6, useful=number % 10 < 9)),
        ]
    ]
    save("answers.csv", rows)
    guide = Guide("judge-your-answers", server)
    guide.run("judge run")
    guide.run("judge correct")
    fill_in(Path("sample.csv"), lambda row: "Thank you" in row["response"])
    found = re.search(r"\[([-+].*?), (.*?)\] +300 +200 +\+40\.0", guide.run("judge compare"))
    assert float(found[1]) < 10 < float(found[2]) < 30
    assert "A judge and the label disagree" in Path("judged.html").read_text()
    assert not guide.steps


@pytest.mark.slow
def test_choose_a_judge(server):
    """The large judge wrongly accepts a tenth of the rows. The small one follows it where sure, and else rejects."""

    def script(body):
        if "novel" in asked(body):
            return completion(str(body.get("seed")), "length")
        n = number_in(body)
        accepts = n % 2 == 0 or n % 10 == 1
        if body["model"] != "Qwen3-1.7B":
            return verdict(accepts)
        if n % 8 in (0, 3):  # both right and wrong answers, so that no threshold can mend it
            return sure_of("Incorrect", "Correct", 0.6)
        return sure_of(verdict(accepts), verdict(not accepts), 0.98)

    rows = int(os.environ.get("PRECOG_JOURNEY_ROWS", 1500))
    server.script = script
    items = [
        {"ID": f"{n:06}", "Question": i["question"], "Reference": i["reference"], "Answer": i["response"]}
        for n, i in enumerate(sums(rows))
    ]
    save("answers.csv", items)
    guide = Guide("choose-a-judge", server)
    guide.run("judge correct")
    fill_in(Path("sample.csv"), is_right)
    assert "Pick for answers.csv: large" in guide.run("judge run")
    guide.run("init gates")
    assert "FAILED" not in guide.run("judge audit")
    assert "found" not in guide.run("judge bias")
    assert re.search(r"small +0\.7 ", guide.run("judge cascade"))
    server.bodies.clear()
    guide.run("judge run")
    assert not server.bodies
    guide.run("judge run")
    assert sum(body["model"] != "Qwen3-1.7B" for body in server.bodies) < 0.26 * rows
    guide.run("judge report")
    with open("judged.csv", encoding="utf-8-sig") as file:
        judged = list(csv.DictReader(file))
    assert [row["ID"] for row in judged] == [item["ID"] for item in items]
    assert sum(row["verdict"] == "correct" for row in judged) == 0.6 * rows
    low, high = map(float, re.search(r"60\.0 +[\d.]+ \[(.*?), (.*?)\]", guide.run("judge correct")).groups())
    assert low < 50 < high < 60
    assert not guide.steps


@pytest.mark.slow
def test_bring_your_results():
    save("results.csv", lab.results(subjects=lab.SUBJECTS[:5]))
    guide = Guide("bring-your-results")
    assert "80" in guide.run("corpus import")
    # The lab's twenty tasks are variants of four.
    assert re.search(r"the error by [\d.]+ points, but 4 families are too few", guide.run("evaluate"))
    guide.run("fit")
    tiny, large = (int(score) for score in re.findall(r"Lab-\w+ +\w+ +(\d+) +\d+ - ", guide.run("forecast")))
    assert tiny + 20 < large
    assert not guide.steps


@pytest.mark.slow
def test_follow_a_field(arxiv):
    arxiv.feeds = [feed(entry("2503.00001v1"))]
    arxiv.sources = {"2503.00001": samples.archive({"a.tex": samples.latex()})}
    guide = Guide("follow-a-field")
    assert "[papers]" in guide.run("doctor")
    assert "MAE" in guide.run("stream")
    assert "2503.00001" in Path("stream.html").read_text()
    assert "4 settled" in guide.run("ledger")
    assert "2503.00001" in guide.run("index search")
    assert not guide.steps
