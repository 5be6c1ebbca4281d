"""Finding the records in an export's file, which is JSON or a ZIP of JSON files."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, Any

from longmemory.core.errors import Invalid
from longmemory.core.exports.json_stream import JsonStream
from longmemory.core.http.bodies import MB
from memories.api.portability import HEADER, SECTIONS

LONGEST_RECORD = 64 * MB
# ChatGPT and Claude put other JSON files beside these.
CHAT_FILES = re.compile(r"conversations(-\d+)?\.json|memories\.json")
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


def json_files(file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    """Each file to read, with its name if it is inside a ZIP."""
    is_zip = file.read(2) == b"PK"
    file.seek(0)
    if not is_zip:
        yield "", file
        return
    with naming_faults(""), zipfile.ZipFile(file) as archive:
        members = members_to_read(archive)
        for member in members:
            if member.flag_bits & 1:
                raise Invalid("The ZIP has a password. Unpack it, and import its JSON files.")
            with archive.open(member) as opened:
                with naming_faults(member.filename):
                    is_misplaced = len(members) > 1 and is_ours(opened)
                if is_misplaced:
                    raise Invalid("LongMemory's export must be the only JSON file in its ZIP.")
                yield member.filename, opened


def members_to_read(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    named = [
        (PurePosixPath(member.filename.replace("\\", "/")).name, member)
        for member in sorted(archive.infolist(), key=lambda member: member.filename)
    ]
    chats = [member for name, member in named if CHAT_FILES.fullmatch(name)]
    others = [member for name, member in named if name.endswith(".json") and name[0] != "."]
    if not (chats or others):
        raise Invalid("The ZIP holds no JSON file. If it holds another ZIP, import that one.")
    return chats or others


@contextmanager
def naming_faults(place: str) -> Iterator[None]:
    """Say where in the file an error arose."""
    try:
        yield
    except ZIP_FAULTS as error:
        raise Invalid(f"The ZIP is damaged or cut short: {error}.", field="file") from None
    except Invalid as error:
        cause = error.message if error.field == "file" else str(error)
        raise Invalid(f"{place}: {cause}" if place else cause, field="file") from None


def is_ours(file: IO[bytes]) -> bool:
    """Whether it is LongMemory's export. A JSON library may have sorted its names."""
    stream = JsonStream(file, mend_surrogates=True)
    first = next(stream.names(), None) if stream.kind == "object" else None
    file.seek(0)
    return first in (*HEADER, *SECTIONS)


def records_in(file: IO[bytes]) -> Iterator[Any]:
    """The items of a list, or of an object's `results`, or else the one value."""
    stream = JsonStream(file, longest_value=LONGEST_RECORD, mend_surrogates=True)
    if stream.kind != "object":
        yield from stream.items() if stream.kind == "array" else [stream.value()]
        return
    record, has_results = {}, False
    for name in stream.names():
        if name == "results" and stream.kind == "array":
            has_results = True
            yield from stream.items()
        else:
            record[name] = stream.value()
    if not has_results:
        yield record
