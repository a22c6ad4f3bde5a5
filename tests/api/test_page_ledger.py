"""The page's view of the ledger."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from support.commands import LAW
from support.page import MARKUP, NATURE, ask, commit, enter, expect, overflow, picture

import precog
from precog.core.storage import ledger
from precog.core.storage.ledger import Entry
from precog.forecasting.judges.cells import ItemFacts


def committed(name="law", **fields):
    facts = {"kind": "plan", "model": "GPT-4o", "description": "A task.", "score": 50, "low": 24.2, "high": 72.8}
    return ledger.commit(Entry(id=name, name=name, confidence=0.5, **facts | fields))


def standing():
    (entry,) = ledger.entries()
    return entry.measured, entry.items


def settle(page, score, items=""):
    page.locator("#entries th button").first.click()
    page.get_by_label("Items scored").fill(items)
    enter(page.get_by_label("Measured score", exact=True), score)
    expect(page.locator("#entries th button").first).to_be_focused()
    expect(page.locator("#ledger-status")).to_be_empty()


def test_a_commit_shows_its_progress_and_text_stays_text_on_a_phone(opened):
    page = opened(width=320)
    ask(page, f"{LAW} {MARKUP}", [MARKUP])
    held = []
    page.route("**/v1/comparisons?commit=true", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/comparisons?commit=true"):
        enter(page.get_by_label("Name of the experiment"), MARKUP)
    expect(page.locator("#committed")).to_have_text("Committing…")
    held[0].abort()
    expect(page.locator("#commit-error")).to_contain_text("can't be reached")
    commit(page, MARKUP)
    expect(page.locator("#commit-error")).to_be_empty()

    page.get_by_role("link", name="Open the ledger").click()
    settle(page, "58")
    expect(page.locator("#scatter svg :is(.held, .missed)")).to_have_count(1)
    picture(page, "ledger-320")
    page.locator("#entries th button").click()
    expect(page.locator("#entry-facts")).to_contain_text(MARKUP)
    assert (overflow(page), page.locator("body > :not(header) img").count()) == (0, 0)


def test_a_result_is_read_as_the_command_reads_it_and_can_be_corrected(opened):
    committed()
    page = opened("#ledger")
    for text, items, shown, stored in (
        ("6,5", "", "6.5", (6.5, None)),
        ("7/9", "", "77.78", (700 / 9, 9)),
        ("71.25", "200", "71.25", (71.25, 200)),
        ("73", "", "73", (73, 200)),
    ):
        settle(page, text, items)
        expect(page.locator("#entries td.result b")).to_have_text(shown)
        assert standing() == stored
    row = page.locator("#entries tbody tr")
    for words in ("200 items", "23.0 too low", "24.2–72.8", "missed"):
        expect(row).to_contain_text(words)

    row.get_by_role("button").click()
    expect(page.locator("#entry-facts")).to_contain_text("71.25 on 200 items")
    enter(page.get_by_label("Measured score", exact=True), "0.62")
    expect(page.locator("#settle-error")).to_contain_text("write 62, or 0.62%")
    assert standing() == (73, 200)
    page.go_back()
    expect(page.locator("#entry")).to_be_hidden()


def test_an_older_tab_is_told_that_it_would_replace_a_result(opened):
    committed()
    page = opened("#ledger?entry=law")
    field = page.get_by_label("Measured score", exact=True)
    expect(field).to_be_focused()
    ledger.settle("law", 58, 200)
    enter(field, "60")
    expect(page.locator("#replaces")).to_contain_text("This replaces the result 58 on 200 items")
    expect(page.locator("#settle-error")).to_contain_text("has since been given")
    assert standing() == (58, 200)
    field.press("Enter")
    expect(page.locator("#entries td.result b")).to_have_text("60")
    assert standing() == (60, 200)


def test_designs_that_share_a_name_show_what_each_was(opened):
    designs = [
        {"description": LAW},
        {"description": NATURE, "overrides": {"options": 10}},
        {"description": NATURE, "pilot": {"GPT-4o": "17-20/50"}, "known": {"phi-4": 61.5}},
    ]
    for design in designs:
        precog.plan({"experiments": [{"name": "trial", "models": "GPT-4o", **design}]}, commit=True)
    page = opened("#ledger")
    told_apart = ["phi-4 scored 61.5; GPT-4o got 17-20/50 in a pilot", "options: 10", LAW.split(".")[0]]
    expect(page.locator("#entries tbody th")).to_contain_text(told_apart)
    page.locator("#entries th button").nth(1).click()
    for words in (NATURE, "options: 10"):
        expect(page.locator("#entry-facts")).to_contain_text(words)


def test_the_record_is_shown_by_kind_without_reruns_and_in_local_time(opened):
    for name, kind, measured in (("a", "plan", 20), ("b", "plan", 30), ("c", "judge cell", 52), ("d", "paper", 90)):
        ledger.settle(committed(name, kind=kind).id, measured, None)
    ledger.settle(committed("again", kind="judge cell", rerun=True).id, 50, None)
    # At any hour, it is another day than in UTC in one of these zones.
    zone = "Pacific/Kiritimati" if datetime.now(UTC).hour >= 11 else "Etc/GMT+12"
    page = opened("#ledger", timezone_id=zone)
    expect(page.locator("#kinds > li")).to_contain_text(["Forecasts25.0A constant5.0", "Forecasts2.0", "Forecasts40.0"])
    expect(page.locator("#figures")).to_contain_text("Left out: 1 rerun")
    expect(page.locator("#scatter svg :is(.held, .missed)")).to_have_count(4)
    made = ledger.find("again").made.astimezone(ZoneInfo(zone))
    expect(page.locator("#entries tbody th").first).to_contain_text(f"· {made.day} {made:%b}")
    picture(page, "ledger")
    page.get_by_label("Kind of forecast").select_option("judges")
    expect(page.locator("#scatter svg :is(.held, .missed)")).to_have_count(1)
    expect(page.locator("#entries tbody tr")).to_have_count(2)
    page.get_by_label("Show", exact=True).select_option("rerun")
    expect(page.locator("#entries tbody tr")).to_have_count(1)


def test_an_open_judge_cell_says_whether_it_lacks_labels(opened):
    facts = {
        "unlabelled": ItemFacts(words=40),
        "all rejected": ItemFacts(words=40, accepted=0),
        "pairs": ItemFacts(words=40, longer_wins=0.6),
    }
    for name, of_items in facts.items():
        committed(name, kind="judge cell", details={"facts": of_items.model_dump()})
    committed("without facts", kind="judge cell")
    page = opened("#ledger")
    expect(page.locator("#entries td.result")).to_have_text(["no result yet"] * 3 + ["no labels to score it by"])


def test_a_ledger_that_could_not_be_read_is_not_called_empty(opened):
    page = opened("#ledger")
    expect(page.locator("#no-entries")).to_be_visible()
    committed()
    page.route("**/v1/ledger?*", lambda route: route.abort(), times=1)
    page.get_by_role("navigation").get_by_role("link", name="Ledger").click()
    expect(page.locator("#ledger-error")).to_contain_text("can't be reached")
    expect(page.locator("#no-entries")).to_be_hidden()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#entries tbody tr")).to_have_count(1)
    expect(page.locator("#ledger-error")).to_be_empty()
