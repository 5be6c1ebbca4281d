"""A LangGraph `BaseStore`."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice, takewhile
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)

from ..calls import digest, encode
from ..chats import MAX_BYTES
from ..exceptions import NotFound
from ..memory import BaseMemory, Memory
from ..models import SavedMemory
from .filters import narrowing, passes
from .items import Namespace, as_item, as_memory, expiry, key_of

PAGE = 100  # The most that the server lists or saves in a call.
MAX_RANKED = 200
MAX_QUERY_CHARS = 16_000

Found = tuple[SavedMemory, float | None]


class Store(BaseStore):
    """`user_id` names the user who holds all items, or is a function of an item's namespace."""

    supports_ttl = True

    def __init__(
        self, memory: BaseMemory, *, user_id: str | Callable[[Namespace], str] = "langgraph"
    ) -> None:
        self.memory, self.user_id = Memory.sharing(memory), user_id

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads come first, and the last put of an item wins."""
        ops = list(ops)
        results = [self._read(op) for op in ops]
        self._write({(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}.values())
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def _owner(self, namespace: Namespace) -> str:
        try:
            return self.user_id(namespace) if callable(self.user_id) else self.user_id
        except IndexError:
            raise ValueError(f"The namespace {namespace} is too short to name a user.") from None

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._get(op)
        if isinstance(op, SearchOp):
            return self._search(op)
        return self._namespaces(op) if isinstance(op, ListNamespacesOp) else None

    def _live(self, namespace: Namespace, **filters: Any) -> Iterator[SavedMemory]:
        owner, now = self._owner(namespace), datetime.now(UTC)
        memories = self.memory.each(self.memory.list_memories, owner, **{"limit": PAGE} | filters)
        return (each for each in memories if not each.expires_at or each.expires_at > now)

    def _get(self, op: GetOp) -> Item | None:
        for memory in self._live(op.namespace, key=key_of(op.namespace, op.key)):
            self._refresh(memory, op)
            fields = as_item(memory).dict()
            del fields["score"]
            return Item(**fields)
        return None

    def _search(self, op: SearchOp) -> list[SearchItem]:
        wanted = op.filter or {}
        labels = {"under": digest(*op.namespace_prefix), **narrowing(wanted)}
        matches = (
            (memory, item)
            for memory, score in self._candidates(op, labels)
            for item in [as_item(memory, score)]
            if all(passes(item.value.get(name), each) for name, each in wanted.items())
        )
        page = list(islice(matches, op.offset, op.offset + op.limit))
        for memory, _ in page:
            self._refresh(memory, op)
        return [item for _, item in page]

    def _candidates(self, op: SearchOp, labels: dict[str, Any]) -> Iterator[Found]:
        """The best for the query, and then all the others, newest first."""
        scores = self._scores(op, labels) if op.query else {}
        size = max(1, min(op.offset + op.limit, PAGE // 2)) if not op.filter else PAGE // 2
        keys = iter(scores)
        while some := list(islice(keys, size)):  # A search result lacks `created_at` and expiry.
            listed = self._live(op.namespace_prefix, metadata={"id": {"$in": some}})
            by_key = {memory.key: memory for memory in listed}
            yield from ((by_key[key], scores[key]) for key in some if key in by_key)
        others = self._live(op.namespace_prefix, metadata=labels, limit=size * 2)
        yield from ((memory, None) for memory in others if memory.key not in scores)

    def _scores(self, op: SearchOp, labels: dict[str, Any]) -> dict[str | None, float]:
        found = self.memory.search(
            self._owner(op.namespace_prefix),
            (op.query or "")[:MAX_QUERY_CHARS],
            metadata=labels | {"indexed": True},
            memories=MAX_RANKED,
            limit=0,
            accuracy="standard",
            token_budget=0,
        )
        ours = (each for each in found.memories if each.metadata.get("id") == each.key is not None)
        # A pinned memory comes whatever the filter.
        inside = (each for each in ours if labels["under"] in each.metadata["under"])
        return {each.key: each.relevance.score for each in inside}

    def _refresh(self, memory: SavedMemory, op: GetOp | SearchOp) -> None:
        if op.refresh_ttl and (minutes := memory.metadata["ttl"]) is not None:
            with suppress(NotFound):
                self.memory.update_memory(memory.id, expires_at=expiry(minutes))

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefix = next((each.path for each in conditions if each.match_type == "prefix"), ())
        known = tuple(takewhile(lambda label: label != "*", prefix))
        memories = self._live(known, metadata={"under": digest(*known)})
        found = {tuple(memory.metadata["namespace"]) for memory in memories}
        cut = {each[: op.max_depth] for each in found if all(fits(each, c) for c in conditions)}
        return sorted(cut)[op.offset : op.offset + op.limit]

    def _write(self, puts: Iterable[PutOp]) -> None:
        saves, deletions = defaultdict(list), []
        for op in puts:
            if op.value is None:
                deletions.append(op)
            else:
                saves[self._owner(op.namespace)].append(as_memory(op))
        for owner, memories in saves.items():
            for some in batches(memories):
                self.memory.save(owner, some)
        for op in deletions:
            key = key_of(op.namespace, op.key)
            for memory in self.memory.list_memories(self._owner(op.namespace), key=key).data:
                with suppress(NotFound):  # Another caller came first.
                    self.memory.forget_memory(memory.id)


def fits(namespace: Namespace, condition: MatchCondition) -> bool:
    step = 1 if condition.match_type == "prefix" else -1
    pairs = zip(namespace[::step], condition.path[::step], strict=False)
    return len(namespace) >= len(condition.path) and all(p in ("*", n) for n, p in pairs)


def batches(memories: list[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    """Runs of memories that fit in one call."""
    start = total = 0
    for position, memory in enumerate(memories):
        size = len(encode(memory))
        if position > start and (position - start == PAGE or total + size > MAX_BYTES):
            yield memories[start:position]
            start, total = position, 0
        total += size
    yield memories[start:]
