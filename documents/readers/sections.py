"""Gather a reader's blocks into passages, each within one page and under one heading."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from documents.readers import limits
from documents.readers.base import Block, UnreadableError, one_line
from longmemory.search.text.passages import split

# A log's colour codes, control characters, soft hyphens, byte order marks and lone surrogates.
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\ufeff\ud800-\udfff]")


class Excerpt(NamedTuple):
    text: str
    page: int | None
    heading: str | None


def cut(blocks: Iterable[Block]) -> list[Excerpt]:
    excerpts: list[Excerpt] = []
    for text, page, heading in _sections(_within_limit(blocks)):
        excerpts += (Excerpt(text[start:end], page, heading) for start, end in split(text))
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


def _sections(blocks: Iterable[Block]) -> Iterator[Excerpt]:
    """A heading with no text of its own opens the next section, rather than standing alone."""
    texts: list[str] = []
    page = heading = None
    has_body = False
    for block in blocks:
        if block.page != page or (block.is_heading and has_body):
            yield Excerpt("\n\n".join(texts), page, heading)
            texts, page, has_body = [], block.page, False
        text = _CONTROLS.sub("", block.text).strip("\n")
        if block.is_heading:
            heading = one_line(text)[: limits.HEADING_CHARS] or None
        if text.strip():
            texts.append(text)
            has_body = has_body or not block.is_heading
    yield Excerpt("\n\n".join(texts), page, heading)
