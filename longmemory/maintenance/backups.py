"""A backup is a ZIP of the database and the secret key, so its checksums travel with it."""

import os
import shutil
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import OperationalError, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from longmemory.config import SECRET_FILE
from longmemory.core.db.databases import SQLITE_FILE
from longmemory.core.db.locks import claim_folder
from longmemory.core.db.schema import refuse_newer, require_data
from longmemory.core.errors import Conflict, Invalid, Refused
from longmemory.maintenance import deletion, registry
from longmemory.maintenance.files import database_file
from longmemory.maintenance.sqlite.log import Log
from longmemory.maintenance.sqlite.scrubber import connect
from longmemory.maintenance.upgrading import is_up_to_date


def back_up(*, target: Path) -> None:
    """The file appears only once it is whole, checked and on the disk."""
    require_sqlite("pg_dump")
    require_data()
    if target.exists():
        raise Conflict(f"{target} exists, and a backup overwrites nothing. Choose another name.")
    if is_up_to_date():  # This code can't delete an older version's rows.
        deletion.finish(registry.pending_deletions)
    with workspace(target.parent) as folder:
        copy_database(connections["default"], folder / SQLITE_FILE)
        check_database(folder / SQLITE_FILE)
        with zipfile.ZipFile(folder / "backup", "w") as archive:
            archive.writestr(SECRET_FILE, settings.SECRET_KEY)
            archive.write(folder / SQLITE_FILE, SQLITE_FILE)
        with opened(folder / "backup") as archive:
            if archive.testzip():
                raise Refused(f"The backup did not read back as written. Check {target.parent}.")
        publish(folder / "backup", target)


def restore(*, source: Path) -> None:
    require_sqlite("pg_restore")
    data_dir = settings.CONFIG.data_dir
    claim_folder(data_dir)
    if database_file().exists() or Log(database_file()).path.exists():
        raise Conflict(
            f"{data_dir} already holds data, and a restore overwrites nothing. "
            "Choose an empty folder with --data-dir."
        )
    with workspace(data_dir) as folder:
        unpack(source, folder)
        check_database(folder / SQLITE_FILE)
        if settings.CONFIG.secret_key not in ("", (folder / SECRET_FILE).read_text()):
            raise Refused("LM_SECRET_KEY is not the key that this backup was made with. Unset it.")
        # The secret first: until the database is there, the restore can be run again.
        publish(folder / SECRET_FILE, data_dir / SECRET_FILE)
        publish(folder / SQLITE_FILE, database_file())


def require_sqlite(tool: str) -> None:
    if connection.vendor != "sqlite":
        raise Refused(f"The data is in PostgreSQL: use {tool}, and keep LM_SECRET_KEY with it.")


@contextmanager
def workspace(parent: Path) -> Iterator[Path]:
    """Beside the result, so that a rename can put it in place."""
    try:
        with tempfile.TemporaryDirectory(prefix="unfinished-", dir=parent) as folder:
            yield Path(folder).absolute()
    except OSError as error:
        raise Refused(f"Can't write to {parent}: {error.strerror}.") from error


def copy_database(source: BaseDatabaseWrapper, target: Path) -> None:
    """One moment's rows, while writers go on. A copy of the pages would include deleted text."""
    try:
        with source.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(target)])
    except OperationalError as error:
        raise Refused(f"Can't copy the database to {target.parents[1]}: {error}.") from error


def check_database(database: Path) -> None:
    with connect(database) as copy:
        try:
            (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
            applied = copy.execute("SELECT app, name FROM django_migrations").fetchall()
        except sqlite3.DatabaseError as error:
            verdict = str(error)
    if verdict != "ok":
        raise Refused(f"The database is damaged: {' '.join(verdict.split())}")
    refuse_newer(applied)


@contextmanager
def opened(backup: Path) -> Iterator[zipfile.ZipFile]:
    try:
        file = backup.open("rb")
    except OSError as error:
        raise Invalid(f"Can't read {backup}: {error.strerror}.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            yield archive
    except (zipfile.BadZipFile, KeyError, EOFError, NotImplementedError) as error:
        raise Invalid(f"{backup} is damaged, or is not a LongMemory backup.") from error


def unpack(backup: Path, folder: Path) -> None:
    with opened(backup) as archive:
        for name in SECRET_FILE, SQLITE_FILE:
            with archive.open(name) as packed, (folder / name).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)


def publish(draft: Path, target: Path) -> None:
    sync(draft)
    draft.replace(target)
    sync(target.parent)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
