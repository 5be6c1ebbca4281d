"""What a query has in common with each entry, worked out once for all the signals."""

from collections.abc import Sequence
from functools import reduce
from math import tanh
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np
from django.utils.functional import cached_property

from longmemory.search.arrays import Floats, Ints, Mask, as_shares, best, joined, ranges, unit
from longmemory.search.ranking.matches import Matches, Source, rarity
from longmemory.search.storage.corpus import Corpus
from longmemory.search.text import vectors
from longmemory.search.text.cues import Cue
from longmemory.search.text.query import Query
from longmemory.search.text.vectors import LENGTH, WORD_DIMENSIONS
from longmemory.search.understanding.facts import Facts

if TYPE_CHECKING:  # It needs Django set up, which training does not.
    from longmemory.search.embeddings.similarity import Similarity

DAY = 24 * 60 * 60
MAX_KEY_WORDS = 24
MIN_SIMILARITY = 0.3  # the cosine at which one word starts to stand in for another
UNSEEN = 0.7  # a word that no entry holds may just be a way of asking
BEFORE, AFTER = (0.8, 0.6), (0.6, 0.5)  # what a word is worth one and two entries away
REGULAR_SHARE, REGULAR_LINES = 0.05, 3  # a name leads at least so many of the entries
CHAT_LINES = 20  # fewer, and "Allergy:" may be a label rather than a speaker
DAMPEN_SHARE, DAMPEN_FROM = 0.2, 100


class Evidence:
    def __init__(
        self,
        query: Query,
        sources: Sequence[Source],
        *,
        dampen: bool = False,
        similarity: "Similarity | None" = None,
    ) -> None:
        self.query, self.similarity = query, similarity
        self.matches = Matches(query, sources)
        self.timeline = self.matches.timeline
        self.entries = self.timeline.entries
        self.holders = self.matches.stats.holders[: len(query.words)]
        self.searched = self._undampened() if dampen else np.ones(len(query.words), bool)

    def asks(self, cue: Cue) -> bool:
        return bool(self.query.cues & cue)

    @cached_property
    def reported(self) -> Mask:
        """The words that a hit may list as matched."""
        content = self.query.content_words
        return self.searched & content if content.any() else self.searched

    def _undampened(self) -> Mask:
        """All but the words that a good share of the entries hold, unless that leaves none."""
        entries = self.matches.stats.entries
        kept = (self.holders <= DAMPEN_SHARE * entries) | (entries < DAMPEN_FROM)
        return kept if (kept & self.query.content_words).any() else np.ones_like(kept)

    # Who the query is about

    @cached_property
    def named(self) -> dict[int, Mask]:
        """The query's words that many entries start with, each with those entries."""
        enough = max(REGULAR_LINES, REGULAR_SHARE * len(self.timeline))
        is_common = (self.holders >= min(enough, CHAT_LINES)) & self.query.content_words
        terms = self.query.terms.terms
        leads = {w: self.entries.lead == terms[w] for w in np.flatnonzero(is_common).tolist()}
        return {
            word: led
            for word, led in leads.items()
            if np.count_nonzero(led) >= enough or self._is_speaker(led)
        }

    def _is_speaker(self, led: Mask) -> bool:
        return bool(self.timeline.has(Cue.SPEAKER) @ led >= CHAT_LINES)

    @cached_property
    def word_weights(self) -> Floats:
        """A speaker's name and "last week" say which lines to read, and are not searched for."""
        weights: Floats = self.query.weights * self.searched
        relative = [mention.phrase for mention in self.query.mentions if mention.is_relative]
        is_all_asked = relative == [self.query.text.strip().lower()]
        if relative and (self.of_named_date.any() or not is_all_asked):
            weights[self.query.words_of(relative)] = 0
        for word, led in self.named.items():
            if self._is_speaker(led):
                weights[word] = 0
        return weights

    @cached_property
    def of_named_date(self) -> Mask:
        """Entries from a time that the query names."""
        return self.entries.within(self.query.periods)

    @cached_property
    def fits_named_date(self) -> Mask:
        """Those, and entries that speak of it."""
        tells = (self.entries.tell_of(*period) for period in self.query.periods)
        return reduce(np.logical_or, tells, self.of_named_date)

    @cached_property
    def asks_about_date(self) -> bool:
        """Whether it names a past time that there are entries for, or nothing but a time."""
        query, now = self.query, self.query.at.timestamp()
        if not query.periods or not self.fits_named_date.any():
            return False
        return query.is_only_dates or any(start < now - DAY for start, _ in query.periods)

    # Words

    @cached_property
    def bm25(self) -> Floats:
        return self.matches.bm25(self.word_weights)

    @cached_property
    def _worth(self) -> Floats:
        """A word that no entry holds counts only if a similar word or its parts can be found."""
        rarities = self.matches.rarity[: len(self.holders)]
        has_parts = np.array([bool(each.word.parts) for each in self.query.words], bool)
        unseen = UNSEEN * (has_parts | (self.query.pieces > 0))
        return self.word_weights * rarities * np.where(self.holders, 1, unseen).astype(np.float32)

    @cached_property
    def key_words(self) -> Ints:
        """The words worth a row in the word-by-entry tables."""
        words = best(self._worth, MAX_KEY_WORDS)
        return words[self._worth[words] > 0]

    @cached_property
    def _key_vectors(self) -> Floats:
        return vectors.of_words(self.query.pieces[self.key_words])

    @cached_property
    def shares(self) -> Floats:
        """Each key word's share of the query, by how rare it is here and how much it says."""
        lengths = np.sqrt(np.vecdot(self._key_vectors, self._key_vectors))
        lengths[lengths == 0] = lengths.max(initial=1)
        return as_shares(self._worth[self.key_words] * lengths)

    @cached_property
    def exact(self) -> Floats:
        """Word by entry: whether the entry has the word."""
        return self.matches.presence(self.key_words, np.arange(len(self.timeline))) ** 2

    @cached_property
    def soft(self) -> Floats:
        """Word by entry: the word itself, or else the entry's nearest word in meaning."""
        table = self.exact.copy()
        for corpus, first_row in zip(self.matches.corpora, self.matches.first_rows, strict=True):
            words, rows, strengths = self._similar_words(corpus)
            np.maximum.at(table.ravel(), words * len(self.timeline) + first_row + rows, strengths)
        return table

    def _similar_words(self, corpus: Corpus) -> tuple[Ints, Ints, Floats]:
        index, lexicon = corpus.index, corpus.index.lexicon
        cosines = (unit(self._key_vectors[:, :WORD_DIMENSIONS]) @ lexicon.vectors.T).ravel()
        (close,) = (cosines > MIN_SIMILARITY).nonzero()
        words, similar = np.divmod(close, max(len(lexicon.slots), 1))
        slots = lexicon.slots[similar]
        sizes = index.sizes[slots]
        closeness = ((cosines[close] - MIN_SIMILARITY) / (1 - MIN_SIMILARITY)) ** 0.7
        # A common word is a poor stand-in for a rare one.
        fit = rarity(sizes, len(corpus)) / self.matches.rarity[self.key_words][words]
        strengths = closeness * np.minimum(fit, 1)
        rows = index.rows[ranges(index.starts[slots], sizes)]
        return words.repeat(sizes), rows, strengths.repeat(sizes)

    @cached_property
    def coverage(self) -> Floats:
        return self.shares @ self.soft

    @cached_property
    def exact_coverage(self) -> Floats:
        return self.shares @ self.exact

    @cached_property
    def window(self) -> Floats:
        """Word by entry: the same, counting what the neighbouring entries say."""
        table = self.soft.copy()
        for step, discounts in ((self.timeline.previous, BEFORE), (self.timeline.next, AFTER)):
            moved = self.soft
            for discount in discounts:
                moved = step(moved)
                np.maximum(table, discount * moved, out=table)
        return table

    @cached_property
    def window_coverage(self) -> Floats:
        return self.shares @ self.window

    # Meaning

    @cached_property
    def meaning(self) -> Floats:
        """The cosine with the query, whose vector leans towards its key words."""
        keys = unit(self._worth[self.key_words] @ self._key_vectors)
        vector = unit(self.query.vector + keys)
        cosines = joined([corpus.meanings.cosines(vector) for corpus in self.matches.corpora])
        cosines *= self.query.vector_share
        return self.similarity.mixed(self.embedded, cosines) if self.similarity else cosines

    @cached_property
    def embedded(self) -> Floats:
        """The cosine by the embeddings service, or NaN."""
        assert self.similarity
        return self.similarity.cosines(self.entries.id)

    # Lasting facts

    @cached_property
    def facts(self) -> Facts:
        facts_of = self.similarity.facts if self.similarity else attrgetter("facts")
        return Facts.joined([facts_of(corpus) for corpus in self.matches.corpora])

    @cached_property
    def is_judged(self) -> bool:
        """Whether the classifiers know the query's language."""
        return self.query.judgement.odds.foreign < 0

    @cached_property
    def is_request(self) -> float:
        return 0.5 + 0.5 * tanh(0.5 * self.query.judgement.odds.request)

    @cached_property
    def dependence(self) -> Floats:
        """How far each entry is a fact in an area of life that the query depends on."""
        overlap = np.zeros(len(self.timeline), np.float32)
        overlap[self.facts.rows] = self.facts.about @ self.query.judgement.depends_on
        return overlap * self.facts.probability

    @cached_property
    def area_share(self) -> Floats:
        """The same, shared out within each area: the one allergy counts as much as all dinners."""
        shares = np.zeros(len(self.timeline), np.float32)
        shares[self.facts.rows] = self.facts.area_shares @ self.query.judgement.depends_on**2
        return shares

    # Entries among themselves

    def shared_rare_words(self, row: int) -> Floats:
        """How much each entry has of this one's rarer words, apart from the query's."""
        shared, terms = np.zeros(len(self.timeline), np.float32), self.query.terms.terms
        for corpus, first in zip(self.matches.corpora, self.matches.first_rows, strict=True):
            if first <= row < first + len(corpus):
                shared[first : first + len(corpus)] = corpus.shared_rare_words(row - first, terms)
        return shared

    def likeness(self, rows: Ints, others: Ints) -> Floats:
        """The cosine between each row's text and its counterpart's."""
        table = joined([corpus.meanings.table for corpus in self.matches.corpora])
        ones, counterparts = (table[each].astype(np.float32) for each in (rows, others))
        return np.vecdot(ones, counterparts) / LENGTH**2
