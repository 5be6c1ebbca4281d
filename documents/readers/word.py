"""Word's text, read from its XML, since python-docx's paragraphs leave out most of it.

Tags are matched in any namespace, which covers Strict files, equations and shapes too.
"""

import io
import re
from collections.abc import Iterator
from zipfile import ZipFile

from docx.opc.packuri import PACKAGE_URI, PackURI
from docx.opc.phys_pkg import PhysPkgReader
from lxml import etree
from lxml.etree import _Element as Element

from documents.readers.base import Block, Content, UnreadableError, check_unpacked_size, table_row

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # the container of .doc files, and of encrypted .docx files
_SIDE_PARTS = ("header", "footer", "footnotes", "endnotes", "diagramData")
# Tracked deletions, the second copy of each text box, reading aids, and former formatting.
_UNSEEN = ("{*}del", "{*}moveFrom", "{*}Fallback", "{*}rt", "{*}pPrChange", "{*}tabs")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HEADING_STYLE = re.compile(r"heading \d|title", re.IGNORECASE)
_BODY_TEXT_LEVEL = "9"


def read(data: bytes) -> Content:
    _check_container(data)
    package = PhysPkgReader(io.BytesIO(data))  # type: ignore[no-untyped-call]
    (main,) = _related(package, PACKAGE_URI, "officeDocument")
    if _tag(body := _part(package, main)) != "document":
        raise UnreadableError("is of an unsupported type: it is an Office file, but not Word's")
    styles = [_part(package, uri) for uri in _related(package, main, "styles")]
    headings = {style for part in styles for style in _heading_styles(part)}
    side = [_part(package, uri) for kind in _SIDE_PARTS for uri in _related(package, main, kind)]
    # A first page's header often repeats the others'. The empty heading ends the body's last one.
    notes = dict.fromkeys(Block(block.text) for part in side for block in _blocks(part, set()))
    return Content([*_blocks(body, headings), Block("", is_heading=True), *notes])


def _check_container(data: bytes) -> None:
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError("needs a password: save a copy without one")
        raise UnreadableError("is of an unsupported type, Word 97: save it as .docx")
    with ZipFile(io.BytesIO(data)) as archive:
        check_unpacked_size(sum(member.file_size for member in archive.infolist()))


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
    return root


def _parse(xml: bytes) -> Element:
    try:
        return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:  # type: ignore[attr-defined]
            raise MemoryError from error
        raise


def _heading_styles(styles: Element) -> Iterator[str]:
    """A style's id is in the author's language. Its name is in English."""
    for style in styles.iterfind("{*}style"):
        if _HEADING_STYLE.fullmatch(_attribute(style.find("{*}name"))) or _is_outlined(style):
            yield _attribute(style, "styleId")


def _is_outlined(element: Element) -> bool:
    return _attribute(element.find("{*}pPr/{*}outlineLvl")) not in {"", _BODY_TEXT_LEVEL}


def _blocks(parent: Element, headings: set[str]) -> Iterator[Block]:
    for element in _outermost(parent, "p", "tr"):
        if _tag(element) == "tr":
            yield Block(table_row(map(_cell_text, _outermost(element, "tc"))))
            continue
        if (text := "".join(_pieces(element))).strip():
            style = _attribute(element.find("{*}pPr/{*}pStyle"))
            yield Block(text, is_heading=style in headings or _is_outlined(element))
        yield from _blocks(element, headings)  # its text boxes


def _cell_text(cell: Element) -> str:
    return " ".join(block.text for block in _blocks(cell, set()))


def _pieces(paragraph: Element) -> Iterator[str]:
    for element in _outermost(paragraph, "p", "t", *_CHARACTERS):
        tag = _tag(element)
        yield (element.text or "") if tag == "t" else _CHARACTERS.get(tag, "")


def _outermost(parent: Element, *tags: str) -> Iterator[Element]:
    """Looks through whatever wraps them: content controls, insertions, links, fields."""
    for child in parent.iterchildren("*"):
        if _tag(child) in tags:
            yield child
        elif len(child):
            yield from _outermost(child, *tags)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: Element | None, name: str = "val") -> str:
    return (
        "" if element is None else element.get(element.tag.removesuffix(_tag(element)) + name, "")
    )
