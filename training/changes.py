"""Train the network that says which earlier fact a fact ends."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from longmemory.search.understanding.changes import Pairs, candidate_pairs
from longmemory.search.understanding.facts import fact_odds, possible_facts, statements
from training.fitting import Network, Weights, descend, seed
from training.histories import History

HIDDEN, EPOCHS, RATE = 12, 20, 0.02

Batch = tuple[Tensor, Tensor, Tensor]  # the features, which pairs are real, and which are links


def batches(history: History) -> list[Batch]:
    timeline, vectors = history.corpus.timeline, history.corpus.meanings.table
    odds = fact_odds(timeline)
    found = statements(timeline, vectors, odds, *possible_facts(timeline, odds))
    return [_batch(history, found.ref, pairs) for pairs in candidate_pairs(found)]


def _batch(history: History, refs: np.ndarray, pairs: Pairs) -> Batch:
    lines = history.life.lines
    is_link = [
        [lines[old].label in lines[new].ends for old in olds]
        for new, olds in zip(refs[pairs.new], refs[pairs.old], strict=True)
    ]
    is_real = torch.tensor(pairs.is_real)
    return torch.tensor(pairs.features), is_real, torch.tensor(is_link) & is_real


def train(examples: list[Batch]) -> Weights:
    """Each fact chooses among its candidates and "none"."""
    seed()
    model = Network(examples[0][0].shape[-1], HIDDEN)

    def loss(batch: Batch) -> Tensor:
        features, is_real, is_link = batch
        odds = functional.pad(model(features).masked_fill(~is_real, -1e4), (0, 1))
        right = torch.hstack([is_link, ~is_link.any(1, keepdim=True)])
        return -(odds.log_softmax(1) * right).sum() / 50

    descend(model, examples, loss, epochs=EPOCHS, rate=RATE)
    return model.exported("changes")
