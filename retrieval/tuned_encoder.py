"""MiniLM, tuned so that texts lie close when their tasks make like demands. See `scripts/tune_encoder.py`.

A tuned copy of the model would not fit in the package. So only low-rank changes are shipped, and they are added to the
weights of the default embedder's file as it is loaded.
"""

import hashlib
import json
from functools import cache

import numpy as np

from precog.core.settings import shipped_data
from precog.core.statistics import Floats
from precog.retrieval.embedders import NETWORK_FILE, OnnxEmbedder, Vectors, model_file


class TunedEncoder(OnnxEmbedder):
    """An embedder whose vectors also predict the ratings of a task."""

    name = "tuned"

    def __init__(self) -> None:
        path = shipped_data() / "encoder.npz"
        self.fingerprint = hashlib.sha256(path.read_bytes()).hexdigest()
        with np.load(path) as archive:
            self._tuning = dict(archive)

    def network(self) -> bytes:
        """Return the content of MiniLM's file, with each linear layer's change added in place."""
        # The mapping copies a page when it is written to, so the file itself stays as it is.
        content = np.memmap(model_file(NETWORK_FILE), dtype=np.uint8, mode="c")
        for layer, offset in json.loads(self._tuning["offsets"].tobytes()).items():
            change = self._tuning[f"{layer}.down"].astype(np.float32) @ self._tuning[f"{layer}.up"].astype(np.float32)
            weights = np.ndarray(change.shape, "<f4", content, offset)
            weights += change
        return content.tobytes()

    def ratings(self, vectors: Vectors) -> Floats:
        """Return the ratings that the encoder was tuned to predict, a row for each of its vectors."""
        return np.asarray(vectors @ self._tuning["head"] + self._tuning["head_bias"], dtype=float)


@cache
def tuned_encoder() -> TunedEncoder:
    """Return the one tuned encoder of this process."""
    return TunedEncoder()
