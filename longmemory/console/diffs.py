"""What changed between two texts: by line, then by word within the lines that differ."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

LINES, WORDS = re.compile(r"[^\n]*\n|[^\n]+"), re.compile(r"\w+\s*|\W")
MOST_PAIRS = 250_000  # Of lines or words to compare. difflib's time grows faster than this.
CONTEXT_LINES = 3


class Span(NamedTuple):
    kind: str  # same, removed, added, or skipped where a long unchanged run is folded
    text: str


def diff(
    old: str, new: str, units: Sequence[re.Pattern[str]] = (LINES, WORDS), pairs: int = MOST_PAIRS
) -> Iterator[Span]:
    if old == new:
        yield Span("same", old)
    elif not (units and old and new):
        yield from (span for span in (Span("removed", old), Span("added", new)) if span.text)
    else:
        runs = [
            run for run in align(units[0].findall(old), units[0].findall(new), pairs) if any(run)
        ]
        share = pairs // sum(before != after for before, after in runs)
        for before, after in runs:
            yield from diff("".join(before), "".join(after), units[1:], share)


def align(old: list[str], new: list[str], pairs: int) -> Iterator[tuple[list[str], list[str]]]:
    """Cut both into runs that correspond. A middle too large to match is one run."""
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    yield old[:head], new[:head]
    if len(before) * len(after) > pairs:
        yield before, after
    else:
        for _, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
            yield before[start:end], after[new_start:new_end]
    yield old[len(old) - tail :], new[len(new) - tail :]


def shared_start(one: list[str], other: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def folded(spans: Iterator[Span]) -> Iterator[Span]:
    for span in spans:
        lines = LINES.findall(span.text)
        if span.kind == "same" and (hidden := len(lines) - 2 * CONTEXT_LINES) > CONTEXT_LINES:
            yield Span("same", "".join(lines[:CONTEXT_LINES]))
            yield Span("skipped", f"{hidden:,} unchanged lines")
            yield Span("same", "".join(lines[-CONTEXT_LINES:]))
        else:
            yield span
