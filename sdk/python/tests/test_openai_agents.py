import asyncio
from dataclasses import replace

import pytest
from agents import Agent, RunConfig, Runner, SQLiteSession, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call
from story import ANSWER, FACT, QUESTION, SYSTEM, check_remembers, saved

from longmemory_client.openai_agents import remember


@function_tool
def look() -> str:
    return "nothing"


def prompts(model):
    return [f"{call.system_instructions}\n{call.input}" for call in model.calls]


async def run(agent, text, **arguments):
    assert (await Runner.run(agent, text, **arguments)).final_output == ANSWER


async def stream(agent, text, **arguments):
    assert [each async for each in Runner.run_streamed(agent, text, **arguments).stream_events()]


@pytest.mark.parametrize("send", [run, stream])
@pytest.mark.parametrize("tool", ["look", "transfer_to_expert"])
def test_a_fact_reaches_the_next_conversation(send, tool, memory, user):
    def talk(user, conversation, text):
        model = ScriptedModel([[function_call(tool, {}, call_id="1")], [assistant_message(ANSWER)]])
        expert = Agent(name="expert", instructions=SYSTEM, model=model)
        agent = expert.clone(name="desk", tools=[look], handoffs=[expert])
        config = RunConfig(nest_handoff_history=True)
        arguments = remember(memory, user_id=user, conversation_id=conversation, run_config=config)
        asyncio.run(send(agent, text, **arguments))
        return prompts(model)

    check_remembers(memory, user, talk)


def test_it_works_beside_a_session_and_the_apps_own_filter(memory, user):
    memory.save(user, ["Allergic to peanuts."])
    model = ScriptedModel([[assistant_message(ANSWER)]] * 2)
    config = RunConfig(call_model_input_filter=lambda d: replace(d.model_data, instructions=SYSTEM))
    arguments, session = remember(memory, user_id=user, run_config=config), SQLiteSession("s")
    for text in FACT, QUESTION:
        asyncio.run(run(Agent(name="desk", model=model), text, session=session, **arguments))
    assert [text for _, text in saved(memory, user)[1:]] == [FACT, ANSWER, QUESTION, ANSWER]
    assert [prompts(model)[1].count(each) for each in (SYSTEM, "peanuts", FACT)] == [1, 1, 1]
