"""What the clients of model servers and of arXiv both need to know about HTTP."""

import ipaddress
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

_NUMBER = re.compile(r"\s*\d+(\.\d+)?\s*")


def is_this_machine(address: str) -> bool:
    """Say whether an address is on this machine, where a proxy can't reach it.

    `0.0.0.0` counts, because servers print it as theirs.
    """
    host = urlsplit(address).hostname or ""
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".endswith(".localhost")
    return number.is_loopback or number.is_unspecified


def seconds_to_wait(headers: Mapping[str, str]) -> float | None:
    """Return how long a server asks the client to wait, or `None` where it doesn't say.

    `Retry-After` holds seconds or a date. `Retry-After-Ms` is preferred, as it is by OpenAI's own client.
    """
    milliseconds = headers.get("retry-after-ms", "")
    if _NUMBER.fullmatch(milliseconds):
        return float(milliseconds) / 1000
    stated = headers.get("retry-after", "")
    if _NUMBER.fullmatch(stated):
        return float(stated)
    try:
        when = parsedate_to_datetime(stated)
    except ValueError:
        return None
    return max(0.0, (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
