import pickle
from datetime import timedelta

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from longmemory.core.db import sql
from longmemory.index.models import Entry, Scope
from longmemory.index.postings import postings
from longmemory.search import selectors, services
from longmemory.search.storage import tables
from longmemory.search.storage.cache import Cache
from tests.search.shelf import EVERYDAY, NOW

TEXTS = [*EVERYDAY, "Ann: tea?", "Bob: green tea", "我喜欢茶", "", "Tea and a cat. " * 150]
STEPS = st.lists(
    st.tuples(st.sampled_from(TEXTS), st.integers(0, 90)) | st.integers(0, 30), max_size=14
)


def state(shelf):
    return tables.states([shelf.id])[0]


def stored_postings(scope):
    return postings().totals(scope.prefix, scope.ids)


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
    copy = new_shelf()
    for text, at in live.values():
        copy.add(text, at=at)
    for query in "green tea for the cat", "茶":
        assert grown.outcome(grown.rank(query)) == copy.outcome(copy.rank(query))
        assert grown.outcome(grown.match(query)) == copy.outcome(copy.match(query))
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
        assert shelf.ranked("tea") == ["New tea"]
        transaction.set_rollback(True)
    assert shelf.ranked("tea") == ["Old tea"]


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
