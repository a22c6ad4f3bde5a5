"""Tell English from other languages by its common words and its letters. The text is in lower case."""

import re

WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = frozenset(
    "the of and to is are with for that from by it its each which this be or on as at has have must we how what one "
    "an given into whether".split()
)
# Common short words of other languages in the Latin alphabet that are not also English words.
_FOREIGN = frozenset(
    "le la les des du une et est sont pour dans avec sur qui que el los las una del con por para es se y en de un "
    "il di che della sono gli der das und ist sind mit von zu zur ein eine einer den wird werden auf im het een van "
    "zijn wordt os uma da dos com em não och att är som på av og er det til się jest na z w oraz je jsou ja ovat ve "
    "bir bu için ile dan yang untuk dengan dari của và các là în și cu és az qual quel quelle cuál qué nicht "
    "ich welche wie hvad hva vad ikke inte mikä apa berapa adalah kwa katika ya wa ang ng mga yr mae ao foi pas".split()
)
_TASK_WORDS = re.compile(
    r"\b(?:models?|llms?|benchmarks?|evaluat(?:e|es|ed|ion)|accuracy|scored|scoring|data ?sets?|multiple.choice|shot"
    r"|questions (?=[a-z])(?!de |à |sur |du |en )|tasks?|classify|answers?(?!:)|problems|exams?|items|quiz|trivia"
    r"|tickets"
    r"|translate|puzzles?|reviews|qa|maths?|law|the|with)\b"
)

_ENOUGH_ENGLISH_WORDS = 4
_ENOUGH_ENGLISH_SHARE = 0.06
_OPENING_WORDS = 20
# A text is foreign with this share of letters outside ASCII, or with this many accented words in a sentence.
_OTHER_SCRIPT_SHARE = 0.3
_ACCENTED_WORDS = 3
_SENTENCE_WORDS = 12


def has_enough_english(text: str) -> bool:
    """Say whether the text has enough common English words to hold a description, whatever else it holds."""
    words = WORD.findall(text)
    english = sum(word in _ENGLISH for word in words)
    return english >= max(_ENOUGH_ENGLISH_WORDS, _ENOUGH_ENGLISH_SHARE * len(words))


def describes_a_task(text: str) -> bool:
    """Say whether the text has an English word that descriptions of tasks use, and is not mostly foreign words."""
    return bool(_TASK_WORDS.search(text)) and not is_foreign(" ".join(filter(str.isascii, text.split())))


def opens_in_english(text: str) -> bool:
    """Say whether the text's first words are English, as they are where a long item follows a short description."""
    opening = " ".join(WORD.findall(text)[:_OPENING_WORDS])
    return has_enough_english(opening) and not is_foreign(opening)


def is_foreign(text: str) -> bool:
    """Say whether the text is mostly in another language."""
    words = WORD.findall(text)
    english = sum(word in _ENGLISH for word in words)
    letters = [letter for letter in text if letter.isalpha()]
    if sum(not letter.isascii() for letter in letters) > _OTHER_SCRIPT_SHARE * len(letters):
        return True
    accented = sum(not word.isascii() for word in words)
    if english == 0 and len(words) >= _SENTENCE_WORDS and accented >= _ACCENTED_WORDS:
        return True
    return sum(word in _FOREIGN for word in words) > max(english, 1)
