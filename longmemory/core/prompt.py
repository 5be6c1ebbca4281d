"""Putting stored text into a prompt."""

import re

CHARS_PER_TOKEN = 4
# Also in wide brackets, or with invisible characters inside. No gap holds an opening bracket,
# which keeps the time linear.
GAP = r"[^\w\[［]*"
RULE_MARK = re.compile(rf"[\[［]{GAP}{GAP.join('rule')}\W*[\]］]", re.IGNORECASE)
ROUND_BRACKETS = str.maketrans("[]［］", "()()")
HEADING_MARK = re.compile(r"(?<!\S)#{1,6}(?:\s|$)|#{3,}")


def inline(text: str) -> str:
    """Text as part of one line, where it can pass for neither a heading nor a rule."""
    if "#" in text:
        text = HEADING_MARK.sub(" ", text)
    if "[" in text or "［" in text:
        text = RULE_MARK.sub(lambda mark: mark[0].translate(ROUND_BRACKETS), text)
    return " ".join(text.split())


def estimate_tokens(chars: int) -> int:
    return -(-chars // CHARS_PER_TOKEN)
