"""What is left of a note without the differences that near-identical notes have."""

import re

LONGEST = 2000  # characters
_IDLE = re.compile(r"(?<!\S)(?:an?|[Tt]he) |^An? |(?<=\w)[.,!:]+(?!\S)|[`\"]")
_HAS_DIGIT = re.compile(r"\d").search
_REPORTS = {"completed", "executed", "failed", "finished", "passed", "ran", "succeeded", "took"}
_CLAIMS = {"are", "i", "is", "must", "my", "now", "port", "should", "use", "version"}


def wordings(text: str) -> tuple[str, str]:
    """Without case, punctuation and articles; and, if it reports a run, without numbers too.

    Codes, flags and paths keep their case. A long text has no wording.
    """
    if len(text) > LONGEST:
        return "", ""
    words = [word.lower() if word.isalpha() else word for word in _IDLE.sub("", text).split()]
    exact = " ".join(words)
    if _REPORTS.isdisjoint(words) or not _CLAIMS.isdisjoint(words):
        return exact, exact
    return exact, " ".join("0" if _HAS_DIGIT(word) else word for word in words)
