"""Each value with its keys, and each record of a list as one block. JSON Lines reads the same."""

import json
import re
from collections.abc import Iterator

from documents.readers import limits
from documents.readers.base import Block, Content, UnreadableError
from documents.readers.encodings import decode

# Numbers stay as written, and an object is a tuple of pairs, so that a repeated key loses nothing.
_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=str, strict=False
)
_VISIBLE = re.compile(r"\S")
_LITERALS: dict[object, str] = {True: "true", False: "false", None: "null"}


def read(data: bytes) -> Content:
    return Content(_blocks(decode(data)))


def _blocks(text: str) -> Iterator[Block]:
    try:
        for value in _values(text):
            for record in value if isinstance(value, list) else [value]:
                yield Block("\n".join(_lines("", record)))
    except json.JSONDecodeError as error:
        raise UnreadableError(f"is damaged: it is not valid JSON ({error})") from error
    except RecursionError as error:
        raise UnreadableError("is nested too deeply") from error


def _values(text: str) -> Iterator[object]:
    position = 0
    while visible := _VISIBLE.search(text, position):
        value, position = _DECODER.raw_decode(text, visible.start())
        yield value


def _lines(path: str, value: object) -> Iterator[str]:
    if isinstance(value, tuple):
        for key, child in value:
            yield from _lines((f"{path}.{key}" if path else key)[-limits.LABEL_CHARS :], child)
    elif isinstance(value, list):
        for child in value:
            yield from _lines(path, child)
            if isinstance(child, tuple):
                yield ""  # passages are cut at blank lines first
    else:
        text = value if isinstance(value, str) else _LITERALS[value]
        yield f"{path}: {text}" if path else text
