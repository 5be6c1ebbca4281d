"""`python -m tests.maintenance.crashes ROUNDS` kills a busy server, and checks what it kept."""

import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path

import django
from django.core.management import call_command

from longmemory import cli
from tests.maintenance.tools import eventually, is_listening, traces
from tests.maintenance.users import WORD, User
from tests.servers import Server

CLIENTS = 16
Process = multiprocessing.get_context("fork").Process


class ForkedServer(Server):
    """Forked from this process, which has done the imports that are most of a start's cost."""

    def __enter__(self):
        os.environ.clear()
        os.environ.update(self.environment)
        django.setup()
        from longmemory.server import server

        server.Server().load()
        return self.start()

    def __exit__(self, *error):
        self.stop()

    def start(self):
        self.process = self.fork(cli.main, ["--no-browser"])
        eventually(lambda: is_listening(self), 120)
        return self

    def stop(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()
        eventually(lambda: not is_listening(self))

    def fork(self, function, *arguments):
        def run():
            os.setsid()
            with self.log.open("a") as log:
                os.dup2(log.fileno(), sys.stdout.fileno())
                os.dup2(log.fileno(), sys.stderr.fileno())
            function(*arguments)

        process = Process(target=run)
        process.start()
        return process


def work_until_cut_off(user):
    with suppress(ConnectionError, HTTPException):
        while True:
            user.act()


def acknowledged(users):
    return sum(user.acknowledged for user in users)


def crash(server, users, chance):
    goal = acknowledged(users) + chance.randint(5, 60)  # So a slow machine tests no less.
    with ThreadPoolExecutor(CLIENTS) as pool:
        work = [pool.submit(work_until_cut_off, user) for user in users]
        try:
            eventually(lambda: acknowledged(users) >= goal or any(w.done() for w in work), 120)
            time.sleep(chance.uniform(0, 0.05))
        finally:
            server.stop()
    for each in work:
        each.result()


def check(server, users):
    verify = server.fork(call_command, "verify")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(User.check, users))
    verify.join()
    assert verify.exitcode == 0 and "Traceback" not in server.log.read_text(), (
        server.log.read_text()
    )


def survive(folder, rounds):
    variables = {"DJANGO_SETTINGS_MODULE": "tests.maintenance.settings", "LM_LOG_LEVEL": "warning"}
    with ForkedServer(folder, **variables) as server:
        users = [User(server.api, number) for number in range(CLIENTS)]
        for number in range(1, rounds + 1):
            crash(server, users, random.Random(number))
            check(server.start(), users)
            print(f"Round {number}: {acknowledged(users):,} writes acknowledged.", flush=True)
        erased = set().union(*(user.erased for user in users))
        eventually(lambda: not erased & traces(folder, WORD))
    print(f"None was lost, and none of {len(erased):,} erased texts is in the files.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        survive(Path(name, "data"), int(sys.argv[1]))
