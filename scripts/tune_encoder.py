"""Rebuild data/encoder.npz: low-rank changes to all-MiniLM-L6-v2 that make it attend to what a task demands.

It learns from the invented descriptions alone, which have no scores and belong to no benchmark, so one encoder
serves every fold of an evaluation. Needs the [local] extra, and about twenty minutes on two cores.
"""

import json
import math

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from precog.core.settings import shipped_data
from precog.forecasting.description import scales
from precog.forecasting.description.facts import without_facts
from precog.retrieval.embedders import NETWORK_FILE, WIDTH, model_file

BASE = "sentence-transformers/all-MiniLM-L6-v2"
RANK = 24
GENERAL_EPOCHS = 4
RECENT_EPOCHS = 3
BATCH = 16
GENERAL_RATE = 1.5e-3
RECENT_RATE = 1.2e-3
WARM_UP_STEPS = 30
GAIN = 8.0  # The head reads unit vectors, whose entries are small.
OVERALL_EMPHASIS = 3  # It says most about scores, so its errors weigh most.
CATEGORY_SPREAD = 0.6
PURPOSE_SPREAD = 0.3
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


def locate(layers: dict[str, torch.nn.Linear]) -> dict[str, int]:
    """Return the offset of each layer's weights in the ONNX file, which holds them transposed."""
    content = model_file(NETWORK_FILE).read_bytes()
    return {name: content.index(layer.weight.numpy().T.tobytes()) for name, layer in layers.items()}


class Rater(torch.nn.Module):
    """MiniLM with its linear layers adapted, and a head that predicts standardised ratings."""

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(BASE)
        self.network = AutoModel.from_pretrained(
            BASE, add_pooling_layer=False, attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0
        ).requires_grad_(False)
        linear = {name: layer for name, layer in self.network.named_modules() if isinstance(layer, torch.nn.Linear)}
        self.adapters = {name: Adapted(layer) for name, layer in linear.items()}
        for name, adapter in self.adapters.items():
            self.network.set_submodule(name, adapter)
        self.head = torch.nn.Linear(WIDTH, scales.WIDTH)

    def forward(self, tokens: list[list[int]]) -> torch.Tensor:
        batch = self.tokenizer.pad({"input_ids": tokens}, return_tensors="pt")
        pooled = (self.network(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1)
        return self.head(GAIN * torch.nn.functional.normalize(pooled))


def read_invented() -> tuple[list[str], np.ndarray]:
    """Return the invented descriptions as they are embedded, and their ratings."""
    files = sorted((shipped_data() / "invented").glob("*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    return [without_facts(row["text"]) for row in rows], np.array([scales.as_vector(row["ratings"]) for row in rows])


def spread_of(labels: np.ndarray) -> np.ndarray:
    """Return the unit in which each rating's errors are measured."""
    spread = np.nanstd(labels, axis=0)
    spread[scales.OVERALL] /= OVERALL_EMPHASIS
    spread[scales.FORMAT_PART.start :] = CATEGORY_SPREAD
    spread[scales.PURPOSE] = PURPOSE_SPREAD
    return spread


def train(rater: Rater, texts: list[str], targets: np.ndarray, epochs: list[np.ndarray], rate: float) -> None:
    """Train on each epoch's rows, with a learning rate that warms up and then falls to 0. NaN targets are ignored."""
    random = np.random.default_rng(0)
    tokens = rater.tokenizer(texts)["input_ids"]
    learned = [weights for weights in rater.parameters() if weights.requires_grad]
    optimiser = torch.optim.AdamW(learned, rate, fused=True)
    steps = sum(math.ceil(len(rows) / BATCH) for rows in epochs)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / WARM_UP_STEPS, 1) * (1 - step / steps)
    )
    for number, rows in enumerate(epochs, 1):
        # Texts of like length share a batch, so that little is spent on padding.
        order = rows[np.argsort([len(tokens[row]) + random.normal(0, LENGTH_JITTER) for row in rows])]
        losses = []
        for start in random.permutation(range(0, len(order), BATCH)):
            chosen = order[start : start + BATCH]
            wanted = torch.tensor(targets[chosen], dtype=torch.float32)
            labelled = ~wanted.isnan()
            loss = (rater([tokens[row] for row in chosen])[labelled] - wanted[labelled]).square().mean()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(learned, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            losses.append(loss.item())
        print(f"epoch {number} of {len(epochs)}: loss {np.mean(losses):.3f}", flush=True)


def recent_epochs(is_recent: np.ndarray) -> list[np.ndarray]:
    """Return epochs that each hold all the recent descriptions, and another part of the general ones."""
    general = np.random.default_rng(0).permutation(np.flatnonzero(~is_recent))
    return [np.concatenate([np.flatnonzero(is_recent), part]) for part in np.array_split(general, RECENT_EPOCHS)]


def save(rater: Rater, centre: np.ndarray, spread: np.ndarray) -> None:
    """Write the low-rank changes, their places in the ONNX file, and the head."""
    changes = {
        f"{name}.{part}": getattr(adapter, part).detach().numpy().astype(np.float16)
        for name, adapter in rater.adapters.items()
        for part in ("down", "up")
    }
    offsets = locate({name: adapter.frozen for name, adapter in rater.adapters.items()})
    np.savez_compressed(
        shipped_data() / "encoder.npz",
        offsets=np.frombuffer(json.dumps(offsets).encode(), dtype=np.uint8),
        head=(GAIN * rater.head.weight.detach().numpy().T * spread).astype(np.float32),
        head_bias=rater.head.bias.detach().numpy() * spread + centre,
        **changes,
    )


def main() -> None:
    """Tune the encoder on the general descriptions, and then with the stress on the recent ones."""
    torch.manual_seed(0)
    texts, labels = read_invented()
    centre = np.nanmean(labels, axis=0)
    spread = spread_of(labels)
    targets = (labels - centre) / spread
    # The descriptions in the manner of recent benchmarks and of users' jobs are those whose purpose is labelled.
    is_recent = ~np.isnan(labels[:, scales.PURPOSE])
    rater = Rater()
    train(rater, texts, targets, [np.flatnonzero(~is_recent)] * GENERAL_EPOCHS, GENERAL_RATE)
    train(rater, texts, targets, recent_epochs(is_recent), RECENT_RATE)
    save(rater, centre, spread)


if __name__ == "__main__":
    main()
