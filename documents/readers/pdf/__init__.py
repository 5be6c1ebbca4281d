"""A PDF's text page by page, with what was typed into its forms and onto its pages."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import FileNotDecryptedError, LimitReachedError
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from documents.readers import limits
from documents.readers.base import Block, Content, UnreadableError, one_line
from documents.readers.pdf import typesetting
from documents.readers.pdf.glyphs import Glyphs
from documents.readers.pdf.layout import Layout, Line

_SECTION_NUMBER = re.compile(r"^[\d. ]+")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def read(data: bytes) -> Content:
    try:
        pdf = PdfReader(io.BytesIO(data))  # It tries the empty password by itself.
        _check_size(pdf)
        glyphs, layout = Glyphs(), Layout()
        printed = [_printed_lines(page, glyphs, layout) + _typed_lines(page) for page in pdf.pages]
    except FileNotDecryptedError as error:
        raise UnreadableError("needs a password: save a copy without one") from error
    except LimitReachedError as error:
        raise UnreadableError(f"is too large once unpacked ({error})") from error
    pages = list(map(_legible, printed))
    if not any(printed):
        raise UnreadableError(
            "has no text: its pages are scanned or empty, and a scan needs OCR first"
        )
    if not any(pages):
        raise UnreadableError(
            "has only garbled text: its fonts don't say which letters they draw, so it needs OCR "
            "first, as a scanned file does"
        )
    unread = [n for n, page in enumerate(pages, 1) if not page or page != printed[n - 1]]
    blocks = list(_blocks(pages, _bookmarks(pdf)))
    texts = typesetting.mend([block.text for block in blocks])
    mended = (block._replace(text=text) for block, text in zip(blocks, texts, strict=True))
    return Content(mended, len(pages), unread)


def _check_size(pdf: PdfReader) -> None:
    limits.check_pages(len(pdf.pages))
    unpacked = 0
    for page in pdf.pages:
        if (contents := page.get_contents()) is not None:
            unpacked += len(contents.get_data())
            limits.check_unpacked_size(unpacked)


def _printed_lines(page: PageObject, glyphs: Glyphs, layout: Layout) -> list[Line]:
    """pypdf's own text serves where it does better: right to left, and with broken resources."""
    with suppress(LookupError, AttributeError, TypeError):
        pieces = glyphs.of_page(page)
        if not _RIGHT_TO_LEFT.search("".join(piece.text for piece in pieces)):
            return list(layout.lines(pieces))
    return [Line(text) for text in map(one_line, page.extract_text().split("\n")) if text]


def _legible(lines: list[Line]) -> list[Line]:
    """A few odd lines are formulas or ornaments, and stay. Many make a garbled page."""
    legible = [line for line in lines if not typesetting.is_garbled(line.text)]
    kept, whole = (sum(len(line.text) for line in each) for each in (legible, lines))
    return lines if kept >= 0.75 * whole else legible


def _typed_lines(page: PageObject) -> list[Line]:
    links = page.annotations
    annotations = [link.get_object() for link in links] if isinstance(links, list) else []
    typed = [_typed_text(each) for each in annotations if isinstance(each, DictionaryObject)]
    return [Line(text) for text in dict.fromkeys(typed) if text]


def _typed_text(annotation: DictionaryObject) -> str:
    if annotation.get("/Subtype") == "/FreeText":
        return _as_text(annotation.get_inherited("/Contents"))
    if annotation.get("/Subtype") == "/Widget" and (
        value := _as_text(annotation.get_inherited("/V"))
    ):
        label = _as_text(annotation.get_inherited("/TU")) or _as_text(
            annotation.get_inherited("/T")
        )
        return f"{label}: {value}"
    return ""


def _as_text(value: object) -> str:
    match value:
        case NameObject():  # the state of a check box or a radio button
            return "" if value == "/Off" else value.removeprefix("/")
        case str():
            return value.replace("\r", "\n").strip()
        case list():
            return ", ".join(_as_text(choice.get_object()) for choice in value)
        case StreamObject():
            return value.get_data().decode(errors="replace")
    return ""


def _bookmarks(pdf: PdfReader) -> dict[int, set[str]]:
    """The titles on each page. A PDF marks its headings in no other common way."""
    titles: dict[int, set[str]] = defaultdict(set)
    with suppress(Exception):  # a broken outline is no reason to refuse text that was read
        entries: list[Any] = list(pdf.outline)
        while entries:
            if isinstance(entry := entries.pop(), list):
                entries += entry
            elif (index := pdf.get_destination_page_number(entry)) is not None:
                titles[index + 1].add(_title_key(entry.title))
    return titles


def _title_key(line: str) -> str:
    return _SECTION_NUMBER.sub("", one_line(line)).casefold() or line


def _blocks(pages: list[list[Line]], titles: dict[int, set[str]]) -> Iterator[Block]:
    for number, lines in enumerate(pages, 1):
        kinds = [(_title_key(text) in titles[number], header, text) for text, header in lines]
        for (is_heading, header), run in groupby(kinds, key=lambda line: line[:2]):
            text = "\n".join(line[2] for line in run)
            yield Block(text, is_heading, number, typesetting.plain_letters(header))
