"""Benchmarks by name: in the directory, in `precog scores`, and among the user's imports."""

from collections import defaultdict

import pytest

from precog.core.errors import InputError
from precog.corpus.benchmarks.directory import BenchmarkDirectory, ListedTask
from precog.corpus.benchmarks.listing import directory_of
from precog.corpus.benchmarks.spellings import aliases
from precog.corpus.corpus import shipped_corpus
from precog.corpus.importers.store import working_corpus
from precog.corpus.models.catalogue import Catalogue
from precog.corpus.stated_scores import stated_scores


@pytest.fixture(scope="module")
def directory():
    return directory_of(shipped_corpus())


@pytest.mark.parametrize(
    ("usual", "names"),
    [
        ("GPQA Diamond", ["gpqa-diamond", "gpqa_diamond", "GPQA", "leaderboard_gpqa_diamond"]),
        ("SWE-bench Verified", ["swebench verified", "SWE-Bench (Verified)"]),
        ("MATH-500", ["math500", "MATH 500"]),
        ("AIME 2025", ["aime25", "AIME'25", "aime_2025"]),
        ("Humanity's Last Exam", ["HLE", "humanity’s last exam"]),
        ("HumanEval", ["humaneval", "HumanEval pass@1"]),
        ("HumanEval+", ["humaneval_plus", "HumanEval+"]),
        ("τ²-bench Retail", ["tau2-bench retail", "Tau2 Retail"]),
        ("Terminal-Bench 2.0", ["terminal bench 2", "Terminal-Bench v2"]),
    ],
)
def test_a_name_is_found_as_people_write_it(directory, usual, names):
    assert {directory.resolve(name).name for name in names} == {usual}


def test_a_name_may_state_a_setup_or_single_out_a_run(directory):
    assert directory.resolve("MMLU (5-shot)").setup.shots == 5
    assert directory.resolve("GSM8K").tasks == frozenset()
    assert directory.resolve("GSM8K (Grade School Math) (HELM Lite)").tasks == {"helm:lite_gsm"}


def test_every_shipped_name_means_its_own_benchmark(directory):
    tasks = shipped_corpus().tasks.values()
    assert [task.key for task in tasks if directory.resolve(task.name).benchmark != task.benchmark] == []
    assert aliases().keys() <= {task.benchmark for task in tasks}


def test_twins_are_in_one_family():
    families = defaultdict(set)
    for task in shipped_corpus().tasks.values():
        families[task.benchmark].add(task.family)
    assert [benchmark for benchmark, found in families.items() if len(found) > 1] == []


def test_a_bare_name_takes_a_clear_meaning_or_lists_the_choices():
    def riddles(easy, hard):
        counts = {"easy": easy, "hard": hard}
        return BenchmarkDirectory([ListedTask(key, f"Riddles ({key})", "r", key, n) for key, n in counts.items()])

    assert riddles(50, 5).resolve("riddles").benchmark == "easy"
    with pytest.raises(InputError, match=r"'Riddles \(hard\)', 'Riddles \(easy\)'"):
        riddles(40, 50).resolve("riddles")


def test_an_unknown_name_gets_suggestions(cli):
    result = cli("scores", "HumanEvl")
    assert result.status == 2
    assert "did you mean 'HumanEval'" in result.err


def test_scores_lists_shipped_and_imported_records_up_to_a_date(cli, write):
    row = {"task": "gsm8k_cot", "model": "gpt-4o", "score": 12.5, "date": "2026-03-01"}
    cli("corpus", "import", write("mine.jsonl", [row]))
    lines = cli("scores", "GSM8K", "--model", "gpt-4o", "--json").lines
    assert {line["model"] for line in lines} == {"GPT-4o"}
    assert len(lines) > 1
    assert lines[-1]["source"] == "import:mine"
    assert "12.5" in cli("scores", "GSM8K", "--model", "gpt-4o").out
    earlier = cli("scores", "GSM8K", "--as-of", "2026-03", "--json").lines
    assert max(line["date"] for line in earlier) < "2026-03-01"


@pytest.mark.parametrize(
    ("name", "description", "benchmark"),
    [
        ("HLE", None, "HLE"),
        ("aime25", None, "AIME 2025"),
        ("GSM8K", "Grade-school maths word problems with a numeric answer.", "GSM8K"),
        ("HumanEval", "Complete a Python function from its docstring; unit tests check it.", "HumanEval"),
        ("GSM8K", "Grade-school maths word problems in Swahili.", None),
        ("GSM8K", "A harder version of GSM8K.", None),
        ("MMLU", "Route our support tickets to one of six teams.", None),
        ("math", "Add two numbers.", None),
        ("SWE-bench", None, None),
    ],
)
def test_an_import_joins_the_benchmark_that_it_is(cli, write, directory, name, description, benchmark):
    row = {"task": name, "description": description, "model": "Lab-7B", "score": 40}
    cli("corpus", "import", write("mine.jsonl", [row]))
    (task,) = working_corpus(own_only=True).tasks.values()
    assert task.benchmark == (directory.resolve(benchmark).benchmark if benchmark else task.key)
    assert task.family == working_corpus().tasks[task.benchmark].family


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The strongest, GPT-5, reaches just 14%, while GPT-4o gets 4.5%.", [("GPT-5", 14), ("GPT-4o", 4.5)]),
        ("o3 achieves an accuracy of 61.2.", [("o3", 61.2)]),
        ("Accuracy is 40% for gpt-4o and 55% for GPT-5.", [("GPT-4o", 40), ("GPT-5", 55)]),
        ("Results so far: GPT-4o (31%), o3 (48%).", [("GPT-4o", 31), ("o3", 48)]),
        ("We built TaxSet. GPT-4o scores 20% on TaxSet.", [("GPT-4o", 20)]),
        ("GPT-4o scores 88% on MMLU.", []),
        ("GPT-4o gets 500 questions.", []),
        ("GPT-4o solves 12 of the 40 puzzles.", []),
        ("We stop if GPT-4o scores 90%.", []),
        ("GPT-4o scores above 90%.", []),
        ("GPT-5 scores 12% higher than people.", []),
        ("The items were written by GPT-4o (60%) and by hand.", []),
        ("GPT-4o and o3 get 12% and 30%.", []),
        ("GPT-4o scores 0.8.", []),
    ],
)
def test_scores_that_a_text_states(text, expected):
    assert stated_scores(text, Catalogue(shipped_corpus().models.values())) == expected
