"""Array types, and the NumPy idioms that the index uses more than once."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

# NumPy's stubs lose track of dtypes in arithmetic, so these two only tell the reader.
Floats = NDArray[Any]
Ints = NDArray[Any]
Mask = NDArray[np.bool_]


def joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """End to end, without copying a single one."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def runs(values: NDArray[Any]) -> tuple[Ints, Ints]:
    """The start and the length of each run of equal values."""
    is_edge = np.ones(len(values) + 1, bool)
    is_edge[1:-1] = values[1:] != values[:-1]
    (edges,) = is_edge.nonzero()
    return edges[:-1], edges[1:] - edges[:-1]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The numbers of every range, one range after another."""
    shifts: Ints = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return np.arange(len(shifts)) + shifts


def best(values: Floats, count: int) -> Ints:
    """The positions of the highest values, highest first. Among equals the later one wins."""
    if not 0 < count < len(values):
        return values.argsort(kind="stable")[::-1][:count]
    (positions,) = (values >= np.partition(values, -count)[-count]).nonzero()
    return positions[values[positions].argsort(kind="stable")[::-1][:count]]


def unit(vectors: Floats) -> Floats:
    """The vectors at length one. A zero vector stays zero."""
    return vectors * (1 / (np.sqrt(np.vecdot(vectors, vectors)) + 1e-9))[..., None]


def as_shares(values: Floats) -> Floats:
    return values / max(float(values.sum()), 1e-9)


def in_periods(times: Floats, periods: Iterable[tuple[float, float]]) -> Mask:
    inside = np.zeros(len(times), bool)
    for start, end in periods:
        inside |= (start <= times) & (times < end)
    return inside


def packed(bits: Mask | Ints) -> Ints:
    """The last axis as 64-bit numbers, padded with zeros."""
    octets = np.packbits(bits, axis=-1)
    padded = np.zeros((*octets.shape[:-1], -(-octets.shape[-1] // 8) * 8), np.uint8)
    padded[..., : octets.shape[-1]] = octets
    return padded.view(np.uint64)
