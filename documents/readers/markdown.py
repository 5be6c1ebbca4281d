"""Markdown is kept as written, since language models read it well. Only its headings are parsed."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt

from documents.readers.base import Block, Content, decode

_FRONT_MATTER = re.compile(r"---\n(?=\w+:).*?\n---\n", re.DOTALL)


def read(data: bytes) -> Content:
    return Content(_blocks(decode(data)))


def _parser() -> MarkdownIt:
    """A new one each time: it compiles its rules on first use, which threads would race for."""
    return MarkdownIt("zero").enable(["heading", "lheading", "fence", "code"]).disable("inline")


def _blocks(source: str) -> Iterator[Block]:
    if front_matter := _FRONT_MATTER.match(source):  # its closing line would make it a heading
        yield Block(front_matter[0].strip("-\n"))
        source = source[front_matter.end() :]
    lines = source.split("\n")
    position = 0
    for token, title in pairwise(_parser().parse(source)):
        if token.type == "heading_open" and token.map:
            yield Block("\n".join(lines[position : token.map[0]]))
            yield Block(title.content, is_heading=True)
            position = token.map[1]
    yield Block("\n".join(lines[position:]))
