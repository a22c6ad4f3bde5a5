"""MiniLM, tuned so that texts lie close when their tasks make like demands. See `scripts/tune_encoder.py`.

A tuned copy of the model would not fit in the package. So only low-rank changes are shipped; they are added to the
weights of the default embedder's file, and the six layers are run here in numpy.
"""

import hashlib
import json
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from precog.core.errors import PrecogError
from precog.core.settings import shipped_data
from precog.core.statistics import Floats
from precog.retrieval.embedders import WIDTH, Vectors, model_file, token_windows, unit

_LAYERS = 6
_HEADS = 12
_FLOAT = np.dtype("<f4")
# The tanh form of GELU has the factors sqrt(2 / pi), and 0.044715 times that.
_GELU_LINEAR = 0.7978846
_GELU_CUBIC = 0.0356774
_TOKENS_AT_ONCE = 400  # That is enough for fast matrix products, and still fits the processor's cache.


class TunedEncoder:
    """An embedder whose vectors also predict the ratings of a task."""

    name = "tuned"

    def __init__(self) -> None:
        path = shipped_data() / "encoder.npz"
        self.fingerprint = hashlib.sha256(path.read_bytes()).hexdigest()
        with np.load(path) as archive:
            self._tuning = dict(archive)

    @cached_property
    def _weights(self) -> dict[str, Vectors]:
        path = model_file("onnx/model.onnx")
        weights = {}
        content = np.memmap(path, dtype=np.uint8, mode="r")
        for name, (offset, *shape) in json.loads(self._tuning["places"].tobytes()).items():
            if offset + _FLOAT.itemsize * np.prod(shape) > len(content):
                raise PrecogError(f"{path}: the file is cut short; delete it and run again")
            weights[name] = np.ndarray(shape, _FLOAT, content, offset)
            layer = name.removesuffix(".weight")
            if f"{layer}.up" in self._tuning:
                down = self._tuning[f"{layer}.down"].astype(np.float32)
                up = self._tuning[f"{layer}.up"].astype(np.float32)
                weights[name] = weights[name] + down @ up
        return weights

    def ratings(self, vectors: Vectors) -> Floats:
        """Return the ratings that the encoder was tuned to predict, a row for each of its vectors."""
        return np.asarray(vectors @ self._tuning["head"] + self._tuning["head_bias"], dtype=float)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text, one a row."""
        totals = np.zeros((len(texts), WIDTH), dtype=np.float32)
        pieces = [(row, window) for row, text in enumerate(texts) for window in token_windows(text)]
        start = tokens = 0
        for stop, (_, window) in enumerate(pieces, 1):
            tokens += len(window)
            if tokens >= _TOKENS_AT_ONCE or stop == len(pieces):
                rows, windows = zip(*pieces[start:stop], strict=True)
                np.add.at(totals, list(rows), self._summed_states(windows))
                start = stop
                tokens = 0
        return unit(totals)

    def _summed_states(self, windows: Sequence[list[int]]) -> Vectors:
        """The windows are laid end to end, without padding; only attention needs to know where each ends."""
        splits = np.cumsum([len(window) for window in windows[:-1]], dtype=int)
        positions = np.concatenate([np.arange(len(window)) for window in windows])
        states = (
            self._weights["embeddings.word_embeddings.weight"][np.concatenate(windows)]
            + self._weights["embeddings.position_embeddings.weight"][positions]
            + self._weights["embeddings.token_type_embeddings.weight"][0]
        )
        states = self._normalised(states, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            queries = np.split(self._linear(states, f"{layer}.attention.self.query"), splits)
            keys = np.split(self._linear(states, f"{layer}.attention.self.key"), splits)
            values = np.split(self._linear(states, f"{layer}.attention.self.value"), splits)
            mixed = np.concatenate(list(map(_attend, queries, keys, values)))
            states += self._linear(mixed, f"{layer}.attention.output.dense")
            states = self._normalised(states, f"{layer}.attention.output")
            hidden = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._normalised(states + self._linear(hidden, f"{layer}.output.dense"), f"{layer}.output")
        return np.array([part.sum(axis=0) for part in np.split(states, splits)])

    def _linear(self, states: Vectors, name: str) -> Vectors:
        result = states @ self._weights[f"{name}.weight"]
        result += self._weights[f"{name}.bias"]
        return result

    def _normalised(self, states: Vectors, name: str) -> Vectors:
        states -= states.mean(axis=1, keepdims=True)
        states /= np.sqrt(np.square(states).mean(axis=1, keepdims=True) + 1e-12)
        states *= self._weights[f"{name}.LayerNorm.weight"]
        states += self._weights[f"{name}.LayerNorm.bias"]
        return states


def _attend(query: Vectors, key: Vectors, value: Vectors) -> Vectors:
    """Return the output of multi-head self-attention for one window."""
    query, key, value = (part.reshape(len(part), _HEADS, -1).transpose(1, 0, 2) for part in (query, key, value))
    attention = query @ key.transpose(0, 2, 1) * (WIDTH // _HEADS) ** -0.5
    attention = np.exp(attention - attention.max(axis=2, keepdims=True))
    mixed = attention @ value / attention.sum(axis=2, keepdims=True)
    return np.asarray(mixed.transpose(1, 0, 2).reshape(-1, WIDTH))


def _gelu(values: Vectors) -> Vectors:
    """The tanh form (Hendrycks and Gimpel, 2016), since numpy has no error function."""
    gate = np.tanh(values * (_GELU_LINEAR + _GELU_CUBIC * values * values))
    gate += 1
    gate *= values
    gate *= 0.5
    return np.asarray(gate)


@cache
def tuned_encoder() -> TunedEncoder:
    """Return the one tuned encoder of this process."""
    return TunedEncoder()
