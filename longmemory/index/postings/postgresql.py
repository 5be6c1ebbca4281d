"""Postings as arrays under a GIN index."""

from collections.abc import Sequence

from longmemory.core.db import sql


def create() -> None:
    sql.execute(
        'CREATE TABLE index_posting (id bigint PRIMARY KEY, tokens text[] COLLATE "C" NOT NULL)'
    )
    # Every search would have to read through a list of pending updates.
    sql.execute(
        "CREATE INDEX index_token ON index_posting USING gin (tokens) WITH (fastupdate = off)"
    )


def drop() -> None:
    sql.execute("DROP TABLE index_posting")


def add(postings: Sequence[tuple[int, str]]) -> None:
    sql.execute_many("INSERT INTO index_posting VALUES (%s, string_to_array(%s, ' '))", postings)


def remove(postings: Sequence[tuple[int, str]]) -> None:
    sql.execute("DELETE FROM index_posting WHERE id = ANY(%s)", [[entry for entry, _ in postings]])


def newest(searches: Sequence[str], ids: range, limit: int) -> list[str | None]:
    # Ordered by an expression, or the planner would walk the whole table by its primary key.
    found = sql.rows(
        """SELECT (SELECT string_agg(serial::text, ',') FROM (
                       SELECT id - %s AS serial FROM index_posting
                       WHERE tokens @> string_to_array(search.tokens, ' ')
                       ORDER BY serial DESC LIMIT %s) AS newest)
           FROM unnest(%s::text[]) WITH ORDINALITY AS search (tokens, place)
           ORDER BY search.place""",
        [ids.start, limit, list(searches)],
    )
    return [serials for (serials,) in found]


def totals(prefix: str, ids: range) -> list[tuple[str, int, int]]:
    return sql.rows(
        "SELECT token, count(*), sum(id - %s)::bigint FROM index_posting, unnest(tokens) AS token"
        " WHERE id >= %s AND id < %s AND starts_with(token, %s) GROUP BY token",
        [ids.start, ids.start, ids.stop, prefix],
    )
