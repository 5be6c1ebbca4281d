"""Small files of each format, made on the spot, and what is read from them."""

import io
import zipfile

import openpyxl
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, ContentStream, DictionaryObject, NameObject

from documents.readers.formats import read_as

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT_WORD = "http://purl.oclc.org/ooxml/wordprocessingml/main"


def excerpts(format_name, data):
    return read_as(format_name, data.encode() if isinstance(data, str) else data).excerpts


def lines(format_name, data):
    return [line for e in excerpts(format_name, data) for line in e.text.splitlines() if line]


def names(**entries):
    return DictionaryObject({NameObject(f"/{k}"): NameObject(f"/{v}") for k, v in entries.items()})


def pdf_writer(*pages):
    shown = (" ".join(f"({line}) Tj T*" for line in text.splitlines()) for text in pages)
    return drawing_writer(*(f"14 TL 72 720 Td {each}" for each in shown))


def drawing_writer(*pages):
    """Each page is a string of text operators. The font /F2 has no letters for its glyphs."""
    writer = PdfWriter()
    unmapped = names(Type="Font", Subtype="Type0", BaseFont="Subset", Encoding="Identity-H")
    unmapped[NameObject("/DescendantFonts")] = ArrayObject([names(Subtype="CIDFontType2")])
    helvetica = names(Type="Font", Subtype="Type1", BaseFont="Helvetica")
    for operators in pages:
        page = writer.add_blank_page(612, 792)
        fonts = DictionaryObject({NameObject("/F1"): helvetica, NameObject("/F2"): unmapped})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        contents = ContentStream(None, writer)
        contents.set_data(f"BT /F1 12 Tf {operators} ET".encode("latin-1"))
        page.replace_contents(contents)
    return writer


def drawn(*pages):
    return saved(drawing_writer(*pages))


def grid(rows, width=120):
    """Operators that draw cells row by row."""
    return " ".join(
        f"1 0 0 1 {50 + column * width} {760 - number * 14} Tm ({cell}) Tj"
        for number, row in enumerate(rows)
        for column, cell in enumerate(row)
        if cell
    )


def saved(writer):
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def pdf(*pages):
    return saved(pdf_writer(*pages))


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def packed(office_file):
    office_file.save(file := io.BytesIO())
    return file.getvalue()


def run(text, formatting=""):
    return f"<w:r><w:rPr>{formatting}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(text):
    return f"<w:p>{run(text)}</w:p>"


def docx(body, namespace=WORD, **side_parts):
    """Each keyword names the kind of a further part, such as `footer`, and gives its XML."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", _links({"officeDocument": "word/document.xml"}))
        links = {kind: f"{kind}.xml" for kind in side_parts} | {"image": "NULL"}
        archive.writestr("word/_rels/document.xml.rels", _links(links))
        for kind, xml in {"document": f"<w:body>{body}</w:body>", **side_parts}.items():
            prefixes = f'xmlns:w="{namespace}" xmlns:mc="urn:mc" xmlns:m="urn:m"'
            root = f"<w:{kind} {prefixes}>{xml}</w:{kind}>"
            archive.writestr(f"word/{kind}.xml", root)
    return file.getvalue()


def _links(targets):
    links = (f'<Relationship Type="urn:x/{kind}" Target="{to}"/>' for kind, to in targets.items())
    return f"<Relationships>{''.join(links)}</Relationships>"
