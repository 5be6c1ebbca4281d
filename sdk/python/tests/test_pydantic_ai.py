import asyncio

import pytest
from pydantic_ai import Agent, BinaryContent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import DeltaToolCall, FunctionModel
from pydantic_ai.models.test import TestModel
from story import ANSWER, FACT, QUESTION, SYSTEM, check_remembers, saved

from longmemory_client.pydantic_ai import MemoryCapability


def look() -> str:
    return "nothing"


async def run(agent, prompt, **arguments):
    return (await agent.run(prompt, **arguments)).output


async def stream(agent, prompt, **arguments):
    async with agent.run_stream(prompt, **arguments) as result:
        return await result.get_output()


@pytest.mark.parametrize("send", [run, stream])
def test_a_fact_reaches_the_next_conversation(send, memory, user):
    prompts = []

    def whole(messages, info):
        prompts.append(info.instructions)
        return ModelResponse([ToolCallPart("look") if len(messages) == 1 else TextPart(ANSWER)])

    async def streamed(messages, info):
        prompts.append(info.instructions)
        yield {0: DeltaToolCall("look", "{}")} if len(messages) == 1 else ANSWER

    model = FunctionModel(whole, stream_function=streamed)
    agent = Agent(model, tools=[look], capabilities=[MemoryCapability(memory)])
    agent.instructions(lambda: SYSTEM)

    def talk(user, conversation, text):
        prompt = [text, BinaryContent(b"image", media_type="image/png")]
        output = asyncio.run(send(agent, prompt, user_id=user, conversation_id=conversation))
        assert output == ANSWER
        return prompts[-2:]

    check_remembers(memory, user, talk)


def test_history_is_saved_once_and_structured_output_is_not(memory, user):
    agent = Agent(
        TestModel(), output_type=int, capabilities=[MemoryCapability(memory, user_id=user)]
    )
    first = asyncio.run(agent.run(FACT))
    second = asyncio.run(agent.run(QUESTION, message_history=first.all_messages()))
    assert saved(memory, user) == [("user", FACT), ("user", QUESTION)]
    assert len(memory.list_conversations(user).data) == 1
    assert FACT not in (second.new_messages()[0].instructions or "")


def test_a_run_without_a_user_is_refused(memory):
    with pytest.raises(ValueError, match="user_id"):
        asyncio.run(Agent(TestModel(), capabilities=[MemoryCapability(memory)]).run(FACT))
