"""One spelling for the many ways in which people and models write the same characters."""

import re
import unicodedata

from precog.judging.replies.text import reply_of

# Chinese, Japanese and Thai have no spaces, and Korean joins its endings to the word before them.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
SPACED_LETTER = rf"[^\W\d_{UNSPACED}]"

_SUPERSCRIPTS = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ]+")
_VULGAR_FRACTION = re.compile("([0-9]?)([¼-¾⅐-⅞])")
_FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")
_THIN_SPACE = re.compile(r"(?<=\d)(?:[\u00a0\u2009\u202f]|\\[,; ]|~)(?=\d{3}(?!\d))")
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "‑": "-", "‐": "-", "⁄": "/", "∕": "/", "٫": ".", "٬": ",", "٪": "%", "،": ",", "º": "°"}
)
_TEXT_COMMAND = re.compile(r"\\(?:text(?:bf|it|rm|tt)?|math(?:bf|rm|it|sf)|mbox|emph|operatorname)\s*\{([^{}]*)\}")
_LAYOUT = re.compile(r"\\(?:left|right|[bB]igg?[lr]?|displaystyle)(?![a-zA-Z])|\\!")
_LATEX_SPACE = re.compile(r"(?<!\\)\\(?:[,;: ]|q?quad)|~")
_DELIMITERS = re.compile(r"(?<!\\)\\[()\[\]]|\$\$")
# In `$5 and $6` the dollars are money: a closing delimiter follows no space and comes before no digit.
_DOLLAR_MATHS = re.compile(r"(?<!\\)\$((?:\\\$|[^$\n])*?[^$\s\\])\$(?!\d)|(?<!\\)\$ ([^$\n]*) \$(?!\d)")
_EMPHASIS = re.compile(r"(?<![\w)])\*{1,3}(?=[^\s*])|(?<=[^\s*])\*{1,3}(?![\w(])|`+|(?<!\w)_+|_+(?![\w{(])")
_DEEPEST_COMMAND = 3


def normalised(text: str) -> str:
    """Return a reply without its reasoning, and with ASCII digits and signs.

    Powers and fractions are spelled out first, because Unicode's own folding would turn `10³` into `103`.
    """
    text = reply_of(text, fold=False)
    text = _THIN_SPACE.sub(" ", text).translate(_SIGNS)
    text = re.sub(r"(?<=\d) ?‰", "e-1%", text)
    text = _SUPERSCRIPTS.sub(r"^{\g<0>}", text)
    text = _VULGAR_FRACTION.sub(lambda found: " ".join(filter(None, found.groups())), text)
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    text = re.sub(r"""\b(\d)' ?(\d\d?)(?:"|'')""", r"\1 feet \2 inches", text)
    return _FOREIGN_DIGIT.sub(lambda found: str(int(found[0])), text)


def undecorated(text: str) -> str:
    """Return the text without the Markdown and LaTeX that change only its looks."""
    text = _DELIMITERS.sub(" ", text)
    text = _DOLLAR_MATHS.sub(lambda found: found[1] or found[2], text)
    text = re.sub(r"(?<=\d)\*\*(?=\d)", "^", text).replace("**", "")
    text = _EMPHASIS.sub("", text)
    text = _LAYOUT.sub("", text)
    text = _LATEX_SPACE.sub(" ", text)
    text = re.sub(r"(?<=[\d}])(?=\\(?:text|mathrm|mbox))", " ", text)
    text = re.sub(r"\\mu\s*(?=\\(?:text|mathrm)|[a-zA-Z]\b)", "μ", text)
    for _ in range(_DEEPEST_COMMAND):
        text = _TEXT_COMMAND.sub(r"\1", text)
    text = re.sub(r"\s*(?:\^\s*\{\\circ\}|\^\s*\\circ|\\degree)\s*(?=[CF]\b)|\^\s*\{\\circ\}|\^\s*\\circ", "°", text)
    text = re.sub(r"\\([%$#&])", r"\1", text).replace("{,}", ",")
    text = re.sub(r"\\[dtc]frac", r"\\frac", text)
    text = re.sub(r"\\frac ?(\d) ?(\d)", r"\\frac{\1}{\2}", text)
    return re.sub(r"[ \t]+", " ", text).strip()
