import json
import re
import shutil
from collections import defaultdict

import pytest

from precog.core.settings import shipped_data
from precog.corpus import shipped
from precog.corpus.building.build import build
from precog.corpus.building.sources import read_sources
from precog.corpus.corpus import shipped_corpus
from precog.corpus.leaks import LeakCheck

CARDS = shipped.read_cards(shipped_data())


def shared_run(text, source, length=10):
    """Return a run of `length` words that `text` has in common with `source`, if there is one."""

    def runs(passage):
        words = re.findall(r"\w+", passage.lower())
        return [" ".join(words[start : start + length]) for start in range(len(words) - length + 1)]

    known = set(runs(source))
    return next((run for run in runs(text) if run in known), None)


@pytest.fixture(scope="module")
def check():
    corpus = shipped_corpus()
    return LeakCheck([task.name for task in corpus.tasks.values()], corpus.models.values())


def test_no_card_leaks(check):
    scores = defaultdict(list)
    for record in shipped_corpus().records:
        scores[record.task].append(record.score)
    leaks = [
        (card.tasks[0], problem)
        for card in CARDS
        for text in (card.text, *card.paraphrases)
        for problem in check.problems(text, [score for task in card.tasks for score in scores[task]])
    ]
    assert leaks == []
    assert all(25 <= len(card.text.split()) <= 150 for card in CARDS)


def test_no_invented_description_names_a_benchmark_or_a_model(check):
    lines = [line for file in (shipped_data() / "invented").glob("*.jsonl") for line in file.read_bytes().splitlines()]
    found = {problem for line in lines for problem in check.problems(json.loads(line)["text"]) if "name" in problem}
    assert len(lines) > 6000
    assert found == set()


@pytest.mark.parametrize(
    "text",
    [
        "Like GSM8K, but longer.",
        "GPT-4 wrote them.",
        "A challenging set.",
        "The best gets 61.5.",
        "By Li et al.",
    ],
)
def test_the_leak_check_finds_leaks(check, text):
    assert check.problems(text, [61.5])


def test_no_card_copies_its_source(published_scores):
    notes = {s.key(row): row.text("notes") or "" for s in read_sources(published_scores) for row in s.tasks}
    runs = [shared_run(text, notes[task]) for c in CARDS for task in c.tasks for text in (c.text, *c.paraphrases)]
    assert not any(runs)
    longest = max(notes.values(), key=len)
    assert shared_run(longest, longest)


def test_export_keeps_the_contract_and_stats_count_it(cli):
    records = cli("corpus", "export", "--json").lines
    stats = cli("corpus", "stats", "--json").json
    fields = {"task", "name", "family", "description", "model", "metric", "score", "date", "source"}
    assert all(fields <= record.keys() and 0 <= record["score"] <= 100 for record in records)
    described = [record for record in records if record["description"]]
    assert stats["cards"] == len({record["description"] for record in described}) >= 1400
    assert stats["families_with_card"] == len({record["family"] for record in described}) >= 850
    assert stats["records"] == len(records) == stats["rows_read"] - sum(stats["left_out"].values())
    assert {0, 100} <= {record["score"] for record in records}
    assert "a repeat of another record" in cli("corpus", "stats").out


def test_variants_share_a_family():
    families = defaultdict(set)
    for task in shipped_corpus().tasks.values():
        families[task.name.lower()].add(task.family)
        families[task.card].add(task.family)
    assert families["gsm8k"] == families["mgsm"]
    assert len(families["gsm8k"]) == 1
    assert all(len(families[card.text]) <= 1 for card in CARDS)


def test_every_source_is_credited():
    credits = (shipped_data() / "README.md").read_text()
    assert all(f"`{source}`" in credits for source in {record.source for record in shipped_corpus().records})


def test_a_rebuild_scales_by_source_and_counts_what_it_leaves_out(write, tmp_path):
    header = "task_id,model,metric,score,scale,reported\n"
    tables = {
        "benchpress": "t,gpt-4o,accuracy,0.8,0-100,2025-03\nt,gpt-4,accuracy,0,0-100,\nt,gpt-4,Elo,1200,other,\n",
        "llm-stats": "t,GPT-4o,accuracy,0.008,0-1,\nt,gpt-5,accuracy,1,0-1,\nt,gpt-5,valid_response_rate,1,0-1,\n",
    }
    for source, rows in tables.items():
        write(f"scores/{source}/scores.csv", header + rows)
        write(f"scores/{source}/models.csv", "model\ngpt-4o\n")
        write(f"scores/{source}/tasks.jsonl", [{"task_id": "t", "name": "T", "family": "Some Test"}])
    tally = build(tmp_path / "scores", shipped_data(), tmp_path / "built")
    records = {record.model: record for record in shipped.read_records(tmp_path / "built")}
    assert {model: record.score for model, record in records.items()} == {
        "GPT-4o": 0.8,
        "GPT-4": 0,
        "GPT-5": 100,
    }
    assert str(records["GPT-4o"].date) == "2025-03-31"
    assert sorted(tally.left_out.values()) == [1, 1, 1]


def test_a_rebuild_prefers_the_makers_offer_and_takes_no_free_tier_for_a_price(write, tmp_path):
    names = ["gpt-4o", "Qwen3-32B", "Grok-3"]
    scores = "".join(f"t,{name},50,0-100\n" for name in names)
    write("scores/helm/scores.csv", "task_id,model,score,scale\n" + scores)
    write("scores/helm/models.csv", "model\ngpt-4o\n")
    write("scores/helm/tasks.jsonl", [{"task_id": "t", "name": "T", "family": "Some Test"}])
    offers = [
        "provider,model,context_tokens,inputs,input_price,output_price",
        "reseller,openai/gpt-4o,9000,text,1,1",
        "openai,gpt-4o,5000,text+image,7,8",
        "free,qwen3-32b,4000,text,0,0",
        "cheap,qwen3-32b,1000,text,1,2",
        "typical,qwen3-32b,1000,text,3,4",
        "dear,qwen3-32b,0,text,50,60",
    ]
    write("models/offers.csv", "\n".join(offers))
    build(tmp_path / "scores", shipped_data(), tmp_path / "built", tmp_path / "models")
    facts = {
        model.name: (model.context_tokens, model.inputs, model.input_price, model.output_price)
        for model in shipped.read_models(tmp_path / "built")
    }
    assert facts == {
        "GPT-4o": (5000, ["text", "image"], 7, 8),
        "Qwen3-32B": (4000, ["text"], 3, 4),
        "Grok-3": (None, None, None, None),
    }


@pytest.mark.slow
def test_the_shipped_corpus_is_what_the_scores_give(published_scores, tmp_path):
    shutil.copytree(shipped_data() / "curation", tmp_path / "curation")
    build(published_scores, tmp_path, tmp_path, published_scores.parent / "models")
    assert shipped.read_records(tmp_path) == shipped.read_records(shipped_data())
    for name in ("tasks.jsonl", "models.jsonl", "tally.json"):
        assert (tmp_path / name).read_bytes() == (shipped_data() / name).read_bytes()
