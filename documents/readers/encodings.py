"""Turn a text file's bytes into text."""

import re

import chardet

from documents.readers import limits
from documents.readers.base import UnreadableError

# A terminal's colour and cursor codes. The detector would take a log that has many for binary.
TERMINAL_CODE = r"\x1b(?:\(B\x1b)?\[[\d;?]*[A-Za-z]"
_TERMINAL_CODES = re.compile(TERMINAL_CODE.encode())
_TIE = 0.8  # Of the best confidence.


def decode(data: bytes) -> str:
    return data.decode(_detect(data), "replace").replace("\r\n", "\n").replace("\r", "\n")


def as_utf8(data: bytes, encoding: str) -> bytes:
    """With a byte order mark, which leaves nothing to detect."""
    try:
        return data.decode(encoding).encode("utf-8-sig")
    except (UnicodeError, LookupError):
        raise UnreadableError(f"is not text in the encoding {encoding}") from None


def _detect(data: bytes) -> str:
    data = _TERMINAL_CODES.sub(b"", data)
    best, *others = chardet.detect_all(
        data,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        max_bytes=limits.FILE_BYTES,
    )
    if best["encoding"] is None:
        raise UnreadableError(
            "is damaged or of an unsupported type: it holds binary data, not text"
        )
    # Spreadsheets have too few letters to go by, and most are in the encoding of Western Windows.
    for other in others:
        if other["encoding"] == "Windows-1252" and other["confidence"] > best["confidence"] * _TIE:
            _refuse_if_different(data, other["encoding"], best["encoding"])
    return best["encoding"]


def _refuse_if_different(data: bytes, first: str, second: str) -> None:
    readings = (data.decode(encoding, "replace").split() for encoding in (first, second))
    for one, other in zip(*readings, strict=False):
        if one != other:
            raise UnreadableError(
                f'has an ambiguous encoding: "{one[:40]}" in {first} is "{other[:40]}" in {second}.'
                " Name the right one in `encoding`, or save the file as UTF-8"
            )
