"""A table's scores reach the corpus on the scale of 0 to 100, or not at all."""

import pytest

CARD = "Route our support tickets to one of six teams."


@pytest.fixture
def imported(cli, write):
    def call(values, *options, **columns):
        rows = [
            {"task": "tickets", "description": CARD, "model": f"Lab-{place}", "score": value} | columns
            for place, value in enumerate(values)
        ]
        return cli("corpus", "import", write("results.jsonl", rows), "--json", *options)

    return call


def stored(cli):
    return sorted(record["score"] for record in cli("corpus", "export", "--own-only").lines)


@pytest.mark.parametrize(
    ("values", "options", "scores"),
    [
        ([0.25, 1, 0], [], [0, 25, 100]),
        ([62, 0, "0.5%"], [], [0, 0.5, 62]),
        ([62, 0.5], ["--scale", "percent"], [0.5, 62]),
        ([0.62, "0.5%", "40%"], ["--scale", "fraction"], [0.5, 40, 62]),
        ([2.5, 7], [], [2.5, 7]),
    ],
)
def test_scores_whose_scale_is_clear(cli, imported, values, options, scores):
    assert imported(values, *options).json["left_out"] == {}
    assert stored(cli) == scores


def test_fractions_among_percentages_are_left_out_until_they_are_mended(cli, imported):
    outcome = imported([0.83, 62, 0.4])
    assert outcome.json["left_out"] == {"a possible fraction among percentages": 2}
    assert "results.jsonl, line 1: 0.83 looks like a fraction" in outcome.err
    assert "write 83, or 0.83%" in outcome.err
    assert stored(cli) == [62]
    imported([83, 62, "0.4%"])
    assert stored(cli) == [0.4, 62, 83]


def test_a_task_of_fractions_beside_a_task_of_percentages_is_left_out(cli, write):
    cli("corpus", "import", write("r.csv", "task,model,score\ntickets,gpt-4o,62\nrefunds,gpt-4o,0.7\n"))
    assert stored(cli) == [62]


def test_a_metric_that_says_percent_is_not_multiplied(imported):
    imported([0.4, 0.9], metric="accuracy (%)").failed(2, "line 1", "0.4%")


def test_importing_again_on_another_scale_replaces_the_scores(cli, imported):
    imported([0.4, 0.9])
    assert imported([0.4, 0.9], "--scale", "percent").json["corrected"] == 2
    assert stored(cli) == [0.4, 0.9]


def test_an_export_comes_back_with_its_low_scores(cli, imported, write):
    imported([62, "0.5%"])
    exported = cli("corpus", "export", "--own-only").out
    cli("corpus", "remove", "results")
    cli("corpus", "import", write("export.jsonl", exported))
    assert stored(cli) == [0.5, 62]


@pytest.mark.parametrize(
    "columns",
    [
        {"description": "Write a reply to a ticket. A judge grades it from 1 to 5."},
        {"description": "Write a reply to a ticket, which gets a mark out of ten."},
        {"description": "Write a reply to a ticket. Readers use a 7-point Likert scale."},
        {"metric": "helpfulness (1-5)"},
        {"task": "MT-Bench", "description": None},
    ],
)
def test_a_rating_is_no_percentage(imported, columns):
    imported([4.4, 3.1], **columns).failed(2, "line 1", "looks like a rating", "--scale percent")


def test_a_rating_is_found_in_a_card_from_another_file(imported, write):
    cards = write("cards.json", {"tickets": "Write a reply to a ticket. A judge scores it on a scale of 0 to 10."})
    imported([4.4, 3.1], "--cards", cards, description=None).failed(2, "looks like a rating out of 10")


@pytest.mark.parametrize(
    ("values", "columns"),
    [
        ([44, 31], {"description": "A judge grades each reply from 1 to 5, and we rescale the mean."}),
        ([4.4, 3.1], {"description": "The model rates each reply from 1 to 5.", "metric": "accuracy"}),
        ([4.4, 3.1], {"description": "Make 24 from numbers between 1 and 10. A program checks it."}),
    ],
)
def test_a_mention_of_a_range_is_not_always_a_rating(cli, imported, values, columns):
    imported(values, **columns)
    assert stored(cli) == sorted(values)


@pytest.mark.parametrize(
    ("metric", "lower_is_better"),
    [("incorrect", True), ("word_error_rate", True), ("TER", True), ("correct", False), ("non_toxic", False)],
)
def test_a_metrics_name_gives_its_direction(cli, imported, metric, lower_is_better):
    imported([40], metric=metric)
    assert cli("corpus", "export", "--own-only").lines[0]["lower_is_better"] is lower_is_better
