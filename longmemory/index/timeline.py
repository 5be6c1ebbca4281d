"""Entries in the order they happened, and what that order says whatever the query."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Self

import numpy as np

from longmemory.index.arrays import Floats, Ints, Mask, starts_of_runs
from longmemory.index.cues import Cue

SITTING_GAP_SECONDS = 30 * 60


@dataclass(frozen=True)
class Entries:
    """One array for each fact about the entries."""

    id: Ints
    ref: Ints
    occurred_at: Floats
    expires_at: Floats
    digest: Ints
    lead: Ints
    start: Ints
    end: Ints
    text_chars: Ints
    words: Ints
    cues: Ints
    tells_from: Floats
    tells_until: Floats

    def __len__(self) -> int:
        return len(self.id)

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        if len(several) == 1:
            return several[0]
        return cls(
            *(np.concatenate([getattr(one, f.name) for one in several]) for f in fields(cls))
        )

    def take(self, rows: Ints) -> "Entries":
        return Entries(*(getattr(self, each.name).take(rows) for each in fields(self)))


@dataclass(frozen=True)
class Timeline:
    """The entries of one scope, or of several end to end. A sitting is a run with no long pause."""

    entries: Entries
    opens_sitting: Mask
    _cues: dict[Cue, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, entries: Entries) -> Self:
        return cls(entries, np.diff(entries.occurred_at, prepend=-np.inf) > SITTING_GAP_SECONDS)

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        if len(several) == 1:
            return several[0]
        entries = Entries.joined([one.entries for one in several])
        return cls(entries, np.concatenate([one.opens_sitting for one in several]))

    def __len__(self) -> int:
        return len(self.entries)

    def has(self, cue: Cue) -> Floats:
        if cue not in self._cues:
            self._cues[cue] = (self.entries.cues & cue.value != 0).astype(np.float32)
        return self._cues[cue]

    @cached_property
    def relative_length(self) -> Floats:
        """The logarithm of each entry's length over the mean."""
        words = self.entries.words.astype(np.float32)
        return np.log(words / max(words.mean(), 1) + 0.1, dtype=np.float32)

    @cached_property
    def sitting(self) -> Ints:
        return self.opens_sitting.cumsum() - 1

    @cached_property
    def _sitting_starts(self) -> Ints:
        return np.flatnonzero(self.opens_sitting)

    @cached_property
    def _together(self) -> dict[int, Floats]:
        """For each distance, whether two entries so far apart share a sitting."""
        sitting = self.sitting
        return {gap: (sitting[gap:] == sitting[:-gap]).astype(np.float32) for gap in (1, 2)}

    def nearby(self, values: Floats, offset: int) -> Floats:
        """For each entry, the value `offset` places on, or zero if that is in another sitting."""
        moved = np.zeros(values.shape, np.float32)
        earlier, later = np.s_[..., : -abs(offset)], np.s_[..., abs(offset) :]
        source, target = (later, earlier) if offset > 0 else (earlier, later)
        np.multiply(values[source], self._together[abs(offset)], out=moved[target])
        return moved

    def best_of_sitting(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self._sitting_starts).take(self.sitting)

    def best_passages(self, scores: Floats) -> Ints:
        """One row for each ref, in order."""
        starts, lengths = self._texts
        if len(starts) == len(self):
            return starts
        rows = np.flatnonzero(scores == np.maximum.reduceat(scores, starts).repeat(lengths))
        return rows[starts_of_runs(self.entries.ref[rows])]

    @cached_property
    def _texts(self) -> tuple[Ints, Ints]:
        starts = starts_of_runs(self.entries.ref)
        return starts, np.diff(starts, append=len(self))

    @cached_property
    def _by_text(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.entries.digest)
        return order, self.entries.digest[order]

    @cached_property
    def repeated_texts(self) -> frozenset[int]:
        """The digests that more than one ref has."""
        order, digests = self._by_text
        refs = self.entries.ref[order]
        return frozenset(
            digests[1:][(digests[1:] == digests[:-1]) & (refs[1:] != refs[:-1])].tolist()
        )

    def same_text(self, row: int) -> Ints:
        """Every passage of every entry with this one's text, in order."""
        order, digests = self._by_text
        digest = self.entries.digest[row]
        return np.sort(order[digests.searchsorted(digest) : digests.searchsorted(digest, "right")])
