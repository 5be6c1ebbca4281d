"""What every reader takes and gives."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import chardet

from documents.readers import limits


class UnreadableError(Exception):
    """Says why a file can't be read, in words that follow its name."""


class Block(NamedTuple):
    """A heading, or text that no passage should cut without need: a paragraph, a row, a record."""

    text: str
    is_heading: bool = False
    page: int | None = None


@dataclass(frozen=True)
class Content:
    blocks: Iterable[Block]
    pages: int | None = None
    pages_without_text: list[int] = field(default_factory=list)


def decode(data: bytes) -> str:
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        max_bytes=limits.FILE_BYTES,
    )["encoding"]
    if encoding is None:
        raise UnreadableError(
            "is damaged or of an unsupported type: it holds binary data, not text"
        )
    return data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")


def check_unpacked_size(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise UnreadableError(
            f"is too large: it unpacks to over {limits.UNPACKED_BYTES // limits.MB} MB"
        )


def one_line(text: str) -> str:
    return " ".join(text.split())


def table_row(cells: Iterable[str]) -> str:
    """Empty cells keep their place, so that the others stay under their column."""
    return " | ".join(map(one_line, cells)).rstrip("| ")
