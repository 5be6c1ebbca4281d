"""Train the text classifier, which `understanding.classifier.judge` runs."""

import random
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from longmemory.search.text import vectors
from longmemory.search.text.words import words
from longmemory.search.understanding import classifier
from longmemory.search.understanding.areas import AREAS
from longmemory.search.understanding.classifier import BUCKETS, LEVELS, Odds
from training.fitting import Weights, descend, exported, seed
from training.samples import Sample

HIDDEN, BATCH, EPOCHS, RATE = 256, 128, 10, 5e-3
PIECE_DROPOUT, INPUT_DROPOUT, FEATURE_DROPOUT = 0.1, 0.25, 0.3
VECTOR_GAIN, GRAM_GAIN = 8, 3  # These bring each kind of input to a size that learns equally fast.
HEADS = len(Odds._fields)


class Batch(NamedTuple):
    pieces: Tensor
    grams: Tensor
    shape: Tensor
    labels: Tensor  # -1 where unknown
    areas: Tensor  # of a fact, and of what a message depends on


class Classifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        every_piece = np.arange(vectors.PIECES)
        self.table = torch.tensor(vectors.of_pieces(every_piece))
        self.inputs = torch.tensor(classifier.piece_inputs(every_piece))
        self.hidden = nn.Linear(self.inputs.shape[1], HIDDEN)
        self.output = nn.Linear(vectors.DIMENSIONS + HIDDEN + 2, HEADS + 2 * len(AREAS))
        self.grams = nn.Parameter(torch.zeros(BUCKETS, HEADS))

    def loss(self, batch: Batch) -> Tensor:
        pieces = batch.pieces * (torch.rand(batch.pieces.shape) > PIECE_DROPOUT)
        vector = functional.normalize(functional.embedding_bag(pieces, self.table, mode="sum"))
        distinct, places = pieces.unique(return_inverse=True)
        hidden = self.hidden(functional.dropout(self.inputs[distinct], INPUT_DROPOUT)).relu()
        strongest = functional.embedding_bag(places, hidden * (distinct > 0)[:, None], mode="max")
        features = functional.dropout(
            torch.hstack([VECTOR_GAIN * vector, strongest]), FEATURE_DROPOUT
        )
        outputs = self.output(torch.hstack([features, batch.shape]))
        kept = (batch.grams > 0) & (torch.rand(batch.grams.shape) > 2 * PIECE_DROPOUT)
        grams = (self.grams[batch.grams] * kept[..., None]).sum(1) / (1 - 2 * PIECE_DROPOUT)
        lengths = (batch.pieces > 0).sum(1, keepdim=True).clamp(min=1)
        odds = outputs[:, :HEADS] + GRAM_GAIN * grams / lengths.sqrt()
        yes_or_no = functional.binary_cross_entropy_with_logits(
            odds, batch.labels.clamp(min=0), (batch.labels >= 0).float(), reduction="sum"
        )
        areas = outputs[:, HEADS:].reshape(batch.areas.shape).log_softmax(2)
        return (yes_or_no - (areas * batch.areas).sum()) / BATCH

    def exported(self) -> Weights:
        gains = torch.tensor([VECTOR_GAIN] * vectors.DIMENSIONS + [1 / LEVELS] * HIDDEN + [1, 1])
        return exported(
            "text",
            hidden=self.hidden.weight.T,
            bias=self.hidden.bias,
            output=(self.output.weight * gains).T,
            offset=self.output.bias,
            grams=GRAM_GAIN * self.grams,
        )


def train(samples: list[Sample]) -> Weights:
    seed()
    # Texts of about the same length share a batch, which then needs little padding.
    ordered = sorted(samples, key=lambda sample: len(sample.text) * random.uniform(0.6, 1.4))
    batches = [_batch(ordered[at : at + BATCH]) for at in range(0, len(ordered), BATCH)]
    model = Classifier()
    descend(model, batches, model.loss, epochs=EPOCHS, rate=RATE)
    return model.exported()


def _batch(samples: list[Sample]) -> Batch:
    pieces, grams, shapes = zip(*(_inputs(sample.text) for sample in samples), strict=True)
    labels = [[float(s.labels.get(head, -1)) for head in Odds._fields] for s in samples]
    areas = [[_shares(sample.about), _shares(sample.depends_on)] for sample in samples]
    padded = (pad_sequence(list(each), batch_first=True) for each in (pieces, grams))
    return Batch(*padded, *map(torch.tensor, (shapes, labels, areas)))


@cache
def _inputs(text: str) -> tuple[Tensor, Tensor, tuple[float, float]]:
    pieces = classifier.ends(vectors.pieces(text.lower()))
    shape = classifier.shape(pieces, words(text))
    return torch.tensor(pieces), torch.tensor(classifier.grams(pieces)), shape


@cache
def _shares(areas: tuple[str, ...]) -> list[float]:
    """The first area is the main one."""
    weights = {area: 1 / (2 + place) for place, area in enumerate(areas)}
    return [weights[area] / sum(weights.values()) if area in weights else 0.0 for area in AREAS]
