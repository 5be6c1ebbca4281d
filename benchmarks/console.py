"""Each console page with 10,000 users and a million memories, against the same page on the demo."""

import json
import time
from pathlib import Path
from statistics import median
from urllib.request import urlopen

from benchmarks.harness import Client, serving
from tests.console.crawling import crawl, kind_of
from tests.servers import Server

USERS, EACH, SHARED = 10_000, 100, 9_900
ROUNDS = 15
STARTS = [
    "/admin/users/1/",
    "/admin/users/1/?q=dinner",
    "/admin/users/1/people/",
    "/admin/users/?q=demo",
    "/admin/playground/?tenant={tenant}&user_id=demo-maya&query=dinner+with+my+wife",
    "/admin/users/suggest/?tenant={tenant}&q=maya",
    "/admin/stores/3/?folder=/policies/",
    "/admin/stores/3/notes/{note}/",
]
NUMBERS = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {})"
NOTES = """
    INSERT INTO memories_note (public_id, store_id, path, version_id, sha256, size, created_at,
        updated_at, occurred_at, dated, pinned, metadata, content)
    SELECT printf('mem_%016x%016x', n, s.id), s.id, printf('{folder}/%012x.md', n),
        printf('memver_%016x%016x', n, s.id), printf('%064x', n), 80, {when}, {when}, {when}, 0, 0,
        '{{}}', printf('Said in chat %d that the table by the window is the one to book.', n)
    FROM numbers CROSS JOIN stores_store s WHERE {stores}
"""


def run(data: Path) -> None:
    with serving(LM_WORKERS="1") as demo, serving(LM_WORKERS="1") as large:
        names = [inside(server, "load()") for server in (demo, large)]
        grow_one_user(Client(large.port))
        print(f"{inside(large, 'fill()'):,} memories", flush=True)
        print(f"First dashboard, which tallies them all: {seconds(large, '/admin/'):.1f} s")
        small_pages, large_pages = map(pages, (demo, large), names)
        print(f"{'':52}{'demo':>9}{'large':>9}{'ratio':>7}  queries")
        for kind, (address, queries) in large_pages.items():
            # The demo has no second page, so its first stands in.
            twin, twin_queries = small_pages[kind.replace("?page", "")]
            times = [(seconds(demo, twin), seconds(large, address)) for _ in range(ROUNDS)]
            small, big = (median(column) * 1e3 for column in zip(*times, strict=True))
            print(
                f"{kind:52}{small:6.1f} ms{big:6.1f} ms{big / small:7.1f}"
                f"  {twin_queries}, {queries}",
                flush=True,
            )


def grow_one_user(client: Client) -> None:
    """The user whose pages are timed also has 1,000 searchable memories and 500 events."""
    texts = [f"Had dinner number {n} near the office, and liked it." for n in range(1000)]
    client.save("demo-maya", [{"text": text, "at": "2024-01-01T12:00:00Z"} for text in texts])
    order = {"domain": "food", "payload": {"cuisine": "Thai"}}
    events = [order | {"text": text} for text in texts[:500]]
    client.post("/v1/events", {"user_id": "demo-maya", "events": events})


def fetch(server: Server, address: str) -> bytes | None:
    with urlopen(server.url + address) as answer:
        body: bytes = answer.read()
        return body if answer.headers.get_content_type() == "text/html" else None


def seconds(server: Server, address: str) -> float:
    start = time.perf_counter()
    fetch(server, address)
    return time.perf_counter() - start


def pages(server: Server, names: dict[str, str]) -> dict[str, tuple[str, int]]:
    found = crawl(lambda address: fetch(server, address), *(s.format(**names) for s in STARTS))
    addresses = [address for address in found if "/export/" not in address]  # A download.
    counts = inside(server, f"count_queries({addresses!r})")
    return {kind_of(a): (a, count) for a, count in sorted(zip(addresses, counts, strict=True))}


def inside(server: Server, call: str):
    """Call one of the functions below with Django set up on that server's data."""
    code = f"import json, benchmarks.console as c; print(json.dumps(c.{call}))"
    done = server.command("shell", "--no-imports", "-c", code, timeout=3600)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def load() -> dict[str, str]:
    from longmemory.tenants.actors import operator
    from longmemory.tenants.modes import local_tenant_id
    from memories.admin.demo import load_demo
    from memories.models import Note

    owner = load_demo(actor=operator(local_tenant_id()))
    note = Note.objects.get(path="/policies/refunds.md")
    return {"tenant": owner.tenant.public_id, "note": note.public_id}


def fill() -> int:
    """Rows written directly, all within the chart's 30 days. No page reads their search index."""
    from django.db import connection

    from longmemory.core.db.transactions import writing
    from longmemory.index.models import Scope
    from longmemory.tenants.models import Owner
    from memories.models import Note
    from stores.models import Store

    execute = connection.cursor().execute
    execute("PRAGMA cache_size = -2000000")
    with writing():
        owners = Owner.objects.bulk_create(Owner(tenant_id=1, name=f"u{n}") for n in range(USERS))
        scopes = Scope.objects.bulk_create(Scope(tenant_id=1) for _ in owners)
        Store.objects.bulk_create(
            Store(tenant_id=1, owner=owner, scope=scope, name=owner.name)
            for owner, scope in zip(owners, scopes, strict=True)
        )
        known = Note.objects.latest("pk").pk
        for count, folder, stores in (
            (SHARED, "/policies", "s.id = 3"),
            (EACH, "/notes", "s.id > 3"),
        ):
            when = f"datetime('now', printf('-%f days', 29 - 29.0 * n / {count}))"
            execute(NUMBERS.format(count) + NOTES.format(folder=folder, when=when, stores=stores))
        execute(
            "INSERT INTO memories_version (public_id, store_id, note_id, operation, created_by,"
            " created_at, redacted_by, path, sha256, size, content)"
            " SELECT version_id, store_id, public_id, 'created', printf('apikey_%032d', 0),"
            f" created_at, '', path, sha256, size, content FROM memories_note WHERE id > {known}"
        )
        execute(
            "UPDATE stores_store SET note_count ="
            " (SELECT COUNT(*) FROM memories_note WHERE store_id = stores_store.id)"
        )
    execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return Note.objects.count()


def count_queries(addresses: list[str]) -> list[int]:
    from django.db import connection
    from django.test import Client as Visitor
    from django.test.utils import CaptureQueriesContext

    visitor, counts = Visitor(headers={"host": "localhost"}), []
    for address in addresses:
        visitor.get(address)  # The first search in a process also loads the user's index.
        with CaptureQueriesContext(connection) as queries:
            visitor.get(address)
        counts.append(len(queries))
    return counts
