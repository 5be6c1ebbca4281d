"""Train the network that says which of the candidates a message needs."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from longmemory.search.arrays import best
from longmemory.search.ranking import scoring, selection
from training.fitting import Network, Weights, descend, seed
from training.histories import History

HIDDEN, EPOCHS, RATE, BATCH = 16, 12, 0.02, 64
MATCHES = 10

Example = tuple[Tensor, Tensor]  # the candidates' features, and which are needed


def examples(history: History) -> Iterator[Example]:
    labels = np.array([line.label for line in history.life.lines])[history.corpus.entries.ref]
    for question in history.life.questions:
        evidence = history.evidence(question.text)
        scores = scoring.score(evidence)
        rows, features = selection.candidates(evidence, scores, best(scores, MATCHES).tolist())
        if question.needs and (needed := np.isin(labels[rows], question.needs)).any():
            yield torch.tensor(features), torch.tensor(needed / needed.sum(), dtype=torch.float32)


def train(found: list[Example]) -> Weights:
    seed()
    model, count = Network(found[0][0].shape[-1], HIDDEN), len(found) // BATCH

    def loss(batch: tuple[Tensor, Tensor]) -> Tensor:
        features, needed = batch
        odds = model(features).masked_fill(needed < 0, -1e4)
        return -(odds.log_softmax(1) * needed.clamp(min=0)).sum() / BATCH

    descend(model, [_batch(found[n::count]) for n in range(count)], loss, epochs=EPOCHS, rate=RATE)
    return model.exported("selection")


def _batch(found: list[Example]) -> tuple[Tensor, Tensor]:
    features, needed = map(list, zip(*found, strict=True))
    return pad_sequence(features, True), pad_sequence(needed, True, padding_value=-1)
