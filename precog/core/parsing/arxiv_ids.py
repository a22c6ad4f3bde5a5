"""Read arXiv's identifiers, new and old."""

import re
from datetime import date

from precog.core.parsing.dates import parse_date

_BARE = r"\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d\d(?:0[1-9]|1[0-2])\d{3}"
_ID = re.compile(rf"(?:(?i:arxiv):\s*|\S*/(?:abs|pdf|html|e-print|src|ps|format)/)?({_BARE})([vV]\d+)?(?:\.pdf)?/?")
_SUBJECT_CLASS = re.compile(r"\.[A-Z]{2}(?=/)")
_CITED = re.compile(rf"(?i:arxiv|abs|eprint)\W{{0,6}}(?:org/\w+/)?({_BARE})")


def arxiv_id(text: str, *, versioned: bool = False) -> str | None:
    """Return the id that a text or an address gives, or `None`. With `versioned`, it keeps an ending such as `v2`.

    `math.GT/0309136` becomes `math/0309136`, as in arXiv's feeds.
    """
    found = _ID.fullmatch(text.strip())
    if not found:
        return None
    bare, version = found.groups(default="")
    return _SUBJECT_CLASS.sub("", bare) + (version.lower() if versioned else "")


def cited_id(reference: str) -> str | None:
    """Return the arXiv id that an entry in a bibliography cites, if it cites one."""
    found = _CITED.search(reference)
    return arxiv_id(found[1]) if found else None


def month_of(paper_id: str | None) -> date | None:
    """Return the last day of the month that an id was given in."""
    if paper_id is None:
        return None
    digits = paper_id.rpartition("/")[2]
    century = "19" if digits.startswith("9") else "20"
    return parse_date(f"{century}{digits[:2]}-{digits[2:4]}")
