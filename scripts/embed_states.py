"""Rebuild data/states.npz: SmolLM3-3B's hidden states for the cards of first reports, which `--deep` learns from.

    python scripts/embed_states.py [CARDS]

The newest cards come first, and CARDS limits their number. A card takes a few seconds on one core, and those that are
done are kept. Needs the [local] extra and 10 GB of memory. Run `precog fit` afterwards, as `make data` does.
"""

import argparse

from precog.core.settings import shipped_data
from precog.corpus.corpus import shipped_corpus
from precog.forecasting.description.prose.scope import parts_of
from precog.forecasting.evaluation.splits import FIRST_REPORT_SOURCES
from precog.retrieval.hidden_states import hidden_states
from precog.retrieval.vector_cache import STATES_FILE, write_shipped


def main() -> None:
    """Embed the cards, and write the file."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cards", type=int, nargs="?")
    corpus = shipped_corpus()
    keys = {record.task for record in corpus.described if record.source in FIRST_REPORT_SOURCES}
    newest_first = sorted(keys, key=lambda key: (corpus.built[key], key), reverse=True)
    texts = list(dict.fromkeys(parts_of(corpus.tasks[key].card or "").own for key in newest_first))
    write_shipped(shipped_data() / STATES_FILE, {hidden_states(): texts[: parser.parse_args().cards]})


if __name__ == "__main__":
    main()
