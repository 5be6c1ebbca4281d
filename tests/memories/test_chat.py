"""Saving messages, and what is stored when an app sends its history again."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longmemory.tenants.models import Owner
from tests.memories.test_save import actions
from tests.stores.helpers import at
from tests.tenants.world import every_row

NAMES = count()


def user(text, **more):
    return {"role": "user", "content": text, **more}


def assistant(text, **more):
    return {"role": "assistant", "content": text, **more}


def send(api, *messages, conversation_id="c", **more):
    return actions(api.save(messages=messages, conversation_id=conversation_id, **more))


def said(api, user_id="ann", **query):
    listed = api.every("/v1/memories", user_id=user_id, limit=100, **query)
    return [memory["text"] for memory in reversed(listed)]


QUIZ = [
    assistant("Allergic to nuts?"),
    user("yes"),
    assistant("Do you smoke?"),
    user("no"),
    assistant("Are you pregnant?"),
    user("yes"),
]
TEXTS = [message["content"] for message in QUIZ]
LINES = [f"{message['role'].title()}: {message['content']}" for message in QUIZ]


def test_only_what_a_user_or_an_assistant_says_is_kept(api):
    image = {"type": "image_url", "image_url": {"url": "data:,"}}
    messages = [
        {"role": "system", "content": "Be brief."},
        user([{"type": "text", "text": "Look"}, image, {"type": "input_text", "text": "here"}]),
        assistant(None, tool_calls=[{"id": "1"}], refusal=None),
        {"role": "tool", "content": {"any": "shape"}, "tool_call_id": "1"},
        {"type": "function_call", "id": "fc", "name": "f", "arguments": "{}"},
        user([{"type": "tool_result", "content": [{"type": "text", "text": "42"}]}]),
        assistant([{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": " A cat "}]),
        user("Thanks", name="Ann", occurred_at="2031-01-01"),
        user("é" * 51_201),
    ]
    stored = api.save("Has a cat", messages=messages, conversation_id="c")["stored"]
    assert [n for n, each in enumerate(stored) if each["action"] == "created"] == [0, 2, 7, 8]
    assert all(each["reason"] for each in stored if not each["id"])
    assert said(api, conversation_id="c") == ["Look\nhere", " A cat ", "Thanks"]
    thanks = api.get(f"/v1/memories/{stored[8]['id']}").ok()
    assert (thanks["role"], thanks["name"], thanks["conversation_id"]) == ("user", "Ann", "c")
    assert thanks["occurred_at"] == "2031-01-01T00:00:00.000Z"


@pytest.mark.parametrize(
    ("message", "field"),
    [
        ("hi", "messages[1]"),
        ({"content": "hi"}, "messages[1].role"),
        ({"role": "human", "content": "hi"}, "messages[1].role"),
        (user(7), "messages[1].content"),
        (user([{"type": "text", "text": 7}]), "messages[1].content"),
        (user("hi", name="a\nb"), "messages[1].name"),
        (user("hi", occurred_at="soon"), "messages[1].occurred_at"),
        (user("other words", id="1"), "messages[1].id"),
    ],
)
def test_a_bad_message_is_named_and_nothing_is_stored(api, message, field):
    body = {"user_id": "ann", "conversation_id": "c", "messages": [user("Fine", id="1"), message]}
    assert api.post("/v1/memories", body).error(400).startswith(f"{field}: ")
    assert not Owner.objects.exists()


def test_racing_calls_store_a_turn_once(server):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: send(server.api, *QUIZ[:n], user_id="chatty"), [2, 4, 6] * 2))
    assert said(server.api, "chatty") == TEXTS


def test_turns_of_a_call_that_was_overtaken_sort_after_the_others(api, monkeypatch):
    send(api, *QUIZ[:2])

    def overtake(*arguments):
        monkeypatch.undo()
        send(api, *QUIZ[:4])
        return []

    monkeypatch.setattr("memories.api.save.prepare_events", overtake)
    send(api, *QUIZ)
    assert said(api) == TEXTS


def test_a_call_holds_a_thousand_messages(api):
    messages = [user(str(n % 100)) for n in range(1000)]
    assert send(api, *messages[:600]) == ["created"] * 600
    assert send(api, *messages) == ["unchanged"] * 600 + ["created"] * 400
    body = {"user_id": "ann", "messages": [user("yes")] * 1001}
    assert "1000" in api.post("/v1/memories", body).error(400)


def test_a_message_with_a_saved_password_is_skipped_and_metadata_refused(api):
    api.post("/v1/saved_passwords", {"name": "bank", "value": "open sesame"}).ok()
    chat = [user("It is open sesame"), assistant("Keep it safe")]
    assert send(api, *chat) + send(api, *chat) == ["skipped", "created", "skipped", "unchanged"]
    for more in {"metadata": {"a": ["open sesame"]}}, {"key": "open sesame"}:
        body = {"user_id": "ann", "memories": [{"text": "Fine", **more}]}
        assert "saved password" in api.post("/v1/memories", body).error(400)


@pytest.mark.parametrize("size", [1, 2, 6])
@pytest.mark.parametrize("form", ["conversation", "messages", "lines", "lines of one day"])
def test_a_second_yes_is_a_second_line_and_each_retry_adds_nothing(api, form, size):
    for start in range(0, 6, size):
        if "lines" in form:
            day = "2026-01-06" if "day" in form else ""
            lines = [{"text": line, "occurred_at": day} for line in LINES[start : start + size]]
            call = {"memories": [*lines, f"Fact {start}"]}
        else:
            name = "c" if form == "conversation" else None
            call = {"messages": QUIZ[start : start + size], "conversation_id": name}
        assert set(actions(api.save(**call))) == {"created"}
        assert set(actions(api.save(**call))) == {"unchanged"}
    kept = [text for text in said(api) if "Fact" not in text]
    assert kept == (LINES if "lines" in form else TEXTS)


def test_dated_lines_are_known_again_in_other_batches(api):
    lines = [{"text": t, "occurred_at": f"2026-01-0{1 + n // 4}"} for n, t in enumerate(LINES * 2)]
    api.save(*lines)
    for part in lines[:5], lines[5:9], lines[9:]:
        assert set(actions(api.save(*part))) == {"unchanged"}


def test_calls_that_share_a_question_and_its_answer_both_keep_them(api):
    for wish in "A table", "A taxi":
        assert send(api, user(wish), assistant("Shall I book it?"), user("yes")) == ["created"] * 3


def test_a_regenerated_first_answer_and_a_shortened_history(api):
    send(api, user("Hi"), assistant("Hello"))
    assert send(api, user("Hi"), assistant("Hey")) == ["unchanged", "created"]
    send(api, user("Hi"), assistant("Hey"), *QUIZ)
    assert send(api, user("Hi"), *QUIZ[4:], assistant("Noted")) == ["unchanged"] * 3 + ["created"]
    summary = [user("Summary so far"), *QUIZ[3:], assistant("Noted")]
    assert send(api, *summary) == ["created"] + ["unchanged"] * 4
    assert send(api, *summary) == ["unchanged"] * 5


@pytest.mark.parametrize("name", ["c", None])
@pytest.mark.parametrize("request_", ["Any ideas?", "Write a short poem about the sea in winter"])
def test_a_regenerated_reply_stores_its_request_once(api, request_, name):
    send(api, user("Hi"), assistant("Hello"), conversation_id=name)
    for reply in "One", "Two", "Three":
        send(api, user(request_), assistant(reply), conversation_id=name)
    assert said(api) == ["Hi", "Hello", request_, "One", "Two", "Three"]


def test_a_regenerated_reply_brings_back_no_forgotten_turn(api):
    send(api, user("Hi"), assistant("Hello"))
    stored = api.save(messages=[user("PIN 4471"), assistant("OK")], conversation_id="c")["stored"]
    api.delete(f"/v1/memories/{stored[0]['id']}").ok()
    assert send(api, user("PIN 4471"), assistant("Noted")) == ["skipped", "created"]


def test_a_repeated_answer_or_a_later_repeat_is_no_regeneration(api):
    for question in "Do you smoke?", "Pregnant?", "Any pain?":
        assert send(api, user("yes"), assistant(question)) == ["created"] * 2
    for day in "123":
        with at(f"2026-01-0{day}T08:00:00Z"):
            pill = [user("I took my pill"), assistant(f"Day {day}")]
            assert send(api, *pill, conversation_id="pills") == ["created"] * 2


@pytest.mark.parametrize(("window", "step"), [(3, 1), (4, 2)])
def test_a_routine_repeated_word_for_word_keeps_every_round(api, window, step):
    chat = QUIZ * 3
    for end in range(step, len(chat) + 1, step):
        send(api, *chat[:end][-window:])
        assert set(send(api, *chat[:end][-window:])) == {"unchanged"}
    assert said(api) == TEXTS * 3


def test_an_id_tells_a_repeat_from_a_retry_and_an_edit(api):
    assert send(api, user("yes", id="1")) + send(api, user("yes", id="2")) == ["created"] * 2
    assert send(api, user("yes", id="1"), user("yes", id="1")) == ["unchanged"] * 2
    assert send(api, user("no", id="1")) + send(api, user("no", id="1")) == ["updated", "unchanged"]
    assert said(api) == ["no", "yes"]
    for text in "one", "two":  # Outside a conversation, ids needn't be unique.
        assert send(api, user(text, id="1"), conversation_id=None) == ["created"]


def test_a_turn_that_gains_an_id_is_the_same_turn(api):
    send(api, user("Hi"), assistant("Hello"))
    assert send(api, user("Hi", id="1"), assistant("Hello", id="2")) == ["unchanged"] * 2
    assert send(api, user("Hi", id="1")) == ["unchanged"]


def test_a_time_tells_a_repeat_from_a_retry(api):
    first, second = (user("yes", occurred_at=f"2026-01-06T10:0{n}:00Z") for n in (1, 2))
    assert send(api, first) + send(api, second) + send(api, first) == ["created"] * 2 + [
        "unchanged"
    ]


def test_with_no_conversation_a_later_repeat_is_new_but_history_is_known(api):
    pill = [user("I took my pill"), assistant("Noted")]
    for day in "12":
        with at(f"2026-01-0{day}T08:00:00Z"):
            assert send(api, *pill, conversation_id=None) == ["created"] * 2
    assert send(api, *pill, user("Bye"), conversation_id=None) == ["unchanged"] * 2 + ["created"]


def test_a_corrected_turn_stays_corrected(api):
    [stored] = api.save(messages=[user("I live in Gent", id="1")], conversation_id="c")["stored"]
    api.patch(f"/v1/memories/{stored['id']}", {"text": "I live in Ghent"}).ok()
    assert send(api, user("I live in Gent", id="1")) == ["unchanged"]
    assert said(api) == ["I live in Ghent"]


def test_conversations_are_listed_and_forgotten_for_good(api, outsider):
    send(api, user("Other", occurred_at="2026-01-01"), conversation_id="older")
    send(api, *QUIZ, conversation_id="team/7")
    api.save(outdated=["User: no"])
    newer, older = api.every("/v1/conversations", user_id="ann", limit=1)
    assert (newer["conversation_id"], newer["message_count"]) == ("team/7", 5)
    assert (older["id"][:5], older["last_message_at"]) == ("sesn_", "2026-01-01T00:00:00.000Z")
    url = "/v1/conversations/team/7"
    assert (
        outsider.delete(url, user_id="ann").status == api.delete(url, user_id="bob").status == 404
    )
    api.delete(url, user_id="ann").ok()
    assert not any(text in str(every_row()) for text in ("'no'", "pregnant", "team/7"))
    assert send(api, *QUIZ, conversation_id="team/7") == ["skipped"] * 6
    assert api.every("/v1/conversations", user_id="ann") == [older]
    assert said(api) == ["Other"]


def test_an_export_carries_what_was_sent_and_what_was_forgotten(api):
    stored = api.save(messages=QUIZ, conversation_id="c")["stored"]
    api.delete(f"/v1/memories/{stored[2]['id']}").ok()
    api.post("/v1/users/bob/import", api.get("/v1/users/ann/export").content).ok()
    expected = ["unchanged"] * 2 + ["skipped"] + ["unchanged"] * 3 + ["created"]
    assert send(api, *QUIZ, assistant("Thanks"), user_id="bob") == expected


STEPS = st.sampled_from(["yes", "yes", "no", "retry", "regenerate", "edit", "forget", "other chat"])


@given(
    steps=st.lists(STEPS, max_size=8),
    window=st.sampled_from([2, 3, 4, 5, 100]),
    has_ids=st.booleans(),
    name=st.sampled_from(["c", None]),
)
def test_each_turn_is_stored_once_however_history_is_resent(api, steps, window, has_ids, name):
    who, serial = f"user {next(NAMES)}", count()
    history, expected = [], {}

    def add(role, text):
        number = next(serial)
        history.append(role(text.format(number), **({"id": str(number)} if has_ids else {})))

    def resend(new):
        call = history[-window:]
        stored = api.save(user_id=who, messages=call, conversation_id=name)["stored"]
        created = [each["action"] == "created" for each in stored]
        assert created == [False] * (len(call) - new) + [True] * new
        expected.update(
            {
                each["id"]: m["content"]
                for each, m in zip(stored[-new:], call[-new:], strict=True)
                if new
            }
        )

    for step in ["yes", "no", *steps]:
        # With no ids, a change that leaves under two old turns in the window reads as new turns.
        new = {"regenerate": 1, "edit": 2}.get(step, 0)
        if new and (has_ids or min(window, len(history)) - new >= 2):
            del history[-new:]
            if step == "edit":
                add(user, "Edited {}")
            add(assistant, "Question {}?")
            resend(new)
        elif step in ("yes", "no"):
            add(user, step)
            add(assistant, "Question {}?")
            resend(2)
        elif step == "forget" and expected:
            api.delete(f"/v1/memories/{expected.popitem()[0]}").ok()
        elif step == "other chat":
            api.save(user_id=who, messages=history[-2:], conversation_id=f"other {next(serial)}")
        else:
            resend(0)
    listed = api.every("/v1/memories", user_id=who, limit=100)
    ours = [(m["id"], m["text"]) for m in reversed(listed) if m["conversation_id"] == name]
    assert ours == list(expected.items())
