"""Turn a text into what the index keeps of it. Pure, so it can run before the transaction."""

import re
import struct
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from longmemory.search.text import cues, dates, passages, stored_terms, vectors
from longmemory.search.text.cues import Cue
from longmemory.search.text.speakers import (
    ASSISTANT_NAMES,
    USER_NAMES,
    Origin,
    merges_with_copies,
    named_speaker,
)
from longmemory.search.text.wording import wordings
from longmemory.search.text.words import Word, locate, words
from longmemory.search.understanding import networks
from longmemory.search.understanding.areas import AREAS
from longmemory.search.understanding.classifier import judge

VERSION = 5  # Raise it with any change to what is kept of a text: servers then rebuild their index.
PLAIN = Origin()
SHORT_WORDS = 4
KEYWORDS = 8
KEYWORD_WEIGHT = 4.5  # "the" and "is" weigh less, "not" more
ODDS_LEVELS, AREA_LEVELS = 10, 255  # to a unit, so that each fits a byte

# An entry's facts, as they are stored.
TRAITS = np.dtype(
    [
        ("digest", "<i8"),  # of the whole text, without its speaker
        ("wording", "<i8"),  # These two are equal in near-identical notes: see ranking/repeats.py.
        ("series", "<i8"),
        ("lead", "<i8"),  # the term of the text's first word: its speaker or subject
        ("conversation", "<i4"),  # a hash of its id, or zero
        ("start", "<i4"),
        ("end", "<i4"),
        ("text_chars", "<i4"),
        ("words", "<i4"),
        ("cues", "<i4"),
        ("tells_from", "<f8"),  # the period that the text speaks of, in epoch seconds
        ("tells_until", "<f8"),
        ("fact", "i1"),  # These four are the classifier's odds.
        ("change", "i1"),
        ("changeable", "i1"),
        ("foreign", "i1"),
        ("keywords", "<u2", KEYWORDS),  # short hashes of the words that say most
        ("about", "u1", len(AREAS)),
    ]
)
_pack_traits = struct.Struct(f"<qqqqiiiiiidd4b{KEYWORDS}H").pack

_PUNCTUATION_CUES = {
    Cue.QUESTION: re.compile(r"[?？؟]"),
    Cue.QUANTITY: re.compile(r"\d"),
    Cue.NAME: re.compile(r"[a-z] [A-Z][a-z]"),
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
    weights = blake2b(networks.FILE.read_bytes(), digest_size=4).hexdigest()
    return ", ".join([f"analysis {VERSION}", f"weights {weights}", *libraries])


def analyse(text: str, *, occurred_at: datetime | None = None, origin: Origin = PLAIN) -> Analysed:
    """A text has at least one passage. Its "yesterday" is counted from `occurred_at`."""
    spans = passages.split(text) or [(0, 0)]
    whole = _Text(text, occurred_at and occurred_at.astimezone(UTC), origin)
    return Analysed(
        tuple(whole.passage(start, end) for start, end in spans),
        occurred_at.timestamp() if occurred_at else 0.0,
    )


def digest(text: str, size: int = 8) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=size).digest(), signed=True)


class _Text:
    """What the passages of one text share. A message reads as its `Name: text` would."""

    def __init__(self, text: str, occurred_at: datetime | None, origin: Origin) -> None:
        self.text, self.occurred_at = text, occurred_at
        name, self.speech_starts = (origin.name, 0) if origin.role else named_speaker(text)
        self.name_words = words(name)
        self.digest = digest(text[self.speech_starts :])
        self.conversation = digest(origin.conversation, 4) if origin.conversation else 0
        self.lead = next((w.word.term for w in locate(name or text[:70]) if not w.is_fragment), 0)
        self.cues = _speaker_cues(origin.role or name) if name else 0
        self.wordings = [0, 0]
        if merges_with_copies(text, origin):
            self.cues |= Cue.MERGES
            self.wordings = [digest(each) if each else 0 for each in wordings(text)]
        self.is_role = bool(origin.role) or name.lower() in USER_NAMES | ASSISTANT_NAMES

    def passage(self, start: int, end: int) -> Passage:
        speech = self.text[max(start, self.speech_starts) : end]
        said = words(speech)
        found = said if start else self.name_words + said
        is_short = len(said) <= SHORT_WORDS and not start
        # In "Allergy: peanuts" the name is a label, and says half of it.
        is_labelled = is_short and not self.is_role
        pieces = vectors.pieces((self.text[start:end] if is_labelled else speech).lower())
        vector = vectors.of_text(pieces)
        odds, about, _ = judge(pieces, vector, said)
        traits = _pack_traits(
            *(self.digest, *self.wordings),
            *(self.lead, self.conversation, start, end, len(self.text), len(found)),
            self.cues | _sentence_cues(speech, said) | (Cue.SHORT if is_short else 0),
            *_period_told(speech, self.occurred_at),
            *map(_byte, (odds.fact, odds.change, odds.changeable, odds.foreign)),
            *_keywords(said),
        )
        traits += np.rint(about * AREA_LEVELS).astype(np.uint8).tobytes()
        return Passage(traits, stored_terms.of_words(found), vectors.quantised(vector))


def _speaker_cues(name: str) -> int:
    return Cue.SPEAKER | Cue.ASSISTANT if name.lower() in ASSISTANT_NAMES else Cue.SPEAKER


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


def _byte(odds: float) -> int:
    return max(-127, min(round(odds * ODDS_LEVELS), 127))


def _keywords(found: list[Word]) -> list[int]:
    weights = {word.term: vectors.weight_of_word(word.pieces) for word in found}
    ranked = sorted([(w, term) for term, w in weights.items() if w > KEYWORD_WEIGHT], reverse=True)
    terms = [term for _, term in ranked[:KEYWORDS]]
    return [(term >> 16) % 0xFFFF + 1 for term in terms] + [0] * (KEYWORDS - len(terms))
