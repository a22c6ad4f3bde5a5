"""Languages, by how much written text exists in them. The tiers are a coarse, model-labelled ranking."""

import re
from bisect import bisect

_TIERS = (
    "English",
    "Chinese Mandarin Spanish French German Japanese Russian Portuguese Italian",
    "Dutch Polish Korean Swedish Danish Norwegian Bokmål Finnish Czech Turkish Arabic Vietnamese Indonesian "
    "Ukrainian Romanian Hungarian Greek Hindi Persian Farsi Thai Hebrew Catalan",
    "Bulgarian Croatian Serbian Bosnian Slovak Slovene Slovenian Lithuanian Latvian Estonian Malay Bengali Bangla "
    "Tamil Urdu Filipino Tagalog Afrikaans Galician Cantonese Nynorsk Macedonian Albanian Latin Marathi",
    "Icelandic Basque Belarusian Swahili Kiswahili Telugu Kannada Malayalam Gujarati Punjabi Nepali Kazakh Uzbek "
    "Azerbaijani Georgian Armenian Welsh Irish Maltese Sinhala Mongolian Burmese Khmer Javanese Luxembourgish "
    "Sanskrit Kyrgyz Odia Assamese Frisian Sundanese Tajik Tatar",
    "Faroese Gaelic Yoruba Hausa Igbo Amharic Zulu Xhosa Somali Wolof Tigrinya Oromo Kinyarwanda Luganda Shona "
    "Twi Lingala Bambara Fula Lao Tibetan Uyghur Pashto Kurdish Sindhi Quechua Guarani Aymara Nahuatl Navajo "
    "Cherokee Inuktitut Greenlandic Sami Maori Māori Hawaiian Samoan Breton Malagasy Dzongkha Turkmen Sesotho "
    "Setswana Chichewa isiZulu isiXhosa Yorùbá Tamazight Dhivehi Balinese Kashmiri Bhojpuri",
)
_VAGUE = {"multilingual": 2.0, "mid-resource": 3.0, "low-resource": 4.5}
RARITY = {name: float(tier) for tier, names in enumerate(_TIERS) for name in names.split()} | _VAGUE
# A rarity counts as mid-resource from the first of these, and as low-resource from the second.
_RESOURCE_BOUNDS = (1.5, 3.5)
_CANONICAL = {name.casefold(): name for name in RARITY}

# `polish` is a verb, and `Latin square` or `Greek mythology` are topics.
_MENTION = re.compile(
    r"\b(" + "|".join(name if name == "Polish" else f"(?i:{name})" for name in RARITY) + r")\b"
    r"(?! (?i:square|myth|letters|script|alphabet|numerals|america"
    r"|history|cuisine|remainder|notation|zodiac|econom))"
)
# A name also belongs to a topic before these words, and as an adjective in what the questions are `about`.
_TOPIC = re.compile(
    rf"(?<!\bin )\b{_MENTION.pattern}(?: (?:and|or) {_MENTION.pattern})?"
    r" (?i:philosoph|revolution|empire|civil war|symbols?\b|digits|opera\b|cinema|art\b|architecture|food|cooking"
    r"|traged|order\b|defen[cs]e|opening\b|research (?:council|foundation)|compan(?:y|ies)\b|stock|flag)"
)
_WRITING = (
    r"(?i:gramm|vocab|word|idiom|lang|text|sent|news|passage|para|wiki|article|document|tweet|twitter|review|dialog"
    r"|post|comment|social|question|exam|test|speech|poe|prose|proverb|spell|syntax|morpholog|linguist|prompt|quer"
    r"|conversation|chat|e-?mail|message|report|note|record|stor|essay|corp|data|version|translat|web|caption|headline"
    r"|instruction|problem|item|audio|video|character|literal|dialect|name|ticket|abstract|contract|judg)"
)
_ADJECTIVE = (
    rf"(?:the |ancient |modern |traditional )?{_MENTION.pattern}(?: (?:and|or) {_MENTION.pattern})?"
    rf" (?!(?:and|or|in|with|to|for|from|as|by|is|are|only|that)\b|(?:[\w-]+ ){{0,2}}{_WRITING})"
)
_MORE_TOPICS = r"[a-zA-Z]+(?:(?: \w+)?(?:,|,? and|,? or) {0}[a-zA-Z]+)*"
_ABOUT = re.compile(rf"\b(?:about|concerning|regarding) {_ADJECTIVE}{_MORE_TOPICS.format(_ADJECTIVE)}")
# Questions on a country's law are nearly always put in its language, unlike those on its kings or its wine.
_ON = re.compile(
    rf"\b(?:(?i:questions|quiz|quizzes|trivia|facts|essays) (?:on|covering)|knowledge of) {_ADJECTIVE}"
    rf"(?!(?:\w+ )?(?:law|legal|legisl|regulat|civic|driving)){_MORE_TOPICS.format(_ADJECTIVE)}"
)
_PROPER_NAME = re.compile(
    rf"\b{_MENTION.pattern} (?:Academy|Research|Institute|University|Inquisition|Channel|Open|Republic|Foundation"
    r"|Cent(?:er|re)"
    r"|Alps|Riviera|Navy|Army|shepherd|auction|roulette|fries|toast|restaurant|cars?|tourists?|citizens?|nationals?)\b"
)
_DENIED = re.compile(
    rf"\b(?i:not|never|no|none of the \w+|no \w+)(?: (?:is|are|written|asked|translated|in|into))* {_MENTION.pattern}"
)
_JOINED = (
    r"(?:,? (?:and|or|plus|with|but|as well as) |, | ?[+/&] ?|-)"
    r"(?:(?:some|half|partly|also|in|an?|little|bit|few|of|the|rest|others|are|is|third|quarter|[\d,]+%?) ){0,6}"
)
_BESIDE_ENGLISH = re.compile(rf"(?i:english){_JOINED}{_MENTION.pattern}|{_MENTION.pattern}{_JOINED}(?i:english)")
_NAMES = rf"{_MENTION.pattern}(?:(?:,| and| or|, and) {_MENTION.pattern})*"
_IN_A_LANGUAGE = re.compile(rf"(?:,? (?:all |both )?(?:written |asked |posed )?in )?{_NAMES}(?:-language)?")
_ONLY_THE_LANGUAGE = re.compile(
    rf"(?:^|(?<=\. ))(?:(?:(?:\w+ ){{1,5}}(?:is|are) (?:all )?(?:written )?in"
    rf"|In|(?:The l|L)anguages?(?::| is)) )?{_NAMES}\."
)
_ENDS_IN_ENGLISH = re.compile(
    r"\btranslated (?:from \w+ )?(?:in)?to English|\b(?:asked|posed|[Aa]ll \w+ are) in English(?! and| or|,)"
)
_MANY = re.compile(r"\b(?:[3-9]|\d{2,3}|many|several|multiple|dozens? of) (?:\w+ )?(?<!programming )languages", re.I)
_RARE = re.compile(r"\b(?:(?:under|lower|less).?resourced?|low resource|endangered|indigenous) (?:\w+ )?language", re.I)


def canonical(name: str) -> str | None:
    """Return a language's name as it is listed, or `None` if it isn't."""
    return _CANONICAL.get(name.strip().casefold())


def languages_in(text: str) -> tuple[str, ...]:
    """Return the languages of the items. English counts alone or listed with others; elsewhere it is the source."""
    for no_language in (_ABOUT, _ON, _TOPIC, _PROPER_NAME, _DENIED):
        text = no_language.sub("", text)
    if _ENDS_IN_ENGLISH.search(text) and not re.search(rf"\b(?:in|into) (?!English){_MENTION.pattern}", text):
        return ("English",)
    named = list(filter(None, map(canonical, _MENTION.findall(text))))
    if _RARE.search(text):
        named.append("low-resource")
    if _MANY.search(text) and not re.search(r"programming|\bcod(e|ing)\b|repositor", text, re.I):
        named.append("multilingual")
    others = [name for name in dict.fromkeys(named) if name != "English"]
    specific = [name for name in others if name not in _VAGUE]
    if specific and _BESIDE_ENGLISH.search(text) and "translat" not in text.lower():
        return tuple(name for name in dict.fromkeys(named) if name not in _VAGUE)
    return tuple(specific or others or named[:1])


def without_languages(text: str) -> str:
    """Remove the names of languages with the words that carry them, so that naming English changes nothing."""
    return _IN_A_LANGUAGE.sub("", _ONLY_THE_LANGUAGE.sub("", text))


def rarity(languages: tuple[str, ...]) -> float:
    """Return the languages' mean tier, from 0 for English to 5. A language that isn't listed is taken to be rare."""
    return sum(RARITY.get(name, len(_TIERS) - 1) for name in languages) / max(len(languages), 1)


def resource_level(languages: tuple[str, ...]) -> str:
    """Return the rarity of the languages in words."""
    return ("high-resource", "mid-resource", "low-resource")[bisect(_RESOURCE_BOUNDS, rarity(languages))]
