"""An owner's people and the preferences in force, read once for many searches."""

from collections import OrderedDict
from dataclasses import dataclass
from datetime import datetime
from math import inf
from operator import attrgetter
from threading import Lock
from typing import Any, NamedTuple

import orjson
from django.utils.functional import cached_property

from longmemory.core.db import sql
from preferences import revisions
from preferences.assertions.precedence import in_force
from preferences.people import names
from preferences.recall.ranking import Scorer, fades_at
from preferences.recall.relevance import Topic, Topics

CACHE_BYTES = 24_000_000
# What an owner, a person or preference, and a character of its text take in memory, roughly.
OWNER_BYTES, ROW_BYTES, CHARACTER_BYTES = 5000, 2400, 6

PEOPLE = """
    SELECT id, public_id, name, relation, aliases FROM preferences_person
    WHERE owner_id = %s ORDER BY id
"""
LIVE = """
    WITH people AS (SELECT id FROM preferences_person WHERE owner_id = %s)
    SELECT public_id, person_id, domain, key, value, polarity, provenance, confidence, context,
        replace, slot, key_digest, value_digest, valid_from, valid_until, last_seen, ended_at
    FROM preferences_assertion
    WHERE id IN (
        SELECT a.id FROM people p JOIN preferences_assertion a ON a.person_id = p.id
        WHERE ended_at IS NULL
        UNION ALL
        SELECT a.id FROM people p JOIN preferences_assertion a ON a.person_id = p.id
        WHERE ended_at > %s
    ) AND (valid_until IS NULL OR valid_until >= %s)
    ORDER BY valid_from DESC, id DESC
"""


class Someone(NamedTuple):
    pk: int
    public_id: str
    name: str
    relation: str
    aliases: list[str]


@dataclass(slots=True, eq=False)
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
    valid_from: datetime
    valid_until: datetime | None
    last_seen: datetime
    ended_at: datetime | None
    # Each is made when it is first needed.
    topic: Topic | None = None
    line: str = ""
    result: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        self.context = orjson.loads(self.context)
        self.valid_from, self.last_seen = map(sql.from_column, (self.valid_from, self.last_seen))
        self.valid_until = self.valid_until and sql.from_column(self.valid_until)
        self.ended_at = self.ended_at and sql.from_column(self.ended_at)

    def next_change(self, at: datetime) -> float:
        """When it next begins, ends or fades, in epoch seconds."""
        if self.valid_from > at:
            return self.valid_from.timestamp()
        ends = [end.timestamp() for end in (self.valid_until, self.ended_at) if end]
        return min([*ends, fades if (fades := fades_at(self)) >= at.timestamp() else inf])


class Snapshot:
    """Holds from `at` until the owner's next write, or until a preference begins or ends."""

    def __init__(self, owner_id: int, revision: int, at: datetime, last: "Snapshot | None") -> None:
        self.revision, self.since = revision, at.timestamp()
        self.people = {
            pk: Someone(pk, public_id, name, relation, orjson.loads(aliases))
            for pk, public_id, name, relation, aliases in sql.rows(PEOPLE, [owner_id])
        }
        # A write changes few rows, so the others are kept with what was made of them.
        known = (
            last.live
            if last and all(self.people.get(pk) == was for pk, was in last.people.items())
            else {}
        )
        stored = sql.rows(LIVE, [owner_id, *[sql.to_column(at)] * 2])
        self.live: dict[tuple, Row] = {each: known.get(each) or Row(*each) for each in stored}
        live = self.live.values()
        self.until = min((row.next_change(at) for row in live), default=inf)
        self.newest_first = in_force([row for row in live if row.valid_from <= at], at)
        self.rows = sorted(self.newest_first, key=attrgetter("key", "value"))
        self.scorer = Scorer(self.rows, [len(row.context) for row in self.rows])
        self.selections: dict[object, Any] = {}
        characters = sum(len(row.key) + len(row.value) for row in live)
        rows = len(live) + len(self.people)
        self.size = OWNER_BYTES + ROW_BYTES * rows + CHARACTER_BYTES * characters

    @cached_property
    def directory(self) -> names.Directory[Someone]:
        return names.Directory(self.people.values())

    @cached_property
    def topics(self) -> Topics:
        return Topics(self.rows, self.people)


class Cache:
    """The snapshots that this worker used last."""

    def __init__(self) -> None:
        self.snapshots: OrderedDict[int, Snapshot] = OrderedDict()
        self.size, self.lock = 0, Lock()

    def get(self, owner_id: int, at: datetime) -> Snapshot | None:
        """None if the owner never had a person or an event. Call it in a read transaction."""
        if (revision := revisions.current(owner_id)) is None:
            return None
        held = self.snapshots.get(owner_id)
        if not (held and held.revision == revision and held.since <= at.timestamp() < held.until):
            held = Snapshot(owner_id, revision, at, held)
        with self.lock:
            replaced = self.snapshots.pop(owner_id, None)
            self.snapshots[owner_id] = held
            self.size += held.size - (replaced.size if replaced else 0)
            while self.size > CACHE_BYTES and len(self.snapshots) > 1:
                self.size -= self.snapshots.popitem(last=False)[1].size
        return held


cache = Cache()
