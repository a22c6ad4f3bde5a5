"""The oracle checks a response against its reference without a model, and says so when it can't tell.

Start at `checking`. It decides what kind of thing the reference is, has `statements` find where the response gives
its final answer, and asks that kind's module, under `kinds`, to compare like with like.
"""

from precog.judging.oracle.checking import answers_match, check_answer

__all__ = ["answers_match", "check_answer"]
