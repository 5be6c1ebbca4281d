"""Twelve clients at once, on a real server with two workers."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.stores.helpers import Shelf, Tool, if_unchanged, new_task, refusal

CLIENTS = 12


@pytest.fixture
def shelf(server):
    return Shelf.new(server.api)


def race(call):
    start = Barrier(CLIENTS)

    def client(number):
        start.wait()
        return call(number)

    with ThreadPoolExecutor(CLIENTS) as pool:
        return list(pool.map(client, range(CLIENTS)))


def winner(answers, error_type):
    losses = [refusal(answer)[:2] for answer in answers if answer.status != 200]
    assert losses == [(409, error_type)] * (CLIENTS - 1)
    return [answer.status for answer in answers].index(200)


def test_one_change_meets_the_precondition(shelf):
    note = shelf.write("/a", "start")
    answers = race(lambda n: shelf.change(note, content=str(n), precondition=if_unchanged("start")))
    number = winner(answers, "memory_precondition_failed_error")
    assert shelf.history() == [("created", "/a", "start"), ("modified", "/a", str(number))]


@pytest.mark.parametrize("path", [lambda n: "/a", lambda n: "/a" * (n + 1)], ids=["same", "nested"])
def test_one_note_gets_the_path(shelf, path):
    number = winner(race(lambda n: shelf.try_write(path(n), str(n))), "memory_path_conflict_error")
    assert shelf.texts() == {path(number): str(number)}


def test_one_note_gets_the_last_place(server, shelf):
    nearly_fill = f"Store.objects.filter(public_id='{shelf.id}').update(note_count=9999)"
    assert server.command("shell", "-c", nearly_fill).returncode == 0
    number = winner(race(lambda n: shelf.try_write(f"/{n}")), "conflict_error")
    assert shelf.paths() == [f"/{number}"]


def test_no_workers_edit_of_a_shared_file_is_lost(server, shelf):
    def insert(number):
        task = new_task(server.api, shelf.resource(), owner=f"racer-{number}")
        path = task["resources"][0]["mount_path"] + "/log"
        tool = Tool(server.api, task["owner_id"], task_id=task["id"])
        tool("insert", path=path, insert_line=0, insert_text=str(number))

    shelf.write("/log", "")
    race(insert)
    assert sorted(map(int, shelf.texts()["/log"].split())) == list(range(CLIENTS))
