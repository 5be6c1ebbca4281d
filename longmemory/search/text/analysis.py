"""Turn a text into what the index keeps of it. Pure, so it can run before the transaction."""

import re
import struct
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from longmemory.search.text import cues, dates, passages, vectors
from longmemory.search.text.cues import Cue
from longmemory.search.text.speakers import ASSISTANT_NAMES, Origin, named_speaker
from longmemory.search.text.words import FORM_BITS, Word, locate, words

VERSION = 2  # Raise it with any change to what is kept of a text: servers then rebuild their index.
PLAIN = Origin()

# The two kinds of record in an entry's blobs.
TERM = np.dtype([("form", "<i8"), ("pieces", "<u8"), ("count", "<u2")])
TRAITS = np.dtype(
    [
        ("digest", "<i8"),  # of the whole text, to show identical texts once
        ("lead", "<i8"),  # the term of the text's first word: its speaker or subject
        ("start", "<i4"),
        ("end", "<i4"),
        ("text_chars", "<i4"),
        ("words", "<i4"),
        ("cues", "<i4"),
        ("tells_from", "<f8"),  # the period that the text speaks of, in epoch seconds
        ("tells_until", "<f8"),
    ]
)
_pack_term = struct.Struct("<qQH").pack
_pack_traits = struct.Struct("<qqiiiiidd").pack

_PUNCTUATION_CUES = {
    Cue.QUESTION.value: re.compile(r"[?？؟]"),
    Cue.QUANTITY.value: re.compile(r"\d"),
    Cue.NAME.value: re.compile(r"[a-z] [A-Z][a-z]"),
}


class Passage(NamedTuple):
    traits: bytes
    terms: bytes
    vector: bytes


@dataclass(frozen=True, slots=True)
class Analysed:
    passages: tuple[Passage, ...]
    occurred_at: float  # in epoch seconds; zero if undated


def built_by() -> str:
    """All that decides what `analyse` gives. An index that was built by another is rebuilt."""
    libraries = (f"{name} {version(name)}" for name in ("pystemmer", "simplemma"))
    return ", ".join([f"analysis {VERSION}", *libraries])


def analyse(text: str, *, occurred_at: datetime | None = None, origin: Origin = PLAIN) -> Analysed:
    """A text has at least one passage. Its "yesterday" is counted from `occurred_at`."""
    spans = passages.split(text) or [(0, 0)]
    whole = _Text(text, occurred_at and occurred_at.astimezone(UTC), origin)
    return Analysed(
        tuple(whole.passage(start, end) for start, end in spans),
        occurred_at.timestamp() if occurred_at else 0.0,
    )


class _Text:
    """What the passages of one text share."""

    def __init__(self, text: str, occurred_at: datetime | None, origin: Origin) -> None:
        self.text, self.occurred_at = text, occurred_at
        self.digest = int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
        self.lead = next((each.word.term for each in locate(text[:70]) if not each.is_fragment), 0)
        name, self.speech_starts = (origin.name, 0) if origin.role else named_speaker(text)
        self.cues = _speaker_cues(origin.role or name) if name else 0

    def passage(self, start: int, end: int) -> Passage:
        found = words(self.text[start:end])
        speech = self.text[max(start, self.speech_starts) : end]
        traits = _pack_traits(
            *(self.digest, self.lead, start, end, len(self.text), len(found)),
            self.cues | _sentence_cues(speech, found),
            *_period_told(speech, self.occurred_at),
        )
        vector = vectors.quantised(vectors.of_text(vectors.pieces(speech)))
        return Passage(traits, _term_records(found), vector)


def _speaker_cues(name: str) -> int:
    return int(Cue.SPEAKER | Cue.ASSISTANT if name.lower() in ASSISTANT_NAMES else Cue.SPEAKER)


def _sentence_cues(speech: str, found: list[Word]) -> int:
    marks = sum(cue for cue, pattern in _PUNCTUATION_CUES.items() if pattern.search(speech))
    return marks | cues.of_words({word.lower for word in found})


def _period_told(speech: str, occurred_at: datetime | None) -> tuple[float, float]:
    """The first date in the text, in the reading that lies nearest to when it was written."""
    if occurred_at is None:
        return 0, 0
    today = occurred_at.date()
    for _, readings, _ in dates.mentioned(speech, today):
        if readings:
            return min(readings, key=lambda days: abs(days.first - today)).in_zone(UTC)
    return 0, 0


def _term_records(found: list[Word]) -> bytes:
    counts = Counter([word.term for word in found])
    counts.update([part for word in found for part in word.parts])
    pieces = {word.term: word.pieces for word in found}
    records = ((term, pieces.get(term, 0), count) for term, count in counts.items())
    return b"".join([_pack_term(term | p % FORM_BITS, p, count) for term, p, count in records])
