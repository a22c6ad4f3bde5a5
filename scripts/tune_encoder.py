"""Rebuild data/encoder.npz: low-rank changes to all-MiniLM-L6-v2 that make it attend to what a task demands.

It learns from the invented descriptions alone, which have no scores and belong to no benchmark, so one encoder
serves every fold of an evaluation. Needs the [local] extra, and about ten minutes on two cores.
"""

import json
import math
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from precog.core.settings import shipped_data
from precog.forecasting.description import scales
from precog.forecasting.description.facts import without_facts
from precog.retrieval.embedders import WIDTH, model_file

BASE = "sentence-transformers/all-MiniLM-L6-v2"
RANK = 24
EPOCHS = 4
BATCH = 16
RATE = 1.5e-3
WARM_UP_STEPS = 30
GAIN = 8.0  # The head reads unit vectors, whose entries are small.
CATEGORY_SPREAD = 0.6
LENGTH_JITTER = 3


class Adapted(torch.nn.Module):
    """A frozen linear layer, plus a change of low rank that is learned."""

    def __init__(self, frozen: torch.nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = torch.nn.Parameter(torch.randn(frozen.in_features, RANK) / frozen.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(RANK, frozen.out_features))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return self.frozen(states) + states @ self.down @ self.up


def locate(network: Any) -> dict[str, list[int]]:
    """Return the offset and shape of each weight in the ONNX file, which holds linear layers transposed."""
    content = model_file("onnx/model.onnx").read_bytes()
    places = {}
    for name, parameter in network.named_parameters():
        weights = parameter.detach().numpy()
        weights = weights.T if weights.ndim == 2 and name.startswith("encoder") else weights
        places[name] = [content.index(weights.tobytes()), *weights.shape]
    return places


def main() -> None:
    """Tune the encoder on the invented descriptions, and write its changes."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    files = sorted((shipped_data() / "invented").glob("*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    network = AutoModel.from_pretrained(
        BASE, add_pooling_layer=False, attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0
    ).requires_grad_(False)
    places = locate(network)
    adapters = {name: Adapted(layer) for name, layer in network.named_modules() if isinstance(layer, torch.nn.Linear)}
    for name, adapter in adapters.items():
        network.set_submodule(name, adapter)

    labels = np.array([scales.as_vector(row["ratings"]) for row in rows])
    centre = labels.mean(axis=0)
    spread = labels.std(axis=0)
    spread[scales.OVERALL] /= 2  # It says most about scores, so its errors weigh most.
    spread[scales.FORMAT_PART.start :] = CATEGORY_SPREAD
    targets = torch.tensor((labels - centre) / spread, dtype=torch.float32)
    head = torch.nn.Linear(WIDTH, labels.shape[1])
    tokens = tokenizer([without_facts(row["text"]) for row in rows])["input_ids"]
    learned = [weights for weights in [*network.parameters(), *head.parameters()] if weights.requires_grad]
    optimiser = torch.optim.AdamW(learned, RATE, fused=True)
    steps = EPOCHS * math.ceil(len(rows) / BATCH)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / WARM_UP_STEPS, 1) * (1 - step / steps)
    )
    for epoch in range(EPOCHS):
        # Texts of like length share a batch, so that little is spent on padding.
        order = np.argsort([len(text) + random.normal(0, LENGTH_JITTER) for text in tokens])
        losses = []
        for start in random.permutation(range(0, len(order), BATCH)):
            chosen = order[start : start + BATCH]
            batch = tokenizer.pad({"input_ids": [tokens[i] for i in chosen]}, return_tensors="pt")
            pooled = (network(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1)
            loss = (head(GAIN * torch.nn.functional.normalize(pooled)) - targets[chosen]).square().mean()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(learned, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            losses.append(loss.item())
        print(f"epoch {epoch + 1} of {EPOCHS}: loss {np.mean(losses):.3f}", flush=True)

    changes = {
        f"{name}.{part}": getattr(adapter, part).detach().numpy().astype(np.float16)
        for name, adapter in adapters.items()
        for part in ("down", "up")
    }
    np.savez_compressed(
        shipped_data() / "encoder.npz",
        places=np.frombuffer(json.dumps(places).encode(), dtype=np.uint8),
        head=(GAIN * head.weight.detach().numpy().T * spread).astype(np.float32),
        head_bias=head.bias.detach().numpy() * spread + centre,
        **changes,
    )


if __name__ == "__main__":
    main()
