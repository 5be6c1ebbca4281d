import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from story import ANSWER, ASIDE, FACT, QUESTION, SYSTEM, check_remembers, saved

from longmemory_client.langchain import MemoryMiddleware


def look() -> str:
    """Look around."""
    return "nothing"


class FakeModel(GenericFakeChatModel):
    prompts: list[str] = []

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *arguments, **options):
        self.prompts.append("\n".join(message.text for message in messages))
        return super()._generate(messages, *arguments, **options)


@pytest.mark.parametrize("is_async", [False, True])
def test_a_fact_reaches_the_next_conversation(is_async, memory, user):
    middleware = MemoryMiddleware(memory, user_id=lambda runtime: runtime.context["user"])

    def talk(user, conversation, text):
        call = AIMessage(ASIDE, tool_calls=[{"name": "look", "args": {}, "id": "call_1"}])
        model = FakeModel(messages=iter([call, ANSWER]))
        agent = create_agent(model, [look], system_prompt=SYSTEM, middleware=[middleware])
        run = agent.ainvoke if is_async else agent.invoke
        config = {"configurable": {"thread_id": conversation}}
        result = run({"messages": [text]}, config, context={"user": user})
        assert (asyncio.run(result) if is_async else result)["messages"][-1].text == ANSWER
        return model.prompts

    check_remembers(memory, user, talk)


def test_a_stream(memory, user, models):
    model = ChatOpenAI(model="m", base_url=models.url, api_key="none")

    def talk(user, conversation, text):
        middleware = [MemoryMiddleware(memory, user_id=user)]
        agent = create_agent(model, [look], system_prompt=SYSTEM, middleware=middleware)
        config = {"configurable": {"thread_id": conversation}}
        assert list(agent.stream({"messages": [text]}, config, stream_mode="messages"))
        assert models.requests[-1]["stream"]
        return [str(each) for each in models.requests[-2:]]

    check_remembers(memory, user, talk)


def test_a_threads_history_is_saved_once_and_its_checkpoints_hold_no_context(memory, user):
    memory.save(user, ["Allergic to peanuts."])
    model, middleware = FakeModel(messages=iter("ab")), [MemoryMiddleware(memory, user_id=user)]
    agent = create_agent(model, middleware=middleware, checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": 7}}
    for text in FACT, QUESTION:
        agent.invoke({"messages": [text]}, config)
    assert [text for _, text in saved(memory, user)[1:]] == [FACT, "a", QUESTION, "b"]
    assert (model.prompts[1].count("peanuts"), model.prompts[1].count(FACT)) == (1, 1)
    assert "peanuts" not in str(agent.get_state(config))
