import numpy as np
import pytest
from support.server import error, number_in, sums, truthful, verdict

from precog.judging.cells.race import race

ERRORS = {"gpt-4o": 4, "gpt-4o-mini": 5, "gpt-3.5-turbo": 45}  # in a hundred


@pytest.fixture
def contest(cli, server, sweep):
    def script(body):
        return verdict((number_in(body) % 2 == 0) != (number_in(body) % 100 < ERRORS[body["model"]]))

    def call(*flags):
        prices = dict(zip(ERRORS, (10, 1, 0.1), strict=True))
        judges = [{"engine": server.engine(name), "name": name, "input_price": prices[name]} for name in ERRORS]
        return cli("judge", "run", sweep(sums(300) + sums(600, label=None)[300:], judges=judges), *flags)

    server.script = script
    return call


@pytest.mark.parametrize(("accuracies", "share"), [([0.85, 0.82, 0.7, 0.6, 0.5, 0.5], 0.3), ([0.7, 0.68, 0.66], 0.8)])
def test_the_pick_is_nearly_always_within_a_point_of_the_best(accuracies, share):
    good = []
    used = []
    for seed in range(200):
        random = np.random.default_rng(seed)
        draws = np.where(
            random.random((len(accuracies), 400)) < 0.6, random.random(400), random.random((len(accuracies), 400))
        )
        credits = (draws < np.array(accuracies)[:, None]).astype(float)
        finish = race(lambda row, items, credits=credits: credits[row, items], *credits.shape, seed)
        good.append(credits[finish.pick].mean() >= credits.mean(axis=1).max() - 0.01)
        used.append(finish.judged.mean() / 400)
    assert np.mean(good) >= 0.95
    assert np.mean(used) < share


def test_a_race_drops_the_weak_early_and_settles_no_part_result(cli, server, contest):
    result = contest("--race", "--json").json
    (pick,) = result["picks"]
    cells = result["cells"]
    assert cells[pick["cell"]]["judge"] != "gpt-3.5-turbo"
    assert cells[2]["n"] < 50
    assert pick["share_of_calls"] == pytest.approx(len(server.bodies) / 900, abs=1e-3)
    assert pick["share_of_calls"] < 0.7
    assert cli("ledger", "--json").json["open"] >= 1
    assert contest("--race", "--json").json["new_calls"] == 0


@pytest.mark.parametrize("flags", [[], ["--race"]])
def test_within_picks_the_cheapest_good_judge_and_prices_all_rows(contest, flags):
    result = contest("--within", 2, *flags, "--json").json
    (pick,) = result["picks"]
    cheap = result["cells"][1]
    assert (pick["cell"], pick["cheapest_by"], pick["rows"], pick["calls"]) == (1, "price", 600, 600)
    assert pick["price"] == pytest.approx(cheap["price"] * 600 / cheap["n"], abs=1e-3)
    assert "All 600 rows would take" in contest("--within", 2, *flags).out


def test_an_unfinished_race_has_no_winner(server, contest):
    assert "Pick" not in contest("--race", "--max-calls", 15).out
    server.script = lambda body: error(404)
    outcome = contest("--race")
    assert outcome.status == 1
    assert "Pick" not in outcome.out


def test_one_lasting_failure_or_an_unused_data_set_ends_no_race(cli, server, sweep):
    server.script = lambda body: error(400, "filtered") if number_in(body) == 0 else truthful(body)
    datasets = ["items.jsonl", {"path": "items.jsonl", "name": "unused"}]
    outcome = cli(
        "judge", "run", sweep(sums(40), datasets=datasets, strategies=[{"datasets": "items.jsonl"}]), "--race"
    )
    assert "Pick for items.jsonl" in outcome.out
    assert "unused has no cell" in outcome.err


def test_a_race_needs_labels(cli, sweep):
    cli("judge", "run", sweep(sums(4, label=None)), "--race").failed(2, "without labels")


@pytest.mark.parametrize("flags", [["--race"], ["--within", 2]])
def test_a_judge_that_cannot_take_the_long_items_does_not_win_on_the_short_ones(cli, server, sweep, flags):
    def script(body):
        number = number_in(body)
        if body["model"] == "short":
            return error(400, "maximum context length exceeded") if number % 3 == 0 else verdict(number % 2 == 0)
        return verdict((number % 2 == 0) != (number % 10 == 1))

    server.script = script
    judges = [{"engine": server.engine(name), "name": name} for name in ("short", "long")]
    result = cli("judge", "run", sweep(sums(90), judges=judges), *flags, "--json").json
    assert result["cells"][0]["accuracy"] == 100
    assert [pick["cell"] for pick in result["picks"]] == [1]

    alone = cli("judge", "run", sweep(sums(90), judges=judges[:1]), *flags, "--json")
    assert alone.json["picks"] == []
    assert "anywhere from 67 to 100" in alone.err


def test_no_judge_wins_because_the_calls_of_a_rival_failed(cli, server, sweep):
    def script(body):
        number = number_in(body)
        if body["model"] == "filtered":
            return error(400, "filtered") if number % 4 == 3 else verdict(number % 2 == 0)
        return verdict((number % 2 == 0) != (number % 10 == 1))

    server.script = script
    judges = [{"engine": server.engine(name), "name": name} for name in ("filtered", "steady")]
    outcome = cli("judge", "run", sweep(sums(40), judges=judges), "--within", 0)
    assert "Pick" not in outcome.out
    assert "no judge was picked" in outcome.err
