"""Keeping inferred preferences in step with their observations.

A habit is worked out afresh from the stored observations, so their order of arrival can't matter.
"""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime

from django.db.models import Exists, OuterRef, QuerySet

from longmemory.core import sql
from preferences import inference
from preferences.models import Assertion, Observation
from preferences.terms import INFERRED, LIKE
from preferences.words import digest

EVER = datetime.min.replace(tzinfo=UTC)
TIMES = """
    SELECT occurred_at, time_of_day FROM preferences_observation
    WHERE person_id = %s AND pattern = %s AND occurred_at > %s
    ORDER BY occurred_at {order}, time_of_day {order} LIMIT %s
"""
SPELLINGS = """
    SELECT domain, key, value FROM preferences_observation
    WHERE person_id = %s AND pattern = %s AND occurred_at = %s
"""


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
    ends = [max(habit.ended_at, habit.last_seen) for habit in known if habit.ended_at]
    evidence = Evidence(example, after=max(ends, default=EVER))
    if start := evidence.onset():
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


class Evidence:
    """The two ends of a pattern's observations. Read for each signal logged, hence plain SQL."""

    def __init__(self, example: Observation, after: datetime) -> None:
        self.pattern = [example.person_id, example.pattern]
        self.after = sql.to_column(after)

    def times(self, order: str, limit: int) -> list[tuple[datetime, str]]:
        found = sql.rows(TIMES.format(order=order), [*self.pattern, self.after, limit])
        return [(sql.from_column(time), time_of_day) for time, time_of_day in found]

    def onset(self, limit: int = 2 * inference.NEEDED) -> datetime | None:
        oldest = [time for time, _ in self.times("ASC", limit)]
        start = inference.onset(oldest)
        return start if start or len(oldest) < limit else self.onset(4 * limit)

    def spelling(self, at: datetime) -> tuple[str, ...]:
        return min(sql.rows(SPELLINGS, [*self.pattern, sql.to_column(at)]))


def describe(habit: Assertion, start: datetime, evidence: Evidence) -> Assertion:
    sample = evidence.times("DESC", inference.SAMPLE)
    habit.valid_from, habit.last_seen = start, sample[0][0]
    count = inference.recent_count((time for time, _ in sample), habit.last_seen)
    habit.confidence = inference.confidence(count)
    habit.context = inference.usual_context([part for _, part in sample[:count]])
    habit.domain, habit.key, habit.value = evidence.spelling(start)
    habit.polarity, habit.provenance, habit.is_habit = LIKE, INFERRED, True
    return habit.digested()


def evidence_for(habit: Assertion) -> QuerySet[Observation]:
    """The observations of an inferred preference's pattern; none for any other preference."""
    pattern = digest(habit.domain, habit.key, habit.value)
    seen = Observation.objects.filter(person=habit.person_id, pattern=pattern)
    return seen if habit.is_habit else seen.none()
