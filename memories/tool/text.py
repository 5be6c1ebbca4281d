"""Showing and editing a file by lines. Only a line feed ends a line."""

import sys
from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import islice

from longmemory.core.errors import Invalid
from memories.tool.errors import ToolError

VIEW_CHARS = 16_000
NOTICE_CHARS = 200
SNIPPET_MARGIN = 2
LINES_NAMED = 200


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def numbered(text: str) -> list[str]:
    return [f"{number:6}\t{line}" for number, line in enumerate(lines_of(text), 1)]


def show(heading: str, lines: Iterable[str], view_range: Sequence[int] = ()) -> str:
    """The lines in the range under a heading. If that is too long it is cut, and says so."""
    skipped, last = bounds(view_range)
    shown, length = [heading], len(heading)
    for line in islice(lines, skipped, last):
        shown.append(line)
        if (length := length + 1 + len(line)) > VIEW_CHARS:
            return cut("\n".join(shown), skipped, len(lines) if isinstance(lines, Sized) else 0)
    return "\n".join(shown)


def cut(text: str, skipped: int, total: int) -> str:
    kept = text[: VIEW_CHARS - NOTICE_CHARS]
    if kept.count("\n") > 1:
        kept = kept.rpartition("\n")[0]
    reached = str(skipped + kept.count("\n")) + (f" of {total}" if total else "")
    return (
        f"{kept}\n[Truncated at {VIEW_CHARS:,} characters, in or after line {reached}. "
        "Use view with view_range to see other lines.]"
    )


def bounds(view_range: Sequence[int]) -> tuple[int, int | None]:
    """The range as a slice's start and stop."""
    match [min(number, sys.maxsize) for number in view_range]:
        case []:
            return 0, None
        case [first, -1]:
            return max(first - 1, 0), None
        case [first, last] if first <= last:
            return max(first - 1, 0), max(last, 0)
    raise Invalid("view_range: Must be the first line and then the last, or -1 for the end.")


def replace(text: str, old: str, new: str, path: str) -> tuple[str, list[int]]:
    """The text with its one `old` replaced, and the range of lines around the change."""
    if not old:
        raise Invalid("old_str: Must not be empty.")
    if (start := text.find(old)) < 0:
        raise ToolError(
            f"No replacement was performed, old_str `{old}` did not appear verbatim in {path}."
        )
    if text.find(old, start + 1) >= 0:
        lines = ", ".join(map(str, islice(lines_with(text, old), LINES_NAMED)))
        raise ToolError(
            f"No replacement was performed. Multiple occurrences of old_str `{old}` "
            f"in lines: {lines}. Please ensure it is unique"
        )
    line = text.count("\n", 0, start) + 1
    around = [line - SNIPPET_MARGIN, line + new.count("\n") + SNIPPET_MARGIN]
    return text.replace(old, new), around


def lines_with(text: str, part: str) -> Iterator[int]:
    """The numbers of the lines on which `part` starts."""
    position = 0
    while (found := text.find(part, position)) >= 0:
        yield text.count("\n", 0, found) + 1
        position = text.find("\n", found) + 1 or len(text)


def insert(text: str, after_line: int, new: str) -> str:
    lines = lines_of(text)
    if not 0 <= after_line <= len(lines):
        raise ToolError(
            f"Error: Invalid `insert_line` parameter: {after_line}. "
            f"It should be within the range of lines of the file: [0, {len(lines)}]"
        )
    ending = "\n" if text.endswith("\n") or after_line == len(lines) else ""
    lines.insert(after_line, new.removesuffix("\n"))
    return "\n".join(lines) + ending
