import numpy as np
import pytest
from support.commands import LAW

from precog.core.settings import shipped_data
from precog.retrieval.embedders import get_embedder
from precog.retrieval.tuned_encoder import tuned_encoder

NAME = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = [LAW, "Sort a list.", "Ünïcödé and 漢字"]


@pytest.fixture
def reference():
    return pytest.importorskip("sentence_transformers").SentenceTransformer(NAME, device="cpu")


def test_onnx_gives_the_vectors_of_sentence_transformers(reference):
    assert get_embedder().embed(TEXTS) == pytest.approx(reference.encode(TEXTS, normalize_embeddings=True), abs=1e-4)


def test_the_numpy_encoder_matches_pytorch_with_the_same_changes(reference):
    import torch

    with np.load(shipped_data() / "encoder.npz") as tuning, torch.no_grad():
        for name, layer in reference[0].auto_model.named_modules():
            if f"{name}.up" in tuning:
                layer.weight += torch.tensor(tuning[f"{name}.down"].astype("f4") @ tuning[f"{name}.up"].astype("f4")).T
    assert tuned_encoder().embed(TEXTS) == pytest.approx(reference.encode(TEXTS, normalize_embeddings=True), abs=2e-3)


@pytest.mark.parametrize("name", ["onnx", NAME, "tuned"])
def test_a_long_text_is_read_to_its_end(name):
    if name == NAME:
        pytest.importorskip("sentence_transformers")
    embedder = tuned_encoder() if name == "tuned" else get_embedder(name)
    one, other = embedder.embed([LAW * 10 + ending * 60 for ending in (" Bake the bread.", " Prove the theorem.")])
    assert one @ other < 0.99
