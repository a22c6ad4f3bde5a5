"""Read numbers as people and spreadsheets write them."""

import math
import re
import unicodedata

from precog.core.errors import InputError, shown

_PLAIN_SIGNS = str.maketrans(",．，−－％", "...--%")


def parse_number(text: str, what: str) -> float:
    """Read a number, which may have a decimal comma or a percent sign. A refusal calls it `what`.

    A comma never marks thousands, because no score has any.
    """
    try:
        number = float(text.translate(_PLAIN_SIGNS).strip().removesuffix("%"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{what} is {shown(text)}; give a number")
    return number


def check_plain_count(text: str, what: str) -> None:
    """Refuse a count such as `2.000` or `1,500`, which is a thousand times larger in some countries than in others."""
    plain = unicodedata.normalize("NFKC", text).strip()
    if re.fullmatch(r"\+?[1-9]\d{0,2}[.,]\d{3}", plain):
        mark = "comma" if "," in plain else "point"
        raise InputError(f"{what} is {shown(text)}, whose {mark} may mark thousands or decimals; leave it out")
