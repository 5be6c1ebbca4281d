"""The tools' arguments as a model is told of them: few, and valid in OpenAI's strict mode.

That mode requires every field, so a field that isn't needed is "" or [].
"""

from memories.api.piggyback import PREFERENCE, array, choice, record, text
from memories.chat.messages import SPEAKING_ROLES
from memories.tool.serializers import COMMAND_FIELDS

STRING = {"type": "string"}

MEMORY = record(
    text=STRING,
    key=text("Your name for it. Saving under the same key changes that memory."),
    replaces=text("The path of a memory that this one outdates."),
    occurred_at=text("When it happened, as YYYY-MM-DD."),
    expires_at=text("The last day that it holds, as YYYY-MM-DD."),
)
SAVE = record(
    memories=array({"anyOf": [STRING, MEMORY]}, "Sentences that stand alone, dates in full."),
    preferences=array(PREFERENCE, "Limits, tastes and facts that the user stated."),
    outdated=array(STRING, "Notes that no longer hold, copied as `search` showed them."),
    messages=array(
        record(role=choice(SPEAKING_ROLES, "Who spoke."), content=STRING),
        "Turns of a chat, to keep word for word.",
    ),
    conversation_id=text("Names the chat, so that turns sent again are kept once."),
)
SEARCH = record(
    query=text("The question, or the user's message."),
    since=text("Only from this date on, as YYYY-MM-DD."),
    before=text("Only before this date."),
)
RECALL = record(persons=array(STRING, 'Names or relations. Empty is the user; "*" is everyone.'))
FORGET = record(id=text("The memory's id, as `save` or `search` gave it."))
REVIEW = record(
    finding_id=text("Empty lists them."),
    keep=text("The id of the note that holds. The other is deleted. Empty keeps both."),
)
FILES = record(
    command=choice(COMMAND_FIELDS, "What to do."),
    path=text("A file or a folder under /memories. For every command but rename."),
    view_range=array({"type": "integer"}, "view: the first and last line, from 1. -1 is the end."),
    file_text=text("create: the whole text. It replaces a file that is there."),
    old_str=text("str_replace: text that appears exactly once."),
    new_str=text("str_replace: what takes its place."),
    insert_line={"type": "integer", "description": "insert: after this line. Otherwise 0."},
    insert_text=text("insert: the text."),
    old_path=text("rename: a file or a folder."),
    new_path=text("rename: a path that is free."),
)
