"""Django's own commands write under the same lock as our services, and as durably."""

import sqlite3
from contextlib import closing
from io import StringIO
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, transaction

from longmemory.core.db import locks, sql
from longmemory.core.models import ScrubRequest

pytestmark = [pytest.mark.sqlite, pytest.mark.django_db(transaction=True)]


def is_locked():
    with Path(f"{connection.settings_dict['NAME']}-writer").open("ab") as file:
        return not locks.try_lock(file)


@pytest.mark.parametrize(
    "command",
    [
        ["createsuperuser", "--noinput", "--username=sam", "--email=sam@example.com"],
        ["clearsessions"],
        ["flush", "--noinput"],
    ],
    ids=lambda command: command[0],
)
def test_a_command_writes_only_under_the_lock(command):
    locked = []

    def watch(statement):
        if statement.startswith(("INSERT", "UPDATE", "DELETE", "COMMIT")):
            locked.append(is_locked())

    connection.ensure_connection()
    connection.connection.set_trace_callback(watch)
    try:
        call_command(*command, stdout=StringIO())
    finally:
        connection.connection.set_trace_callback(None)
    assert set(locked) == {True}
    assert not is_locked()


def test_a_lone_insert_has_committed_when_the_lock_is_released():
    seen = []

    def count_afterwards(execute, *args):
        execute(*args)
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
            seen.extend(other.execute("SELECT count(*) FROM core_scrubrequest"))

    with connection.execute_wrapper(count_afterwards):
        assert ScrubRequest.objects.create().pk
    assert seen == [(1,)]


def test_a_failed_transaction_releases_the_lock():
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        User.objects.create(username="sam")
        assert is_locked()
        raise ZeroDivisionError
    assert not is_locked()


def test_a_commit_is_flushed_from_the_drives_cache():
    assert (sql.row("PRAGMA synchronous"), sql.row("PRAGMA fullfsync")) == ((2,), (1,))
