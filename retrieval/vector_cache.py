"""Keep the vectors of cards, so that a refit embeds only what is new. Those of the shipped cards are shipped."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from precog.core.io.files import replacing
from precog.core.settings import home, shipped_data
from precog.core.storage.store import transaction
from precog.retrieval.embedders import Embedder, Vectors, compact, unit

_MIGRATIONS = (("CREATE TABLE vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)",),)
_STEP = 200


def _key(embedder: Embedder, text: str) -> bytes:
    return hashlib.sha256(f"{embedder.fingerprint}{text}".encode()).digest()[:16]


@cache
def _shipped() -> Mapping[bytes, NDArray[np.int8]]:
    path = shipped_data() / "vectors.npz"
    if not path.exists():
        return {}
    with np.load(path) as archive:
        return {key.tobytes(): vector for key, vector in zip(archive["keys"], archive["vectors"], strict=True)}


def embed_cached(embedder: Embedder, texts: Sequence[str], report: Callable[[str], None]) -> Vectors:
    """Return the vectors of the texts, embedding only those that are neither shipped nor cached.

    Vectors are rounded alike whether they are new or cached, so that a fit doesn't depend on the cache.
    """
    path = home() / "cache" / "vectors.sqlite"
    keys = {text: _key(embedder, text) for text in texts}
    found = {text: _shipped()[key] for text, key in keys.items() if key in _shipped()}
    if len(found) < len(keys):
        with transaction(path, _MIGRATIONS) as database:
            for text in keys.keys() - found.keys():
                if row := database.execute("SELECT vector FROM vectors WHERE key = ?", (keys[text],)).fetchone():
                    found[text] = np.frombuffer(row[0], dtype=np.int8)
    missing = [text for text in keys if text not in found]
    for start in range(0, len(missing), _STEP):
        report(f"embedding texts ({embedder.name}): {start:,} of {len(missing):,}")
        step = missing[start : start + _STEP]
        found.update(zip(step, compact(embedder.embed(step)), strict=True))
        rows = [(keys[text], found[text].tobytes()) for text in step]
        with transaction(path, _MIGRATIONS) as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
    return unit(np.array([found[text] for text in texts]))


def write_shipped(path: Path, texts: Mapping[Embedder, Sequence[str]]) -> None:
    """Write the file of vectors that ships with precog, from each embedder's texts."""
    keys = [list(_key(embedder, text)) for embedder, own in texts.items() for text in own]
    vectors = np.concatenate([embed_cached(embedder, own, print) for embedder, own in texts.items()])
    with replacing(path) as file:
        np.savez_compressed(file, keys=np.array(keys, dtype=np.uint8), vectors=compact(vectors))
