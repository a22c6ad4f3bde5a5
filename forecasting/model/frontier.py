"""How able the best models were on any day. A benchmark that is built to challenge them gets harder as they improve."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

import numpy as np

from precog.core.parsing.dates import decimal_year
from precog.core.statistics import Floats
from precog.corpus.corpus import Corpus
from precog.forecasting import hyperparameters as hp
from precog.forecasting.model.abilities import Abilities


@dataclass(eq=False)
class Frontier:
    """The mean ability of the best models that had been released by each of some days."""

    years: Floats
    """The days, as decimal years in rising order."""
    abilities: Floats

    @classmethod
    def fit(cls, corpus: Corpus, abilities: Abilities) -> "Frontier":
        """Trace the frontier through the dated models that have enough scores. Without such models it is flat."""
        counts = Counter(record.model for record in corpus.records)
        models = [corpus.models[name] for name, count in counts.items() if count >= hp.FRONTIER_SCORES]
        dated = sorted((decimal_year(model.released), model.name) for model in models if model.released)
        if len(dated) < hp.TRACED_MODELS:
            return cls(np.zeros(1), np.zeros(1))
        general = abilities.general([name for _, name in dated])
        ends = range(hp.TRACED_MODELS, len(dated) + 1)
        best = [np.sort(general[:end])[-hp.TRACED_MODELS :].mean() for end in ends]
        return cls(np.array([dated[end - 1][0] for end in ends]), np.array(best))

    def on(self, day: date | None) -> float:
        """Return the frontier on a day, or today for `None`. It is not carried past the newest fitted model."""
        if day is None:
            return float(self.abilities[-1])
        return float(np.interp(decimal_year(day), self.years, self.abilities))
