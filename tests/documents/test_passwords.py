import pytest

from tests.documents.calls import upload
from tests.documents.tables import nothing_is_stored

PASSWORD = "correct horse"


def save_password(api):
    api.post("/v1/saved_passwords", {"name": "router", "value": PASSWORD}).ok()


@pytest.mark.parametrize(
    "given",
    [
        {"text": f"Log in with {PASSWORD}."},
        {"text": "x" * 990 + f" {PASSWORD}"},  # A passage ends within it.
        {"text": "correct <b>horse</b>", "name": "a.html"},
        {"name": f"{PASSWORD}.md"},
        {"knowledge_base": PASSWORD},
        {"metadata": {"logins": [PASSWORD]}},
    ],
)
def test_a_document_that_holds_a_saved_password_is_refused(api, given):
    save_password(api)
    message = api.post("/v1/documents", {"name": "a.md", "text": "Hi"} | given).error(400)
    assert "saved password" in message
    assert PASSWORD not in message
    assert nothing_is_stored()


def test_so_is_its_import(api):
    upload(api, "a.md", PASSWORD, user_id="ann")
    export = api.get("/v1/users/ann/export").content
    save_password(api)
    assert "saved password" in api.post("/v1/users/bob/import", export).error(400)
    assert api.every("/v1/documents", user_id="bob") == []
