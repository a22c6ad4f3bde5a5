"""Each design on the page has its own text, corrections, items and evidence, and none of them is lost."""

import json
import re
from urllib.parse import quote

from support.commands import LAW
from support.page import (
    MODELS,
    NATURE,
    add_evidence,
    as_shown,
    ask,
    cells,
    commit,
    correct,
    expect,
    forecast,
    picture,
    ready,
    scores,
)

import precog
from precog.core.storage import ledger


def link_to(**question):
    return f"#forecast?q={quote(json.dumps(question))}"


def compare_with(page, text):
    page.get_by_role("button", name="Compare two wordings").click()
    page.get_by_label("Wording B").fill(text)
    forecast(page)


def test_a_redesign_after_a_pilot_shows_the_figures_that_were_advised(opened):
    page = opened()
    ask(page)
    add_evidence(page, "GPT-4o", "49/50")
    advised = page.get_by_role("list", name="Redesigns").get_by_role("listitem").first
    chance, figures = re.search(r"Meets the goal: (\S+)\. (.*)\.", advised.inner_text()).groups()
    advised.get_by_role("button").click()
    expect(page.locator("#intervals .wording-b")).to_have_count(2)
    assert scores(page, "b") == [int(figure.split()[-1]) for figure in figures.split(", ")] != scores(page, "a")
    expect(page.locator(".wording-b .chances dd").first).to_have_text(chance)
    expect(page.locator("#results")).to_have_text("GPT-4o got 49/50 in a pilot on A")
    left, right = (page.locator(f".account.wording-{letter}").bounding_box() for letter in "ab")
    assert left["x"] + left["width"] <= right["x"]
    picture(page, "compared")

    commit(page, "nature")
    of_b = [entry for entry in ledger.entries() if entry.name == "nature (B)"]
    assert [round(entry.score) for entry in of_b] == scores(page, "b")
    assert [entry.details["pilot"] for entry in of_b] == [{}, {}]


def test_a_known_score_informs_another_wording_but_is_not_measured_on_it(opened):
    page = opened()
    ask(page)
    add_evidence(page, "GPT-4o", "61.5")
    compare_with(page, NATURE.replace("English", "Swahili"))
    varied = precog.forecast(NATURE, MODELS, known={"GPT-4o": 61.5}, vary={"language": ["English", "Swahili"]})
    assert scores(page, "b") == as_shown(varied.variations[1].forecasts)
    assert ["measured" in cells(page, "basis", design)[1] for design in "ab"] == [True, False]
    assert float(cells(page, "confidence", "b")[1]) < 1

    page.get_by_label("On", exact=True).select_option("B")
    add_evidence(page, "GPT-4o", "40")
    assert (scores(page, "a")[1], scores(page, "b")[1]) == (61.5, 40)


def test_what_was_given_for_another_text_is_set_aside_until_the_user_keeps_it(opened):
    page = opened()
    ask(page)
    add_evidence(page, "GPT-4o", "61.5")
    correct(page, "options", "10")
    page.get_by_label("Description", exact=True).fill(LAW)
    expect(page.locator(".set-aside").first).to_contain_text("GPT-4o scored 61.5; options: 10")
    forecast(page)
    assert scores(page) == as_shown(precog.forecast(LAW, MODELS).forecasts)
    commit(page, "law")
    assert [(entry.details["known"], entry.details["overrides"]) for entry in ledger.entries()] == [({}, {})] * 2

    page.get_by_role("button", name="Compare with the earlier wording").click()
    expect(page.get_by_label("Wording A")).to_have_value(NATURE)
    expect(page.locator("#results")).to_have_text("GPT-4o scored 61.5 on A")
    page.go_back()
    page.get_by_role("button", name="It still applies").click()
    ready(page)
    assert scores(page)[1] == 61.5
    expect(page.locator(".wording-a .reading .content")).to_contain_text("10 options")


def test_a_second_wording_is_read_from_its_own_text(opened):
    page = opened(link_to(designs=[{"text": NATURE, "corrections": [["options", "10"]]}], models=MODELS, asked=True))
    ready(page)
    compare_with(page, NATURE.replace("four", "two"))
    expect(page.locator(".wording-a .reading .content")).to_contain_text("10 options")
    expect(page.locator(".wording-b .reading .content")).to_contain_text("2 options")


def test_a_redesign_with_more_items_has_them(opened):
    designs = [{"text": LAW, "items": "10", "evidence": [["Qwen3-8B", "50"], ["GPT-4o", "62"]]}]
    page = opened(link_to(designs=designs, models=MODELS, goal="separate", asked=True))
    button = page.get_by_role("button", name=re.compile(r"Compare: [\d,]+ items"))
    items = button.get_attribute("aria-label").split()[1]
    button.click()
    expect(page.locator(".wording-b .advice")).to_contain_text(f"The chance that {items} are enough")
    fields = page.get_by_label("Items", exact=True).all()
    assert [field.input_value() for field in fields] == ["10", items.replace(",", "")]


def test_the_question_survives_a_reload_and_back_and_stays_out_of_the_servers_sight(opened):
    page = opened()
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.get_by_text("More options").click()
    page.get_by_label("Goal").select_option("pass")
    page.get_by_label("Score to pass").fill("55")
    ask(page)
    before = scores(page)
    add_evidence(page, "GPT-4o", "12/50")
    after = scores(page)

    def is_all_there():
        ready(page)
        assert scores(page) == after
        expect(page.get_by_label("Description", exact=True)).to_have_value(NATURE)
        expect(page.get_by_label("Score to pass")).to_be_visible()
        expect(page.get_by_label("Score to pass")).to_have_value("55")

    page.reload()
    is_all_there()
    page.goto(page.url.partition("#")[0] + "healthz")
    page.go_back()
    is_all_there()
    page.go_back()
    expect(page.locator("#results")).to_be_hidden()
    ready(page)
    assert scores(page) == before != after
    assert not [address for address in addresses if "nature" in address.partition("#")[0]]


def test_text_that_is_replaced_can_be_had_back(opened):
    page = opened()
    description = page.get_by_label("Description", exact=True)
    description.fill("My own words.")
    for example in ("Korean law", "a judge"):
        page.get_by_role("button", name=example).click()
    page.get_by_role("button", name="Undo").click()
    expect(description).to_have_value("My own words.")

    page.get_by_role("button", name="Compare two wordings").click()
    page.get_by_label("Wording B").fill("My other words.")
    page.get_by_role("button", name="Stop comparing").click()
    page.get_by_role("button", name="Compare two wordings").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_label("Wording B")).to_have_value("My other words.")


def test_a_link_that_is_cut_short_or_malformed_leaves_a_page_that_works(opened):
    page = opened(link_to(designs=[{"text": NATURE}])[:-20])
    expect(page.locator("#question-error")).to_contain_text("can't be read")
    designs = [{"text": NATURE, "evidence": [5, ["GPT-4o", None]], "corrections": "none", "givenFor": 0}]
    page.goto(page.url.partition("#")[0] + link_to(designs=designs, models=["GPT-4o", {}], goal=[], asked=True))
    ready(page)
    assert scores(page) == as_shown(precog.forecast(NATURE, ["GPT-4o"]).forecasts)
