"""A capability for Pydantic AI's agents."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import Any, Self, Unpack

from pydantic_ai import AgentRunResult, DeferredToolRequests, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelMessage, ModelResponse, TextContent, UserPromptPart

from .chats import read_chat
from .memory import BaseMemory
from .turns import Options, Turn, Turns


class MemoryCapability(AbstractCapability[Any]):
    """`user_id` is a name, or a function of the `RunContext`. By default it is the run's."""

    def __init__(
        self,
        memory: BaseMemory,
        *,
        user_id: str | Callable[[RunContext[Any]], str | None] = lambda ctx: ctx.user_id,
        **options: Unpack[Options],
    ) -> None:
        super().__init__()
        self.turns, self.user_id = Turns(memory, **options), user_id
        self.turn: Turn | None = None

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        user_id = self.user_id(ctx) if callable(self.user_id) else self.user_id
        prompt = [] if ctx.prompt is None else [user_item(ctx.prompt)]
        chat = read_chat([*as_items(ctx.messages), *prompt])
        own = copy(self)
        own.turn = await self.turns.abegin(Turn(user_id or "", ctx.conversation_id, chat))
        return own

    def get_instructions(self) -> Callable[[], str]:
        return lambda: self.turn.context if self.turn else ""

    async def after_run(
        self, ctx: RunContext[Any], *, result: AgentRunResult[Any]
    ) -> AgentRunResult[Any]:
        if self.turn and not isinstance(result.output, DeferredToolRequests):
            answer = result.output if isinstance(result.output, str) else ""
            await self.turns.aend(self.turn, answer)
        return result


def user_item(content: str | Sequence[Any]) -> dict[str, Any]:
    parts = [content] if isinstance(content, str) else content
    texts = [part.content if isinstance(part, TextContent) else part for part in parts]
    return {"role": "user", "content": texts}


def as_items(messages: Sequence[ModelMessage]) -> Iterator[dict[str, Any]]:
    for message in messages:
        if isinstance(message, ModelResponse):
            yield {"role": "assistant", "content": message.text, "tool_calls": message.tool_calls}
        else:
            yield from (
                user_item(p.content) for p in message.parts if isinstance(p, UserPromptPart)
            )
