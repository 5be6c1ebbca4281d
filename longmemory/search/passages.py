"""Find documents' passages in the index."""

from collections.abc import Collection, Sequence

from longmemory.search import selectors
from longmemory.search.ranking.matches import Matches, Source
from longmemory.search.ranking.passages import PassageHit, PassageRanker
from longmemory.search.ranking.scoring import Filter
from longmemory.search.storage import tables
from longmemory.search.storage.corpus import Corpus
from longmemory.search.storage.scans import Groups, Scans
from longmemory.search.text.query import Query


def rank_passages(
    query: Query,
    groups: Groups,
    *,
    count: int,
    only: Collection[int] | None = None,
    without: Sequence[range] = (),
) -> list[PassageHit]:
    """The best `count` of the refs that are likely to help, in the scopes that `groups` lists."""
    if not (count and query.content_words.any()):
        return []
    if not (scopes := [scope for scope in tables.states(list(groups)) if scope.entries]):
        return []
    similarity = query.embedded and query.embedded.among(selectors.cache, scopes)
    scans = Scans(query, selectors.cache, scopes, groups, similarity)
    ranker = PassageRanker(query, scans)
    ids = ranker.candidates(Filter(query.at.timestamp(), only=only, without=without), count)
    if not len(ids):
        return []
    return ranker.hits(Matches(query, [Source(Corpus.of(tables.rows_of(ids)), scans.stats)]), count)
