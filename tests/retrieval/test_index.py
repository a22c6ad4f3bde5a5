import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import date, timedelta

import numpy as np
import pytest

from precog.retrieval.dated_vectors import DatedVectors, day_number
from precog.retrieval.embedders import OnnxEmbedder, unit

PAPERS = [
    {"id": "2401.00001", "title": "LexQuiz", "abstract": "A test of Korean law.", "published": "2024-01-10"},
    {"id": "law-2", "title": "Courts", "abstract": "Legal exams, beside Lex-Quiz.", "published": "2024-06-01"},
    {"id": "law-3", "title": "Statutes", "text": "Questions on Korean statutes.", "published": "2024-05"},
    {"id": "law-4", "title": "Korean law", "abstract": "Questions on Korean law."},
    {"id": "007", "title": "Bread", "abstract": "How yeast raises dough.", "published": "2020", "source": "Kitchen"},
]


@pytest.fixture
def found(cli, write):
    assert cli("index", "add", write("papers.jsonl", PAPERS), "--json").json["added"] == 5
    return lambda *arguments: [hit["id"] for hit in cli("index", "search", *arguments, "--json").lines]


def test_hits_come_nearest_first(cli, found):
    (hit,) = cli("index", "search", "baking a loaf", "-k", 1, "--json").lines
    assert (hit["id"], hit["title"], hit["published"]) == ("007", "Bread", "2020-12-31")
    assert hit["similarity"] > 0.3
    assert found("Korean law", "-k", 99)[-1] == "007"
    assert "Bread" in cli("index", "search", "yeast").out


@pytest.mark.parametrize(
    ("before", "ids"),
    [
        ("2024-06-02", {"2401.00001", "law-2", "law-3", "007"}),
        ("2024-06-01", {"2401.00001", "law-3", "007"}),
        ("2024-05-31", {"2401.00001", "007"}),
        ("2024", {"007"}),
        ("2020-12-31", set()),
        ("9999-12-31", {"2401.00001", "law-2", "law-3", "007"}),
    ],
)
def test_nothing_undated_or_from_the_limit_on_passes(found, before, ids):
    assert set(found("Korean law", "--before", before, "-k", 9)) == ids


def test_the_limit_is_inside_the_search(found):
    assert found("Korean law", "--before", "2023-01-01", "-k", 1) == ["007"]


@pytest.mark.parametrize("seed", range(20))
def test_the_hits_are_exactly_the_nearest_that_pass(seed):
    random = np.random.default_rng(seed)
    start = date(2024, 1, 1)
    count = int(random.integers(1, 400))
    days = [None if random.random() < 0.1 else start + timedelta(int(random.integers(50))) for _ in range(count)]
    stored = unit(random.normal(size=(count, 8)))
    query = unit(random.normal(size=8))
    limit = start + timedelta(seed)
    vectors = DatedVectors(8)
    vectors.add(stored, [*map(day_number, days)])
    expected = [place for place in np.argsort(-stored @ query) if days[place] and days[place] < limit]
    assert [place for place, _ in vectors.ranked(query, limit, 2)] == expected


def test_sources_and_families_can_be_excluded(found):
    assert set(found("Korean law", "--exclude-family", "lexquiz", "-k", 3)) == {"law-3", "law-4", "007"}
    excluded = ["--exclude-source", "kitchen", "--exclude-source", "https://arxiv.org/abs/2401.00001v2"]
    assert set(found("Korean law", *excluded)) == {"law-2", "law-3", "law-4"}


def test_adding_again_adds_only_what_changed(cli, write, found):
    rows = [*PAPERS[:4], PAPERS[4] | {"published": "2025-01-01"}, {"id": 6, "title": "Soup"}]
    added = cli("index", "add", write("more.jsonl", rows), "--json").json
    assert (added["added"], added["replaced"], added["already_there"]) == (1, 1, 4)
    assert found("bread", "--before", "2024") == []
    stats = cli("index", "stats", "--json").json
    assert (stats["documents"], stats["passages"], stats["undated"], stats["newest"]) == (6, 6, 2, "2025-01-01")


def test_a_long_text_is_found_by_any_part_and_only_once(cli, write, found):
    text = "The committee met and read the minutes. " * 100 + "Penguins huddle on the Antarctic ice. " * 40
    cli("index", "add", write("long.jsonl", [{"id": "long", "title": "Notes", "text": text}]))
    hits = cli("index", "search", "penguins", "-k", 6, "--json").lines
    assert len({hit["id"] for hit in hits}) == 6
    assert hits[0]["id"] == "long"
    assert "Penguins" in hits[0]["passage"]


def test_bad_rows_are_named_and_the_others_stored(cli, write):
    rows = [PAPERS[0], {"id": "x", "title": "T", "published": "soon"}, {"title": "no id"}, {"id": "empty"}]
    outcome = cli("index", "add", write("papers.jsonl", rows))
    assert outcome.status == 1
    assert all(f"papers.jsonl, line {n}" in outcome.err for n in (2, 3, 4))
    assert cli("index", "stats", "--json").json["documents"] == 1
    cli("index", "add", write("none.csv", "name,year\nx,2020\n")).failed(2, "none.csv", "id")
    cli("index", "search", "law", "--before", "soon").failed(2, "YYYY-MM-DD")


def test_an_empty_index_names_the_command_that_fills_it(cli, home):
    for outcome in (cli("index", "search", "law", "--json"), cli("index", "stats")):
        assert (outcome.status, outcome.out) == (0, "")
        assert "precog index add" in outcome.err
    assert not (home / "index.sqlite").exists()


def test_another_embedder_is_refused(cli, write, found, monkeypatch):
    cli("index", "add", write("p.jsonl", PAPERS), "--embedder", "some/other").failed(2, "onnx", "some/other")
    monkeypatch.setattr(OnnxEmbedder, "fingerprint", "changed")
    cli("index", "search", "law").failed(1, "index.sqlite", "has changed")


def test_a_damaged_or_newer_index_is_left_alone(cli, found, home):
    with closing(sqlite3.connect(home / "index.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    newer = (home / "index.sqlite").read_bytes()
    cli("index", "search", "law").failed(1, "newer precog")
    assert (home / "index.sqlite").read_bytes() == newer
    (home / "index.sqlite").write_bytes(b"not a database" * 99)
    cli("index", "stats").failed(1, "damaged")
    assert (home / "index.sqlite").read_bytes() == b"not a database" * 99


def test_adding_goes_on_after_a_kill(cli, write):
    path = write("many.jsonl", [{"id": n, "title": f"Paper {n}", "published": "2024-01-01"} for n in range(300)])
    process = subprocess.Popen([sys.executable, "-m", "precog", "index", "add", path])
    while not cli("index", "stats", "--json").json["documents"] and process.poll() is None:
        time.sleep(0.02)
    process.kill()
    process.wait()
    added = cli("index", "add", path, "--json").json
    stats = cli("index", "stats", "--json").json
    assert added["already_there"] >= 100
    assert stats["documents"] == stats["passages"] == 300


def test_the_corpus_is_searched_within_the_same_limits(cli):
    def hits(*arguments):
        return cli("index", "search", "school maths word problems", "--corpus", *arguments, "--json").lines

    nearest = hits()[0]
    assert "math" in f"{nearest['title']} {nearest['passage']}".lower()
    older = hits("--before", "2024-01-01", "-k", 20)
    assert len(older) == 20
    assert all(result["date"] < "2024" for hit in older for result in hit["results"])
    source = nearest["results"][0]["source"]
    for hit in hits("--exclude-family", nearest["family"], "--exclude-source", source, "-k", 30):
        assert hit["family"] != nearest["family"]
        assert source not in {result["source"] for result in hit["results"]}
