"""Where the chat, the system prompt and the answer are in each model API."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from .chats import Chat, calls_tools, field, parts_of, read_chat, text_of
from .turns import Turn

Body = dict[str, Any]


class Exchange(ABC):
    """One request to a model, and what has come of its reply."""

    chat_field: ClassVar[str] = "messages"

    def __init__(self, body: Body) -> None:
        chat = body.get(self.chat_field) or []
        self.items = [{"role": "user", "content": chat}] if isinstance(chat, str) else list(chat)
        # The chat may have been an iterator, which is now spent.
        self.body = (
            body | {self.chat_field: self.items} if chat and not isinstance(chat, str) else body
        )
        self.chat = read_chat(self.items)
        self.answer = ""
        self.call_ids: list[str] = []
        self.wants_tools = False  # If so, the turn goes on in another request.

    @abstractmethod
    def with_context(self, turn: Turn) -> Body: ...

    @abstractmethod
    def read(self, reply: Any) -> None: ...

    @abstractmethod
    def read_event(self, event: Any) -> bool:
        """Read an event of a stream, and say whether it completes the reply."""


def extended(prompt: Any, turn: Turn, part_type: str = "text") -> Any:
    """A system prompt of text or parts, with the context after it."""
    if not prompt or isinstance(prompt, str):
        return turn.after(prompt or None)
    return [*prompt, {"type": part_type, "text": turn.context}]


def in_system_message(items: list[Any], turn: Turn, part_type: str) -> list[Any] | None:
    """The chat with the context in the last of its opening system messages, if it has any."""
    count = 0
    while count < len(items) and field(items[count], "role") in ("system", "developer"):
        count += 1
    if not count:
        return None
    *before, last = items[:count]
    content = extended(field(last, "content"), turn, part_type)
    return [*before, {**dict(last), "content": content}, *items[count:]]


class ChatCompletions(Exchange):
    def with_context(self, turn: Turn) -> Body:
        first = {"role": "system", "content": turn.context}
        messages = in_system_message(self.items, turn, "text") or [first, *self.items]
        return self.body | {"messages": messages}

    def read(self, reply: Any) -> None:
        for choice in (field(reply, "choices") or [])[:1]:
            message = field(choice, "message")
            self.answer, self.wants_tools = text_of(message), calls_tools(message)

    def read_event(self, event: Any) -> bool:
        for choice in field(event, "choices") or []:
            if not field(choice, "index"):
                delta = field(choice, "delta")
                self.answer += "".join(part for part in parts_of(delta) if isinstance(part, str))
                self.wants_tools |= calls_tools(delta)
                return bool(field(choice, "finish_reason"))
        return False


class Responses(Exchange):
    chat_field = "input"

    def with_context(self, turn: Turn) -> Body:
        # OpenAI carries `input` over to a chained request, so the context would pile up there.
        is_chained = self.body.get("previous_response_id") or self.body.get("conversation")
        if not is_chained and (items := in_system_message(self.items, turn, "input_text")):
            return self.body | {"input": items}
        return self.body | {"instructions": extended(self.body.get("instructions"), turn)}

    def read(self, reply: Any) -> None:
        output = field(reply, "output") or []
        answered = {field(i, "call_id") for i in output if field(i, "type").endswith("_output")}
        for item in output:
            is_approval = field(item, "type") == "mcp_approval_request"
            if (call := field(item, "id" if is_approval else "call_id")) and call not in answered:
                self.call_ids.append(call)
        self.wants_tools = bool(self.call_ids)
        self.answer = "\n".join(text_of(item) for item in output if field(item, "role"))

    def read_event(self, event: Any) -> bool:
        if is_last := field(event, "type") in ("response.completed", "response.incomplete"):
            self.read(field(event, "response"))
        return is_last


class Messages(Exchange):
    UNFINISHED = ("tool_use", "pause_turn")

    def __init__(self, body: Body) -> None:
        super().__init__(body)
        # In a thread, which the tool runner uses, Anthropic keeps the history.
        self.previous_id = field(body.get("thread"), "previous_message_id")
        if self.previous_id and not self.chat.lines:
            self.chat = Chat((), is_resumed=True, call_id=self.previous_id)

    def with_context(self, turn: Turn) -> Body:
        if not self.previous_id:
            return self.body | {"system": extended(self.body.get("system"), turn)}
        if self.chat.is_resumed:
            return self.body
        # A thread keeps its first `system`, and refuses another.
        return self.body | {"messages": [*self.items, {"role": "system", "content": turn.context}]}

    def read(self, reply: Any) -> None:
        self.call_ids = [field(reply, "id")]
        # Citations split one sentence over several blocks.
        texts = (field(part, "text") for part in parts_of(reply) if field(part, "type") == "text")
        self.answer = "".join(texts)
        self.wants_tools = field(reply, "stop_reason") in self.UNFINISHED

    def read_event(self, event: Any) -> bool:
        delta = field(event, "delta")
        if field(event, "type") == "message_start":
            self.call_ids = [field(field(event, "message"), "id")]
        if field(delta, "type") == "text_delta":
            self.answer += field(delta, "text")
        self.wants_tools |= field(delta, "stop_reason") in self.UNFINISHED
        return bool(field(event, "type") == "message_stop")


BY_PATH: dict[str, type[Exchange]] = {
    "/chat/completions": ChatCompletions,
    "/responses": Responses,
    "/v1/messages": Messages,
}
