"""What one file may cost."""

from documents.readers.base import UnreadableError

MB = 1024 * 1024

FILE_BYTES = 25 * MB
UNPACKED_BYTES = 100 * MB
TEXT_CHARS = 100_000_000
PASSAGES = 200_000
PAGES = 5_000
READING_SECONDS = 60
READING_MEMORY = 1024 * MB

HEADING_CHARS = 200
LABEL_CHARS = 100  # A column name, a key or a merged cell is repeated with each of its values.
TABLE_HEADER_CHARS = 400
MERGED_COLUMNS = 100
# With its merged cells written out, a table may have so many cells, and so many more for each one.
MERGED_CELLS, MERGED_GROWTH = 10_000, 20


def check_unpacked_size(size: int) -> None:
    if size > UNPACKED_BYTES:
        raise UnreadableError(f"is too large: it unpacks to over {UNPACKED_BYTES // MB} MB")


def check_pages(count: int) -> None:
    if count > PAGES:
        raise UnreadableError(f"is too large: it has over {PAGES:,} pages")
