"""What changed between two texts: by line, then by word within the lines that differ."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, groupby
from typing import Any, NamedTuple

LINES, WORDS = re.compile(r"[^\n]*\n|[^\n]+"), re.compile(r"\w+\s*|\W")
MOST_STEPS = 500_000  # Enough for about 1,000 added or removed lines, in a text of any length.
CONTEXT_LINES = 3


class Span(NamedTuple):
    kind: str  # same, removed, added, or skipped where a long unchanged run is folded
    text: str


def diff(
    old: str, new: str, units: Sequence[re.Pattern[str]] = (LINES, WORDS), steps: int = MOST_STEPS
) -> Iterator[Span]:
    if old == new:
        yield Span("same", old)
    elif units and old and new:
        runs = list(align(units[0].findall(old), units[0].findall(new), steps))
        share = steps // sum(before != after for before, after in runs)
        for before, after in runs:
            yield from diff(before, after, units[1:], share)
    else:
        yield from (span for span in (Span("removed", old), Span("added", new)) if span.text)


def align(old: list[str], new: list[str], steps: int) -> Iterator[tuple[str, str]]:
    """Cut both into runs that correspond: equal ones, and those between them."""
    pairs = shortest_edit(old, new, steps) or [("".join(old), "".join(new))]
    for _, run in groupby(pairs, lambda pair: pair[0] == pair[1]):
        before, after = zip(*run, strict=True)
        yield "".join(before), "".join(after)


def shortest_edit(old: list[str], new: list[str], steps: int) -> list[tuple[str, str]]:
    """Myers' algorithm, or nothing if it takes more steps. difflib's time has no such bound."""
    # By diagonal: how far along `old` the best path is, and its pairs as a linked list.
    paths: dict[int, tuple[int, Any]] = {0: (0, None)}
    for edits in count():
        for diagonal in range(-edits, edits + 1, 2):
            x, trail = paths[0] if not edits else one_edit_on(paths, diagonal, old, new)
            start, y = x, x - diagonal
            while 0 <= x < len(old) and 0 <= y < len(new) and old[x] == new[y]:
                x, y = x + 1, y + 1
            paths[diagonal] = x, (trail, ("".join(old[start:x]),) * 2) if x > start else trail
            if x >= len(old) and y >= len(new):
                return unlinked(paths[diagonal][1])
            if (steps := steps - 1 - x + start) < 0:
                return []
    return []


def one_edit_on(
    paths: dict[int, tuple[int, Any]], diagonal: int, old: list[str], new: list[str]
) -> tuple[int, Any]:
    """Remove a part of `old` or add one of `new`, whichever leads further."""
    (left, by_removing), (above, by_adding) = (paths.get(diagonal + d, (-2, None)) for d in (-1, 1))
    if left >= above:
        return left + 1, (by_removing, ("".join(old[left : left + 1]), ""))
    y = above - diagonal - 1
    return above, (by_adding, ("", "".join(new[y : y + 1])))


def unlinked(trail: Any) -> list[tuple[str, str]]:
    pairs = []
    while trail:
        trail, pair = trail
        pairs.append(pair)
    return pairs[::-1]


def folded(spans: Iterator[Span]) -> Iterator[Span]:
    for span in spans:
        lines = LINES.findall(span.text)
        if span.kind == "same" and (hidden := len(lines) - 2 * CONTEXT_LINES) > CONTEXT_LINES:
            yield Span("same", "".join(lines[:CONTEXT_LINES]))
            yield Span("skipped", f"{hidden:,} unchanged lines")
            yield Span("same", "".join(lines[-CONTEXT_LINES:]))
        else:
            yield span


def with_unix_endings(text: str | None) -> str:
    return (text or "").replace("\r\n", "\n")


def changes(old: str | None, new: str | None) -> Iterator[Span]:
    """The difference as it is shown. A change of line endings is named once, not on each line."""
    if old and new and "\n" in old and "\n" in new and ("\r\n" in old) != ("\r\n" in new):
        endings = "LF to CR LF" if "\r\n" in new else "CR LF to LF"
        yield Span("skipped", f"Line endings changed from {endings}")
    yield from folded(diff(with_unix_endings(old), with_unix_endings(new)))
