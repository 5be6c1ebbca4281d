"""Find dated entries, such as events, by their words alone."""

from collections.abc import Sequence
from datetime import datetime

from longmemory.search import selectors
from longmemory.search.ranking import scoring
from longmemory.search.ranking.matches import Matches
from longmemory.search.ranking.scoring import Filter, Hit
from longmemory.search.storage import tables
from longmemory.search.storage.shortlist import Shortlist
from longmemory.search.text.query import Query


def match(
    query: Query,
    scope_id: int,
    *,
    count: int,
    since: datetime | None = None,
    before: datetime | None = None,
    labels: Sequence[str] = (),
) -> list[Hit]:
    """The best `count` refs that have all the labels and share a content word with the query.

    A date in the query raises those from then.
    """
    if not (count and query.content_words.any()):
        return []
    start, end = (bound.timestamp() if bound else None for bound in (since, before))
    where = Filter(query.at.timestamp(), start, end)
    for scope in tables.states([scope_id]):
        source = Shortlist(query, selectors.cache, scope, where, labels).source(count)
        if len(source.corpus):
            return scoring.matching(Matches(query, [source]), where, query.periods, count=count)
    return []
