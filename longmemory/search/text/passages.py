"""Cut a long text into passages, at the strongest boundary that keeps each one short."""

import regex

MAX_CHARS = 1000
MIN_CHARS = 300  # an earlier cut would leave a scrap, and the floor keeps the work linear

# Strongest first. Each is searched backwards, and a passage ends where the match ends.
_BOUNDARIES = [
    regex.compile(pattern, regex.REVERSE)
    for pattern in (
        r"\n(?=#{1,6} )",  # before a heading
        r"\n[^\S\n]*\n",  # a paragraph
        r"\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']*[^\S\n]*\n",  # a sentence that ends its line
        r"(?<!\n *(?:[\d.]{1,8}|\w|[ivx]{2,4}))"  # a sentence, but not a list item's number
        r"[.!?][\p{Pe}\p{Pf}\"']*\s(?!\p{Ll})|(?![.!?])\p{Sentence_Terminal}[\p{Pe}\p{Pf}]*",
        r"\n",
        r"[,;:]\s|(?![,;:.!?])\p{Terminal_Punctuation}",  # a clause
        r"\s",
        r"(?s).(?=\P{M})",  # unspaced text: anywhere but before a combining mark
    )
]
_VISIBLE = regex.compile(r"\S")


def split(text: str, max_chars: int = MAX_CHARS) -> list[tuple[int, int]]:
    """The (start, end) of each passage, in order. Only white space lies between them."""
    if len(text) <= max_chars:
        return [(0, len(text))] if text.strip() else []
    boundaries = _BOUNDARIES if "\n#" in text else _BOUNDARIES[1:]  # A miss costs the most.
    spans = []
    end = 0
    while visible := _VISIBLE.search(text, end):
        start = visible.start()
        end = _end_of_passage(text, start, start + max_chars, boundaries)
        spans.append((start, start + len(text[start:end].rstrip())))
    return spans


def _end_of_passage(text: str, start: int, limit: int, boundaries: list[regex.Pattern]) -> int:
    if len(text) <= limit:
        return len(text)
    cuts = (boundary.search(text, start + MIN_CHARS, limit) for boundary in boundaries)
    return next((cut.end() for cut in cuts if cut), limit)
