"""The trained weights, and the small networks that turn a few features into log-odds."""

from functools import cache
from pathlib import Path

import numpy as np

from longmemory.search.arrays import Floats

FILE = Path(__file__).with_name("weights.npz")


@cache
def weights() -> dict[str, Floats]:
    with np.load(FILE) as file:
        return {name: file[name].astype(np.float32) for name in file}


def log_odds(network: str, features: Floats) -> Floats:
    """One hidden layer. The features lie along the last axis."""
    w = weights()
    hidden = np.maximum(features @ w[f"{network}.hidden"] + w[f"{network}.bias"], 0)
    return hidden @ w[f"{network}.output"] + w[f"{network}.offset"]


def probability(odds: Floats) -> Floats:
    """From log-odds. Unlike `exp`, `tanh` can't overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * odds)


def softmax(odds: Floats) -> Floats:
    powers = np.exp(odds - odds.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
