"""Telling every worker that what it has cached of an owner is out of date."""

from secrets import randbits

from longmemory.core.db import sql

READ = "SELECT number FROM preferences_revision WHERE owner_id = %s"
RENEW = """
    INSERT INTO preferences_revision (owner_id, number) VALUES (%s, %s)
    ON CONFLICT (owner_id) DO UPDATE SET number = excluded.number
"""


def current(owner_id: int) -> int | None:
    """None for an owner who never had a person or an event."""
    found = sql.row(READ, [owner_id])
    return found[0] if found else None


def renew(owner_id: int) -> None:
    """Call it in every write. A counter would repeat a number after a restore or a rollback."""
    sql.execute(RENEW, [owner_id, randbits(63)])
