import pytest
from support.server import asked, number_in, sums, truthful, verdict

MODELS = ["gpt-4o", "gpt-4.1", "gpt-4"]


@pytest.fixture
def judges(server):
    return [{"engine": server.engine(model), "name": model} for model in MODELS]


def test_six_personas_and_ones_own(server, judged):
    server.script = lambda body: "Incorrect" if "harsh" in body["messages"][0]["content"] else truthful(body)
    cells = judged(sums(2), strategies="personas", personas={"pirate": "You are a pirate."})
    assert {cell["persona"]: cell["accuracy"] for cell in cells if cell["accuracy"] < 100} == {"strict": 50}
    assert len(cells) == len({body["messages"][0]["content"] for body in server.bodies}) == 7


def test_a_vote_mends_errors_that_differ_and_makes_no_new_call(server, judged, judges):
    def each_errs_on_a_third(body):
        return verdict((number_in(body) % 2 == 0) != (number_in(body) % 3 == MODELS.index(body["model"])))

    server.script = each_errs_on_a_third
    assert [cell["accuracy"] for cell in judged(sums(9), judges=judges)] == [66.67] * 3
    (vote,) = judged(sums(9)[::-1], judges=judges, strategies="vote")
    assert (vote["accuracy"], vote["judge"], len(server.bodies)) == (100, " + ".join(MODELS), 27)


def test_without_a_majority_there_is_no_verdict(server, judged, judges):
    server.script = lambda body: ["Correct", "Incorrect", "Pardon?"][MODELS.index(body["model"])]
    assert judged(sums(2), judges=judges, strategies="vote")[0]["statuses"] == {"split": 2}


def test_a_vote_on_scores_is_their_median(server, judged, judges, exported):
    server.script = lambda body: "125"[MODELS.index(body["model"])]
    judged(sums(1, label=None), {"rubric": {"dimensions": ["clarity"]}}, judges=judges, strategies="vote")
    assert exported()[0]["score clarity"] == 2


def test_a_debate_goes_on_only_where_the_judges_differ(server, judged, judges):
    def script(body):
        if "Other judges" in asked(body):
            assert asked(body).count("says gpt") == 2
            assert f"says {body['model']}.\n" not in asked(body)
        elif number_in(body) == 1 and body["model"] != "gpt-4":
            return f"So says {body['model']}.\nVerdict: Correct"
        return f"So says {body['model']}.\nVerdict: {truthful(body)}"

    server.script = script
    (debate,) = judged(sums(3), judges=judges, strategies="debate", budgets=[10, 200])
    assert (debate["budget"], debate["accuracy"], debate["calls"], len(server.bodies)) == (200, 100, 12, 12)


def test_silence_is_no_consensus(server, judged):
    server.script = lambda body: f"I would rather not say, {len(server.bodies)} times."
    (debate,) = judged(sums(1), strategies=[{"debate": "all", "rounds": 2}], budgets=[200])
    assert (debate["statuses"], debate["calls"]) == ({"split": 1}, 9)
    assert [body["temperature"] for body in server.bodies[:3]] == [0, 0.4, 0.9]


@pytest.mark.parametrize(("unreadable", "is_warned"), [(20, True), (3, True), (1, False)])
def test_a_cell_with_many_unreadable_replies_is_warned_of(cli, server, sweep, unreadable, is_warned):
    server.script = lambda body: "Pardon?" if number_in(body) < unreadable else truthful(body)
    warnings = cli("judge", "run", sweep(sums(20)), "--json").json["warnings"]
    assert any(f"no verdict could be read in {unreadable} of 20" in warning for warning in warnings) == is_warned


def test_a_panel_whose_replies_are_unreadable_is_warned_of(cli, server, sweep, judges):
    server.script = lambda body: "Pardon?"
    assert "2 of 2 votes had no majority" in cli("judge", "run", sweep(sums(2), judges=judges, strategies="vote")).err


def test_a_vote_decides_each_criterion(server, judged, exported):
    def script(body):
        is_about_tone = "It is polite." in body["messages"][-1]["content"]
        return "Pass" if is_about_tone != (body["model"] == "contrary") else "Fail"

    server.script = script
    judges = [server.engine(name) for name in ("one", "other", "contrary")]
    criteria = {"polite": "It is polite.", "short": "It is short."}
    judged([{"question": "Why?", "response": "Because."}], {"criteria": criteria}, judges=judges, strategies=["vote"])
    (row,) = exported()
    assert (row["verdict"], row["verdict: polite"], row["verdict: short"]) == ("fail", "pass", "fail")
