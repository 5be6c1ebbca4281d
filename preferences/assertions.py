"""Writing a person's assertions, and ending those that they supersede."""

from collections.abc import Iterable
from copy import copy
from datetime import datetime
from typing import Any

from django.db.models import Q

from preferences.models import ASSERTION_ID, Assertion, AssertionQuerySet, Person
from preferences.precedence import displaces
from preferences.ranking import has_faded
from preferences.terms import FACT, RETRACTED, RULE, STATED, SUPERSEDED

Result = dict[str, Any]


def record(new: Assertion) -> Result:
    """Store an assertion, or strengthen the one that already says the same."""
    rivals = list(rivals_of(new))
    twins = [rival for rival in rivals if says_the_same(rival, new)]
    kept = next((twin for twin in twins if absorbs(twin, new)), new)
    if kept.provenance == new.provenance:
        reinforce(kept, new)
    kept.save()
    ended = settle(kept, rivals if kept is new else rivals_of(kept))
    superseded = [rival.public_id for rival in ended if rival not in twins]
    return {
        "action": "reinforced" if twins else "created",
        "assertion_id": kept.public_id,
        "superseded": superseded,
    }


def clashing_with(claim: Assertion) -> AssertionQuerySet:
    """The others in its slot that it could displace or be displaced by, newest first."""
    rivals = Assertion.objects.filter(
        person=claim.person_id, key_digest=claim.key_digest, slot=claim.slot
    )
    if not claim.replace:
        clashing = {FACT: [FACT, RULE], RULE: [FACT]}.get(claim.polarity, [])
        rivals = rivals.filter(
            Q(value_digest=claim.value_digest) | Q(polarity__in=clashing) | Q(replace=True)
        )
    return rivals.live(claim.valid_from).exclude(pk=claim.pk).newest_first()


def rivals_of(claim: Assertion) -> AssertionQuerySet:
    """Those that `settle` must see. A claim with an end ends nothing that was said before it."""
    rivals = clashing_with(claim)
    if not claim.valid_until:
        return rivals
    return rivals.filter(
        Q(value_digest=claim.value_digest) | said_since(claim), valid_from__lte=claim.valid_until
    )


def said_since(claim: Assertion) -> Q:
    since = Q(last_seen__gt=claim.valid_from)
    return since | Q(pk__gt=claim.pk) if claim.pk else since


def says_the_same(one: Assertion, other: Assertion) -> bool:
    both_begun = max(one.valid_from, other.valid_from)
    same = (one.value_digest, one.polarity) == (other.value_digest, other.polarity)
    return same and one.is_live(both_begun) and other.is_live(both_begun)


def precedes(one: Assertion, other: Assertion) -> bool:
    return (one.valid_from, one.pk) < (other.valid_from, other.pk)


def outlasts(one: Assertion, other: Assertion) -> bool:
    return bool(other.valid_until and (not one.valid_until or one.valid_until > other.valid_until))


def absorbs(twin: Assertion, new: Assertion) -> bool:
    """Whether updating the twin has the effect of adding `new`, and leaves the past as it was."""
    if twin.is_habit or twin.valid_from > new.valid_from or has_faded(twin, new.valid_from):
        return False
    if twin.provenance != new.provenance and (twin.provenance != STATED or outlasts(new, twin)):
        return False
    if twin.replace and not new.replace and outlasts(new, twin):
        return False  # What the twin covers is due to return.
    begun = clashing_with(new).filter(valid_from__lte=new.valid_from).exclude(pk=twin.pk)
    if twin.replace or not new.replace:  # Then the twin has done to older ones all that new would.
        begun = begun.filter(said_since(twin))
    return not any(comes_between(rival, twin, new) for rival in begun.iterator(chunk_size=10))


def comes_between(rival: Assertion, twin: Assertion, new: Assertion) -> bool:
    """Whether the rival covers the twin, or would give way to `new` but not to the twin."""
    if precedes(twin, rival) and rival.valid_until and displaces(rival, twin):
        return True
    gave_way = precedes(rival, twin) and displaces(twin, rival)
    return twin.provenance == new.provenance and displaces(new, rival) and not gave_way


def reinforce(twin: Assertion, new: Assertion) -> None:
    if outlasts(new, twin):
        twin.valid_until = new.valid_until
    twin.confidence = max(twin.confidence, new.confidence)
    twin.last_seen = max(twin.last_seen, new.last_seen)


def settle(claim: Assertion, rivals: Iterable[Assertion]) -> list[Assertion]:
    """Order a stored claim among its rivals by when each began. Returns those that it ends."""
    ended, repeats = [], []
    for rival in rivals:
        earlier, later = (claim, rival) if precedes(claim, rival) else (rival, claim)
        if not pushes_aside(later, earlier):
            continue
        if was_repeated(earlier, after=later):
            repeats.append(split_off_repeat(earlier))
        if not later.valid_until:
            earlier.ended_at, earlier.ending = later.valid_from, SUPERSEDED
            earlier.save(update_fields=["ended_at", "ending"])
            ended.append(earlier)
    resettle(repeats)
    return [rival for rival in ended if rival != claim]


def pushes_aside(later: Assertion, earlier: Assertion) -> bool:
    counts = not later.is_habit and not (later.ended_at and later.ended_at < later.valid_from)
    return counts and earlier.is_live(later.valid_from) and displaces(later, earlier)


def was_repeated(claim: Assertion, *, after: Assertion) -> bool:
    """Whether the claim was said again while the other held, which a backdated one reveals."""
    repeated = claim.last_seen
    overrules = after.valid_from < repeated <= (after.valid_until or repeated)
    return overrules and claim.is_live(repeated) and not claim.is_habit


def split_off_repeat(claim: Assertion) -> int:
    """Make the claim's latest repeat an assertion of its own, and return its key."""
    repeat = copy(claim)
    repeat.pk, repeat.public_id = None, ASSERTION_ID()
    repeat.valid_from, repeat.replace = claim.last_seen, False
    repeat.save()
    claim.last_seen = claim.valid_from
    claim.save(update_fields=["last_seen"])
    return int(repeat.pk)


def retract(selected: AssertionQuerySet, now: datetime) -> Result:
    live = list(selected.live(now).order_by("id"))
    selected.live(now).update(ended_at=now, ending=RETRACTED)
    for claim in live:
        if claim.valid_from > now:
            reprieve(claim)
    if not live:
        return {"action": "not_found"}
    return {"action": "retracted", "retracted": [claim.public_id for claim in live]}


def reprieve(called_off: Assertion) -> None:
    """A change that is retracted before it begins supersedes nothing."""
    doomed = Assertion.objects.filter(
        person=called_off.person_id,
        slot=called_off.slot,
        ending=SUPERSEDED,
        ended_at=called_off.valid_from,
    )
    spared = list(doomed.values_list("pk", flat=True))
    doomed.update(ended_at=None, ending="")
    resettle(spared)


def resettle(keys: Iterable[int]) -> None:
    for pk in keys:
        claim = Assertion.objects.get(pk=pk)  # Read anew: settling one may have ended the next.
        settle(claim, rivals_of(claim))


def with_twins(claim: Assertion) -> AssertionQuerySet:
    """A claim and its repeats, which recall shows as one."""
    twins = [rival.pk for rival in rivals_of(claim) if says_the_same(rival, claim)]
    return Assertion.objects.filter(pk__in=[claim.pk, *twins])


def combine(person: Person, into: Person) -> None:
    """Move one person's assertions to another."""
    slots = Assertion.objects.values("slot")
    shared = Assertion.objects.filter(
        person__in=[person, into], slot__in=slots.filter(person=person)
    ).filter(slot__in=slots.filter(person=into))
    competing = list(shared.values_list("pk", flat=True))
    shared.update(replace=False)  # It was said of one half, and must not end the other's rules.
    person.assertions.update(person=into)
    resettle(competing)
