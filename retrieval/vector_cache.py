"""Keep the vectors of cards, so that a refit embeds only what is new."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from precog.core.settings import home
from precog.core.store import transaction
from precog.retrieval.embedders import Embedder, Vectors

_MIGRATIONS = (("CREATE TABLE vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)",),)
_STEP = 200


def embed_cached(embedder: Embedder, texts: Sequence[str], report: Callable[[str], None]) -> Vectors:
    path = home() / "cache" / "vectors.sqlite"
    keys = {text: hashlib.sha256(f"{embedder.fingerprint}{text}".encode()).digest() for text in texts}
    found: dict[str, Vectors] = {}
    with transaction(path, _MIGRATIONS) as database:
        for text, key in keys.items():
            if row := database.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone():
                found[text] = np.frombuffer(row[0], dtype=np.float32)
    missing = [text for text in keys if text not in found]
    for start in range(0, len(missing), _STEP):
        report(f"embedding cards: {start:,} of {len(missing):,}")
        step = missing[start : start + _STEP]
        found.update(zip(step, embedder.embed(step), strict=True))
        with transaction(path, _MIGRATIONS) as database:
            database.executemany(
                "INSERT OR REPLACE INTO vectors VALUES (?, ?)", [(keys[t], found[t].tobytes()) for t in step]
            )
    return np.array([found[text] for text in texts])
