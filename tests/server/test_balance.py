from types import SimpleNamespace

from longmemory.server.balance import Balance


def test_a_new_worker_takes_the_slot_that_is_free():
    arbiter = SimpleNamespace(WORKERS={pid: SimpleNamespace(slot=pid) for pid in (0, 2)})
    worker = SimpleNamespace()
    Balance().assign_slot(arbiter, worker)
    assert worker.slot == 1


def test_only_a_worker_with_clearly_more_connections_pauses(monkeypatch):
    balance, paused = Balance(), []
    for slot, connections in enumerate([10, 12, 20]):
        balance.connections[slot] = connections
    for slot in range(3):
        monkeypatch.setattr("time.sleep", lambda seconds, slot=slot: paused.append(slot))
        balance.pause_if_busier(slot, workers=3)
    assert paused == [2]
