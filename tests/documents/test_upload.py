import pytest

from documents.readers import isolation, limits
from tests.documents import samples
from tests.documents.calls import found, send_files, upload
from tests.documents.tables import nothing_is_stored


def locked_pdf():
    writer = samples.pdf_writer("Secret")
    writer.encrypt("hunter2")
    return samples.saved(writer)


def test_several_files_are_searchable_at_once(api, outsider):
    files = {
        "Manual.PDF": samples.pdf("Welcome", "", "Parking costs nothing."),
        "menü.csv": "dish;price\nCrème brûlée;6€".encode("cp1252"),
    }
    answer = send_files(api, files, knowledge_base="HR policies", metadata='{"year": 2026}')
    manual, menu = answer.ok()["documents"]
    assert manual == {
        "id": manual["id"],
        "name": "Manual.PDF",
        "knowledge_base": "HR policies",
        "user_id": None,
        "pages": 3,
        "pages_without_text": [2],
        "passages": 2,
        "size": len(files["Manual.PDF"]),
        "metadata": {"year": 2026},
        "created_at": manual["created_at"],
        "replaced": False,
    }
    assert (menu["name"], menu["pages"]) == ("menü.csv", None)
    assert "dish: Crème brûlée; price: 6€" in found(api, "creme brulee")[0]
    assert "Manual.PDF, page 3: Parking costs nothing." in api.search("parking")["context"]
    assert found(outsider, "parking") == []


@pytest.mark.parametrize(
    ("name", "text", "passage"),
    [
        ("Opening hours", "We open at nine.", "We open at nine."),
        ("copied.pdf", "We open at nine.", "We open at nine."),
        ("v1.2", "We open at nine.", "We open at nine."),
        ("page.html", "<p>We <b>open</b><script>x()</script>", "We open"),
    ],
)
def test_text_goes_by_any_name(api, name, text, passage):
    document = upload(api, name, text)
    assert (document["knowledge_base"], document["size"]) == ("General", len(text))
    assert found(api, "open") == [passage]


def test_a_name_replaces_only_in_its_own_place(api, outsider):
    upload(outsider, "a.txt", "Walrus")
    upload(api, "a.txt", "Walrus at home", user_id="ann")
    upload(api, "a.txt", "Walrus facts. " * 500)
    assert upload(api, "a.txt", "Otter")["replaced"]
    assert found(api, "walrus") == ["Walrus at home"]
    assert (found(api, "otter"), found(outsider, "walrus")) == (["Otter"], ["Walrus"])


def test_one_bad_file_changes_nothing(api):
    upload(api, "a.txt", "Walrus")
    assert "b.json" in send_files(api, {"a.txt": b"Otter", "b.json": b"{"}).error(400)
    assert (found(api, "walrus"), found(api, "otter")) == (["Walrus"], [])


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("scan.pdf", samples.pdf("", ""), "scanned"),
        ("locked.pdf", locked_pdf(), "password"),
        ("cut.pdf", samples.pdf("Text")[:200], "damaged"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("cut.docx", samples.docx("")[:200], "damaged"),
        ("cut.json", b'{"a":\n1,}', "line 2"),
        ("deep.json", b"[" * 100_000, "nested"),
        ("binary.txt", bytes(range(256)) * 4, "binary"),
        ("none.txt", b"", "empty"),
        ("blank.html", b"<script>x</script> ", "empty"),
        ("sheet.ods", b"PK", "unsupported type"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(api, name, data, cause):
    message = send_files(api, {name: data}, user_id="ann").error(400)
    assert name in message
    assert cause in message
    assert nothing_is_stored()


@pytest.mark.parametrize(
    ("form", "named"),
    [
        ({"user_id": "ann", "knowledge_base": "HR"}, "not both"),
        ({"knowledge_base": "a/b"}, "knowledge_base"),
        ({"knowledge_base": ["a", "b"]}, "knowledge_base"),
        ({"user_id": ""}, "user_id"),
        ({"metadata": "[1"}, "metadata"),
        ({"metadata": "[1]"}, "metadata"),
        ({"metadata": '{"a": "%s"}' % ("x" * 70_000)}, "metadata"),
        ({"colour": "red"}, "colour"),
        ({"file": "not a file"}, "file"),
    ],
)
def test_a_bad_form_is_refused(api, form, named):
    assert named in send_files(api, {"a.txt": b"Tea"}, **form).error(400)
    assert nothing_is_stored()


@pytest.mark.parametrize("body", [{"text": "Tea"}, {"name": "a\nb", "text": "Tea"}])
def test_a_text_needs_a_name(api, body):
    assert api.post("/v1/documents", body).error(400).startswith("name: ")


def test_a_form_needs_a_file(api):
    assert send_files(api, {}, user_id="ann").error(400).startswith("file: ")


def test_a_body_that_ends_within_a_file_stores_none(api):
    part = '--x\r\nContent-Disposition: form-data; name="file"; filename="{}"\r\n\r\nTea'
    body = f"{part.format('a.txt')}\r\n{part.format('b.txt')}".encode()
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    assert '"b.txt" was cut short' in api.post("/v1/documents", body, headers=headers).error(400)
    assert nothing_is_stored()


def test_two_files_of_one_name_are_refused(api):
    assert "twice" in send_files(api, {"x/a.txt": b"Tea", "a.txt": b"Coffee"}).error(400)


def test_a_file_over_the_size_limit_is_413(api):
    assert "big.txt" in send_files(api, {"big.txt": b"a" * (limits.FILE_BYTES + 1)}).error(413)


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("READING_SECONDS", 0.05, "seconds"), ("READING_MEMORY", 100 * limits.MB, "memory")],
)
def test_a_reader_is_ended_at_its_limits(api, monkeypatch, limit, value, cause):
    monkeypatch.setattr(limits, limit, value)
    file = samples.docx("<w:p/>" * 2_000_000)
    assert cause in send_files(api, {"a.docx": file}).error(400)


@pytest.mark.parametrize(
    ("limit", "name", "data", "cause"),
    [
        ("PAGES", "a.pdf", samples.pdf("One", "Two"), "pages"),
        ("UNPACKED_BYTES", "a.pdf", samples.pdf("One"), "unpacks"),
        ("UNPACKED_BYTES", "a.docx", samples.docx(""), "unpacks"),
        ("TEXT_CHARS", "a.txt", b"Tea", "characters"),
        ("PASSAGES", "a.txt", b"Tea. " * 300, "passages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_a_limit_is_refused(api, monkeypatch, limit, name, data, cause):
    monkeypatch.setattr(limits, limit, 1)
    monkeypatch.setattr(isolation, "PACKED_FORMATS", ())  # A child would not see the lower limit.
    assert cause in send_files(api, {name: data}).error(400)
