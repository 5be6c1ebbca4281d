"""The one test for characters that a name or a path may not hold."""

import re

# With lone surrogates, which a file name that is not UTF-8 decodes to.
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
LINE_SEPARATORS = "\u2028\u2029"


def has_control(text: str, *, or_line_separator: bool = False) -> bool:
    """Whether the text holds a control character, such as a tab, a line break or NUL."""
    if or_line_separator and any(separator in text for separator in LINE_SEPARATORS):
        return True
    return CONTROL.search(text) is not None
