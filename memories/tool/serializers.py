from typing import Any

from rest_framework import serializers

from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from longmemory.tenants.serializers import OwnerRequest
from stores.models import TASK_ID

COMMAND_FIELDS = {
    "view": ("path", "view_range"),
    "create": ("path", "file_text"),
    "str_replace": ("path", "old_str", "new_str"),
    "insert": ("path", "insert_line", "insert_text"),
    "delete": ("path",),
    "rename": ("old_path", "new_path"),
}
CALLER_FIELDS = ("user_id", "owner_id", "task_id")
OPTIONAL = ("view_range", "new_str")


def text(help_text: str) -> fields.Text:
    return fields.Text(required=False, allow_blank=True, allow_null=True, help_text=help_text)


class ToolInput(Strict):
    """What the model sends."""

    command = fields.Choice(list(COMMAND_FIELDS))
    path = text("A file or a folder under `/memories`. For every command but `rename`.")
    view_range = fields.Many(
        child=fields.Integer(),
        max_length=2,
        required=False,
        allow_null=True,
        help_text="For `view`: the first and last line, from 1. `-1` is the end.",
    )
    file_text = text("For `create`: the whole text. It replaces a file that is there.")
    old_str = text("For `str_replace`: text that appears exactly once.")
    new_str = text("For `str_replace`: what takes its place. Left out, it is deleted.")
    insert_line = fields.Integer(
        required=False, allow_null=True, help_text="For `insert`: after this line. 0 is the top."
    )
    insert_text = text("For `insert`.")
    old_path = text("For `rename`.")
    new_path = text("For `rename`: a path that is free.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Keeps the command's own fields. Another's may be there if empty, as strict schemas do."""
        command = attrs["command"]
        own = ("command", *COMMAND_FIELDS[command])
        kept = {name: attrs[name] for name in own if attrs.get(name) is not None}
        faults = {
            name: f"Required for {command}." for name in own if name not in (*kept, *OPTIONAL)
        }
        faults |= {n: f"Not a field of {command}." for n in attrs if attrs[n] and n not in own}
        if faults:
            raise serializers.ValidationError(faults)
        return kept


class ToolCaller(OwnerRequest):
    """What the app adds."""

    task_id = fields.Id(
        TASK_ID, allow_null=True, default=None, help_text="Adds the task's stores as folders."
    )


class ToolRequest(ToolCaller, ToolInput):
    """A `tool_use` block's input, with whose memory it is."""


class ToolResult(serializers.Serializer):
    content = serializers.CharField()
    is_error = serializers.BooleanField()
