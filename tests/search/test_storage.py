import pickle
from datetime import timedelta

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from longmemory.core.db import sql
from longmemory.core.errors import Unavailable
from longmemory.index.models import Entry, Scope
from longmemory.index.postings import postings
from longmemory.search import selectors, services
from longmemory.search.passages import rank_passages
from longmemory.search.storage import posting_blocks, tables
from longmemory.search.storage.cache import Cache
from longmemory.search.text.query import Query
from tests.search.shelf import EVERYDAY, NOW

TEXTS = [*EVERYDAY, "Ann: tea?", "Bob: green tea", "我喜欢茶", "", "Tea and a cat. " * 150]
STEPS = st.lists(
    st.tuples(st.sampled_from(TEXTS), st.integers(0, 90)) | st.integers(0, 30), max_size=14
)


def state(shelf):
    return tables.states([shelf.id])[0]


def stored_postings(scope):
    return postings().totals(scope.prefix, scope.ids)


def passages(shelf, text):
    hits = rank_passages(Query(text, NOW), {shelf.id: "all shelves"}, count=50)
    return [(shelf.texts[hit.ref], *hit[1:]) for hit in hits]


@settings(max_examples=25)
@given(steps=STEPS)
def test_results_depend_only_on_what_is_there_now(new_shelf, steps):
    grown, live = new_shelf(), {}
    for step in steps:
        if isinstance(step, tuple):
            at = NOW - timedelta(minutes=step[1])
            live[grown.add(step[0], at=at)[0]] = step[0], at
        elif live:
            grown.remove(gone := list(live)[step % len(live)])
            del live[gone]
        grown.rank("tea")
        passages(grown, "tea")
    copy = new_shelf()
    for text, at in live.values():
        copy.add(text, at=at)
    for query in "green tea for the cat", "茶":
        assert grown.outcome(grown.rank(query)) == copy.outcome(copy.rank(query))
        assert grown.outcome(grown.match(query)) == copy.outcome(copy.match(query))
        assert passages(grown, query) == passages(copy, query)
    assert (services.refs(grown.id), services.faults(grown.id)) == (set(live), [])


def test_a_warm_search_is_one_statement_and_after_a_save_two(shelf, django_assert_num_queries):
    shelf.add(*EVERYDAY)
    shelf.rank("cat")
    with django_assert_num_queries(1):
        shelf.rank("cat")
    shelf.add("A second cat")
    with django_assert_num_queries(2):
        assert shelf.ranked("second cat")[0] == "A second cat"


def test_a_reader_sees_its_own_state_when_the_cache_has_a_later_one(shelf):
    (old,) = shelf.add("Old tea")
    with transaction.atomic():
        shelf.remove(old)
        shelf.add("New tea")
        assert shelf.ranked("tea") == [passages(shelf, "tea")[0][0]] == ["New tea"]
        transaction.set_rollback(True)
    assert shelf.ranked("tea") == [passages(shelf, "tea")[0][0]] == ["Old tea"]


@pytest.mark.parametrize("removed", [1, 30])
def test_a_copy_catches_up_whether_or_not_the_removals_are_listed(shelf, monkeypatch, removed):
    monkeypatch.setattr(tables, "REMOVALS_CHARS", 10)
    refs = shelf.add(*(f"Tea number {n}" for n in range(32)))
    assert len(passages(shelf, "tea")) == len(shelf.rank("tea", 50)) == 32
    shelf.remove(*refs[:removed])
    left = {f"Tea number {n}" for n in range(removed, 32)}
    assert {text for text, *_ in passages(shelf, "tea")} == set(shelf.ranked("tea", 50)) == left


def test_postings_in_several_blocks_answer_as_in_one(new_shelf, monkeypatch):
    whole, split = new_shelf(), new_shelf()
    whole.add(*EVERYDAY[1:])
    expected = [passages(whole, text) for text in EVERYDAY]
    monkeypatch.setattr(posting_blocks, "MAX_POSTINGS", 25)
    refs = [(split.add(text), passages(split, "cat"))[0] for text in EVERYDAY]
    split.remove(*refs[0])
    assert [passages(split, text) for text in EVERYDAY] == expected


def test_a_scope_that_another_analysis_built_is_refused_until_cleared(shelf):
    Scope.objects.filter(pk=shelf.id).update(key=b"0123456789abcdef")
    for use in shelf.rank, shelf.add:
        with pytest.raises(Unavailable, match="another version"), transaction.atomic():
            use("tea")
    services.clear_scope(shelf.id)
    shelf.add("Tea")
    assert shelf.ranked("tea") == ["Tea"]


def test_the_cache_keeps_within_its_bytes(new_shelf, monkeypatch):
    monkeypatch.setattr(selectors, "cache", Cache(max_bytes=150_000))
    shelves = [new_shelf() for _ in range(8)]
    for shelf in shelves:
        shelf.add(*EVERYDAY)
    assert all(shelf.ranked("cello")[0] == EVERYDAY[3] for shelf in shelves * 2)
    assert 75_000 < selectors.cache.nbytes <= 150_000


def test_a_scope_is_written_read_and_dropped_in_chunks(shelf, monkeypatch):
    for module in tables, services:
        monkeypatch.setattr(module, "CHUNK", 3)
    shelf.add(*EVERYDAY)
    scope = state(shelf)
    assert sorted(shelf.ranked("anything")) == sorted(EVERYDAY)
    assert services.shrink(shelf.id, 3)
    assert len(shelf.rank("anything")) == 5
    services.drop_scope(shelf.id)
    assert shelf.rank("cello") == shelf.match("cello") == stored_postings(scope) == []
    assert Scope.objects.count() == Entry.objects.count() == 1  # the outsider's


def test_no_word_is_stored_and_scopes_share_no_token(shelf, new_shelf):
    other = new_shelf()
    for each in shelf, other:
        each.add("Zephyrine: allergic to shellfish")
    ours, theirs = ({row[0][-12:] for row in stored_postings(state(s))} for s in (shelf, other))
    assert len(ours) == len(theirs) == len(ours - theirs) > 0
    stored = repr([sql.rows("SELECT * FROM index_entry"), stored_postings(state(shelf))]).lower()
    assert not any(word in stored for word in ("zephyr", "allerg", "shellfish"))


def lose_an_entry(scope):
    Entry.objects.filter(pk=scope.ids[0]).delete()


def add_a_stray_posting(scope):
    postings().add([(scope.ids[-1] + 1, scope.tokens([0])[0])])
    Scope.objects.filter(pk=scope.id).update(next_serial=scope.next_serial + 1)


def miscount(scope):
    Scope.objects.filter(pk=scope.id).update(words=1)


def truncate_a_blob(scope):
    Entry.objects.filter(pk=scope.ids[0]).update(terms=b"x")


@pytest.mark.parametrize("damage", [lose_an_entry, add_a_stray_posting, miscount, truncate_a_blob])
def test_damage_is_reported_and_clearing_mends_it(shelf, damage):
    shelf.add(*EVERYDAY)
    shelf.rank("cello")
    damage(state(shelf))
    assert services.faults(shelf.id)
    services.clear_scope(shelf.id)
    shelf.add("A new cello")
    assert services.faults(shelf.id) == []
    assert shelf.ranked("cello") == shelf.matched("cello") == ["A new cello"]


def test_an_analysis_can_cross_to_another_process():
    analysed = services.analyse("Tea at noon. " * 200, occurred_at=NOW)
    assert pickle.loads(pickle.dumps(analysed)) == analysed
