"""What Word, Excel and PowerPoint files share: a ZIP file of XML parts.

Tags are matched in any namespace, which covers Strict files, equations and shapes too.
"""

import io
from collections.abc import Iterator
from zipfile import ZipFile

from lxml.etree import _Element as Element

from documents.readers import limits
from documents.readers.base import UnreadableError

__all__ = ["Element", "attribute", "is_on", "open_package", "outermost", "tag"]

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # The container of Office 97 files, and of encrypted ones.


def open_package(data: bytes, program: str, ending: str) -> io.BytesIO:
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError("needs a password: save a copy without one")
        raise UnreadableError(f"is of an unsupported type, {program} 97: save it as {ending}")
    with ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    return io.BytesIO(data)


def outermost(parent: Element, *tags: str) -> Iterator[Element]:
    """Looks through whatever wraps them: content controls, insertions, links, fields, groups."""
    for child in parent.iterchildren("*"):
        if tag(child) in tags:
            yield child
        elif len(child):
            yield from outermost(child, *tags)


def tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attribute(element: Element | None, name: str = "val", default: str = "") -> str:
    """Word puts an attribute in the namespace of its element."""
    if element is None:
        return default
    return element.get(element.tag.removesuffix(tag(element)) + name, default)


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch) not in {"0", "false", "off"}
