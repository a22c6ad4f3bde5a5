"""Errors whose message is one line that a user can act on."""

import difflib
from collections.abc import Iterable

from precog.core.address_keys import without_keys

_LONGEST_VALUE = 60
_LONGEST_CAUSE = 200


class PrecogError(Exception):
    """The work could not be done."""

    exit_status = 1

    def __str__(self) -> str:
        """Hide any key, since a message may quote an engine's address that was written in the wrong place."""
        return without_keys(super().__str__())


class InputError(PrecogError, ValueError):
    """The user's file or argument is at fault."""

    exit_status = 2


def missing_extra(purpose: str, extra: str) -> PrecogError:
    """Return the error that says how to install the extra that `purpose` needs."""
    return PrecogError(f"{purpose} needs the [{extra}] extra; in precog's checkout, run: pip install '.[{extra}]'")


def unknown_choice(what: str, given: str, choices: Iterable[str]) -> InputError:
    """Return the error for a name that is none of the `choices`, which suggests the nearest one."""
    known = list(choices)
    close = difflib.get_close_matches(given.lower(), known, n=1)
    hint = f"did you mean {close[0]!r}? Choose" if close else "choose"
    return InputError(f"unknown {what} {shown(given)}; {hint} from {', '.join(known)}")


def shown(value: object) -> str:
    """Return a user's value in quotes, without keys and short enough for a one-line message."""
    text = without_keys(repr(value))
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - len("...")] + "..."


def first_line(error: BaseException) -> str:
    """Return the start of another library's error, to quote as a cause."""
    lines = str(error).strip().splitlines()
    return lines[0][:_LONGEST_CAUSE] if lines else type(error).__name__
