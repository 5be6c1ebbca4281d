"""The corpora of recently searched scopes, kept in each process and caught up before use."""

import threading
from collections import OrderedDict
from typing import NamedTuple

import numpy as np

from longmemory.index import storage
from longmemory.index.corpus import EMPTY, Corpus
from longmemory.index.storage import ScopeState

MAX_BYTES = 64 * 2**20
MAX_ENTRIES, MAX_TERMS = 40_000, 1_500_000  # of one scope: about three quarters of MAX_BYTES


class _Copy(NamedTuple):
    corpus: Corpus = EMPTY
    revision: int = 0
    next_serial: int = 0
    nbytes: int = 0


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
        copy = self._get(scope)
        if copy.revision == scope.revision:
            return copy.corpus
        if scope.entries <= storage.CHUNK:
            return self._catch_up(copy, scope)
        with self._big_load:  # or eight threads would each hold a new copy of the same scope
            return self._catch_up(self._get(scope), scope)

    def _get(self, scope: ScopeState) -> _Copy:
        with self._lock:
            if scope.key not in self._copies:
                return _Copy()
            self._copies.move_to_end(scope.key)
            return self._copies[scope.key]

    def _catch_up(self, copy: _Copy, scope: ScopeState) -> Corpus:
        if copy.revision >= scope.revision:  # another thread has read a later state
            return copy.corpus
        corpus = copy.corpus
        for rows in storage.rows_in(scope.ids[copy.next_serial :]):
            corpus = corpus.plus(rows)
        # Ids are never used twice, so the corpus has every entry, and any surplus was deleted.
        if len(corpus) > scope.entries:
            corpus = corpus.keeping(np.isin(corpus.entries.id, storage.ids_between(scope.id)))
        self._put(scope.key, _Copy(corpus, scope.revision, scope.next_serial, corpus.nbytes))
        return corpus

    def _put(self, key: bytes, copy: _Copy) -> None:
        with self._lock:
            self.nbytes += copy.nbytes - self._copies.pop(key, _Copy()).nbytes
            self._copies[key] = copy
            while self.nbytes > self.max_bytes:
                self.nbytes -= self._copies.popitem(last=False)[1].nbytes
