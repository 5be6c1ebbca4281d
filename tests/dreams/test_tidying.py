"""What a dream does to a store, and settling and undoing it."""

import json

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.dreams.helpers import Dreamt, fill, tidy
from tests.integrations.test_mcp import call
from tests.stores.helpers import Shelf, at, new_task

OLD, NEW = "The cache listens on port 6379.", "The cache listens on port 6380."
LINT, LINT_AGAIN = "Run make lint before every commit.", "Before each commit, run make lint!"
PAST = {"occurred_at": "2020-01-01", "expires_at": "2020-02-01"}


def test_by_default_the_input_stays_and_the_copy_is_tidy(api, store):
    fill(store, LINT, LINT_AGAIN, OLD, NEW, "")
    before = store.history()
    dream = Dreamt(store).run()
    output = Shelf(api, dream.output_id)
    assert store.history() == before
    assert list(output.texts().values()) == [LINT_AGAIN, OLD, NEW, ""]
    assert dream.kinds() == [("duplicate", "applied"), ("conflict", "open")]
    assert output.found("cache port")[0] == NEW
    conflict = dream.findings(kind="conflict")[0]
    dream.settle(conflict, conflict["memory_ids"][1]).ok()
    assert OLD not in output.texts().values() and store.history() == before


def test_a_memorys_details_are_part_of_what_it_says(api):
    same = "The gate code is 4417."
    details = [{"pinned": True}, {"metadata": {"a": 1}}, {"key": "a"}, {"key": "b"}]
    details += [{"occurred_at": "2021-01-01"}, {"occurred_at": "2021-01-02"}]
    line = {"role": "user", "content": same}
    memories = [{"text": same, "topic": f"t{n}", **each} for n, each in enumerate(details)]
    saved = api.save(same, {"text": "Old pass", **PAST}, *memories, messages=[line, line])
    api.save("Ann: yes", "Bo: sure?", "Ann: yes")
    dream = tidy(own := Shelf.own(api))
    gone = {each["kind"]: each["memory_ids"][-1] for each in dream.findings(status="applied")}
    assert gone == {"duplicate": saved["stored"][0]["id"], "expired": saved["stored"][1]["id"]}
    assert len(own.paths()) == len(details) + 2 + 3


def test_a_later_repeat_is_merged_unless_it_tells_of_its_day(api):
    for day in "12":
        with at(f"2026-01-0{day}T10:00:00Z"):
            api.save("Allergic to shellfish.", "Went for a run.", "The lift is broken today.")
    copy = Shelf(api, Dreamt(Shelf.own(api)).run().output_id)
    texts = sorted(text.split()[0] for text in copy.texts().values())
    assert texts == ["Allergic", "The", "The", "Went", "Went"]


def test_a_close_pair_is_only_reported(store):
    fill(
        store, "Rotate the signing keys each spring.", "Rotate the signing keys each spring, early."
    )
    assert tidy(store).kinds() == [("duplicate", "open")]
    assert len(store.paths()) == 2


def test_settling_is_safe_to_repeat_and_can_be_undone(store):
    old, new = fill(store, OLD, NEW)
    earlier, dream = tidy(store), tidy(store)
    [finding] = dream.findings()
    assert finding["memory_ids"] == [old["id"], new["id"]]
    assert "keep" in dream.settle(finding, "mem_" + "0" * 32).error(400)
    for _ in range(2):
        assert dream.settle(finding, new["id"]).ok()["status"] == "applied"
    assert list(store.texts().values()) == [NEW]
    assert earlier.kinds() == [("conflict", "applied")]
    assert "another way" in dream.settle(finding, old["id"]).error(409)
    assert dream.undo(finding).ok() == finding
    assert list(store.texts().values()) == [OLD, NEW]
    dream.settle(finding, new["id"]).ok()


def test_settling_never_deletes_an_edited_note_or_the_last_of_the_two(store):
    old, new = fill(store, OLD, NEW)
    [finding] = (dream := tidy(store)).findings()
    store.change(old, content="Something else").ok()
    assert "edited" in dream.settle(finding, new["id"]).error(409)
    store.delete(old).ok()
    assert "deleted" in dream.settle(finding, old["id"]).error(409)
    assert list(store.texts().values()) == [NEW]


def test_a_dismissal_holds_for_copies_until_a_text_changes(api, store):
    old, _ = fill(store, OLD, NEW)
    dream = Dreamt(store).run()
    assert dream.settle(dream.findings()[0], None).ok()["status"] == "dismissed"
    second = Dreamt(Shelf(api, dream.output_id)).run()
    assert tidy(store).kinds() == second.kinds() == tidy(Shelf(api, second.output_id)).kinds() == []
    fill(unrelated := Shelf.new(api), OLD, NEW)
    store.change(old, content=OLD.replace("6379", "1")).ok()
    assert tidy(store).kinds() == tidy(unrelated).kinds() == [("conflict", "open")]


def test_an_undone_merge_is_not_made_again_and_a_taken_path_is_reported(api, store):
    first, second, *_ = fill(store, LINT, OLD, LINT, OLD)
    dream = tidy(store)
    assert "undo" in dream.settle(dream.findings()[0], None).error(400)
    store.write(second["path"], "In the way")
    [left] = api.post(f"{dream.url}/undo").ok()["not_undone"]
    assert left["memory_ids"][1] == second["id"]
    assert store.texts()[first["path"]] == LINT
    assert tidy(store).kinds() == []


SENTENCES = st.builds(
    "{}{} {} {}{}".format,
    st.sampled_from(["", "Note: ", "# Title\n"]),
    st.sampled_from(["The cache", "Cache"]),
    st.sampled_from(["is on", "runs on", "is not on"]),
    st.sampled_from(["port 80", "port 81", "Fridays"]),
    st.sampled_from(["", ".", ". Ann owns it."]),
)
DETAILS = st.sampled_from([{}, {}, {}, {"pinned": True}, {"metadata": {"a": 1}}, PAST])


@settings(max_examples=10)
@given(st.lists(st.tuples(SENTENCES, DETAILS), min_size=6, max_size=14), st.uuids())
def test_a_second_dream_changes_nothing_and_the_first_can_be_undone(api, notes, user):
    def memories():
        listed = api.every("/v1/memories", user_id=user)
        kept = "id", "path", "text", "occurred_at", "expires_at", "pinned", "metadata"
        return sorted(json.dumps([each[name] for name in kept]) for each in listed)

    def facts():
        live = api.search("cache", str(user), memories=50)["memories"]
        places = "80", "81", "Fridays"
        return {(p, "not" in m["text"]) for m in live for p in places if p in m["text"]}

    given = [{"text": text, "topic": f"t{n}", **more} for n, (text, more) in enumerate(notes)]
    api.save(*given, user_id=str(user))
    own, before, said = Shelf.own(api, str(user)), memories(), facts()
    dream, history = tidy(own), own.history()
    assert facts() == said
    assert tidy(own).findings(status="applied") == [] and own.history() == history
    assert api.post(f"{dream.url}/undo").ok() == {"not_undone": []}
    assert memories() == before
    api.delete(f"/v1/users/{user}").ok()


def test_an_agent_reviews_only_stores_that_it_may_write_to(api, store, reader):
    _, new = fill(store, OLD, NEW)
    [finding] = tidy(store).findings()
    choice = {"finding_id": finding["id"], "keep": new["id"]}
    looking = new_task(api, store.resource(access="read_only"))["id"]
    assert call(api, "review", {}, task_id=looking) == (False, "Nothing to review.")
    assert call(api, "review", choice, task_id=looking) == (True, "Finding not found.")
    task = new_task(api, store.resource())["id"]
    _, listed = call(api, "review", {"finding_id": "", "keep": ""}, task_id=task)
    assert finding["id"] in listed and f"/notes/1.md: {NEW}" in listed
    assert call(reader, "review", choice, task_id=task) == (True, "This key is read-only.")
    assert call(api, "review", choice, task_id=task) == (False, f"Kept {new['id']}.")
    assert store.versions()[0]["created_by"] == {"type": "task_actor", "task_id": task}
    assert call(api, "review", {}, task_id=task) == (False, "Nothing to review.")


def test_a_person_reviews_in_the_console(api, store, member):
    old, _ = fill(store, OLD, NEW)
    fill(Shelf.new(api, "Other"), LINT)
    page = member.open("/admin/stores/").follow("Customer notes").follow("Tidy")
    assert "not ended" in page.submit("Start a dream", in_place="on").text
    Dreamt(Shelf.new(api, "Empty")).run()
    page = member.open("/admin/dreams/").follow("Customer notes")
    assert page.texts("//*[@class='lm-halves']//pre") == [OLD, NEW]
    page = page.submit("Keep this one", keep=old["id"])
    assert "Settled" in page.text and list(store.texts().values()) == [OLD]
    page = page.submit("Undo").submit("Dismiss")
    assert "Dismissed" in page.text and list(store.texts().values()) == [OLD, NEW]


def test_the_command(api, store, migrated):
    fill(store, LINT, LINT_AGAIN, OLD, NEW)
    counts = "1 repeated, 0 expired and 1 to review"
    assert call_command("dream", store.id, "--dry-run").splitlines() == [
        "delete (duplicate): /notes/0.md, which repeats /notes/1.md",
        "ask (conflict): /notes/3.md or /notes/2.md",
        f"A dream would find {counts}. Nothing was changed.",
    ]
    assert api.every("/v1/dreams") == []
    with pytest.raises(CommandError, match="Several stores"):
        call_command("dream", "Customer notes")
    assert counts in call_command("dream", "Customer notes", "--tenant", "acme")
    assert len(store.paths()) == 4
    assert counts in call_command("dream", store.id, "--in-place")
    assert len(store.paths()) == 3
