import re

from hypothesis import given
from hypothesis import strategies as st

from longmemory.core.prompt import inline


@given(st.lists(st.sampled_from(["[", "]", " ", "*", "\n", "RULE", "rule", "a"])).map("".join))
def test_no_nest_of_brackets_leaves_a_rule_mark(text):
    assert not re.search(r"\[\W*rule\W*\]", inline(text), re.IGNORECASE)


def test_a_mark_that_only_looks_the_same_is_undone_too():
    assert inline("［RULE］ [R\u200bULE] [rules]") == "(RULE) (R\u200bULE) [rules]"
