"""A chat that remembers, with one model call a turn: `python examples/chat.py USER_ID`.

It needs a running LongMemory and ANTHROPIC_API_KEY.
"""

import json
import os
import sys
import uuid
from datetime import datetime
from urllib.request import Request, urlopen

from anthropic import Anthropic

SERVER = os.environ.get("LONGMEMORY_URL", "http://127.0.0.1:8080")
KEY = os.environ.get("LONGMEMORY_KEY", "")  # Local mode needs none.
MODEL = os.environ.get("CHAT_MODEL", "claude-haiku-4-5-20251001")


def longmemory(path: str, body: dict | None = None) -> dict:
    data = json.dumps(body).encode() if body else None
    with urlopen(Request(SERVER + path, data, {"x-api-key": KEY}), timeout=30) as answer:
        return json.load(answer)


def chat(user_id: str) -> None:
    model, kit, messages = Anthropic(), longmemory("/v1/piggyback"), []
    conversation = {"user_id": user_id, "conversation_id": str(uuid.uuid4())}
    print("Say something. Ctrl-D ends the chat.")
    for said in filter(None, map(str.strip, sys.stdin)):
        context = longmemory("/v1/search", {"user_id": user_id, "query": said})["context"]
        today = f"Today is {datetime.now().astimezone():%A %Y-%m-%d}."
        asked = [*messages, {"role": "user", "content": said}]
        answer = model.messages.create(
            model=MODEL,
            max_tokens=2048,
            system="\n\n".join([kit["instructions"], today, context]),
            messages=asked,
            output_config={"format": {"type": "json_schema", "schema": kit["reply_schema"]}},
        )
        if answer.stop_reason != "end_turn":  # Cut short or refused, so not the JSON we asked for.
            print(f"(No answer: {answer.stop_reason}.)")
            continue
        output = json.loads(next(block.text for block in answer.content if block.type == "text"))
        reply = output.pop("reply")
        print(reply, flush=True)
        messages = [*asked, {"role": "assistant", "content": reply}]
        # The server knows the turns that it has. `output` adds facts and ends outdated ones.
        longmemory("/v1/memories", {**conversation, "messages": messages[-4:], **output})


if __name__ == "__main__":
    chat(sys.argv[1] if len(sys.argv) > 1 else "me")
