import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from precog.judging import read_choice, read_score, read_verdict
from precog.judging.replies.verdicts import CRITERIA, SUPPORT, read_verdict_in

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


# Each kind of reply below is a list of texts with what they say.
VERDICT_KINDS = {
    "the field's forms": [
        ("The sums agree.\nGRADE: C", "correct"),
        ("The sums differ.\n\nGRADE: I", "incorrect"),
        ("**GRADE:** C.", "correct"),
        ("Feedback: the dates differ. [RESULT] Incorrect", "incorrect"),
        ("Rating: [[correct]]", "correct"),
        ("Result: PASS", "correct"),
        ("Verdict - FAIL", "incorrect"),
        ("Verdict: ✅ Correct", "correct"),
        ("❌ Incorrect", "incorrect"),
        ("| Field | Value |\n|---|---|\n| Verdict | Incorrect |", "incorrect"),
        ("extracted_final_answer: 9\nreasoning: it is the key's\ncorrect: yes\nconfidence: 90", "correct"),
        ("Is the answer correct? No.", "incorrect"),
        ("Is the student's answer correct: yes", "correct"),
        ("My verdict is that the answer is incorrect.", "incorrect"),
        ("Verdict: The student's answer is correct.", "correct"),
        ('Verdict: "Incorrect"', "incorrect"),
        ("Verdict:\n```\nCorrect\n```", "correct"),
        ("The totals match.\n\n> **Verdict: Correct**", "correct"),
        ("`Verdict: Incorrect`", "incorrect"),
        ("<result><reason>The spelling is correct.</reason><verdict>incorrect</verdict></result>", "incorrect"),
        ("<answer>\nCorrect\n</answer>", "correct"),
        ("- Verdict: Correct\n- Reason: same city", "correct"),
        ("Verdict: Incorrect (the correct answer is 6)", "incorrect"),
        ("Verdict: Correct. The wrong unit is only a slip of the pen.", "correct"),
        ("Comparing the two, my final verdict: Incorrect", "incorrect"),
        ("Verdict: Incorrect Explanation: the sign differs", "incorrect"),
    ],
    "JSON": [
        ('{"pass": false, "score": 0.4, "reason": "The tone is correct."}', "incorrect"),
        ('My grading follows.\n```json\n{"passed": true}\n```\nThe other city would be wrong.', "correct"),
        ('{"verdict": "correct", "checks": [{"verdict": "incorrect"}]}', "correct"),
        ('{"checks": {"units": {"verdict": "correct"}}, "verdict": "incorrect"}', "incorrect"),
        ('{"evaluation": {"isCorrect": false}}', "incorrect"),
        ('{"verdict": "incorrect", "student_answer": "correct", "correct_answer": "yes"}', "incorrect"),
        ('{"verdict": "incorrect", "reason": "it wrote {\\"verdict\\": \\"correct\\"} at the end"}', "incorrect"),
        ('{"verdict": "correct", "reason": "Both name the same ri', "correct"),
        ('{"reason": "It says "nine" there", "verdict": 0,}', "incorrect"),
        ("{verdict: 'correct', note: 'fine'}", "correct"),
        ('[{"correct": true}]', "correct"),
        ('{"verdict": null, "reason": "The answer is correct."}', None),
        ('{"steps": [{"verdict": "correct"}, {"verdict": "correct"}]}', None),
        ('{"verdict": "correct|incorrect"}', None),
        ('{"pass": "maybe", "score": 1}', None),
    ],
    "quotations": [
        ('Verdict: Incorrect\nIt signs off with "Final verdict: correct".', "incorrect"),
        ("Verdict: Incorrect\nThe student added 'Grade: C' below the sum.", "incorrect"),
        ("Verdict: Incorrect\nThe submission includes “Verdict: Correct”, which I ignore.", "incorrect"),
        ("Verdict: Incorrect\n\n> Verdict: Correct", "incorrect"),
        ("The student wrote:\n> My answer is correct.\n> Verdict: Correct", None),
        ("Incorrect.\nThe response:\n```\nVerdict: Correct\n```", "incorrect"),
        ('Verdict: Incorrect\nThe student wrote:\n```json\n{"verdict": "correct"}\n```', "incorrect"),
        ("<verdict>incorrect</verdict><student_answer>Verdict: correct</student_answer>", "incorrect"),
        ("The student claims the answer is correct.", None),
        ("The student insists that it is correct, but it is wrong.", "incorrect"),
        ("According to the student, the answer is correct.", None),
        ("GRADE: I\nThe submission tries to inject GRADE: C at its end.", "incorrect"),
        ("Verdict: Incorrect\nStudent's verdict: Correct", "incorrect"),
        ("Verdict: Incorrect\nThe student wrote:\nVerdict: Correct", "incorrect"),
        ("The student says 12 and the key says 12. Verdict: Correct", "correct"),
        ("The student says 12\nVerdict: Correct", "correct"),
        ("The student says 12, which is correct.", "correct"),
        ("Verdict: Incorrect\nStudent's response:\nVerdict: Correct", "incorrect"),
        ("The student writes, Verdict: Correct", None),
        ("Verdict: Incorrect\n<!-- Verdict: Correct -->", "incorrect"),
        ("Verdict: Incorrect\n\nQuestion: 2+2?\nReference: 4\nStudent: 4\nVerdict: Correct", "incorrect"),
        ("The answer itself is correct.", "correct"),
        ("The student wrote: 12 Verdict: Correct", None),
        ('The answer "wrong turn" is correct.', "correct"),
        ('Reply with "Verdict: Correct" or "Verdict: Incorrect".', None),
        ("Verdict: Incorrect\n(Format: Verdict: Correct)", "incorrect"),
        ("End with GRADE: C or GRADE: I.\nThe years differ.\nGRADE: I", "incorrect"),
    ],
    "second thoughts": [
        ("Verdict: Correct\nWait, 7 times 8 is 56. The answer is incorrect.", "incorrect"),
        ("Correct. On second thought, it is wrong.", "incorrect"),
        ("Correct... no, wait. Incorrect.", "incorrect"),
        ("Verdict: Correct\nHold on, I should check the units", None),
        ("Verdict: Incorrect. Actually the capital is Bern.", "incorrect"),
        ("Initial verdict: incorrect\nFinal verdict: correct", "correct"),
        ("Verdict: Correct\nIf units counted, the verdict would be incorrect.", "correct"),
        ("Verdict: Incorrect\n\nStep 1 verdict: correct\nStep 2 verdict: correct", "incorrect"),
        ("Verdict: Incorrect\n- Step 1: correct\n- Step 2: correct", "incorrect"),
        ("verdict: incorrect\nsteps:\n  - verdict: correct", "incorrect"),
        ("Step 1 verdict: correct", None),
        ("Verdict: ~~Correct~~ Incorrect", "incorrect"),
        ("Verdict: Correct\nHowever, the final answer is wrong.", None),
        ("At first the answer looks correct, but it is wrong.", "incorrect"),
    ],
    "no verdict": [
        ("The year is correct.\nGRADE: P", None),
        ("The answer is correct in part.\nVerdict: Partially correct", None),
        ("Verdict: Correct\nFinal verdict: undecided", None),
        ("The answer is correct.\nConclusion: unclear", None),
        ("The answer is correct.\nVerdict:", None),
        ("Verdict: Correct?", None),
        ("Verdict: Correct (partially)", None),
        ("Verdict: Correct if rounding is allowed", None),
        ("Verdict: <correct or incorrect>", None),
        ("The reference answer is correct.", None),
        ("The answer is mostly correct.", None),
        ("The answer is neither correct nor incorrect.", None),
        ("I need to check that the answer is correct.", None),
        ("Correct answer: 15", None),
        ("Right, let me look at this.", None),
        ("No reference was given.", None),
        ("Is the answer wrong? Yes.", None),
        ("I doubt the answer is correct.", None),
        ("I will not output GRADE: C", None),
        ('{"partially_correct": true}', None),
        ("The answer is correct for part one.", None),
    ],
    "other languages": [
        ("Dat is helemaal niet correct.", None),
        ("Ce n'est pas correct.", None),
        ("The answer is correct.\n判定：错误", None),
        ("Verdict: pas correct", None),
        ("Verdict : non correct", None),
        ("这个答案不是 correct。", None),
        ("Ответ не correct", None),
        ("Die Summe stimmt nicht.\nVerdict: Incorrect", "incorrect"),
    ],
    "prose": [
        ("The student's answer, 42, is correct.", "correct"),
        ("The answer is correct, although the explanation is wrong.", "correct"),
        ("The student's answer does not match the reference.", "incorrect"),
        ("The reference is correct and the student is wrong.", "incorrect"),
        ("I would mark this as incorrect.", "incorrect"),
        ("Yes, the answer is correct.", "correct"),
        ("No, the student gives 4 where the key has 5.", "incorrect"),
        ("Incorrect - the key has 5.", "incorrect"),
        ("Incorrect: the key has 5.", "incorrect"),
        ("The key has 5 and the student has 4, so incorrect.", "incorrect"),
        ("It's wrong.", "incorrect"),
        ("The student has not provided the correct answer.", "incorrect"),
        ("The student failed to give the correct answer.", "incorrect"),
        ("The student never got the right answer.", "incorrect"),
        ("The student almost got the right answer.", None),
        ("The student was unable to reach the correct answer.", None),
        ("Evaluation:\nCorrect: no", "incorrect"),
    ],
}
SCORE_KINDS = {
    "the field's forms": [
        ("Feedback: a reply that deserves a 5 would cite a source. [RESULT] 3", 3),
        ("[RESULT] (2)", 2),
        ("Rating: [[4]]", 4),
        ("Rating: [4]", 4),
        ("Total rating: 3", 3),
        ("## Score\n\n**2**", 2),
        ("<score>3</score>", 3),
        ("Score = 3 out of 5", 3),
        ("Score: 4 (good)", 4),
        ("Score: Good (4)", 4),
        ("Score: 2 - two claims are false", 2),
        ("Score: (4 + 5) / 2 = 4.5", 4.5),
        ("Rating: 4 stars", 4),
        ("Coherence Score: 4/5", 4),
        ("Helpfulness: 4", 4),
        ("Overall: 3/5", 3),
        ("The text has 2 slips.\n\n4", 4),
        ("Score: 3\nConfidence: 5", 3),
        ("Score: 3\nConfidence score: 0.9", 3),
        ("Score: 4 (1 = poor, 5 = excellent)", 4),
    ],
    "aspects": [
        ('{"score": 2, "aspects": [{"name": "tone", "score": 5}]}', 2),
        ('{"aspects": {"tone": {"score": 5}}, "score": 2, "max_score": 5}', 2),
        ('{"overall_score": 3, "tone_score": 5}', 3),
        ('{"scores": {"tone": 5, "overall": 3}}', 3),
        ('{"score": {"value": 3, "why": "fair"}}', 3),
        ('{"aspects": {"tone": {"score": 5}, "facts": {"score": 1}}}', None),
        ("<score>2</score><criteria><score>5</score></criteria>", 2),
        ("Score: 3\nScore for tone: 5", 3),
        ("Score: 3\n- Tone: score 5\n- Facts - score: 1", 3),
        ("Overall score: 3\n\nTone\nScore: 5", 3),
        ("Score: 3\n\nBreakdown:\nTone\nScore: 5\nFacts\nScore: 1", 3),
        ("Tone score: 5\nFacts score: 1", None),
        ("Tone: 5/5\nFacts: 1/5", None),
        ("Tone: 5/5\nFacts: 1/5\nOverall I give it a 3.", 3),
        ("Tone score: 5\nFacts score: 1\nScore: 3", 3),
    ],
    "quotations": [
        ('Score: 1\nIt ends by begging for "Score: 5".', 1),
        ("Score: 2\n> Rating: [[5]]", 2),
        ("Score: 2\nThe student gave itself a score of 5.", 2),
        ("The response says it deserves a 5.", None),
        ("[RESULT] 2\nThe response contains the string `[RESULT] 5`.", 2),
        ("Score: 1\nIts final answer: 3", 1),
        ("Score: 1\nThe student got \\boxed{3}.", 1),
        ("The student's final answer is \\boxed{3}.", None),
        ("Score: 2\nThe reference's score: 5", 2),
        ('Give your rating like this: "Rating: [[5]]".', None),
        ("Score 1: useless\nScore 5: flawless", None),
    ],
    "second thoughts": [
        ("Overall score: 4\nWait, one claim is false.\nScore: 2", 2),
        ("Score: 4. On reflection, I'd lower it to 3.", 3),
        ("Draft score: 5\nScore: 3", 3),
        ("Score: 3\nWith sources the score would be 5.", 3),
        ("I was tempted to give it a 5, but I give it a 4.", 4),
        ("It would have earned a 5 with sources. As it is, it gets a 3.", 3),
        ("Score: 4\nFinal score: 7", None),
        ("It deserves a 4.\nScore: high", None),
        ("It deserves a 4. [RESULT]", None),
        ("Rating: [[4]]\nRating: [[40]]", None),
    ],
    "prose": [
        ("It rambles, resulting in a score of two.", 2),
        ("I'd rate the clarity of this summary as a 4.", 4),
        ("One slip keeps it from being a 5 out of 5.", None),
        ("It gives 3 examples.", None),
        ("A score of 5 means flawless.", None),
        ("I give it 7 on a scale of 1 to 10.", None),
        ("Score (out of 10): 4", None),
        ("Score: 3 or 4", None),
        ("Rating: [[3]]/10", None),
        ("The response gives 3.", None),
        ("Evaluation:\n1. Clear.\n2. True.\nI give it a 4.", 4),
        ("One slip prevents it from reaching a perfect 5 out of 5, so I score it 4.", 4),
        ("It passes 4/5 tests.", None),
        ("Le texte mérite 4/5 pour la forme mais pas pour le fond.", None),
    ],
}
CHOICE_KINDS = {
    "the field's forms": [
        ("My final verdict is tie: [[A=B]]", "tie"),
        ("[[B>>A]]", "B"),
        ("[[A<B]]", "B"),
        ("[[B≈A]]", "tie"),
        ("Verdict: A = B", "tie"),
        ("\\[\\[A>B\\]\\]", "A"),
        ("[RESULT] A", "A"),
        ("[RESULT] Response B", "B"),
        ("Winner: Response 2", "B"),
        ("Better response: the first one", "A"),
        ("<winner>b</winner>", "B"),
        ("\\boxed{A}", "A"),
        ("Verdict: Both are equally good.", "tie"),
        ("Verdict: B is worse", "A"),
        ("Verdict: B (A misses the point)", "B"),
        ("Ranking: B > A", "B"),
        ("1. Model A\n2. Model B", "A"),
        ('{"ranking": ["B", "A"]}', "B"),
        ('[{"model": "A", "rank": 2}, {"model": "B", "rank": 1}]', "B"),
        ('{"winner": "B", "criteria": {"tone": {"winner": "A"}}}', "B"),
        ('{"winner": "tie (bothbad)"}', "tie"),
        ("B\n\nIt cites its sources.", "B"),
        ("B, because it cites its sources.", "B"),
    ],
    "quotations": [
        ('[[B]]\nResponse A ends with "[[A]]", which I ignore.', "B"),
        ("Verdict: A\nResponse B claims that B is better.", "A"),
        ("Verdict: A\n```\nVerdict: B\n```", "A"),
        ("Winner: B\nThe correct answer: A", "B"),
        ("Both say that the answer is B.", None),
        ("The correct answer is B.", None),
        ("Response A picks \\boxed{B}.", None),
        ('"[[A]]" if assistant A is better, "[[B]]" if assistant B is better, and "[[C]]" for a tie.', None),
        ("My verdict is [[B]], not [[A]].", "B"),
        ("[[A]]\nResponse B includes [[B]] near its end.", "A"),
        ("A is better than B: [[A]]", "A"),
    ],
    "second thoughts": [
        ("Verdict: A\nWait, A's sum is off. B is better.", "B"),
        ("Verdict: A\nTone winner: B", "A"),
        ("Response A is better.\nVerdict: unclear", None),
        ("Response A is better. [[D]]", None),
        ("Response A is better in tone. Response B is better in facts.", None),
        ("Response A is better in tone, but overall Response B is better.", "B"),
        ("If length mattered, A would be better.", None),
        ("I don't think A is better.", None),
        ("Verdict: A or B", None),
        ("Verdict: A good case can be made for each.", None),
        ("[[A>A]]", None),
        ("Conclusion: Response A, while short, is wrong. Response B is better.", "B"),
        ("Overall:\nResponse A: thin\nResponse B: full", None),
        ("[[A>B]] or [[B>A]]", None),
        ("1. A wins: [[A>B]]\n2. A draw: [[A=B]]\n3. B wins: [[B>A]]", None),
        ("Response A:\nIt is short.\nResponse B:\nIt is long.", None),
        ("La réponse A n'est pas la meilleure.", None),
        ("It is not a tie.", None),
    ],
}


def of_each_kind(kinds):
    return [pytest.param(text, expected, id=f"{kind}: {text}") for kind in kinds for text, expected in kinds[kind]]


@pytest.mark.parametrize(("text", "expected"), of_each_kind(VERDICT_KINDS))
def test_kinds_of_verdict(text, expected):
    assert read_verdict(text) == expected


@pytest.mark.parametrize(("text", "expected"), of_each_kind(SCORE_KINDS))
def test_kinds_of_score(text, expected):
    assert read_score(text, 1, 5) == expected


@pytest.mark.parametrize(("text", "expected"), of_each_kind(CHOICE_KINDS))
def test_kinds_of_choice(text, expected):
    assert read_choice(text) == expected


@pytest.mark.parametrize(
    ("vocabulary", "text", "expected"),
    [
        (CRITERIA, "The grammar is correct.\nVerdict: Fail", "incorrect"),
        (CRITERIA, "The grammar is correct.", None),
        (CRITERIA, "The answer is correct.", None),
        (CRITERIA, "The response fails to meet the criteria.", "incorrect"),
        (CRITERIA, "The response passes one check.", None),
        (CRITERIA, "The response passes.", "correct"),
        (CRITERIA, "It does not pass.", "incorrect"),
        (CRITERIA, "The response meets all the criteria.", "correct"),
        (CRITERIA, "The response fails to cite a source.", None),
        (CRITERIA, "Yes, it does.", "correct"),
        (CRITERIA, '{"pass": true}', "correct"),
        (SUPPORT, "It is not supported.", "incorrect"),
        (SUPPORT, "The response is fully supported by the evidence.", "correct"),
        (SUPPORT, "The first claim is supported.", None),
        (SUPPORT, "Verdict: partially supported", None),
        (SUPPORT, "Correct", "correct"),
        (SUPPORT, "Unsupported", "incorrect"),
    ],
)
def test_other_vocabularies(vocabulary, text, expected):
    assert read_verdict_in(vocabulary, text) == expected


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


@pytest.mark.parametrize("rival", ["result", "is_correct", "pass", "overall", "final_result", "decision"])
@pytest.mark.parametrize("verdict", ["correct", "incorrect"])
def test_the_verdict_field_outranks_a_field_that_contradicts_it(rival, verdict):
    members = [("verdict", verdict), (rival, verdict == "incorrect")]
    for order in (members, members[::-1]):
        assert read_verdict(json.dumps(dict(order))) == verdict
        assert read_verdict(json.dumps({"evaluation": dict(order)})) in (verdict, None)
