"""Everything that is learned from a corpus, in one piece."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, get_type_hints

from precog.core.errors import InputError, PrecogError, unknown_choice
from precog.core.records import Model
from precog.corpus.corpus import Corpus
from precog.corpus.models.catalogue import Catalogue
from precog.forecasting.benchmarks.known import KnownBenchmarks
from precog.forecasting.benchmarks.placement import GivenScore, placed_abilities, with_scores
from precog.forecasting.benchmarks.variants import VariantModel
from precog.forecasting.description.reading import DescriptionReader, Reading
from precog.forecasting.description.texts import Report, encode
from precog.forecasting.evidence.joint import Joint
from precog.forecasting.evidence.precedents import Precedents
from precog.forecasting.fitting import archive
from precog.forecasting.model.baselines import BoostedForecaster, MeanForecaster, NearestForecaster
from precog.forecasting.model.default import DefaultForecaster
from precog.forecasting.model.difficulty import Method
from precog.forecasting.model.protocol import Forecaster
from precog.forecasting.model.training import Training
from precog.retrieval.embedders import Embedder, get_embedder
from precog.retrieval.tuned_encoder import tuned_encoder

# To add a forecaster, write a dataclass with `fit(training)` and `predict(questions)`, list it here, and refit.
BASELINES: dict[str, Any] = {"mean": MeanForecaster, "knn": NearestForecaster, "xgboost": BoostedForecaster}
FORECASTERS = ("default", *BASELINES)
WITH_LLM = ("llm", "blend")


def check_forecaster(name: str, with_llm: bool = False) -> str:
    """Return a forecaster's name, or raise `InputError` if it is unknown or lacks the language model that it needs."""
    if name not in FORECASTERS + WITH_LLM:
        raise unknown_choice("forecaster", name, FORECASTERS + WITH_LLM)
    if name in WITH_LLM and not with_llm:
        raise InputError(f"the forecaster {name} needs a language model; name one with --llm ENGINE")
    return name


@dataclass(frozen=True)
class Origin:
    """What a fit was made from. The three hashes tell when it is stale."""

    corpus_hash: str
    embedder_hash: str
    encoder_hash: str
    embedder: str
    scope: str
    """Which records were fitted on: `shipped`, `own` or `all`."""

    @classmethod
    def of(cls, corpus: Corpus, embedder: Embedder, scope: str) -> "Origin":
        """Return the origin of a fit that would be made now from this corpus and embedder."""
        return cls(corpus.digest(), embedder.fingerprint, tuned_encoder().fingerprint, embedder.name, scope)


@dataclass(eq=False)
class Fit:
    """The fitted reader and forecasters, with the models and records that a forecast needs from the corpus."""

    origin: Origin
    reader: DescriptionReader
    default: DefaultForecaster
    joint: Joint
    precedents: Precedents
    known: KnownBenchmarks
    variants: VariantModel
    baselines: dict[str, Any]

    @classmethod
    def on(cls, corpus: Corpus, embedder: Embedder, scope: str, report: Report) -> "Fit":
        """Fit everything on a corpus. `scope` only records where the corpus came from."""
        report(f"reading {len(corpus.records):,} records")
        training = Training.prepare(corpus, embedder, report)
        return cls.of(training, Origin.of(corpus, embedder, scope), BASELINES, report)

    @classmethod
    def of(cls, training: Training, origin: Origin, baselines: Collection[str], report: Report) -> "Fit":
        """Fit on a prepared corpus, with only the named `baselines`."""
        report("fitting abilities, difficulties and intervals")
        default, parts, held_out = DefaultForecaster.fit(training, Method())
        joint = Joint.fit(training, parts, held_out)
        report("fitting the scores of known benchmarks")
        known = KnownBenchmarks.fit(training)
        variants = VariantModel.fit(training, held_out, known)
        report("fitting the baselines")
        fitted = {name: BASELINES[name].fit(training) for name in baselines}
        return cls(origin, training.reader, default, joint, Precedents.fit(training), known, variants, fitted)

    def with_scores(self, model: Model, scores: Sequence[GivenScore]) -> "Fit":
        """Return a copy that knows a model from its scores on known benchmarks. Nothing is refitted."""
        known = with_scores(self.known, model, scores)
        abilities = placed_abilities(self.default.standing.abilities, known, model)
        default = replace(self.default, standing=replace(self.default.standing, abilities=abilities))
        placed = replace(self, known=known, default=default)
        placed.catalogue = self.catalogue  # it takes a while to build
        return placed

    @classmethod
    def load(cls, path: Path) -> "Fit":
        """Read a fit from a file that `save` wrote."""
        kinds = {name: kind for name, kind in get_type_hints(cls).items() if name != "baselines"}
        parts = archive.load(kinds | BASELINES, path)
        return cls(**{name: parts.pop(name) for name in kinds}, baselines=parts)

    def save(self, path: Path) -> None:
        """Write the fit as one `.npz` file, in which each baseline is a part of its own."""
        parts = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "baselines"}
        archive.save(parts | self.baselines, path)

    @property
    def mean_score(self) -> float:
        """Return the score that the `mean` forecaster gives."""
        return float(self.baselines["mean"].mean)

    @cached_property
    def catalogue(self) -> Catalogue:
        """Return the catalogue that resolves a model's name."""
        return Catalogue(self.known.models)

    def forecaster(self, name: str) -> Forecaster:
        """Return the forecaster that has one of the names in `FORECASTERS`."""
        forecasters: dict[str, Forecaster] = {"default": self.default, **self.baselines}
        return forecasters[check_forecaster(name)]

    def read(self, descriptions: Sequence[str]) -> list[Reading]:
        """Return a reading of each description."""
        embedder = get_embedder(self.origin.embedder)
        if embedder.fingerprint != self.origin.embedder_hash or tuned_encoder().fingerprint != self.origin.encoder_hash:
            raise PrecogError(f"the embedder {embedder.name} has changed since the fit was made; run `precog fit`")
        readings = self.reader.read(encode(descriptions, embedder))
        return [self.precedents.with_own_direction(reading) for reading in readings]
