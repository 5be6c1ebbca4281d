"""Reading a `messages` list as OpenAI's and Anthropic's APIs have it."""

from typing import Any, NamedTuple

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from longmemory.core import clock
from longmemory.core.errors import Invalid
from longmemory.core.http import fields

MAX_MESSAGES = 1000
SPEAKING_ROLES = ("user", "assistant")
ROLES = (*SPEAKING_ROLES, "system", "developer", "tool", "function")
TEXT_PARTS = ("text", "input_text", "output_text")


class Message(NamedTuple):
    role: str  # Empty for an item that is no message, such as a function call.
    name: str = ""
    text: str = ""
    id: str = ""
    occurred_at: clock.Moment | None = None

    @property
    def is_spoken(self) -> bool:
        """Whether a user or an assistant says something in it."""
        return self.role in SPEAKING_ROLES and bool(self.text.strip())


class Identifier(fields.Line):
    """A caller's name for something, on one line."""

    def __init__(self, **options: Any) -> None:
        defaults = {"required": False, "allow_blank": True, "allow_null": True}
        super().__init__(**defaults | options)


class ConversationId(Identifier):
    def clean(self, text: str) -> str:
        if text in (".", ".."):  # No URL can name these.
            raise Invalid('Must not be "." or "..".')
        return super().clean(text)


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "array", "items": {}}]})
class MessageContent(serializers.Field):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str | list):
            raise serializers.ValidationError("Must be a string or a list of parts.")
        return data if isinstance(data, str) else "\n".join(filter(None, map(text_of, data)))


def text_of(part: Any) -> str:
    """The text of one part of a content list. Images, tool use and reasoning have none."""
    if isinstance(part, dict):
        part = part.get("text") if part.get("type", "text") in TEXT_PARTS else ""
    if not isinstance(part, str):
        raise serializers.ValidationError("A part is a string or an object, and `text` a string.")
    return part


@extend_schema_serializer(component_name="Message")
class MessageRequest(serializers.Serializer):
    """A message as OpenAI's or Anthropic's API has it. Other fields are ignored."""

    default_error_messages = {"invalid": "Must be a JSON object."}

    role = fields.Choice(ROLES, required=False, help_text="Only an item with a `type` has none.")
    content = MessageContent(required=False, allow_null=True)
    name = Identifier(help_text="Who spoke.")
    id = Identifier(help_text="Your id for it, which is unique in its conversation.")
    occurred_at = fields.Moment(
        required=False, allow_blank=True, allow_null=True, help_text="Default now."
    )

    def to_internal_value(self, data: Any) -> Message:
        if isinstance(data, dict) and data.get("role") not in SPEAKING_ROLES:
            if "role" not in data and "type" not in data:
                raise serializers.ValidationError({"role": ["This field is required."]})
            data = {"role": data["role"]} if "role" in data else {}  # The rest is not kept.
        given = super().to_internal_value(data)
        texts = (given.get(name) or "" for name in ("role", "name", "content", "id"))
        return Message(*texts, given.get("occurred_at") or None)  # type: ignore[call-arg,arg-type]


def messages_field(**options: Any) -> fields.Many:
    """A request's `messages`, which it validates to a list of `Message`."""
    return fields.Many(child=MessageRequest(), max_length=MAX_MESSAGES, **options)
