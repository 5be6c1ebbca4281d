"""Each slide as a page: its title, its shapes from top to bottom, and its notes."""

from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree
from pptx import Presentation
from pptx.shapes.group import GroupShape
from pptx.slide import Slide

from documents.readers import formulas, limits, tables
from documents.readers.base import Block, Content, UnreadableError, one_line
from documents.readers.inline import SUBSCRIPT, SUPERSCRIPT, Span, joined, numeral
from documents.readers.office import Element, open_package, outermost, tag

_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_TRUE = {"1", "true"}


def read(data: bytes) -> Content:
    slides = Presentation(open_package(data, "PowerPoint", ".pptx")).slides
    limits.check_pages(len(slides))
    pages = {number: list(_slide(slide)) for number, slide in enumerate(slides, 1)}
    without_text = [n for n, blocks in pages.items() if not any(block.text for block in blocks)]
    if pages and len(without_text) == len(pages):
        raise UnreadableError("has no text: its slides are pictures or empty")
    blocks = (block._replace(page=number) for number, page in pages.items() for block in page)
    return Content(blocks, len(pages), without_text)


def _slide(slide: Slide) -> Iterator[Block]:
    title = slide.shapes.title
    text = "" if title is None else _text(title.element)
    yield Block(text, is_heading=True)  # Even an empty one ends the last slide's.
    yield from _shapes(shape for shape in slide.shapes if shape != title)
    # python-pptx has no shapes for equations and SmartArt.
    for alternative in slide.element.iterfind(".//{*}AlternateContent/{*}Choice/{*}sp"):
        yield from _blocks(alternative)
    for link in slide.part.rels.values():
        if link.reltype.endswith("/diagramData"):
            parser = etree.XMLParser(resolve_entities=False)
            yield from _blocks(etree.fromstring(link.target_part.blob, parser))
    notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
    if notes is not None and (text := _text(notes.element)):
        yield Block(f"Notes: {text}")


def _shapes(shapes: Iterable[Any]) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda each: (each.top or 0, each.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart.element)
        else:
            yield from _blocks(shape.element)


def _chart(chart: Element) -> Iterator[Block]:
    """Its titles, and its numbers as a table."""
    yield from (Block(_text(title)) for title in chart.iter("{*}title"))
    for series in chart.iter("{*}ser"):
        labels, values = _points(series, "cat", "xVal"), _points(series, "val", "yVal")
        name = " ".join(_points(series, "tx").values())
        rows = [[labels.get(index, ""), value] for index, value in values.items()]
        yield from tables.from_rows([["", name], *rows], header_rows=1)


def _points(series: Element, *tags: str) -> dict[str | None, str]:
    points = [pt for each in series if tag(each) in tags for pt in each.iter("{*}pt")]
    texts: dict[str | None, str] = {}
    for point in points:  # A category may have several levels.
        texts[point.get("idx")] = f"{point.findtext('{*}v')} {texts.get(point.get('idx'), '')}"
    return {index: one_line(text) for index, text in texts.items()}


def _blocks(shape: Element) -> Iterator[Block]:
    counts: dict[int, int] = {}  # Of a numbered list, by level.
    for element in outermost(shape, "p", "tbl"):
        if tag(element) == "tbl":
            yield from tables.from_cells(_rows(element))
        elif (text := joined(_spans(element))).strip():
            yield Block(_label(element, counts) + text)


def _text(shape: Element) -> str:
    return "\n".join(block.text for block in _blocks(shape))


def _spans(paragraph: Element) -> Iterator[Span]:
    for run in outermost(paragraph, "r", "fld", "br", "oMath"):
        settings = next((dict(each.attrib) for each in run.iterfind("{*}rPr")), {})
        if tag(run) == "oMath":
            yield Span(f" {one_line(formulas.of_office(run))} ")
        elif tag(run) == "br":
            yield Span("\n")
        elif settings.get("strike", "noStrike") == "noStrike" and run.get("type") != "slidenum":
            rise = float(str(settings.get("baseline", 0)).rstrip("%"))
            script = SUPERSCRIPT if rise > 0 else SUBSCRIPT if rise < 0 else ""
            yield Span(run.findtext("{*}t") or "", script)


def _label(paragraph: Element, counts: dict[int, int]) -> str:
    level = next((int(each.get("lvl", 0)) for each in paragraph.iterfind("{*}pPr")), 0)
    number = paragraph.find("{*}pPr/{*}buAutoNum")
    for ended in [each for each in counts if each > level or (each == level and number is None)]:
        del counts[ended]
    if number is None:
        return ""
    counts[level] = counts.get(level, int(number.get("startAt", 1)) - 1) + 1
    kind = number.get("type", "")
    text = numeral(counts[level], _NUMERALS.get(kind[:7], "1"))
    return f"({text}) " if "ParenBoth" in kind else f"{text}{')' if 'Paren' in kind else '.'} "


def _rows(table: Element) -> list[list[tables.Cell]]:
    has_header = any(each.get("firstRow") in _TRUE for each in table.iterfind("{*}tblPr"))
    return [
        [
            tables.Cell(
                _text(cell),
                int(cell.get("gridSpan", 1)),
                int(cell.get("rowSpan", 1)),
                is_header=has_header and number == 0,
            )
            for cell in row.iterfind("{*}tc")
            if not _TRUE & {cell.get("hMerge"), cell.get("vMerge")}
        ]
        for number, row in enumerate(table.iterfind("{*}tr"))
    ]
