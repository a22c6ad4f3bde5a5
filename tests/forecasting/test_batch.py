import csv
import io
import json

import pytest
from support.commands import LAW

import precog

CODE = "Write a Python function from its docstring; hidden unit tests decide, and we report pass@1."
ROWS = [
    {
        "id": "a",
        "description": LAW,
        "model": "gpt-4o",
        "metric": "accuracy",
        "shots": 5,
        "setup": "cot",
        "note": 1,
    },
    {
        "id": "007",
        "description": CODE,
        "model": "Nimbus-3-8B",
        "metric": None,
        "shots": None,
        "setup": None,
        "note": 2,
    },
]


def as_csv(delimiter):
    text = io.StringIO()
    writer = csv.DictWriter(text, ROWS[0], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(ROWS)
    return text.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.jsonl", ROWS),
        ("rows.json", json.dumps(ROWS, indent=1)),
        ("rows.csv", as_csv(",")),
        ("excel.csv", ("Planned runs\r\n\r\n" + as_csv(";")).encode("utf-8-sig")),
    ],
    ids=["jsonl", "json", "csv", "excel"],
)
def test_rows_match_single_forecasts(cli, write, name, content):
    outcome = cli("forecast", "--batch", write(name, content), "--json")
    assert outcome.status == 0
    for row, line in zip(ROWS, outcome.lines, strict=True):
        settings = {key: row[key] for key in ("metric", "shots", "setup")}
        alone = precog.forecast(row["description"], [row["model"]], **settings).forecasts[0]
        assert (line["id"], line["model"]) == (row["id"], row["model"])
        assert [line[key] for key in ("score", "low", "high")] == pytest.approx(
            [alone.score, alone.low, alone.high], abs=0.1
        )
    assert "Nimbus" in outcome.lines[1]["warnings"][0]


def test_bad_rows_are_reported_and_the_rest_go_on(cli, write):
    good = json.dumps({"description": CODE, "model": "gpt-4o"})
    lines = [
        '{"id": 11, "description": "cut off',
        good,
        '{"id": "x", "description": "", "model": "gpt-4o"}',
        json.dumps({"id": "y", "description": CODE}),
        json.dumps({"id": "z", "description": CODE, "model": "gpt-4o", "shots": -2}),
        "[1, 2]",
    ]
    outcome = cli("forecast", "--batch", write("rows.jsonl", "\n".join(lines)), "--json")
    assert outcome.status == 1
    assert [line["id"] for line in outcome.lines] == [11, 2, "x", "y", "z", 6]
    assert ["score" in line for line in outcome.lines] == [False, True, False, False, False, False]
    assert "rows.jsonl, line 4: no model" in outcome.lines[3]["error"]


def test_order_holds_over_many_rows(cli, write):
    rows = [{"id": n, "description": [LAW, CODE][n % 2], "model": "gpt-4o"} for n in range(600)]
    lines = cli("forecast", "--batch", write("rows.jsonl", rows), "--json").lines
    assert [line["id"] for line in lines] == list(range(600))
    assert len({(line["id"] % 2, line["score"]) for line in lines}) == 2


def test_flags_fill_what_rows_leave_out(cli, write):
    outcome = cli("forecast", "--batch", write("rows.csv", f'description\n"{CODE}"\n'), "--model", "gpt-5")
    assert outcome.status == 0
    assert f"{precog.forecast(CODE, 'gpt-5').forecasts[0].score:.0f}" in outcome.out.splitlines()[1].split()


def test_an_overridden_metric_gets_the_warning_of_a_single_forecast(cli, write):
    (line,) = cli("forecast", "--batch", write("rows.jsonl", ROWS[:1]), "--set", "metric=zorblax", "--json").lines
    assert "zorblax" in line["warnings"][0]
    assert line["warnings"] == precog.forecast(LAW, "gpt-4o", overrides={"metric": "zorblax"}).warnings


def test_a_file_without_the_columns_is_refused(cli, write):
    cli("forecast", "--batch", write("rows.csv", "id,text\n1,hello\n")).failed(2, "rows.csv", "description")
    cli("forecast", "--batch", write("empty.jsonl", "")).failed(2, "empty.jsonl", "no rows")
