"""Putting stored text into a prompt."""

import re
from collections.abc import Sequence

from longmemory.core.budget import Queue, fit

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
    is_tidy = text.isprintable() and "  " not in text  # No other white space is printable.
    return text.strip() if is_tidy else " ".join(text.split())


def estimate_tokens(chars: int) -> int:
    return -(-chars // CHARS_PER_TOKEN)


def fit_lines(
    heading: str, rules: Sequence[str], others: Sequence[str], *, token_budget: int
) -> tuple[str, int]:
    """A block within the budget, and how many lines were left out. Rules always stay."""
    block = [heading, *rules]
    items = [{number: len(line) + 1} for number, line in enumerate(others)]
    taken = fit([Queue(items, 1)], token_budget * CHARS_PER_TOKEN - len("\n".join(block)))
    block += [line for number, line in enumerate(others) if number in taken]
    return ("\n".join(block) if len(block) > 1 else ""), len(others) - len(taken)
