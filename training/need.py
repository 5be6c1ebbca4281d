"""Train the network that says whether a message needs memory."""

import torch
from torch import Tensor
from torch.nn import functional

from longmemory.search.ranking import need
from training.corpus import Question
from training.fitting import Network, Weights, descend, seed
from training.histories import History

HIDDEN, EPOCHS, RATE = 8, 20, 0.01

Batch = tuple[Tensor, Tensor]


def batch(history: History, messages: list[Question]) -> Batch:
    features = [need.features(history.evidence(message.text)).tolist() for message in messages]
    return torch.tensor(features), torch.tensor([float(m.needs_memory) for m in messages])


def train(examples: list[Batch]) -> Weights:
    seed()
    model = Network(examples[0][0].shape[-1], HIDDEN)

    def loss(batch: Batch) -> Tensor:
        return functional.binary_cross_entropy_with_logits(model(batch[0]), batch[1])

    descend(model, examples, loss, epochs=EPOCHS, rate=RATE)
    return model.exported("need")
