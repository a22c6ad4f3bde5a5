"""Rebuild the tasks, records, catalogue, judge effects and card vectors in data/ from a folder of published scores.

python scripts/build_corpus.py SCORES_FOLDER
"""

import argparse
import json
import sys
from pathlib import Path

from precog.core.errors import PrecogError
from precog.core.io.files import write_whole
from precog.core.settings import shipped_data
from precog.core.tables.reading import read_table
from precog.corpus.building.build import build
from precog.corpus.search import searched_text
from precog.corpus.shipped import read_cards, read_tasks
from precog.forecasting.description.facts import without_facts
from precog.forecasting.judges import effects as judge_effects
from precog.retrieval.embedders import get_embedder
from precog.retrieval.tuned_encoder import tuned_encoder
from precog.retrieval.vector_cache import write_shipped


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path, help="holds <source>/tasks.jsonl, scores.csv and models.csv")
    data = shipped_data()
    scores = parser.parse_args().scores
    tally = build(scores, data, data)
    effects = judge_effects.measure_effects(read_table(scores / "slmjury" / "scores.csv", ["score"]))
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
