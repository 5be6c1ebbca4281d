"""Embed a search's query. The search waits only briefly, and not at all for a failing service."""

import logging
import threading
import time
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum

from django.conf import settings

from longmemory.core import lanes, metrics
from longmemory.search.arrays import Floats, unit
from longmemory.search.embeddings import client, profiles, texts
from longmemory.search.embeddings.client import BAD_INPUT, ServiceFailed
from longmemory.search.embeddings.profiles import Calibration
from longmemory.search.embeddings.similarity import Embedded
from longmemory.search.text.analysis import digest
from longmemory.search.text.query import Query

logger = logging.getLogger("longmemory.embeddings")

CACHED_QUERIES = 512
CALLS_AT_ONCE = 64


class Outcome(StrEnum):
    USED = "used"
    UNAVAILABLE = "unavailable"
    SKIPPED = "skipped"


class CircuitBreaker:
    """While it is open, searches go without the service, and a background job tries it."""

    def __init__(self) -> None:
        self.is_open = False
        self.retry_at = 0.0

    def open(self, failure: ServiceFailed) -> None:
        if not self.is_open:
            logger.warning("%s Searches go without it until it is back.", failure.message)
        self.is_open, self.retry_at = True, time.monotonic() + failure.retry_after


breaker = CircuitBreaker()
# Another thread calls, so that one deadline covers the name look-up, the connection and the answer.
_callers = ThreadPoolExecutor(CALLS_AT_ONCE, "embeddings")
_cache: OrderedDict[tuple[int, int, int], Floats] = OrderedDict()
_cache_lock = threading.Lock()


def embed_query(query: Query, tenant_id: int, *, may_send: bool) -> tuple[Embedded | None, str]:
    """Its vector if that can be had, and the outcome. Call outside a transaction."""
    embedded, outcome = _embed(query, tenant_id) if may_send else (None, Outcome.SKIPPED)
    metrics.count_embedded_search(outcome.value)
    return embedded, outcome.value


def _embed(query: Query, tenant_id: int) -> tuple[Embedded | None, Outcome]:
    if not (calibration := profiles.current()):
        return None, Outcome.UNAVAILABLE
    if not ((text := texts.of_query(query)) and (trust := calibration.trust_in(query))):
        return None, Outcome.SKIPPED
    if (vector := _vector(calibration, text, tenant_id)) is None:
        return None, Outcome.UNAVAILABLE
    return Embedded(calibration, vector, trust), Outcome.USED


def _vector(calibration: Calibration, text: str, tenant_id: int) -> Floats | None:
    # By tenant, or a quick answer would tell one tenant what another has asked.
    key = calibration.profile, tenant_id, digest(text, 16)
    with _cache_lock:
        vector = _cache.pop(key, None)
    metrics.count_lookup("embeddings", hit=vector is not None)
    if vector is None and (vector := _ask(calibration, text)) is None:
        return None
    with _cache_lock:
        _cache[key] = vector
        if len(_cache) > CACHED_QUERIES:
            _cache.popitem(last=False)
    return vector


def _ask(calibration: Calibration, text: str) -> Floats | None:
    if breaker.is_open:
        return None
    texts, timeout = [settings.CONFIG.embeddings_query_prefix + text], _timeout()
    call = _callers.submit(client.embed, texts, timeout=timeout)
    try:
        with lanes.stepped_out():
            vectors = call.result(timeout)
        return unit(calibration.checked(vectors)[0] - calibration.query_centre)
    except TimeoutError:
        call.cancel()
        breaker.open(ServiceFailed(f"didn't answer in {timeout:g} seconds"))
    except ServiceFailed as failure:
        if failure.service_status not in BAD_INPUT:  # One caller's odd query is no outage.
            breaker.open(failure)
    return None


def retry_embeddings_service() -> None:
    """Close the breaker once the service answers as quickly as a search needs."""
    if not breaker.is_open or time.monotonic() < breaker.retry_at:
        return
    try:
        if calibration := profiles.current():
            profiles.confirm(calibration, _timeout())
    except ServiceFailed as failure:
        breaker.open(failure)
        raise
    breaker.is_open = False


def _timeout() -> float:
    return settings.CONFIG.embeddings_timeout_ms / 1000
