from datetime import UTC, timedelta
from zoneinfo import ZoneInfo

import pytest

from longmemory.search import selectors
from longmemory.search.selectors import Query
from tests.search.shelf import EVERYDAY, NOW, day

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)


@pytest.fixture(autouse=True, params=["cached", "shortlisted"])
def size(request, monkeypatch):
    """Every rule holds too in a scope that is too large to rank in full."""
    if request.param == "shortlisted":
        monkeypatch.setattr(selectors, "MAX_ENTRIES", 0)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("我对花生过敏", "花生"),
        ("週末はカレーを作ります", "カレー"),
        ("땅콩을 못 먹어요", "땅콩"),
        ("ฉันแพ้ถั่วลิสง", "ถั่วลิสง"),
        ("मुझे दाल पसंद है", "दाल"),
        ("Grew up in Łódź", "lodz"),
        ("Grew up in Lodz", "ŁÓDŹ"),
        ("Allergic to shellfish", "allergies"),
        ("She bought a kayak", "buy"),
        ("Office: Hauptstraße 5", "hauptstrasse"),
        ("Ζει στην Αθήνα", "ΑΘΗΝΑ"),
        ("Люблю зелёные яблоки", "яблоко"),
        ("أحب القهوة", "قهوة"),
        ("İstanbul'da yaşıyor", "istanbul"),
        ("Order ZX-4410 was late", "ZX4410"),
        ("Loves 🍕", "🍕"),
        ("Will is my brother", "will"),
    ],
)
def test_a_word_finds_its_memory_first(shelf, text, query):
    shelf.add(*EVERYDAY[:4], text, "दिल की दवा", "我喜欢花园", *EVERYDAY[4:])
    first, second, *_ = hits = shelf.rank(query)
    assert shelf.read(hits)[0] == text
    assert (first.matched, second.matched) == ([query], [])


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Writes C++ at work", "C++"),
        ("Takes Vitamin C", "C"),
        ("Order ZX-4410 was late", "ZX-4410"),
        ("Order ZX-4410 was late", "NOT late"),
        ("Order ZX-4410 was late", '"late'),
        ("Gym locker 2041", "locker 2041"),
        ("The sun cream is in the blue bag", "may I have the sun cream?"),
        ("The fossil is 900000 years old", "900000 years ago"),
        ("Wifi: hunter2", "what is the wifi?"),
    ],
)
def test_a_query_is_plain_text(shelf, text, query):
    shelf.add("Went hiking", at=day("2026-05-05"))
    shelf.add(*dict.fromkeys([text, "Takes Vitamin C", "Writes C++ at work", *EVERYDAY]))
    assert shelf.ranked(query)[0] == text


def test_each_word_of_a_small_store_finds_its_own_memory(shelf):
    shelf.add(*EVERYDAY)
    for text in EVERYDAY:
        for word in text.replace(",", "").split():
            if len(word) > 3 and word not in ("before", "each"):
                assert shelf.ranked(word)[0] == text, word


@pytest.mark.parametrize("query", ["*", "", "   ", "the", "zzqx", "\x00"])
def test_memories_fill_up_the_count_without_a_match(shelf, query):
    shelf.add(*EVERYDAY)
    assert len(shelf.rank(query, count=6)) == 6


def test_meaning_ranks_what_shares_no_word(shelf):
    shelf.add(*EVERYDAY[1:4], "Allergic to shellfish", *EVERYDAY[4:])
    first = shelf.rank("seafood dinner")[0]
    assert (shelf.read([first]), first.matched) == (["Allergic to shellfish"], [])


def test_a_score_tells_a_match_from_filler(shelf):
    shelf.add(*EVERYDAY, apart=DAY)
    scores = [hit.score for hit in shelf.rank("cello")]
    assert scores == sorted(scores, reverse=True)
    assert 1 >= scores[0] > 0.7 > 0.3 > scores[1] >= scores[-1] >= 0
    assert shelf.rank("quantum chromodynamics")[0].score < 0.3


def test_a_long_query_does_not_drown_its_question(shelf):
    topics = ["policy", "customers", "accurate answers", "refunds", "safety", "tone", "privacy"]
    shelf.add("The bike lock is in the shed", at=NOW - 60 * DAY)
    shelf.add(*(f"Note {n} on {topics[n % 7]}" for n in range(49)), at=NOW - 50 * DAY, apart=DAY)
    boilerplate = "".join(f"Always mind your {topic} when you reply. " for topic in topics) * 12
    assert shelf.ranked(f"{boilerplate}Where is my bike lock?")[0] == "The bike lock is in the shed"


def test_another_scope_changes_no_score(shelf, new_shelf):
    shelf.add("Drinks green tea", *EVERYDAY)
    alone = shelf.rank("tea")
    new_shelf().add(*(f"Tea note {n}" for n in range(500)))
    assert shelf.rank("tea") == alone


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("query", "one", "other"),
    [
        ("where does he live", "Lives in Porto", "Lives in Ghent"),
        ("Which city do I live in?", "Lives in Mexico City", "Lives in Quebec City now"),
        ("where do I work?", "I work at Google as an engineer", "Works at a bakery"),
        ("favourite colour", "Favourite colour is blue", "My favourite colour is now dark green"),
        ("what car do I drive", "Drives a Toyota sedan", "Drives a Zoe"),
        ("我住在哪里", "我住在北京", "我现在住在上海"),
        ("phone number", "Phone number is 555 0101", "New phone number: 555 0199"),
    ],
)
def test_the_newer_of_two_like_matches_comes_first(shelf, order, query, one, other):
    older, newer = [one, other][::order]
    shelf.add(newer, at=day("2026-01-10"))
    shelf.add(older, *EVERYDAY[:2], *EVERYDAY[3:], at=day("2024-01-10"))
    assert shelf.ranked(query)[:2] == [newer, older]
    assert shelf.ranked(query, count=1) == [newer]


def test_many_like_matches_come_newest_first(shelf):
    texts = [f"Ordered tea, receipt {n}" for n in range(120)]
    shelf.add(*texts, at=NOW - 200 * DAY, apart=DAY)
    assert shelf.ranked("tea") == texts[:-11:-1]


def test_a_better_match_beats_a_newer_one(shelf):
    shelf.add("The bike lock code is 4410", at=day("2020-01-01"))
    shelf.add("Sold the bike", *EVERYDAY)
    assert shelf.ranked("bike lock code")[0] == "The bike lock code is 4410"


@pytest.mark.parametrize("query", ["9 March 2025", "what happened on 2025-03-09?", "March 2025"])
def test_a_date_raises_what_tells_of_it_and_hides_nothing(shelf, query):
    shelf.add("Adopted a kitten yesterday", at=day("2025-03-10"))
    shelf.add(*EVERYDAY, at=day("2025-01-01"), apart=50 * DAY)
    ranked = shelf.ranked(query)
    assert (ranked[0], len(ranked)) == ("Adopted a kitten yesterday", 9)


def test_a_date_outweighs_being_newer(shelf):
    shelf.add("Ran in the park", at=day("2026-06-10"))
    shelf.add("Ran by the river", at=day("2026-06-16"))
    shelf.add("Ran up the hill", at=day("2026-02-03"))
    assert shelf.ranked("where did I run in February?")[0] == "Ran up the hill"
    assert shelf.ranked("where did I run last week?")[0] == "Ran in the park"


def test_a_day_is_counted_in_the_query_zone(shelf):
    (early,) = shelf.add("Swam a mile", at=day("2026-06-15T20:00"))
    (late,) = shelf.add("Swam two miles", at=day("2026-06-16T20:00"))

    def first(zone):
        return selectors.rank(Query("swim on 16 June", NOW, zone), [shelf.id], count=1).hits[0].ref

    assert (first(UTC), first(ZoneInfo("Asia/Tokyo"))) == (late, early)


def test_a_name_raises_that_speaker_and_hides_nobody(shelf):
    lines = [f"{name}: {text}" for text in EVERYDAY for name in ("Ann", "Bob")]
    shelf.add("Ann: I took up pottery", "Bob: Ann, I took up pottery too", *lines, apart=DAY)
    first, second, *_ = hits = shelf.rank("When did Ann take up pottery?")
    assert shelf.read(hits)[:2] == ["Ann: I took up pottery", "Bob: Ann, I took up pottery too"]
    assert first.matched == second.matched == ["Ann", "take", "pottery"]


def test_identical_texts_show_once_as_the_newest(shelf):
    (newest,) = shelf.add("Likes tea", at=NOW)
    old = shelf.add(*["Likes tea"] * 40, *EVERYDAY[:2], at=NOW - 99 * DAY, apart=DAY)
    assert [hit.ref for hit in shelf.rank("tea", count=1)] == [newest]
    assert len(shelf.rank("tea", count=3)) == 3
    assert shelf.rank("tea", before=NOW)[0].ref == old[39]


def test_of_identical_texts_the_one_of_the_date_asked_for_is_shown(shelf):
    refs = shelf.add(*["Went running"] * 3, at=day("2026-03-08"), apart=DAY)
    assert [hit.ref for hit in shelf.rank("what did I do on 9 March?")] == [refs[1]]


def test_a_repeated_label_is_still_a_word(shelf):
    labelled = [f"Allergy: {food}" for food in ("peanuts", "sesame", "eggs")]
    shelf.add(*labelled, "Buys cat food online", *EVERYDAY)
    assert set(shelf.ranked("any allergy to food?", count=4)) > set(labelled)


def test_a_long_note_answers_once_with_its_best_passage(shelf):
    filler = "The committee met and talked at length about the agenda. " * 30
    shelf.add(f"{filler}\n\nThe spare key is under the flowerpot.\n\n{filler}", "Lost a key")
    first, second = shelf.ranked("spare key flowerpot")
    assert "flowerpot" in first
    assert len(first) <= 1000
    assert second == "Lost a key"


def test_filters_apply_before_the_cut(shelf):
    refs = shelf.add(*EVERYDAY, at=day("2025-01-01"), apart=DAY)
    shelf.add(*(f"Tea note {n}" for n in range(450)))
    assert {hit.ref for hit in shelf.rank("tea", count=2, only=refs[:2])} == set(refs[:2])
    between = shelf.rank("tea", since=day("2025-01-02"), before=day("2025-01-04"))
    assert {hit.ref for hit in between} == set(refs[1:3])
    assert shelf.rank("tea", only=[]) == []


def test_an_expired_memory_is_in_no_search(shelf):
    (gone,) = shelf.add("Parked on level 2", expires_at=NOW)
    shelf.add("Parked on level 3", expires_at=NOW + MINUTE)
    assert shelf.ranked("parked", include=[gone]) == ["Parked on level 3"]


def test_included_refs_come_on_top_of_the_count(shelf):
    pinned = shelf.add("Call me Sam", at=day("2020-01-01"))
    shelf.add(*EVERYDAY, "Call me Sam")
    hits = shelf.rank("cello", count=1, include=pinned, since=day("2026-01-01"))
    assert shelf.read(hits) == [EVERYDAY[3], "Call me Sam"]
    assert [hit.ref for hit in shelf.rank("cello", count=0, include=pinned)] == pinned


def test_several_scopes_are_ranked_together(shelf, new_shelf):
    shared = new_shelf()
    (partly,) = shelf.add("The office has a garden")
    (fully, *_) = shared.add("The office wifi password is tulip", *EVERYDAY, apart=DAY)
    hits = selectors.rank(
        Query("office wifi", NOW, UTC), [shelf.id, shared.id, new_shelf().id], count=2
    )
    assert [hit.ref for hit in hits.hits] == [fully, partly]


def test_high_accuracy_puts_neighbours_right_behind_a_hit(shelf):
    shelf.add(*(f"Old note {n} about a concert" for n in range(30)), at=NOW - 90 * DAY, apart=DAY)
    shelf.add("Too early", at=NOW - 31 * MINUTE)
    shelf.add("Hello", at=NOW - 20 * MINUTE)
    shelf.add("Which concert did you see in Vienna?", "Mahler", "Lovely", "Bye", apart=MINUTE)
    ranked = shelf.ranked("concert in Vienna", count=20, high=True)
    assert ranked[:4] == ["Which concert did you see in Vienna?", "Hello", "Mahler", "Lovely"]
    assert len(ranked) == len(set(ranked)) == 20


@pytest.mark.parametrize(("others", "matched"), [(99, ["kayak"]), (98, ["weekly", "kayak"])])
def test_high_accuracy_leaves_out_common_words_from_100_memories(shelf, others, matched):
    shelf.add("A weekly kayak trip", *(f"The weekly report {n}" for n in range(others)), apart=DAY)
    assert shelf.rank("weekly kayak", high=True)[0].matched == matched
    assert shelf.rank("weekly kayak")[0].matched == ["weekly", "kayak"]
    assert shelf.rank("weekly", high=True)[0].matched == ["weekly"]


def test_no_scope_costs_no_statement(db, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert selectors.rank(Query("tea", NOW, UTC), [], count=5).hits == []
