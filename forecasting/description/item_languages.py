"""Tell the language of a sample item from its script and its commonest words."""

import re
import unicodedata
from collections import Counter

# The language that most often uses each script, by the first word of its letters' names in Unicode.
_SCRIPTS = {
    "CJK": "Chinese", "HANGUL": "Korean", "CYRILLIC": "Russian", "ARABIC": "Arabic", "HEBREW": "Hebrew",
    "GREEK": "Greek", "THAI": "Thai", "DEVANAGARI": "Hindi", "BENGALI": "Bengali", "TAMIL": "Tamil",
    "TELUGU": "Telugu", "KANNADA": "Kannada", "MALAYALAM": "Malayalam", "GUJARATI": "Gujarati", "GURMUKHI": "Punjabi",
    "ORIYA": "Odia", "SINHALA": "Sinhala", "GEORGIAN": "Georgian", "ARMENIAN": "Armenian", "ETHIOPIC": "Amharic",
    "KHMER": "Khmer", "LAO": "Lao", "MYANMAR": "Burmese", "TIBETAN": "Tibetan", "THAANA": "Dhivehi",
}  # fmt: skip
# Letters that give a language away, where it shares its script with others. The first that is found wins.
_TELLING_LETTERS = {
    "Japanese": "[\u3041-\u30fa]", "Kazakh": "[әғқұ]", "Belarusian": "ў", "Ukrainian": "[іїєґ]",
    "Macedonian": "[ѓќѕ]", "Serbian": "[ђћјљњ]", "Urdu": "[ےٹڈڑں]", "Persian": "[پچژگکی]",
    "Vietnamese": "[ơưạảấầậếềệốồộ]", "Yoruba": "ṣ", "Hausa": "[ɓɗƙ]", "Icelandic": "þ", "Maltese": "[ħġċ]",
    "Azerbaijani": "ə", "Turkish": "[ğı]", "Polish": "[łśźż]", "Czech": "[řěů]", "Hungarian": "[őű]",
    "Romanian": "[șț]", "Lithuanian": "[ėįų]", "Latvian": "[ķļņģ]", "German": "ß", "Spanish": "[¿¡]",
}  # fmt: skip
_COMMON_WORDS = {
    "Spanish": "el la los las un una es son de del que qué y en por para con se su al cuál cuántos cómo según pero muy",
    "Portuguese": "o os um uma é são de da dos das que e em por para com não se ao na qual quantos foi pelo pela você",
    "French": "le la les un une est sont de du des que qui et en pour dans avec sur au il je ne pas quel quelle ce",
    "Italian": "il lo la le gli un una è sono di del della che e per con non si quale quanti nel nella più ha",
    "German": "der die das ein eine ist sind und mit von zu den dem nicht ich welche welcher wie wird nach auf für",
    "Dutch": "de het een zijn van en met niet ik wat welke hoeveel wordt voor op dat mijn heeft",
    "Swedish": "och att är som på av det ett inte jag vad vilken hur för med har till",
    "Danish": "og er som på af det et ikke jeg hvad hvilken hvor med har til blev",
    "Norwegian": "og er som på av det et ikke jeg hva hvilken hvor med har til ble",
    "Finnish": "ja ei ovat että mikä kuinka oli se kun mitä joka tämä missä",
    "Polish": "nie się jest na z w oraz że który która ile jak czy",
    "Czech": "je jsou se na že který která kolik jak není pro jaký",
    "Turkish": "ve bir bu için ile nedir hangisi kaç değil mi çok",
    "Indonesian": "yang dan untuk dengan dari di ini itu adalah tidak apa berapa saya pada",
    "Swahili": "na ya wa kwa ni katika za cha gani nini ngapi kuwa hii je",
    "Tagalog": "ang ng mga sa na ay ano ilan hindi ako si",
    "Romanian": "în și cu este sunt care nu pe din pentru ce",
    "Hungarian": "az és hogy nem egy van melyik hány mi volt",
    "Catalan": "el la els les és són amb per què quin quina una dels",
    "Welsh": "mae yn y yr ac beth yw sydd gyda ydy faint",
    "English": "the of and to is are with for that from it which this what how was a in",
}
# A script counts from this share of the letters, so that a formula with a Greek letter stays English.
_SCRIPT_SHARE = 0.3
_FEWEST_COMMON_WORDS = 2
_FEWEST_LETTERS = 4


def language_of(item: str) -> str | None:
    """Return the language that an item is written in, or `None` if it can't be told."""
    text = item.lower()
    scripts = Counter(unicodedata.name(letter, "?").split()[0] for letter in text if letter.isalpha())
    if scripts.total() < _FEWEST_LETTERS:
        return None
    telling = next((name for name, letters in _TELLING_LETTERS.items() if re.search(letters, text)), None)
    if scripts.total() - scripts["LATIN"] >= _SCRIPT_SHARE * scripts.total():
        return telling or next((_SCRIPTS[script] for script, _ in scripts.most_common() if script in _SCRIPTS), None)
    words = re.findall(r"[^\W\d_]+(?![\w)])", text)
    counts = Counter({name: sum(map(words.count, common.split())) for name, common in _COMMON_WORDS.items()})
    (best, most), (_, second) = counts.most_common(2)
    is_clear = most >= _FEWEST_COMMON_WORDS and most > second
    # An English item may hold a name with a foreign letter.
    if is_clear and best == "English":
        return best
    return telling or (best if is_clear else None)
