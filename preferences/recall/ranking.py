"""How sure we still are of a preference, and how high it ranks."""

from datetime import datetime

from preferences.terms import INFERRED, RULE, STATED, Claim

PROVENANCE_WEIGHT = {STATED: 1.0, INFERRED: 0.7}
# An inference starts just high enough to outlast one half-life.
DEFAULT_CONFIDENCE = {STATED: 1.0, INFERRED: 0.75}
HALF_LIFE_DAYS = 180
CONFIDENCE_FLOOR = 0.35
CONTEXT_BONUS = 0.05  # For each part of the context.
RECENCY_BONUS = 0.1
RECENCY_HALF_LIFE_DAYS = 30


def remaining(claim: Claim, at: datetime, half_life_days: int) -> float:
    days = (at - claim.last_seen).total_seconds() / 86_400
    return float(0.5 ** (days / half_life_days)) if days > 0 else 1.0


def decays(claim: Claim) -> bool:
    return claim.provenance == INFERRED and claim.polarity != RULE


def effective_confidence(claim: Claim, at: datetime) -> float:
    return claim.confidence * (remaining(claim, at, HALF_LIFE_DAYS) if decays(claim) else 1)


def has_faded(claim: Claim, at: datetime) -> bool:
    return decays(claim) and effective_confidence(claim, at) < CONFIDENCE_FLOOR


def score(claim: Claim, at: datetime, context_parts: int) -> float:
    return (
        PROVENANCE_WEIGHT[claim.provenance] * effective_confidence(claim, at)
        + CONTEXT_BONUS * context_parts
        + RECENCY_BONUS * remaining(claim, at, RECENCY_HALF_LIFE_DAYS)
    )
