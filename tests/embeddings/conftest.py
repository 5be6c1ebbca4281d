import pytest

from longmemory.search.embeddings import job, queries
from tests.embeddings.service import mock_service

DOG = "We adopted a beagle in March."
OTHERS = [
    "I work as a nurse on night shifts.",
    "My favourite film is a Korean thriller.",
    "I play chess on Sundays.",
    "My brother is a pilot.",
    "I can't stand coriander.",
]
ABOUT_DOG = "¿Cómo se llama mi perro?"


@pytest.fixture
def service(configure, monkeypatch):
    monkeypatch.setattr(queries, "breaker", queries.CircuitBreaker())
    with mock_service() as mock:
        configure(embeddings_url=mock.url, embeddings_model="small", embeddings_timeout_ms=20_000)
        yield mock


def embed_all():
    while job.embed_some():
        pass


def pending(api):
    return api.get("/v1/stats").ok()["embeddings_pending"]


def upload(api, name, text, **more):
    return api.post("/v1/documents", {"name": name, "text": text, **more}).ok()["documents"][0]
