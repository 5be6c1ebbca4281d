"""Memory for a run of the OpenAI Agents SDK."""

from dataclasses import replace
from inspect import isawaitable
from typing import Any, TypedDict, Unpack

from agents import Agent, AgentHookContext, RunConfig, RunHooks
from agents.run import CallModelData, ModelInputData

from .chats import read_chat
from .memory import BaseMemory
from .turns import Options, Turn, Turns


class RunArguments(TypedDict):
    hooks: RunHooks[Any]
    run_config: RunConfig


def remember(
    memory: BaseMemory,
    *,
    user_id: str,
    conversation_id: str | None = None,
    run_config: RunConfig | None = None,
    **options: Unpack[Options],
) -> RunArguments:
    """Arguments for one run: `Runner.run(agent, text, **remember(memory, user_id="ann"))`."""
    hooks = MemoryHooks(memory, user_id=user_id, conversation_id=conversation_id, **options)
    run_config = run_config or RunConfig()
    own_filter = run_config.call_model_input_filter

    async def both_filters(data: CallModelData[Any]) -> ModelInputData:
        filtered = own_filter(data) if own_filter else data.model_data
        model_data = await filtered if isawaitable(filtered) else filtered
        return hooks.add_context(replace(data, model_data=model_data))

    return {"hooks": hooks, "run_config": replace(run_config, call_model_input_filter=both_filters)}


class MemoryHooks(RunHooks[Any]):
    """Serves one run at a time. Give `add_context` to its `RunConfig` as the input filter."""

    def __init__(
        self,
        memory: BaseMemory,
        *,
        user_id: str,
        conversation_id: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.turns = Turns(memory, **options)
        self.user_id, self.conversation_id = user_id, conversation_id
        self.turn: Turn | None = None

    async def on_agent_start(self, context: AgentHookContext[Any], agent: Agent[Any]) -> None:
        chat = read_chat(context.turn_input)
        # A handoff starts another agent in the same turn, and may have rewritten the input.
        if not self.turn or not context.usage.requests:
            self.turn = await self.turns.abegin(Turn(self.user_id, self.conversation_id, chat))

    def add_context(self, data: CallModelData[Any]) -> ModelInputData:
        if not (self.turn and self.turn.context):
            return data.model_data
        return replace(data.model_data, instructions=self.turn.after(data.model_data.instructions))

    async def on_agent_end(
        self, context: AgentHookContext[Any], agent: Agent[Any], output: Any
    ) -> None:
        # A run that is resumed after a tool's approval may not have started with these hooks.
        turn = self.turn or Turn(self.user_id, self.conversation_id, read_chat(context.turn_input))
        self.turn = None
        await self.turns.aend(turn, output if isinstance(output, str) else "")
