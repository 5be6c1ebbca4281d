from hypothesis import given
from hypothesis import strategies as st

from longmemory.search.selectors import Query
from longmemory.search.text.words import locate, words
from tests.search.shelf import NOW


def terms(text):
    return [word.term for word in words(text)]


def focus(text):
    return text[slice(*Query(text, NOW).focus)].strip()


def test_spellings_of_a_word_share_its_term():
    assert terms("Café ﬁnal ＴＥＡ soft\u00adware ٤٢ don’t") == terms(
        "cafe FINAL tea software 42 don't"
    )


def test_look_alikes_keep_their_own_terms():
    assert len(set(terms("C C++ C# won won't दाल दिल"))) == 7


def test_an_abbreviation_is_not_a_form_of_a_short_word():
    assert len(set(terms("AI is CA can JS J Don do SOS so"))) == 10


def test_the_focus_of_a_query_is_its_question():
    assert (
        focus("You are helpful. Is Dr. Li in the U.S. now? Thanks!") == "Is Dr. Li in the U.S. now?"
    )
    assert focus("Why? " + "Because it rains. " * 5 + "Really? " + "Well then. " * 5) == "Why?"
    assert focus("Some background. Find my keys") == "Find my keys"


def test_overlapping_pairs_are_reported_as_one_word(shelf):
    shelf.add("图书馆九点开门")
    assert shelf.rank("图书馆在哪里")[0].matched == ["图书馆"]


def test_accents_tell_a_noun_from_a_function_word(shelf):
    shelf.add("Đau đầu", "Nhà ở đâu")
    assert shelf.matched("đầu của tôi")[0] == "Đau đầu"


@given(st.text())
def test_locating_words_finds_the_same_words(text):
    assert [found.word for found in locate(text)] == words(text)


@given(text=st.text(st.characters(codec="utf-8"), max_size=60))
def test_any_text_can_be_saved_and_is_found_by_itself(new_shelf, text):
    shelf = new_shelf()
    (ref,) = shelf.add(text)
    (hit,) = shelf.rank(text, high=True)
    assert hit.ref == ref
    assert 0 <= hit.score <= 1
    assert all(word in text for word in hit.matched)
    assert bool(shelf.match(text)) == Query(text, NOW).content_words.any()
