"""Near-identical notes take one place, and notes that differ in a fact keep theirs."""

import pytest

from tests.dreams.helpers import fill
from tests.stores.helpers import Shelf

LOGS = [f"Run {n}: ran the tests, {200 + n} passed in {30 + n}.5s" for n in range(12)]
SWITCH = "The team switched from nose to pytest."
OTHERS = [f"{name} is in the wiki." for name in ["Tax", "DNS", "Gym", "Pay", "HR", "VPN", "Mail"]]


def search(api, texts, query, **options):
    fill(store := Shelf.new(api), *texts)
    return api.search(query, "nobody", memory_store_ids=[store.id], **options)


def texts_of(answer):
    return [memory["text"] for memory in answer["memories"]]


def test_logs_take_one_place_when_the_query_asks_how(api):
    answer = search(api, [SWITCH, *OTHERS, *LOGS], "how do I run the tests?")
    assert SWITCH in texts_of(answer)
    assert sum(text in LOGS for text in texts_of(answer)[:9]) == 1
    assert len(answer["memories"]) == 10
    assert answer["context"].count("ran the tests") == 1


@pytest.mark.parametrize("query", ["which tests passed?", "how do I repeat run 7 of the tests?"])
def test_any_other_query_may_want_each_log(api, query):
    assert set(texts_of(search(api, [*OTHERS, *LOGS], query))) <= set(LOGS)


def test_another_spelling_of_a_note_gives_way(api):
    same = ["Run the linter first.", "run linter first!", "Run the `linter` first"]
    found = texts_of(search(api, [*same, *OTHERS], "linter", memories=3))
    assert sum(text in same for text in found) == 1


def test_notes_that_differ_in_a_fact_each_keep_a_place(api):
    ends = ["on port 80", "on port 81", "for Ann", "for Bo", "on Monday", "with -v", "with -V"]
    notes = [*(f"Run the proxy {end}." for end in ends), "Don't run the proxy on port 80."]
    found = search(api, [*notes, *OTHERS], "how do I run the proxy?", memories=len(notes))
    assert set(texts_of(found)) == set(notes)


def test_chat_lines_and_keyed_memories_each_keep_a_place(api):
    keyed = [{"text": text, "key": text} for text in LOGS[:3]]
    api.save(*OTHERS, *keyed, messages=[{"role": "user", "content": text} for text in LOGS[3:6]])
    assert set(api.found("how do I run the tests?", memories=6)) == set(LOGS[:6])
