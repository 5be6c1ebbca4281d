"""Keeping inferred preferences in step with their observations.

A habit is worked out afresh from the stored observations, so their order of arrival can't matter.
"""

from collections.abc import Collection, Iterable
from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from longmemory.core import sql
from preferences import inference
from preferences.models import Assertion, Observation
from preferences.terms import INFERRED, LIKE
from preferences.words import digest


def observe(observations: list[Observation]) -> None:
    Observation.objects.bulk_create(observations)
    latest = {(seen.person_id, seen.pattern): seen.pk for seen in observations}
    alike = Observation.objects.filter(person=OuterRef("person"), pattern=OuterRef("pattern"))
    often_enough = Exists(alike[inference.NEEDED - 1 :])
    for keys in sql.chunks(latest.values()):
        for example in Observation.objects.filter(often_enough, pk__in=keys).order_by("id"):
            refresh(example)  # It removes nothing: an import brings a habit before its events.


def withdraw(sources: Collection[int]) -> None:
    """Take back what these sources observed."""
    observations = Observation.objects.filter(source__in=sources)
    withdrawn = list(observations)
    observations.delete()
    reconsider(withdrawn)


def reconsider(observations: Iterable[Observation]) -> None:
    for example in {(seen.person_id, seen.pattern): seen for seen in observations}.values():
        for unsupported in refresh(example):
            unsupported.delete()


def refresh(example: Observation) -> list[Assertion]:
    """Make or update the habit of this observation's pattern, and return any left unsupported."""
    known = list(habits_of(example))
    current = [habit for habit in known if not habit.ended_at]
    evidence = Observation.objects.filter(person=example.person_id, pattern=example.pattern)
    if ends := [max(habit.ended_at, habit.last_seen) for habit in known if habit.ended_at]:
        evidence = evidence.filter(occurred_at__gt=max(ends))
    if start := find_onset(evidence):
        habit = current.pop(0) if current else Assertion(person_id=example.person_id)
        describe(habit, start, evidence).save()
    return current


def habits_of(example: Observation | Assertion) -> QuerySet[Assertion]:
    return Assertion.objects.filter(
        person=example.person_id,
        key_digest=digest(example.key),
        value_digest=digest(example.value),
        domain=example.domain,
        is_habit=True,
    ).order_by("id")


def find_onset(evidence: QuerySet[Observation]) -> datetime | None:
    times = evidence.order_by("occurred_at").values_list("occurred_at", flat=True)
    size = 2 * inference.NEEDED
    while not (start := inference.onset(oldest := list(times[:size]))) and len(oldest) == size:
        size *= 4
    return start


def describe(habit: Assertion, start: datetime, evidence: QuerySet[Observation]) -> Assertion:
    newest = evidence.order_by("-occurred_at", "-time_of_day")
    sample = list(newest.values_list("occurred_at", "time_of_day")[: inference.SAMPLE])
    habit.valid_from, habit.last_seen = start, sample[0][0]
    count = inference.recent_count((time for time, _ in sample), habit.last_seen)
    habit.confidence = inference.confidence(count)
    habit.context = inference.usual_context([part for _, part in sample[:count]])
    spellings = evidence.filter(occurred_at=start).values_list("domain", "key", "value")
    habit.domain, habit.key, habit.value = min(spellings.distinct())
    habit.polarity, habit.provenance, habit.is_habit = LIKE, INFERRED, True
    return habit.digested()


def evidence_for(habit: Assertion) -> QuerySet[Observation]:
    """The observations of an inferred preference's pattern; none for any other preference."""
    pattern = digest(habit.domain, habit.key, habit.value)
    seen = Observation.objects.filter(person=habit.person_id, pattern=pattern)
    return seen if habit.is_habit else seen.none()
