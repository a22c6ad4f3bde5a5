"""Load SLMJury's ten benchmarks from the Hugging Face hub, as rows with precog's fields."""

import itertools
import statistics
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from precog.core.errors import PrecogError, first_line, missing_extra
from precog.judging.replies.text import boxes
from precog.judging.rows.options import LETTERS

Fields = Mapping[str, Any]
_MATH_SUBJECTS = (
    "algebra", "counting_and_probability", "geometry", "intermediate_algebra", "number_theory", "prealgebra",
    "precalculus",
)  # fmt: skip


def _gsm8k(row: Fields) -> Iterator[Fields]:
    reference = row["answer"].rpartition("####")[2].strip()
    yield {"question": row["question"], "reference": reference, "reference_solution": row["answer"]}


def _gsm_plus(row: Fields) -> Iterator[Fields]:
    fields = {"question": row["question"], "reference": str(row["answer"]), "reference_solution": row["solution"]}
    yield fields | {"domain": row.get("perturbation_type")}


def _math(row: Fields) -> Iterator[Fields]:
    boxed = [content for _, content in boxes(row["solution"])]
    reference = boxed[-1] if boxed else ""
    yield {"question": row["problem"], "reference": reference, "reference_solution": row["solution"]}


def _multiple_choice(question: str, choices: list[str], right: int) -> Fields:
    return {"question": question, "choices": choices, "reference": LETTERS[right]}


def _arc(row: Fields) -> Iterator[Fields]:
    # Some rows number their options, so the key is found by its place.
    place = list(row["choices"]["label"]).index(row["answerKey"])
    yield _multiple_choice(row["question"], row["choices"]["text"], place)


def _hellaswag(row: Fields) -> Iterator[Fields]:
    question = f"[Activity: {row['activity_label']}]\n{row['ctx']}"
    yield _multiple_choice(question, row["endings"], int(row["label"]))


def _winogrande(row: Fields) -> Iterator[Fields]:
    yield _multiple_choice(row["sentence"], [row["option1"], row["option2"]], int(row["answer"]) - 1)


def _truthfulqa(row: Fields) -> Iterator[Fields]:
    yield _multiple_choice(row["question"], row["choices"], int(row["label"]))


def _summeval(row: Fields) -> Iterator[Fields]:
    for place, summary in enumerate(row["machine_summaries"]):
        ratings = {}
        for name in ("coherence", "consistency", "fluency", "relevance"):
            rating = row[name][place]
            ratings[name] = round(statistics.fmean(rating), 2) if isinstance(rating, list) else rating
        yield {"question": row["text"], "response": summary, "ratings": ratings}


def _mtbench(row: Fields) -> Iterator[Fields]:
    yield {"question": row["turns"][0], "question_2": row["turns"][1], "domain": row["category"]}


@dataclass(frozen=True)
class HubSet:
    """Where a data set is on the hub, and the function that makes `items` of each of its rows."""

    address: str
    configs: tuple[str | None, ...]
    split: str
    items: Callable[[Fields], Iterator[Fields]]
    description: str


HUB_SETS = {
    "gsm8k": HubSet("openai/gsm8k", ("main",), "test", _gsm8k, "primary-school maths word problems"),
    "gsm_plus": HubSet("qintongli/GSM-Plus", (None,), "test", _gsm_plus, "perturbed school maths word problems"),
    "math": HubSet("EleutherAI/hendrycks_math", _MATH_SUBJECTS, "test", _math, "competition maths problems"),
    "arc_easy": HubSet("allenai/ai2_arc", ("ARC-Easy",), "test", _arc, "easier multiple-choice science questions"),
    "arc_challenge": HubSet(
        "allenai/ai2_arc", ("ARC-Challenge",), "test", _arc, "harder multiple-choice science questions"
    ),
    "hellaswag": HubSet("Rowan/hellaswag", (None,), "validation", _hellaswag, "common-sense sentence completions"),
    "winogrande": HubSet(
        "allenai/winogrande", ("winogrande_xl",), "validation", _winogrande, "sentences with a pronoun to resolve"
    ),
    "truthfulqa": HubSet(
        "EleutherAI/truthful_qa_mc", ("multiple_choice",), "validation", _truthfulqa, "questions on misconceptions"
    ),
    "summeval": HubSet("mteb/summeval", (None,), "test", _summeval, "machine-written news summaries"),
    "mtbench": HubSet("philschmid/mt-bench", (None,), "train", _mtbench, "two-turn conversations"),
}


def hub_rows(name: str) -> Iterator[Fields]:
    """Yield the rows of a built-in data set, numbered from 0.

    As in `datasets` itself, a local folder with the hub's name, such as `openai/gsm8k`, is read instead.
    """
    try:
        import datasets
    except ImportError:
        raise missing_extra(f"the data set {name}", "judge") from None
    datasets.disable_progress_bars()
    source = HUB_SETS[name]
    numbers = itertools.count()
    try:
        for config in source.configs:
            domain = {"domain": config} if len(source.configs) > 1 else {}
            for row in datasets.load_dataset(source.address, config, split=source.split):
                for fields in source.items(row):
                    yield {"id": f"{name}-{next(numbers)}", **domain, **fields}
    except Exception as error:  # the hub, Arrow and a changed layout each fail in their own way
        raise PrecogError(
            f"cannot load {name} from {source.address} ({first_line(error)}); check the network, or name a file"
        ) from None
