"""Keeping inferred preferences in step with their observations.

A habit is worked out afresh from the stored observations, so their order of arrival can't matter.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from longmemory.core.db import sql
from preferences.assertions import inference
from preferences.models import Assertion, Observation
from preferences.terms import INFERRED, LIKE
from preferences.words import digest

EVER = datetime.min.replace(tzinfo=UTC)
OCCURRENCES = """
    SELECT occurred_at, time_of_day, domain, key, value FROM preferences_observation
    WHERE person_id = %s AND pattern = %s AND occurred_at > %s
    ORDER BY occurred_at {order}, time_of_day {order} LIMIT %s
"""
SPELLINGS = """
    SELECT domain, key, value FROM preferences_observation
    WHERE person_id = %s AND pattern = %s AND occurred_at = %s
"""
DESCRIBED = ("valid_from", "last_seen", "confidence", "context", "slot", "domain", "key", "value")

Pattern = tuple[int, int]  # A person, and the digest of what was observed of them.


class Occurrence(NamedTuple):
    at: datetime
    time_of_day: str
    spelling: tuple[str, ...]


def observe(observations: list[Observation]) -> None:
    sql.insert(observations)
    latest = {(seen.person_id, seen.pattern): seen.pk for seen in observations}
    alike = Observation.objects.filter(person=OuterRef("person"), pattern=OuterRef("pattern"))
    often_enough = Exists(alike[inference.NEEDED - 1 :])
    for keys in sql.chunks(latest.values()):
        examples = Observation.objects.filter(often_enough, pk__in=keys).order_by("id")
        refresh(list(examples))  # It removes nothing: an import brings a habit before its events.


def withdraw(sources: Collection[int]) -> None:
    """Take back what these sources observed."""
    observations = Observation.objects.filter(source__in=sources)
    withdrawn = list(observations)
    observations.delete()
    reconsider(withdrawn)


def reconsider(observations: Iterable[Observation]) -> None:
    examples = {(seen.person_id, seen.pattern): seen for seen in observations}
    for some in sql.chunks(examples.values()):
        Assertion.objects.filter(pk__in=[habit.pk for habit in refresh(some)]).delete()


def refresh(examples: Sequence[Observation]) -> list[Assertion]:
    """Make or update the habit of each observation's pattern, and return any left unsupported."""
    known = habits_by_pattern(examples)
    supported, unsupported = [], []
    for example in examples:
        habits = known[example.person_id, example.pattern]
        current = [habit for habit in habits if not habit.ended_at]
        ends = [max(habit.ended_at, habit.last_seen) for habit in habits if habit.ended_at]
        evidence = Evidence(example, after=max(ends, default=EVER))
        if start := evidence.onset():
            habit = current.pop(0) if current else Assertion(person_id=example.person_id)
            supported.append(describe(habit, start, evidence))
        unsupported += current
    sql.update([habit for habit in supported if habit.pk], DESCRIBED)
    sql.insert([habit for habit in supported if not habit.pk])
    return unsupported


def habits_by_pattern(examples: Sequence[Observation]) -> dict[Pattern, list[Assertion]]:
    found = defaultdict(list)
    for habit in Assertion.objects.filter(
        person__in={example.person_id for example in examples},
        key_digest__in=map(digest, {example.key for example in examples}),
        value_digest__in={digest(example.value) for example in examples},
        is_habit=True,
    ).order_by("id"):
        found[habit.person_id, pattern_of(habit)].append(habit)
    return found


def pattern_of(habit: Assertion) -> int:
    return digest(habit.domain, habit.key, habit.value)


def habits_of(example: Assertion) -> QuerySet[Assertion]:
    return Assertion.objects.filter(
        person=example.person_id,
        key_digest=digest(example.key),
        value_digest=digest(example.value),
        domain=example.domain,
        is_habit=True,
    ).order_by("id")


class Evidence:
    """A pattern's oldest and newest observations. Read for each signal logged, hence plain SQL."""

    def __init__(self, example: Observation, after: datetime) -> None:
        self.pattern = [example.person_id, example.pattern]
        self.after = sql.to_column(after)
        self.newest = self.read("DESC", inference.SAMPLE)
        self.is_all_read = len(self.newest) < inference.SAMPLE

    def read(self, order: str, limit: int) -> list[Occurrence]:
        found = sql.rows(OCCURRENCES.format(order=order), [*self.pattern, self.after, limit])
        return [Occurrence(sql.from_column(row[0]), row[1], row[2:]) for row in found]

    def onset(self, limit: int = inference.SAMPLE) -> datetime | None:
        oldest = self.newest[::-1] if self.is_all_read else self.read("ASC", limit)
        start = inference.onset([seen.at for seen in oldest])
        return start if start or len(oldest) < limit else self.onset(4 * limit)

    def spelling(self, at: datetime) -> tuple[str, ...]:
        if self.is_all_read:
            return min(seen.spelling for seen in self.newest if seen.at == at)
        return min(sql.rows(SPELLINGS, [*self.pattern, sql.to_column(at)]))


def describe(habit: Assertion, start: datetime, evidence: Evidence) -> Assertion:
    sample = evidence.newest
    habit.valid_from, habit.last_seen = start, sample[0].at
    count = inference.recent_count((seen.at for seen in sample), habit.last_seen)
    habit.confidence = inference.confidence(count)
    habit.context = inference.usual_context([seen.time_of_day for seen in sample[:count]])
    habit.domain, habit.key, habit.value = evidence.spelling(start)
    habit.polarity, habit.provenance, habit.is_habit = LIKE, INFERRED, True
    return habit.digested()


def evidence_for(habit: Assertion) -> QuerySet[Observation]:
    """The observations of an inferred preference's pattern; none for any other preference."""
    seen = Observation.objects.filter(person=habit.person_id, pattern=pattern_of(habit))
    return seen if habit.is_habit else seen.none()
