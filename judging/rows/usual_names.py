"""The names that data sets and other tools usually give to precog's fields."""

import re
from functools import lru_cache

from precog.judging.rows.options import LETTERS

CHAT_COLUMNS = ("messages", "conversation", "conversations", "chat")
HISTORY_COLUMNS = ("history", "chat_history", "conversation_history")
_TRUTHS = (
    "references", "reference_answer", "reference_answers", "reference_output", "ground_truth", "ground_truths",
    "groundtruth", "ground_truth_answer", "gold", "gold_answer", "gold_answers", "golden_answer", "golden_answers",
    "expected", "expected_answer", "expected_output", "expected_response", "correct_answer", "correct_answers",
    "true_answer", "ideal", "target", "targets",
)  # fmt: skip
_KEYS = ("answers", "answerkey", "answer_key", "correct_option", "correct_choice", "answer_index", "answer_idx")
USUAL_NAMES = {
    "question": ("user_input", "instruction", "prompt", "query", "problem", "question_text", "input", "inputs"),
    "response": (
        "model_response", "model_output", "model_answer", "actual_output", "student_answer", "generated_answer",
        "generated_text", "generation", "completion", "prediction", "output", "reply",
    ),
    "reference": (*_TRUTHS, "answer", *_KEYS),
    "evidence": (
        "retrieved_contexts", "retrieved_context", "retrieval_context", "contexts", "context", "passages", "passage",
        "documents", "document", "paragraph", "article", "paragraphs", "articles", "story", "stories", "excerpt",
        "passage_text", "reading_passage", "story_text", "article_text", "source_text", "source_document",
    ),
    "choices": ("options", "answer_choices", "answer_options", "endings"),
}  # fmt: skip
ALIAS_COLUMNS = (
    "aliases", "alias", "answer_aliases", "reference_aliases", "gold_aliases", "normalized_aliases", "synonyms",
    "answer_synonyms", "alternative_answers", "alternate_answers", "alt_answers", "accepted_answers",
    "acceptable_answers", "also_accept", "also_accepted", "answer_variants",
)  # fmt: skip
"""Beside a reference, these columns hold further answers that count as right."""
ALIAS_OR_OPTION_COLUMNS = ("alternatives", "alternates", "answer_alternatives", "possible_answers", "other_answers")
"""Some data sets keep further right answers under these names, and others a question's options."""
_OPTION_COLUMN = re.compile(r"(|op|(?:option|opt|choice|answer|ans|ending)_?)([a-z]|\d{1,2})")


@lru_cache(maxsize=256)
def usual_columns(headers: tuple[str, ...], settled: frozenset[str]) -> dict[str, tuple[str, ...]]:
    """For each field that isn't `settled`, return the `headers` that usually hold it, the likeliest first."""
    found = {field: tuple(name for name in names if name in headers) for field, names in USUAL_NAMES.items()}
    has_truth = "reference" in settled or any(name in headers for name in _TRUTHS)
    has_response = "response" in settled or bool(found["response"])
    if "answer" in headers and has_truth:
        # Beside a reference, as in Ragas, this is what the model answered.
        found["reference"] = tuple(name for name in found["reference"] if name != "answer")
        found["response"] = found["response"] if has_response else ("answer",)
    if "response_a" in settled:
        found["response"] = ()
    return {field: names for field, names in found.items() if names and field not in settled}


@lru_cache(maxsize=256)
def option_columns(headers: tuple[str, ...]) -> dict[str, str]:
    """Return the columns that hold one option each, such as `A` or `choice_1`, by the option's letter or number."""
    families: dict[str, dict[str, str]] = {}
    for header in headers:
        if found := _OPTION_COLUMN.fullmatch(header):
            families.setdefault(found[1], {})[found[2].upper()] = header
    numbers = [str(number) for number in range(len(LETTERS) + 1)]
    for stem, family in families.items():
        # `answer_a` and `answer_b` alone are a pair of responses, and bare numbers are a table without a header.
        fewest = 3 if stem.startswith("answer") else 2
        for names in (list(LETTERS), numbers, numbers[1:]) if stem else (list(LETTERS),):
            count = next((place for place, name in enumerate(names) if name not in family), len(names))
            if count >= fewest:
                return {name: family[name] for name in names[:count]}
    return {}
