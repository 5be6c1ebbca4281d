"""Estimate, from sketches alone, how well every entry matches a query."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from operator import attrgetter

import numpy as np
from django.utils.functional import cached_property

from longmemory.search.arrays import Floats, Ints, Mask, joined, packed, unit
from longmemory.search.embeddings.similarity import Similarity
from longmemory.search.ranking.evidence import UNSEEN
from longmemory.search.ranking.matches import CorpusStats, rarity, saturation
from longmemory.search.ranking.scoring import Filter
from longmemory.search.storage.cache import Cache, Copy
from longmemory.search.storage.meanings import CENTRE_PRIOR
from longmemory.search.storage.posting_blocks import short_terms
from longmemory.search.storage.sketch import Sketch
from longmemory.search.storage.tables import SERIAL_BITS, ScopeState
from longmemory.search.storage.term_postings import TermPostings
from longmemory.search.text import vectors
from longmemory.search.text.query import Query
from longmemory.search.text.vectors import DIMENSIONS

MAX_GROUPED_ENTRIES = 20_000  # a larger scope would slow the searches of the others in its group
MAX_TERMS = 16_000_000  # in the sketches of one search. Beyond, the database looks words up
TYPICAL_COMPONENT = float(np.sqrt(2 / np.pi / DIMENSIONS))  # of a unit vector, without its sign
# The product of a unit vector with another's signs is this many times their cosine, on average.
SIGN_GAIN = DIMENSIONS * TYPICAL_COMPONENT

Groups = Mapping[int, str | None]  # by scope id, a name for those often searched together


class Scan:
    """One sketch, for one query. Every array that it gives has a value for each entry."""

    def __init__(self, query: Query, copy: Copy[Sketch], scopes: Sequence[ScopeState]) -> None:
        self.sketch, self.entries, self.scopes = copy.content, copy.content.entries, scopes
        self._searched: Mask | None = None
        if len(copy.scopes) > len(scopes):
            self._searched = np.isin(self.entries.id >> SERIAL_BITS, [each.id for each in scopes])
        look_up = self._look_up if self.sketch.blocks else self._look_up_in_database
        # Side by side: `row` holds `term` of the query.
        self.term, self.row, holders = look_up(query.terms.terms)
        entries, words = sum(each.entries for each in scopes), sum(each.words for each in scopes)
        self.stats = CorpusStats(entries, words, holders)

    def _look_up(self, terms: Ints) -> tuple[Ints, Ints, Ints]:
        short, placed = short_terms(terms), self.sketch.placed_blocks
        found = [block.look_up(short) for _, block in placed]
        sizes = np.array([sizes for sizes, _ in found])
        term = np.tile(np.arange(len(terms)), len(placed)).repeat(sizes.ravel())
        row = np.array([first for first, _ in placed]).repeat(sizes.sum(axis=1))
        row += joined([rows for _, rows in found])
        if self._searched is None:
            return term, row, sizes.sum(axis=0)
        searched = self._searched[row]
        return term[searched], row[searched], np.bincount(term[searched], minlength=len(terms))

    def _look_up_in_database(self, terms: Ints) -> tuple[Ints, Ints, Ints]:
        (scope,) = self.scopes
        found = TermPostings(scope, terms.tolist())
        term = np.arange(len(terms)).repeat(list(map(len, found.serials)))
        ids = np.concatenate([np.empty(0, np.int64), *found.serials]) + scope.ids.start
        order = self.entries.id.argsort(kind="stable")
        return term, order[self.entries.id[order].searchsorted(ids)], found.counts

    def bm25(self, worth: Floats, stats: CorpusStats) -> Floats:
        """As if no entry had a term twice."""
        sums = np.bincount(self.row, worth[self.term], len(self.sketch)).astype(np.float32)
        return sums * saturation(1, self.entries.words, stats)

    def rough_cosines(self, direction: Floats) -> Floats:
        """From how many signs differ, among the larger half of the direction's components."""
        sizes = np.abs(direction)
        large = sizes >= np.partition(sizes, DIMENSIONS // 2)[DIMENSIONS // 2]
        differing = np.zeros(len(self.sketch), np.uint8)
        parts = zip(self.entries.signs, packed(direction > 0), packed(large), strict=True)
        for signs, own_signs, counted in parts:
            bits = signs ^ own_signs
            bits &= counted
            differing += np.bitwise_count(bits)
        scale = 2 / max(SIGN_GAIN * float(sizes[large].sum()), 1e-9)
        return (np.float32(DIMENSIONS / 4) - differing) * np.float32(scale)

    def cosines(self, direction: Floats, rows: Ints) -> Floats:
        """Of those rows only, with about half the error."""
        return self.sketch.signs(rows) @ direction / SIGN_GAIN

    def only_searched(self, rows: Ints) -> Ints:
        """The sketch may hold other scopes of the group too."""
        return rows if self._searched is None else rows[self._searched[rows]]

    def passing(self, where: Filter) -> Mask | None:
        """None if all do."""
        masks = [] if self._searched is None else [self._searched]
        limits = where.only, where.since, where.before
        if self.sketch.has_expiries or any(limit is not None for limit in limits):
            masks.append(replace(where, said=()).passes(self.entries))  # type: ignore[arg-type]
        if where.without:
            edges = np.sort([edge for refs in where.without for edge in (refs.start, refs.stop)])
            masks.append(edges.searchsorted(self.entries.ref, "right") % 2 == 0)
        return np.logical_and.reduce(masks) if masks else None

    @property
    def sum_of_signs(self) -> Floats:
        if self._searched is None:
            return self.sketch.sum_of_all_signs
        return self.sketch.sum_of_signs(self._searched)


class Scans:
    """Of all the scopes that a search covers. Those with one name in `groups` share a sketch."""

    def __init__(
        self,
        query: Query,
        cache: Cache,
        scopes: Sequence[ScopeState],
        groups: Groups,
        similarity: Similarity | None = None,
    ) -> None:
        self.query, self.similarity = query, similarity
        self.each = [
            Scan(query, cache.sketch(name, its, with_words), its)
            for (name, with_words), its in _sketches(scopes, groups).items()
        ]
        self.stats = reduce(CorpusStats.plus, [scan.stats for scan in self.each])

    def direction(self, lean: float) -> Floats:
        """The query's vector as seen from the centre, leaning so far towards its rarer words."""
        query, holders = self.query, self.stats.holders[: len(self.query.words)]
        worth = query.weights * rarity(holders, self.stats.entries) * np.where(holders, 1, UNSEEN)
        rare_words = unit(worth.astype(np.float32) @ vectors.of_words(query.pieces))
        return unit(unit(query.vector + lean * rare_words) - self.centre)

    @cached_property
    def centre(self) -> Floats:
        """What the entries' vectors have in common."""
        total: Floats = reduce(np.add, [scan.sum_of_signs for scan in self.each])
        return total * (TYPICAL_COMPONENT / (self.stats.entries + CENTRE_PRIOR))


def _sketches(
    scopes: Sequence[ScopeState], groups: Groups
) -> dict[tuple[str | int, bool], list[ScopeState]]:
    """The scopes of each sketch, by its name and whether it holds their words."""
    sketches, terms = defaultdict(list), 0
    for scope in sorted(scopes, key=attrgetter("terms")):
        with_words = (terms := terms + scope.terms) <= MAX_TERMS
        is_grouped = with_words and scope.entries <= MAX_GROUPED_ENTRIES
        name = groups.get(scope.id) if is_grouped else None
        sketches[name or scope.id, with_words].append(scope)
    return sketches
