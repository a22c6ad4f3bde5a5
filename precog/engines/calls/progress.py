"""Report how far a command has come. Work is counted in quick calls, so that the time left means something."""

from collections.abc import Callable

_USUAL_MOST_TOKENS = 400  # replies seldom pass this, whatever their budget
_TOKENS_LIKE_A_CALL = 40


class Progress:
    """A listener that shows nothing. Its subclasses draw a bar or print lines."""

    def expect(self, work: float) -> None:
        """Hear that more work is ahead or, if the amount is negative, less."""

    def advance(self, work: float) -> None:
        """Hear that one reply has arrived, which was so much work."""

    def announce(self, text: str) -> None:
        """Hear what is being worked on now."""


class ProgressLines(Progress):
    """A listener that gives `report` a line for each new reply."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._replies = 0

    def advance(self, work: float) -> None:
        self._replies += 1
        self._report(f"{self._replies:,} new replies have arrived")


def work_of_call(max_tokens: int) -> float:
    """Return about how many quick calls take as long as one call with this budget."""
    return 1 + min(max_tokens, _USUAL_MOST_TOKENS) / _TOKENS_LIKE_A_CALL
