"""Read one JSON object of any size, whose members may be long lists, an item at a time."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from longmemory.core.errors import Invalid
from longmemory.core.http.bodies import MAX_DEPTH, MB

LONGEST_VALUE = 8 * MB  # in characters
LOOKAHEAD = 64 * 1024
SPACE = re.compile(r"[ \t\r\n]*")

decode = json.JSONDecoder().raw_decode


class JsonStream:
    """For each of `names()`, call `value()` or exhaust `items()`."""

    def __init__(self, source: IO[bytes]) -> None:
        self.source = source
        self.decoder = codecs.getincrementaldecoder("utf-8-sig")()
        self.text, self.at, self.dropped = "", 0, 0

    def names(self) -> Iterator[str]:
        for _ in self.between("{", "}"):
            if self.peek() != '"':
                raise self.fault("Expecting a name")
            name = self.value()
            self.take(":")
            yield name
        if self.peek():
            raise self.fault("Extra data")

    def items(self) -> Iterator[Any]:
        for _ in self.between("[", "]"):
            yield self.value()

    def value(self) -> Any:
        self.peek()
        if len(self.text) - self.at < LOOKAHEAD:
            self.read()  # Half a number would pass for a whole one.
        while True:
            try:
                value, self.at = decode(self.text, self.at)
                return value
            except RecursionError:
                raise self.fault(f"Nested more than {MAX_DEPTH} levels deep") from None
            except ValueError:
                if len(self.text) - self.at > LONGEST_VALUE or not self.read():
                    raise self.fault("A value is malformed, too long or cut short") from None

    def between(self, opening: str, closing: str) -> Iterator[None]:
        self.take(opening)
        if self.peek() == closing:
            self.take(closing)
            return
        yield
        while self.take("," + closing) == ",":
            yield

    def take(self, allowed: str) -> str:
        if not (mark := self.peek()):
            raise self.fault("It is cut short")
        if mark not in allowed:
            raise self.fault(f"Expecting {' or '.join(allowed)}")
        self.at += 1
        return mark

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            self.at = SPACE.match(self.text, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self.text) or not self.read():
                return self.text[self.at : self.at + 1]

    def read(self) -> bool:
        """Take in more, at least doubling what is held, and say whether there was any."""
        data = self.source.read(max(2 * LOOKAHEAD, len(self.text) - self.at))
        try:
            more = self.decoder.decode(data, final=not data)
        except UnicodeDecodeError:
            raise Invalid("The body is not UTF-8, or is cut short.") from None
        if data:
            self.text, self.dropped, self.at = (
                self.text[self.at :] + more,
                self.dropped + self.at,
                0,
            )
        return bool(data)

    def fault(self, cause: str) -> Invalid:
        return Invalid(
            f"The body is not valid JSON at character {self.dropped + self.at}: {cause}."
        )
