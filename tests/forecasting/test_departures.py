"""A forecast's gap to its precedent is credited only to causes that account for much of it."""

import pytest

import precog

MODELS = ["GPT-4o", "Llama-3.1-8B-Instruct"]
SUMS = "Grade-school maths word problems in {}, scored by exact match."


@pytest.mark.parametrize(
    ("language", "overrides", "is_named"), [("Yoruba", {}, True), ("German", {"steps": 5, "filtered": "yes"}, False)]
)
def test_a_language_is_named_only_where_it_accounts_for_much_of_the_gap(language, overrides, is_named):
    result = precog.forecast(SUMS.format(language), MODELS, like="GSM8K", overrides=overrides)
    assert "points below" in result.departure
    assert ("its language has less training text" in result.departure) == is_named


def test_a_much_harder_task_is_said_to_read_as_harder():
    result = precog.forecast("Olympiad proofs at research level, scored by exact match.", MODELS, like="GSM8K")
    assert result.departure.endswith("because its description reads as harder.")
