"""The corpora of recently searched scopes, kept in each process and caught up before use."""

import threading
from collections import OrderedDict
from contextlib import nullcontext
from functools import reduce
from typing import NamedTuple

import numpy as np

from longmemory.search.storage import tables
from longmemory.search.storage.corpus import EMPTY, Corpus
from longmemory.search.storage.tables import ScopeState

MAX_BYTES = 48 * 2**20
MAX_ENTRIES, MAX_TERMS = 40_000, 1_500_000  # of one scope, which then just fits


class _Copy(NamedTuple):
    corpus: Corpus = EMPTY
    revision: int = 0
    next_serial: int = 0
    nbytes: int = 0
    scope_id: int = 0


class Cache:
    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self.max_bytes = max_bytes
        self.nbytes = 0
        # By key, not id: a rolled-back or restored database gives an id to another scope.
        self._copies: OrderedDict[bytes, _Copy] = OrderedDict()
        self._lock = threading.Lock()
        self._big_load = threading.Lock()

    def fits(self, scope: ScopeState) -> bool:
        return scope.entries <= MAX_ENTRIES and scope.terms <= MAX_TERMS

    def corpus(self, scope: ScopeState) -> Corpus:
        """The scope's entries in exactly that state."""
        if (copy := self._get(scope)).revision == scope.revision:
            return copy.corpus
        # Without the lock, eight threads could each be building their own copy of a big scope.
        with self._big_load if scope.entries > tables.CHUNK else nullcontext():
            if (copy := self._get(scope)).revision == scope.revision:
                return copy.corpus
            corpus = _brought_to(scope, copy)
            if copy.revision < scope.revision:
                copy = _Copy(corpus, scope.revision, scope.next_serial, corpus.nbytes, scope.id)
                self._put(scope.key, copy)
            return corpus

    def drop_erased(self) -> None:
        """No search can reach these, but they would stay until others needed their room."""
        with self._lock:
            held = {key: copy.scope_id for key, copy in self._copies.items()}
        erased = held.keys() - {scope.key for scope in tables.states([*held.values()])}
        with self._lock:
            self.nbytes -= sum(self._copies.pop(key, _Copy()).nbytes for key in erased)

    def _get(self, scope: ScopeState) -> _Copy:
        with self._lock:
            if scope.key not in self._copies:
                return _Copy()
            self._copies.move_to_end(scope.key)
            return self._copies[scope.key]

    def _put(self, key: bytes, copy: _Copy) -> None:
        with self._lock:
            self.nbytes += copy.nbytes - self._copies.pop(key, _Copy()).nbytes
            self._copies[key] = copy
            while self.nbytes > self.max_bytes and len(self._copies) > 1:
                self.nbytes -= self._copies.popitem(last=False)[1].nbytes


def _brought_to(scope: ScopeState, copy: _Copy) -> Corpus:
    """Forwards or, for a reader whose snapshot is older than another thread's, backwards."""
    corpus = reduce(Corpus.plus, tables.rows_in(scope.ids[copy.next_serial :]), copy.corpus)
    # Ids are never used twice, so going forwards only a deletion can make the counts differ.
    if copy.revision < scope.revision and len(corpus) == scope.entries:
        return corpus
    live = tables.ids_between(scope.id)
    live = live[live < scope.ids.stop]
    corpus = corpus.keeping(np.isin(corpus.entries.id, live))
    missing = tables.rows_of(live[~np.isin(live, corpus.entries.id)])
    return corpus.plus(missing) if missing else corpus
