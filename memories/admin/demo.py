"""A small invented data set, written through the same services as anyone's."""

import tomllib
from datetime import timedelta
from importlib.resources import files
from typing import Any

from documents.readers.formats import File
from documents.services import upload_documents
from longmemory.console.forms import checked
from longmemory.core import clock
from longmemory.core.errors import Conflict
from longmemory.tenants.actors import Actor
from longmemory.tenants.models import Owner
from memories.api.save import save
from memories.api.serializers.memories import SaveRequest
from memories.notes.services import Draft, change_note, create_notes
from stores.services import create_store
from stores.tasks import Resource, attach_stores


def load_demo(*, actor: Actor) -> Owner:
    """Returns the user who has most to show."""
    demo = tomllib.loads((files(__package__) / "demo.toml").read_text("utf-8"))
    owners = Owner.objects.filter(tenant=actor.tenant_id)
    if owners.filter(name__in=[user["user_id"] for user in demo["users"]]).exists():
        raise Conflict("The demo is already loaded.")
    for user in demo["users"]:
        save(actor=actor, **checked(SaveRequest, dated(user)))
    for chat in demo["chats"]:
        save(actor=actor, **checked(SaveRequest, dated(chat)))
    load_store(actor, **demo["store"])
    documents = [File.from_text(name, text) for name, text in demo["documents"].items()]
    upload_documents(actor=actor, files=documents, knowledge_base=demo["knowledge_base"])
    return owners.get(name=demo["users"][0]["user_id"])


def dated(value: Any) -> Any:
    """Turn each `days_ago` into an evening, so that the demo is always recent."""
    if isinstance(value, list):
        return [dated(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "days_ago" in value:
        day = clock.now().date() - timedelta(days=value.pop("days_ago"))
        value["valid_from" if "op" in value else "occurred_at"] = f"{day}T19:30:00Z"
    return {name: dated(item) for name, item in value.items()}


def load_store(
    actor: Actor, *, worker: str, notes: dict[str, str], edits: dict[str, list[str]], **about: Any
) -> None:
    store = create_store(actor=actor, **about)
    drafts = [Draft(path, text) for path, text in notes.items()]
    for note in create_notes(actor=actor, store=store, drafts=drafts):
        if edit := edits.get(note.path):
            change_note(actor=actor, note=note, content=note.content.replace(edit[0], edit[1]))
    grant = Resource(store.public_id, instructions="Check it before you book or refund anything.")
    attach_stores(actor=actor, owner_name=worker, resources=[grant])
