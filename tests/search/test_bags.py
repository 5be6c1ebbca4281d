import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from longmemory.search.text import vectors
from longmemory.search.text.analysis import TERM
from longmemory.search.text.bags import bag_of
from longmemory.search.text.words import FORM_BITS, words

SAMPLES = ["Allergy", "allergies", "Wi-Fi", "3.10.2", "Łódź", "花生", "getTaxRate", " ", "\n", ", "]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SAMPLES)).map("".join))
def test_a_bag_counts_the_words_of_its_text(text):
    bag, found = bag_of(text), words(text)
    records = np.frombuffer(bag.terms, TERM)
    terms = (records["form"] & ~FORM_BITS).repeat(records["count"]).tolist()
    assert terms == sorted(term for word in found for term in (word.term, *word.parts))
    assert (len(records), bag.words) == (len(set(terms)), len(found))


def test_a_bag_has_the_pieces_of_its_text():
    assert bag_of("Return it\nunopened.").pieces.tolist() == vectors.pieces("Return it unopened.")
