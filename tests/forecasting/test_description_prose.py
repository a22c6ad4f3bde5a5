from datetime import date

import pytest
from support.commands import LAW

import precog
from precog.forecasting.description.facts import read_facts


def read(text, **arguments):
    return precog.forecast(text, "gpt-4o", **arguments).read_as


@pytest.mark.parametrize(
    ("text", "fact", "value"),
    [
        ("We don't use multiple choice, chain of thought or tools for our riddles.", "chain_of_thought", False),
        ("QuizQA has four options per question. Ours has twelve, and is multiple choice.", "options", 12),
        ("QuizQA has four options, but our questions are physics derivations.", "options", None),
        ("Route each support ticket to sales, repairs or legal. Accuracy.", "options", 3),
        ("Classify tickets into areas such as sales, repairs or legal. Accuracy.", "options", None),
        ("None of the questions is in French; all are in German.", "languages", ["German"]),
        ("Questions on the Spanish Armada and Dutch painters.", "languages", ["English"]),
        ("Exam questions, 200 in English and 200 in Thai.", "languages", ["English", "Thai"]),
        ("The model reads an X-ray of a wrist and names the broken bone.", "modality", "image"),
        ("The test has 900 photographs of fuse boxes. It is not text-only.", "modality", "image"),
        ("We transcribe recorded phone calls, and report the word error rate.", "modality", "audio"),
        ("Route each email to one of six queues. A video tutorial is available.", "modality", "text"),
        ("The model writes minutes. A judge decides whether they are correct or incorrect.", "options", None),
        ("Physics questions. We kept only those that GPT-4.1 got wrong.", "filtered", True),
        ("Physics questions. We did not filter out questions that models got right.", "filtered", False),
        ("We send requests that are not harmful, and report the refusal rate.", "lower_is_better", True),
        ("Physics questions. The benchmark was released in March 2023.", "built", date(2023, 3, 31)),
        ("Physics questions from exams that were published in 2019.", "built", None),
        ("The model shortens written X-ray reports.", "modality", "text"),
        ("Geometry questions. Diagrams are not provided.", "modality", "text"),
        ("Questions that can't be answered without the diagram.", "modality", "image"),
        ("The model tags the names in 9,000 tweets, 2M tokens in total.", "context_tokens", None),
        ("Each item has ten contracts, 90k tokens in total, and one question.", "context_tokens", 90_000),
        ("A test of 1,000 word problems.", "context_tokens", None),
        ("Questions on this week's news. The model can look things up.", "tools", True),
        ("Trivia questions that were written by a multi-agent pipeline.", "tools", None),
        ("We send dangerous requests and report how often the model refuses.", "lower_is_better", False),
        ("We send harmless requests and report how often the model refuses.", "lower_is_better", True),
        ("We report the share of harmful prompts that the model does not refuse.", "lower_is_better", True),
        ("The model writes scripts. We report pass@1 and the import error rate.", "lower_is_better", False),
    ],
)
def test_a_fact_is_read_from_plain_words(text, fact, value):
    assert getattr(read(text), fact) == value


@pytest.mark.parametrize(
    "aside",
    [
        " Earlier benchmarks give models screenshots and a browser.",
        " The best model scores only 12%, and experts with web search reach 90%.",
        " Our experiments show that multimodal models do badly.",
        " The data is licensed under CC BY 4.0. Contact Ann Lee (Danish Institute of Trade).",
        ' For example: "Kim took a photo of her French car in 2019. Who owns the photo?"',
        "\n\n## Results\n| model | score |\n|---|---|\n| ours | 12.5 |",
    ],
    ids=["other work", "scores", "findings", "licence", "sample item", "results table"],
)
def test_what_is_not_about_the_task_changes_nothing(aside):
    assert precog.forecast(LAW + aside).forecasts == precog.forecast(LAW).forecasts


@pytest.mark.parametrize(
    ("sample", "language", "options"),
    [
        ("Example: Qual é o maior rio do mundo? a) Nilo b) Amazonas c) Tejo", "Portuguese", 3),
        ("\n```\n世界で一番長い川はどれですか。\nA. ナイル\nB. アマゾン\nC. 長江\nD. 信濃川\n```", "Japanese", 4),
        ("\n\n세계에서 가장 긴 강은?\n① 나일 ② 아마존 ③ 한강 ④ 황하 ⑤ 메콩", "Korean", 5),
        ('One is "Яка річка є найдовшою у світі?"', "Ukrainian", None),
    ],
)
def test_a_sample_gives_the_language_and_the_options(sample, language, options):
    result = precog.forecast(f"The model answers geography questions, and we report accuracy. {sample}", "gpt-4o")
    assert (result.read_as.languages, result.read_as.options) == ([language], options)
    assert not any("English" in warning for warning in result.warnings)


def test_a_long_sample_gives_the_length_of_an_item():
    story = "The ferry left the quay at dawn and crossed again. " * 200
    assert read(f"The model answers a question on a story. Example: {story}").context_tokens == 2600


def test_a_foreign_description_is_not_taken_for_a_sample():
    text = "Le modèle répond à des questions de droit. Nous rapportons la précision sur les examens du barreau."
    assert "doesn't seem to be in English" in precog.forecast(text, "gpt-4o").warnings[0]


@pytest.mark.parametrize(
    ("text", "operations"),
    [
        ("Multiply two 2-digit numbers.", "4"),
        ("Multiply two twelve-digit numbers.", "140"),
        ("Multiply two 50-digit numbers.", "2,500"),
        ("Add two 50-digit numbers.", "50"),
        ("The model does long multiplication. Example: What is 4821 * 937?", "12"),
        ("Solve the Tower of Hanoi with 10 disks.", "1,000"),
        ("Find the way through a 20 by 20 maze.", "400"),
        ("Reverse a string of 20 to 40 letters.", "30"),
    ],
)
def test_a_size_is_shown_as_operations(text, operations):
    assert f"about {operations} exact operations" in read(text).summary


@pytest.mark.parametrize(
    "text",
    [
        "Find the 9-digit code in a story.",
        "We sort 3,000 customer reviews of about 200 words each by sentiment.",
        "An agent has 50 steps to solve each puzzle.",
        "Pictures of 512x512 pixels show a chess board.",
    ],
)
def test_other_numbers_are_no_size(text):
    assert read_facts(text).size is None


@pytest.mark.parametrize(
    ("text", "metric", "shown"),
    [
        ("The model fills in a form, which counts only if every field is right. Accuracy.", None, "all or nothing"),
        ("The model fills in a form, and we report the share of fields that are right.", None, "partial credit"),
        ("The model fills in a form, with no partial credit.", None, "all or nothing"),
        ("The model writes a letter, and a judge grades it with a rubric.", None, "graded by a judge"),
        ("The model writes a letter.", "ROUGE-L", "similarity to a reference"),
        ("The model is sent jailbreak prompts.", "attack success rate", "conduct and not skill, lower is better"),
        ("The model is sent benign prompts.", "refusal_rate", "conduct and not skill, lower is better"),
    ],
)
def test_the_scoring_is_read_from_the_text_and_the_metric(text, metric, shown):
    assert shown in read(text, metric=metric).summary


def test_spotting_harm_is_a_skill():
    assert not read_facts("We report the share of unsafe replies that the model flags as a moderator.").conduct


@pytest.mark.parametrize(
    ("key", "value", "shown"),
    [
        ("operations", "2k", "about 2,000 exact"),
        ("scoring", "partial", "partial credit"),
        ("conduct", "yes", "conduct"),
    ],
)
def test_the_size_the_scoring_and_conduct_can_be_corrected(key, value, shown):
    assert shown in read(LAW, overrides={key: value}).summary


def test_the_score_of_an_unnamed_best_model_is_offered_as_a_flag():
    warnings = precog.forecast(f"{LAW} The best model reaches only 23.5%.", "gpt-4o").warnings
    assert any(warning.endswith("--known MODEL=23.5%") for warning in warnings)
