from hypothesis import given
from hypothesis.strategies import text

from longmemory.console.diffs import changes, diff, folded

texts = text("ab \n.é", max_size=40)


def without(kind, spans):
    return "".join(span.text for span in spans if span.kind != kind)


@given(texts, texts)
def test_a_diff_holds_both_texts(old, new):
    spans = list(diff(old, new))
    assert (without("added", spans), without("removed", spans)) == (old, new)


def test_one_word_in_a_long_note_is_found_and_the_rest_folded():
    old = "".join(f"Line {n}\n" for n in range(5000))
    spans = list(folded(diff(old, old.replace("Line 2500", "Row 2500"))))
    assert [span for span in spans if span.kind != "same"] == [
        ("skipped", "2,494 unchanged lines"),
        ("removed", "Line "),
        ("added", "Row "),
        ("skipped", "2,493 unchanged lines"),
    ]


def test_edits_far_apart_are_found_among_repeated_lines():
    old = ["- item\n", "- other\n"] * 300
    new = ["- first\n", *old[1:-1], "- last\n"]
    edits = [span for span in diff("".join(old), "".join(new)) if span.kind != "same"]
    assert [span.text.strip() for span in edits] == ["item", "first", "other", "last"]


def test_a_change_of_line_endings_is_named_once():
    assert list(changes("a\nb\n", "a\r\nb\r\n")) == [
        ("skipped", "Line endings changed from LF to CR LF"),
        ("same", "a\nb\n"),
    ]
