"""Starting a dream, and what may happen while it runs."""

from datetime import timedelta

import anthropic
import pytest

from longmemory.core import clock
from memories.dreams import attempts, planning, running
from memories.dreams.models import Dream
from tests.dreams.helpers import DREAMS, Dreamt, fill, request_for
from tests.maintenance.tools import eventually
from tests.stores.helpers import Shelf, invalid, unknown

TEXT = "The cache listens on port 6379."


class Killed(BaseException):
    pass


@pytest.fixture
def before_write(monkeypatch):
    """`before_write(n, act)` acts just before the dream's nth write to a store."""
    real = attempts.Attempt.writing
    monkeypatch.setattr(attempts, "BATCH_NOTES", 1)

    def arrange(number, act):
        counts = iter(range(1, 1000))

        def writing(attempt, *stores):
            if stores and next(counts) == number:
                act()
            return real(attempt, *stores)

        monkeypatch.setattr(attempts.Attempt, "writing", writing)

    return arrange


def let_leases_end():
    Dream.objects.update(leased_until=clock.now() - timedelta(seconds=1))


def test_anthropics_package_drives_the_five_routes(server):
    fill(store := Shelf.new(server.api, "Dreamt"), TEXT, TEXT)
    with anthropic.Anthropic(base_url=server.url, api_key="unused") as client:
        dreams = client.beta.dreams
        made = dreams.create(**request_for(store.id), model="any")
        assert (made.status, made.outputs, made.model.id) == ("pending", [], "any")
        eventually(lambda: dreams.retrieve(made.id).ended_at)
        done = dreams.retrieve(made.id)
        assert (done.status, done.usage.input_tokens) == ("completed", 0)
        assert len(Shelf(server.api, done.outputs[0].memory_store_id).paths()) == 1
        with pytest.raises(anthropic.BadRequestError, match="completed"):
            dreams.cancel(made.id)
        for _ in range(20):  # A dream this small may end before the cancel arrives.
            other = dreams.create(**request_for(store.id), model={"id": "any"})
            if server.api.post(f"{DREAMS}/{other.id}/cancel").status == 200:
                break
        assert dreams.cancel(other.id).status == "canceled"
        since = {"created_at_gt": made.created_at - timedelta(milliseconds=1), "limit": 1}
        listed = [each.id for each in dreams.list(**since, statuses=["canceled", "completed"])]
        assert (listed[0], listed[-1]) == (other.id, made.id)
        assert dreams.archive(other.id).archived_at
        assert list(dreams.list(**since, statuses=["canceled"])) == []
        assert len(list(dreams.list(**since, statuses=["canceled"], include_archived=True))) == 1


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"instructions": "Be brief"}, "instructions"),
        ({"inputs": []}, "inputs"),
        ({"inputs": [{"type": "memory_store"}]}, "memory_store_id"),
        ({"inputs": [{"type": "sessions", "session_ids": [unknown("sesn")] * 2}]}, "session_ids"),
        ({"model": 5}, "model"),
        ({"model": {"id": "a", "speed": "fast"}}, "speed"),
        ({"output_behavior": {"type": "update_existing"}}, "memory_store_id"),
        (
            {"output_behavior": request_for(unknown("memstore"), in_place=True)["output_behavior"]},
            "inputs",
        ),
    ],
)
def test_a_bad_request_names_its_field(api, store, fields, named):
    assert named in invalid(api.post(DREAMS, request_for(store.id) | fields))
    assert api.every(DREAMS) == []


def test_what_a_dreams_state_forbids(api, store):
    dream = Dreamt(store, in_place=True)
    assert dream.id in api.post(DREAMS, request_for(store.id, in_place=True)).error(409)
    assert "pending" in api.post(f"{dream.url}/archive").error(400)
    assert "pending" in api.post(f"{dream.url}/undo").error(400)
    assert "statuses" in api.get(DREAMS, statuses="asleep").error(400)
    assert api.post(f"{dream.url}/cancel").ok() == api.post(f"{dream.url}/cancel").ok()
    again = Dreamt(store, in_place=True)
    store.archive()
    assert "archived" in api.post(DREAMS, request_for(store.id)).error(400)
    assert again.run("failed").read()["error"]["type"] == "input_memory_store_unavailable"


def test_a_store_can_be_too_large(store, monkeypatch):
    fill(store, "a", "b")
    monkeypatch.setattr(planning, "MAX_NOTES", 1)
    failed = Dreamt(store).run("failed").read()
    assert (failed["error"]["type"], failed["outputs"]) == ("input_memory_store_too_large", [])


def test_a_canceled_dream_writes_no_more(api, store, before_write):
    fill(store, TEXT, TEXT, TEXT)
    dream = Dreamt(store, in_place=True)
    before_write(2, lambda: api.post(f"{dream.url}/cancel").ok())
    assert len(dream.run("canceled").findings()) == 1
    assert len(store.paths()) == 2


@pytest.mark.parametrize("edited", [0, 1])
def test_a_pair_is_left_alone_if_either_is_edited_meanwhile(store, before_write, edited):
    notes = fill(store, TEXT, TEXT)
    before_write(1, lambda: store.change(notes[edited], content="Edited").ok())
    assert Dreamt(store, in_place=True).run().findings() == []
    assert sorted(store.texts().values()) == ["Edited", TEXT]


@pytest.mark.parametrize("writes", [2, 6, 8])
def test_a_dream_continues_after_its_process_dies(api, store, before_write, writes):
    def die():
        raise Killed

    fill(store, TEXT, TEXT, TEXT.replace("79", "80"), "The wiki port is 1.", "The wiki port is 2.")
    dream = Dreamt(store)
    before_write(writes, die)
    with pytest.raises(Killed):
        running.run_dreams()
    dream.run("running")  # Its lease still holds.
    let_leases_end()
    assert dream.run().kinds() == [("duplicate", "applied"), *[("conflict", "open")] * 2]
    assert len(Shelf(api, dream.output_id).paths()) == 4
    assert len(api.every("/v1/memory_stores")) == 2


def test_a_stalled_node_writes_nothing_once_another_has_taken_over(api, store, before_write):
    fill(store, TEXT, "Another note")
    dream = Dreamt(store)
    before_write(2, lambda: (let_leases_end(), running.run_dreams()))
    assert len(Shelf(api, dream.run().output_id).history()) == 2


def test_a_note_that_moves_during_the_copy_is_not_lost(api, store, before_write):
    first, _, last = fill(store, "One", "Two", "Three")

    def move():
        store.change(first, path="/moved.md").ok()
        store.change(last, path=first["path"]).ok()

    before_write(2, move)
    output = Shelf(api, Dreamt(store).run().output_id)
    assert sorted(output.texts().values()) == ["One", "Three", "Two"]


def test_a_large_dream_runs_in_its_own_process(server):
    for part in range(3):
        same = ({"text": TEXT, "topic": f"{part}-{n}"} for n in range(running.SMALL_NOTES // 3))
        server.api.save(*same, user_id="dreamer")
    dream = Dreamt(own := Shelf.own(server.api, "dreamer"), in_place=True)
    eventually(lambda: dream.read()["ended_at"], 60)
    assert (dream.read()["status"], list(own.texts().values())) == ("completed", [TEXT])
