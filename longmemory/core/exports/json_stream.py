"""Read JSON of any size, whose long lists come an item at a time."""

import codecs
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import IO, Any

import ijson

from longmemory.core.errors import Invalid
from longmemory.core.http.bodies import MB

MAX_DEPTH = 200
CHUNK = 64 * 1024
DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
ESCAPE_LETTERS = "\\u0123456789abcdefABCDEF"
# Group 1 is a surrogate's escape that has no partner.
SURROGATE_ESCAPE = re.compile(
    r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w))"
)


class JsonStream:
    """Walk a text with `names()` and `items()`, reading each value once.

    With `mend_surrogates`, half of a character becomes U+FFFD instead of an error.
    """

    def __init__(
        self, file: IO[bytes], *, longest_value: int = 8 * MB, mend_surrogates: bool = False
    ) -> None:
        self.source = Utf8Source(file, longest_value, mend_surrogates)
        self.events = self.parse()
        self.event, self.data = next(self.events)

    def parse(self) -> Iterator[tuple[str, Any]]:
        try:
            for event, data in ijson.basic_parse(self.source, buf_size=CHUNK):
                yield event, float(data) if type(data) is Decimal else data
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            raise Invalid(f"This is not valid JSON: {cause_of(error)}.") from None
        yield "end", None

    @property
    def kind(self) -> str:
        """What the next value is, in JSON's words."""
        return {"start_map": "object", "start_array": "array"}.get(self.event, self.event)

    def advance(self) -> Any:
        data = self.data
        self.event, self.data = next(self.events)
        self.source.value_bytes = 0
        return data

    def names(self) -> Iterator[str]:
        """The names of an object. Read each one's value before asking for the next."""
        assert self.kind == "object"
        self.advance()
        while self.event != "end_map":
            yield self.advance()
        self.advance()

    def items(self) -> Iterator[Any]:
        assert self.kind == "array"
        self.advance()
        while self.event != "end_array":
            yield self.value()
        self.advance()

    def value(self) -> Any:
        builder = ijson.ObjectBuilder()
        builder.event(self.event, self.data)
        depth = DEPTH_CHANGE.get(self.event, 0)
        while depth:
            event, data = next(self.events)
            builder.event(event, data)
            if (depth := depth + DEPTH_CHANGE.get(event, 0)) > MAX_DEPTH:
                raise Invalid(f"The JSON is nested more than {MAX_DEPTH} levels deep.")
        self.advance()
        return builder.value


def cause_of(error: Exception) -> str:
    """The parser's message has the cause, and then the text around the fault."""
    cause, _, rest = str(error).partition("\n")
    if "premature EOF" in cause:
        return "it is cut short"
    near = " ".join(rest.partition("(right here)")[0].split())
    return cause.rpartition("error: ")[2].rstrip(".") + (f", near {near!r}" if near else "")


class Utf8Source:
    """A file as ijson needs it: UTF-8 with no lone surrogate, which it would turn into "?"."""

    def __init__(self, file: IO[bytes], longest_value: int, mend_surrogates: bool) -> None:
        self.file, self.longest_value, self.mend_surrogates = file, longest_value, mend_surrogates
        self.value_bytes = 0
        self.texts = self.decode()

    def read(self, size: int) -> bytes:
        return next(self.texts, "").encode() if size else b""

    def decode(self) -> Iterator[str]:
        data, held = self.file.read(CHUNK), ""
        decoder = codecs.getincrementaldecoder(json.detect_encoding(data))()
        while data:
            self.value_bytes += len(data)
            if self.value_bytes > self.longest_value:
                raise Invalid(f"One item of the JSON is over {self.longest_value // MB} MB.")
            # ijson reads an unfinished string again with each chunk, so the chunks must grow.
            following = self.file.read(max(CHUNK, self.value_bytes // 8))
            try:
                text = held + decoder.decode(data, final=not following)
            except UnicodeError:
                raise Invalid("This is not JSON text in UTF-8, or it is cut short.") from None
            whole = text.rstrip(ESCAPE_LETTERS) if following else text  # Splits no escape.
            data, held = following, text[len(whole) :]
            if whole:
                yield SURROGATE_ESCAPE.sub(self.mended, whole)

    def mended(self, escape: re.Match[str]) -> str:
        if escape[1] and not self.mend_surrogates:
            raise Invalid("The JSON holds a lone surrogate (half of a Unicode character).")
        return "\ufffd" if escape[1] else escape[0]
