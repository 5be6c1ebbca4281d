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

from documents.readers import limits, typesetting
from documents.readers.base import Block, Content, UnreadableError, check_unpacked_size, one_line

_SECTION_NUMBER = re.compile(r"^[\d. ]+")


def read(data: bytes) -> Content:
    try:
        pdf = PdfReader(io.BytesIO(data))  # tries the empty password by itself
        _check_size(pdf)
        pages = typesetting.mend([_page_text(page) for page in pdf.pages])
    except FileNotDecryptedError as error:
        raise UnreadableError("needs a password: save a copy without one") from error
    except LimitReachedError as error:
        raise UnreadableError(f"is too large once unpacked ({error})") from error
    without_text = [number for number, text in enumerate(pages, 1) if not text.strip()]
    if len(without_text) == len(pages):
        raise UnreadableError(
            "has no text: its pages are scanned or empty, and a scan needs OCR first"
        )
    return Content(_blocks(pages, _bookmarks(pdf)), len(pages), without_text)


def _check_size(pdf: PdfReader) -> None:
    if len(pdf.pages) > limits.PAGES:
        raise UnreadableError(f"is too large: it has over {limits.PAGES:,} pages")
    unpacked = 0
    for page in pdf.pages:
        if (contents := page.get_contents()) is not None:
            unpacked += len(contents.get_data())
            check_unpacked_size(unpacked)


def _page_text(page: PageObject) -> str:
    links = page.annotations
    annotations = [link.get_object() for link in links] if isinstance(links, list) else []
    typed = [_typed_text(each) for each in annotations if isinstance(each, DictionaryObject)]
    return "\n".join([page.extract_text(), *dict.fromkeys(filter(None, typed))])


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


def _blocks(pages: list[str], titles: dict[int, set[str]]) -> Iterator[Block]:
    for number, text in enumerate(pages, 1):
        lines = [(one_line(line), _title_key(line) in titles[number]) for line in text.split("\n")]
        for is_heading, run in groupby(lines, key=lambda line: line[1]):
            yield Block("\n".join(line for line, _ in run), is_heading, number)
