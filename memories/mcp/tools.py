"""The tools. Each takes what its route takes, except that the owner is already named."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from longmemory.core.errors import Refused
from longmemory.core.http import fields
from longmemory.core.http.bodies import invalid_at
from longmemory.core.http.serializers import Strict, validated
from longmemory.core.prompt import inline
from longmemory.tenants.actors import Actor
from longmemory.tenants.serializers import OwnerRequest
from memories.api import save as saving
from memories.api import search as searching
from memories.api.serializers.memories import SaveRequest
from memories.api.serializers.search import SearchRequest
from memories.dreams import agents
from memories.dreams.models import FINDING_ID
from memories.mcp import schemas
from memories.models import NOTE_ID
from memories.notes.redaction import forget_memory
from memories.tool.commands import use_memory_tool
from memories.tool.serializers import CALLER_FIELDS
from preferences.recall.answers import answer_recall
from preferences.serializers import RecallRequest
from stores.models import Mount
from stores.mounts import describe
from stores.tasks import attached_mounts, mounts_of

Json = dict[str, Any]

INSTRUCTIONS = (
    "Long-term memory about the user. Call `search` before you answer anything that their past, "
    "people or preferences may bear on. Call `save` when you learn what will matter later. "
    'Leave an argument that you do not need as "" or [].'
)


@dataclass
class Caller:
    """Whose memory one request uses. The client's configuration says, and never the model."""

    actor: Actor
    owner_name: str
    task_id: str | None = None

    def __post_init__(self) -> None:
        if self.task_id:
            self.mounts = mounts_of(self.actor.tenant_id, self.owner_name, self.task_id)
            self.actor = replace(self.actor, id=self.task_id)

    @cached_property
    def mounts(self) -> list[Mount]:
        return attached_mounts(self.actor.tenant_id, self.owner_name)

    @property
    def instructions(self) -> str:
        return f"{INSTRUCTIONS}\n{describe(self.mounts)}" if self.mounts else INSTRUCTIONS

    def request(self, kind: type[Strict], arguments: Json, *optional: str) -> Any:
        """The arguments as a route's request. An `optional` one that is empty is absent."""
        given = {name: value for name, value in arguments.items() if value is not None}
        given = {n: value for n, value in given.items() if not (n in optional and value == "")}
        return validated(kind, given | {"user_id": self.owner_name})


class Tool(NamedTuple):
    run: Callable[[Caller, Json], str]
    schema: Json
    read_only: bool = False

    def describe(self) -> Json:
        return {
            "name": self.run.__name__,
            "description": " ".join(str(self.run.__doc__).split()),
            "inputSchema": self.schema,
            "annotations": {
                "readOnlyHint": self.read_only,
                # False would promise that a tool only adds. Even `save` can end or erase things.
                "destructiveHint": not self.read_only,
                "openWorldHint": False,
            },
        }

    def call(self, caller: Caller, arguments: Json) -> str:
        for name in arguments.keys() & CALLER_FIELDS:
            raise invalid_at([name], "Unknown field. The client's settings say whose memory it is.")
        return self.run(caller, arguments)


class ForgetRequest(OwnerRequest):
    id = fields.Id(NOTE_ID)


class ReviewRequest(OwnerRequest):
    finding_id = fields.Id(FINDING_ID, required=False)
    keep = fields.Id(NOTE_ID, required=False)


def save(caller: Caller, arguments: Json) -> str:
    """Remember things about the user. Put allergies, diets, likes and dislikes in `preferences`
    too, so that they always come back. When something has changed, save what holds now and put
    the old note in `outdated`."""
    caller.actor.check_may_write()
    given = caller.request(SaveRequest, arguments, "conversation_id")
    given.pop("reply", None)
    return orjson.dumps(saving.save(actor=caller.actor, **given)).decode()


def search(caller: Caller, arguments: Json) -> str:
    """Find the user's preferences, memories, past events and documents that bear on a question.
    Ask in plain words. A line marked [RULE] must never be broken."""
    given = caller.request(SearchRequest, arguments, "since", "before")
    mount_paths = {mount.store.public_id: mount.path for mount in caller.mounts}
    if mount_paths:
        stores = {"memory_store_ids": [*given.get("memory_store_ids", ()), *mount_paths]}
        given |= stores | {"mount_paths": mount_paths, "as_sent": given["as_sent"] | stores}
    found = searching.search(actor=caller.actor, request=given)
    ids = [id_line(each) for each in found["memories"] + found["related"] if each["in_context"]]
    parts = [found["context"], "\n".join(["### Ids and paths", *ids]) if ids else ""]
    return "\n\n".join(filter(None, parts)) or "Nothing found."


def id_line(memory: Json) -> str:
    return f"- {memory['id']} " + inline(f"{memory['path']} {memory['text'][:40]}")


def recall(caller: Caller, arguments: Json) -> str:
    """The preferences and rules in force for the user, or for the people named in `persons`."""
    found = answer_recall(actor=caller.actor, request=caller.request(RecallRequest, arguments))
    block = found["context_block"] or "Nothing found."
    if found["unresolved"]:
        return f"{block}\nUnresolved: {orjson.dumps(found['unresolved']).decode()}"
    return str(block)


def forget(caller: Caller, arguments: Json) -> str:
    """Delete one memory and its history for good. Use it when the user asks you to forget."""
    caller.actor.check_may_write()
    note_id = caller.request(ForgetRequest, arguments)["id"]
    forget_memory(actor=caller.actor, note_id=note_id, owner_name=caller.owner_name)
    return f"Forgot {note_id}."


def memory(caller: Caller, arguments: Json) -> str:
    """Read and edit the user's memory as files under /memories, for notes that you keep yourself.
    Start with `view` of /memories. A folder named @... is shared. `search` finds these too."""
    result = use_memory_tool(
        actor=caller.actor, owner_name=caller.owner_name, mounts=caller.mounts, given=arguments
    )
    if result["is_error"]:
        raise Refused(result["content"])
    return str(result["content"])


def review(caller: Caller, arguments: Json) -> str:
    """List pairs of notes that seem to conflict, or settle a pair when you know which holds."""
    given = caller.request(ReviewRequest, arguments, "finding_id", "keep")
    stores = agents.writable_stores(caller.actor, caller.owner_name, caller.mounts)
    if "finding_id" not in given:
        if "keep" in given:
            raise invalid_at(["finding_id"], "Needed with keep.")
        return agents.describe_open(stores)
    caller.actor.check_may_write()
    agents.settle(caller.actor, stores, given["finding_id"], given.get("keep"))
    return f"Kept {given.get('keep', 'both')}."


TOOLS = {
    tool.run.__name__: tool
    for tool in [
        Tool(save, schemas.SAVE),
        Tool(search, schemas.SEARCH, read_only=True),
        Tool(recall, schemas.RECALL, read_only=True),
        Tool(forget, schemas.FORGET),
        Tool(memory, schemas.FILES),
        Tool(review, schemas.REVIEW),
    ]
}
