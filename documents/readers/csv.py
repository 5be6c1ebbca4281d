"""Each row with its column names, so that a passage makes sense away from the header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from statistics import median_high

from documents.readers import limits
from documents.readers.base import Block, Content, decode, one_line, table_row

_SEPARATORS = "\t;|,"  # on a tie the first wins, since commas also stand in prose and prices
_EXCEL_HINT = re.compile(r'"?sep=([^"\n])"?\n', re.IGNORECASE)
_NUMBER_BUT_NO_YEAR = re.compile(r"(?!(19|20)\d\d$)[-+]?\d[\d.,]*")
_SAMPLE_ROWS = 100
_SAMPLE_CHARS = 200_000

csv.field_size_limit(limits.FILE_BYTES)


def read(data: bytes) -> Content:
    text = decode(data)
    if hint := _EXCEL_HINT.match(text):
        return Content(_blocks(_rows(text[hint.end() :], hint[1])))
    separator = max(_SEPARATORS, key=lambda candidate: _fit(text[:_SAMPLE_CHARS], candidate))
    return Content(_blocks(_rows(text, separator)))


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return (cells for row in rows if any(cells := list(map(one_line, row))))


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """How many rows the separator cuts into the same number of columns, and that number."""
    widths = Counter(map(len, islice(_rows(sample, separator), _SAMPLE_ROWS)))
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))


def _blocks(rows: Iterator[list[str]]) -> Iterator[Block]:
    sample = list(islice(rows, _SAMPLE_ROWS))
    header = _find_header(sample)
    if header is None:
        yield from (Block(table_row(row)) for row in chain(sample, rows))
        return
    yield from (Block(table_row(filter(None, title))) for title in sample[:header])
    names = [name[: limits.LABEL_CHARS] for name in sample[header]]
    yield Block(table_row(filter(None, sample[header])))
    yield from (Block(_labelled(names, row)) for row in chain(sample[header + 1 :], rows))


def _find_header(rows: list[list[str]]) -> int | None:
    """The first row as long as the usual one, unless it holds data. Titles are shorter."""
    if not rows:
        return None
    reaches = [max(column for column, cell in enumerate(row) if cell) for row in rows]
    usual = median_high(reaches)
    if not usual and max(reaches):  # the titles and notes outnumber the rows
        usual = median_high(filter(None, reaches))
    first = next(number for number, reach in enumerate(reaches) if reach >= usual)
    if first + 1 < len(rows) and _is_banner(rows[first], rows[first + 1]):
        first += 1
    return None if any(map(_NUMBER_BUT_NO_YEAR.fullmatch, rows[first])) else first


def _is_banner(row: list[str], below: list[str]) -> bool:
    """Merged cells that each span several of the column names below them."""
    return (
        row.count("") * 2 >= len(row) > 2
        and all(below)
        and not any(map(_NUMBER_BUT_NO_YEAR.fullmatch, below))
    )


def _labelled(names: list[str], row: list[str]) -> str:
    cells = zip_longest(names[: len(row)], row)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
