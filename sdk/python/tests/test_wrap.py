import asyncio
import json
from inspect import isawaitable

import anthropic
import openai
import pytest
from story import ANSWER, FACT, QUESTION, SYSTEM, check_remembers, saved

from longmemory_client import BadRequest, ConnectionFailed

SCHEMA = {"type": "object", "properties": {}, "additionalProperties": False}
LOOK = {"name": "look", "parameters": SCHEMA, "strict": True}


def asks(text):
    return {"role": "user", "content": text}


class ChatCompletions:
    clients = openai.OpenAI, openai.AsyncOpenAI

    def requests(text):
        first = [{"role": "system", "content": SYSTEM}, asks(text)]
        call = {"id": "call_1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
        said = {"role": "assistant", "content": "Let me look.", "tool_calls": [call]}
        result = {"role": "tool", "tool_call_id": "call_1", "content": "nothing"}
        tools = [{"type": "function", "function": LOOK}]
        return [{"messages": each, "tools": tools} for each in (first, [*first, said, result])]

    def resource(client):
        return client.chat.completions


class Responses:
    """The server keeps the history, so the second request holds only the tool's result."""

    clients = openai.OpenAI, openai.AsyncOpenAI

    def requests(text):
        shared = {"instructions": SYSTEM, "tools": [{"type": "function", **LOOK}]}
        result = {"type": "function_call_output", "call_id": "call_1", "output": "nothing"}
        second = {"input": [result], "previous_response_id": "resp_1"}
        return [shared | {"input": text}, shared | second]

    def resource(client):
        return client.responses


class ResponsesWithHistory(Responses):
    def requests(text):
        first = [{"role": "developer", "content": [{"type": "input_text", "text": SYSTEM}]}]
        first.append(asks([{"type": "input_text", "text": text}]))
        call = {"type": "function_call", "call_id": "call_1", "name": "look", "arguments": "{}"}
        result = {"type": "function_call_output", "call_id": "call_1", "output": "nothing"}
        second = [*first, {"role": "assistant", "content": "Let me look."}, call, result]
        return [
            {"input": each, "tools": [{"type": "function", **LOOK}]} for each in (first, second)
        ]


class Messages:
    clients = anthropic.Anthropic, anthropic.AsyncAnthropic

    def requests(text):
        call = anthropic.types.ToolUseBlock(type="tool_use", id="call_1", name="look", input={})
        result = asks([{"type": "tool_result", "tool_use_id": "call_1", "content": "nothing"}])
        second = [asks(text), {"role": "assistant", "content": [call]}, result]
        shared = {"max_tokens": 9, "tools": [{"name": "look", "input_schema": SCHEMA}]}
        cached = [{"type": "text", "text": SYSTEM, "cache_control": {"type": "ephemeral"}}]
        return [
            shared | {"system": SYSTEM, "messages": [asks(text)]},
            shared | {"system": cached, "messages": second},
        ]

    def resource(client):
        return client.messages


async def done(value):
    return await value if isawaitable(value) else value


async def drain(stream):
    events = [each async for each in stream] if hasattr(stream, "__aiter__") else list(stream)
    assert events


async def create(resource, request):
    assert (await done(resource.create(**request))).model == "m"


async def parse(resource, request):
    assert (await done(resource.parse(**request))).model == "m"


async def raw(resource, request):
    response = await done(resource.with_raw_response.create(**request))
    assert (await done(response.parse())).model == "m"


async def stream(resource, request):
    await drain(await done(resource.create(**request, stream=True)))


async def raw_stream(resource, request):
    response = await done(resource.with_raw_response.create(**request, stream=True))
    await drain(await done(response.parse()))


async def stream_helper(resource, request):
    manager = resource.stream(**request)
    if hasattr(manager, "__aenter__"):
        async with manager as events:
            await drain(events)
    else:
        with manager as events:
            await drain(events)


@pytest.mark.parametrize("send", [create, parse, raw, stream, raw_stream, stream_helper])
@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
@pytest.mark.parametrize("api", [ChatCompletions, Responses, ResponsesWithHistory, Messages])
def test_a_fact_reaches_the_next_conversation(api, is_async, send, memory, user, models):
    client = api.clients[is_async](base_url=models.url, api_key="none")

    async def turn(user, conversation, text):
        wrapped = memory.wrap(client, user_id=user, conversation_id=conversation)
        for request in api.requests(text):
            await send(api.resource(wrapped), request | {"model": "m"})
        return [json.dumps(each) for each in models.requests[-2:]]

    check_remembers(memory, user, lambda *arguments: asyncio.run(turn(*arguments)))


@pytest.fixture
def client(models):
    return openai.OpenAI(base_url=models.url, api_key="none")


def say(client, *messages):
    return client.chat.completions.create(model="m", messages=messages)


@pytest.mark.parametrize("streams", [False, True])
def test_anthropics_tool_runner_which_keeps_its_history_in_a_thread(streams, memory, user, models):
    @anthropic.beta_tool
    def look() -> str:
        """Look around."""
        return "nothing"

    def talk(user, conversation, text):
        client = anthropic.Anthropic(base_url=models.url, api_key="none")
        request = {"model": "m", "max_tokens": 9, "system": SYSTEM, "messages": [asks(text)]}
        wrapped = memory.wrap(client, user_id=user, conversation_id=conversation)
        wrapped.beta.messages.tool_runner(**request, tools=[look], stream=streams).until_done()
        first, second = models.requests[-2:]
        assert second["thread"]["type"] == "continue" and "system" not in second
        return [json.dumps(first), json.dumps([first, second])]

    check_remembers(memory, user, talk)


def test_a_later_turn_of_an_anthropic_thread_gets_a_system_message(memory, user, models):
    memory.save(user, [FACT])
    client = memory.wrap(anthropic.Anthropic(base_url=models.url, api_key="none"), user_id=user)
    thread = {"type": "continue", "previous_message_id": "m"}
    client.beta.messages.create(model="m", max_tokens=9, messages=[asks(QUESTION)], thread=thread)
    last = models.requests[0]["messages"][-1]
    assert (
        last["role"] == "system" and FACT in last["content"] and "system" not in models.requests[0]
    )


def test_each_turn_of_a_growing_history_is_saved_once_and_the_history_is_unchanged(
    memory, user, client
):
    wrapped, history = memory.wrap(client, user_id=user), [{"role": "system", "content": SYSTEM}]
    for text in "yes", FACT, "yes", "yes":
        history.append(asks(text))
        history.append(say(wrapped, *history).choices[0].message)
    assert history[0] == {"role": "system", "content": SYSTEM}
    expected = [each for text in ("yes", FACT, "yes", "yes") for each in (text, ANSWER)]
    assert [text for _, text in saved(memory, user)] == expected


def test_asking_for_another_answer_does_not_save_the_question_again(memory, user, client):
    history = [asks("Hello."), {"role": "assistant", "content": "Hello!"}, asks(FACT)]
    for _ in range(2):
        say(memory.wrap(client, user_id=user), *history)
    assert saved(memory, user) == [("user", FACT), ("assistant", ANSWER)]


def test_examples_in_the_prompt_are_not_saved(memory, user, client):
    example = [asks("I am vegan."), {"role": "assistant", "content": "Noted."}]
    say(memory.wrap(client, user_id=user), *example, asks(FACT))
    assert saved(memory, user) == [("user", FACT), ("assistant", ANSWER)]


def test_copies_remember_and_the_original_does_not(memory, user, client, models):
    memory.save(user, [FACT])
    wrapped = memory.wrap(client, user_id=user)
    assert isinstance(wrapped, openai.OpenAI)
    for each in wrapped.with_options(timeout=5), client, memory.wrap(wrapped, user_id="another"):
        say(each, asks(QUESTION))
    assert [FACT in json.dumps(each) for each in models.requests] == [True, False, False]


def test_a_question_that_is_asked_again_is_searched_again(memory, user, client, models):
    stored = memory.save(user, [FACT]).stored[0]
    wrapped, request = memory.wrap(client, user_id=user), ChatCompletions.requests(QUESTION)[0]
    wrapped.chat.completions.create(model="m", **request)  # Its tool call is never answered.
    memory.forget_memory(stored.id)
    wrapped.chat.completions.create(model="m", **request)
    assert [FACT in json.dumps(each) for each in models.requests] == [True, False]


def test_images_and_huge_texts_do_not_fail_a_turn(memory, user, client):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 2**21}}
    pasted = [asks("é" * 2**20)] * 12
    say(memory.wrap(client, user_id=user), *pasted, asks([image, {"type": "text", "text": FACT}]))
    assert saved(memory, user) == [("user", FACT), ("assistant", ANSWER)]


def test_a_stream_that_is_abandoned_saves_nothing(memory, user, client):
    create = memory.wrap(client, user_id=user).chat.completions.create
    with create(model="m", messages=[asks(FACT)], stream=True) as chunks:
        assert isinstance(chunks, openai.Stream)
        next(chunks)
    assert saved(memory, user) == []


def test_a_server_that_is_down_raises_before_the_model_is_called(down, client, models):
    with pytest.raises(ConnectionFailed, match=down.url):
        say(down.wrap(client, user_id="ann"), asks(FACT))
    assert models.requests == []


def test_fail_open_goes_on_after_an_outage_but_not_after_a_mistake(down, memory, client, caplog):
    assert say(down.wrap(client, user_id="ann", fail_open=True), asks(FACT)).choices
    assert "Going on without memory" in caplog.text
    with pytest.raises(BadRequest, match="user_id"):
        say(memory.wrap(client, user_id="a/b", fail_open=True), asks(FACT))


def test_a_failed_save_keeps_the_reply(memory, user, client):
    with pytest.raises(BadRequest, match="conversation_id") as raised:
        say(memory.wrap(client, user_id=user, conversation_id=".."), asks(FACT))
    assert raised.value.reply.choices[0].message.content == ANSWER


def test_search_fields_are_passed_on(memory, user, client, models):
    memory.save(user, [{"text": FACT, "topic": "health"}])
    say(memory.wrap(client, user_id=user, search={"topics": ["work"]}), asks(QUESTION))
    assert FACT not in json.dumps(models.requests)


def test_another_kind_of_client_is_refused(memory):
    with pytest.raises(TypeError, match="OpenAI or Anthropic"):
        memory.wrap({}, user_id="ann")
