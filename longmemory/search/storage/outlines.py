"""The few facts about each entry that a sketch keeps, in about 90 bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from longmemory.search.arrays import Floats, Ints, Mask, packed
from longmemory.search.storage.corpus import columns
from longmemory.search.storage.tables import Rows
from longmemory.search.text.analysis import ODDS_LEVELS, TRAITS
from longmemory.search.text.cues import Cue
from longmemory.search.text.vectors import DIMENSIONS
from longmemory.search.understanding.networks import probability

MAIN_AREAS = 4


@dataclass
class Outlines:
    """One array for each fact. The entries run along the last axis."""

    id: Ints
    ref: Ints
    occurred_at: Floats
    expires_at: Floats
    words: Floats
    signs: Ints  # of the vector's components, 64 to a row
    result: Ints  # shared by entries that a search shows as one
    conversation: Ints
    cues: Ints  # the first eight
    change: Ints
    areas: Ints  # the areas of life that it is most about
    strengths: Ints  # how far it is a lasting fact in each of those

    @classmethod
    def of(cls, rows: Rows) -> Self:
        ids, refs, times, expiries, traits, _, vectors = columns(rows)
        records = np.frombuffer(b"".join(traits), TRAITS)
        table = np.frombuffer(b"".join(vectors), np.int8).reshape(-1, DIMENSIONS)
        ref, cues = np.array(refs, np.int64), records["cues"]
        areas, strengths = _main_areas(records)
        return cls(
            id=np.array(ids, np.int64),
            ref=ref,
            occurred_at=np.array(times, np.float64),
            expires_at=np.array(expiries, np.float64),  # never is NaN
            words=records["words"].astype(np.float32),
            signs=np.ascontiguousarray(packed(table > 0).T),
            result=np.where(cues & Cue.MERGES, records["digest"], ref).astype(np.int32),
            conversation=records["conversation"].copy(),
            cues=cues.astype(np.uint8),
            change=records["change"].copy(),
            areas=areas,
            strengths=strengths,
        )

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        parts = zip(*(vars(one).values() for one in several), strict=True)
        return cls(*(np.concatenate(column, axis=-1) for column in parts))

    def __len__(self) -> int:
        return len(self.id)

    def keeping(self, kept: Mask) -> "Outlines":
        return Outlines(*(column.compress(kept, axis=-1) for column in vars(self).values()))

    def has(self, cue: Cue, rows: Ints | slice = slice(None)) -> Mask:
        found: Mask = self.cues[rows] & cue.value > 0
        return found

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in vars(self).values())


def _main_areas(records: Ints) -> tuple[Ints, Ints]:
    """An assistant tells no facts, though it may ask for one."""
    tells = records["cues"] & (Cue.ASSISTANT | Cue.QUESTION) != Cue.ASSISTANT
    chances = probability(records["fact"] / ODDS_LEVELS) * (tells & (records["foreign"] <= 0))
    about, rows = records["about"].copy(), np.arange(len(records))
    areas, strengths = np.empty((2, MAIN_AREAS, len(records)), np.uint8)
    for rank in range(MAIN_AREAS):
        areas[rank] = about.argmax(axis=1)
        strengths[rank] = about[rows, areas[rank]] * chances
        about[rows, areas[rank]] = 0
    return areas, strengths
