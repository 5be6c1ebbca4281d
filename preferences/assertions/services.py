"""Writing a person's assertions, and ending those that they supersede."""

from collections.abc import Iterable
from copy import copy
from datetime import datetime
from typing import Any

from django.db.models import Q

from preferences.assertions.precedence import displaces
from preferences.models import ASSERTION_ID, Assertion, AssertionQuerySet, Person
from preferences.recall.ranking import has_faded
from preferences.terms import FACT, RETRACTED, RULE, STATED, SUPERSEDED

Result = dict[str, Any]


def record(new: Assertion) -> Result:
    """Store an assertion, or strengthen the one that already says the same."""
    conflicts = list(conflicts_of(new))
    duplicates = [conflict for conflict in conflicts if says_the_same(conflict, new)]
    kept = next((duplicate for duplicate in duplicates if absorbs(duplicate, new)), new)
    if kept is not new and kept.provenance == new.provenance:
        reinforce(kept, new)
    kept.save()
    ended = settle(kept, conflicts if kept is new else conflicts_of(kept))
    superseded = [conflict.public_id for conflict in ended if conflict not in duplicates]
    return {
        "action": "reinforced" if duplicates else "created",
        "assertion_id": kept.public_id,
        "superseded": superseded,
    }


def promote_older_facts(rule: Assertion) -> None:
    """Version 0.1.0, which kept no author, stored an allergy with no polarity as a fact.

    A second allergy would supersede it, so it becomes a rule first.
    """
    competitors_of(rule).filter(polarity=FACT, created_by="").update(polarity=RULE)


def competitors_of(claim: Assertion) -> AssertionQuerySet:
    """The others in its slot that it could displace or be displaced by, newest first."""
    conflicts = Assertion.objects.filter(
        person=claim.person_id, key_digest=claim.key_digest, slot=claim.slot
    )
    if not claim.replace:
        opposed = {FACT: [FACT, RULE], RULE: [FACT]}.get(claim.polarity, [])
        conflicts = conflicts.filter(
            Q(value_digest=claim.value_digest) | Q(polarity__in=opposed) | Q(replace=True)
        )
    return conflicts.live(claim.valid_from).exclude(pk=claim.pk).newest_first()


def conflicts_of(claim: Assertion) -> AssertionQuerySet:
    """Those that `settle` must see. A claim with an end ends nothing that was said before it."""
    conflicts = competitors_of(claim)
    if not claim.valid_until:
        return conflicts
    return conflicts.filter(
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


def absorbs(duplicate: Assertion, new: Assertion) -> bool:
    """Whether updating the duplicate equals adding `new`, and leaves the past as it was."""
    if (
        duplicate.is_habit
        or duplicate.valid_from > new.valid_from
        or has_faded(duplicate, new.valid_from)
    ):
        return False
    if duplicate.provenance != new.provenance and (
        duplicate.provenance != STATED or outlasts(new, duplicate)
    ):
        return False
    if duplicate.replace and not new.replace and outlasts(new, duplicate):
        return False  # What the duplicate covers is due to return.
    begun = competitors_of(new).filter(valid_from__lte=new.valid_from).exclude(pk=duplicate.pk)
    if duplicate.replace or not new.replace:
        # The duplicate has already superseded every older one that `new` would.
        begun = begun.filter(said_since(duplicate))
    return not any(
        comes_between(conflict, duplicate, new) for conflict in begun.iterator(chunk_size=10)
    )


def comes_between(conflict: Assertion, duplicate: Assertion, new: Assertion) -> bool:
    """Whether the conflict covers the duplicate, or would give way only to `new`."""
    if precedes(duplicate, conflict) and conflict.valid_until and displaces(conflict, duplicate):
        return True
    gave_way = precedes(conflict, duplicate) and displaces(duplicate, conflict)
    return duplicate.provenance == new.provenance and displaces(new, conflict) and not gave_way


def reinforce(duplicate: Assertion, new: Assertion) -> None:
    if outlasts(new, duplicate):
        duplicate.valid_until = new.valid_until
    duplicate.confidence = max(duplicate.confidence, new.confidence)
    duplicate.last_seen = max(duplicate.last_seen, new.last_seen)
    duplicate.repeated_by = new.created_by


def settle(claim: Assertion, conflicts: Iterable[Assertion]) -> list[Assertion]:
    """Order a stored claim among its conflicts by when each began. Returns those that it ends."""
    ended, repeats = [], []
    for conflict in conflicts:
        earlier, later = (claim, conflict) if precedes(claim, conflict) else (conflict, claim)
        if not takes_effect_on(later, earlier):
            continue
        if was_repeated(earlier, after=later):
            repeats.append(split_off_repeat(earlier))
        if not later.valid_until:
            earlier.ended_at, earlier.ending = later.valid_from, SUPERSEDED
            earlier.ended_by = later.created_by
            earlier.save(update_fields=["ended_at", "ending", "ended_by"])
            ended.append(earlier)
    resettle(repeats)
    return [conflict for conflict in ended if conflict != claim]


def takes_effect_on(later: Assertion, earlier: Assertion) -> bool:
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
    repeat.created_by, repeat.repeated_by = claim.repeated_by, ""
    repeat.save()
    claim.last_seen, claim.repeated_by = claim.valid_from, ""
    claim.save(update_fields=["last_seen", "repeated_by"])
    return int(repeat.pk)


def retract(selected: AssertionQuerySet, now: datetime, actor_id: str) -> list[str]:
    """End those that are live, and return their ids."""
    live = list(selected.live(now).order_by("id"))
    selected.live(now).update(ended_at=now, ending=RETRACTED, ended_by=actor_id)
    for claim in live:
        if claim.valid_from > now:
            undo_supersession(claim)
    return [claim.public_id for claim in live]


def undo_supersession(retracted: Assertion) -> None:
    """A change that is retracted before it begins supersedes nothing."""
    superseded = Assertion.objects.filter(
        person=retracted.person_id,
        slot=retracted.slot,
        ending=SUPERSEDED,
        ended_at=retracted.valid_from,
    )
    keys = list(superseded.values_list("pk", flat=True))
    superseded.update(ended_at=None, ending="", ended_by="")
    resettle(keys)


def resettle(keys: Iterable[int]) -> None:
    for pk in keys:
        claim = Assertion.objects.get(pk=pk)  # Read anew: settling one may have ended the next.
        settle(claim, conflicts_of(claim))


def with_duplicates(claim: Assertion) -> AssertionQuerySet:
    """A claim and its repeats, which recall shows as one."""
    duplicates = [conflict.pk for conflict in conflicts_of(claim) if says_the_same(conflict, claim)]
    return Assertion.objects.filter(pk__in=[claim.pk, *duplicates])


def combine(person: Person, into: Person) -> None:
    """Move one person's assertions to another."""
    slots = Assertion.objects.values("slot")
    shared = Assertion.objects.filter(
        person__in=[person, into], slot__in=slots.filter(person=person)
    ).filter(slot__in=slots.filter(person=into))
    competing = list(shared.values_list("pk", flat=True))
    # After a merge, one person's `replace` must not end the other's rules.
    shared.update(replace=False)
    person.assertions.update(person=into)
    resettle(competing)
