"""Choose a file's reader, and run it."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import PurePosixPath
from typing import NamedTuple

from documents.readers import limits
from documents.readers.base import Content, UnreadableError
from documents.readers.sections import Excerpt, cut

VERSION = 1  # Raise it when files come to read differently. `ingest --sync` then reads them again.

# Each format is a module or a package here, imported on use so that a child process starts quickly.
FORMATS = {
    ".pdf": "pdf",
    ".docx": "word",
    ".xlsx": "excel",
    ".pptx": "powerpoint",
    ".eml": "mail",
    ".txt": "text",
    ".text": "text",
    ".log": "text",
    ".rst": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".csv": "csv",
    ".tsv": "csv",
    ".json": "json",
    ".jsonl": "json",
}
SUPPORTED = f"These are read: {', '.join(FORMATS)}"
PACKED_FORMATS = {"pdf", "word", "excel", "powerpoint", "mail"}


class File(NamedTuple):
    name: str
    data: bytes
    format: str | None = None  # By default, from the name.
    encoding: str | None = None  # Of a text format. By default, detected.

    @classmethod
    def from_text(cls, name: str, text: str) -> "File":
        """Text may go by any name, even that of the PDF that it was copied from."""
        named = FORMATS.get(_suffix(name))
        chosen = "markdown" if named is None or named in PACKED_FORMATS else named
        return cls(name, text.encode("utf-8-sig"), chosen)  # the mark settles the encoding

    @property
    def size(self) -> int:
        return len(self.data) - len(BOM_UTF8) * self.data.startswith(BOM_UTF8)


class Reading(NamedTuple):
    excerpts: list[Excerpt]
    pages: int | None
    pages_without_text: list[int]


def format_of(name: str) -> str:
    suffix = _suffix(name) or ".txt"
    if suffix not in FORMATS:
        raise UnreadableError(f"is of an unsupported type. {SUPPORTED}")
    return FORMATS[suffix]


def read_as(format_name: str, data: bytes) -> Reading:
    with explaining_errors():
        content = content_of(format_name, data)
        excerpts = cut(content.blocks)
    if not excerpts:
        raise UnreadableError("is empty: it holds no text")
    return Reading(excerpts, content.pages, content.pages_without_text)


def content_of(format_name: str, data: bytes) -> Content:
    content: Content = import_module(f"documents.readers.{format_name}").read(data)
    return content


@contextmanager
def explaining_errors() -> Iterator[None]:
    try:
        yield
    except (UnreadableError, ImportError):
        raise
    except MemoryError as error:
        raise out_of_memory() from error
    except Exception as error:  # parsers meet a broken file with errors of every type
        raise UnreadableError("is damaged, or is not of the type that its name says") from error


def out_of_memory() -> UnreadableError:
    megabytes = limits.READING_MEMORY // limits.MB
    return UnreadableError(f"is too large: reading it takes over {megabytes:,} MB of memory")


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
