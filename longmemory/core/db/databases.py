"""Django's settings for each of the two databases."""

from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

SQLITE_FILE = "longmemory.sqlite3"
# libpq's, for a host that has vanished. The URL may set others.
NETWORK_TIMEOUTS = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
}


def sqlite(data_dir: Path) -> dict[str, Any]:
    return {
        "ENGINE": "longmemory.core.db.sqlite",
        "NAME": data_dir / SQLITE_FILE,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A deferred transaction fails at once on a conflict, whatever the timeout.
            "transaction_mode": "IMMEDIATE",
            "timeout": 10,
            "cached_statements": 512,
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"
                "PRAGMA temp_store=MEMORY;"
                # Housekeeping checkpoints sooner, noting the pages that an erasure has to scrub.
                "PRAGMA wal_autocheckpoint=10000;"
                "PRAGMA fullfsync=ON"  # On macOS, a plain fsync leaves data in the drive's cache.
            ),
        },
    }


def postgres(url: str) -> dict[str, Any]:
    parameters = parse_url(url)
    from psycopg import IsolationLevel

    from longmemory.core.db.postgres.silence import Connection

    # A short reconnect_timeout keeps the pool's back-off short, so it is back when the server is.
    pool = {"min_size": 1, "max_size": 32, "timeout": 10, "reconnect_timeout": 3}
    return {
        "ENGINE": "longmemory.core.db.postgres",
        "NAME": parameters.pop("dbname"),
        "OPTIONS": {
            **NETWORK_TIMEOUTS,
            **parameters,
            "pool": pool | {"connection_class": Connection},
            # A write reads after it has its lock, and must see what the last holder committed.
            "isolation_level": IsolationLevel.READ_COMMITTED,
        },
    }


def parse_url(url: str) -> dict[str, Any]:
    try:
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        raise ImproperlyConfigured(
            "LM_DATABASE_URL needs the PostgreSQL driver: install longmemory-server[postgres]."
        ) from None
    # The message doesn't quote the URL, which may hold a password.
    malformed = ImproperlyConfigured(
        "LM_DATABASE_URL must look like postgresql://user:password@host:5432/database."
    )
    try:
        parameters = conninfo_to_dict(url)
    except ProgrammingError:
        raise malformed from None
    if "dbname" not in parameters:
        raise malformed
    return parameters
