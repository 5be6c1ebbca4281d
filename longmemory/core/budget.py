"""Sharing a prompt's budget between kinds of line, so that no kind pushes out another."""

import heapq
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

Item = Mapping[Any, int]  # lines that stand or fall together, each with its length


class Queue(NamedTuple):
    items: Sequence[Item]  # the most useful first
    share: int


def fit(queues: Sequence[Queue], chars: int) -> set[Hashable]:
    """The lines that fit. The queue that has had the least for its share goes next.

    An item that doesn't fit is skipped, since a later one may. A line in two items costs once.
    """
    taken: set[Hashable] = set()
    turns = [(0.0, number, 0) for number, queue in enumerate(queues) if queue.items]
    while turns:
        used, number, place = heapq.heappop(turns)
        items, share = queues[number]
        cost = sum(length for key, length in items[place].items() if key not in taken)
        if cost <= chars:
            taken.update(items[place])
            chars, used = chars - cost, used + cost / share
        if place + 1 < len(items):
            heapq.heappush(turns, (used, number, place + 1))
    return taken
