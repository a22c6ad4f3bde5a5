"""The `vllm:` engine, on a stand-in whose signatures were checked against the source of vLLM 0.36.0."""

import math
import os
import sys

import pytest
from support import vllm_stand_in
from support.server import sums
from support.vllm_stand_in import LLM, SamplingParams

from precog.engines.calls.caller import Caller
from precog.engines.protocol import Message, Request
from precog.engines.spec import EngineSpec

transformers = pytest.importorskip("transformers")
LABELS = ("Correct", "No")


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")


@pytest.fixture
def loaded(monkeypatch, tokenizer):
    """The models that the stand-in has loaded."""
    models = []

    class ScriptedModel(LLM):
        def __post_init__(self):
            super().__post_init__()
            models.append(self)

        def get_tokenizer(self):
            return tokenizer

        def script(self, prompt, is_salted):
            if "a close call" in prompt:
                order = ["No", "Correct"] if is_salted else ["Correct", "No"]
                return dict(zip(order, (-0.6, -0.8), strict=True)), "stop"
            return {"Correct": math.log(0.9), "No": math.log(0.05)}, "abort" if "give up" in prompt else "stop"

    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(vllm_stand_in, "LLM", ScriptedModel)
    monkeypatch.setitem(sys.modules, "vllm", vllm_stand_in)
    return models


@pytest.fixture
def engine(write):
    return f"vllm:{write('model/weights', 'any').parent}"


def ask(engine, *texts, **settings):
    requests = [Request((Message("user", text),), 10, **settings) for text in texts]
    with Caller() as caller:
        return caller.ask(EngineSpec(engine=engine), requests)


def test_a_sweep_passes_on_its_settings_and_frees_the_model(loaded, engine, cli, sweep):
    settings = {"context": 2000, "memory_share": 0.5, "precision": "bfloat16", "quantization": "fp8", "batch": 4}
    judge = {"engine": engine, "options": {"enforce_eager": True}, **settings}
    (cell,) = cli("judge", "run", sweep(sums(5), judge=judge), "--json").json["cells"]
    assert cell["accuracy"] == 60
    (model,) = loaded
    expected = {"max_model_len": 2000, "gpu_memory_utilization": 0.5, "dtype": "bfloat16", "quantization": "fp8"}
    expected |= {"enforce_eager": True, "generation_config": "vllm", "trust_remote_code": False}
    assert {name: getattr(model, name) for name in expected} == expected
    assert max(map(len, model.batches)) == 4
    assert model.is_shut_down
    assert os.environ["VLLM_NO_USAGE_STATS"] == "1"


def test_a_request_sets_the_sampling(loaded, engine):
    (reply,) = ask(engine, "plain", temperature=0.7, top_p=0.9, top_k=20, seed=3)
    assert loaded[0].batches == [[SamplingParams(max_tokens=10, temperature=0.7, top_p=0.9, top_k=20, seed=3)]]
    assert reply.text == "Correct"
    assert reply.probabilities is None
    assert reply.fingerprint == "vllm-0.36.0"


def test_vllm_computes_only_close_verdicts_again(loaded, engine):
    replies = ask(engine, "plain", "a close call", "clear", labels=LABELS)
    assert [reply.text for reply in replies] == ["Correct", "No", "Correct"]
    assert [len(batch) for batch in loaded[0].batches] == [3, 1]
    assert replies[0].probabilities == {"Correct": 0.9, "No": 0.05}


def test_a_long_prompt_and_an_aborted_reply_spoil_no_other(loaded, engine):
    replies = ask(engine, "word " * 500, "give up", "plain")
    assert [reply.finish for reply in replies] == ["too long", "failed", "stop"]


@pytest.mark.parametrize(("options", "words"), [({"eager": True}, "eager"), ({"dtype": "float8"}, "dtype")])
def test_an_option_that_vllm_refuses_gives_one_line(loaded, engine, cli, sweep, options, words):
    outcome = cli("judge", "run", sweep(judge={"engine": engine, "options": options}))
    assert outcome.status == 1
    assert "cannot be loaded" in outcome.err
    assert words in outcome.err


def test_without_vllm_the_extra_is_named(engine, cli, sweep, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setitem(sys.modules, "vllm", None)
    assert "[gpu]" in cli("judge", "run", sweep(judge={"engine": engine})).err
