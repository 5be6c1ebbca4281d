"""Reads of the index."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from longmemory.search.ranking import scoring
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.matches import Matches, Source
from longmemory.search.ranking.scoring import Filter, Hit
from longmemory.search.storage import tables
from longmemory.search.storage.cache import Cache
from longmemory.search.storage.shortlist import Shortlist
from longmemory.search.storage.tables import ScopeState
from longmemory.search.text.analysis import analyse
from longmemory.search.text.query import Query

__all__ = ["Hit", "Query", "match", "rank", "warm_up"]

cache = Cache()


def rank(
    query: Query,
    scope_ids: Sequence[int],
    *,
    count: int,
    high: bool = False,
    since: datetime | None = None,
    before: datetime | None = None,
    only: Collection[int] | None = None,
    include: Collection[int] = (),
) -> list[Hit]:
    """The best `count` notes, whether or not a word matches, then the rest of `include`.

    Included refs pass every filter but expiry. High accuracy adds neighbours and dampening.
    """
    if not count and not include:
        return []
    where = Filter(query.at.timestamp(), _seconds(since), _seconds(before), only, include)
    sources = [_notes_of(scope, query, where) for scope in _filled(scope_ids)]
    if not (sources := [source for source in sources if len(source.corpus)]):
        return []
    evidence = Evidence(query, sources, dampen=high)
    return scoring.notes(
        evidence, scoring.score(evidence), where, count=count, with_neighbours=high
    )


def match(
    query: Query,
    scope_ids: Sequence[int],
    *,
    count: int,
    since: datetime | None = None,
    before: datetime | None = None,
    only: Collection[int] | None = None,
    without: Sequence[range] = (),
    dated: bool = False,
) -> list[Hit]:
    """The best `count` refs of those that share a content word with the query.

    Where entries are `dated`, a date in the query raises those from then.
    """
    if not (count and scope_ids and query.content_words.any()):
        return []
    where = Filter(query.at.timestamp(), _seconds(since), _seconds(before), only, without=without)
    periods = query.periods if dated else []
    shortlists = (Shortlist(query, scope, where, periods) for scope in _filled(scope_ids))
    sources = [shortlist.of_passages(count) for shortlist in shortlists]
    if not any(len(source.corpus) for source in sources):
        return []
    return scoring.matching(Matches(query, sources), where, periods, count=count)


def warm_up() -> None:
    """Load the word tables now: before a fork, all the workers share them."""
    analyse("Ready")
    Query("Ready", datetime.now(UTC)).words  # noqa: B018


def _filled(scope_ids: Sequence[int]) -> list[ScopeState]:
    return [scope for scope in tables.states(scope_ids) if scope.entries]


def _notes_of(scope: ScopeState, query: Query, where: Filter) -> Source:
    if cache.fits(scope):
        return Source(cache.corpus(scope))
    return Shortlist(query, scope, where, query.periods).of_notes()


def _seconds(moment: datetime | None) -> float | None:
    return moment.timestamp() if moment else None
