"""The forecast of one experiment as it would be run, which may differ from how its scores in hand were measured."""

from dataclasses import dataclass, replace

from precog.forecasting.evidence.joint import Belief
from precog.forecasting.evidence.outlook import draw_scores, with_measured_gaps
from precog.forecasting.results import Forecast
from precog.forecasting.session import ForecastSession
from precog.forecasting.variations import predict_variant
from precog.planning.plans.config import NEW_PREFIX, Experiment
from precog.planning.plans.goals import Prospect


@dataclass(frozen=True)
class Design:
    """An experiment with its forecast. A redesign is forecast in this same way, so trying it gives what was shown."""

    opened: ForecastSession
    """The session before any request."""
    experiment: Experiment
    """The experiment, with its lists of models written out."""
    session: ForecastSession
    """The session about the task that would be run. It lacks any scores that were measured on an earlier design."""
    belief: Belief
    forecasts: list[Forecast]

    @classmethod
    def of(cls, experiment: Experiment, opened: ForecastSession) -> "Design":
        """Forecast the experiment, or raise `InputError` if it names something that doesn't exist."""
        request = experiment.request()
        session = opened.about(request)
        experiment = experiment.with_models(session.names)
        if not experiment.changes:
            return cls(opened, experiment, session, session.belief, session.forecasts())

        evidence = replace(request.evidence, known={}, pilots={})
        changed = opened.about(
            replace(request, overrides={**request.overrides, **experiment.changes}, evidence=evidence)
        )
        if not session.observations:
            return cls(opened, experiment, changed, changed.belief, changed.forecasts())
        predictions = predict_variant(session, changed.reading)
        belief = replace(session.belief, predictions=predictions)
        return cls(opened, experiment, changed, belief, session.forecasts(predictions))

    def prospect(self) -> Prospect:
        """Return the experiment with scores drawn from its forecast."""
        reading = self.session.reading
        scores = draw_scores(self.belief, reading)
        return Prospect(self.experiment, reading, scores, with_measured_gaps(scores, self.forecasts, reading))

    def with_change(self, change: dict[str, str]) -> "Design":
        """Return the design whose overrides also hold this change to the task."""
        experiment = self.experiment
        # A plain override would say that the known scores and pilots were measured on the changed task.
        prefix = NEW_PREFIX if experiment.known or experiment.pilot or experiment.changes else ""
        overrides = experiment.overrides | {prefix + key: value for key, value in change.items()}
        return Design.of(experiment.model_copy(update={"overrides": overrides}), self.opened)
