"""The preferences in force at a moment. Every search runs this, hence the plain SQL."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import starmap
from typing import Any, NamedTuple

import orjson

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.search.text.query import Query
from longmemory.search.text.words import words
from preferences.assertions import contexts
from preferences.assertions.precedence import deduplicate, in_force
from preferences.people import names
from preferences.recall import lines, ranking
from preferences.terms import GENERAL, RULE

PEOPLE = """
    SELECT id, public_id, name, relation, aliases FROM preferences_person
    WHERE owner_id = %s ORDER BY id
"""
CURRENT = """
    SELECT public_id, person_id, domain, key, value, polarity, provenance, confidence, context,
        replace, slot, key_digest, value_digest, valid_until, last_seen
    FROM preferences_assertion
    WHERE id IN (
        SELECT id FROM preferences_assertion WHERE person_id IN ({people}) AND ended_at IS NULL
        UNION ALL
        SELECT id FROM preferences_assertion WHERE person_id IN ({people}) AND ended_at > %s
    ) AND valid_from <= %s AND (valid_until IS NULL OR valid_until >= %s)
    ORDER BY valid_from DESC, id DESC
"""


class Someone(NamedTuple):
    pk: int
    public_id: str
    name: str
    relation: str
    aliases: list[str]


@dataclass(slots=True)
class Row:
    public_id: str
    person_id: int
    domain: str
    key: str
    value: str
    polarity: str
    provenance: str
    confidence: float
    context: Any
    replace: bool
    slot: int
    key_digest: int
    value_digest: int
    valid_until: datetime | None
    last_seen: datetime


@dataclass
class Recall:
    heading: str
    rule_lines: list[str] = field(default_factory=list)
    other_lines: list[str] = field(default_factory=list)
    preferences: list[dict[str, Any]] = field(default_factory=list)
    persons: list[dict[str, Any]] = field(default_factory=list)  # The same ones, by person.
    unresolved: list[dict[str, Any]] = field(default_factory=list)


def recall(
    *,
    owner_id: int | None,
    at: datetime,
    persons: Sequence[str],
    domains: Sequence[str] | None = None,
    location: str | None = None,
    occasion: str | None = None,
    max_per_person: int = 12,
    query: Query | None = None,
) -> Recall:
    """`at` is in the zone or offset that decides the time of day."""
    answer = Recall(lines.heading(at))
    chosen, answer.unresolved = choose(read_people(owner_id), persons)
    if chosen:
        holding = contexts.circumstances(at, location or "", occasion or "")
        rows = read_current([person.pk for _, person in chosen], at, domains, holding)
        instant = at.astimezone(UTC)
        ranked = rank(deduplicate(in_force(rows, instant)), instant, max_per_person, query)
        present(answer, chosen, ranked, at)
    return answer


def read_people(owner_id: int | None) -> list[Someone]:
    found = [] if owner_id is None else sql.rows(PEOPLE, [owner_id])
    return [Someone._make((*row[:-1], orjson.loads(row[-1]))) for row in found]


def choose(
    people: list[Someone], references: Sequence[str]
) -> tuple[list[tuple[str, Someone]], list[dict[str, Any]]]:
    """Each person meant, once, with the reference to them; and the references that fail."""
    chosen: dict[int, tuple[str, Someone]] = {}
    unresolved = []
    specific = [reference for reference in dict.fromkeys(references) if reference != names.EVERYONE]
    directory = names.Directory(people if specific else [])
    for reference in specific:
        candidates = directory.candidates(reference)
        if len(candidates) == 1:
            chosen.setdefault(candidates[0].pk, (reference, candidates[0]))
        elif names.handle(reference) != names.SELF:
            unresolved.append(names.unresolved(reference, candidates))
    for person in people if names.EVERYONE in references else []:
        reference = names.SELF if person.relation == names.SELF else person.name
        chosen.setdefault(person.pk, (reference, person))
    return list(chosen.values()), unresolved


def read_current(
    people: list[int], at: datetime, domains: Sequence[str] | None, holding: set[tuple[str, str]]
) -> list[Row]:
    """What is valid at that time and fits the occasion, newest first."""
    statement = CURRENT.format(people=sql.marks(people))
    wanted = {GENERAL, *domains} if domains else None
    rows = []
    for row in starmap(Row, sql.rows(statement, [*people, *people, *[sql.to_column(at)] * 3])):
        if wanted and row.domain not in wanted:
            continue
        row.context = orjson.loads(row.context)
        if not row.context or contexts.applies(row.context, holding):
            row.valid_until = row.valid_until and sql.from_column(row.valid_until)
            row.last_seen = sql.from_column(row.last_seen)
            rows.append(row)
    return rows


def rank(
    rows: list[Row], at: datetime, max_per_person: int, query: Query | None
) -> list[tuple[float, Row]]:
    """Rules first, then by score. Rules count towards a person's limit, but all are kept.

    Past the limit, as many again are kept of those that share a word with the query.
    """
    scored = [(ranking.score(row, at, len(row.context)), row) for row in rows]
    scored.sort(key=lambda pair: (pair[1].polarity != RULE, -pair[0], pair[1].key, pair[1].value))
    taken: dict[int, int] = defaultdict(int)
    extra: dict[int, int] = defaultdict(int)
    kept = []
    for score, row in scored:
        if row.polarity == RULE or taken[row.person_id] < max_per_person:
            taken[row.person_id] += 1
            kept.append((score, row))
        elif query and extra[row.person_id] < max_per_person and asks_about(query, row):
            extra[row.person_id] += 1
            kept.append((score, row))
    return kept


def asks_about(query: Query, row: Row) -> bool:
    terms = {word.term for word in words(f"{row.key.replace('_', ' ')} {row.value}")}
    return any(each.is_content and each.word.term in terms for each in query.words)


def present(
    answer: Recall, chosen: list[tuple[str, Someone]], ranked: list[tuple[float, Row]], at: datetime
) -> None:
    entries: dict[int, dict[str, Any]] = {
        person.pk: {"ref": reference, "person": names.brief(person), "assertions": []}
        for reference, person in chosen
    }
    labels = {person.pk: lines.speaker(names.label(person)) for _, person in chosen}
    answer.persons = list(entries.values())
    for score, row in ranked:
        entry = entries[row.person_id]
        preference = as_result(row, entry["person"], score, at)
        entry["assertions"].append(preference)
        answer.preferences.append(preference)
        block = answer.rule_lines if row.polarity == RULE else answer.other_lines
        block.append(lines.line(labels[row.person_id], row, at.tzinfo))


def as_result(row: Row, person: dict[str, str], score: float, at: datetime) -> dict[str, Any]:
    return {
        "id": row.public_id,
        "person": person,
        "domain": row.domain,
        "key": row.key,
        "value": row.value,
        "polarity": row.polarity,
        "provenance": row.provenance,
        "context": row.context,
        "valid_until": row.valid_until and clock.stamp(row.valid_until),
        "score": round(score, 4),
        "effective_confidence": round(ranking.effective_confidence(row, at), 4),
    }
