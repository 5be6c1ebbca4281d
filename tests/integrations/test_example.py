import json
import os
import subprocess
import sys

from tests.mock_model import message, mock_model
from tests.servers import ROOT

RULE = {"who": "self", "topic": "allergy", "value": "shellfish", "type": "must", "until": ""}
OUTPUT = {"reply": "Noted.", "memories": ["The user carries an EpiPen."], "preferences": [RULE]}


def test_the_chat_app_remembers_one_turn_in_the_next(server):
    with mock_model(message(json.dumps(OUTPUT))) as model:
        ours = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "mock"}
        printed = subprocess.check_output(
            [sys.executable, ROOT / "examples" / "chat.py", "chatter"],
            input="I'm allergic to shellfish.\n\nOrder dinner.\n",
            env={"PATH": os.environ["PATH"], "LONGMEMORY_URL": server.url, **ours},
            text=True,
        )
    assert printed.splitlines()[1:] == ["Noted.", "Noted."]
    assert "[RULE] allergy: shellfish" in model.request["system"]
    assert "carries an EpiPen" in model.request["system"]
    assert [turn["role"] for turn in model.request["messages"]] == ["user", "assistant", "user"]
    [chat] = server.api.every("/v1/conversations", user_id="chatter")
    assert chat["message_count"] == 4
    kit = server.api.get("/v1/piggyback").ok()
    assert model.request["output_config"]["format"]["schema"] == kit["reply_schema"]
