"""Which preferences bear on a request."""

from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple, Protocol

import numpy as np

from longmemory.search.arrays import Ints
from longmemory.search.text.query import Query
from longmemory.search.text.words import words
from preferences.people.names import SELF, Named
from preferences.recall.ranking import Doubles
from preferences.terms import GENERAL


class Topic(NamedTuple):
    """What one preference is about."""

    terms: Ints  # of its words, and of its person's names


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

    def relevance(self, query: Query) -> Doubles:
        """Zero for a preference that the request doesn't touch. A rarer word counts for more."""
        total = np.zeros(self.count)
        for each in query.words:
            if each.is_content and len(rows := self.row[self.term == each.word.term]):
                total[rows] += each.weight * log(1 + self.count / len(rows))
        return total


def describe(row: Described, person: Named) -> Topic:
    domain = "" if row.domain == GENERAL else row.domain
    found = words(f"{names_of(person)} {domain} {row.key} {row.value}")
    terms = {term for word in found for term in (word.term, *word.parts)}
    row.topic = Topic(np.fromiter(terms, np.int64))
    return row.topic


def names_of(person: Named) -> str:
    return (
        "" if person.relation == SELF else " ".join([person.name, person.relation, *person.aliases])
    )
