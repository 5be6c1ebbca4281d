"""Which entries hold each token: the one part of the index that differs between databases."""

from collections.abc import Sequence
from typing import Protocol

from django.db import connection

from longmemory.index.postings import postgresql, sqlite

Posting = tuple[int, str]  # an entry's id, and its tokens with spaces between


class Postings(Protocol):
    def create(self) -> None: ...

    def drop(self) -> None: ...

    def add(self, postings: Sequence[Posting]) -> None: ...

    def remove(self, postings: Sequence[Posting]) -> None:
        """They must be given exactly as they were added."""

    def newest(self, searches: Sequence[str], ids: range, limit: int) -> list[str | None]:
        """For each search, the serials of the last entries with all its tokens, as "7,5,2"."""

    def totals(self, prefix: str, ids: range) -> list[tuple[str, int, int]]:
        """Each of a scope's tokens, with the count of its entries and the sum of their serials."""


def postings() -> Postings:
    return sqlite if connection.vendor == "sqlite" else postgresql
