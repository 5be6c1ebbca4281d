"""Entries in the order they happened, and what that order says whatever the query."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from django.utils.functional import cached_property

from longmemory.search.arrays import Floats, Ints, Mask, runs
from longmemory.search.text.cues import Cue

SESSION_GAP_SECONDS = 30 * 60


@dataclass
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
        return cls(*map(np.concatenate, zip(*(vars(one).values() for one in several), strict=True)))

    def take(self, rows: Ints) -> "Entries":
        return Entries(*(column.take(rows) for column in vars(self).values()))


@dataclass(frozen=True)
class Timeline:
    """The entries of one scope, or of several end to end. A session has no long pause."""

    entries: Entries
    opens_session: Mask
    _cues: dict[Cue, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, entries: Entries) -> Self:
        pauses = entries.occurred_at[1:] - entries.occurred_at[:-1]
        return cls(entries, np.append(True, pauses > SESSION_GAP_SECONDS)[: len(entries)])

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        if len(several) == 1:
            return several[0]
        entries = Entries.joined([one.entries for one in several])
        return cls(entries, np.concatenate([one.opens_session for one in several]))

    def __len__(self) -> int:
        return len(self.entries)

    def has(self, cue: Cue) -> Floats:
        """One where an entry has the cue, or every one of several."""
        if cue not in self._cues:
            self._cues[cue] = (self.entries.cues & cue.value == cue.value).astype(np.float32)
        return self._cues[cue]

    @cached_property
    def relative_length(self) -> Floats:
        """The logarithm of each entry's length over the mean."""
        words = self.entries.words.astype(np.float32)
        return np.log(words / max(words.mean(), 1) + 0.1, dtype=np.float32)

    @cached_property
    def session(self) -> Ints:
        return self.opens_session.cumsum()

    @cached_property
    def _sessions(self) -> tuple[Ints, Ints]:
        return runs(self.session)

    @cached_property
    def earliness(self) -> Floats:
        """One at the start of a session, fading over the next few entries."""
        starts, lengths = self._sessions
        places = np.arange(len(self)) - starts.repeat(lengths)
        return np.exp(np.minimum(places, 30) / -3, dtype=np.float32)

    @cached_property
    def _continues(self) -> Floats:
        return (~self.opens_session[1:]).astype(np.float32)

    def previous(self, values: Floats) -> Floats:
        """For each entry, the value of the one before it in its session, or zero."""
        moved = np.zeros(values.shape, np.float32)
        np.multiply(values[..., :-1], self._continues, out=moved[..., 1:])
        return moved

    def next(self, values: Floats) -> Floats:
        moved = np.zeros(values.shape, np.float32)
        np.multiply(values[..., 1:], self._continues, out=moved[..., :-1])
        return moved

    def best_of_session(self, values: Floats) -> Floats:
        starts, lengths = self._sessions
        return np.maximum.reduceat(values, starts).repeat(lengths)

    def mean_of_session(self, values: Floats) -> Floats:
        """Pulled towards zero in a short session, whose mean is little more than its best."""
        starts, lengths = self._sessions
        return (np.add.reduceat(values, starts) / (lengths.astype(np.float32) + 3)).repeat(lengths)

    def best_passages(self, scores: Floats) -> Ints:
        """One row for each ref, in order."""
        starts, lengths = self._texts
        if len(starts) == len(self):
            return starts
        rows = np.flatnonzero(scores == np.maximum.reduceat(scores, starts).repeat(lengths))
        return rows[runs(self.entries.ref[rows])[0]]

    @cached_property
    def _texts(self) -> tuple[Ints, Ints]:
        return runs(self.entries.ref)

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
