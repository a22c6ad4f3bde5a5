"""Embed texts by the hidden states of SmolLM3-3B, which say more of a task's difficulty than a small encoder does."""

import hashlib
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from precog.core.errors import PrecogError, first_line, missing_extra
from precog.retrieval.embedders import Vectors, quieten_the_hub, unit

REPOSITORY = "HuggingFaceTB/SmolLM3-3B"
# The later layers turn to predicting the next token, so only these are loaded.
_LAYERS = 22
_MOST_TOKENS = 1024


class HiddenStates:
    """An embedder that averages one layer's states over a text. A text is cut after `_MOST_TOKENS` tokens."""

    name = "SmolLM3-3B"
    fingerprint = hashlib.sha256(f"{REPOSITORY}, mean of layer {_LAYERS}".encode()).hexdigest()

    @cached_property
    def _tokenizer_and_network(self) -> tuple[Any, Any]:
        quieten_the_hub()
        try:
            import torch
            import transformers
        except ImportError:
            raise missing_extra("--deep", "local") from None
        # It would list each weight of the layers that are left out.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(REPOSITORY)
            config.num_hidden_layers = _LAYERS
            config.layer_types = config.layer_types[:_LAYERS]
            network = transformers.AutoModel.from_pretrained(REPOSITORY, config=config, dtype=torch.float32)
            return transformers.AutoTokenizer.from_pretrained(REPOSITORY), network.requires_grad_(False)
        except Exception as error:  # As for any download, the errors share no base class.
            raise PrecogError(
                f"could not load {REPOSITORY} ({first_line(error)}); check the network and free disk space"
            ) from None

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text, one a row."""
        tokenizer, network = self._tokenizer_and_network
        means = []
        for text in texts:
            tokens = tokenizer(text, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt")
            means.append(network(**tokens, use_cache=False).last_hidden_state[0].mean(dim=0).numpy())
        return unit(np.array(means))


@cache
def hidden_states() -> HiddenStates:
    """Return the one such embedder of this process."""
    return HiddenStates()
