"""The real server among slow clients, signals and other servers."""

import json
import os
import select
import signal
import socket
import ssl
import time
from contextlib import ExitStack

import pytest

from tests.maintenance.tools import eventually, is_listening, refusal
from tests.servers import Server


def head(route, *headers):
    return "\r\n".join([f"{route} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


def connect(server, sent=b""):
    client = socket.create_connection(("127.0.0.1", server.port), timeout=20)
    client.sendall(sent)
    return client


def answer(client):
    status, _, body = client.makefile("rb").read().partition(b"\r\n\r\n")
    return int(status.split()[1]), json.loads(body)


def save_request(text):
    body = json.dumps({"user_id": "slow", "memories": [text]}).encode()
    return head("POST /v1/memories", f"Content-Length: {len(body)}", "Connection: close") + body


STALLS = {
    "silent": b"",
    "half a head": b"POST /v1/search HTTP/1.1\r\nHo",
    "half a body": head("POST /v1/search", "Content-Length: 90") + b"{",
    "half a chunk": head("POST /v1/search", "Transfer-Encoding: chunked") + b"9\r\n{",
    "half a large body": head("POST /v1/memories", "Content-Length: 900000") + b"{",
    "never closes": head("GET /healthz", "Connection: close"),
    "kept alive": head("GET /healthz"),
}


@pytest.mark.parametrize("stall", STALLS)
def test_stalled_connections_starve_nobody(server, stall):
    with ExitStack() as stalled:
        for _ in range(100):
            stalled.enter_context(connect(server, STALLS[stall]))
        for _ in range(4):
            with connect(server, save_request(stall)) as client:
                assert answer(client)[0] == 200
        assert stall in server.api.found(stall, user_id="slow")


@pytest.mark.parametrize("stall", ["silent", "half a head"])
def test_more_connections_than_the_limit_push_out_the_quietest(tmp_path, stall):
    (tmp_path / "few.py").write_text(
        "from longmemory.settings import *\nimport resource\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (230, 230))"
    )
    variables = {"DJANGO_SETTINGS_MODULE": "few", "PYTHONPATH": str(tmp_path), "LM_WORKERS": "1"}
    with Server(tmp_path / "data", **variables) as server, ExitStack() as stalled:
        clients = [stalled.enter_context(connect(server, STALLS[stall])) for _ in range(100)]
        with connect(server, save_request("Got in")) as client:
            assert answer(client)[0] == 200
        assert len(select.select(clients, [], [], 0)[0]) >= 70  # They have been hung up on.


def test_a_request_may_arrive_a_byte_at_a_time(server):
    with connect(server) as client:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in save_request("Dripped in"):
            client.sendall(bytes([byte]))
        assert answer(client)[0] == 200


@pytest.mark.parametrize(("padding", "status"), [(400_000, 200), (1_100_000, 413)])
def test_a_large_chunked_body_is_read_whole_or_refused(server, padding, status):
    body = b'{"query": "bees"' + b" " * padding + b"}"
    sent = head("POST /v1/search", "Transfer-Encoding: chunked", "Connection: close")
    with connect(server, sent + b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)) as client:
        assert answer(client)[0] == status


def test_requests_sent_back_to_back_are_all_answered(server):
    with connect(server, head("GET /healthz") * 2 + save_request("Third in line")) as client:
        assert client.makefile("rb").read().count(b"HTTP/1.1 200") == 3


def test_a_refusal_reaches_a_client_that_is_still_sending(server):
    assert "larger" in server.api.post("/v1/memories", b" " * 20_000_000).error(413)


@pytest.mark.parametrize(
    "sent", [b"HELLO\r\n\r\n", head("GET /" + "x" * 9000), head("GET /", "Content-Length: -1")]
)
def test_malformed_http_is_refused_in_json(server, sent):
    with connect(server, sent) as client:
        status, body = answer(client)
    assert (status, body["error"]["code"]) == (400, "validation_error")


def test_https_to_the_plain_port_fails_at_once(server):
    with connect(server, b"\x16\x03\x01\x02\x00\x01") as client:  # No line break, ever.
        assert "plain HTTP" in answer(client)[1]["error"]["message"]
    with connect(server) as client, pytest.raises(ssl.SSLError):
        ssl.create_default_context().wrap_socket(client, server_hostname="localhost")


def test_sigterm_finishes_the_requests_under_way(tmp_path):
    request = save_request("Sent during the shutdown")
    with Server(tmp_path / "data", LM_WORKERS="1") as server:
        with connect(server, request[:-5]) as client:
            server.api.get("/healthz").ok()  # Connections are accepted in order.
            server.process.terminate()
            eventually(lambda: not is_listening(server))
            client.sendall(request[-5:])
            assert answer(client)[0] == 200
        assert server.process.wait(20) == 0
        server.stop()


def test_workers_make_way_when_only_the_master_is_killed(tmp_path):
    with Server(tmp_path / "data") as server:
        server.api.save("Saved before")
        with connect(server, STALLS["half a large body"]):
            orphaned = server.process
            time.sleep(0.1)
            os.kill(orphaned.pid, signal.SIGKILL)
            assert server.start().api.found("saved") == ["Saved before"]
        orphaned.communicate(timeout=20)  # Its output ends when the last of its workers has.


@pytest.mark.sqlite
def test_a_second_server_on_one_folder_is_refused(server):
    assert "already running" in refusal(Server(server.data_dir))
    server.api.get("/healthz").ok()
