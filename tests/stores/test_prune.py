import pytest
from django.core.management import CommandError, call_command

from tests.stores.helpers import Shelf, at

WRITTEN = "2026-01-01T00:00:00Z"

pytestmark = pytest.mark.usefixtures("migrated")


def edited(shelf, path="/a", texts="1234", time=WRITTEN):
    with at(time):
        note = shelf.write(path, texts[0])
        for text in texts[1:]:
            shelf.change(note, content=text).ok()
    return note


def prune(time, **options):
    with at(time):
        return call_command("prune_versions", **options)


def kept(shelf):
    return "".join(text or "-" for _, _, text in shelf.history())


def test_versions_are_kept_30_days_and_a_live_notes_two_newest_for_ever(api):
    edited(shelf := Shelf.new(api))
    edited(shelf, "/b", "x")
    assert prune("2026-01-30T23:59:59Z") == "Deleted 0 versions."
    assert prune("2026-01-31T00:00:01Z", dry_run=True) == "Would delete 2 versions."
    assert kept(shelf) == "1234x"
    assert prune("2026-01-31T00:00:01Z") == "Deleted 2 versions."
    assert prune("2099-01-01T00:00:00Z") == "Deleted 0 versions."
    assert kept(shelf) == "34x"


def test_versions_of_a_deleted_note_and_redacted_ones_age_like_any(api):
    note = edited(shelf := Shelf.new(api))
    api.post(shelf.version_url(note) + "/redact").ok()
    with at("2026-01-20T00:00:00Z"):
        shelf.delete(note).ok()
    prune("2026-02-01T00:00:00Z")
    assert shelf.history() == [("modified", "/a", "4"), ("deleted", "/a", None)]
    prune("2026-03-01T00:00:00Z")
    assert shelf.history() == []


def test_the_days_count_from_when_a_version_stopped_being_current(api):
    shelf = Shelf.new(api)
    deleted, overwritten = edited(shelf, "/a", "a"), edited(shelf, "/b", "b")
    with at("2026-02-10T00:00:00Z"):
        shelf.delete(deleted).ok()
        for text in "cd":
            shelf.change(overwritten, content=text).ok()
    prune("2026-03-11T23:59:59Z")
    assert kept(shelf) == "ab-cd"
    prune("2026-03-12T00:00:01Z")
    assert kept(shelf) == "cd"


def test_each_tenant_has_its_own_retention_unless_days_are_given(api, outsider):
    for tenant, days in (api.tenant, 2), (outsider.tenant, 2**31 - 1):
        tenant.retention_days = days
        tenant.save()
    edited(ours := Shelf.new(api))
    edited(theirs := Shelf.new(outsider))
    prune("2026-01-04T00:00:00Z")
    assert (kept(ours), kept(theirs)) == ("34", "1234")
    prune(WRITTEN, days=0)
    assert kept(theirs) == "34"


def test_local_mode_keeps_every_version(local):
    edited(shelf := Shelf.new(local))
    prune("2099-01-01T00:00:00Z")
    assert kept(shelf) == "1234"


def test_a_clock_set_back_never_costs_a_note_its_current_version(api):
    note = edited(shelf := Shelf.new(api), texts="123")
    with at("2025-01-01T00:00:00Z"):
        current = shelf.change(note, content="4").ok()
    prune("2099-01-01T00:00:00Z")
    assert api.get(shelf.version_url(current)).ok()["content"] == "4"


def test_days_are_not_negative(db):
    with pytest.raises(CommandError, match="--days"):
        prune(WRITTEN, days=-1)
