import http.server
import json
import os
import subprocess
import sys
import threading

import pytest
from support.commands import LAW

import precog


def in_a_process(*arguments, stdin=None, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize("forecaster", ["default", "mean", "knn", "xgboost"])
def test_json_keeps_the_contract(cli, law, forecaster):
    result = cli("forecast", law, "--model", "gpt-4o", "--model", "Qwen3-8B", "--forecaster", forecaster, "--json").json
    assert [forecast["model"] for forecast in result["forecasts"]] == ["gpt-4o", "Qwen3-8B"]
    for forecast in result["forecasts"]:
        assert 0 <= forecast["low"] < forecast["score"] < forecast["high"] <= 100
        assert 0 < forecast["confidence"] < 1
    assert result["warnings"] == []
    assert len({precedent["family"] for precedent in result["precedents"]}) == 3


def test_python_and_the_command_agree(cli, law):
    printed = cli("forecast", law, "--model", "gpt-4o", "--shots", 5, "--json").json
    assert precog.forecast(LAW, models=["gpt-4o"], shots=5).model_dump(mode="json") == printed


def test_a_forecast_does_not_depend_on_the_other_models():
    together = precog.forecast(LAW, ["Qwen3-0.6B", "gpt-4o", "gpt-5"]).forecasts[1]
    assert together == precog.forecast(LAW, ["gpt-4o"]).forecasts[0]


def test_without_a_model_three_are_shown_from_small_to_frontier():
    small, middle, frontier = precog.forecast(LAW).forecasts
    assert small.score + 5 < middle.score < frontier.score - 5


def test_precedents_are_records_of_the_corpus(cli):
    exported = {(r["name"], r["model"], round(r["score"], 2), r["source"]) for r in cli("corpus", "export").lines}
    assert {(p.name, p.model, p.score, p.source) for p in precog.forecast(LAW).precedents} <= exported


def test_standard_input_is_read_without_heavy_libraries():
    done = in_a_process("-X", "importtime", "-m", "precog", "forecast", "-", "--json", stdin=LAW)
    assert len(json.loads(done.stdout)["forecasts"]) == 3
    imported = {line.rsplit("|", 1)[-1].strip() for line in done.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert imported.isdisjoint({"torch", "sklearn", "xgboost", "pandas", "scipy", "matplotlib"})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_give_one_forecast(cli, write, encoding):
    text = LAW + "Café owners wrote some."
    saved = write("saved.txt", text.replace("\n", "\r\n").encode(encoding))
    assert cli("forecast", saved, "--json").json == precog.forecast(text).model_dump(mode="json")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        ("word " * 10_001, "50,000"),
    ],
    ids=["empty", "blank", "binary", "long"],
)
def test_a_bad_file_is_named(cli, write, content, cause):
    cli("forecast", write("bad.txt", content)).failed(2, "bad.txt", cause)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--modle", "x"], ["--modle"]),
        (["--forecaster", "xgbost"], ["did you mean 'xgboost'"]),
        (["--shots", "many"], ["--shots"]),
        (["--shots", "-1"], ["shots", "from 0 up"]),
        (["--model", " "], ["no name"]),
        (["--set", "colour=red"], ["colour", "options"]),
        (["--set", "options=1"], ["options", "from 2"]),
        (["--vary", "options=5"], ["two or more"]),
        (["--known", "gpt-4o=161"], ["gpt-4o", "0 to 100"]),
        (["--known", "gpt-4o"], ["GPT-4o=61.5"]),
        (["--known", "gpt-4o=nan"], ["give a number"]),
        (["--pilot", "17/50"], ["which model"]),
        (["--pilot", "gpt-4o=51/50"], ["K from 0 to N"]),
        (["--pilot", "gpt-4o=0/0"], ["K from 0 to N"]),
        (["--as-of", "last week"], ["YYYY-MM-DD"]),
        (["--as-of", "2015-01-01"], ["later date"]),
    ],
)
def test_a_bad_argument_gets_one_line(cli, law, arguments, words):
    cli("forecast", law, *arguments).failed(2, *words)


def test_a_missing_file_and_a_folder(cli, tmp_path):
    cli("forecast", tmp_path / "absent.txt").failed(2, "absent.txt", "no such file")
    cli("forecast", tmp_path).failed(2, "holds no", ".md file")
    cli("forecast").failed(2, "no description")


def test_python_raises_input_errors():
    with pytest.raises(precog.InputError, match="expected text"):
        precog.forecast(None)


def test_a_failed_download_is_one_line(law, tmp_path):
    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

        do_HEAD = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": str(tmp_path / "hub")}
        done = in_a_process("-m", "precog", "forecast", law, NO_PROXY="127.0.0.1", **hub)
        server.shutdown()
    assert (done.returncode, done.stdout) == (1, "")
    (line,) = done.stderr.splitlines()
    assert "could not download the embedder" in line


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("banana", "too short"),
        (
            "Heat the oven to 180 degrees. Beat two eggs with sugar, fold in flour, and bake until golden.",
            "evaluation",
        ),
        (
            "Dear Anna, thank you for the lovely weekend. The children still talk about the lake.",
            "evaluation",
        ),
        (
            "Das Modell liest eine Frage und wählt eine von vier Antworten. Gemessen wird die Genauigkeit.",
            "English",
        ),
        ("El modelo responde preguntas de opción múltiple sobre derecho y se mide la exactitud.", "English"),
        ("模型需要回答关于法律的选择题，并以准确率评分。", "English"),
    ],
)
def test_unreadable_text_gets_a_warning_and_a_wide_interval(text, warning):
    result = precog.forecast(text)
    assert warning in result.warnings[0]
    assert all(f.high - f.low >= 75 and f.confidence < 0.25 for f in result.forecasts)


@pytest.mark.parametrize(
    "text",
    [
        "Solve cryptic crossword clues from British newspapers. Exact match.",
        "Play chess endgames against an engine. Win rate.",
        "Exam questions such as '다음 중 민법상 법률행위의 무효에 관한 설명으로 옳지 않은 것은 무엇인가?'. Accuracy.",
    ],
)
def test_a_terse_evaluation_is_not_taken_for_something_else(text):
    assert not any("knowing nothing" in warning for warning in precog.forecast(text).warnings)


def test_quoted_foreign_items_do_not_make_a_description_foreign():
    assert precog.forecast(LAW + "An example: 다음 중 민법상 계약의 성립에 관한 설명으로 옳은 것은?").warnings == []


def test_an_unrecognised_metric_or_setup_still_gets_a_forecast(cli, law):
    outcome = cli("forecast", law, "--metric", "zorblax", "--setup", "on a Tuesday", "--json")
    metric, setup = outcome.json["warnings"]
    assert "zorblax" in metric
    assert "Tuesday" in setup
    assert outcome.err.count("warning:") == 2


def test_a_name_cannot_steer_the_terminal(cli, law):
    outcome = cli("forecast", law, "--model", "\x1b[2J[bold]x\nforged")
    assert "\x1b" not in outcome.out + outcome.err
    assert "[bold]x forged" in outcome.out
