"""Rank the notes of some scopes."""

from collections.abc import Sequence
from datetime import UTC, datetime
from operator import attrgetter

from longmemory.search.embeddings.similarity import Similarity
from longmemory.search.ranking import scoring
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.matches import Source
from longmemory.search.ranking.notes import NOTHING, Ranker, Ranking
from longmemory.search.ranking.scoring import Filter, Refs
from longmemory.search.storage import tables
from longmemory.search.storage.cache import Cache
from longmemory.search.storage.candidates import Candidates
from longmemory.search.storage.scans import Groups, Scans
from longmemory.search.storage.tables import ScopeState
from longmemory.search.text.analysis import analyse, digest
from longmemory.search.text.query import Query

__all__ = ["Query", "rank", "warm_up"]

MAX_ENTRIES, MAX_TERMS = 4000, 250_000  # that one search ranks in full

cache = Cache()


def rank(
    query: Query,
    scope_ids: Sequence[int],
    *,
    count: int,
    high: bool = False,
    is_default_count: bool = False,
    since: datetime | None = None,
    before: datetime | None = None,
    only: Refs | None = None,
    include: Sequence[int] = (),
    said: Sequence[str] = (),
    groups: Groups | None = None,
) -> Ranking:
    """The best `count` notes, whether or not a word matches, and the rest of `include`.

    Included refs pass every filter but expiry. Texts that were just `said` are left out.
    High accuracy adds neighbours and dampening.
    """
    if not count and not include:
        return NOTHING
    times = query.at.timestamp(), _seconds(since), _seconds(before)
    where = Filter(*times, only, include, said=[digest(text) for text in said])
    scopes = _filled(scope_ids)
    similarity = query.embedded and query.embedded.among(cache, scopes)
    sources = _sources(query, scopes, groups or {}, where, count, similarity)
    if not (sources := [source for source in sources if len(source.corpus)]):
        return NOTHING
    evidence = Evidence(query, sources, dampen=high, similarity=similarity)
    ranker = Ranker(evidence, scoring.score(evidence), where)
    return ranker.ranking(count, high=high, is_default_count=is_default_count)


def warm_up() -> None:
    """Load the word tables now: before a fork, all the workers share them."""
    analyse("Ready")
    Query("Ready", datetime.now(UTC)).words  # noqa: B018


def _filled(scope_ids: Sequence[int]) -> list[ScopeState]:
    return [scope for scope in tables.states(scope_ids) if scope.entries]


def _sources(
    query: Query,
    scopes: list[ScopeState],
    groups: Groups,
    where: Filter,
    count: int,
    similarity: Similarity | None,
) -> list[Source]:
    """The smallest scopes in full, and candidates from the others. No cache's state decides it."""
    whole: list[ScopeState] = []
    large: list[ScopeState] = []
    entries = terms = 0
    for scope in sorted(scopes, key=attrgetter("terms")):
        entries, terms = entries + scope.entries, terms + scope.terms
        (whole if entries <= MAX_ENTRIES and terms <= MAX_TERMS else large).append(scope)
    sources = [Source(cache.corpus(scope)) for scope in scopes if scope in whole]
    if large:
        scans = Scans(query, cache, large, groups, similarity)
        sources += [Candidates(query, scans, scan, where).source(count) for scan in scans.each]
    return sources


def _seconds(moment: datetime | None) -> float | None:
    return moment.timestamp() if moment else None
