"""A stand-in for an embeddings service, on loopback. Its model knows a few subjects' words."""

import json
import re
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain

import numpy as np

from longmemory.search.embeddings.profiles import PROBES, TRANSLATIONS

ALL_PROBES = (*PROBES, *chain(*TRANSLATIONS.values()))
SUBJECTS = {
    "pet": "beagle perro 狗",
    "home": "lisbon vivo flat relocated",
    "refund": "refund reimbursed erstattung 退款",
    "parking": "parking parken",
}
SUBJECT_OF = {word: subject for subject, words in SUBJECTS.items() for word in words.split()}


def direction(name, model, dimensions):
    return np.random.default_rng(zlib.crc32(f"{model}/{name}".encode())).normal(size=dimensions)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.calls.append(request | {"path": self.path, "key": self.headers["Authorization"]})
        status, body = mock.answer(request) or (200, mock.embeddings(request))
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            for name, value in mock.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Service(ThreadingHTTPServer):
    """Set `answer` to a function that gives a request's status and body, or None for the usual."""

    dimensions, weights, common = 96, "", 0  # `common` is what every vector shares.

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls, self.headers, self.finished = [], {}, threading.Event()
        self.recover()

    def recover(self):
        self.answer = lambda request: None

    def hang(self, request):
        self.finished.wait()

    def embeddings(self, request):
        """Last first, since only `index` tells the order."""
        model = request["model"] + self.weights
        data = [
            {"index": index, "embedding": self.vector(text, model).tolist()}
            for index, text in enumerate(request["input"])
        ]
        return {"object": "list", "data": data[::-1]}

    def vector(self, text, model):
        assert text.strip()
        subjects = {SUBJECT_OF.get(word) for word in re.findall(r"\w+", text.lower())} - {None}
        parts = {text: 1, "": self.common} | dict.fromkeys(subjects, 2)
        return sum(size * direction(name, model, self.dimensions) for name, size in parts.items())

    @property
    def texts(self):
        """All that was sent, apart from the probes."""
        sent = [text for call in self.calls for text in call["input"]]
        return [text for text in sent if not text.endswith(ALL_PROBES)]


@contextmanager
def mock_service():
    with Service() as mock:
        threading.Thread(target=mock.serve_forever, args=[0.01]).start()
        try:
            yield mock
        finally:
            mock.finished.set()
            mock.shutdown()
