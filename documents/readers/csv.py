"""A table with commas, semicolons, tabs or bars between its cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from documents.readers import limits, tables
from documents.readers.base import Content, one_line
from documents.readers.encodings import decode

_SEPARATORS = "\t;|,"  # on a tie the first wins, since commas also stand in prose and prices
_EXCEL_HINT = re.compile(r'"?sep=([^"\n])"?\n', re.IGNORECASE)
_SAMPLE_CHARS = 200_000

csv.field_size_limit(limits.FILE_BYTES)


def read(data: bytes) -> Content:
    text = decode(data)
    if hint := _EXCEL_HINT.match(text):
        return Content(tables.from_rows(_rows(text[hint.end() :], hint[1])))
    separator = max(_SEPARATORS, key=lambda candidate: _fit(text[:_SAMPLE_CHARS], candidate))
    return Content(tables.from_rows(_rows(text, separator)))


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return (cells for row in rows if any(cells := list(map(one_line, row))))


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """How many rows the separator cuts into the same number of columns, and that number."""
    widths = Counter(map(len, islice(_rows(sample, separator), tables.SAMPLE_ROWS)))
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))
