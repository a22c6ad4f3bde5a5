"""Speed-ups for a float32 model on a CPU. They change its logits only by rounding."""

import platform
from typing import Any

import torch

_PROJECTIONS = {f"{part}_proj" for part in ("q", "k", "v", "o", "qkv", "gate", "up", "gate_up", "down")}


class _PackedLinear(torch.nn.Module):  # type: ignore[misc]
    """Weights laid out for oneDNN once. The usual path lays them out again in every call."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self._packed, self._bias = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 256), linear.bias

    def forward(self, inputs: Any) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self._packed, self._bias, "none", [], "")


def pack_linear_layers(model: Any) -> None:
    """The operators are private to PyTorch, so the model is left alone unless a trial shows that they work."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return
    try:
        linear, inputs = torch.nn.Linear(64, 64), torch.ones(1, 3, 64)
        with torch.no_grad():
            if not torch.allclose(_PackedLinear(linear)(inputs), linear(inputs), atol=1e-4):
                return
    except (AttributeError, RuntimeError):
        return
    # Holding no reference to the old layers lets each be freed as it is replaced.
    for parent in [module for module in model.base_model.modules() if not isinstance(module, torch.nn.Linear)]:
        for name, child in list(parent.named_children()):
            # Only projections: some models read the weights of other layers themselves.
            if type(child) is torch.nn.Linear and name in _PROJECTIONS:
                setattr(parent, name, _PackedLinear(child))
