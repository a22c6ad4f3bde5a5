"""Read a judge's reply, check an answer against its reference, and fit a cascade. The names in `__all__` are public."""

from precog.judging.cascade.thresholds import CascadeFit, fit_cascade
from precog.judging.oracle import answers_match, check_answer
from precog.judging.replies.choices import read_choice
from precog.judging.replies.scores import read_score
from precog.judging.replies.verdicts import read_verdict

__all__ = ["CascadeFit", "answers_match", "check_answer", "fit_cascade", "read_choice", "read_score", "read_verdict"]
