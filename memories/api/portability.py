"""One owner's data as one JSON object: a header, then a list of records from each app."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Any

import orjson

from documents import portability as documents
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Invalid
from longmemory.core.exports.json_stream import JsonStream
from longmemory.core.exports.records import Record
from longmemory.core.http.bodies import check_storable, invalid_at
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Owner
from longmemory.tenants.owners import ensure_owner, owner_lock_key
from memories.notes.exports import portability as memories
from memories.notes.folders import settled_store
from preferences import portability as preferences
from preferences.events import portability as events
from stores import portability as tasks
from stores.services import find_own_store

HEADER = {"type": "longmemory_export", "version": 1}
# In the order of import: an event names people.
SECTIONS: dict[str, Any] = {
    "memories": memories,
    "tasks": tasks,
    "preferences": preferences,
    "events": events,
    "documents": documents,
}


def export_owner(*, actor: Actor, name: str) -> IO[bytes]:
    """A nameless file that holds the export, so that a slow reader holds no snapshot open."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    file.write(orjson.dumps(HEADER | {"user_id": name})[:-1])
    with settled_store(find_own_store(actor.tenant_id, name)):
        owner = Owner.objects.filter(tenant_id=actor.tenant_id, name=name).first()
        for section, app in SECTIONS.items():
            file.write(f',\n"{section}":['.encode())
            for position, record in enumerate(app.export_records(owner) if owner else ()):
                file.write((b",\n" if position else b"\n") + orjson.dumps(record))
            file.write(b"]")
    file.write(b"}\n")
    file.seek(0)
    return file


def import_owner(*, actor: Actor, name: str, body: IO[bytes]) -> dict[str, int]:
    """Add what the owner lacks, and count it by section. All is checked before any is stored."""
    with ExitStack() as files:
        spools = {s: Spool(files.enter_context(tempfile.TemporaryFile())) for s in SECTIONS}
        read_export(JsonStream(body), spools)
        for section, spool in spools.items():
            check(actor, name, section, spool)
        if not any(spool.length for spool in spools.values()):
            return dict.fromkeys(SECTIONS, 0)
        with writing(owner_lock_key(actor.tenant_id, name)):
            owner = ensure_owner(actor=actor, name=name)
        return {
            section: SECTIONS[section].import_records(actor=actor, owner=owner, records=spool)
            for section, spool in spools.items()
        }


class Spool:
    """Records kept on disk, to be read more than once."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.length = self.position = 0

    def append(self, record: Record) -> None:
        self.file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
        self.length += 1

    def __iter__(self) -> Iterator[Record]:
        self.file.seek(0)
        for self.position, line in enumerate(self.file):  # noqa: B020
            yield orjson.loads(line)


def read_export(stream: JsonStream, spools: dict[str, Spool]) -> None:
    if stream.kind != "object":
        raise Invalid(
            f"The body is a JSON {stream.kind}, and an export is an object. "
            "For an export of ChatGPT, Claude or mem0, run `longmemory import FILE`."
        )
    missing = {*HEADER, "user_id", *SECTIONS}
    for member in stream.names():
        check_storable(member, ())
        if member not in missing:
            raise invalid_at([member], "Unknown or repeated field. Send an export as it is.")
        missing.remove(member)
        if member in spools:
            read_section(stream, member, spools[member])
        elif stream.value() != HEADER.get(member) and member in HEADER:
            raise invalid_at([member], f"Must be {HEADER[member]}.")
    if missing:
        raise Invalid(f"The body is not a whole export: it lacks {', '.join(sorted(missing))}.")


def read_section(stream: JsonStream, section: str, spool: Spool) -> None:
    if stream.kind != "array":
        raise invalid_at([section], "Must be a list.")
    for position, record in enumerate(stream.items()):
        if not isinstance(record, dict):
            raise invalid_at([section, position], "Must be a JSON object.")
        check_storable(record, (section, position))
        spool.append(record)


def check(actor: Actor, name: str, section: str, spool: Spool) -> None:
    try:
        SECTIONS[section].check_records(actor=actor, owner_name=name, records=spool)
    except Invalid as error:
        raise invalid_at([section, spool.position], str(error)) from None
