"""Which preferences bear on a request."""

from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple, Protocol

import numpy as np

from longmemory.search.arrays import Floats, Ints
from longmemory.search.text import vectors
from longmemory.search.text.query import Query
from longmemory.search.text.words import words
from longmemory.search.understanding.classifier import judge
from preferences.people.names import SELF, Named
from preferences.recall.ranking import Doubles
from preferences.terms import GENERAL

# A request depends on a preference if their areas overlap this much, and nearly as much as any do.
MIN_OVERLAP, NEAR_BEST = 0.6, 0.85


class Topic(NamedTuple):
    """What one preference is about."""

    terms: Ints  # of its words, and of its person's names
    areas: Floats  # how much it is about each area of life


class Described(Protocol):
    topic: Topic | None

    @property
    def person_id(self) -> int: ...
    @property
    def domain(self) -> str: ...
    @property
    def key(self) -> str: ...
    @property
    def value(self) -> str: ...


class Topics:
    """Those of an owner's preferences, side by side: preference `row` has `term`."""

    def __init__(self, rows: Sequence[Described], people: Mapping[int, Named]) -> None:
        topics = [row.topic or describe(row, people[row.person_id]) for row in rows]
        self.count = len(topics)
        self.term = np.concatenate([topic.terms for topic in topics])
        self.row = np.arange(self.count).repeat([len(topic.terms) for topic in topics])
        self.areas = np.array([topic.areas for topic in topics])

    def dependence(self, query: Query) -> Doubles:
        """By areas of life: "find a plumber near me" depends on a home city."""
        odds, _, depends_on = query.judgement
        if odds.foreign > 0 or odds.personal < 0:
            return np.zeros(self.count)
        overlap = (self.areas @ depends_on).astype(np.float64)
        return np.where(overlap >= max(MIN_OVERLAP, NEAR_BEST * overlap.max()), overlap, 0)

    def relevance(self, query: Query) -> Doubles:
        """Zero for a preference that the request doesn't touch. A rarer word counts for more."""
        total = self.dependence(query)
        for each in query.words:
            if each.is_content and len(rows := self.row[self.term == each.word.term]):
                total[rows] += each.weight * log(1 + self.count / len(rows))
        return total


def describe(row: Described, person: Named) -> Topic:
    domain = "" if row.domain == GENERAL else row.domain
    text = f"{domain} {row.key.replace('_', ' ')}: {row.value}".strip()
    found, pieces = words(text), vectors.pieces(text.lower())
    terms = {term for word in found + words(names_of(person)) for term in (word.term, *word.parts)}
    areas = judge(pieces, vectors.of_text(pieces), found).about
    row.topic = Topic(np.fromiter(terms, np.int64), areas)
    return row.topic


def names_of(person: Named) -> str:
    return (
        "" if person.relation == SELF else " ".join([person.name, person.relation, *person.aliases])
    )
