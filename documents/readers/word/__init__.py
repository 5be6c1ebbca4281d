"""Word's text, read from its XML, since python-docx's paragraphs leave out most of it."""

from collections.abc import Iterator
from dataclasses import dataclass

from docx.opc.packuri import PACKAGE_URI, PackURI
from docx.opc.phys_pkg import PhysPkgReader
from lxml import etree

from documents.readers import formulas, limits, tables
from documents.readers.base import Block, Content, UnreadableError, one_line
from documents.readers.inline import SUBSCRIPT, SUPERSCRIPT, Span, joined
from documents.readers.office import Element, attribute, is_on, open_package, outermost, tag
from documents.readers.word.styles import Numbering, Styles

_SIDE_PARTS = ("header", "footer", "footnotes", "endnotes", "diagramData")
# The second copy of each text box, reading aids, and former formatting.
_UNSEEN = ("{*}Fallback", "{*}rt", "{*}pPrChange", "{*}rPrChange", "{*}tcPrChange", "{*}tabs")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SCRIPTS = {"superscript": SUPERSCRIPT, "subscript": SUBSCRIPT}


def read(data: bytes) -> Content:
    package = PhysPkgReader(open_package(data, "Word", ".docx"))  # type: ignore[no-untyped-call]
    (main,) = _related(package, PACKAGE_URI, "officeDocument")
    if tag(body := _part(package, main)) != "document":
        raise UnreadableError("is of an unsupported type: it is an Office file, but not Word's")

    def parts(*kinds: str) -> list[Element]:
        return [_part(package, uri) for kind in kinds for uri in _related(package, main, kind)]

    styles = Styles(parts("styles"))
    reader = _Reader(styles, Numbering(parts("numbering"), styles))
    blocks = list(reader.blocks(body))
    # A first page's header often repeats the others'. The empty heading ends the body's last one.
    notes = (Block(block.text) for part in parts(*_SIDE_PARTS) for block in reader.blocks(part))
    return Content([*blocks, Block("", is_heading=True), *dict.fromkeys(notes)])


def _related(package: PhysPkgReader, source: PackURI, kind: str) -> list[PackURI]:
    links = package.rels_xml_for(source)  # type: ignore[attr-defined]
    return [
        PackURI.from_rel_ref(source.baseURI, link.get("Target", ""))
        for link in (_parse(links) if links else ())
        if link.get("Type", "").endswith(f"/{kind}")
    ]


def _part(package: PhysPkgReader, uri: PackURI) -> Element:
    root = _parse(package.blob_for(uri))  # type: ignore[attr-defined]
    etree.strip_elements(root, *_UNSEEN)
    for deletion in root.iter("{*}del", "{*}moveFrom"):
        del deletion[:]  # The tag stays: on a paragraph's mark, it says that its number is gone.
    return root


def _parse(xml: bytes) -> Element:
    try:
        return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:  # type: ignore[attr-defined]
            raise MemoryError from error
        raise


@dataclass
class _Reader:
    styles: Styles
    numbering: Numbering

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in outermost(parent, "p", "tbl"):
            if tag(element) == "tbl":
                yield from tables.from_cells(self._rows(element))
                continue
            mark = element.find("{*}pPr/{*}rPr")
            is_deleted = mark is not None and any(tag(e) in {"del", "moveFrom"} for e in mark)
            label = "" if is_deleted else self.numbering.label(element)
            if (text := joined(self._spans(element))).strip():
                yield Block(label + text, self.styles.is_heading(element))
            yield from self.blocks(element)  # Its text boxes.

    def _spans(self, paragraph: Element) -> Iterator[Span]:
        for run in outermost(paragraph, "p", "r", "oMath"):
            if tag(run) == "oMath":
                yield Span(f" {one_line(formulas.of_office(run))} ")
            elif tag(run) == "r" and (script := self._script(run)) is not None:
                for each in outermost(run, "p", "t", *_CHARACTERS):
                    text = each.text if tag(each) == "t" else _CHARACTERS.get(tag(each))
                    yield Span(text or "", script)

    def _script(self, run: Element) -> str | None:
        """None for a run that is struck out or hidden."""
        if (own := run.find("{*}rPr")) is None:
            return ""
        inherited = (style.find("{*}rPr") for style in self.styles.lineage(own))
        holders = [own, *(each for each in inherited if each is not None)]
        settings = {tag(each): each for rpr in reversed(holders) for each in rpr.iterchildren("*")}
        if any(is_on(settings.get(name)) for name in ("strike", "dstrike", "vanish")):
            return None
        return _SCRIPTS.get(attribute(settings.get("vertAlign")), "")

    def _rows(self, table: Element) -> list[list[tables.Cell]]:
        rows: list[list[tables.Cell]] = []
        above: dict[int, tables.Cell] = {}  # By the column where it starts.
        for row in outermost(table, "tr"):
            column = _span(row.find("{*}trPr/{*}gridBefore"), 0)
            cells = [tables.Cell("")] * column
            for element in outermost(row, "tc"):
                cell = self._cell(element, is_on(row.find("{*}trPr/{*}tblHeader")))
                merge = element.find("{*}tcPr/{*}vMerge")
                if merge is not None and attribute(merge) != "restart" and column in above:
                    cell = above[column]._replace(text=above[column].text[: limits.LABEL_CHARS])
                cells.append(cell)
                above[column] = cell
                column += cell.columns
            rows.append(cells)
        return rows

    def _cell(self, cell: Element, in_header_row: bool) -> tables.Cell:
        """Few authors mark a header row as one. Most make it bold."""
        runs = (text.getparent() for text in cell.iter("{*}t") if (text.text or "").strip())
        is_bold = all(run is not None and is_on(run.find("{*}rPr/{*}b")) for run in runs)
        text = " ".join(block.text for block in self.blocks(cell))
        columns = _span(cell.find("{*}tcPr/{*}gridSpan"), 1)
        return tables.Cell(text, columns, is_header=in_header_row or is_bold)


def _span(setting: Element | None, default: int) -> int:
    return min(int(attribute(setting) or default), limits.MERGED_COLUMNS)
