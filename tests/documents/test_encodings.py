import pytest

from tests.documents.calls import found, send_files

ITEMS = ["Walnut desk", "Office chair", "Bookcase", "Filing cabinet", "Table"]


def price_list(items):
    rows = (f"A{n},{items[n % len(items)]},£20.00\n" for n in range(40))
    return {"prices.csv": "".join(rows).encode("cp1252")}


def test_a_british_price_list_keeps_its_pounds(api):
    send_files(api, price_list(ITEMS[:1])).ok()
    assert "£20.00" in found(api, "walnut desk")[0]


def test_a_tie_between_encodings_is_the_callers_to_break(api):
    message = send_files(api, price_list(ITEMS)).error(400)
    assert all(word in message for word in ("prices.csv", "ambiguous", "£20", "Ł20", "`encoding`"))
    send_files(api, price_list(ITEMS), encoding="windows-1252").ok()
    assert "£20.00" in found(api, "walnut desk")[0]


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [
        ("utf-8", "is not text in the encoding utf-8"),
        *((name, "encoding: Must name") for name in ("klingon", "zlib", "punycode", "a\0")),
    ],
)
def test_a_wrong_encoding_is_refused(api, encoding, cause):
    assert cause in send_files(api, price_list(ITEMS), encoding=encoding).error(400)
