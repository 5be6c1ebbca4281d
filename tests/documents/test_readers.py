import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf.annotations import FreeText
from pypdf.generic import NameObject, TextStringObject

from documents.readers.base import UnreadableError
from documents.readers.formats import read_as
from documents.readers.pdf import typesetting
from tests.documents import samples
from tests.documents.samples import docx, excerpts, lines, paragraph, run


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            ("Crème brûlée: 6€", name)
            for name in ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le")
        ),
        ("Größe und Gewicht", "latin-1"),
        ("Политика возврата товара действует тридцать дней.", "cp1251"),
        ("週末はカレーを作ります。これは日本語の文章です。", "cp932"),
    ],
)
def test_text_reads_the_same_in_any_encoding(text, encoding):
    assert lines("text", text.encode(encoding)) == [text]


def test_control_characters_are_dropped():
    assert lines("text", "\ufeff\x1b[32mgreen\x1b[0m te\0a\r\nsecond\rthird") == [
        "green tea",
        "second",
        "third",
    ]


def test_a_log_full_of_colour_codes_is_text():
    log = "\x1b[1;31mERROR\x1b(B\x1b[m disk\x1b[K\n" * 40
    assert lines("text", log) == ["ERROR disk"] * 40


@pytest.mark.parametrize("source", ["![Logo](data:{})", '<img src="data:{}">', "[1]: data:{}"])
def test_an_embedded_image_is_dropped(source):
    image = "image/png;base64," + "iVBORw0KGgo+/" * 2500 + "=="
    assert lines("markdown", f"Hi {source.format(image)}\nBye") == [
        f"Hi {source.replace('data:{}', '')}",
        "Bye",
    ]


def test_markdown_passages_carry_their_heading():
    source = "---\ntitle: Menu\n---\n# Food\n## Soup\nLeek\n```\n# no heading\n```\nDrinks\n--\nTea"
    assert [(e.heading, e.text) for e in excerpts("markdown", source)] == [
        (None, "title: Menu"),
        ("Soup", "Food\n\nSoup\n\nLeek\n\n```\n# no heading\n```"),
        ("Drinks", "Drinks\n\nTea"),
    ]


def test_every_passage_of_a_long_section_is_short_and_has_its_heading():
    found = excerpts("markdown", "# Rules\n" + "Dogs must be on a lead. " * 200)
    assert len(found) > 4
    assert all(e.heading == "Rules" and len(e.text) <= 1000 and e.text.endswith(".") for e in found)


def test_html_keeps_only_what_a_reader_came_for():
    page = """<style>p {}</style><script>track("<p>x</p>")</script><nav><div>Home</nav>
        <div role="navigation">Next</div><h2>Fish &amp; <i>chips</i></h2><!-- draft -->
        <p>Fresh<b>ly</b>
        fried<br>daily<ul><li>Cod<li>Hake</ul><pre>a\n  b</pre>
        <table><tr><th>Size<th>Price<tr><td><p>Large</p><td>9</table>"""
    assert lines("html", page) == [
        *(
            "Fish & chips",
            "Freshly fried daily",
            "Cod",
            "Hake",
            "a",
            "  b",
            "Size | Price",
            "Size: Large; Price: 9",
        )
    ]
    assert excerpts("html", page)[0].heading == "Fish & chips"


def test_html_text_survives_deep_nesting():
    assert lines("html", "<div>" * 5000 + "deep") == ["deep"]


@pytest.mark.parametrize(
    "table",
    [
        'dish,price\nSoup,"6,50"\nTart,4\n',
        "dish;price\r\nSoup;6,50\r\nTart;4",
        "dish\tprice\nSoup\t6,50\n\n\t\nTart\t4\n",
        "sep=|\ndish|price\nSoup|6,50\nTart|4\n",
        'dish, price,,\nSoup, "6,50",,\nTart, 4,,\n',
        "Menu;\nSpring, 2024\nDraft\nBy Ann\n\ndish;price\nSoup;6,50\nTart;4\n",
    ],
)
def test_csv_rows_get_their_column_names(table):
    assert lines("csv", table)[-2:] == ["dish: Soup; price: 6,50", "dish: Tart; price: 4"]


@pytest.mark.parametrize(
    ("table", "last"),
    [
        ("Soup,6\nTart,4", "Tart | 4"),
        ("land,2023,2024\nPeru,1,2", "land: Peru; 2023: 1; 2024: 2"),
        (",dish\n0,Soup", "0; dish: Soup"),
        ("Food,,,Cost\ndish,size,side,price\nSoup,S,,6", "dish: Soup; size: S; price: 6"),
        ("dish,price\nSoup,6\nPie,5\nTart,4,new", "dish: Tart; price: 4; new"),
        ('dish,note\nSoup,"hot,\n""very"""', 'dish: Soup; note: hot, "very"'),
        ("dish,price", "dish | price"),
    ],
)
def test_csv_of_other_shapes(table, last):
    assert lines("csv", table)[-1] == last


def test_no_csv_row_is_cut_in_two():
    table = "name,note\n" + "Ann,Came late. Left early. Paid.\n" * 200
    assert set(lines("csv", table)[1:]) == {"name: Ann; note: Came late. Left early. Paid."}


def test_json_values_get_their_keys():
    source = '[{"a": {"b": [1.50, true]}, "c": "\\u00e9\\ud83c", "c": null}]\n{"d": "next line"}'
    assert lines("json", source) == ["a.b: 1.50", "a.b: true", "c: é", "c: null", "d: next line"]


@pytest.mark.parametrize("namespace", [samples.WORD, samples.STRICT_WORD])
def test_word_text_is_found_wherever_it_stands(namespace):
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    body = f"""
        <w:p>{run("Pay ")}<w:del>{run("never")}</w:del><w:moveFrom>{run("later")}</w:moveFrom>
            <w:ins>{run("now")}</w:ins><w:hyperlink><w:r><w:tab/><w:t>here</w:t></w:r></w:hyperlink>
            <w:r><w:instrText>PAGE</w:instrText>
            <mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:r></w:p>
        <w:sdt><w:sdtContent>{paragraph("Controlled")}</w:sdtContent></w:sdt>
        <w:tbl><w:tr><w:tc>{paragraph("Size")}</w:tc><w:tc/><w:tc>{paragraph("Large")}</w:tc></w:tr></w:tbl>
    """
    sides = {kind: paragraph(kind) for kind in ("header", "footer", "footnotes", "endnotes")}
    assert lines("word", docx(body, namespace, **sides)) == [
        *("Pay now\there", "Boxed", "Controlled", "Size |  | Large", *sides)
    ]


def test_word_headings_are_known_in_any_language():
    styles = '<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>'
    heading = f'<w:p><w:pPr><w:pStyle w:val="Titre1"/></w:pPr>{run("Congés")}</w:p>'
    file = docx(
        paragraph("Intro") + heading + paragraph("25"), styles=styles, footer=paragraph("ACME")
    )
    assert [e.heading for e in excerpts("word", file)] == [None, "Congés", None]


def test_pdf_pages_keep_their_numbers_and_bookmarked_headings():
    writer = samples.pdf_writer("Welcome\n2. Leave\nYou get 25 days.", "", "Ask \xaerst.")
    writer.add_outline_item(title="Leave", page_number=0)
    reading = read_as("pdf", samples.saved(writer))
    assert reading.excerpts == [
        ("Welcome", 1, None),
        ("2. Leave\n\nYou get 25 days.", 1, "2. Leave"),
        ("Ask first.", 3, "2. Leave"),
    ]
    assert (reading.pages, reading.pages_without_text) == (3, [2])


def test_pdf_form_values_and_typed_notes_are_read():
    writer = samples.pdf_writer("Form")
    field = samples.names(Subtype="Widget")
    field |= {NameObject("/T"): TextStringObject("Name"), NameObject("/V"): TextStringObject("Zoë")}
    for annotation in (
        field,
        samples.names(Subtype="Widget", V="Off"),
        FreeText(text="Seen", rect=(0, 0, 9, 9)),
    ):
        writer.add_annotation(0, annotation)
    assert lines("pdf", samples.saved(writer)) == ["Form", "Name: Zoë", "Seen"]


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-256"])
def test_pdf_with_an_empty_password_is_read(algorithm):
    writer = samples.pdf_writer("Open to all")
    writer.encrypt("", "owner", algorithm=algorithm)
    assert lines("pdf", samples.saved(writer)) == ["Open to all"]


@pytest.mark.parametrize(
    ("typeset", "mended"),
    [
        ("ef-\nﬁcient", "efficient"),
        ("a well-known, well-\nknown", "a well-known, well-known"),
        ("rent-\ncontrolled", "rent-controlled"),
        ("n-\nhexane", "n-hexane"),
        ("state-of-\nthe-art", "state-of-the-art"),
        ("a car-\npet", "a carpet"),
        ("Mehrwert-\nsteuer", "Mehrwertsteuer"),
        ("Anglo-\nSaxon", "Anglo-Saxon"),
        ("with, out, without, with-\nout", "with, out, without, without"),
        ("ZX-\n4410", "ZX-4410"),
        ("tea -\ncoffee", "tea -\ncoffee"),
        ("安徽省建设标准的用地\n指标 6½ m²", "安徽省建设标准的用地指标 6½ m²"),
    ],
)
def test_typesetting_is_undone(typeset, mended):
    assert typesetting.mend([typeset]) == [mended]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.text('ab1 \n\r,;"<>/p{}[]:#-`\\é\0'), st.sampled_from(["text", "markdown", "html", "csv"])
)
def test_any_text_gives_clean_passages_or_is_empty(text, format_name):
    try:
        found = excerpts(format_name, text.encode("utf-8-sig"))
    except UnreadableError as error:
        found, cause = [], str(error)
        assert "empty" in cause
    assert all(e.text.strip() and "\0" not in e.text for e in found)
