import pytest

from precog.core.errors import InputError
from precog.forecasting.fitting import store
from precog.forecasting.model_lists import expanded


@pytest.fixture
def fit():
    return store.current()


def test_commas_separate_models(fit):
    assert expanded(["gpt-4o, gpt-5,", "o3"], fit) == ["gpt-4o", "gpt-5", "o3"]


@pytest.mark.parametrize("name", ["size=8B,date=2025-06", "GPT-5 (high, with tools)", "my-judge"])
def test_one_model_stays_one(fit, name):
    assert expanded([name], fit) == [name]


def test_a_pattern_lists_its_models_once(fit):
    names = expanded(["qwen3-8b", "qwen3-*"], fit)
    assert names[0] == "qwen3-8b"
    assert "Qwen3-32B" in names
    assert "Qwen3-8B" not in names
    assert all(name.lower().startswith("qwen3-") for name in names)


def test_a_pattern_that_fits_nothing_is_refused(fit):
    with pytest.raises(InputError, match="no model with scores fits"):
        expanded(["nimbus-*"], fit)


def test_all_leaves_out_vague_names(fit):
    names = expanded(["all"], fit)
    assert {"GPT-4o", "Llama-2-7B-Chat"} <= set(names)
    assert "Claude" not in names


def test_the_frontier_has_one_strong_model_of_each_maker(fit):
    names = expanded(["frontier"], fit)
    abilities = fit.default.standing.abilities
    assert len({fit.catalogue.models[name].maker for name in names}) == len(names) == 5
    assert abilities.general(names).min() > abilities.general(["o3"])[0]
