"""What is sent to the service for a stored text, and for a query."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import regex
from django.db.models import QuerySet

from longmemory.search.text import passages
from longmemory.search.text.query import FOCUS_CHARS, Query

PIECE_CHARS = 350  # Small models read only 128 tokens, and drop the rest without a word.
SHORTEST_PIECE = 80
QUERY_CHARS = 1000

_SENTENCE = regex.compile(r"(?s).+?(?:[.!?]\s+|(?![.!?])\p{Sentence_Terminal}\s*|\n\s*|$)")


class TextSource(NamedTuple):
    """An app's texts. Given a tenant and refs, `read` leaves out any that must not be sent."""

    owners: QuerySet[Any]  # rows that have a `scope`
    read: Callable[[int, list[int]], Mapping[int, str]]


sources: list[TextSource] = []  # An app adds its own in `AppConfig.ready()`.


def pieces(text: str) -> list[str]:
    """Runs of whole sentences, none blank. A passage's vector is their mean, by length."""
    runs = [""]
    for sentence in _SENTENCE.findall(text):
        if len(runs[-1]) > SHORTEST_PIECE and len(runs[-1]) + len(sentence) > PIECE_CHARS:
            runs.append("")
        runs[-1] += sentence
    return [run[a:b].strip() for run in runs for a, b in passages.split(run, 2 * PIECE_CHARS)]


def of_query(query: Query) -> str:
    """In a long message the question goes first, so that a model which cuts it still reads that."""
    text = query.text
    if len(text) > FOCUS_CHARS or query.asks_from:
        start, end = query.focus
        text = f"{text[start:end]}\n{text[:start]}{text[end:]}"
    return text.strip()[:QUERY_CHARS]
