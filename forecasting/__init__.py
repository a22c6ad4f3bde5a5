"""Forecast a model's score on an evaluation from its description, and from any evidence that the user has.

Start at `service.forecast`. It builds a `request.ForecastRequest`, which holds all that was asked, and hands it to a
`session.ForecastSession`, which batches, plans, pilots and the HTTP API use too. `asked_task` relates the task to
known benchmarks, `grounds` says what the forecasts rest on, and `results` holds what is returned.

The sub-packages do the steps: `description` reads the text, `model` predicts a score from it, `benchmarks` predicts one
from the scores on known benchmarks, `evidence` joins these and the user's own scores in one posterior, and
`explanation` puts it into words. `fitting` learns from the corpus with the tools in `regression`, and `evaluation`
measures the errors. `llm` forecasts with a language model, and `judges` forecasts the accuracy of a judge.
"""
