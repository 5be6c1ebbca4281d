import logging

from longmemory.core.logs import RedactingFormatter


def test_a_failure_is_logged_with_its_place_and_without_its_message(api, monkeypatch, caplog):
    def fail(*, actor, request):
        raise KeyError(request["query"])

    monkeypatch.setattr("memories.api.views.search.search", fail)
    caplog.handler.setFormatter(RedactingFormatter())
    answer = api.post("/v1/search", {"query": "warfarin"})
    assert answer.status == 500
    assert f"ERROR {answer.headers['request-id']} A request failed" in caplog.text
    assert "in fail" in caplog.text and "KeyError" in caplog.text
    assert "warfarin" not in caplog.text


def test_a_library_s_message_is_left_out(caplog):
    caplog.handler.setFormatter(RedactingFormatter())
    logging.getLogger("pypdf").warning("Bad object %s", "warfarin")
    assert "pypdf reports a problem at test_logs.py" in caplog.text
    assert "warfarin" not in caplog.text


def test_gunicorn_s_messages_lose_the_request_that_they_quote():
    record = logging.makeLogRecord({"name": "gunicorn.error", "msg": "Error handling request /ann"})
    assert RedactingFormatter().format(record).endswith("Error handling request")
