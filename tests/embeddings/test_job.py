import time
from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured

from longmemory.config import read_config
from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.maintenance import registry, reindexing, verification
from longmemory.search.embeddings import job, texts
from longmemory.search.embeddings.client import ServiceFailed
from longmemory.search.embeddings.models import Embedding, Lease, Profile
from tests.embeddings.conftest import ABOUT_DOG, DOG, OTHERS, embed_all, pending, upload
from tests.embeddings.service import mock_service
from tests.servers import Server

PASSWORD = "correct-horse-battery"


def test_memories_and_passages_are_embedded_once_in_batches(api, outsider, service, configure):
    configure(embeddings_key="k", embeddings_passage_prefix="p: ", embeddings_query_prefix="q: ")
    notes = [f"Note {n}." for n in range(100)]
    api.save(*notes)
    upload(api, "a.md", "A refund takes five days.")
    outsider.save(DOG)
    api.post("/v1/events", {"user_id": "ann", "episodes": [{"kind": "order", "text": "Tea"}]}).ok()
    assert (pending(api), pending(outsider), service.calls) == (101, 1, [])
    embed_all()
    embed_all()
    api.search("dog")
    sent = [*(f"p: {text}" for text in [*notes, "A refund takes five days.", DOG]), "q: dog"]
    assert (pending(api), sorted(service.texts)) == (0, sorted(sent))
    assert max(len(call["input"]) for call in service.calls) == 32
    calls = {(call["path"], call["model"], call["key"]) for call in service.calls}
    assert calls == {("/v1/embeddings", "small", "Bearer k")}


def test_a_long_note_is_sent_whole_in_short_pieces_and_a_blank_one_not_at_all(api, service):
    store = api.post("/v1/memory_stores", {"name": "Notes"}).ok()["id"]
    long = " ".join(f"This is sentence {n}." for n in range(200)) + " " + "x" * 3000
    for path, content in {"/long.md": long, "/blank.md": " \n", "/empty.md": ""}.items():
        api.post(f"/v1/memory_stores/{store}/memories", {"path": path, "content": content}).ok()
    embed_all()
    assert {word for text in service.texts for word in text.split()} > set(long.split()[:-1])
    assert pending(api) == 0 and max(map(len, service.texts)) <= 2 * texts.PIECE_CHARS


@pytest.mark.parametrize("answer", [(429, {}), (500, {}), (400, {}), (200, {"data": []})])
def test_an_outage_loses_nothing_and_repeats_nothing(api, service, answer):
    api.save(*OTHERS)
    embed_all()
    api.save(DOG)
    service.answer = lambda request: answer
    with pytest.raises(ServiceFailed):
        embed_all()
    assert pending(api) == 1
    service.recover()
    service.calls.clear()
    embed_all()
    assert (service.texts, api.found(ABOUT_DOG)[0]) == ([DOG], DOG)


def test_a_tight_rate_limit_only_slows_the_job(api, service):
    embed_all()
    api.save(*(f"Note {n}." for n in range(64)))
    service.calls.clear()
    service.answer = lambda request: (429, {}) if len(service.calls) % 2 == 0 else None
    with pytest.raises(ServiceFailed, match="429"):
        embed_all()
    embed_all()
    assert (pending(api), len(service.calls)) == (0, 3)


def test_noise_is_not_taken_for_another_model(api, service):
    api.save(DOG)
    embed_all()
    service.answer = lambda request: setattr(service, "weights", str(len(service.calls)))
    Profile.objects.update(confirmed_at=clock.now() - timedelta(minutes=5))
    with pytest.raises(ServiceFailed, match="two different vectors"):
        embed_all()
    assert pending(api) == 0


@pytest.mark.parametrize("status", [400, 500])
def test_a_text_that_is_refused_is_shortened_or_left_out(api, service, status):
    def refuse(request):
        if any(len(text) > 100 or "odd" in text for text in request["input"]):
            return status, {}
        return None

    service.answer = refuse
    api.save(long := DOG + " and so on" * 20, "An odd text.", *OTHERS)
    embed_all()
    assert (pending(api), Embedding.objects.count()) == (0, 1 + len(OTHERS))
    assert (api.found(ABOUT_DOG)[0], api.found("an odd text")[0]) == (long, "An odd text.")


@pytest.mark.parametrize("change", ["name", "weights", "dimensions"])
def test_another_model_embeds_everything_again(api, service, configure, change):
    api.save(DOG, *OTHERS)
    embed_all()
    api.search(ABOUT_DOG)
    if change == "name":
        configure(embeddings_model="large")
    else:
        setattr(service, change, {"weights": "new", "dimensions": 64}[change])
        Profile.objects.update(confirmed_at=clock.now() - timedelta(minutes=5))
        with pytest.raises(ServiceFailed, match="another model"):
            embed_all()
    assert pending(api) == 6
    job.embed_some()  # Measures the model, and the old vectors are still there.
    half_way = api.search(ABOUT_DOG)
    assert half_way["embeddings"] == "used"
    assert all("close in meaning" not in m["relevance"]["reasons"] for m in half_way["memories"])
    embed_all()
    assert (service.texts.count(DOG), Embedding.objects.count()) == (2, 6)
    assert api.found(ABOUT_DOG)[0] == DOG


def test_only_the_node_with_the_lease_embeds(api, service):
    api.save(DOG)
    Lease.objects.create(pk=1, node="another", expires_at=clock.now() + timedelta(minutes=9))
    job.embed_texts()
    assert service.calls == []
    Lease.objects.update(expires_at=clock.now() - timedelta(minutes=9))
    embed_all()
    assert service.texts == [DOG]


def test_a_saved_password_is_never_sent(api, service):
    api.save(f"The wifi is {PASSWORD}", DOG)
    upload(api, "a.md", f"# Wifi\n\nUse {PASSWORD}.")
    api.post("/v1/saved_passwords", {"name": "wifi", "value": PASSWORD}).ok()
    embed_all()
    chat = [{"role": "user", "content": text} for text in (PASSWORD + "." * 290, "and that?")]
    for body in {"query": f"is it {PASSWORD}?"}, {"messages": chat}:
        assert api.post("/v1/search", body).ok()["embeddings"] == "skipped"
    assert (service.texts, pending(api)) == ([DOG], 0)


def test_unreadable_passwords_stop_only_their_tenant(api, outsider, service):
    outsider.save("A secret.")
    outsider.post("/v1/saved_passwords", {"name": "wifi", "value": PASSWORD}).ok()
    sql.execute("UPDATE stores_savedpassword SET encrypted = 'under another key'")
    api.save(DOG, *OTHERS)
    job.embed_some(), job.embed_some()
    assert (pending(api), pending(outsider)) == (0, 1)


def test_a_vector_goes_with_its_text(api, outsider, service):
    first, second, *_ = api.save(DOG, *OTHERS)["stored"]
    document = upload(api, "a.md", "A refund takes five days.")
    outsider.save(DOG)
    embed_all()
    for path, left in {
        f"/v1/memories/{first['id']}": 7,
        f"/v1/documents/{document['id']}": 6,
    }.items():
        api.delete(path).ok()
        assert Embedding.objects.count() == left
    api.patch(f"/v1/memories/{second['id']}", {"text": DOG}).ok()
    assert (Embedding.objects.count(), pending(api)) == (5, 1)
    embed_all()
    assert api.found(ABOUT_DOG)[0] == DOG
    api.delete("/v1/users/ann").ok()
    assert Embedding.objects.count() == 1


def test_a_text_forgotten_during_the_call_gets_no_vector(api, service, monkeypatch):
    forgotten, _ = api.save(DOG, "I collect stamps.")["stored"]
    store = job.store

    def forget_and_store(*arguments):
        api.delete(f"/v1/memories/{forgotten['id']}").ok()
        store(*arguments)

    monkeypatch.setattr(job, "store", forget_and_store)
    embed_all()
    assert Embedding.objects.count() == 1


def test_verify_finds_bad_vectors_and_reindex_replaces_them(api, service):
    api.save(DOG)
    embed_all()
    assert list(verification.find_faults()) == []
    Embedding.objects.update(vector=b"short")
    Embedding.objects.create(pk=5, vector=b"stray")
    assert [fault.split(".")[0] for fault in verification.find_faults()] == [
        "1 embeddings are of texts that are gone",
        "1 embeddings are damaged",
    ]
    list(reindexing.reindex(registry.indexed_sources()))
    embed_all()
    assert (list(verification.find_faults()), Embedding.objects.count()) == ([], 1)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"URL": "http://localhost/v1"}, "needs LM_EMBEDDINGS_MODEL"),
        ({"URL": "localhost:11434", "MODEL": "m"}, "must look like"),
        ({"URL": "http://localhost/v1/embeddings", "MODEL": "m"}, "without /embeddings"),
        ({"KEY": "two words"}, "no white space"),
    ],
)
def test_a_bad_setting_is_refused_at_start(monkeypatch, variables, message):
    for name, value in variables.items():
        monkeypatch.setenv(f"LM_EMBEDDINGS_{name}", value)
    with pytest.raises(ImproperlyConfigured, match=message):
        read_config()


def eventually(condition):
    deadline = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.sqlite
def test_a_server_embeds_by_itself_and_a_backup_keeps_the_vectors(tmp_path):
    with mock_service() as service:
        variables = {"LM_EMBEDDINGS_URL": service.url, "LM_EMBEDDINGS_MODEL": "small"}
        service.answer = lambda request: (503, {})
        with Server(tmp_path / "old", **variables) as old:
            old.api.save(DOG, *OTHERS)
            assert b"longmemory_pending_embeddings 6.0" in old.api.get("/metrics").content
            assert b"embeddings service: 6 texts" in old.api.get("/admin/").content
            service.recover()
            eventually(lambda: not pending(old.api))
            assert old.command("backup", tmp_path / "backup").returncode == 0
        new = Server(tmp_path / "new", **variables)
        assert new.command("restore", tmp_path / "backup").returncode == 0
        with new:
            assert (pending(new.api), service.texts.count(DOG)) == (0, 1)
            eventually(lambda: new.api.found(ABOUT_DOG)[0] == DOG)
