"""The real settings on a SQLite that, like most outside Debian, leaves deleted bytes in place."""

import sqlite3.dbapi2

from longmemory.settings import *  # noqa: F403

usual_connect = sqlite3.dbapi2.connect


def connect(*args, **kwargs):
    connection = usual_connect(*args, **kwargs)
    connection.execute("PRAGMA secure_delete = OFF")
    return connection


sqlite3.dbapi2.connect = connect
