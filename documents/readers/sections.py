"""Gather a reader's blocks into passages, each within one page and under one heading."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from documents.readers import limits
from documents.readers.base import Block, UnreadableError, one_line
from documents.readers.encodings import TERMINAL_CODE
from longmemory.search.text.passages import MAX_CHARS, split

_TERMINAL_CODES = re.compile(TERMINAL_CODE)
# With soft hyphens, byte order marks and lone surrogates.
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\xad\ufeff\ud800-\udfff]")
_EMBEDDED_FILE = re.compile(r"data:[\w/+.;=-]{0,100};base64,[\w+/=%-]*(\n[\w+/=]{60,})*", re.ASCII)
_BREAK = "\n\n"


class Excerpt(NamedTuple):
    text: str
    page: int | None
    heading: str | None


@dataclass
class _Section:
    page: int | None = None
    heading: str | None = None
    texts: list[str] = field(default_factory=list)
    table_headers: list[str] = field(default_factory=list)  # One for each text.
    has_body: bool = False

    def excerpts(self) -> Iterator[Excerpt]:
        text = _BREAK.join(self.texts)
        ends = list(accumulate(len(each) + len(_BREAK) for each in self.texts))
        room = MAX_CHARS - max(map(len, self.table_headers), default=0)
        for start, end in split(text, room):
            header = self.table_headers[bisect(ends, start)]
            yield Excerpt(header + text[start:end], self.page, self.heading)


def cut(blocks: Iterable[Block]) -> list[Excerpt]:
    excerpts: list[Excerpt] = []
    for section in _sections(_within_limit(blocks)):
        excerpts += section.excerpts()
        if len(excerpts) > limits.PASSAGES:
            raise UnreadableError(f"is too large: it makes over {limits.PASSAGES:,} passages")
    return excerpts


def _within_limit(blocks: Iterable[Block]) -> Iterator[Block]:
    size = 0
    for block in blocks:
        size += len(block.text)
        if size > limits.TEXT_CHARS:
            raise UnreadableError(f"is too large: it holds over {limits.TEXT_CHARS:,} characters")
        yield block


def _sections(blocks: Iterable[Block]) -> Iterator[_Section]:
    """A heading with no text of its own opens the next section, rather than standing alone."""
    section = _Section()
    for block in blocks:
        if block.page != section.page or (block.is_heading and section.has_body):
            yield section
            section = _Section(block.page, section.heading)
        text = _cleaned(block.text).strip("\n")
        if block.is_heading:
            section.heading = one_line(text)[: limits.HEADING_CHARS] or None
        if text.strip():
            header = block.table_header[: limits.TABLE_HEADER_CHARS]
            section.texts.append(text)
            section.table_headers.append(header and _cleaned(header) + _BREAK)
            section.has_body = section.has_body or not block.is_heading
    yield section


def _cleaned(text: str) -> str:
    if ";base64," in text:
        text = _EMBEDDED_FILE.sub("", text)
    return text if text.isprintable() else _CONTROLS.sub("", _TERMINAL_CODES.sub("", text))
