"""arXiv's identifiers, new and old."""

import re
from datetime import date

from precog.core.parsing.dates import parse_date

_BARE = r"\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d\d(?:0[1-9]|1[0-2])\d{3}"
_ID = re.compile(rf"(?:(?i:arxiv):\s*|\S*/(?:abs|pdf|html|e-print|src|ps|format)/)?({_BARE})([vV]\d+)?(?:\.pdf)?/?")
_SUBJECT_CLASS = re.compile(r"\.[A-Z]{2}(?=/)")
_CITED = re.compile(rf"(?i:arxiv|abs|eprint)\W{{0,6}}(?:org/\w+/)?({_BARE})")


def arxiv_id(text: str, *, versioned: bool = False) -> str | None:
    """From an id or an address. `math.GT/0309136` is `math/0309136`, as in arXiv's feeds."""
    found = _ID.fullmatch(text.strip())
    return _SUBJECT_CLASS.sub("", found[1]) + (found[2] or "").lower() * versioned if found else None


def cited_id(reference: str) -> str | None:
    found = _CITED.search(reference)
    return arxiv_id(found[1]) if found else None


def month_of(paper_id: str | None) -> date | None:
    """As any month, it stands for its last day."""
    if paper_id is None:
        return None
    digits = paper_id.rpartition("/")[2]
    return parse_date(f"{19 if digits[0] == '9' else 20}{digits[:2]}-{digits[2:4]}")
