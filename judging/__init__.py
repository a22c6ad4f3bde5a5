"""Read what a judge replied, and check an answer against its reference. The names in `__all__` are public."""

from precog.judging.choices import read_choice
from precog.judging.oracle import answers_match
from precog.judging.scores import read_score
from precog.judging.verdicts import read_verdict

__all__ = ["answers_match", "read_choice", "read_score", "read_verdict"]
