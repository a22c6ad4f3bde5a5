"""Turn texts of any length into unit vectors."""

import hashlib
import json
import math
import os
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from precog.core.errors import PrecogError, first_line, missing_extra

Vectors = NDArray[np.float32]

DEFAULT_EMBEDDER = "onnx"
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
NETWORK_FILE = "onnx/model.onnx"
_WINDOW = 254  # The model was trained on 256 tokens, two of them markers.
_MARKERS = 2
_SPARE_TOKENS = 8  # A piece of text may have a few more tokens once it is cut out.
_WEIGHTS_HASHED = 4096
WIDTH = 384
"""The length of MiniLM's vectors."""


class Embedder(Protocol):
    """A model that turns texts into unit vectors."""

    name: str

    @property
    def fingerprint(self) -> str:
        """A hash that changes whenever the vectors would."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text, one a row."""


@cache
def get_embedder(name: str = DEFAULT_EMBEDDER) -> Embedder:
    """Return the embedder with this name: `onnx`, or the name or folder of any sentence-transformers model."""
    return OnnxEmbedder() if name == DEFAULT_EMBEDDER else SentenceTransformerEmbedder(name)


def _windows(count: int, width: int) -> list[slice]:
    """Return equal windows that cover `count` tokens, so that a long text is read whole."""
    edges = np.linspace(0, count, max(1, math.ceil(count / width)) + 1).astype(int)
    return [slice(start, stop) for start, stop in pairwise(edges)]


def unit(vectors: NDArray[Any]) -> Vectors:
    """Scale each vector to length 1."""
    floats = vectors.astype(np.float32)
    return np.asarray(floats / np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-12))


def compact(vectors: NDArray[Any]) -> NDArray[np.int8]:
    """Return the directions of `vectors` in one byte a number. `unit` restores them, with cosines good to 0.001."""
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    return np.asarray(np.round(vectors / largest * np.iinfo(np.int8).max), dtype=np.int8)


@cache
def _tokenizer() -> Any:
    from tokenizers import Tokenizer

    path = model_file("tokenizer.json")
    try:
        # The file pads and cuts at 128 tokens, and the calls that undo this differ between releases.
        settings = json.loads(path.read_bytes()) | {"truncation": None, "padding": None}
    except ValueError as error:
        raise PrecogError(f"{path}: cannot be loaded ({first_line(error)}); delete it and run again") from None
    return Tokenizer.from_str(json.dumps(settings))


def _token_windows(text: str) -> list[list[int]]:
    """Return MiniLM's token ids for the whole of `text`, in pieces that it can take."""
    start, *tokens, end = _tokenizer().encode(text).ids
    return [[start, *tokens[window], end] for window in _windows(len(tokens), _WINDOW)]


class OnnxEmbedder:
    """all-MiniLM-L6-v2 without PyTorch. The revision is pinned because the shipped fit depends on it."""

    name = DEFAULT_EMBEDDER
    fingerprint = hashlib.sha256(f"{_REPOSITORY}@{_REVISION}, mean of {_WINDOW}".encode()).hexdigest()

    def network(self) -> str | bytes:
        """Return the ONNX model that is run, as its path or its content."""
        return str(model_file(NETWORK_FILE))

    @cached_property
    def _session(self) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3  # Errors only.
        # Spinning threads would take the cores from numpy between calls.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        path = model_file(NETWORK_FILE)
        try:
            return onnxruntime.InferenceSession(self.network(), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no base class
            raise PrecogError(f"{path}: cannot be loaded ({first_line(error)}); delete it and run again") from None

    def embed(self, texts: Sequence[str]) -> Vectors:
        # One text a call: no padding is wasted, and a vector never depends on its neighbours.
        return np.array([self._embed_one(text) for text in texts], dtype=np.float32).reshape(len(texts), WIDTH)

    def _embed_one(self, text: str) -> Vectors:
        total = np.zeros(WIDTH, dtype=np.float32)
        for window in _token_windows(text):
            ids = np.array([window], dtype=np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            (states,) = self._session.run(["last_hidden_state"], feed)
            total += states[0].sum(axis=0)
        return unit(total)


def _hub_cache() -> Path:
    """Importing the hub's client costs a fifth of a forecast, so its usual cache is looked in first."""
    hub_home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.environ.get("HF_HUB_CACHE") or Path(hub_home, "hub")).expanduser()


def _cached(filename: str) -> Path:
    return _hub_cache() / f"models--{_REPOSITORY.replace('/', '--')}" / "snapshots" / _REVISION / filename


def is_embedder_cached() -> bool:
    """Say whether the default embedder can be used without a download."""
    return _cached("tokenizer.json").is_file() and _cached(NETWORK_FILE).is_file()


def _quieten_the_hub() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


def model_file(filename: str) -> Path:
    """Return the path of a file of the default embedder, downloading it the first time."""
    if _cached(filename).is_file():
        return _cached(filename)
    _quieten_the_hub()
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(_REPOSITORY, filename, revision=_REVISION))
    except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the system's
        raise PrecogError(
            f"could not download the embedder {_REPOSITORY} ({type(error).__name__}); check the network and "
            f"free disk space, or copy a Hugging Face cache that holds it to {_hub_cache()}"
        ) from None


class SentenceTransformerEmbedder:
    """Any sentence-transformers model. A long text gets the mean of the vectors of its pieces."""

    def __init__(self, name: str) -> None:
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name

    @cached_property
    def _model(self) -> Any:
        _quieten_the_hub()
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise missing_extra(f"the embedder {self.name}", "local") from None
        try:
            return SentenceTransformer(self.name, trust_remote_code=False)
        except Exception as error:  # As for any download, the errors share no base class.
            raise PrecogError(
                f"could not load the embedder {self.name} ({first_line(error)}); check its name and the network"
            ) from None

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for weights in self._model.parameters():
            digest.update(weights.detach().flatten()[:_WEIGHTS_HASHED].float().cpu().numpy().tobytes())
        return digest.hexdigest()

    def embed(self, texts: Sequence[str]) -> Vectors:
        pieces = [self._pieces(text) for text in texts]
        flat = [piece for text in pieces for piece in text]
        vectors = iter(self._model.encode(flat, normalize_embeddings=True, show_progress_bar=False))
        return np.array([unit(np.sum([next(vectors) for _ in text], axis=0)) for text in pieces])

    def _pieces(self, text: str) -> list[str]:
        width = self._model.max_seq_length
        if not width or not callable(self._model.tokenizer):  # static embeddings have no window
            return [text]
        encoded = self._model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        spans = encoded["offset_mapping"]
        if len(spans) <= width - _MARKERS:
            return [text]
        starts, ends = zip(*spans, strict=True)
        return [text[starts[part.start] : ends[part.stop - 1]] for part in _windows(len(spans), width - _SPARE_TOKENS)]
