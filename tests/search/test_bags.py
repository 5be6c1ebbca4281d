from hypothesis import given, settings
from hypothesis import strategies as st

from longmemory.search.text import vectors
from longmemory.search.text.bags import bag_of
from longmemory.search.text.stored_terms import StoredTerms
from longmemory.search.text.words import words

SAMPLES = ["Allergy", "allergies", "Wi-Fi", "3.10.2", "Łódź", "花生", "getTaxRate", " ", "\n", ", "]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SAMPLES)).map("".join))
def test_a_bag_counts_the_words_of_its_text(text):
    bag, found = bag_of(text), words(text)
    stored = StoredTerms.of([bag.terms])
    terms = stored.terms.repeat(stored.counts).tolist()
    assert terms == sorted(term for word in found for term in (word.term, *word.parts))
    assert (len(stored.terms), bag.words) == (len(set(terms)), len(found))


def test_a_bag_has_the_pieces_of_its_text():
    assert bag_of("Return it\nunopened.").pieces.tolist() == vectors.pieces("return it unopened.")
