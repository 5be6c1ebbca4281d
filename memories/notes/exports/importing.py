"""Adding validated records to an own store, a short transaction at a time."""

from typing import Any

from django.db.models import Max

from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.core.exports.imported_ids import CLAIMING, ImportedIds
from longmemory.core.exports.records import Record
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Owner
from longmemory.tenants.owners import owner_lock_key
from memories.models import NOTE_ID, VERSION_ID, Note, Operation, Version
from memories.notes.details import ORIGIN, USER_TEXTS
from memories.notes.services import Draft, changing, create_notes, measure
from stores.models import Store
from stores.passwords import refuse_passwords
from stores.services import ensure_own_store

# A note's id lives on in its versions, and every live note has one.
NOTE_IDS = ImportedIds(NOTE_ID, Version, "note_id", "store_id")
VERSION_IDS = ImportedIds(VERSION_ID, Version, "public_id", "store_id")


def own_store(actor: Actor, owner: Owner, record: Record) -> Store:
    """The owner's store. A new one takes the record's id, if that is free."""
    with writing(owner_lock_key(actor.tenant_id, owner.name)), writing(CLAIMING):
        is_new = not Store.objects.filter(owner=owner).exists()
        store = ensure_own_store(actor=actor, owner_name=owner.name)
        if is_new and record and not Store.objects.filter(public_id=record["public_id"]).exists():
            Store.objects.filter(pk=store.pk).update(
                **record | {"name": record["name"] or owner.name}
            )
    return store


def add_versions(store: Store, records: list[Record]) -> None:
    with writing(CLAIMING), changing(store):
        new = unseen_versions(store, records)
        check_texts(store.tenant_id, new)
        Version.objects.bulk_create(version(store, record) for record in new)


def unseen_versions(store: Store, records: list[Record]) -> list[Record]:
    """The versions that the store lacks, with the ids they get in it."""
    ids = VERSION_IDS.choose(store, [record["public_id"] for record in records])
    notes = NOTE_IDS.choose(store, [record["note_id"] for record in records])
    map_replaces(store, [record["details"] for record in records if record["details"]])
    known = known_versions(list(ids.values()))
    new = {ids[r["public_id"]]: r for r in records if ids[r["public_id"]] not in known}
    return [r | {"public_id": id_, "note_id": notes[r["note_id"]]} for id_, r in new.items()]


def map_replaces(store: Store, details: list[Record]) -> None:
    """Point `replaces` at the id that the outdated note has in this store."""
    ids = NOTE_IDS.choose(store, [each["replaces"] for each in details if each["replaces"]])
    for each in details:
        each["replaces"] = ids.get(each["replaces"])


def check_texts(tenant_id: int, records: list[Record]) -> None:
    parts = (part for record in records for part in (record, record.get("details") or {}))
    refuse_passwords(tenant_id, (part.get(name) for part in parts for name in USER_TEXTS))


def version(store: Store, record: Record) -> Version:
    sha256, size = (None, None) if record["content"] is None else measure(record["content"])
    return Version(store=store, sha256=sha256, size=size, **record)


def known_versions(ids: list[str]) -> set[str]:
    return set(Version.objects.filter(public_id__in=ids).values_list("public_id", flat=True))


def add_notes(actor: Actor, store: Store, records: list[Record]) -> int:
    drafts = {note["path"]: draft(note) for note in unseen_notes(store, records)}
    if not drafts:
        return 0
    with writing(CLAIMING), changing(store):
        new = unseen_notes(store, [record for record in records if record["path"] in drafts])
        map_replaces(store, new)
        for note in new:
            drafts[note["path"]].fields |= kept_fields(note)
        if new:
            create_notes(actor=actor, store=store, drafts=[drafts[note["path"]] for note in new])
            attribute([note["version"] | {"public_id": note["version_id"]} for note in new])
    return len(new)


def draft(note: Record) -> Draft:
    details: Any = {name: note[name] for name in ("occurred_at", *ORIGIN)}
    return Draft(note["path"], note["content"], details)


def kept_fields(note: Record) -> Record:
    return {name: note[name] for name in note.keys() - {"path", "content", "version"}}


def unseen_notes(store: Store, records: list[Record]) -> list[Record]:
    """The notes that the store neither has nor has since deleted, with the ids they get in it."""
    ids = NOTE_IDS.choose(store, [record["public_id"] for record in records])
    heads = VERSION_IDS.choose(store, [record["version"]["public_id"] for record in records])
    known = known_versions(list(heads.values()))
    live = set(Note.objects.filter(public_id__in=ids.values()).values_list("public_id", flat=True))
    same_path = store.notes.filter(path__in=[record["path"] for record in records])
    texts = set(same_path.values_list("path", "sha256"))
    deletions = Version.objects.filter(note_id__in=ids.values(), operation=Operation.DELETED)
    deleted_at = dict(deletions.values_list("note_id").annotate(Max("created_at")))

    def is_unseen(note: Record) -> bool:
        deleted = deleted_at.get(note["public_id"])
        return not (
            note["public_id"] in live
            or note["version_id"] in known
            or (note["path"], measure(note["content"])[0]) in texts
            or (deleted and deleted > note["version"]["created_at"])
        )

    placed = (
        r | {"public_id": ids[r["public_id"]], "version_id": heads[r["version"]["public_id"]]}
        for r in records
    )
    return list(filter(is_unseen, placed))


def attribute(changes: list[Record]) -> None:
    """Give new notes' versions back their author and time: the write path put in the importer's."""
    ours = Version.objects.filter(public_id__in=[change["public_id"] for change in changes])
    keys = dict(ours.values_list("public_id", "pk"))
    versions = [Version(pk=keys[change["public_id"]], **change) for change in changes]
    sql.update(versions, ["operation", "created_by", "created_at"])
