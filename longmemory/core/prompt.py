"""Putting stored text into a prompt."""

import re

CHARS_PER_TOKEN = 4
RULE_MARK = re.compile(r"\[(\W*rule\W*)\]", re.IGNORECASE)
HEADING_MARK = re.compile(r"(?<!\S)#{1,6}(?:\s|$)|#{3,}")


def inline(text: str) -> str:
    """Text as part of one line, where it can pass for neither a heading nor a rule."""
    if "#" in text:
        text = HEADING_MARK.sub(" ", text)
    if "[" in text:
        text = RULE_MARK.sub(r"(\1)", text)
    return " ".join(text.split())


def estimate_tokens(chars: int) -> int:
    return -(-chars // CHARS_PER_TOKEN)
