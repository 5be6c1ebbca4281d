"""Wiping stale cells out of SQLite's pages."""

import random
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from longmemory.core.db.locks import writer_lock
from longmemory.maintenance import pages
from tests.maintenance.tools import traces
from tests.servers import ROOT

pytestmark = pytest.mark.sqlite

GONE = r"gone\d+"


@pytest.fixture
def database(tmp_path):
    """Rows that have changed pages many times, of which half are then deleted."""
    chance = random.Random(1)
    with closing(sqlite3.connect(tmp_path / "db", check_same_thread=False)) as connection:
        connection.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; PRAGMA synchronous=OFF;"
            "CREATE TABLE notes (id INTEGER PRIMARY KEY, text); CREATE INDEX texts ON notes (text)"
        )
        for number in chance.sample(range(6000), 6000):
            text = f"{chance.choice(['gone', 'kept'])}{number} ".ljust(
                chance.choice([20, 300, 6000])
            )
            connection.execute("INSERT INTO notes VALUES (?, ?)", [number, text])
        connection.execute("DELETE FROM notes WHERE text LIKE 'gone%'")
        connection.commit()
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        assert traces(tmp_path, GONE), "secure_delete and a checkpoint alone leave some"
        yield connection


def scrub(folder, pages_a_turn=10_000):
    program = (
        "from longmemory.maintenance import pages; import pathlib, sys;"
        f"pages.PAGES_A_TURN = {pages_a_turn}; pages.scrub(pathlib.Path(sys.argv[1]))"
    )
    command = [sys.executable, "-c", program, folder / "db"]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr


def is_sound(database):
    return database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("pages_a_turn", [10_000, 50])
def test_stale_cells_go_and_rows_stay(database, tmp_path, pages_a_turn):
    before = database.execute("SELECT * FROM notes").fetchall()
    assert scrub(tmp_path, pages_a_turn) == ""
    assert not traces(tmp_path, GONE)
    assert database.execute("SELECT * FROM notes").fetchall() == before
    assert is_sound(database)


def test_another_connections_cache_does_not_bring_them_back(database, tmp_path):
    database.execute("PRAGMA cache_size = 100000")
    assert is_sound(database)
    assert scrub(tmp_path) == ""
    with database:
        database.execute("UPDATE notes SET text = upper(text)")
    assert not traces(tmp_path, GONE)


def test_a_page_with_a_damaged_header_is_not_touched():
    header = b"\x0d\0\0\0\1"  # A table's leaf with one cell, which starts at 0x0800.
    sound, damaged = (
        (header + start + b"\0\x08\0").ljust(4096, b"x") for start in (b"\x08\0", b"\x0f\0")
    )
    assert (pages.is_coherent(sound), pages.is_coherent(damaged)) == (True, False)


def test_writes_go_on_meanwhile(database, tmp_path):
    done, numbers = threading.Event(), iter(range(6000, 10**9))

    def write():
        while not done.wait(0.002):
            with writer_lock(tmp_path / "db"), database:
                number = next(numbers)
                database.execute("INSERT INTO notes VALUES (?, ?)", [number, f"kept{number:<300}"])

    writer = threading.Thread(target=write)
    writer.start()
    complaint = scrub(tmp_path)
    done.set()
    writer.join()
    assert (complaint, traces(tmp_path, GONE)) == ("", set())
    [(written,)] = database.execute("SELECT count(*) FROM notes WHERE id >= 6000")
    assert written == next(numbers) - 6000 > 0
    assert is_sound(database)


def test_a_long_reader_keeps_its_view_and_only_delays_it(database, tmp_path):
    with closing(sqlite3.connect(tmp_path / "db")) as reader:
        reader.execute("BEGIN")
        before = reader.execute("SELECT * FROM notes").fetchall()
        with database:
            database.execute("DELETE FROM notes")
        assert "A long read" in scrub(tmp_path)
        assert reader.execute("SELECT * FROM notes").fetchall() == before
    assert scrub(tmp_path) == ""
    assert not traces(tmp_path, r"(?:gone|kept)\d+")
