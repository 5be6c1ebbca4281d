"""Reading a chat in the shapes of OpenAI's and Anthropic's APIs, as dicts or as objects."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from .calls import encode

TEXT_PARTS = ("text", "input_text", "output_text")
MAX_LINES = 100
MAX_BYTES = 900_000  # Of a request's lines. The server takes 1 MB.
MAX_TEXT_BYTES = 102_404  # Just past what the server saves, so that a cut text is still skipped.


class Line(NamedTuple):
    role: str
    content: str
    name: str | None = None


class Chat(NamedTuple):
    """What a model is asked."""

    lines: tuple[Line, ...]  # What was said, up to the last message of the user.
    is_resumed: bool = False  # Tool calls or their results follow that message.
    call_id: str | None = None  # The tool call or reply that it goes on from.

    @property
    def question(self) -> list[Line]:
        """The user's messages since the assistant last answered."""
        return list(takewhile(lambda line: line.role == "user", reversed(self.lines)))[::-1]


def field(item: Any, name: str) -> Any:
    return item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)


def parts_of(item: Any) -> Sequence[Any]:
    content = field(item, "content")
    return content if isinstance(content, list | tuple) else [content]


def text_of(item: Any) -> str:
    texts = (
        field(part, "text") if field(part, "type") in TEXT_PARTS else part
        for part in parts_of(item)
    )
    return "\n".join(text for text in texts if isinstance(text, str) and text.strip())


def calls_tools(item: Any) -> bool:
    is_anthropic_call = any(field(part, "type") == "tool_use" for part in parts_of(item))
    return bool(is_anthropic_call or field(item, "tool_calls") or field(item, "function_call"))


def read_chat(items: Iterable[Any]) -> Chat:
    """Leaves out all but the user's words and the assistant's answers."""
    lines: list[Line] = []
    asked, is_resumed, item = 0, False, None
    for item in items:
        role, text = field(item, "role"), text_of(item)
        is_result = any(field(part, "type") == "tool_result" for part in parts_of(item))
        asks = role == "user" and bool(text or not is_result)
        if asks and is_resumed and lines and lines[-1].role == "user":
            lines.append(Line("assistant", ""))  # An answer in no words, such as structured output.
        if text and role in ("user", "assistant") and not calls_tools(item):
            lines.append(Line(role, text, field(item, "name") or None))
        if asks:
            if not text:  # Only an image or a file: it is still a new turn.
                lines.append(Line(role, ""))
            asked, is_resumed = len(lines), False
        elif role not in ("system", "developer"):
            is_resumed = True
    call_id = field(item, "call_id") or field(item, "approval_request_id")
    return Chat(tuple(lines[:asked]), is_resumed, call_id)


def final_answer(items: Sequence[Any]) -> str:
    """The assistant's text, if the chat ends with it."""
    last = items[-1] if items else None
    return text_of(last) if field(last, "role") == "assistant" and not calls_tools(last) else ""


def as_messages(lines: Sequence[Line]) -> list[dict[str, Any]]:
    """The latest lines that fit in one request."""
    messages, size = [], 0
    for line in reversed(lines[-MAX_LINES:]):
        text = line.content.encode(errors="replace")[:MAX_TEXT_BYTES].decode(errors="ignore")
        if (size := size + len(encode(text))) > MAX_BYTES:
            break
        messages.append(line._asdict() | {"content": text})
    return messages[::-1]
