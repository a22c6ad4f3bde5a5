import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from precog.judging import read_choice, read_score, read_verdict

VERDICTS = {
    "correct": [
        "correct",
        "Yes.",
        "Correct. The student's step 2 is wrong, but it cancels.",
        "The student got the correct answer.",
        "It isn't incorrect.",
        "Grade: CORRECT. No upgrade: incorrect units were not used.",
        "Is it incorrect? No, the answer is correct.",
        '{"is_correct": true, "reason": "Verdict: incorrect would be unfair"}',
        "<verdict>Correct</verdict>",
        "Ｃｏｒｒｅｃｔ",
        "### Verdict\nCorrect",
    ],
    "incorrect": [
        "That is not entirely correct.",
        "NOT_CORRECT",
        "Correct answer is 12, so the student is wrong",
        "The approach is correct, but the final answer is incorrect.",
        "The student did not give the correct answer.",
        "I don't think the answer is correct.",
        "Verdict: correct\nWait, the sign differs.\nFinal verdict: in\u200bcorrect",
        "{'correct': 0}",
        "Correct: no",
        "[THINK]looks correct[/THINK]Wrong",
    ],
    None: [
        None,
        "Reply with 'Correct' or 'Incorrect'.",
        "<think>This seems correct, but",
        "I can't tell whether it is correct.",
        "The correct answer is 14.",
        '{"reason": "the answer is correct"}',
        "The first step is correct.\nVerdict: unclear",
        "Correctness is hard to judge.",
    ],
}
SCORES = {
    4: [
        "4",
        "4.\nIt misses 2 points.",
        "**Score (1-5):** 4",
        "On a 1-5 scale I would give this summary a 4.",
        "Overall score: 4\nFluency score: 5",
        "It has 3 parts. Score: 2. On reflection, score: 4",
        "A solid 4/5.",
        '{"reason": "score: 1 is too harsh", "rating": "4"}',
        "Rating: four",
    ],
    4.5: ["Score: 4.5", "\\boxed{4.5}", "Note. Score: 4,5/5"],
    None: [
        "Score: -1",
        "Score: 3-4",
        "Score: 4/10",
        "Score: 45",
        "Rate it on a scale of 1 to 5.",
        "1. Read the text.\n2. Weigh the claims.",
        "3 out of 5 claims are supported",
        "<think>Score: 3",
        "Score: N/A, since 2 parts are missing",
    ],
}
CHOICES = {
    "A": ["a", "Output (a)", "A is better than B.", "Response B is worse.", '{"winner": "model_a"}', "[[A>>B]]"],
    "B": [
        "B.",
        "At first [[A]], but on balance: [[B]]",
        "Verdict: Assistant B",
        "A close call, but I prefer B.",
        "Both are equally good in style, but Response B is better.",
        "Use [[A]] or [[B]]. My choice is B",
    ],
    "tie": ["Tie", "[[C]]", "[[A=B]]", "It is a tie.", "Neither is better."],
    None: [
        "",
        "A good question.",
        "Verdict: A/B",
        "[[A]] or [[B]]",
        "I can't say whether A is better.",
        "<think>[[A]]",
    ],
}


def cases(table):
    return [(text, expected) for expected, texts in table.items() for text in texts]


@pytest.mark.parametrize(("text", "expected"), cases(VERDICTS))
def test_verdicts(text, expected):
    assert read_verdict(text) == expected


@pytest.mark.parametrize(("text", "expected"), cases(SCORES))
def test_scores(text, expected):
    assert read_score(text, 1, 5) == expected


@pytest.mark.parametrize(("text", "expected"), cases(CHOICES))
def test_choices(text, expected):
    assert read_choice(text) == expected


PIECES = [
    "Score:",
    "Verdict:",
    "\\boxed{",
    "}",
    "[[",
    "]]",
    "A",
    " ",
    "\n",
    "4",
    "/",
    ".",
    '{"score":',
    '"',
    "not",
    "correct",
]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4)).map("".join))
def test_any_reply_can_be_read(text):
    assert read_verdict(text) in ("correct", "incorrect", None)
    assert read_choice(text) in ("A", "B", "tie", None)
    assert (score := read_score(text, 1, 5)) is None or 1 <= score <= 5
