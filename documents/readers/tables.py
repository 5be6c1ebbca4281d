"""Tables of every format: each row with its column names, so that it makes sense by itself."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile, zip_longest
from statistics import median_high
from typing import NamedTuple

from documents.readers import limits
from documents.readers.base import Block, UnreadableError, one_line

Row = Sequence[str | None]  # None continues the merged cell to its left.

SAMPLE_ROWS = 100
_HEADER_ROWS = 4  # More marked rows than these are emphasis.
# A number with its unit, a date or a code, such as 6€, 12 kg, 2024-05-01 or ZX-4410.
_VALUE = re.compile(r"\D{0,4}\d[\d\W]*+(\D{0,5}\d[\d\W]*+){0,3}\D{0,6}|\S+@\S+|https?://\S+")
_NUMBER = re.compile(r"(?!(19|20)\d\d$)\W{0,3}\d[\d.,'\s]*\W{0,2}")  # A year can name a column.
_COLUMN_WORD = re.compile(
    r"\b(id|(first|last|sur|user)?name|title|type|kind|category|status|description|note|comment"
    r"|question|answer|term|definition|meaning|key|value|item|product|code|date|day|time|price"
    r"|cost|amount|city|country|region|location|address|e-?mail|phone|contact|company|customer"
    r"|department|team|role|owner|author|task|action|feature|plan|size|colou?r|language)s?\b",
    re.IGNORECASE,
)


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1
    is_header: bool = False


def from_cells(rows: Sequence[Sequence[Cell]]) -> Iterator[Block]:
    """For formats that merge cells and mark headers. A merged cell is given once."""
    grid = list(_unmerged(rows))
    marked = sum(1 for _ in takewhile(_is_marked, rows))
    if not marked and all(row and row[0].is_header and row[0].text.strip() for row in rows):
        return _unlabelled(filter(any, grid))  # Each row starts with its own name.
    # Below the first, a bold row of numbers is data.
    marked = next((number for number in range(1, marked) if has_number(grid[number])), marked)
    if marked == len(rows):
        return from_rows(grid)
    return from_rows(grid, header_rows=marked if marked <= _HEADER_ROWS else 1)


def _is_marked(row: Sequence[Cell]) -> bool:
    return all(cell.is_header or not cell.text.strip() for cell in row)


def _unmerged(rows: Sequence[Sequence[Cell]]) -> Iterator[Row]:
    """A cell that spans rows is repeated in each."""
    above: dict[int, tuple[str | None, int]] = {}  # By column: its text, and its last row.
    room = limits.MERGED_CELLS + limits.MERGED_GROWTH * sum(map(len, rows))
    for number, cells in enumerate(rows):
        above = {column: each for column, each in above.items() if each[1] >= number}
        row = {column: text for column, (text, _) in above.items()}
        column = 0
        for cell in cells:
            while column in row:
                column += 1
            width = min(cell.columns, limits.MERGED_COLUMNS)
            for text in [one_line(cell.text), *[None] * (width - 1)]:
                row[column] = text
                above[column] = text and text[: limits.LABEL_CHARS], number + cell.rows - 1
                column += 1
        if (room := room - max(row, default=0)) < 0:
            raise UnreadableError("is too complex: a table has too many merged cells")
        yield [row.get(column, "") for column in range(max(row, default=-1) + 1)]


def from_rows(rows: Iterable[Row], header_rows: int = 0) -> Iterator[Block]:
    """Where no header is marked, it is looked for below any titles."""
    rows = iter(rows)
    marked = list(filter(any, islice(rows, header_rows)))
    rows = filter(any, rows)
    sample = list(islice(rows, SAMPLE_ROWS))
    if header := [row for row in marked if not _is_title(row)]:
        titles = list(filter(_is_title, marked))
        if None in header[-1] and len(sample) > 1 and _is_banner(header[-1], sample[0]):
            header.append(sample.pop(0))
    else:
        titles, header, sample = _find_header(marked + sample)
    yield from (Block(_plain(filter(None, title))) for title in titles)
    if header:
        names = _column_names(header)
        yield Block(_plain(filter(None, names)))
        names = [name[: limits.LABEL_CHARS] for name in names]
        yield from (Block(_labelled(names, row)) for row in chain(sample, rows))
    else:
        yield from _unlabelled(chain(sample, rows))


def _unlabelled(rows: Iterator[Row]) -> Iterator[Block]:
    """The first row may still be a header, so each passage shows it, but it labels nothing."""
    first = next(rows, [])
    header = "" if _filled(first) < 2 or has_number(first) else _plain(first)
    yield Block(_plain(first))
    yield from (Block(_plain(row), table_header=header) for row in rows)


def has_header(rows: Sequence[Row]) -> bool:
    return bool(_find_header(list(rows[:SAMPLE_ROWS]))[1])


def _find_header(rows: list[Row]) -> tuple[list[Row], list[Row], list[Row]]:
    """The titles, the header's rows and the rest. Titles are shorter than the usual row."""
    reaches = [max(column for column, cell in enumerate(row) if cell) for row in rows]
    if not any(reaches) or max(map(_filled, rows)) < 2:
        return [], [], rows
    usual = median_high(reaches) or median_high(filter(None, reaches))
    starts = (
        number
        for number, row in enumerate(rows)
        if set(row[usual:]) - {""} and (_filled(row) > 1 or (row[0] == "" and usual == 1))
    )
    start = next(starts, 0)
    end = start + 1 + (len(rows) > start + 2 and _is_banner(rows[start], rows[start + 1]))
    if _is_header(rows[end - 1], rows[end:]):
        # Without merged cells, a banner may be a title. It is needed only if names repeat.
        if None not in rows[start] and len(set(rows[end - 1])) == len(rows[end - 1]):
            start = end - 1
        banner: list[Row] = [[cell or None for cell in row] for row in rows[start : end - 1]]
        return rows[:start], [*banner, rows[end - 1]], rows[end:]
    return rows[:start], [], rows[start:]


def _is_title(row: Row) -> bool:
    return not any(row[1:])


def _is_banner(row: Row, below: Row) -> bool:
    """Merged cells that each span several of the column names below them."""
    is_merged = None in row or row.count("") * 2 >= len(row) > 2
    has_names = "" not in below[1:] and _filled(below) > _filled(row) and not has_number(below)
    return is_merged and has_names


def _is_header(row: Row, body: list[Row]) -> bool:
    """Column names differ from the values below them, or are the words that usually name one."""
    names = [name for name in row if name]
    if not body or has_number(row) or any(len(name) > limits.LABEL_CHARS * 2 for name in names):
        return False
    below = ([cell for cell in column if cell] for column in zip_longest(*body))
    columns = [(name, cells) for name, cells in zip(row, below, strict=False) if name and cells]
    if any(
        _VALUE.fullmatch(name) and _shape(name) in map(_shape, cells) for name, cells in columns
    ):
        return False
    usual = sum(bool(_COLUMN_WORD.search(name.replace("_", " "))) for name in names)
    return usual * 2 > len(names) or any(
        _mostly(_VALUE.fullmatch(cell[:100]) for cell in cells)
        or (all(map(str.islower, names)) and _mostly(cell[0].isupper() for cell in cells))
        for _, cells in columns
    )


def _shape(cell: str) -> str:
    """ZX-4410 and ZX-5203 have one shape. A year has its own, since it may head any numbers."""
    return cell if re.fullmatch(r"(19|20)\d\d", cell) else re.sub(r"\d+", "0", cell)


def _mostly(tests: Iterable[object]) -> bool:
    results = list(map(bool, tests))
    return sum(results) >= 0.75 * len(results)


def has_number(row: Row) -> bool:
    return any(cell and _NUMBER.fullmatch(cell) for cell in row)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _column_names(header: list[Row]) -> list[str]:
    """Of several rows, such as "2024" merged above "Sales" and "Costs", each gives a part."""
    parts = []
    for row in header:
        names: list[str] = []
        for cell in row:
            names.append(names[-1][: limits.LABEL_CHARS] if cell is None and names else cell or "")
        parts.append(names)
    columns = (dict.fromkeys(filter(None, column)) for column in zip_longest(*parts))
    return [" ".join(column) for column in columns]


def _labelled(names: list[str], row: Row) -> str:
    if None in row:
        if row[0] and not any(row[1:]):
            return row[0]  # A title for the rows below.
        names = _merged_names(names, row)
    cells = zip_longest(names[: len(row)], row)
    return "; ".join([f"{name}: {cell}" if name else cell for name, cell in cells if cell])


def _merged_names(names: list[str], row: Row) -> list[str]:
    """A merged value stands under all its columns."""
    names = names[: len(row)]
    for column in range(len(names) - 1, 0, -1):
        if row[column] is None:
            both = dict.fromkeys(filter(None, names[column - 1 : column + 1]))
            names[column - 1] = ", ".join(both)[: limits.LABEL_CHARS]
    return names


def _plain(cells: Iterable[str | None]) -> str:
    """Empty cells keep their place, so that the others stay under their column."""
    return " | ".join(cell or "" for cell in cells).rstrip("| ")
