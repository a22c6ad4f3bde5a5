"""What the page shows of a forecast, in headless Chromium."""

import json
import math
import shlex
import subprocess

import httpx
import pytest
from support import paper_samples
from support.commands import LAW, started
from support.page import (
    MARKUP,
    MODELS,
    NATURE,
    add_evidence,
    as_shown,
    ask,
    cells,
    correct,
    enter,
    expect,
    forecast,
    overflow,
    picture,
    ready,
    scores,
)
from support.server import forecast_lines

import precog
from precog.api.guard import Access
from precog.forecasting.description.scales import DOMAINS

CARRYING_A_FILE = """(bytes) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([new Uint8Array(bytes)], "paper.pdf"));
  return transfer;
}"""


def distance_to(box, x, y):
    left, top, width, height = box
    return math.hypot(max(left - x, 0, x - left - width), max(top - y, 0, y - top - height))


def test_by_keyboard_alone_it_shows_the_numbers_of_python(opened):
    page = opened()
    picture(page, "empty")
    assert page.locator("main :is(input, select, textarea):visible").count() == 2

    def tab_to(name):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.id") == name:
                return
        pytest.fail(f"no Tab reaches {name}")

    tab_to("description-a")
    page.keyboard.insert_text(LAW)
    tab_to("model")
    page.keyboard.type("gpt4o")
    expect(page.get_by_role("option", name="GPT-4o").first).to_be_visible()
    for key in ("ArrowDown", "Enter", "Control+Enter"):
        page.keyboard.press(key)
    ready(page)
    result = precog.forecast(LAW, ["GPT-4o"], explain=True)
    (made,) = result.forecasts
    assert scores(page) == as_shown([made])
    assert cells(page, "basis") == [made.basis]
    track, bar = (page.locator(f"#intervals .{name}").bounding_box() for name in ("track", "bar"))
    ends = [100 * (x - track["x"]) / track["width"] for x in (bar["x"], bar["x"] + bar["width"])]
    assert ends == pytest.approx([made.low, made.high], abs=0.5)
    expect(page.locator(".wording-a .reading")).to_contain_text("5 options")
    expect(page.locator(".wording-a .precedents")).to_contain_text(result.precedents[0].name)
    reason = result.explanations[0].reasons[0].text
    expect(page.locator(".wording-a .reasons li").first).to_contain_text(reason, ignore_case=True)
    for field in ("evidence-result", "reach", "name"):
        tab_to(field)


def test_evidence_is_read_as_the_command_reads_it_and_an_error_goes_once_mended(opened):
    page = opened()
    ask(page, LAW, ["Qwen3-8B, GPT-4o"])
    assert page.locator("#models li").all_inner_texts() == MODELS
    for text, refusal in (("60/50", "too many"), ("0.5", "write 50, or 0.5%")):
        enter(page.get_by_label("Score or pilot"), text)
        expect(page.locator("#evidence-error")).to_contain_text(refusal)
    add_evidence(page, "GPT-4o", "17/50 right")
    expect(page.locator("#evidence-error")).to_be_empty()
    assert scores(page) == as_shown(precog.forecast(LAW, MODELS, pilot={"GPT-4o": (17, 50)}).forecasts)
    add_evidence(page, "GPT-4o", "61,5")
    assert scores(page) == as_shown(precog.forecast(LAW, MODELS, known={"GPT-4o": 61.5}).forecasts)
    assert cells(page, "basis")[1] == "measured"
    assert [page.locator(f"#intervals .{mark}").count() for mark in ("dot", "measured")] == [1, 1]
    picture(page, "narrowed")

    card = page.locator(".wording-a .reading")
    card.locator("summary").click()
    card.get_by_label("Fact").select_option("domain")
    assert card.get_by_role("combobox", name="Should be").locator("option").all_inner_texts() == list(DOMAINS)


def test_a_benchmark_by_name_a_variant_of_it_and_an_own_model(opened):
    page = opened()
    page.get_by_text("More options").click()
    page.get_by_role("combobox", name="Benchmark", exact=True).fill("gsm8")
    page.get_by_role("option", name="GSM8K").first.click()
    ask(page, "", ["Acme-7B"])
    page.get_by_label("Your model's benchmark").fill("MMLU")
    enter(page.get_by_label("Its score"), "74")
    ready(page)
    assert scores(page) == as_shown(precog.forecast(None, "Acme-7B", benchmark="GSM8K", scored={"MMLU": 74}).forecasts)
    assert cells(page, "basis") == ["benchmark"]
    page.locator("fieldset.wording-a").get_by_label("The task").select_option("like")
    ready(page)
    assert cells(page, "basis") == ["like"]


def test_a_pdf_becomes_the_description_unless_it_is_too_large(opened, monkeypatch):
    def choose(content):
        page.locator("#pdf").set_input_files({"name": "paper.pdf", "mimeType": "application/pdf", "buffer": content})

    pytest.importorskip("pypdfium2")
    monkeypatch.setattr("precog.api.routes.vocabulary.MOST_PDF_BYTES", 2**19)
    page = opened()
    description = page.get_by_label("Description", exact=True)
    description.fill("My own words.")
    for content, refusal in ((b"%PDF-" + bytes(2**19), "is over 0.5 MiB"), (b"words", "no PDF")):
        choose(content)
        expect(page.locator("#upload-error")).to_contain_text(refusal)
    dropped = page.evaluate_handle(CARRYING_A_FILE, list(paper_samples.pdf()))
    description.dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.locator("#upload-status")).to_contain_text("The PDF was read from")
    expect(page.locator("#upload-error")).to_be_empty()
    assert paper_samples.ABSTRACT.split(". ")[1] in description.input_value()
    page.get_by_role("button", name="Undo").click()
    expect(description).to_have_value("My own words.")


def test_the_catalogue_is_charted_against_the_wanted_score(opened):
    page = opened()
    ask(page)
    with page.expect_response("**/v1/choices") as response:
        enter(page.get_by_label("Wanted score"), "70")
    choice = response.value.json()
    priced = [each for each in choice["candidates"] if each["cost"]]
    expect(page.locator("#catalogue-chart .candidate")).to_have_count(len(priced))
    expect(page.locator("#catalogue-account")).to_contain_text(choice["reason"])
    assert page.locator("#catalogue-chart svg .likely").count() == sum(each["chance"] >= 0.8 for each in priced)
    line = float(page.locator("#catalogue-chart svg .wanted").get_attribute("d").split()[1].partition("H")[0])
    heights = page.locator("#catalogue-chart circle").evaluate_all("all => all.map((one) => one.cy.baseVal.value)")
    above = [each for each in priced if each["score"] > 70 and each["basis"] != "measured"]
    assert sum(height < line - 0.01 for height in heights) == len(above)
    picture(page, "catalogue")
    page.get_by_label("Against", exact=True).select_option("released")
    expect(page.locator("#catalogue-chart")).to_contain_text("Release date")
    assert page.locator("#catalogue-chart .candidate").count() > len(priced)


@pytest.mark.parametrize("width", [1200, 390])
def test_each_name_in_the_chart_is_tied_to_its_dot_and_costs_are_for_the_designs_items(opened, width):
    page = opened(width=width)
    page.get_by_text("More options").click()
    page.get_by_label("Items", exact=True).first.fill("300")
    ask(page, LAW, ["GPT-4o", "Llama-3.1-8B-Instruct"])
    add_evidence(page, "GPT-4o", "48/50")
    enter(page.get_by_label("Wanted score"), "80")
    chart = page.locator("#catalogue-chart")
    expect(chart).to_contain_text("Cost of 300 items")
    picture(page, f"names-{width}")

    def numbers(selector, *names):
        return [[float(one.get_attribute(name)) for name in names] for one in chart.locator(selector).all()]

    dots = numbers(".named", "cx", "cy")
    models = [title.split(":")[0] for title in chart.locator(".named title").all_text_contents()]
    assert len(models) == 3
    assert [name.split(":")[0] for name in chart.locator(".name").all_text_contents()] == models
    assert numbers(".leader", "x1", "y1") == dots
    boxes = numbers(".name rect", "x", "y", "width", "height")
    for box, end in zip(boxes, numbers(".leader", "x2", "y2"), strict=True):
        assert distance_to(box, *end) < 0.01
        assert min(distance_to(box, *dot) for dot in dots) > 10


def test_what_is_copied_repeats_the_forecast(opened, cli, write):
    def copied(form):
        page.get_by_role("button", name=f"Copy as {form}").click()
        expect(page.locator("#copied")).to_have_text(f"Copied: {form}.")
        return page.evaluate("navigator.clipboard.readText()")

    page = opened(permissions=["clipboard-read", "clipboard-write"])
    text = f"{NATURE}\nIt's the `teacher's` $HOME set."
    ask(page, text, ["GPT-4o", "my|model"])
    correct(page, "options", "10")
    add_evidence(page, "GPT-4o", "31/50")
    forecasts = json.loads(copied("JSON"))["designs"][0]["forecasts"]
    assert f"| my\\|model | {cells(page, 'basis')[1]} | {scores(page)[1]:.0f} |" in copied("Markdown")
    assert copied("Link") == page.url

    # A shell reads the command, and a function in place of precog gives back what it was passed.
    script = "precog() { cat; printf '\\0%s' \"$@\"; }\n" + copied("Command")
    given, command, _, *flags = subprocess.check_output(["sh", "-c", script], text=True).split("\0")
    assert given == text
    assert cli(command, write("given.txt", given), *flags, "--json").json["forecasts"] == forecasts

    page.get_by_role("button", name="Compare two wordings").click()
    page.get_by_label("Wording B").fill(NATURE)
    forecast(page)
    _, route, _, body = shlex.split(copied("Command"))
    repeated = httpx.post(route, json=json.loads(body), trust_env=False, timeout=120).json()
    assert repeated["designs"] == json.loads(copied("JSON"))["designs"]


@pytest.mark.parametrize(("width", "scheme"), [(320, "dark"), (390, "light")])
def test_on_a_phone_the_answer_comes_into_view_and_text_stays_text(opened, width, scheme):
    page = opened(width=width, height=640, color_scheme=scheme)
    assert page.get_by_role("link", name="Forecast").first.bounding_box()["height"] < 60
    ask(page, f"{LAW} {MARKUP}", [MARKUP, "GPT-4o"])
    expect(page.locator("#intervals-title")).to_be_in_viewport()
    expect(page.locator("#intervals")).to_contain_text(MARKUP)
    page.get_by_text("More options").click()
    assert (overflow(page), page.locator("main img").count()) == (0, 0)
    background = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
    assert (background == "rgb(20, 23, 27)") == (scheme == "dark")
    picture(page, f"forecast-{width}")


def test_an_empty_question_and_a_token(opened, serving):
    page = opened(site=str(serving(Access("sesame")).base_url).rstrip("/"))
    page.locator("#ask").click()
    expect(page.locator("#question-error")).to_contain_text("Describe the evaluation")
    page.get_by_role("button", name="school science").click()
    enter(page.get_by_label("Token", exact=True), "sesame")
    ready(page)
    assert len(scores(page)) == 3
    expect(page.locator("#question-error")).to_be_empty()
    expect(page.locator("#opinion")).to_be_hidden()


def test_the_servers_language_model_is_asked_only_on_request(opened, server):
    server.script = lambda body: f"It seems hard. {MARKUP}\n{forecast_lines(33, 20, 45)}"
    with started("serve", "--port", 0, "--llm", server.engine(), "--show", "default", "--json") as process:
        try:
            page = opened(site=json.loads(process.stdout.readline())["address"])
            ask(page, LAW, ["GPT-4o"])
            assert not server.bodies
            page.get_by_role("button", name="Ask the language model").click()
            expect(page.locator("#opinions b")).to_contain_text("33 (")
            expect(page.locator("#opinions")).to_contain_text(f"It seems hard. {MARKUP}")
        finally:
            process.kill()
