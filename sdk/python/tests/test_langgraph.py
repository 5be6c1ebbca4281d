import asyncio
import secrets

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.graph import START, StateGraph
from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore
from story import FACT, QUESTION

from longmemory_client.langgraph import Store

ALL = 1000
labels = st.sampled_from(["a", "ab", "A", "é /%\n"])
namespaces = st.lists(labels, min_size=1, max_size=3).map(tuple)
keys = st.sampled_from(["k", "K", "", "../\0", "k" * 300])
numbers = st.sampled_from([0, 1, 1.0, True, -2.5, "5", 2**70, float("inf")])
words = st.sampled_from(["", " ", "tea", "Tea", "Ann: tea", "\0", "$eq", None, False])
anything = st.recursive(
    numbers | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("xy"), inner),
    max_leaves=3,
)
# InMemoryStore raises where a bound meets no number, so every value has one in `n`.
values = st.fixed_dictionaries({"n": numbers}, optional={"x": anything, "$y": words})
equalities = st.dictionaries(st.sampled_from(["$eq", "$ne"]), anything, min_size=1)
bounds = st.dictionaries(st.sampled_from(["$gt", "$gte", "$lt", "$lte"]), numbers, min_size=1)
filters = st.fixed_dictionaries(
    {}, optional={"n": numbers | bounds | equalities, "x": anything | equalities, "$y": words}
)
paths = st.lists(labels | st.just("*"), min_size=1, max_size=2).map(tuple)
conditions = st.builds(MatchCondition, st.sampled_from(["prefix", "suffix"]), paths)
puts = st.builds(
    PutOp,
    namespaces,
    keys,
    values | values | st.none(),
    st.sampled_from([None, False, ["x"]]),
    st.none(),
)
reads = st.one_of(
    st.builds(GetOp, namespaces, keys),
    st.builds(
        SearchOp,
        st.lists(labels, max_size=1).map(tuple),
        filters,
        limit=st.just(ALL),
        offset=st.just(0),
        query=st.sampled_from([None, "tea"]),
    ),
    st.builds(
        ListNamespacesOp,
        st.lists(conditions, max_size=2).map(tuple),
        st.sampled_from([None, 1, 2]),
        limit=st.integers(1, 5),
        offset=st.integers(0, 2),
    ),
)


@st.composite
def batches(draw):
    """A batch of puts, then batches that read, overwrite and delete mostly those items."""
    first = draw(st.lists(puts, min_size=3, max_size=10))
    known = st.sampled_from(first)
    again = known.flatmap(lambda op: (values | st.none()).map(lambda v: op._replace(value=v)))
    found = known.map(lambda op: GetOp(op.namespace, op.key))
    alike = known.map(lambda op: SearchOp((), op.value and {"n": op.value["n"]}, ALL))
    later = st.lists(again | found | alike | reads, min_size=2, max_size=6)
    return [first, *draw(st.lists(later, min_size=1, max_size=3)), [SearchOp((), limit=ALL)]]


def comparable(op, result):
    if isinstance(op, SearchOp):  # LangGraph's stores differ in their order.
        return sorted(repr((item.namespace, item.key, item.value)) for item in result)
    if isinstance(op, GetOp) and result:
        return repr((result.namespace, result.key, result.value))
    return result


def rebuilt(reference):
    """InMemoryStore lists a namespace that was only read or is now empty; a new one doesn't."""
    fresh = InMemoryStore()
    fresh.batch([PutOp(i.namespace, i.key, i.value) for i in reference.search((), limit=ALL)])
    return fresh


@settings(max_examples=60)
@given(batches())
def test_it_answers_as_langgraphs_own_store(memory, batches):
    ours, reference = Store(memory, user_id=secrets.token_hex(8)), InMemoryStore()
    for ops in batches:
        expected = [comparable(op, rebuilt(reference).batch([op])[0]) for op in ops]
        reference.batch(ops)
        assert [*map(comparable, ops, ours.batch(ops))] == expected


@pytest.fixture
def store(memory, user):
    return Store(memory, user_id=user)


@pytest.mark.parametrize("query", [None, "tea"])
def test_pages_hold_each_of_many_equal_items_once(store, query):
    store.batch([PutOp(("a",), str(n), {"text": "tea"}) for n in range(230)])
    pages = [store.search(("a",), query=query, limit=70, offset=n) for n in range(0, 280, 70)]
    assert sorted(int(item.key) for page in pages for item in page) == [*range(230)]


def test_a_query_ranks_what_is_indexed(store):
    store.put(("a",), "hidden", {"text": FACT}, index=False)
    store.put(("a",), "fact", {"text": FACT})
    store.put(("a",), "car", {"text": "Drives a van.", "note": FACT}, index=["text"])
    store.put(("b",), "outside", {"text": FACT})
    found = store.search(("a",), query=QUESTION)
    assert [item.key for item in found] == ["fact", "car", "hidden"]
    assert found[0].score > found[1].score and found[2].score is None


def test_a_batch_larger_than_a_request_is_saved(store):
    value = {"text": "word " * 60_000}
    store.batch([PutOp(("a",), str(n), value, index=False) for n in range(5)])
    assert [item.value for item in store.search(("a",))] == [value] * 5


def test_a_bound_passes_over_items_without_a_number(store):
    store.batch([PutOp(("a",), str(n), {"n": n}) for n in (None, "many", 3)])
    assert [item.key for item in store.search(("a",), filter={"n": {"$gt": 1}})] == ["3"]


def test_ttl_is_in_minutes_and_a_read_renews_it(store, memory, user):
    def expiry():
        return memory.list_memories(user).data[0].expires_at

    store.put(("a",), "k", {"text": "tea"}, ttl=-1)
    assert (store.get(("a",), "k"), store.search(("a",), query="tea")) == (None, [])
    store.put(("a",), "k", {"text": "tea"}, ttl=2)
    first, item = expiry(), store.get(("a",), "k", refresh_ttl=False)
    assert round((first - item.updated_at).total_seconds()) == 120 and expiry() == first
    store.get(("a",), "k")
    assert expiry() > first
    store.put(("a",), "k", {"text": "tea"})
    assert expiry() is None


def test_a_graph_remembers_for_the_user_that_a_namespace_names(memory, user):
    async def node(state, *, store):
        found = await store.asearch(("users", state["user"]), query=state["text"])
        await store.aput(("users", state["user"]), state["text"], {"text": state["text"]})
        return {"found": [item.value["text"] for item in found]}

    store = Store(memory, user_id=lambda namespace: namespace[1])
    graph = StateGraph(dict).add_node(node).add_edge(START, "node").compile(store=store)
    turns = [(user, FACT), (f"not {user}", QUESTION), (user, QUESTION)]
    found = [asyncio.run(graph.ainvoke({"user": u, "text": text}))["found"] for u, text in turns]
    assert found == [[], [], [FACT]]
    memory.erase_user(user)
    assert store.search(("users", user)) == []
    with pytest.raises(ValueError, match="too short"):
        store.search(("users",))
