"""Find the keys that an address may hold, so that they are never printed or stored."""

import re

HIDDEN = "***"
_KEY_NAME = (
    r"[\w.%-]*(?:key|token|secret|passw(?:or)?d|signature|credential|auth|bearer)(?!s\b|izer)[\w.%-]*"
    r"|k|sig|code|pass|pwd|pw|jwt|sas"
)
# Each pattern's group is the key: the value of a parameter, a user with a password, or a part of the path.
_KEYS = re.compile(
    rf"""(?ix)
    [?&;\#] (?:{_KEY_NAME}) = (?P<parameter> [^&\s]* [^&\s'",:;)] )
    | :// (?P<user> [^\s/?]+ | [^\s/:@]+ : (?!\d+[/?]) \S+ ) @
    | / (?P<path> sk-[\w-]{{16,}} )
    """
)


def keys_in(text: str) -> list[str]:
    """Return the keys of every address in the text, as they are written there."""
    return [found["parameter"] or found["user"] or found["path"] for found in _KEYS.finditer(text)]


def without_keys(text: str) -> str:
    """Return the text with `***` in place of each key. An address that holds no key is unchanged."""

    def hidden(found: re.Match[str]) -> str:
        start, end = found.span(found.lastgroup or 0)
        return text[found.start() : start] + HIDDEN + text[end : found.end()]

    return _KEYS.sub(hidden, text)
