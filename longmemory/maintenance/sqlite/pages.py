"""The unused part of a b-tree page, as https://www.sqlite.org/fileformat2.html lays it out."""

import struct

HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # By a b-tree page's first byte.
# Other pages start with a page number, whose first byte could pass for a b-tree's from here on.
MOST_PAGES = 2**25


def gap(page: bytes) -> range:
    """The bytes between a b-tree page's cell pointers and its cells."""
    if not page or page[0] not in HEADER_BYTES:
        return range(0)
    cells, first_cell = struct.unpack_from(">HH", page, 3)
    return range(HEADER_BYTES[page[0]] + 2 * cells, min(first_cell or 65536, len(page)))


def is_coherent(page: bytes) -> bool:
    """Whether a b-tree page's cells all lie beyond its gap. A damaged page is left as it is."""
    unused = gap(page)
    pointers = struct.iter_unpack(">H", page[HEADER_BYTES[page[0]] : unused.start])
    return all(unused.stop <= pointer < len(page) for (pointer,) in pointers)


def has_residue(page: bytes) -> bool:
    unused = gap(page)
    return bool(unused) and not page.startswith(bytes(len(unused)), unused.start)
