"""The tools. Each takes what its route takes, except that the URL has already named the owner."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from longmemory.core.errors import Refused
from longmemory.core.http import fields
from longmemory.core.http.bodies import invalid_at
from longmemory.core.http.serializers import Strict, validated
from longmemory.core.openapi.document import request_schema
from longmemory.core.prompt import inline
from longmemory.tenants.actors import Actor
from longmemory.tenants.serializers import OwnerRequest
from memories.api import save as saving
from memories.api import search as searching
from memories.api.serializers.memories import SaveRequest
from memories.api.serializers.search import SearchRequest
from memories.models import NOTE_ID
from memories.notes.redaction import forget_memory
from memories.tool.commands import use_memory_tool
from memories.tool.serializers import ToolInput
from preferences.recall.answers import answer_recall
from preferences.serializers import RecallRequest

Json = dict[str, Any]

INSTRUCTIONS = (
    "Long-term memory about the user. Call `search` before you answer anything that their past, "
    "people or preferences may bear on. Call `save` when you learn what will matter later."
)
FIXED_BY_URL = {"user_id", "owner_id", "task_id"}


class Caller(NamedTuple):
    actor: Actor
    owner_name: str


@dataclass
class Tool:
    run: Callable[[Actor, Json], str]
    takes: type[Strict]
    read_only: bool = False
    destructive: bool = False

    def describe(self) -> Json:
        return {
            "name": self.run.__name__,
            "description": " ".join(str(self.run.__doc__).split()),
            "inputSchema": request_schema(self.takes, without=FIXED_BY_URL | {"reply"}),
            "annotations": {
                "readOnlyHint": self.read_only,
                "destructiveHint": self.destructive,
                "openWorldHint": False,
            },
        }

    def call(self, caller: Caller, arguments: Json) -> str:
        for name in FIXED_BY_URL.intersection(arguments):
            raise invalid_at([name], "Unknown field. The server's URL decides whose memory it is.")
        given = arguments | {"user_id": caller.owner_name}
        # The memory tool words its own complaints, as the model was trained to expect.
        return self.run(
            caller.actor, given if self.takes is ToolInput else validated(self.takes, given)
        )


class ForgetRequest(OwnerRequest):
    id = fields.Id(NOTE_ID, help_text="The memory's id, as `save` or `search` gave it.")


def save(actor: Actor, given: Json) -> str:
    """Remember things about the user. Write each memory as one sentence that stands alone.
    Put allergies, diets, likes and dislikes in `preferences` too, so that they always come back.
    When a memory outdates another, give the old one's path in `replaces`."""
    actor.check_may_write()
    given.pop("reply", None)
    return orjson.dumps(saving.save(actor=actor, **given)).decode()


def search(actor: Actor, given: Json) -> str:
    """Find the user's preferences, memories, past events and documents that bear on a question.
    Ask in plain words. A line marked [RULE] must never be broken."""
    found = searching.search(actor=actor, request=given)
    ids = [f"- {m['id']} {inline(m['path'] + ' ' + m['text'][:40])}" for m in found["memories"]]
    parts = [found["context"], "\n".join(["### Ids and paths", *ids]) if ids else ""]
    return "\n\n".join(filter(None, parts)) or "Nothing found."


def recall(actor: Actor, given: Json) -> str:
    """The preferences and rules in force for the user, or for the people named in `persons`."""
    found = answer_recall(actor=actor, request=given)
    unresolved = f"\nUnresolved: {orjson.dumps(found['unresolved']).decode()}"
    return (found["context_block"] or "Nothing found.") + (
        unresolved if found["unresolved"] else ""
    )


def forget(actor: Actor, given: Json) -> str:
    """Delete one memory and its history for good. Use it when the user asks you to forget."""
    actor.check_may_write()
    forget_memory(actor=actor, note_id=given["id"], owner_name=given["user_id"])
    return f"Forgot {given['id']}."


def memory(actor: Actor, given: Json) -> str:
    """Read and edit the user's memory as files under /memories, for notes that you keep yourself.
    Start with `view` of /memories. `search` finds these files too."""
    owner_name = given.pop("user_id")
    result = use_memory_tool(actor=actor, owner_name=owner_name, given=given)
    if result["is_error"]:
        raise Refused(result["content"])
    return str(result["content"])


TOOLS = {
    tool.run.__name__: tool
    for tool in [
        Tool(save, SaveRequest),
        Tool(search, SearchRequest, read_only=True),
        Tool(recall, RecallRequest, read_only=True),
        Tool(forget, ForgetRequest, destructive=True),
        Tool(memory, ToolInput, destructive=True),
    ]
}
