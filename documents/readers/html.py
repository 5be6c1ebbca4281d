"""A web page's text, without its scripts, styles and navigation."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import nh3
from lxml import etree

from documents.readers import formulas, tables
from documents.readers.base import Block, Content, UnreadableError, one_line
from documents.readers.encodings import decode
from documents.readers.inline import SUBSCRIPT, SUPERSCRIPT, Span, joined, numeral

_HEADINGS = {"title", "h1", "h2", "h3", "h4", "h5", "h6"}
_TABLE_PARTS = {"table", "thead", "tbody", "tfoot", "tr", "td", "th"}
_BLOCKS = {"address", "article", "aside", "blockquote", "body", "caption", "dd", "details", "div"}
_BLOCKS |= {"dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr"}
_BLOCKS |= {"legend", "li", "main", "ol", "option", "p", "section", "summary", "ul"}
_INLINE = {"br", "span", "a", "b", "i", "em", "strong", "font", "pre"}
_SCRIPTS = {"sup": SUPERSCRIPT, "sub": SUBSCRIPT}
_STRUCK = {"s", "strike", "del"}
_SKIPPED = {"script", "style", "template", "noscript", "nav", "svg", "iframe", "rt", "rp"}
_SKIPPED |= {"annotation", "annotation-xml"}
_SKIPPED_ROLES = {"navigation", "menu", "menubar", "search"}
_TAGS = {*_HEADINGS, *_TABLE_PARTS, *_BLOCKS, *_INLINE, *_SCRIPTS, *_STRUCK, *formulas.MATHML}
_ATTRIBUTES = {"role", "style", "class", "colspan", "rowspan", "start", "value", "type"}
_STRUCK_STYLE = re.compile(r"text-decoration[\w-]*\s*:[^;]{0,100}line-through", re.IGNORECASE)
_STYLE_SHEET = re.compile(r"<style\b[^<>]*>([^<]*)", re.IGNORECASE)
_CLASS_SELECTOR = re.compile(r"\w*\.[\w-]+")
_SCRIPT_STYLE = re.compile(r"vertical-align\s*:\s*(sup|sub)", re.IGNORECASE)
_ALL_ROWS = 1 << 30  # What rowspan="0" means.
_TABLE_DEPTH = 50  # Each level handles all the text within it again.


class _Cell(NamedTuple):
    blocks: list[Block]
    cell: tables.Cell


class _Row(NamedTuple):
    cells: list[_Cell]


_Item = Span | Block | _Cell | _Row


@dataclass
class _List:
    number: int | None  # Of the next item. None in a list of bullets.
    style: str = "1"


def read(data: bytes) -> Content:
    return Content(blocks_of(decode(data)))


def blocks_of(source: str) -> list[Block]:
    # nh3 closes tags as a browser does. In lxml, an open <div> in a <nav> would swallow the page.
    html = nh3.clean(source, _TAGS, _SKIPPED, {"*": _ATTRIBUTES}, link_rel=None)
    page = _Page(set(_struck_selectors(source)))
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    parser.feed(f"<body>{html}".encode())
    parser.close()
    return _blocks(page.items)


def _struck_selectors(source: str) -> Iterator[str]:
    """Those like `.old` and `span.old`, of the page's own style sheets."""
    for sheet in _STYLE_SHEET.findall(source):
        for rule in sheet.split("}"):
            selectors, _, declarations = rule.partition("{")
            if _STRUCK_STYLE.search(declarations):
                names = (each.strip() for each in selectors.rpartition("*/")[2].split(","))
                yield from filter(_CLASS_SELECTOR.fullmatch, names)


class _Page:
    """Takes the parser's events, since lxml builds no tree beyond a certain depth.

    When an element ends, the items that were added within it are replaced by what they make.
    """

    def __init__(self, struck_selectors: set[str]) -> None:
        self._struck_selectors = struck_selectors
        self.items: list[_Item] = []
        self._open: list[tuple[int, Mapping[str, str]]] = []  # Each element's first item.
        self._lists = [_List(None)]
        self._list_label = ""  # Waits for the item's first text.
        self._skipped_depth = self._table_depth = self._pre_depth = self._head_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        is_struck = self._is_struck(tag, attributes)
        if is_struck and not self._skipped_depth and tag in {"td", "th"}:  # It keeps its place.
            self.items += self._made_of([], tag, attributes)
        if self._skipped_depth or is_struck or attributes.get("role") in _SKIPPED_ROLES:
            self._skipped_depth += 1
            return
        self._break(tag)
        self._open.append((len(self.items), attributes))
        self._count_depth(tag, +1)
        if tag in {"ol", "ul"}:
            first = _integer(attributes, "start", 1) if tag == "ol" else None
            self._lists.append(_List(first, attributes.get("type", "1")))
        elif tag == "li" and (items := self._lists[-1]).number is not None:
            items.number = _integer(attributes, "value", items.number) + 1
            self._list_label += f"{numeral(items.number - 1, items.style)}. "

    def end(self, tag: str) -> None:
        if self._skipped_depth:
            self._skipped_depth -= 1
            return
        first, attributes = self._open.pop()
        self._count_depth(tag, -1)
        if style := _SCRIPT_STYLE.search(attributes.get("style", "") if tag == "span" else ""):
            tag = style[1].lower()
        if tag in {"ol", "ul"}:
            self._lists.pop()
        elif tag == "li":
            self._list_label = ""
        elif tag in {"tr", "td", "th", "table", "pre", *_HEADINGS, *_SCRIPTS, *formulas.MATHML}:
            self.items[first:] = self._made_of(self.items[first:], tag, attributes)
        if tag != "br":
            self._break(tag)

    def data(self, text: str) -> None:
        if not self._skipped_depth:
            if self._list_label and text.strip():
                text, self._list_label = self._list_label + text, ""
            self.items.append(Span(text))

    def close(self) -> None:
        pass

    def _is_struck(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if tag in _STRUCK or _STRUCK_STYLE.search(attributes.get("style", "")):
            return True
        classes = attributes.get("class", "").split() if self._struck_selectors else ()
        return any({f".{name}", f"{tag}.{name}"} & self._struck_selectors for name in classes)

    def _count_depth(self, tag: str, step: int) -> None:
        self._pre_depth += step * (tag == "pre")
        self._head_depth += step * (tag == "thead")
        self._table_depth += step * (tag == "table")
        if self._table_depth > _TABLE_DEPTH:
            raise UnreadableError(f"is too complex: its tables nest over {_TABLE_DEPTH} deep")

    def _break(self, tag: str) -> None:
        if tag == "br" or tag in _BLOCKS:
            self.items.append(Span("\n") if tag == "br" or self._pre_depth else Block(""))

    def _made_of(self, items: list[_Item], tag: str, attributes: Mapping[str, str]) -> list[_Item]:
        if tag in _HEADINGS:
            text = _text(_blocks(items))
            return [Block(text, is_heading=bool(text))]
        if tag in {"td", "th"}:
            blocks = _blocks(items)
            wide, tall = _integer(attributes, "colspan", 1), _integer(attributes, "rowspan", 1)
            is_header = tag == "th" or bool(self._head_depth)
            cell = tables.Cell(_text(blocks), wide, tall or _ALL_ROWS, is_header)
            return [_Cell(blocks, cell)]
        if tag == "tr":
            return [_Row([item for item in items if isinstance(item, _Cell)])]
        if tag == "table":
            rows = [item.cells for item in items if isinstance(item, _Row)]
            return [Block(""), *_blocks(items), *_table(rows, attributes), Block("")]
        parts = [item for item in items if isinstance(item, Span | Block)]
        text = joined(Span(part.text, getattr(part, "script", "")) for part in parts)
        if tag == "pre":
            return [Block(text)]
        if tag in _SCRIPTS:
            return [Span(text, _SCRIPTS[tag])]
        return [Span(formulas.of_mathml(tag, [part.text for part in parts if part.text.strip()]))]


def _table(rows: list[list[_Cell]], attributes: Mapping[str, str]) -> Iterable[Block]:
    """Old pages and mail use tables to lay out their text. Those are read as paragraphs."""
    cells = [each for row in rows for each in row]
    is_layout = attributes.get("role") == "presentation" or (
        not any(cell.is_header for _, cell in cells)
        and (
            all(len(row) < 2 for row in rows)
            or any(len(blocks) > 4 or any(b.is_heading for b in blocks) for blocks, _ in cells)
        )
    )
    if is_layout:
        return [block for blocks, _ in cells for block in blocks]
    return tables.from_cells([[cell for _, cell in row] for row in rows])


def _blocks(items: Iterable[_Item]) -> list[Block]:
    return [block for block in _paragraphs(items) if block.text]


def _paragraphs(items: Iterable[_Item]) -> Iterator[Block]:
    for kind, run in groupby(items, key=type):
        if kind is Span:
            yield Block(one_line(joined(each for each in run if isinstance(each, Span))))
        else:
            yield from (each for each in run if isinstance(each, Block))


def _text(blocks: list[Block]) -> str:
    return " ".join(block.text for block in blocks)


def _integer(attributes: Mapping[str, str], name: str, default: int) -> int:
    digits = re.match(r"\s*(\d{1,9})", attributes.get(name, ""))
    return int(digits[1]) if digits else default
