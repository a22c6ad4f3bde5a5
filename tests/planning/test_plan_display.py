"""A plan's result, as it is used from a notebook."""

from matplotlib.figure import Figure
from support.commands import LAW

import precog

MODELS = ["Qwen3-8B", "gpt-4o"]


def planned():
    experiments = [
        {"name": "<b>five</b>", "description": LAW, "models": MODELS, "overrides": {"options": 5}},
        {"name": "two", "description": LAW, "models": MODELS, "overrides": {"options": 2}},
    ]
    return precog.plan({"experiments": experiments})


def test_a_plan_has_a_row_for_each_experiment_and_model():
    result = planned()
    rows = result.to_frame()[["experiment", "advice", "model", "score"]].to_numpy().tolist()
    assert rows == [
        [plan.name, plan.advice, forecast.model, forecast.score]
        for plan in result.experiments
        for forecast in plan.forecasts
    ]


def test_a_plan_shows_its_advice_and_keeps_names_as_text():
    result = planned()
    for plan in result.experiments:
        assert f"{plan.name}: {plan.advice}. {plan.reason}" in repr(result).splitlines()
    assert "&lt;b&gt;five" in result._repr_html_()
    assert "<b>" not in result._repr_html_()


def test_each_experiment_has_its_own_chance_level():
    axes = planned().plot(Figure().subplots())
    labels = [label.get_text() for label in axes.get_yticklabels()]
    levels = [segment[0, 0] for segment in axes.collections[-1].get_segments()]
    chance = dict(zip(labels, levels, strict=True))
    assert chance["<b>five</b>: gpt-4o"] == 20
    assert chance["two: gpt-4o"] == 50


def test_a_sweep_shows_a_row_for_each_cell(sweep):
    result = precog.plan(sweep())
    (cell,) = result.experiments
    assert repr(result).splitlines()[1].startswith(cell.name)
    assert result.to_frame()["experiment"].tolist() == [cell.name]
    assert result.plot(Figure().subplots()).lines[0].get_xdata().tolist() == [cell.forecasts[0].score]
