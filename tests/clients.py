"""One way to call the API, in this process or on a real server."""

import http.client
import json
from dataclasses import dataclass
from urllib.parse import urlencode

from django.test import Client
from django.test.client import ClientHandler

# Shared, since loading the middleware scans the static files and costs ten times what a call does.
HANDLER = ClientHandler(enforce_csrf_checks=False)


@dataclass
class Answer:
    status: int
    headers: object
    content: bytes

    def json(self):
        return json.loads(self.content)

    def ok(self):
        assert self.status == 200, self.content
        return self.json()

    def error(self, status):
        """The error's message, once its status is as expected."""
        assert self.status == status, self.content
        return self.json()["error"]["message"]


class Api:
    """`api.post(path, body)` gives an Answer; `api.save` and `api.search` give checked JSON."""

    def __init__(self, key=None, tenant=None):
        self.key, self.tenant = key, tenant

    def send(self, method, path, body, headers):
        content_type = headers.pop("Content-Type")
        client = Client(headers={"host": "localhost"})
        client.handler = HANDLER
        response = client.generic(method, path, body, content_type, headers=headers)
        return Answer(response.status_code, response.headers, response.getvalue())

    def request(self, method, path, body=None, *, headers=None, **query):
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        key = {"x-api-key": self.key} if self.key else {}
        headers = {"Content-Type": "application/json"} | key | (headers or {})
        path += "?" + urlencode(query) if query else ""
        return self.send(method, path, body or b"", headers)

    def get(self, path, /, **query):
        return self.request("GET", path, **query)

    def post(self, path, body=None, /, **query):
        return self.request("POST", path, body, **query)

    def put(self, path, body=None, /, **query):
        return self.request("PUT", path, body, **query)

    def patch(self, path, body=None, /, **query):
        return self.request("PATCH", path, body, **query)

    def delete(self, path, /, **query):
        return self.request("DELETE", path, **query)

    def every(self, path, /, **query):
        """The items of all of a list's pages."""
        page = self.get(path, **query).ok()
        items = page["data"]
        while page["next_page"]:
            page = self.get(path, **query, page=page["next_page"]).ok()
            items += page["data"]
        return items

    def save(self, *memories, user_id="ann", **more):
        body = {"user_id": user_id, "memories": list(memories), **more}
        return self.post("/v1/memories", body).ok()

    def search(self, query, user_id="ann", **options):
        return self.post("/v1/search", {"user_id": user_id, "query": query, **options}).ok()

    def found(self, query, **options):
        """The texts of the memories that a search returns, best first."""
        return [memory["text"] for memory in self.search(query, **options)["memories"]]


class LiveApi(Api):
    """Opens a connection for each call, so threads can share it and calls reach every worker."""

    def __init__(self, port, key=None):
        super().__init__(key)
        self.port = port

    def send(self, method, path, body, headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()
