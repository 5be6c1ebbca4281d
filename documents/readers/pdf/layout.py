"""Make lines of a PDF page's pieces: a column at a time, and a table's rows under their header.

Text stays in the order in which it was drawn, which is nearly always the order for reading.
Distances are in font sizes.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median, mode
from typing import NamedTuple

from documents.readers import tables
from documents.readers.base import one_line
from documents.readers.inline import SUBSCRIPT, SUPERSCRIPT, Span, joined
from documents.readers.pdf.pieces import Piece

_WORD_GAP = 0.13
_CELL_GAP = 1.0
_EMPTY_CELL = "–"
_LIST_MARKER = re.compile(r"\W|o|\(?\w{1,3}[.)]|(\d+\.)+\d*")

_Row = list[Piece]  # The cells of one line, from left to right.
_Extent = tuple[float, float]


class Line(NamedTuple):
    text: str
    table_header: str = ""


class Layout:
    """One for a file, since a table may go on from one page to the next."""

    def __init__(self) -> None:
        self._header: _Row = []

    def lines(self, pieces: list[Piece]) -> Iterator[Line]:
        earlier, self._header = self._header, []
        for rows in _regions(filter(None, map(_cells, _by_line(pieces)))):
            if len(rows) == 1:
                yield Line(_text(rows[0]))
            elif columns := _prose_columns(rows):
                yield from (Line(_text(row)) for column in columns for row in column if row)
            else:
                yield from self._table(rows, earlier)
                earlier = []

    def _table(self, rows: list[_Row], earlier: _Row) -> Iterator[Line]:
        """Cells are only guessed from gaps, so a row stays as it was printed, without labels."""
        end = max(number for number, row in enumerate(rows) if len(row) > 1) + 1
        usual = median(len(row) for row in rows if len(row) > 1)
        start = next(number for number, row in enumerate(rows) if len(row) > max(usual * 0.6, 1))
        if _is_header(rows[start]) and sum(len(row) > 1 for row in rows[start:]) > 2:
            self._header, start = rows[start], start + 1
        else:
            is_continued = len(_extents([earlier, rows[start]])) == len(earlier)
            self._header = earlier if is_continued else []
        header, body = _text(self._header), rows[start:end]
        columns = _columns(self._header, [row for row in body if len(row) > 1])
        yield from (Line(_text(row)) for row in rows[:start])
        for number, row in enumerate(body):
            in_order = _descends(body[max(number - 1, 0) : number + 1])
            yield Line(self._placed(row, columns) if columns and in_order else _text(row), header)
        yield from (Line(_text(row)) for row in rows[end:])

    def _placed(self, row: _Row, columns: list[_Extent]) -> str:
        """An empty cell keeps its place. A lone value, such as a total, names its column."""
        cells = [_within(row, column) for column in columns]
        if len(row) < 2 or all(cells) or sum(map(len, cells)) != len(row):
            return _text(row)
        if len(row) == 2 and cells[0]:
            last = max(number for number, cell in enumerate(cells) if cell)
            return f"{_text(row)} ({_text(_within(self._header, columns[last]))})"
        return " ".join(_text(cell) or _EMPTY_CELL for cell in cells)


def _columns(header: _Row, body: list[_Row]) -> list[_Extent]:
    """One for each name, and perhaps a first without one. None if the cells don't line up."""
    columns = _extents([header, *body])
    if not header or any(len(_within(header, column)) > 1 for column in columns):
        return []
    # Numbers that are set to the right may miss their name, and then join the nearest column.
    for place in range(len(columns) - 1, 0, -1):
        if not _within(header, columns[place]):
            gaps = [after[0] - before[1] for before, after in pairwise(columns[place - 1 :][:3])]
            first = place - 1 + gaps.index(min(gaps))
            columns[first : first + 2] = [(columns[first][0], columns[first + 1][1])]
    return columns


def _is_header(row: _Row) -> bool:
    """Short names. Several years may be names, but a single one is a value."""
    names = [cell.text for cell in row]
    is_data = tables.has_number(names) or sum(map(str.isdigit, names)) == 1
    return not is_data and median(map(len, names)) <= 30 and not names[0].endswith(":")


def _by_line(pieces: list[Piece]) -> Iterator[list[Piece]]:
    line: list[Piece] = []
    largest = None
    for piece in pieces:
        if largest and (
            piece.angle != largest.angle
            or abs(piece.baseline - largest.baseline) > 0.6 * max(piece.size, largest.size)
        ):
            yield line
            line, largest = [], None
        line.append(piece)
        if not largest or (piece.size > largest.size and piece.text.strip()):
            largest = piece
    yield line


def _cells(line: list[Piece]) -> _Row:
    groups: list[list[Piece]] = []
    last = None
    for piece in line:
        if piece.text.strip():
            size = max(piece.size, last.size) if last else 0
            if not last or not last.left - size <= piece.left <= last.right + _CELL_GAP * size:
                groups.append([])
            last = piece
        if groups:
            groups[-1].append(piece)
    cells = sorted(map(_cell, groups), key=lambda cell: cell.left)
    if len(cells) == 2 and _LIST_MARKER.fullmatch(cells[0].text):
        return [cells[1]._replace(text=_text(cells), left=cells[0].left)]
    return cells


def _cell(pieces: list[Piece]) -> Piece:
    shown = [piece for piece in pieces if piece.text.strip()]
    body = max(shown, key=lambda piece: piece.size)
    # Letters that are all spaced out, as in a title, are still one word.
    gaps = [after.left - before.right for before, after in pairwise(pieces)]
    is_spaced = len(shown) > 3 and all(len(p.text) == 1 and not p.text.isdigit() for p in shown)
    tracking = min(max(median(gaps), 0), body.size / 2) if is_spaced else 0
    spans = []
    for piece, gap in zip(pieces, [0.0, *gaps], strict=True):
        if gap - tracking > _WORD_GAP * body.size:
            spans.append(Span(" "))
        rise = (piece.baseline - body.baseline) if piece.size < 0.9 * body.size else 0
        script = "" if abs(rise) <= body.size / 8 else SUPERSCRIPT if rise > 0 else SUBSCRIPT
        spans.append(Span(piece.text, script))
    left, right = min(each.left for each in shown), max(each.right for each in shown)
    return body._replace(text=one_line(joined(spans)), left=left, right=right)


def _regions(rows: Iterable[_Row]) -> Iterator[list[_Row]]:
    """Runs of lines that stand in columns. Any other line is a region by itself."""
    region: list[_Row] = []
    widest: _Row = []
    for row in rows:
        if region and not _continues(region[-1], widest, row):
            yield region
            region, widest = [], []
        region.append(row)
        widest = max(widest, row, key=len)
    if region:
        yield region


def _continues(previous: _Row, widest: _Row, row: _Row) -> bool:
    drop = abs(previous[0].baseline - row[0].baseline)
    if len(widest) < 2 or row[0].angle != previous[0].angle or drop > 4 * row[0].size:
        return False
    if len(row) > 1:  # A header after a gap starts another table.
        return drop < 3 * row[0].size or not _is_header(row) or _is_header(previous)
    is_close = drop < 2.5 * row[0].size and row[0].size < 1.1 * previous[0].size
    return is_close and len(_within(widest, (row[0].left, row[0].right))) < 2


def _prose_columns(rows: list[_Row]) -> list[list[_Row]]:
    """The lines of each column, if these are columns of running text that were drawn row by row."""
    columns = [[_within(row, extent) for row in rows] for extent in _extents(rows)]
    texts = [[_text(row) for row in column if row] for column in columns]
    if len(columns) < 2 or min(map(len, texts)) < 2 or not _descends(rows):
        return []
    if any(median(len(text.encode()) for text in column) < 18 for column in texts):
        return []
    runs_on = any(sum(text[0].islower() for text in column) * 3 >= len(column) for column in texts)
    has_header = all(len(column[0]) * 2 < median(map(len, column[1:])) for column in texts)
    asks = mode(text[-1] in "?:" for text in texts[0])
    return columns if not asks and (runs_on or not has_header) else []


def _descends(rows: list[_Row]) -> bool:
    """Whether it was drawn line by line, and not cell by cell."""
    return all(above[0].baseline > below[0].baseline for above, below in pairwise(rows))


def _extents(rows: list[_Row]) -> list[_Extent]:
    """The stretches that the cells cover, with only gaps between them."""
    extents: list[_Extent] = []
    for left, right in sorted((cell.left, cell.right) for row in rows for cell in row):
        if extents and left <= extents[-1][1]:
            extents[-1] = extents[-1][0], max(extents[-1][1], right)
        else:
            extents.append((left, max(left, right)))
    return extents


def _within(row: _Row, extent: _Extent) -> _Row:
    return [c for c in row if c.left <= extent[1] and max(c.left, c.right) >= extent[0]]


def _text(row: _Row) -> str:
    return " ".join(cell.text for cell in row)
