import pytest

from precog.judging import answers_match

RIGHT = [
    ("1250", "That comes to $1,250.00, in all."),
    ("18", "The answer is 18, since 9 eggs sell for 2 each."),
    ("193", '{"reasoning": "the answer is 5?", "answer": "600 - 407 = 193"}'),
    ("-3", "So the temperature is −3."),
    ("3", "Take 10-7 and you get 3"),
    ("0.75", "\\boxed{\\frac34}"),
    ("2500000", "The answer is 2.5 million."),
    ("Add them.\n#### 72", "#### Step 2\n#### 72"),
    ("12", "\\boxed{12 \\text{ cm}}"),
    ("12", "\\boxed{\\text{12}}"),
    ("5", "<think>The answer is 4.</think>It is 5."),
    ("(1, \\frac{1}{2})", "The answer is $\\left(1, 0.5\\right)$."),
    ("1, 2", "\\boxed{2, 1}"),
    ("4:30", "They meet at 4:30."),
    ("None", "This cannot be determined from the information given."),
    ("Paris", "The answer is Paris."),
    ("E", "I think the answer is (E), not A."),
    ("B", "Option2: the second"),
    ("A", "The answer is A because a magnet attracts iron."),
    ("C", "A tricky one. I would choose C."),
    ("B", "b"),
]
WRONG = [
    ("3", "\\boxed{\\frac{3}{4}}"),
    ("3", "The answer is 3 or 4."),
    ("3", "The answer is 3/4."),
    ("1", "#### Step 1\nI can't do this."),
    ("4:30", "They meet at 4:45."),
    ("30", "They meet at 4:30."),
    ("1e-20", "\\boxed{10^{-21}}"),
    ("(1, 2)", "\\boxed{(2, 1)}"),
    ("[1, 2)", "\\boxed{(1, 2)}"),
    ("1, 2, 3", "\\boxed{1, 2}"),
    ("None", "The answer is 12."),
    ("Paris", "The answer is not Paris."),
    ("A", "The answer is a magnet."),
    ("I", "I don't know."),
    ("A", "The answer is A or B."),
    ("5", "<think>The answer is 5"),
    ("5", "\\boxed{\\frac{5}{0}}"),
]


@pytest.mark.parametrize(("reference", "response"), RIGHT)
def test_right_answers(reference, response):
    assert answers_match(reference, response)


@pytest.mark.parametrize(("reference", "response"), WRONG)
def test_wrong_answers(reference, response):
    pytest.importorskip("math_verify")
    assert not answers_match(reference, response)


def test_symbolic_maths():
    pytest.importorskip("math_verify")
    assert answers_match("2\\sqrt{3}", "\\boxed{\\sqrt{12}}") and answers_match("x^2+2x+1", "\\boxed{(x+1)^2}")
    assert not answers_match("2\\sqrt{3}", "\\boxed{2}") and not answers_match("2", "\\boxed{2\\sqrt{3}}")
