"""Failures of storage, told as what is wrong and what to do about it."""

import errno
import sqlite3

from django import db

from longmemory.core.errors import Unavailable

FULL = "The data folder's disk is full. Free some space, then try again."
READ_ONLY = "The data folder is read-only or missing. Check its mount and its permissions."
DISK = "The data folder's disk refused a read or a write. It may be full, over quota or failing."
LOCKED = "Another program holds the database's lock. Try again when it has finished."
DAMAGED = "The database is damaged. `longmemory verify` says where; restore a backup to mend it."
UNREACHABLE = "The database can't be reached, or can't serve this now. Try again shortly."

BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: READ_ONLY,
    sqlite3.SQLITE_IOERR: DISK,
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_PROTOCOL: LOCKED,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
}
BY_SQLSTATE = {
    "53100": "The database's disk is full. Free some space, then try again.",
    "25006": "The database is read-only. Point LM_DATABASE_URL at the primary.",
    "XX001": DAMAGED,
    "XX002": DAMAGED,
}
BY_ERRNO: dict[int | None, str] = {
    errno.ENOSPC: "The disk is full. Free some space, then try again.",
    errno.EDQUOT: DISK,
    errno.EFBIG: DISK,
    errno.EIO: DISK,
}


def storage_fault(error: BaseException) -> Unavailable | None:
    """The 503 for an error, unless it is a mistake of ours."""
    cause = explain(error)
    return Unavailable(cause) if cause else None


def lost_its_parent(error: BaseException) -> bool:
    """Whether a write named a row that another had just deleted."""
    codes = (getattr(error.__cause__, name, None) for name in ("sqlite_errorname", "sqlstate"))
    return not {"SQLITE_CONSTRAINT_FOREIGNKEY", "23503"}.isdisjoint(codes)


def explain(error: BaseException) -> str | None:
    if isinstance(error, OSError):
        return BY_ERRNO.get(error.errno)
    driver_error = error.__cause__ if isinstance(error, db.Error) else error
    if isinstance(driver_error, sqlite3.Error):
        if code := getattr(driver_error, "sqlite_errorcode", None):
            return BY_SQLITE_CODE.get(code & 0xFF)  # The rest of it is the extended code.
        return DAMAGED if str(driver_error).startswith("Could not decode") else None
    known = BY_SQLSTATE.get(getattr(driver_error, "sqlstate", ""))
    return known or (UNREACHABLE if isinstance(error, db.OperationalError) else None)
