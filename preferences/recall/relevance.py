"""Which preferences bear on a request."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import log
from typing import Protocol

import numpy as np

from longmemory.search.text.query import Query
from longmemory.search.text.words import words
from preferences.people.names import SELF, Named
from preferences.recall.ranking import Doubles
from preferences.terms import GENERAL


class Described(Protocol):
    @property
    def person_id(self) -> int: ...
    @property
    def domain(self) -> str: ...
    @property
    def key(self) -> str: ...
    @property
    def value(self) -> str: ...


class Topics:
    """What each of some preferences is about."""

    def __init__(self, rows: Sequence[Described], people: Mapping[int, Named]) -> None:
        self.count = len(rows)
        called = {pk: terms_of(names_of(person)) for pk, person in people.items()}
        holders = defaultdict(list)
        for number, row in enumerate(rows):
            domain = "" if row.domain == GENERAL else row.domain
            for term in terms_of(f"{domain} {row.key} {row.value}") | called[row.person_id]:
                holders[term].append(number)
        self.holders = dict(holders)

    def relevance(self, query: Query) -> Doubles:
        """Zero for a preference that the request doesn't touch. A rarer word counts for more."""
        total = np.zeros(self.count)
        for each in query.words:
            if each.is_content and (rows := self.holders.get(each.word.term)):
                total[rows] += each.weight * log(1 + self.count / len(rows))
        return total


def names_of(person: Named) -> str:
    return (
        "" if person.relation == SELF else " ".join([person.name, person.relation, *person.aliases])
    )


def terms_of(text: str) -> set[int]:
    return {term for word in words(text) for term in (word.term, *word.parts)}
