"""Read SQLite's write-ahead log, as https://www.sqlite.org/fileformat2.html#walformat lays it out.

The log is a header and then frames, each with one changed page. When SQLite restarts the log, it
changes the salt in the header and overwrites the frames from the start. A frame with another salt
is left over from before that.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

HEADER = struct.Struct(">8xI4x8s8x")  # The page size and the salt.
FRAME_HEADER = struct.Struct(">I4x8s8x")  # The page's number and the salt.
LONG_FRAMES = 2_000  # 8 MB.


class Log:
    def __init__(self, database: Path) -> None:
        self.path = Path(f"{database.resolve()}-wal")

    def header(self) -> bytes:
        with self.path.open("rb", buffering=0) as file:
            return file.read(HEADER.size)

    def pages(self, skip: int = 0) -> Iterator[int]:
        """The page number in each frame. A rolled-back transaction's may be among them."""
        # Nothing is left to read where the log is missing or ends.
        with suppress(FileNotFoundError, struct.error), self.path.open("rb", buffering=0) as file:
            page_size, salt = HEADER.unpack(file.read(HEADER.size))
            for frame in count(skip):
                start = HEADER.size + frame * (FRAME_HEADER.size + page_size)
                frame_header = os.pread(file.fileno(), FRAME_HEADER.size, start)
                number, frame_salt = FRAME_HEADER.unpack(frame_header)
                if frame_salt != salt:
                    return
                yield number

    def is_long(self) -> bool:
        return any(self.pages(skip=LONG_FRAMES))
