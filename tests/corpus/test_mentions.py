"""What a text's task is to the benchmarks that it names. The sentences are model-written and model-labelled."""

import pytest

from precog.corpus.benchmarks.listing import directory_of
from precog.corpus.corpus import shipped_corpus

SENTENCES = [
    ("How will these do on SWE-bench Verified?", "is SWE-bench Verified"),
    ("What would a 7B model get on gsm8k", "is GSM8K"),
    ("We evaluate on GSM8K, 8-shot.", "is GSM8K"),
    ("Please forecast GPQA Diamond accuracy for our checkpoint.", "is GPQA Diamond"),
    ("HumanEval+", "is HumanEval+"),
    ("MMLU-Pro, 5-shot, chain of thought.", "is MMLU-Pro"),
    ("We will run Humanity's Last Exam next week.", "is HLE"),
    ("I want to know how Qwen3-8B performs on AIME 2025.", "is AIME 2025"),
    ("We test three small models on the MATH benchmark.", "is MATH"),
    ("Benchmark: IFEval. Metric: strict accuracy.", "is IFEval"),
    ("We evaluate on HellaSwag and PIQA.", "is HellaSwag; is PIQA"),
    ("Can a small model reach 60% on MATH-500?", "is MATH-500"),
    ("What is the expected LiveCodeBench score?", "is LiveCodeBench"),
    ("Our plan is to measure accuracy on the test split of TriviaQA.", "is TriviaQA"),
    ("The task is DROP, scored by F1.", "is DROP"),
    ("Zero-shot results on Winogrande for two base models.", "is Winogrande"),
    ("Predict pass@1 on HumanEval.", "is HumanEval"),
    ("Each model is evaluated with the standard BBH suite.", "is BBH"),
    ("A harder version of GSM8K with twenty steps a problem.", "like GSM8K"),
    ("The items are derived from MMLU and have ten options.", "like MMLU"),
    ("We translate HumanEval into Rust.", "like HumanEval"),
    ("Native speakers translated 500 GSM8K problems into Yoruba.", "like GSM8K"),
    ("Like SWE-bench Verified, but for Go repositories.", "like SWE-bench Verified"),
    ("GPQA-style questions about law.", "like GPQA Diamond"),
    ("We evaluate on GSM8K with every number replaced by a larger one.", "like GSM8K"),
    ("Our set builds on IFEval by adding conflicting instructions.", "like IFEval"),
    ("MMLU translated into Welsh.", "like MMLU"),
    ("We take the problems of MATH-500 and add a misleading hint to each.", "like MATH-500"),
    ("How will they do on GSM8K-Extreme?", "like GSM8K"),
    ("This is a Polish adaptation of the TruthfulQA benchmark.", "like TruthfulQA"),
    ("Unlike MMLU, it is built from HellaSwag.", "like HellaSwag"),
    ("Riddles in the style of BoolQ.", "like BoolQ"),
    ("We run HumanEval. Every docstring is rewritten to be misleading.", "like HumanEval"),
    ("How would they score on MMLU in Icelandic?", "like MMLU"),
    ("The questions were sampled from MMLU-Pro and GPQA Diamond.", "like MMLU-Pro; like GPQA Diamond"),
    ("A multi-turn extension to MBPP.", "like MBPP"),
    ("Unlike GSM8K, our problems need calculus.", ""),
    ("MMLU is saturated, so we wrote new questions on tax law.", ""),
    ("Models exceed 95% on GSM8K.", ""),
    ("Benchmarks such as MMLU and HellaSwag test only recall.", ""),
    ("We evaluate on math problems about a race between two trains.", ""),
    ("The model must drop rows that include missing frames.", ""),
    ("It is not based on HumanEval.", ""),
    ("These puzzles are much harder than ARC-AGI-2.", ""),
    ("The model was fine-tuned on GSM8K and is tested on chess openings.", ""),
    ("Prior work evaluates on TriviaQA (Joshi et al., 2017).", ""),
    ("We introduce a set of tax questions. For comparison we also evaluate on MMLU.", ""),
    ("We removed every item that overlaps with MATH or GSM8K.", ""),
    ("We evaluate on SQL statements that use DROP TABLE.", ""),
    ("GPT-4o scores 88 on MMLU, yet it fails at our task.", ""),
    ("Existing benchmarks like HumanEval cover single functions only.", ""),
    ("Instead of running SWE-bench Verified, we collect our own issues.", ""),
    ("We do not evaluate on MMLU.", ""),
    ("Models that do well on GPQA often fail to read a timetable.", ""),
    ("The prompt format is taken from MMLU.", ""),
    ("Compute the length of an arc from its radius.", ""),
    ("We test on Management decisions in small firms.", ""),
    ("How well do scores on our task correlate with MMLU?", ""),
    ("While models perform well on HumanEval, real repositories remain hard.", ""),
    ("PREDICT THE WINNER BASED ON RACE RESULTS.", ""),
]


@pytest.fixture(scope="module")
def directory():
    return directory_of(shipped_corpus())


@pytest.mark.parametrize(("text", "expected"), SENTENCES)
def test_a_text_is_read_for_what_its_task_is_to_a_benchmark(directory, text, expected):
    labels = [label.split(" ", 1) for label in expected.split("; ") if label]
    wanted = [(relation, directory.resolve(name).benchmark) for relation, name in labels]
    assert [(found.relation, found.match.benchmark) for found in directory.mentions(text)] == wanted
