"""Postings in FTS5, which keeps neither the tokens' order nor a copy of them."""

from collections.abc import Sequence

import orjson

from longmemory.core.db import sql


def create() -> None:
    sql.execute(
        "CREATE VIRTUAL TABLE index_posting USING"
        " fts5(tokens, content='', columnsize=0, detail=none, tokenize=ascii)"
    )
    sql.execute("CREATE VIRTUAL TABLE index_token USING fts5vocab(index_posting, instance)")


def drop() -> None:
    sql.execute("DROP TABLE index_token")
    sql.execute("DROP TABLE index_posting")


def add(postings: Sequence[tuple[int, str]]) -> None:
    sql.execute_many("INSERT INTO index_posting (rowid, tokens) VALUES (%s, %s)", postings)


def remove(postings: Sequence[tuple[int, str]]) -> None:
    sql.execute_many(
        "INSERT INTO index_posting (index_posting, rowid, tokens) VALUES ('delete', %s, %s)",
        postings,
    )


def newest(searches: Sequence[str], ids: range, limit: int) -> list[str | None]:
    found = sql.rows(
        """SELECT (SELECT group_concat(rowid - %s) FROM (
                       SELECT rowid FROM index_posting WHERE index_posting MATCH search.value
                       ORDER BY rowid DESC LIMIT %s))
           FROM json_each(%s) AS search ORDER BY search.key""",
        [ids.start, limit, orjson.dumps(searches).decode()],
    )
    return [serials for (serials,) in found]


def totals(prefix: str, ids: range) -> list[tuple[str, int, int]]:
    return sql.rows(
        "SELECT term, count(*), sum(doc - %s) FROM index_token"
        " WHERE term >= %s AND term < %s GROUP BY term",
        [ids.start, prefix, f"{prefix}z"],
    )
