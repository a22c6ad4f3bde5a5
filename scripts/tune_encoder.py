"""Rebuild data/encoder.npz: low-rank changes to all-MiniLM-L6-v2 that make it attend to what a task demands.

It learns from the invented descriptions alone, which have no scores and belong to no benchmark, so one encoder
serves every fold of an evaluation. Needs the [local] extra, and about ten minutes on two cores.
"""

import json
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from precog.core.settings import shipped_data
from precog.forecasting.description import scales
from precog.forecasting.description.facts import without_facts
from precog.retrieval.embedders import model_file

BASE = "sentence-transformers/all-MiniLM-L6-v2"
RANK, EPOCHS, BATCH, RATE = 24, 4, 16, 1.5e-3


class Adapted(torch.nn.Module):
    def __init__(self, frozen: torch.nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = torch.nn.Parameter(torch.randn(frozen.in_features, RANK) / frozen.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(RANK, frozen.out_features))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return self.frozen(states) + states @ self.down @ self.up


def locate(network: Any) -> dict[str, list[int]]:
    """The offset and shape of each weight in the ONNX file, which holds linear layers transposed."""
    content, places = model_file("onnx/model.onnx").read_bytes(), {}
    for name, parameter in network.named_parameters():
        weights = parameter.detach().numpy()
        weights = weights.T if weights.ndim == 2 and name.startswith("encoder") else weights
        places[name] = [content.index(weights.tobytes()), *weights.shape]
    return places


def main() -> None:
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    files = sorted((shipped_data() / "invented").glob("*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    network = AutoModel.from_pretrained(
        BASE, add_pooling_layer=False, attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0
    ).requires_grad_(False)
    places = locate(network)
    adapters = {n: Adapted(m) for n, m in network.named_modules() if isinstance(m, torch.nn.Linear)}
    for name, adapter in adapters.items():
        network.set_submodule(name, adapter)

    labels = np.array([scales.as_vector(row["ratings"]) for row in rows])
    centre, spread = labels.mean(axis=0), labels.std(axis=0)
    spread[scales.OVERALL] /= 2  # it says most about scores, so its errors weigh most
    spread[scales.FORMAT_PART.start :] = 0.6
    targets = torch.tensor((labels - centre) / spread, dtype=torch.float32)
    head, gain = torch.nn.Linear(384, labels.shape[1]), 8.0
    tokens = tokenizer([without_facts(row["text"]) for row in rows])["input_ids"]
    learned = [p for p in [*network.parameters(), *head.parameters()] if p.requires_grad]
    optimiser = torch.optim.AdamW(learned, RATE, fused=True)
    steps = EPOCHS * -(-len(rows) // BATCH)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda s: min((s + 1) / 30, 1) * (1 - s / steps))
    for epoch in range(EPOCHS):
        # Texts of like length share a batch, so that little is spent on padding.
        order = np.argsort([len(text) + random.normal(0, 3) for text in tokens])
        losses = []
        for start in random.permutation(range(0, len(order), BATCH)):
            chosen = order[start : start + BATCH]
            batch = tokenizer.pad({"input_ids": [tokens[i] for i in chosen]}, return_tensors="pt")
            pooled = (network(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1)
            loss = (head(gain * torch.nn.functional.normalize(pooled)) - targets[chosen]).square().mean()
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
        head=(gain * head.weight.detach().numpy().T * spread).astype(np.float32),
        head_bias=head.bias.detach().numpy() * spread + centre,
        **changes,
    )


if __name__ == "__main__":
    main()
