"""The records of other products' exports, read as our messages and memories.

Their shapes are unversioned, so a field that we don't need is never checked.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from longmemory.core import clock
from longmemory.core.errors import Invalid
from memories.chat.messages import ROLES, Message
from memories.chat.turns import hash_of

Json = dict[str, Any]
Skipped = Counter[str]  # How many, by what they were.

OTHER_BRANCH = "messages that were edited or regenerated"
NOT_TEXT = "system prompts, tool use, reasoning and attachments"
UNKNOWN_ROLE = "messages of an unknown role"
LAST_SECOND = 10**11  # In the year 5138. A larger number counts milliseconds.
CLAUDE_MEMORIES = {"conversations_memory", "project_memories", "memory_files"}


class Conversation(NamedTuple):
    id: str
    messages: list[Message]


class Fact(NamedTuple):
    """A memory. Its key lets a second import find it again."""

    key: str
    text: str
    occurred_at: datetime | None = None
    metadata: Json | None = None
    user_id: str | None = None


def read_record(record: Any, skipped: Skipped) -> Iterator[Conversation | Fact]:
    names = record.keys() if isinstance(record, dict) else set()
    if "mapping" in names:
        yield chatgpt_conversation(record, skipped)
    elif "chat_messages" in names:
        yield claude_conversation(record, skipped)
    elif names & CLAUDE_MEMORIES:
        yield from claude_memories(record)
    elif "memory" in names:
        yield mem0_memory(record)
    elif "results" in names:  # One of several pages.
        yield from map(mem0_memory, objects(record, "results"))
    else:
        raise Invalid("This is not from an export of ChatGPT, Claude, mem0 or LongMemory.")


def chatgpt_conversation(record: Json, skipped: Skipped) -> Conversation:
    mapping = field(record, "mapping", dict) or {}
    nodes = {id_: field(mapping, id_, dict) or {} for id_ in mapping}
    said = {
        id_: message for id_, node in nodes.items() if (message := field(node, "message", dict))
    }
    leaf = field(record, "current_node", str)
    parents = {id_: field(node, "parent", str) for id_, node in nodes.items()}
    if leaf not in nodes:
        leaf = latest_leaf(parents, {id_: time_in(m, "create_time") for id_, m in said.items()})
    shown = [id_ for id_ in branch_to(leaf, parents) if id_ in said]
    skipped[OTHER_BRANCH] += len(said) - len(shown)
    messages = [chatgpt_message(id_, said[id_]) for id_ in shown]
    name = field(record, "id", str) or field(record, "conversation_id", str)
    return conversation(name, messages, time_in(record, "create_time"), skipped)


def chatgpt_message(id_: str, message: Json) -> Message:
    content = field(message, "content", dict) or {}
    is_shown = (
        content.get("content_type") in ("text", "multimodal_text")
        and message.get("recipient") in (None, "all")
        and not (field(message, "metadata", dict) or {}).get("is_visually_hidden_from_conversation")
    )
    parts = (field(content, "parts", list) or []) if is_shown else []
    # Of the objects among the parts, only what was said aloud has a text.
    texts = (field(part, "text", str) if isinstance(part, dict) else part for part in parts)
    text = "\n".join(each for each in texts if each and isinstance(each, str))
    role = field(field(message, "author", dict) or {}, "role", str) or ""
    return Message(role, "", text, id_, time_in(message, "create_time"))


def claude_conversation(record: Json, skipped: Skipped) -> Conversation:
    given = objects(record, "chat_messages")
    said = {field(message, "uuid", str) or str(n): message for n, message in enumerate(given)}
    root = field(given[0], "parent_message_uuid", str) if given else None
    parents, previous = {}, None
    for id_, message in said.items():
        # Older exports name no parents, and some leave out a message that others name.
        parent = field(message, "parent_message_uuid", str)
        is_known = parent is not None and (parent in said or parent == root)
        parents[id_], previous = parent if is_known else previous, id_
    leaf = field(record, "current_leaf_message_uuid", str)
    if leaf not in said:
        leaf = latest_leaf(parents, {id_: time_in(m, "created_at") for id_, m in said.items()})
    messages = [claude_message(id_, said[id_]) for id_ in branch_to(leaf, parents)]
    skipped[OTHER_BRANCH] += len(said) - len(messages)
    return conversation(
        field(record, "uuid", str), messages, time_in(record, "created_at"), skipped
    )


def claude_message(id_: str, message: Json) -> Message:
    blocks = objects(message, "content")  # The `text` beside them can hold thinking.
    texts = (field(block, "text", str) for block in blocks if block.get("type") == "text")
    text = "\n".join(filter(None, texts)) if blocks else field(message, "text", str)
    sender = field(message, "sender", str) or ""
    role = "user" if sender == "human" else sender
    return Message(role, "", text or "", id_, time_in(message, "created_at"))


def claude_memories(record: Json) -> Iterator[Fact]:
    if text := field(record, "conversations_memory", str):
        yield Fact("claude:conversations", text)
    projects = field(record, "project_memories", dict) or {}
    for project in projects:
        yield Fact(f"claude:project:{project}", field(projects, project, str) or "")
    for file in objects(record, "memory_files"):
        key, text = f"claude:file:{field(file, 'path', str)}", field(file, "content", str)
        yield Fact(key, text or "", time_in(file, "updated_at"))


def mem0_memory(record: Json) -> Fact:
    text = field(record, "memory", str) or ""
    names = ("agent_id", "run_id", "role", "categories")
    extras = {name: record[name] for name in names if record.get(name)}
    return Fact(
        f"mem0:{field(record, 'id', str, int) or hash_of(text)}",
        text,
        time_in(record, "created_at"),
        extras | (field(record, "metadata", dict) or {}),
        str(user) if (user := field(record, "user_id", str, int)) else None,
    )


def latest_leaf(parents: dict[str, Any], times: dict[str, datetime | None]) -> str | None:
    """The end of the branch that was written last."""
    inner = set(parents.values())
    leaves = [id_ for id_ in reversed(parents) if id_ not in inner]
    earliest = datetime.min.replace(tzinfo=UTC)
    return max(leaves, key=lambda id_: times.get(id_) or earliest, default=None)


def branch_to(leaf: str | None, parents: dict[str, Any]) -> list[str]:
    branch: dict[str, None] = {}
    while leaf in parents and leaf not in branch:
        branch[leaf], leaf = None, parents[leaf]
    return list(reversed(branch))


def conversation(
    name: str | None, messages: list[Message], start: datetime | None, skipped: Skipped
) -> Conversation:
    """With only what was said. A message with no time takes that of the one before."""
    if not name:
        raise Invalid("A conversation has no id.")
    kept, time = [], start or next((m.occurred_at for m in messages if m.occurred_at), None)
    for message in messages:
        time = message.occurred_at or time
        if message.is_spoken:
            kept.append(message._replace(occurred_at=time))
        else:
            skipped[NOT_TEXT if message.role in ROLES else UNKNOWN_ROLE] += 1
    return Conversation(name, kept)


def field(record: Json, name: str, *types: type) -> Any:
    """A field that may be absent or null, but not of another type."""
    if (value := record.get(name)) is None or isinstance(value, types):
        return value
    raise Invalid(f"`{name[:100]}` has the wrong type.")


def objects(record: Json, name: str) -> list[Json]:
    items = field(record, name, list) or []
    if not all(isinstance(item, dict) for item in items):
        raise Invalid(f"`{name}` must be a list of objects.")
    return items


def time_in(record: Json, name: str) -> datetime | None:
    """Epoch seconds, or ISO 8601. These products write UTC where they give no offset."""
    if not (value := field(record, name, str, int, float)):
        return None
    try:
        if isinstance(value, str):
            time = datetime.fromisoformat(value)
        else:
            time = datetime.fromtimestamp(value / 1000 if value > LAST_SECOND else value, UTC)
        stamp = clock.stamp(time.replace(tzinfo=time.tzinfo or UTC))
        return clock.start_of(clock.parse(stamp), UTC)  # To the API's precision and range.
    except (ValueError, OverflowError, OSError):
        raise Invalid(f"`{name}` is not a time: {str(value)[:50]}.") from None
