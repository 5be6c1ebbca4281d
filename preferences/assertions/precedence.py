"""Which of a person's assertions supersedes or covers which."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Protocol, TypeVar

from preferences.recall.ranking import has_faded
from preferences.terms import FACT, RULE, STATED, Claim

# One claim displaces another if they share a target: every value, all facts, or one value's digest.
EVERY_VALUE, FACTS = "every value", "facts"
Target = str | int


class Competitor(Claim, Protocol):
    @property
    def person_id(self) -> int: ...
    @property
    def slot(self) -> int: ...
    @property
    def key_digest(self) -> int: ...
    @property
    def value_digest(self) -> int: ...
    @property
    def replace(self) -> bool: ...
    @property
    def valid_until(self) -> datetime | None: ...


Held = TypeVar("Held", bound=Competitor)


def targets(claim: Competitor) -> set[Target]:
    """What the claim displaces."""
    found: set[Target] = {claim.value_digest}
    if claim.polarity in (FACT, RULE):
        found.add(FACTS)
    if claim.replace:
        found.add(EVERY_VALUE)
    return found


def targeted_as(claim: Competitor) -> tuple[Target, ...]:
    """The targets that include the claim."""
    if claim.polarity == RULE:
        return (EVERY_VALUE,)
    if claim.polarity == FACT:
        return (EVERY_VALUE, claim.value_digest, FACTS)
    return (EVERY_VALUE, claim.value_digest)


def displaces(later: Competitor, earlier: Competitor) -> bool:
    """Whether a claim supersedes an earlier one in its slot or, if it has an end, covers it."""
    outranked = later.provenance != STATED and earlier.provenance == STATED
    return not outranked and not targets(later).isdisjoint(targeted_as(earlier))


def in_force(current: Sequence[Held], at: datetime) -> list[Held]:
    """Of the claims valid at `at`, newest first, those neither covered nor faded."""
    by_stated: dict[tuple[int, int], set[Target]] = defaultdict(set)
    by_any: dict[tuple[int, int], set[Target]] = defaultdict(set)
    kept = []
    for claim in current:
        slot, stated = (claim.person_id, claim.slot), claim.provenance == STATED
        covered = (by_stated if stated else by_any).get(slot)
        if (not covered or covered.isdisjoint(targeted_as(claim))) and not has_faded(claim, at):
            kept.append(claim)
        if claim.valid_until:  # One with no end superseded its conflicts when it was written.
            by_any[slot] |= targets(claim)
            if stated:
                by_stated[slot] |= targets(claim)
    return kept


def deduplicate(claims: Sequence[Held]) -> list[Held]:
    """Drop repeats, and inferences about what the user has stated in any domain or context."""
    inferred = {claim.key_digest for claim in claims if claim.provenance != STATED}
    stated: dict[tuple[int, int], set[Target]] = defaultdict(set)
    for claim in claims:
        if claim.provenance == STATED and claim.key_digest in inferred:
            stated[claim.person_id, claim.key_digest] |= targets(claim) - {EVERY_VALUE}
    distinct: dict[tuple[int, int, int, str], Held] = {}
    for claim in claims:
        said = claim.provenance != STATED and stated.get((claim.person_id, claim.key_digest))
        if not said or said.isdisjoint(targeted_as(claim)):
            same = (claim.person_id, claim.slot, claim.value_digest, claim.polarity)
            distinct.setdefault(same, claim)
    return list(distinct.values())
