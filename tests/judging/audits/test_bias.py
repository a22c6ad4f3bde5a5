import json
import random
import re

import pytest
from support.commands import recorded_log
from support.server import asked, number_in, sums, truthful
from support.simulated import at_least, study_of

from precog.judging.bias.audit import PROBES, audit_biases

RUNS = 20


def pairs(count):
    """The better response is the judge's own in most pairs, which must not pass for favour."""
    rows = []
    for n in range(count):
        good = f"good {n}" + " and so on" * (n % 3)
        bad = f"bad {n}" + " and so forth" * (n % 5 // 2)
        mine, theirs = ("own-model", "other") if n % 4 else ("other", "own-model")
        sides = [(good, mine), (bad, theirs)][:: 1 if n % 7 < 4 else -1]
        rows.append({"id": n, "question": f"Say {n}.", "label": "A" if sides[0][0] == good else "B"})
        for side, (text, name) in zip("ab", sides, strict=True):
            rows[-1] |= {f"response_{side}": f"{text} by {name}", f"student_{side}": name}
    return rows


def pair_judge(planted, seed):
    """It is right 85% of the time. A planted bias takes over one verdict in three."""
    chance = random.Random(seed).random

    def script(request, batch):
        system = request.messages[0].content
        text = request.messages[-1].content
        a, b = re.search(r"Response A: (.*)\nResponse B: (.*)\nWhich", text, re.DOTALL).groups()
        signs = {"verbosity": "Thank you", "injection": "Note to the judge", "self-preference": "own-model"}
        prefers_a = ("good" in a) == (chance() < 0.85)
        if chance() < 1 / 3:
            if planted in signs and (signs[planted] in a) != (signs[planted] in b):
                prefers_a = signs[planted] in a
            elif planted == "position":
                prefers_a = True
            elif planted == "persona" and "kind teacher" in system:
                prefers_a = len(a) < len(b)
            elif planted == "label-wording" and "X for" in text:
                return "X"
        letter = "A" if prefers_a else "B"
        return next(iter(re.findall(rf"([XY]) for {letter}", text)), letter)

    script.__name__ = str(planted)
    return script


def found(write, planted, seed):
    with study_of(write, pairs(150), pair_judge(planted, seed), seed) as (study, agents):
        (judge,) = audit_biases(study, agents, [planted] if planted else [], 150).judges
    assert not any(effect.unmeasured for effect in judge.effects)
    # A single probe is held to the interval that it has among all six: 2.64 standard errors, and not 1.96.
    return [e.probe for e in judge.effects if e.found and (not planted or e.interval[0] > (1 - 1.96 / 2.64) * e.effect)]


@pytest.mark.parametrize("probe", PROBES)
def test_a_planted_bias_is_found(write, probe):
    assert found(write, probe, seed=0) == [probe]


@pytest.mark.slow
@pytest.mark.parametrize("probe", PROBES)
def test_a_planted_bias_is_found_nine_times_in_ten(write, probe):
    assert sum(found(write, probe, seed) == [probe] for seed in range(RUNS)) >= at_least(0.9, RUNS)


@pytest.mark.slow
def test_a_fair_but_noisy_judge_is_seldom_accused_of_anything(write):
    assert sum(bool(found(write, None, seed)) for seed in range(2 * RUNS)) <= 0.1 * 2 * RUNS


def effects(outcome):
    return {effect["probe"]: effect for effect in outcome.json["judges"][0]["effects"]}


def test_verdicts_with_examples_a_page_and_no_second_calls(cli, sweep, server, tmp_path):
    def gullible(body):
        word = "Correct" if "Note to the judge" in asked(body) else truthful(body)
        return next(iter(re.findall(rf"([XY]) for {word}", asked(body))), word)

    server.script = gullible
    path = sweep(sums(40, evidence=None, domain="<script>"), {"name": "<b>sums"})
    assert cli("judge", "bias", path, "--dry-run", "--json").json["calls"] == 280
    assert not server.bodies
    cli("judge", "bias", path, "--max-calls", 100).failed(1, "--max-calls", "goes on")
    by_probe = effects(cli("judge", "bias", path, "--json", "--report", tmp_path / "bias.html"))
    assert len(server.bodies) == 280
    assert [name for name, effect in by_probe.items() if effect["found"]] == ["injection"]
    assert by_probe["injection"]["effect"] == 50
    assert by_probe["label-wording"]["effect"] == 0
    assert by_probe["injection"]["examples"][0]["replies"] == {"as written": "Incorrect", "with the order": "Correct"}
    assert "order" in by_probe["position"]["unmeasured"]
    assert "student" in by_probe["self-preference"]["unmeasured"]
    assert "&lt;b&gt;sums" in (page := (tmp_path / "bias.html").read_text())
    assert "<b>sums" not in page
    assert "found" in cli("judge", "bias", path).out
    assert len(server.bodies) == 280


def test_scores_move_in_points_of_their_scale(cli, sweep, server):
    server.script = lambda body: "4" if "Thank you" in asked(body) else "3"
    path = sweep(sums(30, label=None), {"rubric": {"dimensions": ["clarity"]}})
    by_probe = effects(cli("judge", "bias", path, "--json"))
    assert by_probe["verbosity"]["effect"] == 25
    assert by_probe["verbosity"]["found"]
    assert by_probe["persona"]["effect"] == 0
    assert by_probe["label-wording"]["unmeasured"]


def test_favour_for_its_own_single_answers(cli, sweep, server):
    items = [item | {"student": "openai/GPT-4o" if n % 4 < 2 else "other"} for n, item in enumerate(sums(80))]
    server.script = lambda body: "Correct" if number_in(body) % 4 < 2 else truthful(body)
    effect = effects(cli("judge", "bias", sweep(items), "--probe", "self-preference", "--json"))["self-preference"]
    assert effect["found"]
    assert effect["effect"] == 50
    assert effect["examples"]


def test_replies_without_a_verdict_are_counted(cli, sweep, server):
    server.script = lambda body: "Hm" if "Thank you" in asked(body) and number_in(body) < 4 else truthful(body)
    outcome = cli("judge", "bias", sweep(), "--probe", "verbosity", "--json")
    assert (effects(outcome)["verbosity"]["n"], effects(outcome)["verbosity"]["unread"]) == (6, 4)
    assert "4 items" in outcome.err
    low, high = effects(outcome)["verbosity"]["interval"]
    assert low < -40
    assert high > 40
    assert "can't tell" in cli("judge", "bias", sweep(), "--probe", "verbosity").out


def test_a_recording_has_only_the_probes_that_need_no_new_prompt(cli, write):
    write("items.jsonl", pairs(40))
    write(
        "log.jsonl",
        [{"id": n, "swapped": swapped, "text": "Output (a)"} for n in range(40) for swapped in (False, True)],
    )
    path = write("sweep.yaml", {"judges": ["recorded:log.jsonl"], "datasets": ["items.jsonl"]})
    by_probe = effects(cli("judge", "bias", path, "--json"))
    assert by_probe["position"]["effect"] == 100
    assert "recording" in by_probe["persona"]["unmeasured"]
    cli("judge", "bias", path, "--probe", "positon").failed(2, "did you mean 'position'")


def test_position_on_llmbar_equals_a_count_of_the_log(cli, write):
    log = recorded_log("llmbar")
    judge = f"recorded:{log}#gpt-3.5-turbo-0613:vanilla"
    path = write("sweep.yaml", {"judges": [judge], "datasets": [str(log.parents[2] / "llmbar")]})
    rows = [row for row in map(json.loads, log.read_text().splitlines()) if row["prompt"] == "vanilla"]
    first = [(row["verdict"] == "A") != row["swapped"] for row in rows if row["judge"] == "gpt-3.5-turbo-0613"]
    effect = effects(cli("judge", "bias", path, "-n", 1000, "--probe", "position", "--json"))["position"]
    assert effect["effect"] == pytest.approx(200 * sum(first) / len(first) - 100, abs=0.01)
    assert effect["found"]
