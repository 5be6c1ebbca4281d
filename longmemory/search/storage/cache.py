"""Each process's copies of recently searched scopes, which are caught up before use."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial, reduce
from typing import Generic, TypeVar

import numpy as np

from longmemory.core import metrics
from longmemory.core.db import sql
from longmemory.search.storage import corpus, sketch, tables
from longmemory.search.storage.changes import changes
from longmemory.search.storage.corpus import Corpus
from longmemory.search.storage.sketch import Sketch
from longmemory.search.storage.tables import SERIAL_BITS, ScopeState

MAX_BYTES = 64 * 2**20

Content = TypeVar("Content")
States = Mapping[int, ScopeState]  # by id


@dataclass(frozen=True)
class Copy(Generic[Content]):
    content: Content
    scopes: States
    nbytes: int = 0

    def holds(self, scopes: Sequence[ScopeState]) -> bool:
        return all(self.scopes.get(scope.id) == scope for scope in scopes)

    def is_ahead_of(self, scopes: Sequence[ScopeState]) -> bool:
        pairs = ((self.scopes.get(scope.id, scope), scope) for scope in scopes)
        return any(
            held.key == scope.key and held.revision > scope.revision for held, scope in pairs
        )


class Cache:
    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self.max_bytes = max_bytes
        self.nbytes = 0
        self._copies: OrderedDict[Hashable, Copy] = OrderedDict()
        self._lock = threading.Lock()
        self._big_load = threading.Lock()

    def corpus(self, scope: ScopeState) -> Corpus:
        """The scope's entries in exactly that state."""
        return self.current(scope.id, [scope], Copy(corpus.EMPTY, {}), _updated_corpus).content

    def sketch(
        self, name: Hashable, scopes: Sequence[ScopeState], with_words: bool
    ) -> Copy[Sketch]:
        """Of those scopes in exactly those states, and of others asked for under the same name."""
        update = partial(_updated_sketch, with_words=with_words, room=self.max_bytes // 2)
        return self.current((name, with_words), scopes, Copy(sketch.EMPTY, {}), update)

    def drop_erased(self) -> None:
        """No search can reach these, but they would stay until others needed their room."""
        with self._lock:
            held = {name: copy.scopes.values() for name, copy in self._copies.items()}
        ids = [scope.id for scopes in held.values() for scope in scopes]
        keys = {scope.key for scope in tables.states(ids)}
        with self._lock:
            for name, scopes in held.items():
                if any(scope.key not in keys for scope in scopes):
                    self._drop(name)

    def current(
        self,
        name: Hashable,
        scopes: Sequence[ScopeState],
        empty: Copy[Content],
        update: Callable[[Copy[Content], Sequence[ScopeState]], Copy[Content]],
    ) -> Copy[Content]:
        copy = self._get(name)
        metrics.count_lookup("index", hit=copy is not None)
        if copy and copy.holds(scopes):
            return copy
        # Without the lock, eight threads could each be building their own copy of a big scope.
        is_big = sum(scope.entries for scope in scopes) > tables.CHUNK
        with self._big_load if is_big else nullcontext():
            if (copy := self._get(name) or empty).holds(scopes):
                return copy
            updated = update(copy, scopes)
            if not copy.is_ahead_of(scopes):
                self._put(name, updated)
            return updated

    def _get(self, name: Hashable) -> Copy | None:
        with self._lock:
            if copy := self._copies.get(name):
                self._copies.move_to_end(name)
            return copy

    def _put(self, name: Hashable, copy: Copy) -> None:
        with self._lock:
            self._drop(name)
            self._copies[name] = copy
            self.nbytes += copy.nbytes
            while self.nbytes > self.max_bytes and len(self._copies) > 1:
                self._drop(next(iter(self._copies)))

    def _drop(self, name: Hashable) -> None:
        if copy := self._copies.pop(name, None):
            self.nbytes -= copy.nbytes


def _updated_corpus(copy: Copy[Corpus], scopes: Sequence[ScopeState]) -> Copy[Corpus]:
    (scope,) = scopes
    kept, new = changes(copy.content.entries.id, copy.scopes.get(scope.id), scope)
    content = reduce(Corpus.plus, new, copy.content if kept.all() else copy.content.keeping(kept))
    return Copy(content, {scope.id: scope}, content.nbytes)


def _updated_sketch(
    copy: Copy[Sketch], scopes: Sequence[ScopeState], *, with_words: bool, room: int
) -> Copy[Sketch]:
    """Scopes that weren't asked for stay in it while it is smaller than `room`."""
    ids, held = copy.content.entries.id, dict(copy.scopes if copy.nbytes < room else {})
    held |= {scope.id: scope for scope in scopes}
    owners, new = ids >> SERIAL_BITS, []
    kept = np.isin(owners, list(held)) if copy.scopes.keys() - held else np.ones(len(ids), bool)
    for scope in scopes:
        if (old := copy.scopes.get(scope.id)) != scope:
            its = owners == scope.id
            kept[its], rows = changes(ids[its], old, scope)
            new.append(rows)
    chunks = sql.chunks((row for its in new for rows in its for row in rows), tables.CHUNK)
    content = copy.content.keeping(kept).plus(chunks, with_words=with_words)
    return Copy(content, held, content.nbytes)
