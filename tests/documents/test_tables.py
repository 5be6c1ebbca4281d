"""A table reads the same in every format."""

import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from documents.readers import tables
from documents.readers.base import UnreadableError
from tests.documents import samples
from tests.documents.samples import docx, excerpts, lines, paragraph


def markdown(rows):
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([header, "|---" * len(rows[0]) + "|", *body])


def html(rows):
    return "<table>" + "".join("<tr>" + "".join(f"<td>{c}" for c in row) for row in rows)


def word_cell(text, settings=""):
    return f"<w:tc><w:tcPr>{settings}</w:tcPr>{paragraph(text)}</w:tc>"


def word_table(*rows):
    return docx(f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>")


def slide_table(rows):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    table = shapes.add_table(len(rows), len(rows[0]), 0, 0, 9000, 9000).table
    for cell, text in zip(table.iter_cells(), (c for row in rows for c in row), strict=True):
        cell.text = text
    return deck, table


WRITERS = {
    "csv": lambda rows: "\n".join(map(",".join, rows)),
    "markdown": markdown,
    "html": html,
    "word": lambda rows: word_table(*("".join(map(word_cell, row)) for row in rows)),
    "excel": lambda rows: samples.packed(samples.workbook(rows)),
    "powerpoint": lambda rows: samples.packed(slide_table(rows)[0]),
}
LONG = [["Part", "Bore", "Torque"], *([f"P-{n}", f"{n} mm", str(n * 7)] for n in range(1, 61))]
MERGED = [["Region", "City", "Staff"], ["North", "Oslo", "4"], ["", "Bergen", "7"]]
BERGEN = "Region: North; City: Bergen; Staff: 7"


@pytest.mark.parametrize("format_name", WRITERS)
def test_every_row_has_its_column_names(format_name):
    expected = [f"Part: P-{n}; Bore: {n} mm; Torque: {n * 7}" for n in range(1, 61)]
    assert lines(format_name, WRITERS[format_name](LONG))[-60:] == expected


@pytest.mark.parametrize("format_name", ["csv", "html", "word", "excel"])
@pytest.mark.parametrize(
    "rows",
    [
        [["Alice", "London"], ["Bob", "Paris"]],
        [["A-1", "Desk"], ["A-2", "Lamp"]],
        [["Desk", "£20.00"], ["Lamp", "£8.50"]],
        [["Name", "Ann"], ["Born", "1980"], ["Home", "Oslo"]],
    ],
)
def test_a_first_row_of_data_labels_nothing(format_name, rows):
    assert lines(format_name, WRITERS[format_name](rows))[-len(rows) :] == [
        " | ".join(row) for row in rows
    ]


def test_a_first_row_that_may_be_a_header_starts_every_passage():
    found = excerpts("csv", "Tier,Revier\n" + "Otter,Am Fluss\n" * 200)
    assert len(found) > 2
    assert all(e.text.startswith("Tier | Revier\n") and len(e.text) <= 1000 for e in found)


def test_merged_html_cells_stay_under_their_columns():
    table = """<table><tr><th rowspan=2>Region<th colspan=2>Staff<tr><th>Day<th>Night
        <tr><td rowspan=2>North<td>4<td>1<tr><td>7<td>2<tr><td>South<td colspan=2>none
        <tr><td colspan=3>Abroad</table>"""
    assert lines("html", table)[1:] == [
        "Region: North; Staff Day: 4; Staff Night: 1",
        "Region: North; Staff Day: 7; Staff Night: 2",
        "Region: South; Staff Day, Staff Night: none",
        "Abroad",
    ]


def test_merged_word_cells_and_late_rows_stay_under_their_columns():
    table = word_table(
        "".join(map(word_cell, MERGED[0])),
        word_cell("North", '<w:vMerge w:val="restart"/>') + word_cell("Oslo") + word_cell("4"),
        word_cell("", "<w:vMerge/>") + word_cell("Bergen") + word_cell("7"),
        '<w:trPr><w:gridBefore w:val="1"/></w:trPr>' + word_cell("Rome") + word_cell("2"),
        word_cell("All", '<w:gridSpan w:val="2"/>') + word_cell("13"),
    )
    assert lines("word", table)[2:] == [
        BERGEN,
        "City: Rome; Staff: 2",
        "Region, City: All; Staff: 13",
    ]


def test_merged_cells_of_sheets_and_slides_are_repeated():
    book = samples.workbook(MERGED)
    book.active.merge_cells("A2:A3")
    deck, table = slide_table(MERGED)
    table.cell(1, 0).merge(table.cell(2, 0))
    assert lines("excel", samples.packed(book))[-1] == BERGEN
    assert lines("powerpoint", samples.packed(deck))[-1] == BERGEN


def test_a_struck_cell_keeps_its_place():
    page = html([["Was", "Now"]]) + '<tr><td style="text-decoration:line-through">90<td>65'
    assert lines("html", page)[-1] == "Now: 65"


def test_rows_that_start_with_their_names_have_no_header():
    page = "<table><tr><th>Customer<td>Acme<tr><th>Invoice<td>1234<tr><th>Total<td>50"
    assert lines("html", page) == ["Customer | Acme", "Invoice | 1234", "Total | 50"]


def test_a_table_that_merging_would_make_huge_is_refused():
    with pytest.raises(UnreadableError, match="merged cells"):
        lines("html", "<table>" + "<tr><td colspan=99 rowspan=0>a<td>b" * 500)


def test_a_long_column_name_is_given_whole_once():
    question = "How likely are you " * 8 + "to return?"
    assert lines("csv", f"id,{question}\n1,5")[:2] == [
        f"id | {question}",
        f"id: 1; {question[:100]}: 5",
    ]


def test_rows_that_are_nearly_all_bold_have_one_header():
    page = "<table><tr><th>Dish<th>Cook" + "<tr><th>Soup<th>Ann" * 5 + "<tr><td>Pie<td>Bo"
    assert lines("html", page)[1:] == ["Dish: Soup; Cook: Ann"] * 5 + ["Dish: Pie; Cook: Bo"]


CELLS = st.builds(
    tables.Cell,
    st.sampled_from(["", "", "Name", "city", "Oslo", "12", "2024", "A-1"]),
    *(st.integers(1, 3), st.integers(1, 3), st.booleans()),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(CELLS, max_size=4), max_size=5))
def test_no_table_loses_a_cell(rows):
    text = " ".join(block.text for block in tables.from_cells(rows))
    assert all(cell.text in text for row in rows for cell in row)


def test_a_table_that_lays_out_a_page_is_read_as_paragraphs():
    page = "<table><tr><td>Menu<td><h1>Refunds</h1><p>Within 30 days<tr><td>2026<td>Acme</table>"
    assert lines("html", page) == ["Menu", "Refunds", "Within 30 days", "2026", "Acme"]
    assert excerpts("html", page)[1].heading == "Refunds"


def test_a_markdown_row_keeps_cells_beyond_its_header():
    assert lines("markdown", "a | b\n--|--\n1 \\| 2 | 3 | 4")[-1] == "a: 1 | 2; b: 3; 4"


def test_a_pdf_table_keeps_its_header_over_passages_and_pages():
    rows = [[f"Part number {n}", f"{n} mm", f"{n},000"] for n in range(80)]
    found = excerpts(
        "pdf", samples.drawn(samples.grid([LONG[0], *rows[:50]]), samples.grid(rows[50:]))
    )
    assert [e.page for e in found] == [1, 1, 2]
    assert all(e.text.startswith("Part Bore Torque\n") for e in found)
    assert found[-1].text.endswith("\nPart number 79 79 mm 79,000")


def test_empty_pdf_cells_keep_their_place():
    rows = [["Entry", "In", "Out", "Left"], ["Pay", "9", "", "9"], ["Rent", "", "5", ""]]
    assert lines("pdf", samples.drawn(samples.grid(rows)))[1:] == ["Pay 9 – 9", "Rent 5 (Out)"]
