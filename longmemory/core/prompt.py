"""Putting stored text into a prompt."""

import re
from collections.abc import Iterable, Sequence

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


def fit(
    heading: str,
    rules: Sequence[str],
    others: Sequence[str],
    sections: Iterable[tuple[str, Sequence[str]]] = (),
    *,
    token_budget: int,
) -> tuple[str, int]:
    """A block of lines within the budget, and how many lines were left out.

    Rules stay whatever they cost. A line that doesn't fit is skipped, since a later one may.
    """
    block = [heading, *rules]
    room = token_budget * CHARS_PER_TOKEN - len("\n".join(block))
    omitted = 0
    for title, lines in [("", others), *sections]:
        opening = f"\n{title}\n" if title else ""
        for line in lines:
            if (cost := len(opening) + len(line) + 1) > room:
                omitted += 1
                continue
            block.append(opening + line)
            room, opening = room - cost, ""
    return ("\n".join(block) if len(block) > 1 else ""), omitted
