"""How close entries are to a query by the service's vectors, on the built-in vectors' scale."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from longmemory.search.arrays import Floats, Ints, Mask, best, joined, unit
from longmemory.search.embeddings.copies import ScopeVectors, vectors_of
from longmemory.search.embeddings.profiles import Calibration
from longmemory.search.storage.cache import Cache
from longmemory.search.storage.corpus import Corpus
from longmemory.search.storage.meanings import CENTRE_PRIOR
from longmemory.search.storage.tables import SERIAL_BITS, ScopeState
from longmemory.search.storage.timeline import Timeline
from longmemory.search.understanding.changes import Statements
from longmemory.search.understanding.facts import Facts

BUILT_IN = 0.25  # the weight of the built-in vectors' cosine, beside the service's
PASSAGE_GAIN = 1.5  # in ranking passages
# In judging whether passages help. A text is less close to a query in another language.
ENGLISH_GAIN, FOREIGN_GAIN = 1.15, 1.3
KEPT = 0.92  # of the built-in closeness, at least: some models find every passage a little far
SHARE_IN_LINKS = 0.5  # of the cosine between two facts; the built-in vectors have the rest
REFINED = 2  # times as many entries as are wanted go from their signs to their vectors


class Embedded(NamedTuple):
    """A query's vector, as seen from its model's centre."""

    calibration: Calibration
    vector: Floats
    trust: float  # how well the model reads the query's script

    def among(self, cache: Cache, scopes: Sequence[ScopeState]) -> "Similarity":
        return Similarity(self, cache, scopes)


class Similarity:
    """For one query and the scopes that it searches. Entries are named by their ids."""

    def __init__(self, query: Embedded, cache: Cache, scopes: Sequence[ScopeState]) -> None:
        self.scale, self.dimensions = query.calibration.scale, len(query.vector)
        self.copies = {scope.id: vectors_of(cache, scope, query.calibration) for scope in scopes}
        count = sum(len(copy.ids) for copy in self.copies.values())
        # What all the entries share counts for nothing.
        total = sum((copy.total for copy in self.copies.values()), np.zeros_like(query.vector))
        self.centre: Floats = total / (count + CENTRE_PRIOR)
        self.direction = (query.vector - self.centre) * (self.scale * query.trust)
        self.on_subject = float(self.centre @ query.vector) * self.scale * query.trust

    def cosines(self, ids: Ints) -> Floats:
        """NaN for an entry that has no vector yet."""
        cosines = np.full(len(ids), np.nan, np.float32)
        for copy in self.copies.values():
            rows, places = copy.locate(ids)
            cosines[rows] = self._cosines(copy, places)
        return cosines

    @staticmethod
    def mixed(cosines: Floats, built_in: Floats) -> Floats:
        """The built-in vectors' cosine stands alone until an entry is embedded."""
        return np.where(np.isnan(cosines), built_in, cosines + BUILT_IN * built_in)

    def of_passages(
        self, ids: Ints, meaning: Floats, closeness: Floats, *, is_english: float
    ) -> tuple[Floats, Floats, Mask]:
        """The passage ranker's two measures with the service's mixed in, and where they are."""
        cosines, share = self.cosines(ids), BUILT_IN * is_english
        gain = FOREIGN_GAIN + (ENGLISH_GAIN - FOREIGN_GAIN) * is_english
        own = (1 - share) * gain * (cosines + self.on_subject) + share * closeness
        own = np.maximum(own, KEPT * is_english * closeness) if is_english else own
        is_embedded = ~np.isnan(cosines)
        meaning = self.mixed(PASSAGE_GAIN * cosines, meaning)
        return meaning, np.where(is_embedded, own, closeness), is_embedded

    def closest(self, ids: Ints, passing: Mask | None, count: int) -> Ints:
        """The rows of the closest of those ids that pass."""
        all_rows, all_products = [], []
        for copy in self.copies.values():
            rows, places = copy.locate(ids)
            if passing is not None:
                rows, places = rows[passing[rows]], places[passing[rows]]
            if copy.is_large and len(rows) > REFINED * count:
                likely = best(-copy.differing_signs(self.direction)[places], REFINED * count)
                rows, places = rows[likely], places[likely]
            all_rows.append(rows)
            all_products.append(self._cosines(copy, places))
        return joined(all_rows)[best(joined(all_products), count)]

    def facts(self, corpus: Corpus) -> Facts:
        """The corpus's facts, linked by both kinds of vector."""
        ids, timeline = corpus.entries.id, corpus.timeline
        link = partial(Facts.of, timeline, corpus.meanings.table)
        extend = partial(self._extended, timeline)
        if corpus.meanings.centre is not None:  # A part of a large scope, read for this search.
            return link(None, extend)
        copy = self.copies[int(ids[0]) >> SERIAL_BITS]
        if (facts := copy.facts) is None:
            facts = copy.facts = link(copy.settled_facts, extend)
            if ids.max() in copy.covered:  # Otherwise links will change as vectors arrive.
                copy.settled_facts = facts
        return facts

    def _cosines(self, copy: ScopeVectors, places: Ints) -> Floats:
        centre = self.centre
        along, along_centre = copy.products(places, self.direction, centre)
        # Over the distance squared: over the distance, untypical entries were found too often.
        distances = np.maximum(1 - 2 * along_centre + centre @ centre, 0.25)
        return (along - centre @ self.direction) / distances

    def _extended(self, timeline: Timeline, rows: Ints, facts: Statements) -> Statements:
        """With vectors whose products are a mix of the two cosines."""
        ids, answers = timeline.entries.id, timeline.is_short_answer[rows]
        vectors = self._vectors(ids[rows])
        vectors[answers] = unit(vectors[answers] + self._vectors(ids[rows[answers] - 1]))
        shares = np.float32(SHARE_IN_LINKS) * vectors.any(axis=1, keepdims=True)
        parts = facts.vectors * np.sqrt(1 - shares), vectors * np.sqrt(shares * self.scale)
        return facts._replace(vectors=np.hstack(parts))

    def _vectors(self, ids: Ints) -> Floats:
        vectors = np.zeros((len(ids), self.dimensions), np.float32)
        for copy in self.copies.values():
            rows, places = copy.locate(ids)
            vectors[rows] = copy.vectors(places)
        return vectors
