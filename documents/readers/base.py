"""What every reader takes and gives."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class UnreadableError(Exception):
    """Says why a file can't be read, in words that follow its name."""


class Block(NamedTuple):
    """A heading, or text that no passage should cut without need: a paragraph, a row, a record."""

    text: str
    is_heading: bool = False
    page: int | None = None
    table_header: str = ""  # Repeated at the top of a passage that starts in this block.


@dataclass(frozen=True)
class Content:
    blocks: Iterable[Block]
    pages: int | None = None
    pages_without_text: list[int] = field(default_factory=list)


def one_line(text: str) -> str:
    return " ".join(text.split())
