"""Judge responses with language models, and measure how far the judges can be trusted.

The names in `__all__` are public. Inside, `rows` and `datasets` read the items, `prompting` asks about them and
`replies` reads the answers. `sweep` lays out the `cells` that are run. `reliability`, `bias`, `cascade` and
`correction` are the studies of a judge, and `oracle` checks an answer without one.
"""

from precog.judging.cascade.thresholds import CascadeFit, fit_cascade
from precog.judging.oracle import answers_match, check_answer
from precog.judging.replies.choices import read_choice
from precog.judging.replies.scores import read_score
from precog.judging.replies.verdicts import read_verdict

__all__ = ["CascadeFit", "answers_match", "check_answer", "fit_cascade", "read_choice", "read_score", "read_verdict"]
