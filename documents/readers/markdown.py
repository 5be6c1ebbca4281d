"""Markdown is kept as written, since language models read it well, but for headings and tables.

That takes each block's line numbers, which markdown-it gives and the `markdown` library doesn't.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from markdown_it import MarkdownIt
from markdown_it.token import Token

from documents.readers import tables
from documents.readers.base import Block, Content, one_line
from documents.readers.encodings import decode

_FRONT_MATTER = re.compile(r"---\n(?=\w+:).*?\n---\n", re.DOTALL)
_CODE_OR_STRUCK = re.compile(
    r"(`[^`\n]*`)|(?<![~\\])~~(?![~\s])([^~\n]|\n(?!\n)){1,2000}(?<!\s)~~(?!~)"
    r"|<(s|del|strike)>[^<]*</\3>"
)


def read(data: bytes) -> Content:
    return Content(_blocks(decode(data)))


def _parser() -> MarkdownIt:
    """A new one each time: it compiles its rules on first use, which threads would race for."""
    rules = ["heading", "lheading", "fence", "code", "table"]
    return MarkdownIt("zero").enable(rules).disable("inline")


def _blocks(source: str) -> Iterator[Block]:
    if front_matter := _FRONT_MATTER.match(source):  # Its closing line would make it a heading.
        yield Block(front_matter[0].strip("-\n"))
        source = source[front_matter.end() :]
    lines = source.split("\n")
    position = 0
    tokens = iter(_parser().parse(source))
    for token in tokens:
        if token.type not in {"heading_open", "table_open", "fence"} or not token.map:
            continue
        start, end = token.map
        yield Block(_current("\n".join(lines[position:start])))
        if token.type == "heading_open":
            yield Block(_current(next(tokens).content), is_heading=True)
        elif token.type == "table_open":
            yield from tables.from_rows(_rows(tokens, lines), header_rows=1)
        else:
            yield Block("\n".join(lines[start:end]))
        position = end
    yield Block(_current("\n".join(lines[position:])))


def _rows(tokens: Iterator[Token], lines: list[str]) -> Iterator[list[str]]:
    """From their lines, since the parser drops the cells that a row has beyond the header's."""
    for token in takewhile(lambda each: each.type != "table_close", tokens):
        if token.type == "tr_open" and token.map:
            line = _current(lines[token.map[0]]).strip().removeprefix("|")
            yield [one_line(cell).replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line)]


def _current(text: str) -> str:
    """Without what is struck out."""
    return _CODE_OR_STRUCK.sub(r"\1", text) if "~~" in text or "</" in text else text
