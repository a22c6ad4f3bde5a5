"""The gain from a user's imports is measured on tasks that are really new."""

from precog.forecasting.evaluation import splits
from precog.forecasting.evaluation.own_gain import with_variants_joined
from precog.forecasting.fitting import store as fit_store

ROUTING = "Sort our support tickets by the team that should handle them. We report accuracy."
DESCRIPTIONS = {
    "routing": ROUTING,
    "routing_v2": f"{ROUTING} Version 2.",
    "triage": ROUTING.replace("support", "French"),
    "dates": "Copy the due date out of each invoice. We report accuracy.",
    "summaries": "Summarise our support tickets for the team that wrote the product. An editor rates them.",
}


def test_variants_of_one_task_are_held_out_together(cli, write):
    rows = [{"task": task, "description": text, "model": "gpt-4o", "score": 60} for task, text in DESCRIPTIONS.items()]
    assert cli("corpus", "import", write("results.jsonl", rows)).status == 0
    corpus = with_variants_joined(fit_store.corpus_for("all"))
    held_out = [{corpus.tasks[record.task].name for record in held.scored} for held in splits.rounds(corpus, "own")]
    assert sorted(map(sorted, held_out)) == [["dates"], ["routing", "routing_v2", "triage"], ["summaries"]]
