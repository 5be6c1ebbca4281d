"""Entries in the order they happened, and what that order says whatever the query."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from django.utils.functional import cached_property

from longmemory.search.arrays import Floats, Ints, Mask, in_periods, runs
from longmemory.search.text.cues import Cue

SESSION_GAP_SECONDS = 30 * 60
MONTH = 31 * 24 * 60 * 60


@dataclass
class Entries:
    """One array for each fact about the entries."""

    id: Ints
    ref: Ints
    occurred_at: Floats
    expires_at: Floats
    digest: Ints
    wording: Ints
    series: Ints
    lead: Ints
    conversation: Ints
    start: Ints
    end: Ints
    text_chars: Ints
    words: Ints
    cues: Ints
    tells_from: Floats
    tells_until: Floats
    fact: Ints
    change: Ints
    changeable: Ints
    foreign: Ints
    keywords: Ints
    about: Ints

    def __len__(self) -> int:
        return len(self.id)

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        if len(several) == 1:
            return several[0]
        return cls(*map(np.concatenate, zip(*(vars(one).values() for one in several), strict=True)))

    def take(self, rows: Ints) -> "Entries":
        return Entries(*(column.take(rows, axis=0) for column in vars(self).values()))

    def within(self, periods: Sequence[tuple[float, float]]) -> Mask:
        return in_periods(self.occurred_at, periods)

    def tell_of(self, start: float, end: float) -> Mask:
        """Which speak of that time, as "yesterday" does a day later, and not of one far longer."""
        first, until = self.tells_from, self.tells_until
        return (first < end) & (until > start) & (until - first <= MONTH + 8 * (end - start))

    def reading_order(self) -> Ints:
        """By time, but with each conversation's lines together from where it began."""
        order = np.lexsort((self.ref, self.occurred_at))  # Stable: passages stay in order.
        conversations = self.conversation[order]
        if not conversations.any():
            return order
        _, firsts, which = np.unique(conversations, return_index=True, return_inverse=True)
        places = np.where(conversations, firsts[which], np.arange(len(order)))
        return order[places.argsort(kind="stable")]


@dataclass(frozen=True)
class Timeline:
    """The entries of one scope, or of several end to end.

    A session is a stretch of one conversation with no long pause.
    """

    entries: Entries
    opens_session: Mask
    follows: Mask  # the entry before, in one session and with none left out between them
    _cues: dict[int, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, entries: Entries, places: Ints | None = None) -> Self:
        """Of a part of a scope, `places` are consecutive where no entry is left out."""
        pauses = entries.occurred_at[1:] - entries.occurred_at[:-1]
        switches = entries.conversation[1:] != entries.conversation[:-1]
        opens = np.ones(len(entries), bool)
        opens[1:] = (pauses > SESSION_GAP_SECONDS) | switches
        if places is None:
            return cls(entries, opens, ~opens)
        return cls(entries, opens, ~opens & (np.diff(places, prepend=0) == 1))

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        if len(several) == 1:
            return several[0]
        entries = Entries.joined([one.entries for one in several])
        opens = np.concatenate([one.opens_session for one in several])
        return cls(entries, opens, np.concatenate([one.follows for one in several]))

    def __len__(self) -> int:
        return len(self.follows)

    def has(self, cue: int) -> Floats:
        """One where an entry has the cue, or every one of several."""
        if cue not in self._cues:
            self._cues[cue] = (self.entries.cues & cue == cue).astype(np.float32)
        return self._cues[cue]

    @cached_property
    def is_assistant(self) -> Floats:
        """Only where someone else speaks too: alone, "Assistant: Priya" is a label."""
        named = self.has(Cue.ASSISTANT)
        return named * (self.has(Cue.SPEAKER) > named).any()

    @cached_property
    def is_short_answer(self) -> Mask:
        asks = self.has(Cue.QUESTION | Cue.SPEAKER)
        return self.previous(asks) * self.has(Cue.SHORT | Cue.SPEAKER) > asks

    @cached_property
    def short_answers(self) -> frozenset[int]:
        return frozenset(np.flatnonzero(self.is_short_answer).tolist())

    @cached_property
    def chars(self) -> Ints:
        return self.entries.end - self.entries.start

    @cached_property
    def result(self) -> Ints:
        """A number that entries share if search shows them as one result."""
        return np.where(self.has(Cue.MERGES), self.entries.digest, self.entries.ref)

    @cached_property
    def relative_length(self) -> Floats:
        """The logarithm of each entry's length over the mean."""
        words = self.entries.words.astype(np.float32)
        return np.log(words / max(words.sum() / len(words), 1) + 0.1, dtype=np.float32)

    @cached_property
    def session(self) -> Ints:
        return self.opens_session.cumsum()

    @cached_property
    def _sessions(self) -> tuple[Ints, Ints]:
        return runs(self.session)

    @cached_property
    def session_start(self) -> Floats:
        starts, lengths = self._sessions
        return self.entries.occurred_at[starts].repeat(lengths)

    @cached_property
    def earliness(self) -> Floats:
        """One at the start of a session, fading over the next few entries."""
        starts, lengths = self._sessions
        places = np.arange(len(self)) - starts.repeat(lengths)
        return np.exp(np.minimum(places, 30) / -3, dtype=np.float32)

    @cached_property
    def _continues(self) -> Floats:
        return self.follows[1:].astype(np.float32)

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
        order = np.argsort(self.result)
        return order, self.result[order]

    @cached_property
    def repeated_texts(self) -> frozenset[int]:
        """The results that more than one ref has."""
        order, digests = self._by_text
        refs = self.entries.ref[order]
        return frozenset(
            digests[1:][(digests[1:] == digests[:-1]) & (refs[1:] != refs[:-1])].tolist()
        )

    def same_text(self, row: int) -> Ints:
        """Every passage of every entry with this one's text, in order."""
        order, digests = self._by_text
        digest = self.result[row]
        return np.sort(order[digests.searchsorted(digest) : digests.searchsorted(digest, "right")])
