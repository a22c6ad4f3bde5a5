"""The `vllm:` engine: one model in this process, on one GPU."""

import gc
import os
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

from precog.core.errors import first_line
from precog.engines.local.chat_format import ChatFormat, Prompt
from precog.engines.local.close_calls import is_close_call
from precog.engines.logprobs import ALTERNATIVES, Token, label_probabilities
from precog.engines.model_files import ModelFiles
from precog.engines.protocol import CallLimit, EngineError, Reply, Request
from precog.engines.spec import EngineSpec

_BATCH = 512  # enough to fill a GPU; a kill loses at most one batch


@contextmanager
def _chatter_to_stderr() -> Iterator[None]:
    """Send standard output, which holds our results, to standard error, as vLLM and its workers log to it."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def _log_probabilities(result: Any) -> list[list[float]]:
    return [[other.logprob for other in step.values()] for step in result.outputs[0].logprobs or []]


class VllmEngine:
    """Hands vLLM the tokens of many prompts at a time."""

    def __init__(self, spec: EngineSpec, files: ModelFiles) -> None:
        os.environ.setdefault("VLLM_NO_USAGE_STATS", "1")
        os.environ.setdefault("VLLM_LOGGING_LEVEL", "WARNING")
        os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")
        os.environ.setdefault("VLLM_WORKER_MULTIPROC_METHOD", "spawn")  # this process has threads, so a fork may hang
        settings = {
            "revision": files.commit,
            "tokenizer_revision": files.commit,
            "max_model_len": spec.context,
            "gpu_memory_utilization": spec.memory_share,
            "quantization": spec.quantization,
            "dtype": spec.precision,
            "trust_remote_code": spec.trust_remote_code,
            "enable_prefix_caching": True,
            "generation_config": "vllm",  # or the model's own file would change what the request asks for
            "seed": 0,
        }
        with _chatter_to_stderr():
            import vllm

            stated = {name: value for name, value in settings.items() if value is not None}
            self._llm = vllm.LLM(model=os.path.expanduser(spec.model), **stated | spec.options)
        self._sampling = vllm.SamplingParams
        self._batch = spec.batch or _BATCH
        self._name = spec.model
        self._fingerprint = f"vllm-{vllm.__version__}"
        self._format = ChatFormat(self._llm.get_tokenizer(), self._llm.llm_engine.model_config.max_model_len)
        self._rounds_coarsely = spec.precision != "float32"

    def replies(self, requests: Sequence[Request], allowance: CallLimit) -> Iterator[tuple[int, Reply]]:
        """Yield each request's position and its reply, a batch at a time."""
        for start in range(0, len(requests), self._batch):
            places = range(start, start + allowance.take(min(self._batch, len(requests) - start)))
            try:
                prompts = {place: self._format.prompt(requests[place]) for place in places}
                fitting = {place: prompt for place, prompt in prompts.items() if prompt.room}
                replies = self._generate([requests[place] for place in fitting], list(fitting.values()))
            except Exception as error:
                raise EngineError(f"vLLM stopped ({first_line(error)}); lower `context` or `memory_share`") from None
            yield from ((place, prompt.too_long()) for place, prompt in prompts.items() if not prompt.room)
            yield from zip(fitting, replies, strict=True)

    def _generate(self, requests: list[Request], prompts: list[Prompt]) -> list[Reply]:
        if not prompts:
            return []
        sampling = [
            self._sampling(
                max_tokens=prompt.room,
                temperature=request.temperature,
                top_p=request.top_p,
                top_k=request.top_k,
                seed=request.seed,
                logprobs=ALTERNATIVES if request.labels else None,
            )
            for request, prompt in zip(requests, prompts, strict=True)
        ]
        started = time.monotonic()
        with _chatter_to_stderr():
            outputs = self._llm.generate([{"prompt_token_ids": p.tokens} for p in prompts], sampling, use_tqdm=False)
            for row, request in enumerate(requests):
                if self._rounds_coarsely and is_close_call(request, _log_probabilities(outputs[row])):
                    # A salt that is new keeps vLLM from reusing a prefix that was computed in some batch.
                    alone = {"prompt_token_ids": prompts[row].tokens, "cache_salt": uuid.uuid4().hex}
                    (outputs[row],) = self._llm.generate([alone], [sampling[row]], use_tqdm=False)
        seconds = round((time.monotonic() - started) / len(prompts), 4)
        return [self._reply(*row, seconds) for row in zip(requests, prompts, outputs, strict=True)]

    def _reply(self, request: Request, prompt: Prompt, result: Any, seconds: float) -> Reply:
        output = result.outputs[0]
        if output.finish_reason not in ("stop", "length"):
            return Reply(finish="failed", error=f"vLLM gave up on the reply ({output.finish_reason})")
        tokens = []
        for token, step in zip(output.token_ids, output.logprobs or [], strict=False):
            alternatives = [(other.decoded_token or "", other.logprob) for other in step.values()]
            tokens.append(Token(step[token].decoded_token or "", alternatives))
        return Reply(
            text=prompt.completed(self._format.text(list(output.token_ids))),
            finish=output.finish_reason,
            probabilities=label_probabilities(tokens, request.labels) if request.labels else None,
            prompt_tokens=len(prompt.tokens),
            completion_tokens=len(output.token_ids),
            seconds=seconds,
            model=self._name,
            fingerprint=self._fingerprint,
        )

    def close(self) -> None:
        """Shut down vLLM's core, which holds the weights and the GPU until then."""
        import torch

        with _chatter_to_stderr():
            self._llm.llm_engine.engine_core.shutdown()
        del self._llm
        gc.collect()
        if torch.cuda.is_initialized():
            torch.cuda.empty_cache()
