"""Formatting that changes what text means."""

import pytest

from tests.documents import samples
from tests.documents.samples import docx, lines, run

RAISED = '<w:vertAlign w:val="superscript"/>'


@pytest.mark.parametrize(
    ("format_name", "source", "read"),
    [
        ("html", "Now <s>90</s> 65", "Now 65"),
        ("html", 'may <span style="text-decoration: line-through">not</span> sublet', "may sublet"),
        (
            "html",
            "<style>p {margin: 0} .c1, b.c2 {text-decoration: line-through}</style>"
            '<span class="a c1">90</span> <b class="c2">80</b> <i class="c2">65</i>',
            "65",
        ),
        ("html", "<del><p>Old</p></del><ins>New</ins>", "New"),
        ("markdown", "may ~~not~~ sublet `~~a~~` ~5 ~~ 6", "may  sublet `~~a~~` ~5 ~~ 6"),
        ("html", "10<sup>5</sup>, 2<sup>n+1</sup>, s<sup>-1</sup>", "10^5, 2^(n+1), s^-1"),
        (
            "html",
            "1<sup>st</sup> H<sub>2</sub>O 101<sub>2</sub> x<sub>i</sub>",
            "1st H2O 101_2 x_i",
        ),
        (
            "html",
            "<math><mfrac><msup><mi>x</mi><mn>2</mn></msup><mn>3</mn></mfrac></math>",
            "(x^2)/3",
        ),
    ],
)
def test_web_text_is_read_as_it_looks(format_name, source, read):
    assert lines(format_name, source) == [read]


def test_word_text_is_read_as_it_looks():
    style = '<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>'
    runs = [
        *(run("may "), run("not ", "<w:strike/>"), run("never ", '<w:rStyle w:val="Gone"/>')),
        *(run("secretly ", "<w:vanish/>"), run("sublet 10", '<w:strike w:val="0"/>')),
        *(run("1", RAISED), run("2", RAISED)),
    ]
    assert lines("word", docx(f"<w:p>{''.join(runs)}</w:p>", styles=style)) == ["may sublet 10^12"]


def math(name, **parts):
    inner = (x if x.startswith("<") else f"<m:r><m:t>{x}</m:t></m:r>" for x in parts.values())
    children = "".join(f"<m:{key}>{x}</m:{key}>" for key, x in zip(parts, inner, strict=True))
    return f"<m:{name}>{children}</m:{name}>"


@pytest.mark.parametrize(
    ("equation", "read"),
    [
        (math("f", num=math("sSup", e="x", sup="2"), den="2!"), "(x^2)/(2!)"),
        (math("rad", deg="", e="a+b"), "√(a+b)"),
        (math("rad", deg="3", e="x"), "x^(1/3)"),
        (math("nary", naryPr='<m:chr m:val="∑"/>', sub="k=1", sup="n", e="k"), "∑_(k=1)^n k"),
        (math("sSup", e=math("d", e="a+b"), sup="n"), "(a+b)^n"),
    ],
)
def test_word_equations_are_written_out(equation, read):
    assert lines("word", docx(f"<w:p><m:oMath>{equation}</m:oMath></w:p>"))[0].strip() == read


def test_pdf_superscripts_are_marked():
    page = "72 700 Td (10) Tj /F1 8 Tf 5 Ts (5) Tj /F1 12 Tf 0 Ts ( cells) Tj"
    assert lines("pdf", samples.drawn(page)) == ["10^5 cells"]


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("98 703 17 0.6 re f", "may sublet"),
        ("98 704 m 115 704 l S", "may sublet"),
        ("98 698 m 115 698 l S", "may not sublet"),  # An underline.
        ("20 704 m 500 704 l S", "may not sublet"),  # A chart's grid.
    ],
)
def test_pdf_text_under_a_strike_is_left_out(line, read):
    assert lines("pdf", samples.drawn(f"72 700 Td (may not sublet) Tj ET {line} BT")) == [read]


def test_html_lists_keep_their_numbers():
    page = (
        '<ol start="4"><li><p>Rent<ol type="a"><li>Due<li value="5">Late</ol><li>Pets<ul><li>Cats'
    )
    assert lines("html", page) == ["4. Rent", "a. Due", "e. Late", "5. Pets", "Cats"]


def test_word_lists_keep_their_numbers():
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (kind, text) in enumerate([("decimal", "%1."), ("lowerRoman", "%1(%2)")])
    )
    definition = '<w:abstractNumId w:val="7"/>'
    numbering = f"""<w:abstractNum w:abstractNumId="7">{levels}</w:abstractNum>
        <w:num w:numId="1">{definition}</w:num><w:num w:numId="2">{definition}
        <w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>"""

    def listed(number, depth=0):
        return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>'

    style = f'<w:style w:styleId="Clause"><w:pPr>{listed(1)}</w:pPr></w:style>'
    items = {
        "Rent": listed(1),
        "Due": listed(1, 1),
        "Late": listed(1, 1),
        "": listed(1) + "<w:rPr><w:del/></w:rPr>",
        "Pets": '<w:pStyle w:val="Clause"/>',
        "Cats": listed(1, 1),
        "Disputes": listed(1),
        "Annex": listed(2),
        "Keys": listed(2),
    }
    body = "".join(f"<w:p><w:pPr>{each}</w:pPr>{run(text)}</w:p>" for text, each in items.items())
    assert lines("word", docx(body, numbering=numbering, styles=style)) == [
        *("1. Rent", "1(i) Due", "1(ii) Late", "2. Pets", "2(i) Cats", "3. Disputes"),
        *("1. Annex", "2. Keys"),
    ]
