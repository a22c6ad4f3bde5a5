"""How often the facts of a description are read rightly, on model-written and model-labelled cases.

python benchmarks/reading_descriptions.py [--set-aside]
"""

import argparse
import json
from pathlib import Path
from typing import Any

from precog.forecasting.description.facts import read_facts

# A case lists only what its text states. These facts must otherwise stay unread.
UNSTATED = {
    "options": None,
    "languages": ["English"],
    "modality": "text",
    "context_tokens": None,
    "tools": None,
    "shots": None,
    "conduct": False,
    "lower_is_better": False,
}


def misread(case: dict[str, Any]) -> dict[str, object]:
    """Return the facts of a case that were read wrongly. A size is labelled with the range in which it must lie."""
    facts = read_facts(case["text"])
    read = vars(facts) | vars(facts.setup) | {"languages": list(facts.languages or ["English"])}
    wrong = {}
    for name, expected in (UNSTATED | case["facts"]).items():
        value = read.get(name)
        is_in_range = name == "size" and expected and value and expected[0] <= value <= expected[1]
        if value != expected and not is_in_range:
            wrong[name] = value
    return wrong


def main() -> None:
    """Print each case that was misread, and the count of those that were not."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set-aside", action="store_true", help="score the cases that the rules were not written on")
    set_aside = parser.parse_args().set_aside
    lines = Path(__file__).with_suffix(".jsonl").read_bytes().splitlines()
    cases = [case for case in map(json.loads, lines) if case["set_aside"] == set_aside]
    failures = [(case, wrong) for case in cases if (wrong := misread(case))]
    for case, wrong in failures:
        print(f"{case['text']!r} was read as {wrong}")
    print(f"{len(cases) - len(failures)} of {len(cases)} descriptions were read with every fact right")


if __name__ == "__main__":
    main()
