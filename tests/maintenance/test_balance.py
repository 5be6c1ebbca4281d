from types import SimpleNamespace

from longmemory.server.balance import Balance


def test_a_new_worker_takes_the_seat_that_is_free():
    arbiter = SimpleNamespace(WORKERS={pid: SimpleNamespace(seat=pid) for pid in (0, 2)})
    worker = SimpleNamespace()
    Balance().seat(arbiter, worker)
    assert worker.seat == 1


def test_only_a_worker_with_clearly_more_connections_gives_way(monkeypatch):
    balance, paused = Balance(), []
    for seat, connections in enumerate([10, 12, 20]):
        balance.connections[seat] = connections
    for seat in range(3):
        monkeypatch.setattr("time.sleep", lambda seconds, seat=seat: paused.append(seat))
        balance.give_way(seat, workers=3)
    assert paused == [2]
