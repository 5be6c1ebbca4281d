"""The words in which a preference is stated."""

from datetime import datetime
from typing import Protocol

POLARITIES = RULE, LIKE, DISLIKE, FACT = "rule", "like", "dislike", "fact"
PROVENANCES = STATED, INFERRED = "stated", "inferred"
ENDINGS = SUPERSEDED, RETRACTED = "superseded", "retracted"
GENERAL = "general"  # The domain that every recall includes.

STOP = "stop"
SHORT_TYPES = {"must": RULE, "like": LIKE, "dislike": DISLIKE, "fact": FACT, STOP: None}


class Claim(Protocol):
    """An assertion, as a model instance or as a plain row."""

    @property
    def polarity(self) -> str: ...
    @property
    def provenance(self) -> str: ...
    @property
    def confidence(self) -> float: ...
    @property
    def last_seen(self) -> datetime: ...
