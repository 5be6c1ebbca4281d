"""Array types, and the NumPy idioms that the index uses more than once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Records = NDArray[np.void]


def starts_of_runs(values: NDArray[Any]) -> Ints:
    """Where each run of equal values begins."""
    differs = np.ones(len(values), bool)
    differs[1:] = values[1:] != values[:-1]
    return np.flatnonzero(differs)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The numbers of every range, one range after another."""
    shifts = np.repeat(starts - lengths.cumsum() + lengths, lengths)
    return np.arange(len(shifts)) + shifts


def best(values: Floats, count: int) -> Ints:
    """The positions of the highest values, highest first. Among equals the later one wins."""
    floor = np.partition(values, -count)[-count] if 0 < count < len(values) else -np.inf
    positions = np.flatnonzero(values >= floor)
    return positions[np.argsort(values[positions], kind="stable")[::-1][:count]]


def unit(vectors: Floats) -> Floats:
    """The vectors at length one. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    scaled: Floats = vectors / np.maximum(lengths, 1e-9)[..., None]
    return scaled
