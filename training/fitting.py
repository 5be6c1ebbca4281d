"""Gradient descent, seeded and on one thread so that it gives the same weights each time."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

Batch = TypeVar("Batch")
Weights = dict[str, np.ndarray]


def seed() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    random.seed(0)


def descend(
    model: nn.Module,
    batches: Sequence[Batch],
    loss: Callable[[Batch], Tensor],
    *,
    epochs: int,
    rate: float,
    decay: float = 0.05,
) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=decay, fused=True)
    steps = epochs * len(batches)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.1)
    for _ in range(epochs):
        for batch in random.sample(batches, len(batches)):
            optimiser.zero_grad()
            loss(batch).backward()
            optimiser.step()
            schedule.step()


class Network(nn.Module):
    """What `networks.log_odds` runs."""

    def __init__(self, features: int, hidden: int) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(features, hidden), nn.Linear(hidden, 1)

    def forward(self, features: Tensor) -> Tensor:
        return 3 * self.output(self.hidden(features).relu())[..., 0]

    def exported(self, name: str) -> Weights:
        return exported(
            name,
            hidden=self.hidden.weight.T,
            bias=self.hidden.bias,
            output=3 * self.output.weight[0],
            offset=3 * self.output.bias[0],
        )


def exported(network: str, **parts: Tensor) -> Weights:
    return {f"{network}.{name}": part.detach().numpy() for name, part in parts.items()}
