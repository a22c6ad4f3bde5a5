"""Results and stored data, as they are used from a notebook."""

import json
import subprocess
import sys
from datetime import date

import pandas as pd
import pytest
from matplotlib.figure import Figure
from support.commands import LAW

import precog
from precog.api.app import create_app
from precog.api.guard import Access
from precog.api.lanes import Lanes

MARKUP = "<img src=x> $\\nothing{$ \x1b[2J\nmodel"


def lines_of(outcome):
    return [json.loads(line) for line in outcome.out.splitlines()]


def drawn(result):
    axes = Figure().subplots()
    assert result.plot(axes) is axes
    axes.figure.draw_without_rendering()
    return axes


def test_a_forecast_has_a_row_for_each_model():
    result = precog.forecast(LAW, ["gpt-4o", "Acme-7B"])
    table = result.to_frame()
    assert table["model"].tolist() == ["gpt-4o", "Acme-7B"]
    assert table["resolved"].isna().tolist() == [False, True]
    for column in ("score", "low", "high", "confidence", "basis"):
        assert table[column].tolist() == [getattr(forecast, column) for forecast in result.forecasts]


def test_pandas_names_the_columns_of_forecasts_and_precedents():
    result = precog.forecast(benchmark="GSM8K", models=["gpt-4o", "Acme-7B"])
    table = pd.DataFrame(result.forecasts)
    assert list(table.columns) == list(precog.Forecast.model_fields)
    assert table["score"].tolist() == [forecast.score for forecast in result.forecasts]
    assert "gpt-4o" in repr(table)
    assert pd.DataFrame(result.precedents)["name"].tolist() == [record.name for record in result.precedents]


def test_a_forecast_is_still_a_plain_pydantic_model():
    forecast = precog.Forecast(model="m", score=50, low=40, high=60, confidence=0.8)
    assert next(iter(forecast)) == ("model", "m")
    assert list(forecast.model_dump()) == list(precog.Forecast.model_fields)
    assert repr(forecast) == "Forecast(model='m', score=50.0, low=40.0, high=60.0, basis='description')"
    schemas = create_app(Access(), Lanes()).openapi()["components"]["schemas"]
    assert schemas["Forecast"]["description"] == precog.Forecast.__doc__


def test_a_forecast_reads_as_a_table_with_its_warnings():
    result = precog.forecast(LAW, ["gpt-4o", "Acme-7B"], vary={"options": [2, 10]}, explain=True)
    first = result.forecasts[0]
    row = f"gpt-4o {first.basis} {first.score:.0f} {first.low:.0f} - {first.high:.0f} {first.confidence:.2f}"
    assert row.split() in [line.split() for line in repr(result).splitlines()]
    assert str(result) == repr(result)
    for text in (repr(result), result._repr_html_()):
        assert "options=10" in text
        assert "on an average task" in text
        assert text.count("Warning: ") == len(result.warnings) > 0


def test_a_name_stays_text():
    result = precog.forecast(LAW, [MARKUP])
    assert "<img" not in result._repr_html_()
    assert "&lt;img src=x&gt;" in result._repr_html_()
    assert "\x1b" not in repr(result)
    assert drawn(result).get_yticklabels()[0].get_text().startswith("<img src=x> $\\nothing{$")
    assert result.to_frame()["model"].tolist() == [MARKUP]


def test_a_plot_tells_measured_scores_from_forecasts():
    result = precog.forecast(benchmark="GSM8K", models=["gpt-4o", "Acme-7B"])
    axes = drawn(result)
    marks = {line.get_label(): line for line in axes.lines}
    assert axes.get_xlim() == (0, 100)
    assert marks["measured"].get_xydata().tolist() == [[result.forecasts[0].score, 0]]
    assert marks["forecast"].get_xydata().tolist() == [[result.forecasts[1].score, 1]]
    assert marks["measured"].get_marker() != marks["forecast"].get_marker()


def test_a_plot_has_the_interval_and_the_chance_level():
    result = precog.forecast(LAW, ["gpt-4o"], overrides={"options": 5})
    interval, chance = (collection.get_segments()[0][:, 0].tolist() for collection in drawn(result).collections)
    assert interval == [result.forecasts[0].low, result.forecasts[0].high]
    assert chance == [20, 20]


def test_the_corpus_has_the_imports_and_proper_types(cli, write):
    rows = [{"task": "riddles", "model": "Acme-7B", "score": 61.5, "date": "2025-03-02", "shots": 3}]
    assert cli("corpus", "import", write("own.jsonl", rows)).status == 0
    (exported,) = lines_of(cli("corpus", "export", "--own-only"))
    corpus = precog.load_corpus()
    assert list(corpus.columns) == list(exported)
    (own,) = corpus[corpus["model"] == "Acme-7B"].itertuples()
    assert (own.score, own.date, own.shots) == (61.5, pd.Timestamp("2025-03-02"), 3)
    assert corpus["shots"].dtype == "Int64"
    assert len(precog.load_corpus(own_only=True)) == 1
    assert precog.load_corpus(own_only=True, as_of=date(2025, 3, 2)).empty
    assert precog.load_catalogue().set_index("name").loc["Acme-7B", "records"] == 1


def test_a_benchmark_has_the_scores_that_the_command_lists(cli):
    listed = lines_of(cli("scores", "GSM8K", "--as-of", "2025", "--json"))
    scores = precog.load_scores("GSM8K", as_of="2025")
    assert scores["score"].tolist() == [record["score"] for record in listed]
    assert scores["date"].max() < pd.Timestamp("2025-01-01")
    assert set(precog.load_scores("GSM8K", "gpt-4o")["model"]) == {"GPT-4o"}


def test_missing_scores_are_pointed_out():
    with pytest.warns(UserWarning, match="Acme-7B"):
        assert precog.load_scores("GSM8K", ["Acme-7B"]).empty
    with pytest.raises(precog.InputError, match="GSM8K"):
        precog.load_scores("GSM8KK")


def test_the_catalogue_keeps_unknown_apart_from_false(cli):
    listed = lines_of(cli("models", "--json"))
    catalogue = precog.load_catalogue()
    assert list(catalogue.columns) == list(listed[0])
    assert catalogue["open_weights"].isna().tolist() == [model["open_weights"] is None for model in listed]
    assert catalogue["released"].dt.year.max() == max(
        int(model["released"][:4]) for model in listed if model["released"]
    )


def test_the_ledger_has_the_same_types_when_empty_open_or_settled(cli):
    empty = precog.load_ledger()
    assert empty.empty
    experiment = {"name": "law", "description": LAW, "models": ["gpt-4o", "Qwen3-8B"]}
    precog.plan({"experiments": [experiment]}, commit=True)
    assert cli("ledger", "settle", "law", "gpt-4o=61.5", "--items", 200).status == 0
    ledger = precog.load_ledger()
    assert ledger.dtypes.equals(empty.dtypes)
    assert ledger["measured"].isna().tolist() == [False, True]
    assert (ledger["measured"][0], ledger["items"][0]) == (61.5, 200)
    assert ledger["made"][0] <= ledger["settled"][0]


def test_reading_a_forecast_loads_no_table_or_plot_library():
    script = f"import sys, precog; repr(precog.forecast({LAW!r})); precog.load_corpus; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pandas", "matplotlib", "jinja2"} & set(loaded)


def test_a_language_model_is_shown_beside_the_default(server):
    server.script = lambda body: json.dumps({"score": 12, "low": 5, "high": 20, "confidence": 0.5})
    result = precog.forecast(LAW, ["gpt-4o"], llm=server.engine())
    assert ["gpt-4o", result.llm.engine, "12"] in [line.split()[:3] for line in repr(result).splitlines()]
    assert pd.DataFrame(result.llm.forecasts)["score"].tolist() == [12]


def test_a_model_that_cannot_take_the_input_is_marked():
    result = precog.forecast(LAW, ["gpt-4o"])
    result.forecasts[0].cannot = "it takes no images"
    assert "gpt-4o can't take this input: it takes no images." in repr(result)
    assert [line.get_label() for line in drawn(result).lines] == ["can't take the input"]
