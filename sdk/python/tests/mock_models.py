"""OpenAI's and Anthropic's APIs. Given tools, the model calls `look` once and then answers."""

import json

from loopback import Loopback
from story import ANSWER, ASIDE


class MockModels(Loopback):
    def answer(self, path, body):
        is_chat, is_responses = "/chat/completions" in path, "/responses" in path
        last = json.dumps(body["input" if is_responses else "messages"][-1])
        calls = bool(body.get("tools")) and "call_1" not in last
        whole, events = (chat if is_chat else responses if is_responses else messages)(calls)
        if not body.get("stream"):
            return 200, {"Content-Type": "application/json"}, json.dumps(whole)
        lines = (
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}"
            for event in events
        )
        return 200, {"Content-Type": "text/event-stream"}, "\n\n".join([*lines, ""])


def pieces(calls):
    text = ASIDE if calls else ANSWER
    return text, [text[:4], text[4], text[5:]]


def chat(calls):
    text, parts = pieces(calls)
    function = {"name": "look", "arguments": "{}"}
    call = {"index": 0, "id": "call_1", "type": "function", "function": function}
    tools = {"tool_calls": [call]} if calls else {}
    end = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    head = {"id": "c", "created": 0, "model": "m"}
    message = {"role": "assistant", "content": text} | tools
    deltas = [{"role": "assistant"}, *({"content": part} for part in parts), tools]
    choices = [*({"index": 0, "delta": delta} for delta in deltas), end | {"delta": {}}]
    chunks = [head | {"object": "chat.completion.chunk", "choices": [each]} for each in choices]
    return head | {"object": "chat.completion", "choices": [end | {"message": message}]}, chunks


def responses(calls):
    content = [{"type": "output_text", "text": pieces(calls)[0], "annotations": []}]
    done = {"id": "i", "status": "completed"}
    message = done | {"type": "message", "role": "assistant", "content": content}
    call = done | {"type": "function_call", "call_id": "call_1", "name": "look", "arguments": "{}"}
    head = {"id": "resp_1", "object": "response", "created_at": 0, "model": "m", "output": []}
    whole = head | {"status": "completed", "output": [message, call] if calls else [message]}
    return whole, [
        {"type": "response.created", "sequence_number": 0, "response": head},
        {"type": "response.completed", "sequence_number": 1, "response": whole},
    ]


def messages(calls):
    text, parts = pieces(calls)
    call = [{"type": "tool_use", "id": "call_1", "name": "look", "input": {}}] if calls else []
    usage = {"input_tokens": 1, "output_tokens": 1}
    head = {"id": "m", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    end = {"stop_reason": "tool_use" if calls else "end_turn"}
    events = [{"type": "message_start", "message": head | {"content": []}}]
    for index, block in enumerate([{"type": "text", "text": ""}, *call]):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        deltas = [{"type": "text_delta", "text": part} for part in parts if not index]
        events += [{"type": "content_block_delta", "index": 0, "delta": each} for each in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": end, "usage": usage}, {"type": "message_stop"}]
    return head | end | {"content": [{"type": "text", "text": text}, *call]}, events
