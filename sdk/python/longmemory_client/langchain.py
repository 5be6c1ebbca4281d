"""Middleware for LangChain's `create_agent`."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Unpack

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain_core.messages import AnyMessage, SystemMessage
from langgraph.config import get_config
from langgraph.runtime import Runtime

from .chats import final_answer, read_chat
from .memory import BaseMemory
from .providers import extended
from .turns import Options, Turn, Turns

ROLES = {"human": "user", "ai": "assistant"}

Request = ModelRequest[Any]
Response = ModelResponse[Any]


class MemoryMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """`user_id` is a name, or a function of the run's `Runtime`. A thread is a conversation."""

    def __init__(
        self,
        memory: BaseMemory,
        *,
        user_id: str | Callable[[Runtime[Any]], str],
        **options: Unpack[Options],
    ) -> None:
        self.turns, self.user_id = Turns(memory, **options), user_id

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Response:
        turn = self.turns.begin(self.turn(request.messages, request.runtime))
        return handler(with_context(request, turn))

    async def awrap_model_call(
        self, request: Request, handler: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        turn = await self.turns.abegin(self.turn(request.messages, request.runtime))
        return await handler(with_context(request, turn))

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        messages = state["messages"]
        self.turns.end(self.turn(messages, runtime), final_answer(as_items(messages)))

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        messages = state["messages"]
        await self.turns.aend(self.turn(messages, runtime), final_answer(as_items(messages)))

    def turn(self, messages: Sequence[AnyMessage], runtime: Runtime[Any]) -> Turn:
        user_id = self.user_id(runtime) if callable(self.user_id) else self.user_id
        thread = get_config().get("configurable", {}).get("thread_id")
        return Turn(user_id, None if thread is None else str(thread), read_chat(as_items(messages)))


def as_items(messages: Sequence[AnyMessage]) -> list[dict[str, Any]]:
    return [
        {
            "role": ROLES.get(message.type, message.type),
            "content": message.text,
            "name": message.name,
            "tool_calls": getattr(message, "tool_calls", None),
        }
        for message in messages
        # A summary of earlier turns has the user's role, but the user didn't say it.
        if message.additional_kwargs.get("lc_source") != "summarization"
    ]


def with_context(request: Request, turn: Turn) -> Request:
    if not turn.context:
        return request
    system = request.system_message or SystemMessage("")
    content = extended(system.content, turn)
    return request.override(system_message=system.model_copy(update={"content": content}))
