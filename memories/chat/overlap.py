"""Which lines of a call were sent before.

The same words prove nothing: "yes" may answer a new question. So a line counts as resent only
where its neighbours say so. When in doubt it is new, since a copy harms less than a loss.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

MAX_CANDIDATES = 2000
ONE_EXCHANGE = 2
RUN_AFTER_A_MATCH = 2
RUN_ANYWHERE = 4  # Two calls may well share "Shall I book it?" and "yes".


class Stored(NamedTuple):
    """A stored line that a sent one could be."""

    order: int
    note: Any
    previous: Any  # The note of the line before it.
    is_last: bool = False  # Nothing was said after it.
    is_first: bool = False  # It opens the history that the call resends.
    is_certain: bool = False  # Its id or its time identifies it.


class Run(NamedTuple):
    """Stored lines that follow one another, as a linked list from the end."""

    start: Stored
    end: Stored
    before: "Run | None" = None
    length: int = 1

    def lines(self) -> list[Stored]:
        found, run = [self.end], self
        while run.before:
            run = run.before
            found.append(run.end)
        return found[::-1]


def bounded(oldest_first: Sequence[Any]) -> Sequence[Any]:
    """A line's candidates, few enough to compare quickly: the first and the latest."""
    if len(oldest_first) <= MAX_CANDIDATES:
        return oldest_first
    return [oldest_first[0], *oldest_first[-MAX_CANDIDATES:]]


def match(candidates: Sequence[Sequence[Stored]]) -> list[Stored | None]:
    """For each sent line, which of its candidates it is, or None if it is new."""
    found: list[Stored | None] = []
    used: set[Any] = set()
    latest = None
    while (position := len(found)) < len(candidates):
        no_gap = not found or found[-1] is not None
        runs = runs_from((candidates[i] for i in range(position, len(candidates))), used)
        resent = longest(run for run in runs if is_resent(run, position, latest, no_gap))
        left = len(candidates) - position
        if best := max(resent, key=partial(preference, left=left), default=None):
            found += (lines := best.lines())
            used.update(line.note for line in lines)
            latest = best.end
        else:
            found.append(None)
    return found


def runs_from(candidates: Iterable[Sequence[Stored]], used: set[Any]) -> Iterator[Run]:
    """Every run of stored lines that fits the first sent lines."""
    by_end: dict[Any, Run] = {}
    for position, lines in enumerate(candidates):
        free = (line for line in lines if line.note not in used)
        if position == 0:
            runs = [Run(line, line) for line in free]
        else:
            links = ((by_end.get(line.previous), line) for line in free)
            runs = [Run(run.start, line, run, position + 1) for run, line in links if run]
        if not runs:
            return
        yield from runs
        by_end = {run.end.note: run for run in runs}


def longest(runs: Iterable[Run]) -> Iterable[Run]:
    """The runs that no other continues. They must come shortest first."""
    found: dict[int, Run] = {}
    for run in runs:
        found.pop(id(run.before), None)
        found[id(run)] = run
    return found.values()


def is_resent(run: Run, position: int, latest: Stored | None, no_gap: bool) -> bool:
    if run.start.is_certain or run.length >= RUN_ANYWHERE or (position == 0 and run.start.is_first):
        return True
    goes_on = position == 0 or (latest is not None and run.start.order > latest.order)
    return goes_on and (run.length >= RUN_AFTER_A_MATCH or (no_gap and run.end.is_last))


def preference(run: Run, left: int) -> tuple[int, bool, int, int]:
    """The longest run, unless the call also reads as the latest lines and then one exchange.

    Otherwise a routine that is repeated word for word would be taken for its first round.
    """
    leads_to_new = run.end.is_last and run.length >= max(RUN_AFTER_A_MATCH, left - ONE_EXCHANGE)
    return (left if leads_to_new else run.length), run.end.is_last, run.length, run.end.order
