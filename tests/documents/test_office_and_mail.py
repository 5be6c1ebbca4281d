from datetime import date, datetime, time, timedelta
from email.message import EmailMessage

import pptx
import pytest
from openpyxl.styles import Font
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from documents.readers.base import UnreadableError
from documents.readers.excel.number_formats import displayed
from documents.readers.formats import read_as
from tests.documents import samples
from tests.documents.samples import excerpts, lines, packed, workbook


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (12345678901234, "General", "12345678901234"),
        (True, "General", "TRUE"),
        (0.125, "0.0%", "12.5%"),
        (2.675, "0.00", "2.68"),
        (1.5, "0.0##", "1.5"),
        (1234.5, '"£"#,##0.00', "£1,234.50"),
        (-1234.5, "#,##0.00\\ [$€-407]", "-1,234.50 €"),
        (-1234, "#,##0;[Red](#,##0)", "(1,234)"),
        (-5, "0;[Red]0", "-5"),
        (0, '_($* #,##0_);_($* (#,##0);_($* "-"??_)', "$ -"),
        (2134, "00000", "02134"),
        (2125550123, "[<=9999999]###-####;(###) ###-####", "(212) 555-0123"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (12345, "0.00E+00", "1.23E+04"),
        (2.75, "# ?/?", "2 3/4"),
        (4, '0 "days"', "4 days"),
        (date(2026, 3, 4), "mm-dd-yy", "2026-03-04"),
        (date(2026, 3, 4), "[$-409]d mmmm yyyy;@", "4 March 2026"),
        (datetime.fromisoformat("2026-03-04T15:07"), "dd/mm/yyyy hh:mm", "04/03/2026 15:07"),
        (time(15, 7), "h:mm AM/PM", "3:07 PM"),
        (timedelta(hours=37, minutes=30), "[h]:mm", "37:30"),
    ],
)
def test_a_value_is_read_as_it_is_displayed(value, code, shown):
    assert " ".join(displayed(value, code).split()) == shown


def test_every_sheet_is_read_under_its_name():
    book = workbook([["Spring prices"], [], ["Dish", "VAT"], ["Soup", 0.07], ["Pie", "=B4*2"]])
    book.active.title, book.active["B4"].number_format = "Menu", "0%"
    book.create_sheet("Empty")
    book.create_sheet("Notes").append(["Closed", "Open"])
    book["Notes"]["A1"].font = Font(strike=True)
    assert [(e.heading, e.text.split("\n\n")[1:]) for e in excerpts("excel", packed(book))] == [
        ("Menu", ["Spring prices", "Dish | VAT", "Dish: Soup; VAT: 7%", "Dish: Pie; VAT: =B4*2"]),
        ("Notes", ["Open"]),
    ]


def test_a_sheet_may_hold_several_tables():
    rows = [
        ["Dish", "Price", None, "Cook", "Age"],
        ["Soup", 6, None, "Ann", 41],
        ["Pie", 5],
        [],
        ["Tart", 4],
        [],
        ["Wine", "Litres"],
        ["Red", 2],
    ]
    assert [line for line in lines("excel", packed(workbook(rows))) if ":" in line] == [
        *("Dish: Soup; Price: 6", "Dish: Pie; Price: 5", "Dish: Tart; Price: 4"),
        *("Cook: Ann; Age: 41", "Wine: Red; Litres: 2"),
    ]


def test_an_empty_column_does_not_split_rows():
    rows = [["Dish", "Size", None, "Net", "Gross"], ["Soup", "L", None, 5, 6], ["Pie", "S"]]
    assert lines("excel", packed(workbook(rows)))[2] == "Dish: Soup; Size: L; Net: 5; Gross: 6"


def test_slides_are_pages():
    deck = pptx.Presentation()
    first, _, last = (deck.slides.add_slide(deck.slide_layouts[n]) for n in (5, 6, 6))
    first.shapes.title.text = "Plan"
    first.shapes.add_textbox(0, 900, 9, 9).text = "Lower"
    inner = first.shapes.add_group_shape().shapes.add_group_shape()
    inner.shapes.add_textbox(0, 100, 9, 9).text = "Upper"
    first.notes_slide.notes_text_frame.text = "Smile"
    data = CategoryChartData()
    data.categories = ["East"]
    data.add_series("Sales", [19.5])
    last.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, data)
    reading = read_as("powerpoint", packed(deck))
    assert reading.excerpts[0] == ("Plan\n\nUpper\n\nLower\n\nNotes: Smile", 1, "Plan")
    assert reading.excerpts[1][1:] == (3, None)
    assert reading.excerpts[1].text.endswith("East; Sales: 19.5")
    assert (reading.pages, reading.pages_without_text) == (3, [2])


def mail(subject, text, **options):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "Zoë <zoe@example.com>"
    message.set_content(text, **options)
    return message


def test_a_mail_is_read_once_with_its_attachments():
    message = mail("Café", "Now 90 65")
    message.add_alternative("<p>Now <s>90</s> 65", subtype="html")
    for name, data in {"lease.pdf": samples.pdf("Rent"), "old.pdf": b"?", "a.zip": b"?"}.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    message.add_attachment(mail("Earlier", "Łódź", charset="iso-8859-2"))
    body, attachments, earlier = excerpts("mail", message.as_bytes())
    assert body == ("Café\n\nFrom: Zoë <zoe@example.com>\n\nNow 65", None, "Café")
    assert attachments.text.split("\n\n") == [
        *("Attachment: lease.pdf", "Rent"),
        "Attachment not read: old.pdf is damaged, or is not of the type that its name says.",
        "Attachment not read: a.zip is of an unsupported type.",
    ]
    assert (earlier.heading, earlier.text[-4:]) == ("Earlier", "Łódź")


@pytest.mark.parametrize(
    ("format_name", "data", "cause"),
    [
        ("excel", b"a,b", "damaged"),
        ("excel", packed(workbook([])), "empty"),
        ("excel", b"\xd0\xcf\x11\xe0", "Excel 97"),
        ("powerpoint", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("powerpoint", packed(workbook([["a"]])), "not of the type"),
        ("mail", b"\x89PNG", "not a mail"),
        ("mail", b"Content-Type: multipart/encrypted\n\n", "encrypted"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_its_cause(format_name, data, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_as(format_name, data)
