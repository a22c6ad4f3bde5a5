"""A stand-in for the `vllm` module, checked against the source of vLLM 0.36.0.

It takes a subset of what vLLM takes, under the same names, and refuses the rest, so whatever passes here is also a
valid call of vLLM. The files checked are entrypoints/llm.py, engine/arg_utils.py, config/model.py, config/cache.py,
sampling_params.py, inputs/llm.py, outputs.py, logprobs.py, and llm_engine.py and input_processor.py in v1/engine.
"""

import re
from dataclasses import dataclass
from types import SimpleNamespace

__version__ = "0.36.0"
MAX_LOGPROBS = 20
DTYPES = ("auto", "half", "float16", "bfloat16", "float", "float32")


def require(condition, name):
    if not condition:
        raise ValueError(f"vLLM refuses this {name}")


@dataclass(kw_only=True)
class SamplingParams:
    temperature: float = 1.0
    top_p: float = 1.0
    top_k: int = 0
    seed: int | None = None
    max_tokens: int | None = 16
    logprobs: int | None = None

    def __post_init__(self):
        require(0 <= self.temperature <= 2, "temperature")
        require(0 < self.top_p <= 1, "top_p")
        require(isinstance(self.top_k, int) and self.top_k >= -1, "top_k")
        require(self.max_tokens is None or self.max_tokens >= 1, "max_tokens")
        require(self.logprobs is None or 0 <= self.logprobs <= MAX_LOGPROBS, "logprobs")


@dataclass(kw_only=True)
class LLM:
    """A test's subclass supplies `get_tokenizer` and `script`."""

    model: str
    trust_remote_code: bool = False
    tensor_parallel_size: int = 1
    dtype: str = "auto"
    quantization: str | None = None
    revision: str | None = None
    tokenizer_revision: str | None = None
    seed: int = 0
    gpu_memory_utilization: float | None = None
    enforce_eager: bool = False
    # vLLM passes these three on to its EngineArgs.
    max_model_len: int = 400
    enable_prefix_caching: bool | None = None
    generation_config: str = "auto"

    def __post_init__(self):
        require(self.dtype in DTYPES, "dtype")
        require(self.gpu_memory_utilization is None or 0 < self.gpu_memory_utilization <= 1, "memory share")
        print("INFO vLLM logs to standard output")
        self.batches = []
        self.is_shut_down = False
        self.llm_engine = SimpleNamespace(
            model_config=SimpleNamespace(max_model_len=self.max_model_len),
            engine_core=SimpleNamespace(shutdown=lambda timeout=None: setattr(self, "is_shut_down", True)),
        )

    def generate(self, prompts, sampling_params=None, *, use_tqdm=True):
        self.batches.append(sampling_params)
        return [self._request_output(*pair) for pair in zip(prompts, sampling_params, strict=True)]

    def _request_output(self, prompt, sampling):
        require(isinstance(sampling, SamplingParams), "sampling_params")
        require(set(prompt) <= {"prompt_token_ids", "cache_salt"}, "prompt")
        require(0 < len(prompt["prompt_token_ids"]) < self.max_model_len, "length of a prompt")
        require(re.fullmatch(r"[^@/\\\0]{1,128}", prompt.get("cache_salt", "none")), "cache_salt")
        tokenizer = self.get_tokenizer()
        # The script gives the log-probabilities of the reply's one token, the likeliest first, and why it ended.
        logprobs, finish_reason = self.script(tokenizer.decode(prompt["prompt_token_ids"]), "cache_salt" in prompt)
        step = {
            tokenizer.encode(word)[0]: SimpleNamespace(logprob=logprob, decoded_token=word)
            for word, logprob in logprobs.items()
        }
        steps = None if sampling.logprobs is None else [step]
        output = SimpleNamespace(token_ids=list(step)[:1], logprobs=steps, finish_reason=finish_reason)
        return SimpleNamespace(outputs=[output])
