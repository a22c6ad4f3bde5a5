import numpy as np
import pytest

from precog.core.records import Model
from precog.corpus.models.catalogue import ModelMatch
from precog.forecasting.evidence.inputs import why_cannot, without_input
from precog.forecasting.fitting import store
from precog.forecasting.model.protocol import LEVELS, Prediction, Question

READER = Model(name="Reader", inputs=["text"], context_tokens=20_000)
SEER = Model(name="Seer", inputs=["text", "image"], context_tokens=200_000)
PLOTS = "Each item is an image of a bar chart, with a question about the heights of its bars. Short answers, accuracy."
BIRDS = "Given a photo of a bird, pick its species. Multiple choice with four options, accuracy."
CLIPS = "The model watches a short video of someone cooking and answers a question about the order of the steps."
SPEECH = "Transcribe audio recordings of noisy speech. The metric is word error rate, and lower is better."
LEASE = "Find one hidden clause in a long lease of 200k tokens and quote it. Exact match."
WITH_INPUT = Prediction(70, 50 + 40 * LEVELS)


def asking(model, description):
    return Question(store.current().read([description])[0], ModelMatch(model))


@pytest.mark.parametrize(
    ("description", "model", "reason"),
    [
        (PLOTS, READER, "needs images"),
        (BIRDS, READER, "needs images"),
        (CLIPS, READER, "needs video"),
        (SPEECH, SEER, "needs audio"),
        ("Frontal chest films are labelled for small fractures of the ribs.", READER, "needs images"),
        ("Repeat one number that is hidden in 1M tokens of essays.", SEER, "1,000,000 tokens"),
        (LEASE, READER, "200,000 tokens"),
    ],
)
def test_a_missing_input_is_named(description, model, reason):
    assert reason in why_cannot(asking(model, description))


@pytest.mark.parametrize(
    ("description", "model"),
    [
        (PLOTS, SEER),
        (CLIPS, SEER),
        (LEASE, SEER),
        (PLOTS, Model(name="Unknown")),
        (LEASE, Model(name="Unknown")),
        ("Classify the sentiment of comments that were left under videos.", READER),
        ("Summarise the transcripts of spoken meetings. ROUGE.", READER),
        ("An agent uses tools to redo the tables and charts of a slide from a database, over many steps.", READER),
        ("Tag the parts of speech in single sentences, from a treebank of 250k words.", READER),
    ],
)
def test_a_model_that_may_take_the_input_keeps_its_forecast(description, model):
    question = asking(model, description)
    assert why_cannot(question) is None
    assert without_input(WITH_INPUT, question) is WITH_INPUT


@pytest.mark.parametrize(("description", "guessing"), [(PLOTS, 0), (BIRDS, 25)])
def test_without_the_images_a_model_is_near_guessing(description, guessing):
    blind = without_input(WITH_INPUT, asking(READER, description))
    assert guessing <= blind.score < guessing + 10
    assert blind.low < blind.score < blind.high < WITH_INPUT.low
    assert np.all(np.diff(blind.quantiles) >= 0)


def test_an_error_rate_rises_without_the_input():
    deaf = without_input(Prediction(20, 10 + 20 * LEVELS), asking(SEER, SPEECH))
    assert deaf.score > 90
    assert deaf.low < deaf.score < deaf.high <= 100


def test_a_score_grows_with_the_share_that_fits():
    models = [Model(name="Short", context_tokens=window) for window in (2_000, 100_000)]
    hundredth, half = (without_input(WITH_INPUT, asking(model, LEASE)).score for model in models)
    assert hundredth < 20
    assert hundredth + 20 < half < WITH_INPUT.score - 10
