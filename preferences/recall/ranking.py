"""How sure we still are of a preference, and how high it ranks."""

from collections.abc import Sequence
from datetime import datetime
from math import inf, log2

import numpy as np
from numpy.typing import NDArray

from preferences.terms import INFERRED, RULE, STATED, Claim

Doubles = NDArray[np.float64]

DAY = 86_400
PROVENANCE_WEIGHT = {STATED: 1.0, INFERRED: 0.7}
# An inference starts just high enough to outlast one half-life.
DEFAULT_CONFIDENCE = {STATED: 1.0, INFERRED: 0.75}
HALF_LIFE_DAYS = 180
CONFIDENCE_FLOOR = 0.35
CONTEXT_BONUS = 0.05  # For each part of the context.
RECENCY_BONUS = 0.1
RECENCY_HALF_LIFE_DAYS = 30


def decays(claim: Claim) -> bool:
    return claim.provenance == INFERRED and claim.polarity != RULE


def has_faded(claim: Claim, at: datetime) -> bool:
    return decays(claim) and (
        claim.confidence < CONFIDENCE_FLOOR or at.timestamp() > fades_at(claim)
    )


def fades_at(claim: Claim) -> float:
    """When its confidence falls below the floor, in epoch seconds."""
    if not decays(claim):
        return inf
    half_lives = log2(max(claim.confidence / CONFIDENCE_FLOOR, 1))
    return claim.last_seen.timestamp() + half_lives * HALF_LIFE_DAYS * DAY


class Scorer:
    """Scores many claims at once, at any time."""

    def __init__(self, claims: Sequence[Claim], context_parts: Sequence[int]) -> None:
        self.last_seen = np.array([claim.last_seen.timestamp() for claim in claims])
        self.confidence = np.array([claim.confidence for claim in claims])
        self.weight = np.array([PROVENANCE_WEIGHT[claim.provenance] for claim in claims])
        self.decay_rate = np.array([decays(claim) / HALF_LIFE_DAYS for claim in claims])
        self.bonus = CONTEXT_BONUS * np.array(context_parts)

    def at(self, at: datetime) -> tuple[Doubles, Doubles]:
        """Each one's score, and its effective confidence."""
        days = np.maximum(at.timestamp() - self.last_seen, 0) / DAY
        confidence = self.confidence * np.exp2(-days * self.decay_rate)
        recency = np.exp2(-days / RECENCY_HALF_LIFE_DAYS)
        return self.weight * confidence + self.bonus + RECENCY_BONUS * recency, confidence
