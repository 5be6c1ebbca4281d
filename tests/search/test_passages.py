import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longmemory.search.text.passages import MAX_CHARS, split


def pieces(text):
    return [text[start:end] for start, end in split(text)]


def test_a_text_within_the_limit_is_one_passage():
    text = "# One\n\nShort.\n\n# Two\n\n" + "word " * 150
    assert pieces(text) == [text]


@pytest.mark.parametrize("text", ["", " \n", " " * 5000])
def test_a_blank_text_has_no_passage(text):
    assert split(text) == []


def test_a_heading_starts_a_passage():
    section = "A sentence. " * 25 + "\n\n" + "Another one. " * 20
    first, second = pieces(f"# Soups\n{section}\n## Mains\n{section}")
    assert first.startswith("# Soups")
    assert second.startswith("## Mains")


def test_a_paragraph_stays_whole():
    paragraph = ("A sentence. " * 50).strip()
    assert pieces("\n\n".join([paragraph] * 3)) == [paragraph] * 3


@pytest.mark.parametrize(
    "sentence",
    ["It costs 3.50, e.g. today. ", "我对花生过敏。", "मुझे दाल पसंद है। ", "هل تحب الشاي؟ "],
)
def test_a_long_paragraph_is_cut_between_sentences(sentence):
    assert all(piece.endswith(sentence.strip()) for piece in pieces(sentence * 400))


def test_a_letter_keeps_its_combining_mark():
    assert all(piece.startswith("ก") for piece in pieces("กี่" * 2000))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.text("ab .\n#。\u0301", max_size=9), st.integers(1, 400)), max_size=8))
def test_passages_are_short_and_lose_nothing(runs):
    text = "".join(run * times for run, times in runs)
    assert all(0 < len(piece) <= MAX_CHARS for piece in pieces(text))
    assert "".join("".join(pieces(text)).split()) == "".join(text.split())
