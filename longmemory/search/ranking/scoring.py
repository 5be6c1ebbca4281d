"""Score entries, filter them, and take the best."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from longmemory.search.arrays import Floats, Ints, Mask, best
from longmemory.search.embeddings import signals as embeddings
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.matches import FOUND, Matches
from longmemory.search.ranking.signals import SIGNALS
from longmemory.search.storage.timeline import Entries

WEIGHTS: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_bytes())

Refs = Collection[int] | Ints


class Hit(NamedTuple):
    ref: int
    start: int  # its best passage is text[start:end]
    end: int
    score: float  # 0 to 1
    matched: list[str]  # the query's words that were found, as typed


@dataclass(frozen=True)
class Filter:
    """Which entries a search may answer with. Times are in epoch seconds."""

    now: float
    since: float | None = None
    before: float | None = None
    only: Refs | None = None
    include: Sequence[int] = ()  # refs that pass, unless expired
    without: Sequence[range] = ()  # refs that a shortlist leaves out
    said: Sequence[int] = ()  # the digests of texts that the caller has already

    def passes(self, entries: Entries) -> Mask:
        passing = np.ones(len(entries), bool) if self.only is None else among(entries, self.only)
        if self.since is not None:
            passing &= entries.occurred_at >= self.since
        if self.before is not None:
            passing &= entries.occurred_at < self.before
        if self.said:
            passing &= ~np.isin(entries.digest, self.said)
        if self.include:
            passing |= among(entries, self.include)
        return passing & ~(entries.expires_at <= self.now)


def among(entries: Entries, refs: Refs) -> Mask:
    if not len(refs):
        return np.zeros(len(entries.ref), bool)
    return np.isin(entries.ref, refs if isinstance(refs, np.ndarray) else list(refs))


def score(evidence: Evidence, weights: Mapping[str, float] = WEIGHTS) -> Floats:
    found = {name: values for name in weights if (values := SIGNALS[name](evidence)) is not None}
    table = np.array([*found.values()], np.float32).reshape(len(found), len(evidence.timeline))
    table *= np.array([weights[name] for name in found], np.float32)[:, None]
    total: Floats = table.sum(axis=0)  # `@` may round equal entries differently.
    return total + embeddings.closeness(evidence) if evidence.similarity else total


def matching(
    matches: Matches, where: Filter, periods: Sequence[tuple[float, float]], *, count: int
) -> list[Hit]:
    """The best `count` refs by BM25, of those that hold a word which says something.

    Being from one of the periods counts as a good match, and is enough if nothing else is asked.
    """
    query, entries = matches.query, matches.timeline.entries
    presence = matches.presence(np.flatnonzero(query.content_words), np.arange(len(entries)))
    eligible, scores = (presence >= FOUND).any(axis=0), matches.bm25(query.weights)
    if periods:
        from_then = entries.within(periods)
        eligible, scores = eligible | (from_then & query.is_only_dates), scores + from_then
    scores = np.where(eligible & where.passes(entries), scores, -np.inf)
    rows = best_of_each(entries.ref, scores, count)
    return _hits(matches, rows, np.tanh(scores[rows]), query.content_words)


def best_of_each(groups: Ints, scores: Floats, count: int) -> list[int]:
    """The best row of each of the best groups."""
    depth = 2 * count
    while True:
        top = best(scores, depth)
        top = top[scores[top] > -np.inf]
        rows = distinct(groups, top.tolist())
        if len(rows) >= count or len(top) < depth:
            return rows[:count]
        depth *= 4


def distinct(groups: Ints, rows: list[int]) -> list[int]:
    first: dict[int, int] = {}
    for row, group in zip(rows, groups[rows].tolist(), strict=True):
        first.setdefault(group, row)
    return list(first.values())


def _hits(matches: Matches, rows: list[int], scores: Floats, words: Mask) -> list[Hit]:
    entries, chosen = matches.timeline.entries, np.array(rows, np.int64)
    columns = (column[chosen].tolist() for column in (entries.ref, entries.start, entries.end))
    rounded = scores.astype(float).round(4).tolist()
    return list(map(Hit, *columns, rounded, matches.found(words, chosen)))
