"""Every sheet of a workbook, with its values as they are displayed."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import IO, Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import range_boundaries

from documents.readers import limits, tables
from documents.readers.base import Block, Content, one_line
from documents.readers.excel import number_formats
from documents.readers.inline import SUBSCRIPT, SUPERSCRIPT, Span, joined
from documents.readers.office import open_package

_MERGED_RANGE = re.compile(rb"mergeCell\s+ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
# A formula with no result, unless that is of the type "str": the empty text.
_NEVER_CALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*</f>(<v ?/>|<v></v>)?</c>')
_SCRIPTS = {"superscript": SUPERSCRIPT, "subscript": SUBSCRIPT}

_Rows = list[list[str | None]]


def read(data: bytes) -> Content:
    return Content(_blocks(open_package(data, "Excel", ".xlsx")))


def _blocks(file: IO[bytes]) -> Iterator[Block]:
    @cache
    def workbook(*, with_formulas: bool) -> Any:
        options = {"read_only": True, "keep_links": False, "rich_text": True}
        return load_workbook(file, data_only=not with_formulas, **options)

    for sheet in workbook(with_formulas=False).worksheets:
        rows = list(_displayed_rows(sheet))
        xml = ZipFile(file).read(sheet._worksheet_path)
        if _NEVER_CALCULATED.search(xml):  # A script wrote it. The formula is all that there is.
            written = _displayed_rows(workbook(with_formulas=True)[sheet.title])
            rows = [
                [value or formula for value, formula in zip(*both, strict=True)]
                for both in zip(rows, written, strict=True)
            ]
        # openpyxl gives merged ranges only if it loads every cell, which takes far more memory.
        for merged in _MERGED_RANGE.findall(xml):
            _merge(rows, *range_boundaries(merged.decode()))
        if any(map(any, rows)):
            yield Block(sheet.title, is_heading=True)
            for table in _tables(rows):
                yield from tables.from_rows(table)


def _displayed_rows(sheet: Any) -> Iterator[list[str | None]]:
    sheet.reset_dimensions()  # Some programs state too small a size.
    return (list(map(_displayed, row)) for row in sheet.iter_rows())


def _displayed(cell: Any) -> str:
    value = cell.value
    if value is None or cell.font.strike:
        return ""
    if isinstance(value, CellRichText):
        value = joined(_span(part) for part in value)
    elif cell.data_type == "f":
        value = getattr(value, "text", value)  # An array formula is an object.
    return one_line(number_formats.displayed(value, cell.number_format))


def _span(part: Any) -> Span:
    if isinstance(part, str):
        return Span(part)
    return Span("" if part.font.strike else part.text, _SCRIPTS.get(part.font.vertAlign, ""))


def _merge(rows: _Rows, left: int, top: int, right: int, bottom: int) -> None:
    """The bounds count from 1. A value that is merged down is repeated in each row."""
    right = min(right, left + limits.MERGED_COLUMNS)
    if top > len(rows) or left > len(rows[top - 1]) or not (text := rows[top - 1][left - 1]):
        return
    for row in rows[top - 1 : bottom]:
        if any(row):
            row += [""] * (right - len(row))
            row[left - 1 : right] = [text, *[None] * (right - left)]
            text = text[: limits.LABEL_CHARS]


def _tables(rows: _Rows) -> Iterator[_Rows]:
    """A sheet may hold several, with empty rows or columns between them."""
    for stack in _stacked(rows):
        used = {column for row in stack for column, cell in enumerate(row) if cell != ""}
        groups = groupby(range(max(used) + 1), used.__contains__)
        runs = [list(run) for is_used, run in groups if is_used]
        parts = [[row[run[0] : run[-1] + 1] for row in stack] for run in runs]
        if len(runs) > 1 and min(map(len, runs)) > 1 and _are_separate(parts):
            yield from parts
        else:
            columns = sorted(used)
            yield [[row[column] for column in columns if column < len(row)] for row in stack]


def _are_separate(parts: list[_Rows]) -> bool:
    """An empty column may only be a spacer. Then the rows on both its sides go together."""
    outlines = [tuple(map(any, part)) for part in parts]
    filled = [list(filter(any, part)) for part in parts]
    starts = {outline.index(True) for outline in outlines}
    repeats_header = filled[0][0] in [part[0] for part in filled[1:]]
    names_its_rows = not any(tables.has_number(part[-1][:1]) for part in filled[1:])
    return len(starts) > 1 or repeats_header or (len(set(outlines)) > 1 and names_its_rows)


def _stacked(rows: _Rows) -> Iterator[_Rows]:
    """After an empty row, a table goes on unless a new header follows."""
    table: _Rows = []
    for is_filled, group in groupby(rows, any):
        if is_filled:
            run = list(group)
            if table and tables.has_header(run):
                yield table
                table = []
            table += run
    yield table
