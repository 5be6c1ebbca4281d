"""A stand-in for Anthropic's API, on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def message(text, stop_reason="end_turn"):
    content = [
        {"type": "thinking", "thinking": "Hm.", "signature": "s"},
        {"type": "text", "text": text},
    ]
    return {"type": "message", "role": "assistant", "content": content, "stop_reason": stop_reason}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        mock.request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if mock.answer is None:
            mock.finished.wait()
            return
        body = mock.answer if isinstance(mock.answer, bytes) else json.dumps(mock.answer).encode()
        self.send_response(mock.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        for name, value in mock.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def mock_model(answer):
    """Answers with `.status` and `.answer`, or never if that is None. Keeps the last `.request`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as mock:
        mock.status, mock.answer, mock.finished = 200, answer, threading.Event()
        mock.headers = {}
        mock.url = f"http://127.0.0.1:{mock.server_port}"
        threading.Thread(target=mock.serve_forever, args=[0.01]).start()
        try:
            yield mock
        finally:
            mock.finished.set()
            mock.shutdown()
