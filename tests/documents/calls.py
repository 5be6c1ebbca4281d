"""Document calls that several tests make."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from documents.models import Collection, Document, Passage
from longmemory.index.models import Entry, Scope


def send_files(api, files, **form):
    """`files` maps names to bytes."""
    uploads = [SimpleUploadedFile(name, data) for name, data in files.items()]
    body = encode_multipart(BOUNDARY, {"file": uploads, **form})
    return api.post("/v1/documents", body, headers={"Content-Type": MULTIPART_CONTENT})


def upload(api, name, text, **place):
    return api.post("/v1/documents", {"name": name, "text": text, **place}).ok()["documents"][0]


def found(api, query, **options):
    return [passage["text"] for passage in api.search(query, **options)["documents"]]


def chapters(word, count):
    """Markdown that makes `count` passages."""
    return "".join(f"# Part {number}\n{word} {number}\n" for number in range(count))


def nothing_is_stored():
    tables = Document.with_hidden, Passage.objects, Collection.objects, Entry.objects, Scope.objects
    return not any(table.exists() for table in tables)
