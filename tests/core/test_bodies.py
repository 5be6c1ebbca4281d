import http.client
import json

import pytest

from longmemory.tenants.models import Owner

SAVE = b'{"user_id": "ann", "memories": [{"text": "tea", "metadata": %b}]}'


@pytest.mark.parametrize(
    "kind",
    ["application/x-www-form-urlencoded", "text/plain; charset=latin-1", "multipart/form-data", ""],
)
def test_a_body_is_json_whatever_it_claims(api, kind):
    body = '{"user_id": "ann", "memories": ["Crème"]}'.encode()
    api.post("/v1/memories", body, headers={"Content-Type": kind, "Accept": "text/html"}).ok()
    assert api.found("creme") == ["Crème"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "user_id"),
        (b"{", "not valid JSON"),
        (b"user_id=ann", "not valid JSON"),
        (b'{"user_id": "\xff"}', "not valid JSON"),
        (b"[]", "JSON object"),
        (b"null", "JSON object"),
        (b'"ann"', "JSON object"),
        (b'{"user_id": "ann", "memorys": []}', "memorys: Unknown field"),
        (b'{"user_id": "ann", "memories": ["tea \\ud83c"]}', "memories[0]: Holds a lone surrogate"),
        (SAVE % b'{"\\ud83c": 1}', "memories[0].metadata: Holds a lone surrogate"),
        (SAVE % b'{"n": NaN}', "memories[0].metadata.n: Not a finite number"),
        (SAVE % b'{"n": 1e999}', "Not a finite number"),
        (SAVE % (b'{"n": %b}' % (b"9" * 30)), "64 bits"),
        (SAVE % (b'{"n": %b}' % (b"9" * 9000)), "not valid JSON"),
        (SAVE % (b'{"a":' * 40 + b"1" + b"}" * 40), "32 levels deep"),
        (b"[" * 500_000, "32 levels deep"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_body_is_explained_and_stores_nothing(api, body, cause):
    answer = api.post("/v1/memories", body)
    assert cause in answer.error(400)
    assert answer.json()["error"].keys() == {"code", "message"}
    assert not Owner.objects.exists()


def post_chunked(server, chunks):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.request("POST", "/v1/memories", iter(chunks))
    response = connection.getresponse()
    return response.status, json.loads(response.read())


def test_a_chunked_body_is_read(server):
    status, _ = post_chunked(server, [b'{"user_id": "chunks", ', b'"memories": ["Likes tea"]}'])
    assert (status, server.api.found("tea", user_id="chunks")) == (200, ["Likes tea"])


@pytest.mark.parametrize("megabytes", [1, 30])
def test_a_body_over_the_limit_is_413_chunked_or_not(server, megabytes):
    chunks = [b'{"user_id": "big", "memories": ["a"]', *[b" " * 2**20] * megabytes, b"}"]
    assert "1 MB" in server.api.post("/v1/memories", b"".join(chunks)).error(413)
    status, answer = post_chunked(server, chunks)
    assert (status, answer["error"]["code"]) == (413, "request_too_large")
    assert server.api.found("a", user_id="big") == []


def test_unknown_routes_and_methods_answer_in_their_apis_shape(api):
    assert api.get("/v1/nothing").json()["error"]["code"] == "not_found"
    assert api.get("/v1/search").json()["error"]["code"] == "method_not_allowed"
    store_error = api.get("/api/v1/nothing").json()
    assert (store_error["type"], store_error["error"]["type"]) == ("error", "not_found_error")
