"""Rank documents' passages by words and meaning, and keep those that are likely to help."""

from typing import NamedTuple

import numpy as np

from longmemory.search.arrays import Floats, Ints, Mask, best, joined, unit
from longmemory.search.ranking.matches import FOUND, Matches, term_worth
from longmemory.search.ranking.scoring import Filter
from longmemory.search.storage.scans import Scan, Scans
from longmemory.search.text import grammar, vectors
from longmemory.search.text.query import Query
from longmemory.search.text.vectors import LENGTH
from longmemory.search.text.words import words

WORDS_WEIGHT = 0.3  # of BM25, against a cosine
RARE_WORDS_WEIGHT = 0.5  # how far the query's vector leans towards its rarer words
# Meaning counts for nothing up to this share of English words in a query, and in full from that.
FOREIGN, ENGLISH = 0.35, 0.65
CLOSENESS_OF_WORDS = 0.2  # the same, in judging whether passages help
# The closeness that they need, by their count: the more there are, the closer some are by chance.
NEEDED = {1: 0.11, 20: 0.19, 100: 0.272, 100_000: 0.34}
RUNNER_UP = 0.4  # the share of the best closeness that a passage needs, if it has none of the words
CLOSEST = 10  # further candidates, by the embeddings service
ESTIMATED, READ = 400, 35  # candidates beyond the count asked for, at each step
# The vectors put these close to any text that addresses a customer.
_COURTESY_WORDS = """hi hello hey morning afternoon evening night day bye goodbye thank thanks much
    lot cheers please sorry welcome ok okay yes yeah sure good great nice perfect"""
COURTESIES = frozenset(_COURTESY_WORDS.split())


class PassageHit(NamedTuple):
    ref: int
    score: float  # 0 to 1
    matched: list[str]  # the query's words that were found, as typed
    reasons: list[str]


class PassageRanker:
    def __init__(self, query: Query, scans: Scans) -> None:
        self.query, self.scans = query, scans
        self.is_english = _english_words(query)
        self.meaning_weight = _meaning_weight(query, self.is_english)
        self.word_weights = query.weights * _informativeness(query) ** self.meaning_weight
        self.direction = scans.direction(RARE_WORDS_WEIGHT)

    def candidates(self, where: Filter, count: int) -> Ints:
        """The ids of the entries to read in full."""
        found = [self._estimate(scan, where, count + ESTIMATED) for scan in self.scans.each]
        ids, scores = map(joined, zip(*found, strict=True))
        ids = ids[best(scores, count + READ)]
        if not (similarity := self.scans.similarity):
            return ids
        closest = (
            scan.entries.id[
                similarity.closest(scan.entries.id, scan.passing(where), count + CLOSEST)
            ]
            for scan in self.scans.each
        )
        return np.unique(np.concatenate([ids, *closest]))

    def _estimate(self, scan: Scan, where: Filter, count: int) -> tuple[Ints, Floats]:
        stats = self.scans.stats
        words = scan.bm25(WORDS_WEIGHT * term_worth(self.query, self.word_weights, stats), stats)
        rough = words
        if self.meaning_weight and len(words) > count:
            rough = words + self.meaning_weight * scan.rough_cosines(self.direction)
        passing = scan.passing(where)
        if not self.meaning_weight:
            passing = words > 0 if passing is None else passing & (words > 0)
        if passing is None:
            rows = best(rough, count)
        else:
            rows = np.flatnonzero(passing)
            rows = rows[best(rough[rows], count)]
        scores = words[rows] + self.meaning_weight * scan.cosines(self.direction, rows)
        return scan.entries.id[rows], scores

    def hits(self, matches: Matches, count: int) -> list[PassageHit]:
        """The best `count` of the candidates, or none if the query is about something else."""
        table = matches.corpora[0].meanings.table.astype(np.float32) / LENGTH
        centre, bm25 = self.scans.centre, matches.bm25(self.word_weights)
        meaning = self.meaning_weight * (unit(table - centre) @ self.direction)
        on_subject = max(float(centre @ self.query.vector), 0)
        cosines, is_embedded = table @ self.query.vector + on_subject, np.zeros(len(table), bool)
        if similarity := self.scans.similarity:
            meaning, cosines, is_embedded = similarity.of_passages(
                matches.timeline.entries.id, meaning, cosines, is_english=self.meaning_weight
            )
        scores = meaning + WORDS_WEIGHT * bm25
        closeness = (cosines + CLOSENESS_OF_WORDS * bm25) / self._needed
        content = np.flatnonzero(self.query.content_words)
        held = matches.presence(content, np.arange(len(table))) >= FOUND
        is_judged = is_embedded | (self.meaning_weight > 0)
        is_close = (closeness >= RUNNER_UP * max(closeness.max(), 1)) & is_judged
        rows = np.flatnonzero(held.any(axis=0) | is_close)
        rows = rows[best(scores[rows], count)]
        if not len(rows) or not self._helps(closeness[rows], held[:, rows]):
            return []
        refs = matches.timeline.entries.ref[rows].tolist()
        relevance = np.tanh(2 * scores[rows].clip(0)).astype(float).round(4).tolist()
        matched = matches.found(self.query.content_words, rows)
        reasons = map(_reasons, WORDS_WEIGHT * bm25[rows], scores[rows], matched, is_close[rows])
        return list(map(PassageHit, refs, relevance, matched, reasons))

    def _helps(self, closeness: Floats, held: Mask) -> bool:
        """A word that the vectors can't judge is enough, and so are all the words together."""
        if all(each.word.lower in COURTESIES for each in self.query.words):
            return bool(held.all(axis=0).any())
        unjudged = ~self.is_english[self.query.content_words] | (self.meaning_weight < 1)
        return bool(closeness.max() >= 1 or held[unjudged].any() or held.all(axis=0).any())

    @property
    def _needed(self) -> float:
        entries = np.log(self.scans.stats.entries)
        return float(np.interp(entries, np.log([*NEEDED]), [*NEEDED.values()]))


def _reasons(of_words: float, score: float, matched: list[str], is_close: bool) -> list[str]:
    reasons = ["has words of the query"] * bool(matched) + ["close in meaning"] * int(is_close)
    return reasons if 2 * of_words >= score else reasons[::-1]


def _english_words(query: Query) -> Mask:
    """A word that is in no dictionary has parts, and one in another script has no vector."""
    return np.array([each.word.pieces and not each.word.parts for each in query.words], bool)


def _meaning_weight(query: Query, is_english: Mask) -> float:
    if grammar.is_foreign({word.lower for word in words(query.text)}):
        return 0
    is_number = np.array([each.word.lower[:1].isdigit() for each in query.words], bool)
    share = is_english.sum() / max(np.count_nonzero(~is_number), 1)
    return float(np.interp(share, (FOREIGN, ENGLISH), (0, 1)))


def _informativeness(query: Query) -> Floats:
    """The length of each word's vector. It marks common words where too few passages would."""
    lengths: Floats = np.linalg.norm(vectors.of_words(query.pieces), axis=1)
    lengths[lengths == 0] = lengths.max(initial=1)
    return lengths
