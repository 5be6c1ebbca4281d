"""A web page's text, without its scripts, styles and navigation."""

from collections.abc import Mapping

import nh3
from lxml import etree

from documents.readers.base import Block, Content, decode, table_row

_HEADINGS = {"title", "h1", "h2", "h3", "h4", "h5", "h6"}
_CELLS = {"td", "th"}
_BLOCKS = (
    _HEADINGS
    | _CELLS
    | {
        *(
            "address",
            "article",
            "aside",
            "blockquote",
            "body",
            "caption",
            "dd",
            "details",
            "div",
            "dl",
        ),
        *(
            "dt",
            "fieldset",
            "figcaption",
            "figure",
            "footer",
            "form",
            "header",
            "hr",
            "legend",
            "li",
        ),
        *("main", "ol", "option", "p", "pre", "section", "summary", "table", "tr", "ul"),
    }
)
_SKIPPED = {"script", "style", "template", "noscript", "nav", "svg", "iframe", "rt", "rp"}
_SKIPPED_ROLES = {"navigation", "menu", "menubar", "search"}


def read(data: bytes) -> Content:
    # nh3 closes tags as a browser does. In lxml, an open <div> in a <nav> would swallow the page.
    html = nh3.clean(
        decode(data), _BLOCKS | {"br"}, clean_content_tags=_SKIPPED, attributes={"*": {"role"}}
    )
    page = _Page()
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    parser.feed(f"<body>{html}".encode())
    parser.close()
    return Content(page.blocks)


class _Page:
    """Takes the parser's events, since lxml builds no tree beyond a certain depth."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._cells: list[list[str]] = [[]]  # a block outside a table is a row of one cell
        self._skipped_depth = 0
        self._in_row = self._in_heading = self._in_pre = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._skipped_depth or attributes.get("role") in _SKIPPED_ROLES:
            self._skipped_depth += 1
        else:
            self._cross(tag, entering=True)

    def end(self, tag: str) -> None:
        if self._skipped_depth:
            self._skipped_depth -= 1
        else:
            self._cross(tag, entering=False)

    def data(self, text: str) -> None:
        if not self._skipped_depth:
            self._cells[-1].append(text)

    def close(self) -> None:
        self._end_block()

    def _cross(self, tag: str, *, entering: bool) -> None:
        if tag in _HEADINGS or tag in {"tr", "table", "pre"}:
            self._end_block()
            self._in_heading = entering and tag in _HEADINGS
            self._in_row = entering and tag == "tr"
            self._in_pre = entering and tag == "pre"
        elif tag in _CELLS and self._in_row and not entering:
            self._cells.append([])
        elif tag in _BLOCKS and not (self._in_row or self._in_heading or self._in_pre):
            self._end_block()
        elif (tag in _BLOCKS or tag == "br") and (entering or not self._in_pre):
            self.data("\n")

    def _end_block(self) -> None:
        cells = ["".join(pieces) for pieces in self._cells]
        self._cells = [[]]
        if text := "".join(cells) if self._in_pre else table_row(cells):
            self.blocks.append(Block(text, is_heading=self._in_heading))
