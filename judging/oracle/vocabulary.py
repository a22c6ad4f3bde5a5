"""The words with which replies announce, deny, join and explain an answer, in the languages that the oracle knows.

Each constant is a regular expression without groups. In another language the oracle still finds a box, a JSON field
or a lone number, and otherwise can't tell.
"""

from precog.judging.oracle.notation import SPACED_LETTER


def any_word(spaced: str, unspaced: str = "") -> str:
    """Return a pattern for any of the words, given with spaces between them. `_` is a space within a phrase.

    The words in `spaced` must stand alone, and those in `unspaced` may touch other letters.
    """
    whole_words = "|".join(spaced.split()).replace("_", "[ ]")  # a verbose pattern would ignore a bare space
    pattern = rf"(?<!{SPACED_LETTER})(?:{whole_words})(?!{SPACED_LETTER})"
    return f"(?i:{'|'.join([pattern, *unspaced.split()])})"


ANSWER = any_word(
    "answers? ans réponses? respuestas? resposta antwort risposta antwoord ответ відповідь odpowiedź cevap jawaban"
    " jawabannya đáp_án उत्तर الإجابة الجواب",
    "答案 答え 正解 解答 回答 정답 답 คำตอบ",
)
IS = any_word(
    "is are was were be it's that's equals est sont c'est es son era fue é são ist sind war lautet beträgt è zijn"
    " jest это равно равен adalah là هي هو",
    "应该是 应为 是 为 為 は 은 는 คือ",
)
NOT = any_word(
    r"not never neither nor cannot \w+n't nicht keine? pas no(?=_(?:es|son|era|fue)\b) não non niet nie не bukan",
    "不是 并非 而非 不选",
)
# Japanese and Korean deny a word after it.
NOT_AFTER = "(?:ではな|ではありま|じゃな|[이가] 아[니닙])"
OR = any_word("or ou oder o(?=_) или oppure atau", "或者 或 还是 または 또는")
AND = any_word("and et und y(?=_) e(?=_) и en dan", "和 与 及 と 및 와 과")
BUT = any_word("but however sondern aber mais sino pero mas ma а но", "而是 但是 而")
BECAUSE = any_word(
    "because since as which where whereas although though while unlike given rather_than instead_of compared"
    " parce car puisque porque ya_que weil denn perché потому так_как",
    "因为 由于 なぜなら 왜냐하면",
)
THEREFORE = any_word(
    "so therefore thus hence overall altogether in_total in_all donc also daher por_lo_tanto portanto quindi итак"
    " значит",
    "所以 因此 一共 したがって よって 따라서",
)
DOUBT = any_word(
    "maybe perhaps possibly might could either unsure not_sure whether if peut-être vielleicht quizás", "可能"
)
SECOND_THOUGHTS = any_word(
    "wait actually correction oops scratch_that on_second_thought on_reflection my_mistake a_mistake i_was_wrong",
    "等等 不对 更正",
)
REFUSAL = any_word(
    "i_(?:do_not|don't)_know no_idea i_(?:can't|cannot)_(?:do|help|answer|solve) none_of_the(?:se|m)?",
    "我不知道",
)
