"""Read a file whose cost is unknown in a child process, which can be bounded and ended."""

import io
import resource
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import orjson

from documents.readers import limits
from documents.readers.base import UnreadableError
from documents.readers.encodings import as_utf8
from documents.readers.formats import (
    PACKED_FORMATS,
    File,
    Reading,
    format_of,
    out_of_memory,
    read_as,
)
from documents.readers.sections import Excerpt
from longmemory.core.processes import start_module

_SMALL_BYTES = 128 * 1024  # Text of this size costs too little to be worth a process.
_children = threading.BoundedSemaphore(2)  # Each may take a gigabyte.


def read(file: File) -> Reading:
    format_name = file.format or format_of(file.name)
    if not file.data:
        raise UnreadableError("is empty")
    is_text = format_name not in PACKED_FORMATS
    data = as_utf8(file.data, file.encoding) if file.encoding and is_text else file.data
    if is_text and len(data) <= _SMALL_BYTES:
        return read_as(format_name, data)
    with _children:
        lines = map(orjson.loads, io.BytesIO(_run_child(format_name, data)))
    if isinstance(first := next(lines), str):
        raise UnreadableError(first)
    return Reading([Excerpt(*excerpt) for excerpt in lines], *first)


def _run_child(format_name: str, data: bytes) -> bytes:
    allowance = limits.READING_MEMORY, limits.READING_SECONDS
    # Its warnings quote the file, so they stay out of the log.
    with start_module(__name__, format_name, *allowance, stderr=subprocess.PIPE) as child:
        answer, warnings = child.communicate(data)
    if child.returncode == -signal.SIGPROF:
        raise UnreadableError(
            f"is too complex: reading it takes over {limits.READING_SECONDS} seconds"
        )
    if child.returncode < 0 or b"MemoryError" in warnings:  # C code dies when memory is refused
        raise out_of_memory()
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    return bytes(answer)


def _bound_this_process(memory: int, seconds: float) -> None:
    # Processor time, so that a busy server refuses no file that an idle one would read.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core file would hold the text.
    with suppress(ValueError):  # macOS refuses it.
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))


def _answer_parent(format_name: str) -> None:
    """A line of JSON for each passage, since parsing them all at once takes far more memory."""
    lines: list[object]
    try:
        excerpts, *pages = read_as(format_name, sys.stdin.buffer.read())
        lines = [pages, *excerpts]
    except UnreadableError as error:
        lines = [str(error)]
    sys.stdout.buffer.writelines(orjson.dumps(line, default=tuple) + b"\n" for line in lines)


if __name__ == "__main__":
    _bound_this_process(int(sys.argv[2]), float(sys.argv[3]))
    _answer_parent(sys.argv[1])
