"""Small PDF and Word files, made on the spot."""

import io
import zipfile

from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT_WORD = "http://purl.oclc.org/ooxml/wordprocessingml/main"


def names(**entries):
    return DictionaryObject({NameObject(f"/{k}"): NameObject(f"/{v}") for k, v in entries.items()})


def pdf_writer(*pages):
    writer = PdfWriter()
    font = names(Type="Font", Subtype="Type1", BaseFont="Helvetica")
    for text in pages:
        page = writer.add_blank_page(612, 792)
        fonts = DictionaryObject({NameObject("/F1"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        lines = " ".join(f"({line}) Tj T*" for line in text.splitlines())
        contents = ContentStream(None, writer)
        contents.set_data(f"BT /F1 12 Tf 14 TL 72 720 Td {lines} ET".encode("latin-1"))
        page.replace_contents(contents)
    return writer


def saved(writer):
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def pdf(*pages):
    return saved(pdf_writer(*pages))


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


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
            root = f'<w:{kind} xmlns:w="{namespace}" xmlns:mc="urn:mc">{xml}</w:{kind}>'
            archive.writestr(f"word/{kind}.xml", root)
    return file.getvalue()


def _links(targets):
    links = (f'<Relationship Type="urn:x/{kind}" Target="{to}"/>' for kind, to in targets.items())
    return f"<Relationships>{''.join(links)}</Relationships>"
