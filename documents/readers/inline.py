"""Formatting that changes what text means, written as plain text."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

SUPERSCRIPT, SUBSCRIPT = "^", "_"
_RAISED_SUFFIX = re.compile(r"st|nd|rd|th|[eè](r|re|me)?s?|[ºª°®™©*†‡]+|TM")  # 1st, 2ème, Acme®
_ONE_TERM = re.compile(r"[-+−]?(\d+(\.\d+)?|[^\W\d]+)|.|\([^()]*\)|\[[^][]*\]")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


class Span(NamedTuple):
    text: str
    script: str = ""  # SUPERSCRIPT, SUBSCRIPT or neither


def joined(spans: Iterable[Span]) -> str:
    """Ten to the fifth is `10^5`. An ordinal stays `1st`, and water `H2O`, as people search."""
    parts = [""]
    for script, run in groupby(spans, key=lambda span: span.script):
        text = "".join(span.text for span in run)
        if script and (term := text.strip()) and not _is_clear(parts[-1][-1:], script, term):
            text = text.replace(term, script + grouped(term), 1)
        parts.append(text)
    return "".join(parts)


def _is_clear(before: str, script: str, term: str) -> bool:
    if script == SUBSCRIPT:
        return before.isalpha() and term.isdigit()
    return bool(_RAISED_SUFFIX.fullmatch(term))


def grouped(term: str) -> str:
    """In brackets, unless it reads as one operand without them."""
    return term if _ONE_TERM.fullmatch(term := term.strip()) else f"({term})"


def numeral(number: int, style: str) -> str:
    """A list item's number. The style is its first: 1, a, A, i or I."""
    if style.lower() not in {"a", "i"} or not 0 < number < 4000:
        return str(number)
    text = ""
    if style.lower() == "a":
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for letters, value in _ROMAN.items():
            count, number = divmod(number, value)
            text += letters * count
    return text.upper() if style.isupper() else text
