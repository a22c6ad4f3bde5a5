"""Whatever the user does while the page waits for the server is kept."""

import pytest
from support.commands import LAW
from support.page import MODELS, NATURE, as_shown, ask, enter, expect, ready, scores

import precog


def held_pilot(page, result):
    """Give a pilot of GPT-4o, and return its request, which is held until the test lets it go."""
    held = []
    page.route("**/v1/comparisons", lambda route: held.append(route), times=1)
    page.get_by_label("Measured model").select_option("GPT-4o")
    enter(page.get_by_label("Score or pilot"), result)
    expect(page.locator("#status")).to_have_text("Forecasting…")
    while not held:
        page.wait_for_timeout(10)
    return held[0]


@pytest.mark.parametrize("is_overtaken", [True, False])
def test_a_pilot_an_own_score_and_the_next_result_are_all_kept(opened, is_overtaken):
    models = ["Acme-7B", "GPT-4o"]
    page = opened()
    ask(page, NATURE, models)
    request = held_pilot(page, "30/50")
    page.get_by_label("Score or pilot").fill("12/")
    page.get_by_text("More options").click()
    page.get_by_label("Your model's benchmark").fill("MMLU")
    if not is_overtaken:
        page.route("**/v1/comparisons", lambda route: None, times=1)
    with page.expect_request("**/v1/comparisons"):
        enter(page.get_by_label("Its score"), "55")
    if is_overtaken:
        expect(page.locator("#answer")).not_to_have_class("stale")
    expect(page.locator("#status")).to_have_text("Forecasting…")
    request.continue_()
    ready(page)
    both = precog.forecast(NATURE, models, pilot={"GPT-4o": (30, 50)}, scored={"MMLU": 55})
    assert scores(page) == as_shown(both.forecasts)
    expect(page.locator("#results")).to_have_text("GPT-4o got 30/50 in a pilot")
    expect(page.locator("#evidence-error")).to_be_empty()
    expect(page.get_by_label("Score or pilot")).to_have_value("12/")


def test_a_pilot_is_set_aside_if_the_text_changed_in_the_meantime(opened):
    page = opened()
    ask(page)
    request = held_pilot(page, "30/50")
    page.get_by_label("Description", exact=True).fill(LAW)
    request.continue_()
    expect(page.locator(".set-aside").first).to_contain_text("GPT-4o got 30/50")
    ready(page)
    assert scores(page) == as_shown(precog.forecast(LAW, MODELS).forecasts)


def test_a_ledger_that_is_opened_during_a_commit_gets_its_entries(opened):
    page = opened()
    ask(page)
    held = []
    page.route("**/v1/comparisons?commit=true", lambda route: held.append(route), times=1)
    enter(page.get_by_label("Name of the experiment"), "nature")
    page.get_by_role("navigation").get_by_role("link", name="Ledger").click()
    expect(page.locator("#no-entries")).to_be_visible()
    held[0].continue_()
    expect(page.locator("#entries tbody tr")).to_have_count(len(MODELS))
