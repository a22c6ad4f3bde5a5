"""A date limit admits only what was surely public before it."""

from dataclasses import replace
from datetime import date, timedelta

from precog.corpus.corpus import shipped_corpus


def test_an_undated_score_passes_only_a_limit_after_its_source_was_collected():
    corpus = shipped_corpus()
    collected = corpus.collected["llm-stats"]
    undated = corpus.where(lambda record: record.source == "llm-stats")
    assert {record.date for record in undated.records} == {None}
    assert undated.before(collected).records == []
    assert undated.before(collected + timedelta(days=1)).records == undated.records


def test_an_undated_score_of_an_unknown_collection_passes_no_limit():
    corpus = shipped_corpus()
    own = replace(corpus, records=[replace(corpus.records[0], source="import:mine", date=None)])
    assert own.before(date(2100, 1, 1)).records == []


def test_no_source_holds_a_task_or_a_model_that_is_newer_than_its_collection():
    corpus = shipped_corpus()
    for record in corpus.records:
        if record.date is None:
            assert corpus.known_since(record) == corpus.collected[record.source]
