"""The `metadata` filter."""

import json
import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longmemory.core.db.labels import with_labels
from memories.models import Note
from memories.notes.labels import labelled_ids

LONG = "x" * 300
NUMBERS = [-1e300, -2.5, -1, 0, 0.5, 1, 5.0, 2**60, 2**60 + 1, 2**64 - 1]
STRINGS = ["", "5", "a", "a\0", "ab", "B", "é", "🍵", LONG[:200]]
SCALARS = [*NUMBERS, *STRINGS, LONG, LONG + "y", True, False, None, {"b": 1, "c": [2]}]
VALUES = [*SCALARS, [], [1, "a"], [0, 5], [[1]]]
COMPARE = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def listed(api, wanted):
    found = api.every("/v1/memories", user_id="ann", metadata=json.dumps(wanted), limit=100)
    return sorted(memory["text"] for memory in found)


def passes(metadata, test):
    """The rules once more, in plain Python."""
    held = [] if "a" not in metadata else [value := metadata["a"]]
    held += value if held and isinstance(value, list) else []

    def has(wanted):
        return any(v == wanted and isinstance(v, bool) == isinstance(wanted, bool) for v in held)

    def within(v):
        return all(
            (isinstance(v, str) if isinstance(bound, str) else type(v) in (int, float))
            and COMPARE[name](v, bound)
            for name, bound in test.items()
            if name in COMPARE
        )

    return (
        ("$eq" not in test or has(test["$eq"]))
        and ("$ne" not in test or not has(test["$ne"]))
        and ("$in" not in test or any(map(has, test["$in"])))
        and (not test.keys() & COMPARE.keys() or any(map(within, held)))
    )


def test_the_list_the_index_and_a_scan_follow_the_rules(api):
    labels = {str(n): {"a": value} for n, value in enumerate(VALUES)} | {"other": {"b": 1}}
    api.save(*({"text": text, "metadata": metadata} for text, metadata in labels.items()))
    api.save({"text": "Bob's", "metadata": {"a": 1}}, user_id="bob")
    notes = Note.objects.filter(store__name="ann")
    texts, store_id = dict(notes.values_list("pk", "content")), notes[0].store_id
    value = st.sampled_from(VALUES)
    one_test = (
        st.tuples(st.sampled_from(["$eq", "$ne"]), value)
        | st.tuples(st.just("$in"), st.lists(value, max_size=3))
        | st.tuples(st.sampled_from(list(COMPARE)), st.sampled_from(NUMBERS + STRINGS))
    )

    @given(st.lists(one_test, min_size=1, max_size=2).map(dict))
    def check(test):
        expected = sorted(text for text, metadata in labels.items() if passes(metadata, test))
        wanted = {"a": test}
        assert listed(api, wanted) == expected
        assert sorted({texts[pk] for pk in labelled_ids([store_id], wanted)}) == expected
        assert sorted(text for (text,) in with_labels(notes, wanted, "content")) == expected

    check()


def test_a_value_matches_a_list_that_holds_it_and_follows_a_change(api):
    [stored] = api.save({"text": "Tea", "metadata": {"tags": ["hot", "green"], "n": 1}})["stored"]
    assert listed(api, {"tags": "hot", "n": 1}) == listed(api, {}) == ["Tea"]
    assert api.found("tea", metadata={"tags": "hot", "n": {"$lt": 2}}) == ["Tea"]
    assert listed(api, {"tags": "hot", "n": 2}) == []
    api.patch(f"/v1/memories/{stored['id']}", {"metadata": {"tags": ["iced"]}}).ok()
    assert (listed(api, {"tags": "hot"}), listed(api, {"tags": "iced"})) == ([], ["Tea"])


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ({"a": {"$regex": "x"}}, "$regex"),
        ({"$and": []}, "$and"),
        ({"a": {"$gt": 1, "b": 2}}, "$gt"),
        ({"a": {"b": {"$gt": 1}}}, "$gt"),
        ({"a": {"$gt": True}}, "takes a number"),
        ({"a": {"$in": 1}}, "takes a list"),
        ([], "object"),
    ],
)
def test_a_bad_filter_is_named(api, wanted, cause):
    message = api.get("/v1/memories", user_id="ann", metadata=json.dumps(wanted)).error(400)
    assert message.startswith("metadata: ") and cause in message
