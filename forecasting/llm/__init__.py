"""Forecast with a language model, alone or blended with the default forecaster.

Start at `forecaster.LlmForecaster`. A `session` says which model is asked and how. For each question, `prompts` writes
what the model is shown, and `opinions` pools one or more samples. A sample is a `dialogue` whose last reply `answers`
reads; with `--retrieve`, an `agent` first searches the `sources`. `batching` sends the calls of many dialogues
together. `blend` weighs the model against the default. `rating` has the model rate the description, for the default
forecaster to follow. `evaluation` fits and scores the weights of both.
"""
