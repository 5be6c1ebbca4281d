"""Redacting one version, and every version that holds a text."""

import pytest
from django.core.management import CommandError, call_command

from longmemory.tenants.actors import OPERATOR_ID
from tests.stores.helpers import Shelf, at, refusal

LATER = "2090-01-01T00:00:00.000Z"

pytestmark = pytest.mark.usefixtures("migrated")


def test_a_redacted_version_keeps_only_who_and_when(api, store):
    note = store.write("/a.md", "secret")
    store.change(note, content="fine").ok()
    url = store.version_url(note)
    before = api.get(url).ok()
    with at(LATER):
        redacted = api.post(url + "/redact").ok()
    gone = dict.fromkeys(["path", "content", "content_sha256", "content_size_bytes"])
    assert redacted == before | gone | {"redacted_at": LATER, "redacted_by": before["created_by"]}
    assert api.post(url + "/redact").ok() == api.get(url).ok() == redacted


def test_the_current_text_can_be_redacted_only_once_the_note_is_gone(api, store):
    note = store.write("/secret.md", "secret")
    answer = api.post(store.version_url(note) + "/redact")
    assert refusal(answer)[:2] == (409, "conflict_error")
    assert answer.error(409) == "This is the note's current text. Change or forget the note first."
    store.delete(note).ok()
    for version in store.versions():
        api.post(f"{store.versions_url}/{version['id']}/redact").ok()
    assert store.history() == [("created", None, None), ("deleted", None, None)]


def test_the_command_redacts_past_versions_and_lists_live_notes(api, store):
    live = store.write("/a", "PIN 50%_1")
    store.change(live, content="Still PIN 50%_1").ok()
    store.delete(store.write("/PIN 50%_1", "In the path")).ok()
    store.delete(store.write("/other", "pin 50%_1 or PIN 50xx1")).ok()
    before = store.history()
    dry = call_command("redact", containing="PIN 50%_1", dry_run=True)
    assert dry.startswith("Would redact 3 versions.")
    assert store.history() == before
    report = call_command("redact", containing="PIN 50%_1")
    assert report.startswith("Redacted 3 versions.")
    assert report.splitlines()[2:] == [f"{store.id} {live['id']} /a"]
    assert [path for _, path, _ in store.history()] == [None, "/a", None, None, "/other", "/other"]
    redactor = store.versions(order="asc")[0]["redacted_by"]
    assert redactor == {"type": "user_actor", "user_id": OPERATOR_ID}


def test_the_command_can_keep_to_one_tenant(api, outsider):
    ours, theirs = Shelf.new(api), Shelf.new(outsider)
    for shelf in ours, theirs:
        shelf.delete(shelf.write("/a", "cafe\u0301")).ok()
    assert call_command("redact", containing="café", tenant="acme") == "Redacted 1 version."
    assert (ours.history()[0][2], theirs.history()[0][2]) == (None, "cafe\u0301")


@pytest.mark.parametrize("options", [{"containing": " "}, {"containing": "a", "tenant": "nobody"}])
def test_the_command_refuses_a_blank_text_and_an_unknown_tenant(store, options):
    with pytest.raises(CommandError, match=r"blank|nobody"):
        call_command("redact", **options)
