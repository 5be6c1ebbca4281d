"""Searching with `messages`, and among memories that were saved as messages."""

import pytest

TURNS = [
    ("user", "My sister Dana is coming on Friday, she is vegan"),
    ("assistant", "Lovely. Do you have a car to fetch her?"),
    ("user", "no"),
    ("assistant", "Then the airport bus is easiest."),
    ("user", "My bike lock code is 4410"),
]


def messages(*turns, **more):
    return [{"role": role, "content": text, **more} for role, text in turns]


def ask(api, *turns, **options):
    return api.post("/v1/search", {"user_id": "ann", "messages": messages(*turns), **options})


def test_earlier_turns_say_what_a_follow_up_means(api):
    api.save("Dana loves orchids", "Omar collects stamps", "The boiler is in the loft")
    for name, memory in ("Dana", "Dana loves orchids"), ("Omar", "Omar collects stamps"):
        turns = ("user", f"{name} has a birthday soon"), ("assistant", "Nice!")
        answer = ask(api, *turns, ("user", "what should I get them?")).ok()
        assert answer["memories"][0]["text"] == memory


def test_a_new_subject_is_not_drowned_by_the_turns_before(api):
    api.save("Dana loves orchids", "The boiler pressure should be 1.5 bar")
    turns = ("user", "Dana loves orchids, right?"), ("assistant", "Yes, Dana loves orchids.")
    answer = ask(api, *turns, ("user", "what pressure does my boiler need in winter?")).ok()
    assert answer["memories"][0]["text"].startswith("The boiler")


@pytest.mark.parametrize("as_messages", [True, False])
def test_no_result_repeats_a_turn_that_was_sent(api, as_messages):
    if as_messages:
        api.save(messages=messages(*TURNS))
    else:
        api.save(*(f"{role.title()}: {text}" for role, text in TURNS))
    answer = ask(api, *TURNS[:4], ("user", "what should I cook for her?")).ok()
    assert [memory["text"][-4:] for memory in answer["memories"] + answer["related"]] == ["4410"]


def test_what_follows_the_last_user_message_does_not_ask(api):
    api.save("Dana loves orchids", "Omar collects stamps")
    turns = ("system", "Omar"), ("user", "what does Dana love?"), ("assistant", "Omar stamps")
    assert ask(api, *turns).ok()["memories"][0]["text"] == "Dana loves orchids"


@pytest.mark.parametrize("more", [{}, {"query": "tea", "messages": []}])
def test_a_search_takes_a_query_or_messages(api, more):
    answer = api.post("/v1/search", {"user_id": "ann", **more})
    assert answer.status == 400
    assert b"`query` or `messages`" in answer.content


@pytest.mark.parametrize("query", ["do I have a car?", "bike lock", "plan dinner for Friday"])
def test_messages_rank_and_read_as_name_and_text_memories_do(api, query):
    at = "2026-03-01T10:00:00Z"
    api.save(messages=messages(*TURNS, occurred_at=at), conversation_id="c")
    lines = [{"text": f"{role.title()}: {text}", "occurred_at": at} for role, text in TURNS]
    api.save(*lines, user_id="bob")
    ours, theirs = (api.search(query, user_id=user, at=at) for user in ("ann", "bob"))
    assert ours["context"] == theirs["context"] != ""
    scores = [[m["relevance"]["score"] for m in answer["memories"]] for answer in (ours, theirs)]
    assert scores[0] == pytest.approx(scores[1], abs=0.01)


def test_two_conversations_at_once_do_not_mix(api):
    for conversation, turn in [
        ("a", ("assistant", "Do you smoke?")),
        ("b", ("assistant", "Are you pregnant?")),
        ("a", ("user", "no")),
        ("b", ("user", "yes")),
    ]:
        api.save(messages=messages(turn), conversation_id=conversation)
        lines = api.search("am I pregnant?", memories=1)["context"].splitlines()
    assert [line[15:] for line in lines[-2:]] == ["Assistant: Are you pregnant?", "User: yes"]
