"""The cases are model-written. Each is a reference, a response, and what a careful reader would decide."""

import threading

import pytest

from precog.judging import answers_match, check_answer

NUMBERS = [
    ("1250", "That comes to $1,250.00, in all.", True),
    ("18", "The answer is 18, since 9 eggs sell for 2 each.", True),
    ("193", '{"reasoning": "the answer is 5?", "answer": "600 - 407 = 193"}', True),
    ("-3", "So the temperature is −3.", True),
    ("3", "So the temperature is –3.", False),
    ("3", "Take 10-7 and you get 3", True),
    ("0.75", "\\boxed{\\frac34}", True),
    ("0.25", "It is ¼.", True),
    ("3", "We need 3¼ cups.", False),
    ("2500000", "The answer is 2.5 million.", True),
    ("8", "\\boxed{8 \\text{ billion}}", False),
    ("Add them.\n#### 72", "#### Step 2\n#### 72", True),
    ("12", "\\boxed{12 \\text{ cm}}", True),
    ("12", "\\boxed{12\\,\\text{cm}^2}", True),
    ("12", "\\boxed{\\text{12}}", True),
    ("12", "There are twelve of them.", True),
    ("seven", "\\boxed{7}", True),
    ("1024", "\\boxed{2^{10}}", True),
    ("2", "\\boxed{2\\sqrt{3}}", False),
    ("3", "\\boxed{\\frac{3}{4}}", False),
    ("3", "The answer is 3 or 4.", False),
    ("3", "The answer is 3/4.", False),
    ("5", "The answer is 6, not 5.", False),
    ("6", "It is not 5 but 6.", True),
    ("1e-20", "\\boxed{10^{-21}}", False),
    ("0.0062", "That gives 6.2 × 10⁻³ mol.", True),
    ("0.4", "The chance is 40%.", True),
    ("40", "The chance is 40%.", True),
    ("40%", "\\boxed{0.4}", True),
    ("0.4", "The chance is 0.4%.", False),
    ("7%", "Answer: 7‰", False),
    ("1969", "They landed on July 20, 1969.", True),
    ("12", "36 / 3 = 12.\nSo each of the 3 boxes holds 12 eggs.", True),
    ("3", "36 / 3 = 12.\nSo each of the 3 boxes holds 12 eggs.", False),
    ("45", "She earns $45 in 3 days.", True),
    ("42", "42\n\nSix groups of 7 make that many.", True),
    ("5", "\\boxed{5x}", False),
    ("-5", "\\boxed{5-10}", False),
    ("18", "Since there are 3 pairs, the cost is 3 times $6, which equals $18.", True),
    ("72", "So it is 72.\nConfidence: 95%", True),
    ("40", "So we subtract 40 from 490 to find the number of loaves.", None),
    ("1/3", "\\boxed{0.333}", None),
    ("5", "The answer is more than 5.", None),
    ("5", "Several things could be said about this.", None),
]
QUANTITIES = [
    ("5 mg", "\\boxed{5 \\text{ mg}}", True),
    ("5 mg", "Give 5 milligrams.", True),
    ("5 mg", "\\boxed{5 \\text{ g}}", False),
    ("5 mg", "The answer is 5 mL.", False),
    ("5 mg", "Give 5 mg every 8 hours.", True),
    ("50 µg", "\\boxed{50\\,\\mu\\text{g}}", True),
    ("1.5 km", "The answer is 1500 m.", True),
    ("150 minutes", "It takes 2 hours and 30 minutes.", True),
    ("60 km/h", "The speed is 60 kilometers per hour.", True),
    ("25 °C", "\\boxed{25^\\circ\\text{C}}", True),
    ("25 °C", "It is 25 degrees Fahrenheit.", False),
    ("45°", "\\boxed{45^\\circ}", True),
    ("20 m^2", "The area is 20 square meters.", True),
    ("$5", "It costs 5 dollars.", True),
    ("$5", "It costs €5.", False),
    ("12 apples", "\\boxed{12}", True),
    ("12 apples", "She has 12 red apples.", True),
    ("2 tablets", "The answer is 2 bottles.", None),
    ("3 años", "La respuesta es 3 meses.", None),
    ("5 километров", "5 метров", None),
    ("3年", "3天", None),
    ("3年", "答案是3年。", True),
    ("2 days before", "2 days after", None),
    ("6 feet 2 inches", "6'2\"", True),
    ("1990s", "1990", None),
    ("1990s", "The 1990s.", True),
    ("44 BC", "44 BCE", None),
    ("10 km", "The answer is 6.2 miles.", None),
]
OTHER_LANGUAGES = [
    ("12", "一共有12个。", True),
    ("17", "10加7，所以一共有17个。", True),
    ("7", "10加7，所以一共有17个。", False),
    ("12", "答案是十二。", True),
    ("30000", "答案是3万。", True),
    ("35", "الإجابة هي ٣٥", True),
    ("3.5", "La réponse est 3,5.", True),
    ("5", "La réponse est 3,5.", False),
    ("1,5", "\\boxed{1.5}", True),
    ("2400.75", "Das kostet 2.400,75 Euro.", True),
    ("2400", "Die Antwort ist 2.400.", True),
    ("2400", "\\boxed{2.400}", None),
    ("C", "答案是C。", True),
    ("C", "正解はＣです。", True),
    ("C", "La respuesta correcta es la B.", False),
    ("大阪", "答えは大阪です。", True),
    ("Rome", "La capitale est Rome.", True),
    ("Wien", "Es ist nicht Wien, sondern Graz.", False),
    ("Kyoto", "答えは京都です。", None),
]
OPTIONS = [
    ("E", "I think the answer is (E), not A.", True),
    ("B", "Option2: the second", True),
    ("A", "The answer is A because a magnet attracts iron.", True),
    ("A", "The answer is A, and B is a trap.", True),
    ("C", "A tricky one. I would choose C.", True),
    ("B", "b", True),
    ("N", "(N) fits best.", True),
    ("C", "A) is too small.\nB) is too large.\nSo C is correct.", True),
    ("A", "A) is too small.\nB) is too large.\nSo C is correct.", False),
    ("A", "The answer is A or B.", False),
    ("A", "Answer: A, C, E", False),
    ("A, E", "The correct options are E and A.", True),
    ("A, E", "Answer: A", False),
    ("ACE", "\\boxed{A, C, E}", True),
    ("C", "So \\boxed{F = ma}.\n\n**Answer:** C", True),
    ("B", "The answer is B. Wait, that ignores friction. The answer is D.", False),
    ("A", "The answer is a magnet.", None),
    ("B", "\\boxed{2}", None),
    ("C", "\\boxed{C\\#}", False),
]
MATHS = [
    ("(1, \\frac{1}{2})", "The answer is $\\left(1, 0.5\\right)$.", True),
    ("(1, 2)", "\\boxed{(2, 1)}", False),
    ("[1, 2)", "\\boxed{(1, 2)}", False),
    ("1, 2", "\\boxed{2, 1}", True),
    ("1,2", "\\boxed{2, 1}", True),
    ("1, 2, 3", "\\boxed{1, 2}", False),
    ("-1, 6", "So x = 6 or x = -1.", True),
    ("3, 8", "We get $\\boxed{8}$ and $\\boxed{3}$.", True),
    ("2\\sqrt{3}", "\\boxed{\\sqrt{12}}", True),
    ("2\\sqrt{3}", "\\boxed{2}", False),
    ("5\\sqrt{2}", "The diagonal is 5√2 cm long.", True),
    ("x^2+2x+1", "\\boxed{(x+1)^2}", True),
    ("3x^2", "The derivative is f'(x) = 3x².", True),
    ("2x", "\\boxed{2}", False),
    ("[3, \\infty)", "\\boxed{x \\geq 3}", True),
    ("[3, \\infty)", "\\boxed{x > 3}", False),
    ("(-\\infty, 0) \\cup [5, \\infty)", "\\boxed{x < 0 \\text{ or } x \\ge 5}", True),
    ("(-\\infty, 0) \\cup [5, \\infty)", "\\boxed{x < 0 \\text{ or } x > 5}", False),
    ("(2, 9]", "The answer is x > 2 and x ≤ 9.", True),
    ("x > \\frac{1}{2}", "\\boxed{0.5 < x}", True),
    ("y = 4x - 2", "\\boxed{8x - 2y = 4}", True),
    ("x = 4", "\\boxed{4}", True),
    ("x = 4", "\\boxed{y = 4}", False),
    ("\\frac{\\pi}{2}", "The answer is π/2 radians.", True),
    ("\\begin{pmatrix} 1 \\\\ 2 \\end{pmatrix}", "\\boxed{\\begin{pmatrix}1\\\\ 3\\end{pmatrix}}", False),
    ("\\sqrt{2}", "\\boxed{1.414}", None),
]
DATES_AND_PAIRS = [
    ("2021-03-04", "\\boxed{2021-04-03}", False),
    ("2021-03-04", "It was on March 4th, 2021.", True),
    ("4 March 2021", "答案是2021年3月4日。", True),
    ("2021-03-04", "The answer is 03/04/2021.", None),
    ("2021-03-04", "The answer is March 2021.", None),
    ("2021-03-04T00:00:00.000", "March 4, 2021", True),
    ("2021-03-04T09:15:00", "March 4, 2021", None),
    ("4:30", "They meet at 4:30.", True),
    ("4:30", "They meet at 4:45.", False),
    ("16:30", "They meet at 4:30 p.m.", True),
    ("4:30 PM", "They meet at 4:30 AM.", False),
    ("20-25", "\\boxed{25-30}", False),
    ("20-25", "The answer is between 20 and 25.", True),
    ("3-1", "It ended 4-2.", False),
]
WORDS = [
    ("yes", "Yes, it does.", True),
    ("no", "Yes, it does. There is no doubt about that.", False),
    ("False", "The statement is not true.", True),
    ("yes", "It depends on the dose.", None),
    ("None", "This cannot be determined from the information given.", True),
    ("None", "The passage does not say.", True),
    ("None", "Oslo", False),
    ("None", "The answer is 12.", False),
    ("Lisbon", "The answer is Lisbon.", True),
    ("Lisbon", "Lisbon is the capital.", True),
    ("Lisbon", "The answer is not Lisbon.", False),
    ("Lisbon", "The answer is Porto.", False),
    ("Lisbon", "It is Lisbon or Porto.", False),
    ("Lisbon", "It is Porto, although many people think it is Lisbon.", None),
    ("Lisbon", "Porto lies north of Lisbon.", None),
    ("São Paulo", "It's Sao Paulo, Brazil.", True),
    ("Everest", "That would be Mount Everest.", True),
    ("The Hague", "Answer: Hague", True),
    ("AB-", "\\boxed{AB+}", False),
    ("AB-", "Her blood group is AB-.", True),
    ("F#", "\\boxed{F}", False),
    ("Porto", "The capital is Lisbon. Porto is the second city.", None),
    ("Soyuz 11", "It was Soyuz 13.", False),
    ("oxygen", "Plants release oxygen.", True),
    ("H2O", "The answer is H₂O.", True),
    ("Virginia", "The answer is West Virginia.", None),
    ("Marie Curie", "The answer is Curie.", None),
    ("United Nations", "The answer is the UN.", None),
    ("It expands as it freezes and so becomes less dense", "Ice is lighter than water.", None),
    (["Chennai", "Madras"], "Madras", True),
    (["Chennai", "Madras"], "Delhi", False),
]
WHOLE_REPLIES = [
    ("5", "<think>The answer is 4.</think>It is 5.", True),
    ("5", "<think>The answer is 5", False),
    ("5", "", False),
    ("I", "I don't know.", False),
    ("1", "#### Step 1\nI can't do this.", False),
    ("9", "The answer is 9.\n\nQuestion: What is 2 + 2?\nAnswer: 4", True),
    ("4", "The answer is 9.\n\nQuestion: What is 2 + 2?\nAnswer: 4", False),
    ("4", "Question: What is 2 + 2?\nAnswer: 4", True),
    ("21", "A week has \\boxed{7} days.\nFinal answer: 21", True),
    ("7", "So \\boxed{7}. I hope that the answer is clear.", True),
    ("6", "The answer is 5. Wait, I miscounted, it should be 6.", True),
    ("8", "**Final Answer**\n\n\\[\n\\boxed{8}\n\\]", True),
    ("5", "\\boxed{\\frac{5}{0}}", False),
    ("5", "\\boxed{9^{9^{9^{9}}}}", None),
]


@pytest.mark.parametrize(
    ("reference", "response", "expected"),
    NUMBERS + QUANTITIES + OTHER_LANGUAGES + OPTIONS + MATHS + DATES_AND_PAIRS + WORDS + WHOLE_REPLIES,
)
def test_an_answer_is_right_wrong_or_undecided(reference, response, expected):
    assert check_answer(reference, response) is expected
    assert answers_match(reference, response) is (expected is True)


@pytest.mark.parametrize(
    ("options", "response", "expected"),
    [
        (["wood", "iron", "wool"], "The answer is iron.", True),
        (["wood", "iron", "wool"], "The answer is wool.", False),
        (["wood", "iron", "wool"], "It is not iron.", None),
        (["wood", "iron", "wool"], "2", True),
        (["3", "1", "2"], "\\boxed{1}", True),
        (["x", "y", "z"], "y", True),
        (["3", "1", "2"], "2", False),
        (["-1.5", "15", "1.5"], "The answer is 1.5.", False),
    ],
)
def test_an_option_may_be_answered_by_its_text(options, response, expected):
    assert check_answer("B", response, options=options) is expected


def test_the_question_tells_the_answer_from_what_was_given():
    response = "Ann's 3 friends share 12 sweets."
    assert check_answer("12", response) is None
    assert check_answer("12", response, question="Ann gives 3 friends 4 sweets each. How many is that?") is True


def test_maths_is_compared_off_the_main_thread():
    results = []
    thread = threading.Thread(target=lambda: results.append(check_answer("2\\sqrt{2}", "\\boxed{\\sqrt{8}}")))
    thread.start()
    thread.join()
    assert results == [True]
