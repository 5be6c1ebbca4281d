"""The Anthropic SDK against a mock on loopback."""

import json

import pytest

from longmemory.server import startup
from memories.api import claude
from tests.mock_model import message, mock_model

OPS = [
    {"op": "person_upsert", "name": "Priya", "relation": "wife"},
    {"op": "assert", "person": "wife", "key": "diet", "value": "vegetarian", "polarity": "rule"},
]
ANSWER = json.dumps({"ops": OPS})


@pytest.fixture
def model(configure):
    with mock_model(message(ANSWER)) as mock:
        configure(anthropic_key="mock", anthropic_base_url=mock.url)
        yield mock


def test_it_needs_a_key(ann):
    assert "LM_ANTHROPIC_KEY" in ann.post("/v1/extract", text="hello").error(501)


def test_without_apply_nothing_is_stored(ann, model):
    ann.say("sushi")
    assert ann.post("/v1/extract", text="my wife is vegetarian").ok() == {"ops": OPS}
    assert ann.values(persons=["*"]) == ["sushi"]
    assert model.request["messages"] == [{"role": "user", "content": "my wife is vegetarian"}]
    assert model.request["output_config"]["format"]["type"] == "json_schema"
    assert "sushi" in model.request["system"]
    assert "turnips" not in model.request["system"]


def test_what_is_applied_holds_from_when_it_was_said(ann, model):
    answer = ann.post("/v1/extract", text="...", at="2026-03-03", apply=True).ok()
    assert [result["action"] for result in answer["results"]] == ["person_created", "created"]
    assert "Tuesday 2026-03-03" in model.request["system"]
    assert ann.values(persons=["Priya"], at="2026-03-04") == ["vegetarian"]


@pytest.mark.parametrize(
    ("status", "answer", "cause"),
    [
        (200, message(ANSWER, stop_reason="refusal"), "refused"),
        (200, message(ANSWER, stop_reason="max_tokens"), "cut off"),
        (
            200,
            message(ANSWER, stop_reason="schema_enforcement_failed"),
            "schema_enforcement_failed",
        ),
        (200, message("Sure!"), "not valid JSON"),
        (200, message(json.dumps({"ops": [*OPS, {"op": "assert"}]})), "ops[2]"),
        (200, b"<html>", "failed"),
        (200, [], "not a message"),
        (500, {"type": "error", "error": {"type": "api_error"}}, "500: api_error"),
        (401, b"no", "401"),
    ],
)
def test_a_failure_says_why_and_applies_nothing(ann, model, status, answer, cause):
    model.status, model.answer = status, answer
    assert cause in ann.post("/v1/extract", text="...", apply=True).error(502)
    assert ann.listed("people") == []


@pytest.mark.parametrize(
    ("theirs", "kind", "ours"), [(429, "rate_limit_error", 429), (529, "overloaded_error", 503)]
)
def test_a_busy_model_says_when_to_try_again(ann, model, theirs, kind, ours):
    model.status, model.answer = theirs, {"type": "error", "error": {"type": kind}}
    model.headers = {"Retry-After": "17"}
    answer = ann.post("/v1/extract", text="...")
    assert kind in answer.error(ours)
    assert answer.headers["Retry-After"] == "17"


def test_the_client_is_built_before_the_fork(ann, model, monkeypatch):
    for load in startup.before_fork:
        load()
    monkeypatch.delattr("anthropic.Anthropic")
    assert ann.post("/v1/extract", text="...").ok() == {"ops": OPS}


def test_a_silent_model_times_out(ann, model, monkeypatch):
    monkeypatch.setattr(claude, "TIMEOUT_SECONDS", 0.1)
    model.answer = None
    assert "didn't answer" in ann.post("/v1/extract", text="...", apply=True).error(504)
