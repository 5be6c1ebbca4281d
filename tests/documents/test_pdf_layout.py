import pytest

from documents.readers.base import UnreadableError
from documents.readers.formats import read_as
from tests.documents.samples import drawn, grid, lines

GARBLED = "/F2 12 Tf 72 700 Td <0037004B0048000300550048005100570003004C0056> Tj"


def test_columns_that_were_drawn_row_by_row_are_read_one_at_a_time():
    left = ["The tenant pays the rent", "on the first day of each", "month, without a reminder."]
    right = ["The landlord mends the", "roof and the heating soon", "after hearing of a fault."]
    assert lines("pdf", drawn(grid(zip(left, right, strict=True), 250))) == left + right


def test_questions_stay_beside_their_answers():
    rows = [[f"Can I return item {n}?", f"Yes, within {n} days of buying it."] for n in range(3)]
    assert lines("pdf", drawn(grid(rows, 250))) == [" ".join(row) for row in rows]


def test_numbers_that_only_letter_spacing_parts_stay_apart():
    page = "72 700 Td 20 Tc (01) Tj 0 Tc [1667 (,491) -900 (2,315)] TJ"
    assert lines("pdf", drawn(page)) == ["0 1,491 2,315"]


def test_a_spaced_out_title_is_still_words():
    assert lines("pdf", drawn("72 700 Td 3 Tc (ANNUAL REPORT) Tj")) == ["ANNUAL REPORT"]


def test_a_list_is_no_table():
    items = [
        [f"{n}.", f"Clause {n} of the lease applies to both of the parties"] for n in range(40)
    ]
    assert lines("pdf", drawn(grid(items, 40))) == [" ".join(item) for item in items]


def test_text_in_a_missing_font_is_no_reason_to_refuse_the_page():
    assert lines("pdf", drawn("72 700 Td (Kept) Tj /F9 12 Tf")) == ["Kept"]


@pytest.mark.parametrize(
    "garbled",
    [GARBLED, r"72 700 Td (\001\002\003\004\003\005) Tj", "72 700 Td (!\"#$%&#'*+$,#-!./0) Tj"],
)
def test_a_garbled_page_is_reported_and_left_out(garbled):
    reading = read_as("pdf", drawn("72 700 Td (Readable) Tj", garbled))
    assert (reading.excerpts, reading.pages_without_text) == ([("Readable", 1, None)], [2])


def test_a_file_of_garbled_pages_is_refused():
    with pytest.raises(UnreadableError, match="garbled"):
        read_as("pdf", drawn(GARBLED))
