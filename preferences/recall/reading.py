"""The preferences in force at a moment, ranked for a request."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np

from longmemory.core import clock
from longmemory.core.prompt import CHARS_PER_TOKEN
from longmemory.search.arrays import Ints, Mask
from longmemory.search.text.query import Query
from preferences.assertions import contexts
from preferences.assertions.precedence import deduplicate
from preferences.people import names
from preferences.recall import lines
from preferences.recall.snapshots import Row, Snapshot, Someone, cache
from preferences.terms import GENERAL, RULE

MAX_RESULTS = 200  # Besides rules, where no `max_per_person` is given.
MAX_SELECTIONS = 8


@dataclass
class Recall:
    """Each line is one preference, and each list has the best first."""

    heading: str
    rule_lines: list[str] = field(default_factory=list)
    relevant_lines: list[str] = field(default_factory=list)  # Those that bear on the query.
    other_lines: list[str] = field(default_factory=list)
    omitted: int = 0  # How many are in force and in none of those lists.
    preferences: list[dict[str, Any]] = field(default_factory=list)
    chosen: list[tuple[str, Someone]] = field(default_factory=list)
    unresolved: list[dict[str, Any]] = field(default_factory=list)
    is_known: bool = False  # False if the owner never had a person or an event.

    @property
    def persons(self) -> list[dict[str, Any]]:
        """The preferences by person."""
        entries: dict[str, dict[str, Any]] = {
            person.public_id: {"ref": reference, "person": names.brief(person), "assertions": []}
            for reference, person in self.chosen
        }
        for preference in self.preferences:
            entries[preference["person"]["id"]]["assertions"].append(preference)
        return list(entries.values())


class Selection(NamedTuple):
    """The rows of a snapshot that a request's people, domains and circumstances leave."""

    numbers: Ints
    is_rule: Mask
    person_ids: Ints
    lengths: Ints  # No line is shorter.


def recall(
    *,
    owner_id: int | None,
    at: datetime,
    persons: Sequence[str],
    domains: Sequence[str] | None = None,
    location: str | None = None,
    occasion: str | None = None,
    max_per_person: int | None = None,
    token_budget: int = 2000,
    query: Query | None = None,
) -> Recall:
    """Call it in a read transaction. `at` is in the zone that decides the time of day.

    It offers more lines than fit `token_budget`, but not all of thousands.
    """
    answer = Recall(lines.heading(at))
    snapshot = cache.get(owner_id, at.astimezone(UTC)) if owner_id else None
    answer.is_known = snapshot is not None
    answer.chosen, answer.unresolved = choose(snapshot, persons)
    if not (snapshot and snapshot.rows and answer.chosen):
        return answer
    holding = contexts.circumstances(at, location or "", occasion or "")
    chosen = frozenset(person.pk for _, person in answer.chosen)
    selection = select(snapshot, chosen, frozenset(domains or ()), frozenset(holding))
    scores, confidences = snapshot.scorer.at(at)
    relevance = snapshot.topics.relevance(query) if query else np.zeros(len(scores))
    numbers, is_rule = selection.numbers, selection.is_rule
    order = np.lexsort((-scores[numbers], -relevance[numbers] * ~is_rule, ~is_rule))
    if max_per_person is not None:
        order = order[
            is_rule[order] | (places_in_group(selection.person_ids[order]) < max_per_person)
        ]
    rules = np.count_nonzero(is_rule)

    listed = numbers[order if max_per_person is not None else order[: rules + MAX_RESULTS]]
    figures = (column[listed].round(4).tolist() for column in (scores, confidences))
    answer.preferences = [
        {**result(snapshot, snapshot.rows[number]), "score": score, "effective_confidence": sure}
        for number, score, sure in zip(listed.tolist(), *figures, strict=True)
    ]

    others = order[rules:]
    offered = numbers[others[within_budget(selection.lengths[others], token_budget)]]
    relevant = np.count_nonzero(relevance[offered])
    answer.rule_lines, answer.relevant_lines, answer.other_lines = (
        [line(snapshot, snapshot.rows[number], at) for number in some.tolist()]
        for some in (listed[:rules], offered[:relevant], offered[relevant:])
    )
    answer.omitted = int(len(numbers) - rules - len(offered))
    return answer


def choose(
    snapshot: Snapshot | None, references: Sequence[str]
) -> tuple[list[tuple[str, Someone]], list[dict[str, Any]]]:
    """Each person meant, once, with the reference to them; and the references that fail."""
    chosen: dict[int, tuple[str, Someone]] = {}
    unresolved = []
    specific = [reference for reference in dict.fromkeys(references) if reference != names.EVERYONE]
    for reference in specific:
        candidates = snapshot.directory.candidates(reference) if snapshot else []
        if len(candidates) == 1:
            chosen.setdefault(candidates[0].pk, (reference, candidates[0]))
        elif names.handle(reference) != names.SELF:
            unresolved.append(names.unresolved(reference, candidates))
    for person in snapshot.people.values() if snapshot and names.EVERYONE in references else []:
        reference = names.SELF if person.relation == names.SELF else person.name
        chosen.setdefault(person.pk, (reference, person))
    return list(chosen.values()), unresolved


def select(
    snapshot: Snapshot,
    people: frozenset[int],
    domains: frozenset[str],
    holding: frozenset[tuple[str, str]],
) -> Selection:
    key = people, domains, holding
    if selection := snapshot.selections.get(key):
        return Selection._make(selection)
    fitting = [
        row
        for row in snapshot.newest_first
        if row.person_id in people
        and (not domains or row.domain in domains or row.domain == GENERAL)
        and (not row.context or contexts.applies(row.context, holding))
    ]
    kept = set(deduplicate(fitting))
    columns = [
        (number, row.polarity == RULE, row.person_id, len(row.key) + len(row.value) + lines.MARKUP)
        for number, row in enumerate(snapshot.rows)
        if row in kept
    ]
    numbers, is_rule, person_ids, lengths = np.array(columns, np.int64).reshape(-1, 4).T
    if len(snapshot.selections) >= MAX_SELECTIONS:
        snapshot.selections.clear()
    snapshot.selections[key] = selection = Selection(numbers, is_rule > 0, person_ids, lengths)
    return selection


def places_in_group(groups: Ints) -> Ints:
    """For each item, how many of its group come before it."""
    by_group = groups.argsort(kind="stable")
    places = np.empty_like(by_group)
    places[by_group] = np.arange(len(groups)) - groups[by_group].searchsorted(groups[by_group])
    return places


def within_budget(lengths: Ints, token_budget: int) -> Mask:
    """The first lines, up to twice the budget so that one which doesn't fit can be skipped."""
    room = token_budget * CHARS_PER_TOKEN
    fits = lengths <= room
    return fits & ((lengths * fits).cumsum() <= 2 * room)


def line(snapshot: Snapshot, row: Row, at: datetime) -> str:
    if row.line:
        return row.line
    text = lines.line(lines.speaker(names.label(snapshot.people[row.person_id])), row, at.tzinfo)
    if not row.valid_until:  # An end is shown in the request's zone.
        row.line = text
    return text


def result(snapshot: Snapshot, row: Row) -> dict[str, Any]:
    row.result = row.result or {
        "id": row.public_id,
        "person": names.brief(snapshot.people[row.person_id]),
        "domain": row.domain,
        "key": row.key,
        "value": row.value,
        "polarity": row.polarity,
        "provenance": row.provenance,
        "context": row.context,
        "valid_until": row.valid_until and clock.stamp(row.valid_until),
    }
    return row.result
