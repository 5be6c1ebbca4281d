import pytest

from tests.maintenance.tools import eventually

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"


def logged_line(server, **headers):
    answer = server.api.request("GET", "/healthz", headers=headers)
    ours = answer.headers["request-id"]
    eventually(lambda: ours in server.log.read_text())
    return answer, next(line for line in server.log.read_text().splitlines() if ours in line)


def test_a_callers_ids_are_echoed_and_logged(server):
    sent = {"X-Request-ID": "job 7 trace_id=x", "traceparent": f"00-{TRACE}-00f067aa0ba902b7-01"}
    answer, line = logged_line(server, **sent)
    assert answer.headers["X-Request-ID"] == sent["X-Request-ID"]
    assert line.split()[-2:] == ["x_request_id=job%207%20trace_id=x", f"trace_id={TRACE}"]


@pytest.mark.parametrize(
    "sent",
    [
        {},
        {"X-Request-ID": "x" * 256, "traceparent": f"00-{'0' * 32}-00f067aa0ba902b7-01"},
        {"X-Request-ID": "é", "traceparent": TRACE},
    ],
)
def test_malformed_ids_are_ignored(server, sent):
    answer, line = logged_line(server, **sent)
    assert answer.headers["X-Request-ID"] == answer.headers["request-id"]
    assert "_id=" not in line


def test_a_refusal_echoes_the_id_too(api):
    answer = api.request("GET", "/v1/nothing", headers={"X-Request-ID": "abc", "Host": "evil"})
    assert (answer.status, answer.headers["X-Request-ID"]) == (403, "abc")
