"""Wiping stale cells out of SQLite's pages."""

import random
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from subprocess import PIPE

import pytest

from longmemory.core.db.locks import writer_lock
from longmemory.core.errors import Unavailable
from longmemory.maintenance.sqlite import checkpoints, pages
from longmemory.maintenance.sqlite.log import Log
from tests.maintenance.tools import traces
from tests.servers import ROOT

pytestmark = pytest.mark.sqlite

GONE = r"gone\d+"


def churn(connection, numbers):
    """Add rows that change pages many times, and then delete half of them."""
    chance = random.Random(1)
    for number in chance.sample(numbers, len(numbers)):
        text = f"{chance.choice(['gone', 'kept'])}{number} ".ljust(chance.choice([20, 300, 6000]))
        connection.execute("INSERT INTO notes VALUES (?, ?)", [number, text])
    connection.execute("DELETE FROM notes WHERE text LIKE 'gone%'")
    connection.commit()


@pytest.fixture
def database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db", check_same_thread=False)) as connection:
        connection.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; PRAGMA synchronous=OFF;"
            "PRAGMA wal_autocheckpoint=0;"
            "CREATE TABLE notes (id INTEGER PRIMARY KEY, text); CREATE INDEX texts ON notes (text)"
        )
        churn(connection, range(2000))
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        assert traces(tmp_path, GONE), "secure_delete and a checkpoint alone leave some"
        yield connection


PROGRAM = """
import pathlib, sys
from longmemory.maintenance.sqlite import checkpoints, log, scrubber
checkpoints.LONGEST_READ_SECONDS, log.LONG_FRAMES = float(sys.argv[2]), 100
scrubber.BATCH = int(sys.argv[3])
scrubber.serve(pathlib.Path(sys.argv[1]))
"""


@contextmanager
def scrubber(folder, longest_read=4, batch=10_000):
    """A function that runs a task, and returns why it failed."""
    command = [sys.executable, "-c", PROGRAM, folder / "db", str(longest_read), str(batch)]
    with subprocess.Popen(command, cwd=ROOT, stdin=PIPE, stdout=PIPE, text=True) as child:

        def run(task="scrub"):
            print(task, file=child.stdin, flush=True)
            answer = child.stdout.readline()
            assert answer, "The process ended."
            return answer.strip()

        yield run


def scrub(folder, **options):
    with scrubber(folder, **options) as run:
        return run()


@contextmanager
def repeating(*actions):
    """Run each again and again, in a thread of its own."""
    done = threading.Event()

    def repeat(action):
        while not done.wait(0.002):
            action()

    with ThreadPoolExecutor(len(actions)) as pool:
        running = [pool.submit(repeat, action) for action in actions]
        try:
            yield
        finally:
            done.set()
    for each in running:
        each.result()


def is_sound(database):
    return database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("batch", [10_000, 50])
def test_stale_cells_go_and_rows_stay(database, tmp_path, batch):
    before = database.execute("SELECT * FROM notes").fetchall()
    assert scrub(tmp_path, batch=batch) == ""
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


def add_row(database, folder):
    with writer_lock(folder / "db"), database:
        database.execute("INSERT INTO notes (text) VALUES (?)", ["added".ljust(300)])


@pytest.mark.parametrize("batch", [10_000, 50])
def test_writes_go_on_meanwhile(database, tmp_path, batch):
    changes = database.total_changes
    with repeating(lambda: add_row(database, tmp_path)):
        assert scrub(tmp_path, batch=batch) == ""
    assert not traces(tmp_path, GONE)
    [(written,)] = database.execute("SELECT count(*) FROM notes WHERE text LIKE 'added%'")
    assert written == database.total_changes - changes > 0
    assert is_sound(database)


def test_it_finishes_under_slow_reads_that_overlap_without_pause(database, tmp_path):
    def read(seconds):
        with closing(sqlite3.connect(tmp_path / "db")) as reader:
            reader.executescript("BEGIN; SELECT count(*) FROM notes")
            time.sleep(seconds)

    others = repeating(lambda: read(0.4), lambda: read(0.3), lambda: add_row(database, tmp_path))
    with others, scrubber(tmp_path) as run:
        assert "" in (run() for _ in range(3))
    assert not traces(tmp_path, GONE)


def test_a_long_reader_keeps_its_view_and_no_writer_waits_for_it(database, tmp_path):
    with closing(sqlite3.connect(tmp_path / "db")) as reader:
        reader.execute("BEGIN")
        before = reader.execute("SELECT * FROM notes").fetchall()
        with database:
            database.execute("DELETE FROM notes")
        statements = []
        with closing(sqlite3.connect(tmp_path / "db", isolation_level=None)) as connection:
            connection.set_trace_callback(statements.append)
            with pytest.MonkeyPatch.context() as patch, pytest.raises(Unavailable, match="long"):
                patch.setattr(checkpoints, "LONGEST_READ_SECONDS", 0.1)
                with checkpoints.Checkpointer(tmp_path / "db", connection).restarted("TRUNCATE"):
                    pass
        # The one kind of checkpoint that never waits.
        assert {each for each in statements if "checkpoint" in each} == {
            "PRAGMA wal_checkpoint(PASSIVE)"
        }
        assert "A long read" in scrub(tmp_path, longest_read=0.1)
        assert reader.execute("SELECT * FROM notes").fetchall() == before
    assert scrub(tmp_path) == ""
    assert not traces(tmp_path, r"(?:gone|kept)\d+")


def test_a_later_scrub_reads_only_the_pages_that_changed(database, tmp_path):
    database.execute("CREATE TABLE untouched (id)")
    [(page,)] = database.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'untouched'")
    with scrubber(tmp_path) as run:
        assert run() == ""
        plant = ["dd", f"of={tmp_path}/db", "bs=1", f"seek={page * 4096 - 99}", "conv=notrunc"]
        subprocess.run(plant, input=b"planted", capture_output=True, check=True)
        churn(database, range(2000, 4000))
        assert run("trim") == ""  # The log forgets those changes, and the scrubber must not.
        assert not Log(tmp_path / "db").is_long()
        add_row(database, tmp_path)
        assert run() == ""
        assert traces(tmp_path, f"{GONE}|planted") == {"planted"}


@pytest.mark.parametrize("mode", ["PASSIVE", "TRUNCATE"])
def test_after_another_programs_checkpoint_it_reads_every_page(database, tmp_path, mode):
    with scrubber(tmp_path) as run:
        assert run() == ""
        churn(database, range(2000, 4000))
        database.execute(f"PRAGMA wal_checkpoint({mode})")
        add_row(database, tmp_path)
        assert run() == ""
    assert not traces(tmp_path, GONE)
