"""Rebuild the tasks, records, catalogue, judge effects and card vectors in data/ from published scores and offers.

python scripts/build_corpus.py SCORES_FOLDER OFFERS_FOLDER
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from precog.core.errors import PrecogError
from precog.core.io.files import write_whole
from precog.core.settings import shipped_data
from precog.core.tables.reading import Row, read_table
from precog.corpus.building.build import build
from precog.corpus.search import searched_text
from precog.corpus.shipped import read_cards, read_tasks
from precog.forecasting.description.facts import without_facts
from precog.forecasting.judges import effects as judge_effects
from precog.forecasting.regression.logits import to_logit
from precog.retrieval.embedders import get_embedder
from precog.retrieval.tuned_encoder import tuned_encoder
from precog.retrieval.vector_cache import write_shipped

_SHORT_NAMES = {"phi4": "phi4", "phi4r": "phi4reasoning", "phi4rp": "phi4reasoningplus", "phi4mi": "phi4miniinstruct"}


def measure_effects(scores: Iterable[Row]) -> dict[str, judge_effects.StrategyEffect]:
    """Return, from SLMJury's scores, the effect of each persona, of any `persona`, of `vote` and of `debate`."""
    runs = []
    for row in scores:
        if row.text("metric") == "accuracy":
            run = dict(pair.split("=", 1) for pair in row.required("prompting").split(";"))
            runs.append((row.required("task_id"), row.required("model"), run, to_logit(row.number("score") or 0.0)))
    alone = {
        (task, _model_key(model), run["budget"]): logit
        for task, model, run, logit in runs
        if run["strategy"] == "single"
    }
    changes = defaultdict(list)
    for task, model, run, logit in runs:
        if run["strategy"] == "single" or run["persona"].startswith("mean"):
            continue
        bases = []
        for member in model.rpartition(":")[2].split("+"):
            # In a panel of mixed budgets, each member's name ends with its own.
            budget = member.rpartition("-t")[2] if "+" in run["budget"] else run["budget"]
            bases.append(alone[task, _model_key(member), budget])
        names = [run["persona"], "persona"] if run["strategy"] == "persona" else [run["strategy"].split("_")[-1]]
        for name in names:
            changes[name].append(logit - np.mean(bases))
    return {
        name: judge_effects.StrategyEffect(*np.round([np.mean(found), np.std(found, ddof=1)], 4).tolist(), len(found))
        for name, found in sorted(changes.items())
    }


def _model_key(model: str) -> str:
    """Return one key for a model's full name and for its short name in a panel, such as `phi4rp-14b-t8192`."""
    name = re.sub(r"-t[\d.]+$", "", model.rpartition("/")[2].lower())
    return _SHORT_NAMES.get(name.partition("-")[0]) or re.sub(r"(?<=b)-instruct|-", "", name)


def main() -> None:
    """Rebuild the files in data/."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path, help="holds <source>/tasks.jsonl, scores.csv and models.csv")
    parser.add_argument("offers", type=Path, help="holds offers.csv")
    arguments = parser.parse_args()
    scores = arguments.scores
    data = shipped_data()
    tally = build(scores, data, data, arguments.offers)
    effects = measure_effects(read_table(scores / "slmjury" / "scores.csv", ["score"]))
    stored = json.dumps({name: effect._asdict() for name, effect in effects.items()}, indent=2)
    write_whole(data / judge_effects.FILE, f"{stored}\n".encode())
    print(f"read {tally.rows_read:,} rows; left out {sum(tally.left_out.values()):,}")
    cards = sorted({without_facts(text) for card in read_cards(data) for text in (card.text, *card.paraphrases)})
    searched = sorted({*map(searched_text, read_tasks(data).values())} - {*cards})
    write_shipped(data / "vectors.npz", {get_embedder(): cards + searched, tuned_encoder(): cards})


if __name__ == "__main__":
    try:
        main()
    except PrecogError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
